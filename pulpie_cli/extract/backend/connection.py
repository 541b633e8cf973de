"""Send HTTP requests to the backend. The user chooses its URL, so no address guard applies."""

import os
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import requests

from pulpie_cli.core.errors import BadInput, ModelUnavailable
from pulpie_cli.extract.backend.options import BackendOptions
from pulpie_cli.extract.backend.owner import OWNER_HEADER, read_secret

_SERVER_HEADER_PREFIX = "pulpie/"
_CONNECT_SECONDS = 5.0
_STATUS_SECONDS = 5.0


class BackendDown(ModelUnavailable):
    """Nothing is listening, or the connection closed before a response."""


class BackendTimeout(ModelUnavailable):
    """The request was accepted, but got no response in time."""


class PortInUse(ModelUnavailable):
    """Another program is listening on the port."""


@dataclass(frozen=True, slots=True)
class BackendResponse:
    """A response from the backend. `body` is empty unless it is a JSON object."""

    status: int
    body: dict[str, Any]
    retry_after: str
    needs_owner: bool = False
    """Whether the backend serves only its owner, and this caller is someone else."""

    @property
    def error(self) -> str:
        """The message of a failed response, with its cause and remedy."""
        if self.needs_owner:
            return (
                "It was started by another user, or with another PULPIE_HOME."
                " Set PULPIE_URL to a free port, to get a backend of your own."
            )
        if self.status == HTTPStatus.UNAUTHORIZED:
            return "It needs a valid access token. Put one in PULPIE_TOKEN."
        return str(self.body.get("error", f"It answered with status {self.status}."))


def request_status(backend: BackendOptions, seconds: float = _STATUS_SECONDS) -> BackendResponse:
    """Request the backend's status. Do this first, so that another program gets nothing else."""
    return request(backend, "GET", "/api/status", seconds=seconds)


def request(
    backend: BackendOptions, method: str, path: str, body: bytes | None = None, *, seconds: float
) -> BackendResponse:
    """Send one request, with a timeout of `seconds`. Raise unless pulpie answers it."""
    headers = {"Content-Type": "application/json"} if body else {}
    if backend.is_local and (secret := read_secret(backend.port)):
        headers[OWNER_HEADER] = secret
    with requests.Session() as session:
        session.trust_env = not backend.is_loopback  # No proxy can reach our loopback address.
        try:
            with session.request(
                method,
                backend.url + path,
                data=body,
                headers=headers,
                auth=_add_token,
                timeout=(_CONNECT_SECONDS, seconds),
                allow_redirects=False,
                stream=True,
            ) as response:
                if not response.headers.get("Server", "").startswith(_SERVER_HEADER_PREFIX):
                    raise _port_in_use(backend, response.status_code)
                retry_after = response.headers.get("Retry-After", "")
                needs_owner = OWNER_HEADER in response.headers.get("WWW-Authenticate", "")
                payload = _parse_json(response)
                return BackendResponse(response.status_code, payload, retry_after, needs_owner)
        except OSError as error:  # This includes every error of requests.
            raise _translate_error(backend, error, seconds) from error


def _add_token(prepared: requests.PreparedRequest) -> requests.PreparedRequest:
    if token := os.environ.get("PULPIE_TOKEN", "").strip():
        if not (token.isascii() and token.isprintable()):
            raise BadInput("PULPIE_TOKEN is not a token.", remedy="Copy it again.")
        prepared.headers["Authorization"] = f"Bearer {token}"
    return prepared


def _parse_json(response: requests.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _port_in_use(backend: BackendOptions, status: int | None = None) -> PortInUse:
    answer = f"status {status}" if status else "no HTTP"
    return PortInUse(
        f"The program at {backend.url} is not pulpie (it answered with {answer}).",
        remedy="Set PULPIE_URL to a free port."
        if backend.is_local
        else "Check PULPIE_URL, and that any proxy passes on the Server header.",
    )


def _translate_error(backend: BackendOptions, error: OSError, seconds: float) -> ModelUnavailable:
    if isinstance(error, requests.ReadTimeout):
        return BackendTimeout(
            f"The program at {backend.url} did not answer within {seconds:.3g} seconds.",
            remedy="Try again, or set PULPIE_URL to a free port.",
        )
    if isinstance(error, requests.exceptions.SSLError):
        return ModelUnavailable(
            f"No secure connection to {backend.url} could be made.",
            remedy="Check PULPIE_URL, or name its certificate in REQUESTS_CA_BUNDLE.",
        )
    if "BadStatusLine" in str(error):
        return _port_in_use(backend)
    return BackendDown(
        f"No backend answers at {backend.url}.",
        remedy="Run `pulpie serve` there, or check PULPIE_URL.",
    )
