"""The OpenAI-compatible API that the user has set up for captions or transcripts.

Its address is the user's own choice and often local, so the address guard does not apply. The
proxy, the certificates and the retries are those of any other request.
"""

import json
import math
import os
import time
from dataclasses import dataclass, field, replace
from functools import partial
from http import HTTPStatus

import requests
from urllib3 import encode_multipart_formdata

from pulpie_cli.core.errors import BadInput, ConnectionFailed, FetchFailed, HttpError
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.text.strings import one_line
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import BYTES_PER_MB, RETRIES, TIMEOUT, FetchOptions
from pulpie_cli.web.reply import PASSING_STATUSES
from pulpie_cli.web.urls import parse_url

_LONGEST_QUOTE = 300
# A local model on a CPU takes minutes to load and to describe one picture.
_SECONDS_AN_MB = 600.0


@dataclass(frozen=True, slots=True)
class Endpoint:
    purpose: str
    """`caption` or `transcript`: the first word of its flags and of its key's variable."""
    base_url: str = field(repr=False)
    path: str
    fetch: FetchOptions = field(repr=False)

    def ask(self, subject: str, question: dict[str, object]) -> LooseJson:
        """Send JSON about the file named `subject`."""
        return self._post(subject, json.dumps(question).encode(), "application/json")

    def upload(
        self, subject: str, fields: dict[str, str], file: tuple[str, bytes, str]
    ) -> LooseJson:
        """Send a form with those fields that are not empty, and a file's name, bytes and type."""
        form = {name: value for name, value in fields.items() if value}
        return self._post(subject, *encode_multipart_formdata({**form, "file": file}))

    def _post(self, subject: str, body: bytes, content_type: str) -> LooseJson:
        base, mark, query = parse_url(self.base_url).url.partition("?")
        url = base.rstrip("/").removesuffix(self.path) + self.path
        headers = {"Content-Type": content_type, **self._signature()}
        try:
            response = self._send(url + mark + query, headers, body)
        except FetchFailed as error:
            raise self._failure(error, subject, hidden=mark + query) from error
        answer = LooseJson.parse(response.content)
        if response.status_code != HTTPStatus.OK:
            raise self._refusal(url, subject, response.status_code, answer)
        return answer

    def nothing_given(self, subject: str) -> FetchFailed:
        return FetchFailed(
            f"The answer for {subject} holds no {self.purpose}.",
            remedy=f"Check that --{self.purpose}-url is an OpenAI-compatible API, and the model.",
        )

    def _send(self, url: str, headers: dict[str, str], body: bytes) -> requests.Response:
        options = replace(
            self.fetch,
            timeout=seconds_for(len(body), self.fetch),
            allow_private=True,
            only_host=(),
            block_network=(),
            no_cache=True,
            user_agent=None,
            cookie_file=None,
        )
        with Fetcher(options) as fetcher:
            post = partial(fetcher.session.post, url, body, headers=headers, allow_redirects=False)
            response = post()
            for _ in range(RETRIES if options.retries is None else options.retries):
                wait = _wait_asked(response)
                if wait is None or wait > options.max_retry_after:
                    break
                time.sleep(wait)
                response = post()
        return response

    @property
    def _key_variable(self) -> str:
        return f"PULPIE_{self.purpose.upper()}_KEY"

    @property
    def _key(self) -> str:
        return os.environ.get(self._key_variable, "").strip()

    def _signature(self) -> dict[str, str]:
        if not (self._key.isascii() and self._key.isprintable()):
            raise BadInput(f"{self._key_variable} is not a key.", remedy="Give one line of ASCII.")
        return {"Authorization": f"Bearer {self._key}"} if self._key else {}

    def _failure(self, error: FetchFailed, subject: str, *, hidden: str) -> FetchFailed:
        """`hidden` is the address's query, which may hold a key."""
        cause = f"There is no {self.purpose} of {subject}. {error.cause.replace(hidden, '')}"
        flag = f" The address is from --{self.purpose}-url." * isinstance(error, ConnectionFailed)
        return type(error)(cause, remedy=error.remedy + flag)

    def _refusal(self, url: str, subject: str, status: int, answer: LooseJson) -> HttpError:
        said = answer["error"]["message"].text or answer["error"].text or answer["detail"].text
        said = one_line(said.replace(self._key, "***") if self._key else said)[:_LONGEST_QUOTE]
        remedies = {
            **dict.fromkeys([401, 403], f"Put a valid key in {self._key_variable}."),
            413: "Give it a smaller file.",
            **dict.fromkeys(PASSING_STATUSES, "Try again later."),
        }
        otherwise = f"Check --{self.purpose}-model and --{self.purpose}-url, which ends like /v1."
        return HttpError(
            f"{url} answered {status} for {subject}{said and ': '}{said.rstrip('.')}.",
            remedy=remedies.get(status, otherwise),
            status=status,
        )


def seconds_for(size: int, fetch: FetchOptions) -> float:
    """The usual timeout is meant for sites. One that was shortened is meant for everything."""
    each = fetch.timeout if fetch.timeout < TIMEOUT else max(fetch.timeout, _SECONDS_AN_MB)
    return each * math.ceil(size / BYTES_PER_MB)


def _wait_asked(response: requests.Response) -> int | None:
    """Only what a busy server turned away unread is sent again: the rest may have been paid for."""
    is_busy = response.status_code in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
    seconds = LooseJson.parse(response.headers.get("Retry-After", "")).number
    return max(seconds, 0) if is_busy and seconds is not None else None
