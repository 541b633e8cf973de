"""The state of one running server: its options, stores, request queue and health."""

import secrets
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import anyio
from starlette.requests import Request

from mcp_adapter.server import build_server
from pulpie_cli.commands.rate_limit import RateLimiter
from pulpie_cli.commands.share_store import ShareStore
from pulpie_cli.core import settings
from pulpie_cli.core.server_database import database_file
from pulpie_cli.extract.backend.owner import OWNER_HEADER
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library.confinement import ConfinedPaths
from pulpie_cli.pipeline.isolation import Isolation
from pulpie_cli.server.address import ServerAddress
from pulpie_cli.server.conversions import ConversionStore
from pulpie_cli.server.errors import RequestRejected
from pulpie_cli.server.health import HealthMonitor
from pulpie_cli.server.options import RATE_WITH_TOKENS, RATE_WITHOUT_TOKENS, ServeOptions
from pulpie_cli.server.tokens import TokenStore
from pulpie_cli.web.limits import max_read_bytes
from pulpie_cli.web.options import FetchOptions

# Room for the multipart headers around a file of the maximum size.
_FORM_OVERHEAD_BYTES = 4096


class Service:
    """The state that all routes share.

    The options are the operator's. A request may override only those listed in `parameters`.
    """

    def __init__(
        self,
        address: ServerAddress,
        options: ServeOptions,
        fetch: FetchOptions,
        extract: ExtractOptions,
    ) -> None:
        self.address = address
        self.options = options
        self.fetch = fetch
        # This process is the shared backend, so it runs the model itself.
        self.extract = replace(extract, shared=False)
        self.library = ConfinedPaths(settings.library_dir().resolve())
        self.database = database_file()
        self.tokens = TokenStore(self.database)
        self.shares = ShareStore(self.database)
        self.conversions = ConversionStore()
        # New at each start, since whoever has the port in between is sent the last one.
        self.owner_secret = secrets.token_urlsafe() if options.owner_only else None
        is_for_others = options.require_token or not address.is_private
        self.needs_token = is_for_others or options.owner_only
        default_rate = RATE_WITH_TOKENS if is_for_others else RATE_WITHOUT_TOKENS
        self.rate_limiter = RateLimiter(options.rate_limit or default_rate)
        self.queue = RequestQueue(options.max_concurrent, options.max_queue)
        self.max_body_bytes = max_read_bytes(fetch) + _FORM_OVERHEAD_BYTES
        self.health = HealthMonitor(fetch, self.extract, self.library.root, self.database)
        self.isolation = Isolation()
        self.tools = build_server(
            fetch,
            self.extract,
            library=self.library,
            isolation=self.isolation,
            at_once=options.max_concurrent,
            per_minute=None,  # The middleware limits the rate of each caller.
        )
        self.stopping = threading.Event()

    @property
    def challenge(self) -> str:
        """The WWW-Authenticate header, which names the credentials that this server takes."""
        return 'Bearer realm="pulpie"' + (f", {OWNER_HEADER}" if self.owner_secret else "")

    def relative_path(self, path: Path) -> str:
        """Return the path of a saved page as the API gives it."""
        return path.resolve().relative_to(self.library.root).as_posix()

    def is_owner(self, secret: str) -> bool:
        """Return whether `secret` shows that a caller is the user who started this server."""
        expected = self.owner_secret
        return expected is not None and secrets.compare_digest(secret.encode(), expected.encode())


def get_service(request: Request) -> Service:
    """Return the service of the server that received `request`."""
    service: Service = request.app.state.service
    return service


class RequestQueue:
    """A bounded first-in, first-out queue that limits how many requests run at once."""

    def __init__(self, max_concurrent: int, max_waiting: int) -> None:
        self._slots = anyio.Semaphore(max_concurrent)
        self._capacity = max_concurrent + max_waiting
        self._size = 0
        self.reset_idle_time()

    def reset_idle_time(self) -> None:
        self._last_busy = time.monotonic()

    @property
    def idle_seconds(self) -> float:
        return 0 if self._size else time.monotonic() - self._last_busy

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Wait for a free slot and hold it. Reject the request if the queue is full."""
        if self._size >= self._capacity:
            raise RequestRejected(
                429,
                "The server's queue is full.",
                remedy="Try again soon, or start the server with a higher --max-queue.",
                headers={"Retry-After": "1"},
            )
        self._size += 1
        try:
            async with self._slots:
                yield
        finally:
            self._size -= 1
            self.reset_idle_time()
