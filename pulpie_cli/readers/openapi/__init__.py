"""Read an OpenAPI 3 or Swagger 2 description, in JSON or YAML, as a reference of its operations."""

from dataclasses import replace
from urllib.parse import unquote

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers import json as json_reader
from pulpie_cli.readers.code import compose_code_document
from pulpie_cli.readers.common.budget import SizeBudget
from pulpie_cli.readers.common.naming import default_title
from pulpie_cli.readers.common.prose import unlink
from pulpie_cli.readers.openapi.loading import load_data
from pulpie_cli.readers.openapi.page import render_page
from pulpie_cli.readers.openapi.spec import Spec, is_spec, string
from pulpie_cli.readers.text import decode_data
from pulpie_cli.text.strings import format_count, one_line, strip_controls
from pulpie_cli.text.targets import find_targets


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    text = decode_data(resource).strip("\n")
    data, warnings = None, []
    try:
        data = load_data(text) if options.detail != "raw" else None
    except ValueError as error:
        warnings.append(f"This OpenAPI file is kept as it is, since {error}.")
    if not is_spec(data):
        if text.lstrip().startswith(("{", "[", "/")):
            return json_reader.read(resource, options, include)
        return compose_code_document(text, "yaml", resource, options, warnings)
    spec = Spec(data)
    title = one_line(string(spec.info.get("title"))) or default_title(resource)
    markdown = strip_controls(render_page(spec, title, SizeBudget(resource, options).spend))
    # Descriptions link to the fragments of whichever viewer their authors use.
    targets = set(find_targets(markdown))
    markdown = unlink(markdown, lambda link: link[:1] == "#" and unquote(link[1:]) not in targets)
    document = Document(resource.url, title, markdown, is_passthrough=True)
    if not spec.unresolved:
        return document
    warning = (
        f"{format_count(len(spec.unresolved), '$ref')} could not be resolved within this file, "
        f"such as {one_line(next(iter(spec.unresolved)))}. Bundle the description into one file."
    )
    return replace(document, warnings=(warning,))
