"""Links between saved pages, which are relative."""

import posixpath
import re
from collections.abc import Callable, Mapping
from urllib.parse import quote

from pulpie_cli.web.page_keys import normalize_url, url_key

_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
# A page of an app, and perhaps the id of a heading in it.
_ROUTE = re.compile(r"(#!?/[^?>]*)(?:\?id=([^&>]+))?>?$")
_NEEDS_QUOTING = re.compile(r"[\s()<>#?%&|\\:]")


def url_of(written: str) -> str:
    """The address in a link's destination, less its fragment."""
    address = (written[1:-1] if written.startswith("<") else written).partition("#")[0]
    return _ESCAPED.sub(r"\1", address) if "\\" in address else address


def with_address(written: str, address: str) -> str:
    """A destination that keeps the fragment of `written`."""
    _, mark, fragment = written.partition("#")
    return f"{'<' if mark and written[0] == '<' else ''}{address}{mark}{fragment}"


def as_destination(name: str) -> str:
    return _NEEDS_QUOTING.sub(lambda mark: quote(mark[0]), name)


class Linker:
    """Leads links to saved files. `names` gives the file for the key of each saved URL.

    `folder` is the one that they are relative to, for a name that starts `../`.
    """

    def __init__(self, names: Mapping[str, str], folder: str) -> None:
        self._names = names
        self._folder = f"/{folder.strip('/')}/"
        self._by_url: dict[str, str] = {}
        # Pages come folder by folder and link to much the same places.
        self._parent = ""
        self._from_parent: dict[str, str] = {}

    def for_page(self, name: str) -> Callable[[str], str]:
        """What turns each destination on the page `name` into the one to save."""
        parent = posixpath.dirname(name)
        if parent != self._parent:
            self._parent, self._from_parent = parent, {}
        relative = self._from_parent

        def change(written: str) -> str:
            page = url_of(written)
            route = _ROUTE.search(written) if page and "#" in written else None
            target = self._target(page + route[1] if route else page)
            if not target:
                return written
            if route:
                written = f"{page}#{route[2]}" if route[2] else page
            if target == name and written.rstrip(">").partition("#")[2]:
                return with_address(written, "")
            if target not in relative:
                path = posixpath.relpath(self._folder + target, self._folder + parent)
                relative[target] = as_destination(path)
            return with_address(written, relative[target])

        return change

    def _target(self, url: str) -> str:
        if url not in self._by_url:
            key = url_key(cleaned) if (cleaned := normalize_url(url)) else ""
            self._by_url[url] = self._names.get(key) or self._names.get(other_slash(key), "")
        return self._by_url[url]


def other_slash(key: str) -> str:
    """`/a` for `/a/` and the reverse: where only one is saved, it stands for both."""
    return key[:-1] if key.endswith("/") else f"{key}/"
