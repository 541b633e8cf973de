"""The `stop` command: shut down the server at PULPIE_URL."""

import time
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.backend.connection import (
    BackendDown,
    BackendResponse,
    BackendTimeout,
    request,
    request_status,
)
from pulpie_cli.extract.backend.launch import (
    POLL_SECONDS,
    Deadline,
    is_starting,
    start_timeout_error,
)
from pulpie_cli.extract.backend.options import BackendOptions

_STOP_TIMEOUT_SECONDS = 30.0


@dataclass(frozen=True, slots=True)
class Stopped:
    """The result of `stop`. No server is running at `url` any more."""

    url: str
    was_running: bool


def stop(*, backend: BackendOptions | None = None) -> Stopped:
    """Ask the server to finish its requests and exit, and wait until its port is free.

    If a server is still starting, wait for it first. No signal is sent, so this can never stop
    another program.
    """
    backend = backend or BackendOptions()
    try:
        initial = _wait_for_status(backend)
    except BackendDown:
        return Stopped(backend.url, was_running=False)
    deadline = Deadline(_STOP_TIMEOUT_SECONDS)
    try:
        answer = request(backend, "POST", "/api/stop", seconds=deadline.remaining)
        if answer.status != HTTPStatus.ACCEPTED:
            raise PulpieError(f"The server at {backend.url} says: {answer.error}", remedy="")
        # Compare process ids, since a client may start a new server at once.
        while request_status(backend, deadline.remaining).body.get("pid") == initial.body.get(
            "pid"
        ):
            if deadline.has_passed:
                raise BackendTimeout(
                    f"The server at {backend.url} has not stopped.", remedy="Try again."
                )
            time.sleep(POLL_SECONDS)
    except BackendDown:
        pass
    return Stopped(backend.url, was_running=True)


def _wait_for_status(backend: BackendOptions) -> BackendResponse:
    deadline = Deadline(backend.start_timeout)
    while is_starting(backend):
        with suppress(BackendDown):
            return request_status(backend)
        if deadline.has_passed:
            raise start_timeout_error(backend)
        time.sleep(POLL_SECONDS)
    return request_status(backend)
