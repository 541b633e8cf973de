"""The route by which other pulpie processes share this one's model."""

import json
from dataclasses import replace
from typing import Any

import anyio.to_thread
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from pulpie_cli.core.errors import BadInput
from pulpie_cli.extract.backend.client import LABEL_PATH
from pulpie_cli.extract.encoder.labels import Labelled
from pulpie_cli.extract.encoder.options import ModelName
from pulpie_cli.extract.engines import labeller_for
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.server.failures import Denied


def _json(**properties: object) -> dict[str, Any]:
    schema = {"type": "object", "required": list(properties), "properties": properties}
    return {"content": {"application/json": {"schema": schema}}}


_TEXT = {"type": "string"}
_LABELS = {"type": "object", "additionalProperties": {"enum": ["main", "other"]}}
_OPERATION = {
    "operationId": "label",
    "summary": "Label a page's blocks with the Pulpie model, for callers that use --shared.",
    "requestBody": {"required": True, **_json(model=_TEXT, html=_TEXT)},
    "responses": {
        "200": {
            "description": "The page with an `_item_id` on each block, and the labels by that id."
            " An empty page is answered as soon as the model is loaded.",
            **_json(html=_TEXT, labels=_LABELS, device=_TEXT, dtype=_TEXT, revision=_TEXT),
        },
        "409": {"description": "The server runs another model.", **_json(error=_TEXT)},
        "default": {"description": "The cause and the remedy.", **_json(error=_TEXT)},
    },
}
PATHS = {LABEL_PATH: {"post": _OPERATION}}


def routes(extract: ExtractOptions) -> list[Route]:
    own = replace(extract, engine="pulpie", shared=False)
    # Loading a model runs its code, so a caller's word only ever has to match the operator's.
    own_name = str(ModelName.parse(own.model))

    def answer(body: bytes) -> Response:
        model, html = _parse(body)
        if model != own_name:
            raise Denied(
                409,
                f"It runs the model {own_name}, not {model}.",
                remedy="Give --model that name, or run `pulpie stop` and try again.",
            )
        labeller = labeller_for(own)
        assert labeller
        labelled = labeller.label(html) if html else Labelled("", {})
        facts = {name: getattr(labeller, name) for name in ("device", "dtype", "revision")}
        return JSONResponse({"html": labelled.html, "labels": labelled.labels, **facts})

    async def label(request: Request) -> Response:
        return await anyio.to_thread.run_sync(answer, await request.body())

    return [Route(LABEL_PATH, label, methods=["POST"])]


def _parse(body: bytes) -> tuple[str, str]:
    try:
        asked = json.loads(body)
        # Encoding refuses what is not text, and lone surrogates.
        return asked["model"].encode().decode(), asked["html"].encode().decode()
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise BadInput(
            "The body is not what this route takes.",
            remedy='Send JSON: {"model": "NAME", "html": "PAGE"}.',
        ) from None
