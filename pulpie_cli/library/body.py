"""A Document as the body of a saved file: with its anchors, and ready to have its links changed."""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from pulpie_cli.core.document import Document, Resource
from pulpie_cli.library import frontmatter
from pulpie_cli.library.links import url_of
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import type_of_name
from pulpie_cli.text import scan
from pulpie_cli.text.layout import plain_text
from pulpie_cli.text.links import image_base
from pulpie_cli.text.slugs import Slugger
from pulpie_cli.web.page_keys import is_markdown

_HAS_SCHEME = re.compile(r"<?[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_LLMS_TXT = re.compile(r"/llms[\w-]*\.txt$")
_LIST_MARKER = re.compile(r"[^> ]")


class Body(NamedTuple):
    parts: list[str]
    """Text and link destinations by turns, starting with text."""
    images: list[str]
    """The URLs of the destinations that are images."""

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def urls(self) -> list[str]:
        return list(dict.fromkeys(map(url_of, self.parts[1::2])))

    def relinked(self, change: Callable[[str], str]) -> str:
        parts = self.parts.copy()
        parts[1::2] = map(change, parts[1::2])
        return "".join(parts)


def body_of(document: Document, resource: Resource) -> Body:
    """The body for the `document` that was read from `resource`."""
    if not document.is_foreign:
        markdown = _with_anchors(document)
        return divided(markdown, scan.rendered_links(markdown))
    if is_plain_text(resource):
        return Body([_trimmed(document.markdown)], [])
    return markdown_body(document.markdown, document.source)


def markdown_body(markdown: str, source: str) -> Body:
    """Anyone's Markdown, less its own frontmatter."""
    text = _trimmed(frontmatter.split(markdown).body)
    # Away from its site, a relative link would lead nowhere.
    return parsed(text, source if source.startswith("http") else "")


def parsed(markdown: str, base: str = "") -> Body:
    """Anyone's Markdown. Its links are made absolute if there is a `base`."""
    return divided(markdown, scan.any_links(markdown), base)


def is_plain_text(resource: Resource) -> bool:
    """Servers call Markdown text/plain too, so the name has a say."""
    return not _is_named_markdown(resource.url) and media_type(resource) == "text/plain"


def is_named_plain_text(url: str) -> bool:
    return not _is_named_markdown(url) and type_of_name(urlsplit(url).path) == "text/plain"


def _is_named_markdown(url: str) -> bool:
    path = urlsplit(url).path
    return is_markdown(path) or bool(_LLMS_TXT.search(path))


def _trimmed(text: str) -> str:
    return text.lstrip("\n").removesuffix("\n") + "\n"


def divided(markdown: str, links: Iterable[scan.Link], base: str = "") -> Body:
    parts, images, done = [], [], 0
    for start, end, is_image in links:
        written = markdown[start:end]
        if base:
            written = _absolute(written, image_base(base) if is_image else base)
        parts += [markdown[done:start], written]
        done = end
        if is_image:
            images.append(url_of(written))
    return Body([*parts, markdown[done:]], list(dict.fromkeys(images)))


def _absolute(written: str, base: str) -> str:
    if _HAS_SCHEME.match(written) or written.startswith("#"):
        return written
    base = base.replace("(", "%28").replace(")", "%29")
    try:
        return f"<{urljoin(base, written[1:-1])}>" if written[0] == "<" else urljoin(base, written)
    except ValueError:
        return written


def _with_anchors(document: Document) -> str:
    """The Markdown, with an `<a id>` line before each heading that its slug would not reach."""
    markdown = document.markdown
    if not document.anchors:
        return markdown
    ids_by_line = defaultdict(list)
    for anchor in document.anchors:
        ids_by_line[anchor.line].append(anchor.id)
    slugger, pieces = Slugger(), []
    line = counted = copied = 0
    for start, margin, text in scan.rendered_headings(markdown):
        line, counted = line + markdown.count("\n", counted, start), start
        slug = slugger(plain_text(text))
        if ids := [each for each in dict.fromkeys(ids_by_line[line]) if each != slug]:
            tags = "".join(f'<a id="{_attribute(each)}"></a>' for each in ids)
            pieces += [markdown[copied:start], f"{margin}{tags}\n", _LIST_MARKER.sub(" ", margin)]
            copied = start + len(margin)
    return "".join([*pieces, markdown[copied:]])


def _attribute(value: str) -> str:
    return re.sub(r"[`\[\]\n]", lambda mark: f"&#{ord(mark[0])};", html.escape(value))
