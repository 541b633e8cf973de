"""The routes that report the server's status and stop it."""

import os
from typing import Literal, NotRequired

from starlette.responses import Response
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12.

from pulpie_cli.server.address import is_loopback
from pulpie_cli.server.errors import RequestRejected
from pulpie_cli.server.health import Part
from pulpie_cli.server.middleware import STATUS_PATH, STOP_PATH
from pulpie_cli.server.operations import Operation, ParsedRequest, json_response
from pulpie_cli.version import __version__

State = Literal["ok", "starting", "broken", "stopping"]


class Status(TypedDict):
    """The server's status. A caller that lacks a required token gets only the first three keys."""

    service: Literal["pulpie"]
    version: str
    status: State
    pid: NotRequired[int]
    engine: NotRequired[str]
    model: NotRequired[str]
    device: NotRequired[str | None]
    parts: NotRequired[dict[str, Part]]


def status(request: ParsedRequest) -> Response:
    """Say whether the server works: 503 if a part is broken."""
    service = request.service
    engine = service.health.engine
    parts = service.health.check_parts()
    is_healthy = all(part.ok for part in parts.values())
    body = _public_status("broken" if not is_healthy else "ok" if engine else "starting")
    if request.http.state.is_trusted:
        body |= {
            "pid": os.getpid(),
            "engine": engine.detail if engine and engine.ok else service.extract.engine,
            "model": service.extract.model,
            "device": service.health.device,
            "parts": parts,
        }
    response = json_response(body, 200 if is_healthy else 503)
    if not request.http.state.is_trusted:
        response.headers["WWW-Authenticate"] = service.challenge
    return response


def stop(request: ParsedRequest) -> Response:
    """Finish the requests in progress, and exit. Only from the server's own machine."""
    headers, client = request.http.headers, request.http.client
    # A proxy on this machine makes every caller look local, but says so in a header.
    is_proxied = "x-forwarded-for" in headers or "forwarded" in headers
    if is_proxied or not (client and is_loopback(client.host)):
        raise RequestRejected(
            403, "Only its own machine may stop the server.", remedy="Stop it there."
        )
    request.service.stopping.set()
    return json_response(_public_status("stopping"), 202)


def _public_status(state: State) -> Status:
    return Status(service="pulpie", version=__version__, status=state)


OPERATIONS = (
    Operation("GET", STATUS_PATH, status, Status, statuses=(200, 503)),
    Operation("POST", STOP_PATH, stop, Status, statuses=(202,)),
)
