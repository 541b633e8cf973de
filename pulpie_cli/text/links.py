"""Making a page's addresses absolute, and fit to stand in a Markdown link."""

import re
from urllib.parse import quote, urljoin

_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_UNFOLLOWABLE = frozenset({"javascript", "vbscript", "data", "blob", "about", "file"})
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NEEDS_CARE = re.compile(r"[\s<>\\`\"();]")
_NEEDS_QUOTING = re.compile(r"[\s<>\\`\"]")
_ONE_PAIR = re.compile(r"\([^()]*\)")
_ENTITY_START = re.compile(r"&(?=#?\w+;)")


class Resolver:
    """Resolves the addresses of one page: `Resolver(base_url)(href)`."""

    def __init__(self, base_url: str) -> None:
        self.page = base_url.partition("#")[0]
        self._folders: dict[str, str] = {}

    def __call__(self, href: str) -> str:
        """The absolute address, or an empty string for one that leads nowhere."""
        href = href.strip()
        if not href.isprintable():
            href = _CONTROLS.sub("", href)
        if href.startswith("https://"):
            return href
        if href.startswith("#"):
            return self.page + href
        if scheme := _SCHEME.match(href):
            return "" if scheme[1].lower() in _UNFOLLOWABLE else href
        if not self.page or not href:
            return href
        address, mark, fragment = href.partition("#")
        try:
            return self._join(address) + mark + fragment
        except ValueError:  # such as a bracket in the host
            return ""

    def _join(self, address: str) -> str:
        if not address:
            return self.page
        path, mark, query = address.partition("?")
        folder, slash, name = path.replace("\\", "/").rpartition("/")
        if not path or name in (".", "..") or folder == "/":
            return urljoin(self.page, address)
        # urljoin is slow, and a page's links share a few folders.
        folder = folder + slash or "."
        if folder not in self._folders:
            self._folders[folder] = urljoin(self.page, folder)
        return self._folders[folder] + name + mark + query


def destination(url: str) -> str:
    """The address as it is written between a link's parentheses."""
    if not _NEEDS_CARE.search(url):
        return url
    url = _NEEDS_QUOTING.sub(lambda match: quote(match[0]), url)
    unpaired = _ONE_PAIR.sub("", url)
    if "(" in unpaired or ")" in unpaired:
        url = url.replace("(", r"\(").replace(")", r"\)")
    return _ENTITY_START.sub(r"\\&", url)


def image_base(source: str) -> str:
    """What the pictures in Markdown from `source` are relative to: not GitHub's viewer."""
    return re.sub(r"^(https://github\.com/[^/]+/[^/]+)/blob/", r"\1/raw/", source)
