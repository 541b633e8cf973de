"""EPUB books: the chapters in the order of the spine, as one document."""

import re
from html import escape
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import heading_text
from pulpie_cli.html.nodes import attribute, detach
from pulpie_cli.html.parse import parse_html
from pulpie_cli.readers.common.archive import DocumentArchive, resolve_part_name
from pulpie_cli.readers.common.compose import alt_text_html, compose_with_title
from pulpie_cli.readers.common.naming import WEB_SCHEMES, name_of
from pulpie_cli.readers.epub.book import Book
from pulpie_cli.text.decoding import decode
from pulpie_cli.text.strings import one_line

# To HTML's parser, <a id="x"/> and <title/> only open their elements.
_SELF_CLOSED = re.compile(r"<(?!(?:br|hr|img)\b)([\w:-]++)([^<>]*)/>")
_MATHML_PREFIX = re.compile(r"(</?)(?:m|mml):")
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_FRONT_MATTER = 3  # Parts: a cover, a half title and a title page.
_APPARATUS = (
    r"[epub\:type~=pagebreak], [role=doc-pagebreak], [epub\:type~=landmarks],"
    r"[epub\:type~=page-list], .footnotes > hr"
)


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    archive = DocumentArchive(resource, options)
    book = Book(archive)
    properties, labels = book.properties(), book.labels()
    title = str(properties["title"])
    chapters: list[str] = []
    places = {name.lower(): place for place, name in enumerate(book.chapters())}
    for name, place in places.items():
        body = _body(archive, name, options)
        _qualify_links(body, name, places)
        _describe_pictures(body, options)
        label = labels.get(name, "")
        opening = _heading_for(body, "" if label == title else label)
        heading = body.css_first(_HEADINGS)
        if heading is not None and place < _FRONT_MATTER and _says(heading, title):
            _remove_text(heading)  # The title page repeats the document's own heading.
        chapters.append(f'<div id="{place}#">{opening}{body.inner_html}</div>')
    return compose_with_title("".join(chapters), resource, options, properties)


def _body(archive: DocumentArchive, name: str, options: ExtractOptions) -> LexborNode:
    """Parsed as HTML, since many a book is not the valid XML that it should be."""
    text = decode(archive.read_markup(name), "application/xhtml+xml")
    html = _SELF_CLOSED.sub(r"<\1\2></\1>", _MATHML_PREFIX.sub(r"\1", text))
    tree = parse_html(html, max_nesting=options.max_nesting, name=name_of(archive.resource))
    body = tree.body or tree.create_node("body")
    for node in body.css(_APPARATUS):
        detach(node)
    return body


def _qualify_links(body: LexborNode, name: str, places: dict[str, int]) -> None:
    """Chapters use the same ids, so each id and each link to one gets its chapter's place."""
    for node in body.css("[id], a[name]"):
        node.attrs["id"] = f"{places[name]}#{node.id or attribute(node, 'name')}"
        if node.tag == "a" and "name" in node.attrs:
            del node.attrs["name"]
    for link in body.css("a[href]"):
        if not _ELSEWHERE.match(href := attribute(link, "href").strip()):
            path, _, fragment = href.partition("#")
            chapter = resolve_part_name(name, path) if path else name
            link.attrs["href"] = f"#{places.get(chapter.lower())}#{unquote(fragment)}"


def _describe_pictures(body: LexborNode, options: ExtractOptions) -> None:
    for image in body.css("img"):
        if not attribute(image, "src").startswith(WEB_SCHEMES):
            figure = image.parent if image.parent and image.parent.tag == "figure" else None
            alt = one_line(attribute(image, "alt"))
            is_captioned = figure is not None and alt in one_line(figure.text())
            stand_in = body.parser.create_node("span")
            stand_in.inner_html = "" if is_captioned else alt_text_html(alt, options)
            image.replace_with(stand_in)


def _heading_for(body: LexborNode, label: str) -> str:
    """Many books set a chapter's name as a styled paragraph. The table of contents tells it."""
    if not label or body.css_first(_HEADINGS) is not None or not body.text(strip=True):
        return ""
    opening = next((node for node in body.css("p") if node.text(strip=True)), None)
    if opening is not None and _says(opening, label):
        _remove_text(opening)
    return f"<h1>{escape(label)}</h1>"


def _says(node: LexborNode, text: str) -> bool:
    return heading_text(node).casefold() == text.casefold()


def _remove_text(node: LexborNode) -> None:
    """Its ids stay, as links may lead to them."""
    for text in [each for each in node.traverse(include_text=True) if each.is_text_node]:
        detach(text)
