"""The server's socket, and the names under which it may be asked."""

import ipaddress
import os
import socket
from dataclasses import dataclass

from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.extract.backend.options import BackendOptions
from pulpie_cli.server.options import DEFAULT_HOST, DEFAULT_PORT, ServeOptions
from pulpie_cli.web.guard import is_address
from pulpie_cli.web.urls import Target, parse_url


@dataclass(frozen=True, slots=True)
class Address:
    listening: Target
    public: Target | None
    names: frozenset[str]

    @property
    def is_private(self) -> bool:
        """Whether only this machine can call."""
        return is_loopback(self.listening.host) and self.public is None

    def answers_to(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but not an address."""
        return host in self.names or is_loopback(host) or (is_address(host) and not self.is_private)


def is_loopback(host: str) -> bool:
    return host == "localhost" or (is_address(host) and ipaddress.ip_address(host).is_loopback)


def bind(options: ServeOptions) -> tuple[socket.socket, Address]:
    """A socket that does not listen yet. By default it is where callers look for the backend."""
    public = _public(options.public_url) if options.public_url else None
    host, port = _default_place()
    host = (options.host or host).strip("[]")
    port = port if options.port is None else options.port
    bound = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    try:
        # On Windows this would let two servers share a port, and is not needed.
        if os.name == "posix":
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind((host, port))
    except (OSError, OverflowError, TypeError) as error:
        bound.close()
        raise cannot_listen(host, port, error) from error
    bound_host, bound_port, *_ = bound.getsockname()
    listening = Target("http", bound_host, bound_port, "/")
    names = {host.lower(), *([public.host] if public else [])}
    if not is_loopback(listening.host):
        machine = socket.gethostname().lower()
        names |= {machine, f"{machine}.local"}
    return bound, Address(listening, public, frozenset(names))


def cannot_listen(host: str, port: int, error: Exception) -> PulpieError:
    reason = str(getattr(error, "strerror", None) or error).rstrip(".")
    return BadInput(
        f"Cannot listen on {host}, port {port}: {reason}.",
        remedy="Give another --host or --port; `pulpie status` shows a pulpie that is running.",
    )


def _default_place() -> tuple[str, int]:
    backend = BackendOptions()
    return (backend.host, backend.port) if backend.is_local else (DEFAULT_HOST, DEFAULT_PORT)


def _public(url: str) -> Target:
    target = parse_url(url)
    if target.path != "/":
        raise BadInput(f"--public-url {target.url} has a path.", remedy="Give only its origin.")
    return target
