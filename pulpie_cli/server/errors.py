"""Turn exceptions into HTTP responses: a status code, and `{"error": "cause and remedy"}`."""

import os
from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from pulpie_cli.core import errors, settings
from pulpie_cli.core.errors import PulpieError

# An error takes the status of the nearest class among its base classes.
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
# These describe the request's own body, so they would mislead for a fetched page.
_BODY_STATUSES = (413, 415)


class RequestRejected(PulpieError):
    """The server refuses a request, with this HTTP status and these headers."""

    def __init__(
        self, status: int, cause: str, *, remedy: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(cause, remedy=remedy)
        self.status = status
        self.headers = headers


def error_response(request: Request, error: Exception) -> Response:
    """Return the JSON response for any exception."""
    if isinstance(error, RequestRejected):
        return _json_error(error.status, str(error), error.headers)
    if isinstance(error, PulpieError):
        status = next(_STATUSES[base] for base in type(error).__mro__ if base in _STATUSES)
        was_fetched = not getattr(request.state, "has_body", False)
        return _json_error(422 if status in _BODY_STATUSES and was_fetched else status, str(error))
    if isinstance(error, HTTPException):
        message = f"{error.detail.rstrip('.')}. See /openapi.json."
        return _json_error(error.status_code, message, error.headers)
    return _json_error(500, str(errors.internal_error(error, "this request")))


def hide_server_paths(message: str) -> str:
    """Return a message with its paths relative to the library, or to pulpie's other folders."""
    names = {
        str(spelling): name
        for folder, name in (
            (settings.data_dir(), "the server's data folder"),
            (settings.cache_dir(), "the server's cache"),
            (settings.library_dir(), "the library"),
        )
        for spelling in (folder, folder.resolve())
    }
    # One may be inside another.
    for root in sorted(names, key=len, reverse=True):
        message = message.replace(root + os.sep, "").replace(root, names[root])
    return message


def _json_error(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return JSONResponse({"error": hide_server_paths(message)}, status, headers)
