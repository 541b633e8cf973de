"""Make a Document from HTML, so that one renderer writes the Markdown of every format."""

from collections.abc import Iterable
from dataclasses import replace
from html import escape

from pulpie_cli.core.document import Document, Metadata, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.clean import clean_fragment
from pulpie_cli.html.dom import Node
from pulpie_cli.html.fragments import (
    heading_text,
    parse_flat_fragment,
    parse_fragment,
    point_links_at_headings,
)
from pulpie_cli.html.nodes import attribute
from pulpie_cli.html.render import render_markdown
from pulpie_cli.readers.common.budget import SizeBudget
from pulpie_cli.readers.common.errors import empty_file_error
from pulpie_cli.readers.common.naming import WEB_SCHEMES, base_url_of, default_title, name_of
from pulpie_cli.readers.postprocess import add_text_metadata, output_filter_for
from pulpie_cli.text.links import format_destination
from pulpie_cli.text.strings import one_line, strip_controls

TITLE_TAG = "<h1 data-title>"
"""The start tag with which a reader marks the heading that is the document's title."""


def compose_document(
    html: str,
    resource: Resource,
    options: ExtractOptions,
    *,
    title: str = "",
    metadata: Metadata | None = None,
    warnings: Iterable[str] = (),
    is_flat: bool = False,
) -> Document:
    """Convert HTML that a reader wrote, all of which is content, to a Document.

    `title` is used unless `html` starts with a heading. `is_flat` promises that no input can make
    the markup deep or costly, and skips the check for that, which takes longer than parsing.
    """
    body = parse_flat_fragment(html) if is_flat else _parse(html, resource, options)
    clean_fragment(body.parser)
    title, base_url = title or default_title(resource), base_url_of(resource)
    document = replace(
        render_document(body, options, source=resource.url, base_url=base_url, title=title),
        metadata={key: value for key, value in (metadata or {}).items() if value},
        warnings=tuple(warnings),
    )
    return with_raw_html(document, html) if options.detail == "raw" else document


def compose_with_title(
    html: str,
    resource: Resource,
    options: ExtractOptions,
    properties: Metadata | None = None,
    warnings: Iterable[str] = (),
    *,
    is_flat: bool = False,
) -> Document:
    """Convert a file's HTML to a Document with one title and working internal links.

    The title is the heading marked with `TITLE_TAG`, else that of `properties`, else the file name.
    """
    if not html:
        raise empty_file_error(resource)
    title = str((properties or {}).get("title") or default_title(resource))
    if TITLE_TAG in html:
        heading = html.partition(TITLE_TAG)[2].partition("</h1>")[0]
        title = heading_text(_parse(heading, resource, options)) or title
        html = html.replace(TITLE_TAG, "<h1>")
    else:
        html = f"<h1>{escape(title)}</h1>{html}"
    if 'href="#' in html or ' id="' in html:
        body = _parse(html, resource, options)
        point_links_at_headings(body, SizeBudget(resource, options).spend)
        html = body.inner_html or ""
    document = compose_document(
        html,
        resource,
        options,
        title=title,
        metadata=properties,
        warnings=warnings,
        is_flat=is_flat,
    )
    # An absolute link would download the file again, and not move within the Markdown.
    markdown = document.markdown.replace(f"]({format_destination(resource.url)}#", "](#")
    return replace(document, markdown=markdown)


def alt_text_html(alt_text: str, options: ExtractOptions) -> str:
    """Return the HTML that replaces an embedded image, which has no URL to link to."""
    alt_text = one_line(alt_text)
    return f" <i>{escape(alt_text)}</i> " if alt_text and not options.no_images else ""


def replace_embedded_images(body: Node, options: ExtractOptions) -> None:
    """Replace each image inside the file with its alt text, unless a caption repeats that."""
    for image in body.css("img"):
        if not attribute(image, "src").startswith(WEB_SCHEMES):
            figure = image.parent if image.parent and image.parent.tag == "figure" else None
            alt = one_line(attribute(image, "alt"))
            is_captioned = figure is not None and alt in one_line(figure.text())
            replacement = body.parser.create_node("span")
            replacement.inner_html = "" if is_captioned else alt_text_html(alt, options)
            image.replace_with(replacement)


def render_document(
    content: Node,
    options: ExtractOptions,
    *,
    source: str,
    base_url: str,
    title: str,
    with_anchors: bool = True,
) -> Document:
    """Render `content` as Markdown. `title` is used unless the content starts with a heading."""
    rendered = render_markdown(
        content,
        base_url=base_url,
        title=title,
        output_filter=output_filter_for(options),
        with_anchors=with_anchors,
    )
    return Document(source, rendered.title, rendered.markdown, anchors=rendered.anchors)


def with_raw_html(document: Document, html: str) -> Document:
    """Return `document` with `html` in place of its Markdown, and the Markdown's metadata."""
    return with_text(add_text_metadata(document), html.replace("\r\n", "\n").replace("\r", "\n"))


def with_text(document: Document, text: str) -> Document:
    """Return `document` with `text`, which our renderer did not write, in place of its Markdown."""
    text = strip_controls(text).strip() + "\n"
    return replace(document, markdown=text, anchors=(), is_passthrough=True)


def _parse(html: str, resource: Resource, options: ExtractOptions) -> Node:
    return parse_fragment(html, max_nesting=options.max_nesting, name=name_of(resource))
