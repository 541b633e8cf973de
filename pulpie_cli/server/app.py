"""The ASGI application: every route, behind the gate."""

from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from mcp_adapter.server import build_server
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.server import convert, labelling, library, shares, site, status
from pulpie_cli.server.endpoints import json_reply, routes_for
from pulpie_cli.server.failures import failure
from pulpie_cli.server.gate import Gate
from pulpie_cli.server.openapi import Json, describe
from pulpie_cli.server.service import Service, service_of

ENDPOINTS = [each for part in (convert, library, shares, site, status) for each in part.ENDPOINTS]


def build_app(service: Service) -> ASGIApp:
    tools = build_server(
        service.fetch,
        service.extract,
        library=service.library,
        isolation=service.isolation,
        at_once=service.options.max_concurrent,
        per_minute=None,  # The gate keeps each caller to a rate.
    )
    mcp = tools.streamable_http_app(
        # With no sessions there is nothing to leak, or to lose in a restart.
        stateless_http=True,
        max_request_body_size=service.most_bytes,
        # The gate has checked Host and Origin.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    app = Starlette(
        routes=[
            *routes_for(ENDPOINTS),
            *labelling.routes(service.extract),
            *mcp.routes,
            *site.file_routes(),
            Route("/openapi.json", _described),
        ],
        exception_handlers=dict.fromkeys([PulpieError, HTTPException, Exception], failure),
        lifespan=lambda _: tools.session_manager.run(),
    )
    app.state.service = service
    return Gate(app, service)


def description(*, needs_token: bool) -> Json:
    return describe(ENDPOINTS, labelling.PATHS, needs_token)


def _described(request: Request) -> Response:
    return json_reply(description(needs_token=service_of(request).needs_token))
