"""A failure as an HTTP reply: a status, and `{"error": "cause and remedy"}`."""

from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from pulpie_cli.core import errors
from pulpie_cli.core.errors import PulpieError

# An error takes the status of the nearest class in its ancestry.
_STATUSES: dict[type, int] = {
    errors.BadInput: 400,
    errors.Refused: 403,
    errors.Protected: 409,
    errors.TooLarge: 413,
    errors.UnsupportedType: 415,
    PulpieError: 422,
    errors.LibraryError: 500,
    errors.MissingExtra: 501,
    errors.FetchFailed: 502,
    errors.ModelUnavailable: 503,
}
# These speak of the request's own body, so they do not fit a page that was fetched.
_OF_A_BODY = (413, 415)


class Denied(PulpieError):
    """The server does not take the request."""

    def __init__(
        self, status: int, cause: str, *, remedy: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(cause, remedy=remedy)
        self.status = status
        self.headers = headers


def failure(request: Request, error: Exception) -> Response:
    """The reply to any exception."""
    if isinstance(error, Denied):
        return _reply(error.status, str(error), error.headers)
    if isinstance(error, PulpieError):
        status = next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES)
        was_fetched = not getattr(request.state, "has_body", False)
        return _reply(422 if status in _OF_A_BODY and was_fetched else status, str(error))
    if isinstance(error, HTTPException):
        message = f"{error.detail.rstrip('.')}. See /openapi.json."
        return _reply(error.status_code, message, error.headers)
    return _reply(500, str(errors.unforeseen(error, "this request")))


def _reply(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return JSONResponse({"error": message}, status, headers)
