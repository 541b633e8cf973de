"""A request that Chromium has paused, in the terms of the DevTools protocol.

Playwright's own routes will not do, as they never see a redirect.
"""

import base64
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from pulpie_cli.web.reply import Relayed, Request
from pulpie_cli.web.urls import parse_url


class Paused:
    def __init__(self, session: CDPSession, event: dict[str, Any]) -> None:
        self.kind: str = event["resourceType"]
        self.frame: str = event["frameId"]
        self._session = session
        self._id = event["requestId"]
        self._asked = event["request"]

    def request(self) -> Request:
        asked = self._asked
        parts = [part.get("bytes", "") for part in asked.get("postDataEntries", ())]
        body = b"".join(map(base64.b64decode, parts)) if parts else None
        return Request(parse_url(asked["url"]), asked["headers"], asked["method"], body)

    async def answer(self, response: Relayed | None) -> None:
        """With no `response`, or one that Chromium does not accept, the request fails."""
        if response is not None:
            with suppress(Error):
                await self._session.send("Fetch.fulfillRequest", self._fulfilment(response))
                return
        with suppress(Error):  # The page has gone on without it.
            failure = {"requestId": self._id, "errorReason": "Aborted"}
            await self._session.send("Fetch.failRequest", failure)

    def _fulfilment(self, response: Relayed) -> dict[str, Any]:
        lines = "\0".join(f"{name}: {value}" for name, value in response.headers)
        return {
            "requestId": self._id,
            "responseCode": int(response.status),
            "responsePhrase": "-",  # Without one, Chromium refuses a status that it does not know.
            "binaryResponseHeaders": _base64(lines.encode(errors="surrogateescape")),
            "body": _base64(response.body),
        }


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
