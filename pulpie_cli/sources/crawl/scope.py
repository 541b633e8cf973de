"""Decide which URLs belong to a crawl, by what the user asked for."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from pulpie_cli.readers.detection.suffixes import is_document_path, type_of_name
from pulpie_cli.sources.crawl.editions import is_edition
from pulpie_cli.sources.crawl.options import CrawlOptions, pattern
from pulpie_cli.web.page_keys import is_markdown, normalize_url, page_stem, split_url, url_key

# A fixed list, since much that looks like a suffix is none: /os.path, /releases/3.11, /node.js.
_FILE_SUFFIX = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?|mp[34]|m4[av]|webm|ogg|wav|mov|avi|woff2?|[ot]tf"
    r"|eot|zip|tar|t?gz|bz2|xz|zst|7z|rar|whl|jar|deb|rpm|dmg|pkg|exe|msi|apk|iso|bin|wasm|pdf|epub"
    r"|docx?|xlsx?|pptx?|od[tsp]|csv|tsv|txt|rst|ipynb|inv|rss|atom)$",
    re.IGNORECASE,
)
_MEDIA = ("image/", "audio/", "video/")
# A folder of this name is a root, even if a menu built by JavaScript hides the pages below it.
_MANUAL_FOLDERS = ("doc", "docs", "documentation")

_OUTSIDE = "It is outside the crawl. Widen it with --path-prefix."
NOT_A_PAGE = "It is not a web page. To take it, give --documents or name it with --include."


class CrawlScope:
    """The URLs below `root` that --include and --exclude take. A feed's scope has no root."""

    def __init__(self, root: str, options: CrawlOptions, *, is_feed: bool = False) -> None:
        self._is_feed = is_feed
        self._takes_documents = options.documents
        self.root = root
        self.origin, self.prefix, _ = split_url(root)
        self._key = url_key(root)
        self._include = [pattern(written) for written in options.include]
        self._exclude = [pattern(written) for written in options.exclude]

    def resolve(self, link: str) -> str:
        """Return a link normalized, with the root's origin; nothing if it is outside the root."""
        url = normalize_url(link)
        if self._is_feed:
            return url
        if not url or not is_below(url_key(url), self._key):
            return ""
        return self.origin + url[len(split_url(url)[0]) :]

    def skip_reason(self, url: str) -> str:
        """Return why the options leave out a normalized URL; nothing if they take it."""
        if not (self._is_feed or is_below(url_key(url), self._key)):
            return _OUTSIDE
        if self._matches(self._exclude, url):
            return "It matches --exclude."
        if self._include and not self.is_included(url):
            return "It does not match --include."
        return ""

    def is_included(self, url: str) -> bool:
        return self._matches(self._include, url)

    def is_named(self, url: str) -> bool:
        """Tell whether an --include pattern names this page, and not its whole folder."""
        sibling = f"{url.rstrip('/').rpartition('/')[0]}/-"
        return any(
            self._matches([regex], url) and not self._matches([regex], sibling)
            for regex in self._include
        )

    def is_unwanted_file(self, url: str) -> bool:
        """Tell whether its name shows a URL to be a file that the crawl does not take."""
        if _is_page(url):
            return False
        kind = type_of_name(path := split_url(url)[1])
        is_readable = is_document_path(path) or kind == "text/plain"
        return not (self.takes_file(url, kind) if is_readable else self.is_included(url))

    def names_unwanted_type(self, url: str) -> bool:
        """Tell whether a URL looks like a data or source file that the crawl would not take."""
        path = split_url(url)[1]
        return (
            is_document_path(path)
            and not is_markdown(path)
            and not self.takes_file(url, type_of_name(path))
        )

    def takes_file(self, url: str, media_type: str) -> bool:
        """Tell whether the options take a file that is no web page."""
        is_wanted_kind = self._takes_documents and not media_type.startswith(_MEDIA)
        return is_wanted_kind or self.is_included(url)

    def _matches(self, patterns: list[re.Pattern[str]], url: str) -> bool:
        if not patterns:
            return False
        path = url[len(split_url(url)[0]) :]
        forms = {url, path, f"{path}/", path.removeprefix(self.prefix)}
        forms |= {unquote(form) for form in forms}
        return any(regex.search(form) for regex in patterns for form in forms)


def is_below(key: str, root_key: str) -> bool:
    """Tell whether a URL is in a root: `/docs/` has `/docs` and `/docs/a`, not `/docs-old/`."""
    return key.startswith(root_key) or page_stem(key.partition("?")[0]) == root_key[:-1]


def folder_of(url: str) -> str:
    """Return the root that a page would be the top of: `/a/` for `/a` or `/a.html`."""
    origin, path, _ = split_url(url)
    return f"{origin}{page_stem(path)}/"


def parent_of(folder: str) -> str:
    origin, path, _ = split_url(folder)
    return origin + posixpath.dirname(path.rstrip("/")).rstrip("/") + "/"


def root_for_prefix(start: str, path_prefix: str) -> str:
    """Return the root that --path-prefix names on the site of `start`."""
    path = urlsplit(path_prefix).path if "://" in path_prefix else path_prefix
    origin, cleaned, _ = split_url(normalize_url(f"{split_url(start)[0]}/{path.strip('/')}"))
    return f"{origin}{cleaned.rstrip('/')}/"


def common_root(urls: Iterable[str]) -> str:
    """Return the deepest folder that holds all of `urls` on the origin that has the most."""
    parts = [split_url(url) for url in urls]
    [(origin, _)] = Counter(origin for origin, _, _ in parts).most_common(1)
    # With a slash after each, `/docs` counts as the top of `/docs/`, and not as a page beside it.
    folders = {f"{page_stem(path)}/" for its_origin, path, _ in parts if its_origin == origin}
    root = origin + posixpath.commonpath(list(folders)).rstrip("/") + "/"
    return parent_of(root) if len(folders) == 1 else root


def find_root(typed: str, start: str, links: Iterable[str], earlier: str = "") -> str:
    """Choose the root for the page `start`: its own folder or, for a leaf, its parent.

    `typed` is the URL that led to `start`. An `earlier` choice stands,
    so that a changed link cannot rename a whole folder.
    """
    own = folder_of(start)
    parent, typed_folder = parent_of(own), folder_of(typed)
    # /docs/ may well forward to its first page, /docs/basics/install.
    between = url_key(parent).removeprefix(url_key(typed_folder))
    if is_below(url_key(parent), url_key(typed_folder)) and not any(
        map(is_edition, between.split("/"))
    ):
        parent = split_url(start)[0] + split_url(typed_folder)[1]
    for choice in (own, parent):
        if earlier and url_key(choice) == url_key(earlier):
            return choice
    own_key, parent_key, has_siblings = url_key(own), url_key(parent), False
    for url in filter(_is_page, filter(None, map(normalize_url, links))):
        key = url_key(folder_of(url))
        if key.startswith(own_key) and key != own_key:
            return own
        has_siblings |= key.startswith(parent_key) and key not in (own_key, parent_key)
    is_folder = url_key(start).partition("?")[0].endswith("/")
    name = url_key(start).rstrip("/").rpartition("/")[2]
    is_whole = name.lower() in _MANUAL_FOLDERS or is_edition(name)
    return own if is_whole or (is_folder and not has_siblings) else parent


def _is_page(url: str) -> bool:
    return not _FILE_SUFFIX.search(split_url(url)[1])
