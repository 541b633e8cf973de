"""stop: end the server at PULPIE_URL."""

import time
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.backend.connection import Absent, Answer, Silent, ask_status, request
from pulpie_cli.extract.backend.launch import POLL_SECONDS, Deadline, is_starting, too_slow
from pulpie_cli.extract.backend.options import BackendOptions

_SECONDS = 30.0


@dataclass(frozen=True, slots=True)
class Stopped:
    """No server runs at `url` now."""

    url: str
    was_running: bool


def stop(*, backend: BackendOptions | None = None) -> Stopped:
    """Ask the server to finish its requests and exit, and wait until its port is free.

    One that a caller is just starting is waited for. No signal is sent, so no other program can
    be hit.
    """
    backend = backend or BackendOptions()
    try:
        asked = _status_once_started(backend)
    except Absent:
        return Stopped(backend.url, was_running=False)
    deadline = Deadline(_SECONDS)
    try:
        answer = request(backend, "POST", "/api/stop", seconds=deadline.left)
        if answer.status != HTTPStatus.ACCEPTED:
            raise PulpieError(f"The server at {backend.url} says: {answer.error}", remedy="")
        # A caller may start another at once.
        while ask_status(backend, deadline.left).body.get("pid") == asked.body.get("pid"):
            if deadline.has_passed:
                raise Silent(f"The server at {backend.url} has not stopped.", remedy="Try again.")
            time.sleep(POLL_SECONDS)
    except Absent:
        pass
    return Stopped(backend.url, was_running=True)


def _status_once_started(backend: BackendOptions) -> Answer:
    deadline = Deadline(backend.start_timeout)
    while is_starting(backend):
        with suppress(Absent):
            return ask_status(backend)
        if deadline.has_passed:
            raise too_slow(backend)
        time.sleep(POLL_SECONDS)
    return ask_status(backend)
