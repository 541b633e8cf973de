"""Make file names for pages that are valid on every system, and cannot lead out of a folder."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.instructions import is_instruction_file
from pulpie_cli.web.page_keys import page_stem, site_of, split_url, url_key

HOME = "home"
INDEX = "index.md"
RELEASE_FOLDER = "package-reference"
"""Holds a release's README and API reference, inside the folder of its crawled site."""

_HASH_CHARS = 8
_MAX_SEGMENT_BYTES = 100
# Leaves room for the folder's own path within Windows' 260.
_MAX_NAME_CHARS = 180

# What is left needs no quoting in a Markdown link.
_UNSAFE = re.compile(r"(?:[^\w.+@=,\x80-\U0010ffff-]|\s)+")
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³])(?=\.|$)", re.IGNORECASE)
_NOT_IN_FILE_NAME = re.compile(r'[<>:"/\\|?*]|^[. ]')


def mirror_names(url: str, prefix: str = "/") -> list[str]:
    """Return the names, best first, that a normalized URL may have in a mirror of `prefix`."""
    _, path, query = split_url(url)
    below = _segments(page_stem(path))[len(_segments(prefix)) :]
    *folders, last = below or [HOME]
    last = _sanitize(last)
    name = "/".join([*map(_folder_name, folders), last])
    is_too_long = len(name) > _MAX_NAME_CHARS
    name = last if is_too_long else name
    takes_home = bool(below) and name.lower() == HOME
    is_plain = not (query or is_too_long or takes_home or _is_reserved(last))
    key = url_key(url)
    return _candidates(name, is_plain, key[key.index("/") :], key)


def standalone_names(url: str) -> list[str]:
    """Return the names for a page that is saved by itself: its last path segment, or its host."""
    stem = page_stem(split_url(url)[1])
    if stem:
        return mirror_names(url, stem.rpartition("/")[0])
    return _candidates(site_folder(url), "?" not in url, url_key(url))


def local_names(source: str, title: str, identity: str) -> list[str]:
    """Return the names for a page from a file, or with no source."""
    file_name = unquote(page_stem(urlsplit(source).path).rpartition("/")[2])
    name = _sanitize(file_name or title.lower())
    return _candidates(name, not _is_reserved(name), identity)


def is_index_page(source: str) -> bool:
    """Tell whether a file is its folder's index page."""
    return not page_stem(source[source.rfind("/") :])


def local_folders(folders: Iterable[str]) -> str:
    """Return the path prefix for a page from a file in these folders."""
    return "".join(f"{_folder_name(folder)}/" for folder in folders)


def validate_filename(filename: str) -> str:
    """Return a name that the user chose, with its suffix. Raise if some system would refuse it."""
    name = filename if filename.lower().endswith(".md") else f"{filename}.md"
    is_valid = name.isprintable() and len(name.encode()) <= 2 * _MAX_SEGMENT_BYTES
    if not is_valid or _NOT_IN_FILE_NAME.search(name) or _DEVICE.match(name):
        raise BadInput(
            f"{filename!r} is not a file name that every system accepts.",
            remedy="Give a plain name such as guide.md, and its folder with -d.",
        )
    if name.lower() == INDEX:
        raise BadInput(f"{INDEX} is a crawl's table of contents.", remedy="Choose another name.")
    return name


def image_name(url: str, suffix: str) -> str:
    stem = unquote(split_url(url)[1].rpartition("/")[2]).rsplit(".", 1)[0]
    return f"images/{_sanitize(stem).replace('.', '-')}-{_short_hash(url_key(url))}{suffix}"


def site_folder(url: str) -> str:
    """Return the site's folder in the global library."""
    return _folder_name(site_of(url).replace(":", "_"))


def prefix_folder(url: str) -> str:
    """Return the folder in the global library of the pages below `url`."""
    return "/".join([site_folder(url), *map(_folder_name, _segments(split_url(url)[1]))])


def fold_case(name: str) -> str:
    """Return the form in which Windows and macOS compare file names."""
    return unicodedata.normalize("NFC", name).casefold()


def _candidates(name: str, is_plain: bool, *identities: str) -> list[str]:
    """Return the bare name if it `is_plain`, and then one with a hash for each identity."""
    hashed = [f"{name}-{_short_hash(identity)}.md" for identity in identities]
    return [f"{name}.md", *hashed] if is_plain else hashed


def _segments(path: str) -> list[str]:
    return [unquote(segment, errors="backslashreplace") for segment in path.split("/") if segment]


def _sanitize(segment: str) -> str:
    shown = unicodedata.normalize("NFC", "".join(filter(str.isprintable, segment)))
    name = _UNSAFE.sub("-", shown).strip(".-") or "_"
    # Windows takes `con.x` for the device whatever follows, so a hash at the end would not help.
    if "." in name and _DEVICE.match(name):
        name = f"_{name}"
    if len(name.encode()) > _MAX_SEGMENT_BYTES:
        start = name.encode()[: _MAX_SEGMENT_BYTES - _HASH_CHARS - 1].decode(errors="ignore")
        return f"{start}-{_short_hash(segment)}"
    return name


def _folder_name(segment: str) -> str:
    name = _sanitize(segment)
    return f"{name}_" if _DEVICE.match(name) or name.lower().endswith(".md") else name


def _is_reserved(name: str) -> bool:
    return f"{name.lower()}.md" == INDEX or is_instruction_file(name) or bool(_DEVICE.match(name))


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_HASH_CHARS]
