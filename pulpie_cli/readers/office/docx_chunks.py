"""Read the HTML, MHTML and plain text that report generators embed in a Word document."""

from html import escape

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.css.visibility import mark_hidden
from pulpie_cli.html.dom import Tree
from pulpie_cli.html.fragments import heading_text, isolate_html
from pulpie_cli.html.nodes import detach
from pulpie_cli.html.parse import parse_page
from pulpie_cli.readers.common.budget import NODE_BYTES, SizeBudget
from pulpie_cli.readers.common.compose import replace_embedded_images
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.readers.detection.signatures import MHTML
from pulpie_cli.readers.office.blocks import OfficeBlock, ParagraphKind
from pulpie_cli.text.html_tags import HEADING_LEVELS


def read_text_chunk(
    chunk: Resource, options: ExtractOptions, budget: SizeBudget
) -> list[OfficeBlock] | None:
    """Return the blocks of an embedded page or text, or None if it is in another format."""
    name = name_of(chunk)
    if chunk.content_type == MHTML:
        from pulpie_cli.readers.mhtml import MhtmlArchive  # It imports the reader of web pages.

        saved = MhtmlArchive(chunk, options, budget)
        return _read_page(saved.parse(), options, name, saved.url)
    if chunk.content_type == "text/html":
        budget.spend(chunk.body.count(b"<") * NODE_BYTES)
        tree = parse_page(chunk.text(), max_nesting=options.max_nesting, name=name)
        return _read_page(tree, options, name)
    if chunk.content_type.startswith("text/"):
        lines = chunk.text().splitlines()
        budget.spend(len(lines) * NODE_BYTES)
        return [OfficeBlock(ParagraphKind.TEXT, escape(line)) for line in lines]
    return None


def _read_page(tree: Tree, options: ExtractOptions, name: str, url: str = "") -> list[OfficeBlock]:
    if (body := tree.body) is None:
        return []
    mark_hidden(tree)  # Its style sheets must not apply to the rest of the document.
    for style in body.css("style"):
        detach(style)
    if not url:
        replace_embedded_images(body, options)
    found = []
    headings = body.css(", ".join(HEADING_LEVELS))
    levels = [int((heading.tag or "")[1]) for heading in headings]
    title = heading_text(headings[0]) if levels[:1] == [1] and levels.count(1) == 1 else ""
    if title and "hidden" not in headings[0].attrs and heading_text(body).startswith(title):
        # As a block of its own, it can become the document's title.
        found.append(OfficeBlock(ParagraphKind.HEADING, escape(title), 1))
        detach(headings[0])
        del levels[0]
    html = isolate_html(
        body.inner_html or "",
        max_nesting=options.max_nesting,
        name=name,
        top_heading=min(levels, default=1),
        base_url=url,
    )
    return [*found, OfficeBlock(ParagraphKind.RAW_HTML, html)]
