"""Name the pages of a manual, and find the page that a link or a sidebar's entry means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pulpie_cli.readers.manuals.markdown.settings import look_up
from pulpie_cli.readers.manuals.markdown.site import Site

_NUMBER_PREFIX = re.compile(r"(?<![^/])\d{1,3}[-_. ]+(?=[^\d/])(?!mdx?$)")
_ROUTE_GROUP = re.compile(r"(?<![^/])\([\w-]+\)/")
_SUFFIX = re.compile(r"(?:\.en)?\.(?:mdx?|markdown|mdoc|html?)$", re.IGNORECASE)
_INDEX = re.compile(r"(?:^|/)(?:_?index|readme|\+page)$")
_NUMBER = re.compile(r"(\d{1,9})")
# A link that names only the end of a route is compared with this many of its segments.
_MAX_TAIL_SEGMENTS = 4
_MAX_CANDIDATES = 50


@dataclass(frozen=True, slots=True, eq=False)
class SourcePage:
    """A file that becomes a page."""

    file: str
    """Its path in the tree."""
    name: str
    """Its path from the manual's root."""
    path: str
    """The path of the page that is built from it."""
    fields: Mapping[str, object]
    body: str

    @property
    def route(self) -> str:
        return to_route(self.name)

    @property
    def is_index(self) -> bool:
        return bool(_INDEX.search(_SUFFIX.sub("", self.name).lower()))


def to_route(path: str) -> str:
    """Return what is the same in every spelling of a page's file and URL."""
    path = _ROUTE_GROUP.sub("", _NUMBER_PREFIX.sub("", _SUFFIX.sub("", path.strip("/"))))
    return _INDEX.sub("", path.lower().replace(" ", "-"))


def name_pages(names: list[str], site: Site) -> dict[str, str]:
    """Return the path of the page for each file, without the numbers that only order them."""
    keeps_numbers = site.generator in ("mkdocs", "vitepress", "mdbook")
    paths: dict[str, str] = {}
    taken = {name for name in names if name.endswith(".md")}
    for name in names:
        stem = _SUFFIX.sub("", name)
        short = stem if keeps_numbers else _ROUTE_GROUP.sub("", _NUMBER_PREFIX.sub("", stem))
        choices = (f"{each}.md" for each in (short, stem, name))
        paths[name] = next((p for p in choices if p == name or p not in taken), f"{name}.1.md")
        taken.add(paths[name])
    return paths


def natural_key(name: str) -> list[str]:
    """Return a key that sorts `2-b` before `10-a`."""
    return [part.zfill(9) if part.isdecimal() else part for part in _NUMBER.split(name.lower())]


class RouteTable:
    """The pages of a manual, by their files and by the URLs that their site gives them."""

    def __init__(self, pages: Iterable[SourcePage]) -> None:
        self.by_file = {page.file: page for page in pages}
        self._by_route: dict[str, SourcePage] = {}
        self._by_tail: defaultdict[str, list[SourcePage]] = defaultdict(list)
        for page in self.by_file.values():
            self._by_route.setdefault(page.route, page)
        for page in self.by_file.values():
            for route in dict.fromkeys([page.route, *_declared_routes(page)]):
                self._by_route.setdefault(route, page)
                segments = route.split("/")
                for count in range(1, min(len(segments), _MAX_TAIL_SEGMENTS + 1)):
                    self._by_tail["/".join(segments[-count:])].append(page)

    def add_redirect(self, old: str, new: str) -> None:
        if page := self.find(new.partition("#")[0]):
            self._by_route.setdefault(to_route(old), page)

    def find(self, path: str) -> SourcePage | None:
        """Return the page at a path from the manual's root."""
        return self._by_route.get(to_route(path))

    def find_by_tail(self, path: str, near: str = "") -> SourcePage | None:
        """Return the page whose route ends in `path`. Of several, take the nearest to `near`."""
        candidates = self._by_tail.get(to_route(path), [])[:_MAX_CANDIDATES]
        return max(
            candidates,
            key=lambda page: posixpath.commonprefix([page.name, near]).count("/"),
            default=None,
        )


def _declared_routes(page: SourcePage) -> Iterable[str]:
    folder = posixpath.dirname(page.name)
    if posixpath.basename(page.name) == "page.mdx":  # As in the app folder of Next.js.
        yield to_route(folder)
    for key in ("id", "slug", "permalink", "url"):
        if value := look_up(page.fields, key):
            yield to_route(posixpath.join(folder, value))
            if "/" in value:
                yield to_route(value)
