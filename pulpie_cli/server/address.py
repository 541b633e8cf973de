"""The server's listening socket, and the host names that requests may use."""

import ipaddress
import os
import socket
from dataclasses import dataclass

from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.extract.backend.options import BackendOptions
from pulpie_cli.server.options import DEFAULT_HOST, DEFAULT_PORT, ServeOptions
from pulpie_cli.web.guard import is_ip_address
from pulpie_cli.web.urls import Target, parse_url


@dataclass(frozen=True, slots=True)
class ServerAddress:
    """Where the server listens, its --public-url, and the host names that it accepts."""

    listening: Target
    public: Target | None
    host_names: frozenset[str]

    @property
    def is_private(self) -> bool:
        """Whether only this machine can reach the server."""
        return is_loopback(self.listening.host) and self.public is None

    def accepts_host(self, host: str) -> bool:
        """Return whether a Host header may hold `host`.

        Unknown names are refused, because another site can point its own name at this machine
        (DNS rebinding). It cannot do that with an IP address.
        """
        return (
            host in self.host_names
            or is_loopback(host)
            or (is_ip_address(host) and not self.is_private)
        )


def is_loopback(host: str) -> bool:
    return host == "localhost" or (is_ip_address(host) and ipaddress.ip_address(host).is_loopback)


def bind(options: ServeOptions) -> tuple[socket.socket, ServerAddress]:
    """Bind a socket, without listening on it yet.

    The default host and port are those where clients look for the shared model backend.
    """
    public = _parse_public_url(options.public_url) if options.public_url else None
    host, port = _default_host_and_port()
    host = (options.host or host).strip("[]")
    port = port if options.port is None else options.port
    sock = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    try:
        # On Windows this would let two servers share a port, and is not needed.
        if os.name == "posix":
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind((host, port))
    except (OSError, OverflowError, TypeError) as error:
        sock.close()
        raise listen_error(host, port, error) from error
    bound_host, bound_port, *_ = sock.getsockname()
    listening = Target("http", bound_host, bound_port, "/")
    names = {host.lower(), *([public.host] if public else [])}
    if not is_loopback(listening.host):
        machine = socket.gethostname().lower()
        names |= {machine, f"{machine}.local"}
    return sock, ServerAddress(listening, public, frozenset(names))


def listen_error(host: str, port: int, error: Exception) -> PulpieError:
    """Return the error to raise when binding or listening fails."""
    reason = str(getattr(error, "strerror", None) or error).rstrip(".")
    return BadInput(
        f"Cannot listen on {host}, port {port}: {reason}.",
        remedy="Give another --host or --port; `pulpie status` shows a pulpie that is running.",
    )


def _default_host_and_port() -> tuple[str, int]:
    backend = BackendOptions()
    return (backend.host, backend.port) if backend.is_local else (DEFAULT_HOST, DEFAULT_PORT)


def _parse_public_url(url: str) -> Target:
    target = parse_url(url)
    if target.path != "/":
        raise BadInput(f"--public-url {target.url} has a path.", remedy="Give only its origin.")
    return target
