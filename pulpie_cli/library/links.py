"""Turn links to saved pages into relative links to their files."""

import posixpath
import re
from collections.abc import Callable, Mapping
from urllib.parse import quote, unquote, unquote_to_bytes, urljoin

from pulpie_cli.pipeline.body import link_url
from pulpie_cli.web.page_keys import normalize_url, url_key

Rewrite = Callable[[str], str]
"""A function from a Markdown link destination to the one to save."""
PathHint = tuple[str, ...]
"""The folders that a local file was found in, starting with the one that the user named."""

# A page of an app, and perhaps the id of a heading in it.
_ROUTE = re.compile(r"(#!?/[^?>]*)(?:\?id=([^&>]+))?>?$")
_NEEDS_QUOTING = re.compile(r"[\s()<>#?%&|\\:]")


class UrlLinker:
    """Rewrites links to saved URLs. `names` gives the file for the key of each.

    `folder` is the one that the names are relative to, which matters if one starts with `../`.
    """

    def __init__(self, names: Mapping[str, str], folder: str) -> None:
        self._names = names
        self._folder = f"/{folder.strip('/')}/"
        self._names_by_url: dict[str, str] = {}
        # Pages come folder by folder, and link to much the same places.
        self._parent = ""
        self._paths_from_parent: dict[str, str] = {}

    def rewriter_for(self, name: str) -> Rewrite:
        """Return the function that rewrites the links of the page `name`."""
        parent = posixpath.dirname(name)
        if parent != self._parent:
            self._parent, self._paths_from_parent = parent, {}
        paths = self._paths_from_parent

        def rewrite(destination: str) -> str:
            url = link_url(destination)
            route = _ROUTE.search(destination) if url and "#" in destination else None
            target = self._find_name(url + route[1] if route else url)
            if not target:
                return destination
            if route:
                destination = f"{url}#{route[2]}" if route[2] else url
            if target == name and destination.rstrip(">").partition("#")[2]:
                return replace_url(destination, "")
            if target not in paths:
                path = posixpath.relpath(self._folder + target, self._folder + parent)
                paths[target] = quote_path(path)
            return replace_url(destination, paths[target])

        return rewrite

    def _find_name(self, url: str) -> str:
        if url not in self._names_by_url:
            key = url_key(normalized) if (normalized := normalize_url(url)) else ""
            name = self._names.get(key) or self._names.get(toggle_trailing_slash(key), "")
            self._names_by_url[url] = name
        return self._names_by_url[url]


def resolve_local_link(source: str, path_hint: PathHint, url: str) -> tuple[str, PathHint] | None:
    """Return the source and path hint of the file that `url` leads to within its tree."""
    path = url.partition("?")[0]
    if not (path_hint and path) or ":" in path or path.startswith("/"):
        return None
    path += "index.html" if path.endswith("/") else ""
    top, *below = posixpath.normpath(posixpath.join(*path_hint, unquote(path))).split("/")
    if top != path_hint[0] or not below:
        return None
    return urljoin(source, quote(unquote_to_bytes(path))), (top, *below[:-1])


def local_link_rewriter(names: Mapping[str, str], name: str) -> Rewrite:
    """Return the rewriter for the page `name`. `names` gives the file for each link's URL."""

    def rewrite(destination: str) -> str:
        if not (target := names.get(link_url(destination))):
            return destination
        path = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{name}"))
        return replace_url(destination, quote_path(path))

    return rewrite


def replace_url(destination: str, url: str) -> str:
    """Replace the URL in a link destination, and keep its fragment."""
    _, hash_mark, fragment = destination.partition("#")
    return f"{'<' if hash_mark and destination[0] == '<' else ''}{url}{hash_mark}{fragment}"


def quote_path(path: str) -> str:
    """Percent-encode what a Markdown link destination cannot hold."""
    return _NEEDS_QUOTING.sub(lambda character: quote(character[0]), path)


def toggle_trailing_slash(key: str) -> str:
    """Return `/a` for `/a/`, and the reverse. Where only one is saved, it stands for both."""
    return key[:-1] if key.endswith("/") else f"{key}/"
