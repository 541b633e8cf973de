"""Read reStructuredText, with Sphinx's directives and roles: one file, or one docstring."""

import re

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import parse_flat_fragment
from pulpie_cli.html.render import render_markdown
from pulpie_cli.readers.common.compose import TITLE_TAG, compose_with_title, with_text
from pulpie_cli.readers.rst.directives import DIRECTIVES
from pulpie_cli.readers.rst.elements import RstMarkup
from pulpie_cli.readers.rst.references import Inventory
from pulpie_cli.readers.rst.settings import SphinxSettings
from pulpie_cli.readers.rst.translator import SphinxProject, Translator, bold_line_html
from pulpie_cli.readers.text import decode_data
from pulpie_cli.text.strings import strip_controls

_HEADING = re.compile(r"<h\d>(.*?)</h\d>", re.DOTALL)
_SIGNATURE = re.compile(r'<dt class="sig">([^<]*)</dt>')
_ANCHOR = re.compile(r'<a id="[^"]*"></a>')
_DOCSTRING_SETTINGS = SphinxSettings(
    values={"highlight_language": "default", "default_role": "code"}
)


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    text = decode_data(resource)
    translator = _create_translator(SphinxSettings())
    page = translator.finish(translator.blocks(text))
    html = page.resolve(translator.project.inventory).replace("<h1>", TITLE_TAG, 1)
    document = compose_with_title(html or "<p>", resource, options, warnings=page.warnings)
    return with_text(document, text) if options.detail == "raw" else document


def rst_to_markdown(text: str) -> str:
    """Convert a piece of reST, such as a docstring, to Markdown with no headings and no anchors.

    A title becomes a bold line, and a reference to an object becomes inline code.
    """
    translator = _create_translator(_DOCSTRING_SETTINGS)
    html = translator.finish(translator.blocks(strip_controls(text))).resolve(Inventory())
    html = _HEADING.sub(lambda heading: bold_line_html(heading[1]), html)
    html = _SIGNATURE.sub(r"<dt><code>\1</code></dt>", _ANCHOR.sub("", html))
    page = render_markdown(parse_flat_fragment(html), base_url="", title="", with_anchors=False)
    return page.markdown.partition("\n")[2].strip("\n")


def _create_translator(settings: SphinxSettings) -> Translator:
    project = SphinxProject(
        directives=DIRECTIVES, create_markup=lambda page, _: RstMarkup(page), settings=settings
    )
    return Translator(project, "", "")
