"""Run the server until it is stopped, interrupted or left idle."""

import asyncio
import logging
import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from types import FrameType

import anyio.to_thread
import uvicorn

from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.extract.backend.owner import write_secret
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.server.address import bind, listen_error
from pulpie_cli.server.app import build_app
from pulpie_cli.server.options import ServeOptions
from pulpie_cli.server.service import Service
from pulpie_cli.version import __version__
from pulpie_cli.web.options import FetchOptions

_log = logging.getLogger(__name__)

_SHUTDOWN_TIMEOUT_SECONDS = 30
_CANCEL_TIMEOUT_SECONDS = 1


class Server(uvicorn.Server):
    """The HTTP server. Creating it binds the port; `serve_until_stopped` handles requests."""

    def __init__(self, options: ServeOptions, fetch: FetchOptions, extract: ExtractOptions) -> None:
        self._stop_signal: int | None = None
        self._socket, address = bind(options)
        with ExitStack() as on_failure:
            on_failure.enter_context(self._socket)
            self.service = Service(address, options, fetch, extract)
            _check_tokens(self.service)
            super().__init__(_uvicorn_config(self.service))
            target = address.listening
            try:
                self._socket.listen(self.config.backlog)
            except OSError as error:
                raise listen_error(target.host, target.port, error) from error
            # Only now is the port ours: of two servers that start together, both can bind it.
            if self.service.owner_secret:
                write_secret(target.port, self.service.owner_secret)
            on_failure.pop_all()

    def serve_until_stopped(self) -> None:
        """Serve until /api/stop, a signal or the idle timeout."""
        with suppress(LibraryError):  # The status route reports it.
            self.service.shares.purge_expired()
        self.service.health.load_engine()
        _log.info("Serving on %s", self.service.address.listening.origin)
        logging.getLogger("uvicorn.error").addFilter(_is_not_cancellation)
        with closing(self.service.isolation), _event_loop() as loop:
            loop.run_until_complete(self.serve([self._socket]))

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # A thread for each request and each MCP call, on top of those for status and tokens.
        threads = anyio.to_thread.current_default_thread_limiter()
        threads.total_tokens += 2 * self.service.options.max_concurrent
        await super().startup(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Treat the first signal as /api/stop, and force an exit on a second Ctrl-C.

        Passed on at once, it would close the streams of MCP calls before they have their replies.
        """
        if self._stop_signal is None:
            self._stop_signal = sig
            self.service.stopping.set()
        else:
            self.should_exit = True
            super().handle_exit(sig, frame)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.service.tools.jobs.stop()
        await super().shutdown(sockets)
        if self._stop_signal is not None:
            super().handle_exit(self._stop_signal, None)  # Uvicorn then exits with that signal.

    async def on_tick(self, counter: int) -> bool:
        """Return whether to exit. Uvicorn calls this ten times a second."""
        service = self.service
        idle_timeout = service.options.idle_timeout
        if service.health.engine is None:
            # Whoever started the server is waiting for its model.
            service.queue.reset_idle_time()
        elif idle_timeout and service.queue.idle_seconds > idle_timeout:
            _log.info("Exiting, after %g s with no request.", idle_timeout)
            return True
        return await super().on_tick(counter) or service.stopping.is_set()


@contextmanager
def _event_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """Yield a new event loop. On exit, cancel its tasks and wait for them only briefly.

    `asyncio.run` would wait without limit, and a task cannot end while its worker thread is busy.
    """
    with closing(asyncio.new_event_loop()) as loop:
        try:
            yield loop
        finally:
            if tasks := asyncio.all_tasks(loop):
                for task in tasks:
                    task.cancel()
                loop.run_until_complete(asyncio.wait(tasks, timeout=_CANCEL_TIMEOUT_SECONDS))


def _is_not_cancellation(record: logging.LogRecord) -> bool:
    """Filter out the tracebacks of tasks cancelled by a shutdown. The lifespan's is plain text."""
    error = record.exc_info[1] if record.exc_info else None
    is_cancellation = isinstance(error, asyncio.CancelledError)
    return not is_cancellation and "CancelledError" not in record.getMessage()


def _check_tokens(service: Service) -> None:
    if service.needs_token and not service.owner_secret and not service.tokens.list_all():
        raise BadInput(
            "--require-token is set, and there are no tokens."
            if service.address.is_private
            else "A server that other machines can reach needs an access token.",
            remedy="Make one with: pulpie token add NAME",
        )


def _uvicorn_config(service: Service) -> uvicorn.Config:
    return uvicorn.Config(
        build_app(service),
        ws="none",
        # No access log: a query may hold a password, and a path a share link.
        access_log=False,
        log_level="warning",
        server_header=False,
        headers=[("Server", f"pulpie/{__version__}")],
        timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
    )
