"""The ASGI application: every route, behind the admission middleware."""

from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.server.errors import error_response
from pulpie_cli.server.middleware import AdmissionMiddleware
from pulpie_cli.server.operations import JsonObject, build_openapi, build_routes, json_response
from pulpie_cli.server.routes import (
    conversions,
    convert,
    labels,
    library,
    shares,
    sources,
    status,
    web_page,
)
from pulpie_cli.server.service import Service, get_service

OPERATIONS = [
    *convert.OPERATIONS,
    *conversions.OPERATIONS,
    *library.OPERATIONS,
    *sources.OPERATIONS,
    *shares.OPERATIONS,
    *web_page.OPERATIONS,
    *status.OPERATIONS,
]


def build_app(service: Service) -> ASGIApp:
    """Build the application that serves the API, MCP and the web page."""
    tools = service.tools
    mcp = tools.streamable_http_app(
        # With no sessions there is nothing to leak, or to lose in a restart.
        stateless_http=True,
        max_request_body_size=service.max_body_bytes,
        # The middleware has checked Host and Origin.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    app = Starlette(
        routes=[
            *build_routes(OPERATIONS),
            *labels.label_routes(service.extract),
            *mcp.routes,
            *web_page.static_routes(),
            Route("/openapi.json", _serve_openapi),
        ],
        exception_handlers=dict.fromkeys([PulpieError, HTTPException, Exception], error_response),
        lifespan=lambda _: tools.session_manager.run(),
    )
    app.state.service = service
    return AdmissionMiddleware(app, service)


def openapi_document(*, needs_token: bool) -> JsonObject:
    """Return the OpenAPI document of the whole API."""
    return build_openapi(OPERATIONS, labels.OPENAPI_PATHS, needs_token)


def _serve_openapi(request: Request) -> Response:
    return json_response(openapi_document(needs_token=get_service(request).needs_token))
