"""An operation of the API, declared once for routing, for parsing and for its description."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import anyio.to_thread
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import BadInput
from pulpie_cli.formats.json import as_json
from pulpie_cli.server.gate import needs_token
from pulpie_cli.server.parameters import Parameters, Values, values_of
from pulpie_cli.server.service import Service, service_of
from pulpie_cli.server.uploads import Body, read_upload


@dataclass(frozen=True, slots=True)
class Call:
    request: Request
    service: Service
    values: Values
    upload: Content | None


@dataclass(frozen=True, slots=True)
class Endpoint:
    method: str
    path: str
    answer: Callable[[Call], Response]
    """Runs on a thread. Its name and its docstring describe the operation."""
    gives: type | Sequence[str] = ()
    """The dataclass of a JSON reply, or the media types of another."""
    parameters: Parameters = field(default_factory=dict)
    required: tuple[str, ...] = ()
    takes_upload: bool = False
    statuses: tuple[int, ...] = (200,)
    """Those under which it gives that."""

    @property
    def is_public(self) -> bool:
        return not needs_token(self.path)

    async def respond(self, request: Request) -> Response:
        body = await read_upload(request, self.parameters) if self.takes_upload else Body()
        values = values_of([*request.query_params.multi_items(), *body.fields], self.parameters)
        for name in self.required:
            if not values.get(name):
                raise BadInput(f"No {name} was given.", remedy=f"Add ?{name}= to the address.")
        call = Call(request, service_of(request), values, body.upload)
        with call.service.isolation.applied():
            return await anyio.to_thread.run_sync(self.answer, call)


def json_reply(result: object, status: int = 200) -> Response:
    return Response(as_json(result).encode(errors="replace"), status, media_type="application/json")


def routes_for(endpoints: Sequence[Endpoint]) -> list[Route]:
    """One route a path, so that a 405 names all of the path's methods."""
    ordered = sorted(endpoints, key=lambda each: each.path)
    return [
        _route(path, {each.method: each for each in same})
        for path, same in groupby(ordered, lambda each: each.path)
    ]


def _route(path: str, by_method: dict[str, Endpoint]) -> Route:
    async def respond(request: Request) -> Response:
        method = "GET" if request.method == "HEAD" else request.method
        return await by_method[method].respond(request)

    return Route(path, respond, methods=list(by_method))
