"""Markdown in the form that is saved: with anchors, and split so that links can be rewritten."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from pulpie_cli.core.document import Document, Resource
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import type_of_name
from pulpie_cli.text import scan
from pulpie_cli.text.frontmatter import parse_frontmatter
from pulpie_cli.text.links import image_base
from pulpie_cli.text.targets import insert_anchors
from pulpie_cli.web.page_keys import is_markdown
from pulpie_cli.web.query_parameters import redact, remove_session_ids, remove_values

_HAS_SCHEME = re.compile(r"<?[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_LLMS_TXT = re.compile(r"/llms[\w-]*\.txt$")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")


class Body(NamedTuple):
    """Markdown that is split at its link destinations."""

    parts: list[str]
    """Text and link destinations, alternating, starting with text."""
    images: list[str]
    """The URLs of the destinations that are images."""

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def words(self) -> str:
        """The Markdown without its link destinations."""
        return "".join(self.parts[::2])

    @property
    def urls(self) -> list[str]:
        return list(dict.fromkeys(map(link_url, self.parts[1::2])))

    def relink(self, rewrite: Callable[[str], str]) -> str:
        """Return the Markdown with each link destination passed through `rewrite`."""
        return self.map_links(rewrite).text

    def map_links(self, rewrite: Callable[[str], str]) -> "Body":
        """Return the body with each link destination passed through `rewrite`."""
        parts = self.parts.copy()
        parts[1::2] = map(rewrite, parts[1::2])
        return Body(parts, self.images)

    def without_secrets(self, secrets: Collection[str]) -> "Body":
        """Remove the values of credentials from the links and the text."""
        if not secrets:
            return self
        parts = self.map_links(lambda link: remove_values(link, secrets)).parts
        return Body([redact(part, secrets) for part in parts], self.images)


def link_url(destination: str) -> str:
    """Return the URL in a Markdown link destination, without its fragment."""
    url = (destination[1:-1] if destination.startswith("<") else destination).partition("#")[0]
    return _ESCAPED.sub(r"\1", url) if "\\" in url else url


def body_from_document(document: Document, resource: Resource) -> Body:
    """Make the body of the `document` that was read from `resource`."""
    if not document.is_passthrough:
        markdown = insert_anchors(document.markdown, document.anchors)
        return split_at_links(markdown, scan.scan_rendered_links(markdown)).map_links(
            remove_session_ids
        )
    if is_plain_text(resource):
        return Body([_trim_blank_lines(document.markdown)], [])
    return body_from_markdown(document.markdown, document.source)


def body_from_markdown(markdown: str, source: str) -> Body:
    """Make a body of Markdown that pulpie did not write, without its frontmatter."""
    text = _trim_blank_lines(parse_frontmatter(markdown).body)
    # Away from its site, a relative link would lead nowhere.
    return parse_body(text, source if source.startswith("http") else "").map_links(
        remove_session_ids
    )


def parse_body(markdown: str, base: str = "") -> Body:
    """Split any Markdown at its links, and make them absolute if there is a `base` URL."""
    return split_at_links(markdown, scan.parse_links(markdown), base)


def is_plain_text(resource: Resource) -> bool:
    """Tell plain text from Markdown. Servers call both text/plain, so the name counts too."""
    return not _is_named_markdown(resource.url) and media_type(resource) == "text/plain"


def is_named_plain_text(url: str) -> bool:
    """Tell by its name alone whether a URL is plain text."""
    return not _is_named_markdown(url) and type_of_name(urlsplit(url).path) == "text/plain"


def _is_named_markdown(url: str) -> bool:
    path = urlsplit(url).path
    return is_markdown(path) or bool(_LLMS_TXT.search(path))


def _trim_blank_lines(text: str) -> str:
    return text.lstrip("\n").removesuffix("\n") + "\n"


def split_at_links(markdown: str, links: Iterable[scan.LinkSpan], base: str = "") -> Body:
    """Split Markdown at the links that a scan has found in it."""
    parts, images, done = [], [], 0
    for start, end, is_image in links:
        destination = markdown[start:end]
        if base:
            destination = _make_absolute(destination, image_base(base) if is_image else base)
        parts += [markdown[done:start], destination]
        done = end
        if is_image:
            images.append(link_url(destination))
    return Body([*parts, markdown[done:]], list(dict.fromkeys(images)))


def _make_absolute(destination: str, base: str) -> str:
    if _HAS_SCHEME.match(destination) or destination.startswith("#"):
        return destination
    base = base.replace("(", "%28").replace(")", "%29")
    try:
        return (
            f"<{urljoin(base, destination[1:-1])}>"
            if destination[0] == "<"
            else urljoin(base, destination)
        )
    except ValueError:
        return destination
