"""Make a page's URLs absolute, and format them for Markdown links."""

import re
from urllib.parse import quote, urljoin

from pulpie_cli.text.strings import strip_smuggled_text

_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_UNFOLLOWABLE = frozenset({"javascript", "vbscript", "data", "blob", "about", "file"})
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SPECIAL_CHAR = re.compile(r"[\s<>\\`\"();]")
_NEEDS_QUOTING = re.compile(r"[\s<>\\`\"]")
_PAIRED_PARENTHESES = re.compile(r"\([^()]*\)")
_ENTITY_START = re.compile(r"&(?=#?\w+;)")


class UrlResolver:
    """Resolves URLs against one page's base URL: `UrlResolver(base_url)(href)`."""

    def __init__(self, base_url: str) -> None:
        self.page = base_url.partition("#")[0]
        self._folders: dict[str, str] = {}

    def __call__(self, href: str) -> str:
        """Return the absolute URL, or an empty string for one that cannot be followed."""
        href = href.strip()
        if not href.isprintable():
            href = strip_smuggled_text(_CONTROLS.sub("", href))
        if href.startswith("https://"):
            return href
        if href.startswith("#"):
            return self.page + href
        if scheme := _SCHEME.match(href):
            return "" if scheme[1].lower() in _UNFOLLOWABLE else href
        if not self.page or not href:
            return href
        url, separator, fragment = href.partition("#")
        try:
            return self._join(url) + separator + fragment
        except ValueError:  # such as a bracket in the host
            return ""

    def _join(self, url: str) -> str:
        if not url:
            return self.page
        path, separator, query = url.partition("?")
        folder, slash, name = path.replace("\\", "/").rpartition("/")
        if not path or name in (".", "..") or folder == "/":
            return urljoin(self.page, url)
        # urljoin is slow, and a page's links share a few folders.
        folder = folder + slash or "."
        if folder not in self._folders:
            self._folders[folder] = urljoin(self.page, folder)
        return self._folders[folder] + name + separator + query


def format_destination(url: str) -> str:
    """Return the URL as it is written between a link's parentheses."""
    if not _SPECIAL_CHAR.search(url):
        return url
    url = _NEEDS_QUOTING.sub(lambda match: quote(match[0]), url)
    unpaired = _PAIRED_PARENTHESES.sub("", url)
    if "(" in unpaired or ")" in unpaired:
        url = url.replace("(", r"\(").replace(")", r"\)")
    return _ENTITY_START.sub(r"\\&", url)


def image_base(source: str) -> str:
    """Return the base URL for images in Markdown from `source`: on GitHub, that of the raw file."""
    return re.sub(r"^(https://github\.com/[^/]+/[^/]+)/blob/", r"\1/raw/", source)
