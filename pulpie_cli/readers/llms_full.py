"""Split an llms-full.txt, which is a whole site in one text, into its pages."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals.markdown.context import ManualContext
from pulpie_cli.readers.manuals.markdown.pages import build_pages
from pulpie_cli.readers.manuals.markdown.routes import SourcePage
from pulpie_cli.readers.manuals.markdown.site import Site
from pulpie_cli.readers.manuals.page import ManualPage, ManualSources
from pulpie_cli.readers.text import heading_to_title
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.fences import spans_outside_fences
from pulpie_cli.text.frontmatter import parse_frontmatter
from pulpie_cli.text.scan import parse_links
from pulpie_cli.text.slugs import slug
from pulpie_cli.text.strings import one_line, strip_controls

_ADDRESS = r"(?:https?:/)?/[^\s<>()]*+"
# Mintlify and Fumadocs, among others, give each page's address with its heading.
_ADDRESSED_HEADING = re.compile(
    rf"""^\#(?:\ (?P<title>.*))?\n\n?(?:>\ )?\**(?:Source|URL)\**:\**\ +<?(?P<url>{_ADDRESS})>?\ *$
    | ^\#\ (?P<bracket>\[)?(?P<label>.+)(?(bracket)\]|\ )\((?P<href>{_ADDRESS})\)\ *$""",
    re.VERBOSE | re.MULTILINE,
)
# VitePress, Rspress and Cloudflare's sites start each page with frontmatter.
_FRONTMATTER = re.compile(r"^---\n(?=[\w-]+:)(?:(?:[\w-]+:| ).*\n|\n){1,60}?---$", re.MULTILINE)
_URL_FIELD = re.compile(rf"^ *(?:url|source|source_url|html): +['\"]?({_ADDRESS})", re.MULTILINE)
# Starlight, svelte and most others have only headings.
_TOP_HEADING = re.compile(r"^# +(\S.*)$", re.MULTILINE)
# The Docusaurus plugin has one top heading, and a rule between pages.
_RULED_HEADING = re.compile(r"(?:^---\n\n|\A\n*# .*\n(?:[^#\n].*\n|\n)*+)## +(\S.*)$", re.MULTILINE)

_GROUP_TITLE = re.compile(r"Start of (?:the )?(.+) documentation")
_BOILERPLATE = re.compile(
    r"^(?:<SYSTEM>.*</SYSTEM>|</?page>|\[Section titled .*\]\(#.*\))[ \t]*$\n*", re.MULTILINE
)
_RULE = "---"
_PAGE_SUFFIX = re.compile(r"(?:(?:^|/)index)?(?:\.html?)?(?:\.mdx?)?/*$")
_SEPARATORS = re.compile("-+")
_MAX_NAME_CHARS = 60
_MAX_FOLDER_DEPTH = 12
_MIN_PAGES = 2


class _PageStart(NamedTuple):
    start: int
    end: int
    """Where the text that marks the page ends, and its body starts."""
    title: str
    url: str = ""


@dataclass(slots=True)
class _SplitPage:
    title: str
    url: str
    body: str
    path: str = ""


def split_pages(text: str, url: str) -> list[ManualPage]:
    """Return the pages of the llms-full.txt at `url`, with relative links between them."""
    text = strip_controls(re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))
    pages = _name_pages(list(_cut(text, _find_starts(text), url)))
    linker = _Linker(pages, url)
    # The pages are often the site's sources, with its containers and components.
    sources = [
        SourcePage(each.path, each.path, each.path, {}, linker.relink(each)) for each in pages
    ]
    tree = FileTree.from_texts({source.file: source.body for source in sources})
    site = Site("", url=_join(url, "/") if "://" in url else "")
    built = build_pages(
        ManualContext(ManualSources(tree), site), sources, dict.fromkeys(sources, "")
    )
    return [replace(page, source=posixpath.basename(url)) for page in built]


def _find_starts(text: str) -> list[_PageStart]:
    """Return where the pages start, by the most telling form that the text has."""
    addressed = [
        _PageStart(
            *match.span(), match["title"] or match["label"] or "", match["url"] or match["href"]
        )
        for match in _ADDRESSED_HEADING.finditer(text)
    ]
    with_frontmatter = []
    for match in _matches_outside_code(_FRONTMATTER, text):
        title, address = (
            parse_frontmatter(match[0]).fields.get("title", ""),
            _URL_FIELD.search(match[0]),
        )
        if title or address:
            url = address[1].rstrip("'\"") if address else ""
            with_frontmatter.append(_PageStart(*match.span(), escape(one_line(title)), url))
    headings = [
        _PageStart(*each.span(), each[1]) for each in _matches_outside_code(_TOP_HEADING, text)
    ]
    marked = max(addressed, with_frontmatter, key=len)
    # A page may have a few more top headings than its own, but not many.
    if len(marked) >= max(_MIN_PAGES, len(headings) / 4):
        return marked
    ruled = [
        _PageStart(match.start(1) - len("## "), match.end(), match[1])
        for match in _matches_outside_code(_RULED_HEADING, text)
    ]
    return ruled if len(ruled) >= max(_MIN_PAGES, 2 * len(headings)) else headings


