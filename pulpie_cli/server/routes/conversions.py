"""/api/conversions: convert a source once, to read it and then save or share that same text."""

from dataclasses import dataclass, replace
from functools import partial

from starlette.responses import Response

from pulpie_cli.commands.get import Page, make_page
from pulpie_cli.commands.save import INCLUDE_FOR_SAVING, prepare_page
from pulpie_cli.core.document import Include
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, option, override_options
from pulpie_cli.formats.window import Window
from pulpie_cli.library.layouts import LayoutStore
from pulpie_cli.pipeline.convert import convert
from pulpie_cli.pipeline.runtime import RunLimits, Runtime
from pulpie_cli.server.conversions import HeldConversion
from pulpie_cli.server.operations import Operation, ParsedRequest, json_response
from pulpie_cli.server.parameters import (
    CONVERSION_PARAMETERS,
    override_fetch_options,
    parameters_of,
)
from pulpie_cli.server.routes.convert import SOURCE_PARAMETERS, parse_source
from pulpie_cli.sources.inputs import make_item
from pulpie_cli.text.anchors import remove_anchors


@dataclass(frozen=True, slots=True, kw_only=True)
class ConversionQuery(Options):
    """The parameter that names a held conversion."""

    conversion: str = option("", "An id from /api/conversions, in place of a URL or an upload.")


@dataclass(frozen=True, slots=True)
class Converted:
    """A conversion that the server holds."""

    id: str
    page: Page


CONVERSION_ID_PARAMETER = parameters_of(ConversionQuery)


def add_conversion(request: ParsedRequest) -> Response:
    """Convert a URL or an upload as it would be saved, and hold the result for a while."""
    service, values = request.service, request.values
    source, base_url = parse_source(values, request.upload)
    extract = override_options(service.extract, values)
    item = make_item(source, base_url, force=extract.detail == "raw")
    with Runtime(
        override_fetch_options(service.fetch, values),
        extract,
        INCLUDE_FOR_SAVING | Include.METADATA,
        control=RunLimits(isolation=service.isolation),
    ) as runtime:
        runtime.find_layouts = LayoutStore([], includes_library=True).find
        conversion = runtime.executor.call(partial(convert, item, runtime))
        # A recheck would fetch the page again, to judge text that the user has now seen.
        to_save = replace(prepare_page(item, conversion), summary=None, recheck=None)
    document, text = conversion.document, conversion.body.text
    shown = replace(document, markdown=text if document.is_passthrough else remove_anchors(text))
    page = make_page(Window(), item, replace(conversion, document=shown))
    held = HeldConversion(values, request.upload is not None, page, to_save)
    return json_response(Converted(service.conversions.add(held), page), 201)


def read_conversion(request: ParsedRequest) -> Response:
    """Read a held conversion again."""
    id = request.http.path_params["id"]
    return json_response(Converted(id, request.service.conversions.get(id).page))


def find_requested_conversion(request: ParsedRequest, *allowed: str) -> HeldConversion | None:
    """Return the conversion that a request names, if any. It may also set only those `allowed`."""
    if "conversion" not in request.values:
        return None
    if request.upload or request.values.keys() - {"conversion", *allowed}:
        raise BadInput(
            "A conversion already has its source and options.", remedy="Leave out the others."
        )
    return request.service.conversions.get(request.values["conversion"])


OPERATIONS = (
    Operation(
        "POST",
        "/api/conversions",
        add_conversion,
        Converted,
        SOURCE_PARAMETERS | CONVERSION_PARAMETERS,
        accepts_upload=True,
        statuses=(201,),
    ),
    Operation("GET", "/api/conversions/{id}", read_conversion, Converted),
)
