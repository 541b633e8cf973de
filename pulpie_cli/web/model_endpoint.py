"""Call the OpenAI-compatible API that the user has configured for captions or transcripts.

Its URL is the user's own choice and often local, so the address guard does not apply. The proxy,
the certificates and the number of retries are those of any other request.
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
from pulpie_cli.web.messages import RETRYABLE_STATUSES
from pulpie_cli.web.options import BYTES_PER_MB, RETRIES, TIMEOUT, FetchOptions
from pulpie_cli.web.urls import parse_url

_MAX_QUOTED_CHARS = 300
# A local model on a CPU takes minutes to load and to describe one picture.
_TIMEOUT_SECONDS_PER_MB = 600.0


@dataclass(frozen=True, slots=True)
class Endpoint:
    """One path of the API, such as /chat/completions."""

    purpose: str
    """`caption` or `transcript`: the first word of its flags and of its key's variable."""
    base_url: str = field(repr=False)
    path: str
    fetch: FetchOptions = field(repr=False)

    def post_json(self, file_name: str, payload: dict[str, object]) -> LooseJson:
        """Post `payload` and return the JSON response. `file_name` is for error messages."""
        return self._post(file_name, json.dumps(payload).encode(), "application/json")

    def post_file(
        self, file_name: str, fields: dict[str, str], file: tuple[str, bytes, str]
    ) -> LooseJson:
        """Post a form with the non-empty `fields` and `file`: its name, bytes and media type."""
        form = {name: value for name, value in fields.items() if value}
        return self._post(file_name, *encode_multipart_formdata({**form, "file": file}))

    def _post(self, file_name: str, body: bytes, content_type: str) -> LooseJson:
        base, mark, query = parse_url(self.base_url).url.partition("?")
        url = base.rstrip("/").removesuffix(self.path) + self.path
        headers = {"Content-Type": content_type, **self._auth_headers()}
        try:
            response = self._send(url + mark + query, headers, body)
        except FetchFailed as error:
            raise self._network_error(error, file_name, query=mark + query) from error
        result = LooseJson.parse(response.content)
        if response.status_code != HTTPStatus.OK:
            raise self._status_error(url, file_name, response.status_code, result)
        return result

    def empty_response_error(self, file_name: str) -> FetchFailed:
        """Return the error for a successful response that has no caption or transcript."""
        return FetchFailed(
            f"The response for {file_name} holds no {self.purpose}.",
            remedy=f"Check that --{self.purpose}-url is an OpenAI-compatible API, and the model.",
        )

    def _send(self, url: str, headers: dict[str, str], body: bytes) -> requests.Response:
        options = replace(
            self.fetch,
            timeout=upload_timeout(len(body), self.fetch),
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
                wait = _retry_delay(response)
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

    def _auth_headers(self) -> dict[str, str]:
        if not (self._key.isascii() and self._key.isprintable()):
            raise BadInput(f"{self._key_variable} is not a key.", remedy="Give one line of ASCII.")
        return {"Authorization": f"Bearer {self._key}"} if self._key else {}

    def _network_error(self, error: FetchFailed, file_name: str, *, query: str) -> FetchFailed:
        """Return `error` with the file's name, but not the URL's query, which may hold a key."""
        cause = f"There is no {self.purpose} of {file_name}. {error.cause.replace(query, '')}"
        hint = f" The address is from --{self.purpose}-url." * isinstance(error, ConnectionFailed)
        return type(error)(cause, remedy=error.remedy + hint)

    def _status_error(self, url: str, file_name: str, status: int, result: LooseJson) -> HttpError:
        """Return the error for `status`, quoting the server's message without the key."""
        message = result["error"]["message"].text or result["error"].text or result["detail"].text
        message = one_line(message.replace(self._key, "***") if self._key else message)[
            :_MAX_QUOTED_CHARS
        ]
        remedies = {
            **dict.fromkeys([401, 403], f"Put a valid key in {self._key_variable}."),
            413: "Give it a smaller file.",
            **dict.fromkeys(RETRYABLE_STATUSES, "Try again later."),
        }
        default_remedy = (
            f"Check --{self.purpose}-model and --{self.purpose}-url, which ends like /v1."
        )
        return HttpError(
            f"{url} answered {status} for {file_name}{message and ': '}{message.rstrip('.')}.",
            remedy=remedies.get(status, default_remedy),
            status=status,
        )


def upload_timeout(size: int, fetch: FetchOptions) -> float:
    """Return the timeout for a request of `size` bytes.

    The default --timeout suits sites and is too short for a model, so it is raised, unless the user
    has shortened it. Either value applies to each megabyte.
    """
    seconds_per_mb = (
        fetch.timeout if fetch.timeout < TIMEOUT else max(fetch.timeout, _TIMEOUT_SECONDS_PER_MB)
    )
    return seconds_per_mb * math.ceil(size / BYTES_PER_MB)


def _retry_delay(response: requests.Response) -> int | None:
    """Return the Retry-After of a busy server, or None if the request must not be retried.

    Any other failed request may already have been processed and billed.
    """
    is_busy = response.status_code in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
    seconds = LooseJson.parse(response.headers.get("Retry-After", "")).number
    return max(seconds, 0) if is_busy and seconds is not None else None