def _matches_outside_code(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    for start, end in spans_outside_fences(text):
        yield from pattern.finditer(text, start, end)


def _cut(text: str, starts: list[_PageStart], base_url: str) -> Iterator[_SplitPage]:
    """Yield the text before the first page, and then each page, with one top heading."""
    starts = [_PageStart(0, 0, ""), *starts]
    ends = [*(each.start for each in starts[1:]), len(text)]
    for start, end in zip(starts, ends, strict=True):
        body = _strip_boilerplate(text[start.end : end])
        heading = start.title.strip()
        own = next(_matches_outside_code(_TOP_HEADING, body), None)
        if own and (not heading or own.start() == 0):
            heading, body = own[1], f"{body[: own.start()]}{body[own.end() :].lstrip()}".strip()
        title = heading_to_title(heading)
        if body or _GROUP_TITLE.fullmatch(title):
            url = _join(base_url, start.url) if start.url else ""
            title = title or posixpath.basename(_page_key(url)) or "Introduction"
            body = f"# {heading or escape(title)}\n\n{body}\n" if body else ""
            yield _SplitPage(title, url, body)


def _strip_boilerplate(body: str) -> str:
    """Return a page without what the generator put in and around it."""
    pieces, done = [], 0
    for match in _matches_outside_code(_BOILERPLATE, body):
        pieces.append(body[done : match.start()])
        done = match.end()
    body = "".join([*pieces, body[done:]]).strip("\n").rstrip()
    return "" if body == _RULE else body.removesuffix(f"\n\n{_RULE}").rstrip()


def _name_pages(pages: list[_SplitPage]) -> list[_SplitPage]:
    """Give each page a file, after its address or else its title, and drop the group headings."""
    keys = [_page_key(page.url).split("/") for page in pages if page.url]
    shared = len(posixpath.commonprefix(keys)) if len(keys) > 1 else 1
    group, repeats, taken = "", Counter[str](), set[str]()
    for page in pages:
        if not page.body:
            group = _GROUP_TITLE.sub(r"\1", page.title)
            continue
        parts = _page_key(page.url).split("/")[shared:] if page.url else [group, page.title]
        names = [
            _SEPARATORS.sub("-", slug(part.replace(".", " "))).strip("-")[:_MAX_NAME_CHARS]
            for part in parts
        ]
        stem = first = "/".join([*filter(None, names)][-_MAX_FOLDER_DEPTH:]) or "index"
        while stem in taken:
            repeats[first] += 1
            stem = f"{first}-{repeats[first] + 1}"
        taken.add(stem)
        page.path = f"{stem}.md"
    return [page for page in pages if page.body]


def _join(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:  # such as a bracket in the host
        return ""


def _page_key(url: str) -> str:
    """Return the host and path of a URL, the same for each spelling of one page."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return parts.netloc.lower() + _PAGE_SUFFIX.sub("", unquote(parts.path), count=1)


class _Linker:
    """Points links at the pages that they mean, and makes all others absolute."""

    def __init__(self, pages: list[_SplitPage], base_url: str) -> None:
        self._base_url = base_url
        self._links = {page.path: list(self._find_links(page)) for page in pages}
        self._pages = {_page_key(page.url): page for page in reversed(pages) if page.url}
        self._pages = self._pages or self._match_titles(pages)

    def relink(self, page: _SplitPage) -> str:
        pieces, done = [], 0
        for start, end, url in self._links[page.path]:
            pieces += [page.body[done:start], self._relative_link(page, url) or url]
            done = end
        return "".join([*pieces, page.body[done:]])

    def _find_links(self, page: _SplitPage) -> Iterator[tuple[int, int, str]]:
        for start, end, _ in parse_links(page.body):
            if page.body[start] == "<":
                start, end = start + 1, end - 1
            link = page.body[start:end]
            if not link.startswith("#") and (url := _join(page.url or self._base_url, link)):
                yield start, end, url

    def _match_titles(self, pages: list[_SplitPage]) -> dict[str, _SplitPage]:
        """Pair the one address on this site that ends in a name with the one page of that title."""
        host = _page_key(self._base_url).partition("/")[0] if "://" in self._base_url else ""
        keys = {_page_key(url) for links in self._links.values() for _, _, url in links}
        keys = {key for key in keys if key.startswith(f"{host}/")}
        names = Counter(map(posixpath.basename, keys))
        titles = Counter(slug(page.title) for page in pages)
        by_title = {slug(page.title): page for page in pages}
        return {
            key: by_title[name]
            for key in keys
            if names[name := posixpath.basename(key)] == titles[name] == 1
        }

    def _relative_link(self, page: _SplitPage, url: str) -> str:
        target = self._pages.get(_page_key(url))
        if target is None:
            return ""
        link = posixpath.relpath(f"/{target.path}", posixpath.dirname(f"/{page.path}"))
        return link + "".join(url.partition("#")[1:])
