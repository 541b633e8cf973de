"""The core types: a Location is loaded as a Resource and read as a Document."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Flag, auto
from pathlib import Path
from typing import NamedTuple

from pulpie_cli.text.decoding import decode


@dataclass(frozen=True, slots=True)
class Url:
    """A web address. It is only ever fetched, never opened as a file."""

    address: str


@dataclass(frozen=True, slots=True, init=False)
class LocalFile:
    """A file on this machine."""

    path: Path

    def __init__(self, path: Path | str) -> None:
        object.__setattr__(self, "path", Path(path))


@dataclass(frozen=True, slots=True)
class Content:
    """Bytes that the caller already has, such as standard input."""

    body: bytes
    content_type: str = ""
    _: KW_ONLY
    name: str = "-"
    """Its name in results. The suffix may tell its type."""
    url: str = ""
    """The address that it came from, if known."""


Location = Url | LocalFile | Content
"""Where the bytes of one input are."""

PERMANENT_STATUSES = frozenset({301, 308})


class Redirect(NamedTuple):
    """A URL that redirected to another."""

    url: str
    status: int
    """200 for a meta refresh."""

    @property
    def is_permanent(self) -> bool:
        return self.status in PERMANENT_STATUSES


class SiteLayout(NamedTuple):
    """Where the pages of one template of a site have their content, as a crawl has learned it."""

    recipe: str = ""
    """The recipe that finds the content, in place of `content`. With neither, the engine does."""
    detect: str = ""
    """A selector that matches on such a page, if `content` alone does not show that."""
    content: str = ""
    drop: tuple[str, ...] = ()
    title: str = ""
    """The selector of a page's own title, if that is not its first h1."""
    title_prefix: str = ""
    """What the site puts before each page's `<title>`."""
    title_suffix: str = ""


@dataclass(frozen=True, slots=True)
class Resource:
    """The bytes of one input, before they are parsed."""

    url: str
    """Where the bytes came from, after redirects; empty for content with no address."""
    body: bytes
    content_type: str = ""
    """The whole Content-Type header, with its charset; empty when unknown."""
    redirects: tuple[Redirect, ...] = ()
    """The hops that led to `url`, starting with the URL that was asked for."""
    is_all_content: bool = False
    """Whether pulpie composed this HTML, as from a site's API, so that it has no boilerplate."""
    is_rendered: bool = False
    """Whether this is HTML as a browser showed it, after its scripts had run."""
    warnings: tuple[str, ...] = ()
    """Problems in loading it, such as a frame that failed. Its Document repeats them."""
    name: str = ""
    """The name of content that has no address, such as an upload's file name."""
    is_no_store: bool = False
    """Whether its origin asked that no copy be cached."""
    layouts: tuple[SiteLayout, ...] = ()
    """The known layouts of its site."""

    def text(self) -> str:
        """Decode the body as a browser would."""
        return decode(self.body, self.content_type, self.url)


class Include(Flag):
    """The optional parts of a conversion. Each costs time."""

    NOTHING = 0
    LINKS = auto()
    METADATA = auto()
    EXPLANATION = auto()
    BODY = auto()
    """The Markdown in the form that the library saves."""


Metadata = Mapping[str, str | int | float | bool | tuple[str, ...]]


class Anchor(NamedTuple):
    """An id by which the site links to a part of the page."""

    line: int
    """Index in `Document.markdown.split("\\n")` of the line that it leads to.

    For an id that names a whole list or table, this is the blank line before that.
    """
    id: str


@dataclass(frozen=True, slots=True)
class Document:
    """A resource as Markdown, with absolute links and no frontmatter."""

    source: str
    title: str
    markdown: str
    engine: str | None = None
    """The engine that chose the content; None for all but web pages."""
    metadata: Metadata = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    """In line order, and for a web page only with Include.BODY; a line may have several."""
    links: tuple[str, ...] = ()
    """With Include.LINKS: each URL that the whole page links to, in order, without fragments."""
    explanation: tuple[str, ...] = ()
    """With Include.EXPLANATION: lines that say how the content was chosen, and what was dropped."""
    is_passthrough: bool = False
    """Whether something other than pulpie's renderer wrote the Markdown, as for a .md file."""
