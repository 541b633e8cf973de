"""Translate the exceptions of requests, urllib3 and ssl into errors that a user can act on."""

import http.client
import socket
import ssl
from collections.abc import Iterator

import urllib3.exceptions

from pulpie_cli.core.errors import ConnectionFailed, FetchFailed, FetchTimeout
from pulpie_cli.web.urls import Target

# The exceptions of requests are OSErrors.
NETWORK_ERRORS = (OSError, urllib3.exceptions.HTTPError, http.client.HTTPException)

_DISCONNECT_ERRORS = (http.client.IncompleteRead, ConnectionResetError, ssl.SSLEOFError)


def translate_error(
    error: Exception, target: Target, proxy: Target | None, seconds: float
) -> FetchFailed:
    """Return the error to raise for a failed request. `seconds` is the timeout that applied."""
    causes = list(_causes(error))

    def caused_by(*types: type[BaseException]) -> bool:
        return any(isinstance(cause, types) for cause in causes)

    url, root = target.url, causes[-1]
    if caused_by(TimeoutError, urllib3.exceptions.ReadTimeoutError):
        return FetchTimeout(
            f"{url} timed out: no complete response came within {seconds:g} s.",
            remedy="Try again, or allow longer with --timeout.",
        )
    failed_proxy = proxy if caused_by(urllib3.exceptions.ProxyError) else None
    if isinstance(root, ssl.SSLCertVerificationError):
        server = f"the proxy {failed_proxy.origin}" if failed_proxy else target.origin
        return FetchFailed(
            f"The certificate of {server} is not trusted: {root.verify_message.rstrip('.')}.",
            remedy="Give its CA certificate with --ca-cert, or skip the check with --insecure.",
        )
    if failed_proxy:
        return ConnectionFailed(
            f"The proxy {failed_proxy.origin} did not forward {url}: {_reason(root)}.",
            remedy="Check --proxy, HTTP_PROXY and HTTPS_PROXY, or list the host in NO_PROXY.",
        )
    if isinstance(root, socket.gaierror):
        error_type = ConnectionFailed if root.errno == socket.EAI_AGAIN else FetchFailed
        return error_type(
            f"Cannot resolve the host {target.host}: {_reason(root)}.",
            remedy="Check its spelling and your connection.",
        )
    if isinstance(root, ssl.SSLError) and not isinstance(root, ssl.SSLEOFError):
        return FetchFailed(
            f"The TLS handshake with {target.origin} failed: {_reason(root)}.",
            remedy="Check that the site speaks https on that port.",
        )
    if caused_by(urllib3.exceptions.DecodeError):
        return FetchFailed(
            f"{url} is not compressed as its Content-Encoding header says.",
            remedy="Request it uncompressed with --header 'Accept-Encoding: identity'.",
        )
    # urllib3 raises a bare ProtocolError when the last chunk never comes.
    if caused_by(*_DISCONNECT_ERRORS) or isinstance(root, urllib3.exceptions.ProtocolError):
        return ConnectionFailed(
            f"{url} disconnected before the response was complete.", remedy="Try again later."
        )
    if isinstance(root, OSError):
        return ConnectionFailed(
            f"Cannot connect to {target.origin}: {_reason(root)}.",
            remedy="Check the address, and that the site is up.",
        )
    return FetchFailed(f"{url} did not answer in valid HTTP.", remedy="Check the scheme and port.")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield `error` and its chain of causes, which these libraries often pass as arguments."""
    while error is not None:
        yield error
        wrapped = (argument for argument in error.args if isinstance(argument, BaseException))
        error = error.__cause__ or next(wrapped, None)


def _reason(error: BaseException) -> str:
    if isinstance(error, ssl.SSLError):
        return str(getattr(error, "reason", None) or error).lower().replace("_", " ")
    return str(getattr(error, "strerror", None) or error).rstrip(".")
