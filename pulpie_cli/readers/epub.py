"""Read an EPUB book: the chapters in the order of the spine, as one document."""

import re
from html import escape
from urllib.parse import unquote

from pulpie_cli.core.document import Document, Include, Metadata, Resource
from pulpie_cli.core.errors import Unreadable
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.dom import Node
from pulpie_cli.html.fragments import heading_text
from pulpie_cli.html.nodes import attribute, detach
from pulpie_cli.html.parse import parse_html
from pulpie_cli.html.xhtml import xhtml_to_html
from pulpie_cli.readers.common.archive import DocumentArchive, resolve_part_name
from pulpie_cli.readers.common.compose import compose_with_title, replace_embedded_images
from pulpie_cli.readers.common.elements import read_properties, text_of, value_of
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.text.decoding import decode
from pulpie_cli.text.strings import one_line

_MATHML_PREFIX = re.compile(r"(</?)(?:m|mml):")
_ABSOLUTE_URL = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_NCX_TYPE = "application/x-dtbncx+xml"
_FRONT_MATTER_CHAPTERS = 3  # A cover, a half title and a title page.
_PAGE_MARKERS_AND_NAVIGATION = (
    r"[epub\:type~=pagebreak], [role=doc-pagebreak], [epub\:type~=landmarks],"
    r"[epub\:type~=page-list], .footnotes > hr"
)


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    archive = DocumentArchive(resource, options)
    package = _PackageDocument(archive)
    properties, labels = package.read_properties(), package.toc_labels()
    title = str(properties["title"])
    chapters: list[str] = []
    chapter_indexes = {name.lower(): index for index, name in enumerate(package.chapter_names())}
    for name, index in chapter_indexes.items():
        body = _parse_chapter(archive, name, options)
        _qualify_links(body, name, chapter_indexes)
        replace_embedded_images(body, options)
        label = labels.get(name, "")
        added_heading = _heading_from_label(body, "" if label == title else label)
        heading = body.css_first(_HEADINGS)
        if heading is not None and index < _FRONT_MATTER_CHAPTERS and _has_text(heading, title):
            _remove_text(heading)  # The title page repeats the document's own heading.
        chapters.append(f'<div id="{index}#">{added_heading}{body.inner_html}</div>')
    return compose_with_title("".join(chapters), resource, options, properties)


def _parse_chapter(archive: DocumentArchive, name: str, options: ExtractOptions) -> Node:
    """Return a chapter's body. It is parsed as HTML, since many books are not valid XML."""
    text = decode(archive.read_markup(name), "application/xhtml+xml")
    html = xhtml_to_html(_MATHML_PREFIX.sub(r"\1", text))
    tree = parse_html(html, max_nesting=options.max_nesting, name=name_of(archive.resource))
    body = tree.body or tree.create_node("body")
    for node in body.css(_PAGE_MARKERS_AND_NAVIGATION):
        detach(node)
    return body


def _qualify_links(body: Node, name: str, chapter_indexes: dict[str, int]) -> None:
    """Prefix each id, and each link to one, with its chapter's index, since chapters reuse ids."""
    for node in body.css("[id], a[name]"):
        node.attrs["id"] = f"{chapter_indexes[name]}#{node.id or attribute(node, 'name')}"
        if node.tag == "a" and "name" in node.attrs:
            del node.attrs["name"]
    for link in body.css("a[href]"):
        if not _ABSOLUTE_URL.match(href := attribute(link, "href").strip()):
            path, _, fragment = href.partition("#")
            chapter = resolve_part_name(name, path) if path else name
            link.attrs["href"] = f"#{chapter_indexes.get(chapter.lower())}#{unquote(fragment)}"


def _heading_from_label(body: Node, label: str) -> str:
    """Return a heading for a chapter that has none, from its table of contents `label`.

    Many books set a chapter's name as a styled paragraph, whose text is then removed.
    """
    if not label or body.css_first(_HEADINGS) is not None or not body.text(strip=True):
        return ""
    first_paragraph = next((node for node in body.css("p") if node.text(strip=True)), None)
    if first_paragraph is not None and _has_text(first_paragraph, label):
        _remove_text(first_paragraph)
    return f"<h1>{escape(label)}</h1>"


def _has_text(node: Node, text: str) -> bool:
    return heading_text(node).casefold() == text.casefold()


def _remove_text(node: Node) -> None:
    """Remove the text inside `node` but keep its elements, whose ids links may point to."""
    for text in [child for child in node.traverse(include_text=True) if child.is_text_node]:
        detach(text)


class _PackageDocument:
    """An EPUB's package document, which has its metadata and lists its chapters."""

    def __init__(self, archive: DocumentArchive) -> None:
        self._archive = archive
        container = archive.parse_xml("META-INF/container.xml")
        self._name = value_of(container.find(".//{*}rootfile"), "full-path")
        self._root = archive.parse_xml(self._name)
        self._items = {item.get("id"): item for item in self._root.iterfind(".//{*}item")}

    def read_properties(self) -> Metadata:
        return read_properties(self._root, author="creator", published="date")

    def chapter_names(self) -> list[str]:
        """Return the names of the text parts in reading order. Raise Unreadable for DRM."""
        items = (self._items.get(ref.get("idref")) for ref in self._root.iter("{*}itemref"))
        hrefs = (value_of(item, "href") for item in items if "html" in value_of(item, "media-type"))
        names = list(dict.fromkeys(resolve_part_name(self._name, href) for href in hrefs))
        # Fonts are often encrypted too, in books that anyone may read.
        encryption = self._archive.parse_optional_xml("META-INF/encryption.xml")
        uris = (value_of(cipher, "URI") for cipher in encryption.iter("{*}CipherReference"))
        if {resolve_part_name("", uri) for uri in uris}.intersection(names):
            raise Unreadable(
                f"{name_of(self._archive.resource)} is encrypted with DRM.",
                remedy="Ask its publisher for a copy without.",
            )
        return names

    def toc_labels(self) -> dict[str, str]:
        """Return each part's label in the table of contents, keyed by its lowercase name."""
        labels: dict[str, str] = {}
        for item in self._items.values():
            is_navigation = "nav" in item.get("properties", "").split()
            if not is_navigation and item.get("media-type") != _NCX_TYPE:
                continue
            name = resolve_part_name(self._name, item.get("href", ""))
            try:
                contents = self._archive.parse_xml(name)
            except Unreadable:  # The book can be read without its table of contents.
                continue
            points = [
                (value_of(point.find("{*}content"), "src"), text_of(point.find("{*}navLabel")))
                for point in contents.iter("{*}navPoint")
            ]
            for nav in contents.iter("{*}nav"):
                links = nav.iter("{*}a") if value_of(nav, "type") == "toc" else ()
                points += [(link.get("href", ""), text_of(link)) for link in links]
            for href, label in points:
                part = resolve_part_name(name, href.partition("#")[0])
                labels.setdefault(part.lower(), one_line(label))
        return labels
