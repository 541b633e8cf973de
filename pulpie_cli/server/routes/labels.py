"""POST /api/label, through which other pulpie processes use this one's model."""

import json
from dataclasses import replace
from typing import Any

import anyio.to_thread
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from pulpie_cli.core.errors import BadInput
from pulpie_cli.extract.backend.client import LABEL_PATH
from pulpie_cli.extract.encoder.labels import LabelledPage
from pulpie_cli.extract.encoder.options import ModelName
from pulpie_cli.extract.engines import load_labeller
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.server.errors import RequestRejected


def _json_content(**properties: object) -> dict[str, Any]:
    schema = {"type": "object", "required": list(properties), "properties": properties}
    return {"content": {"application/json": {"schema": schema}}}


_STRING = {"type": "string"}
_LABELS = {"type": "object", "additionalProperties": {"enum": ["main", "other"]}}
_OPERATION = {
    "operationId": "label",
    "summary": "Label a page's blocks with the Pulpie model, for callers that use --shared.",
    "requestBody": {"required": True, **_json_content(model=_STRING, html=_STRING)},
    "responses": {
        "200": {
            "description": "The page with an `_item_id` on each block, and the labels by that id."
            " An empty page is answered as soon as the model is loaded.",
            **_json_content(
                html=_STRING, labels=_LABELS, device=_STRING, dtype=_STRING, revision=_STRING
            ),
        },
        "409": {"description": "The server runs another model.", **_json_content(error=_STRING)},
        "default": {"description": "The cause and the remedy.", **_json_content(error=_STRING)},
    },
}
OPENAPI_PATHS = {LABEL_PATH: {"post": _OPERATION}}


def label_routes(extract: ExtractOptions) -> list[Route]:
    """Return the route that labels blocks with the model named in `extract`."""
    options = replace(extract, engine="pulpie", shared=False)
    # Loading a model runs its code, so a request never chooses one: the names must match.
    model_name = str(ModelName.parse(options.model))

    def respond(body: bytes) -> Response:
        model, html = _parse_request(body)
        if model != model_name:
            raise RequestRejected(
                409,
                f"It runs the model {model_name}, not {model}.",
                remedy="Give --model that name, or run `pulpie stop` and try again.",
            )
        labeller = load_labeller(options)
        assert labeller
        labelled = labeller.label(html) if html else LabelledPage("", {})
        runtime = {name: getattr(labeller, name) for name in ("device", "dtype", "revision")}
        return JSONResponse({"html": labelled.html, "labels": labelled.labels, **runtime})

    async def label(request: Request) -> Response:
        return await anyio.to_thread.run_sync(respond, await request.body())

    return [Route(LABEL_PATH, label, methods=["POST"])]


def _parse_request(body: bytes) -> tuple[str, str]:
    try:
        payload = json.loads(body)
        model, html = payload["model"], payload["html"]
        (model + html).encode()  # Raises unless both are strings with no lone surrogate.
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise BadInput(
            "The body is not a valid label request.",
            remedy='Send JSON: {"model": "NAME", "html": "PAGE"}.',
        ) from None
    return model, html
