"""Check npm's names and versions, and match the versions against its ranges."""

import re
from collections.abc import Iterable

import nodesemver

_NAME = re.compile(r"(?:@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*", re.ASCII)
_VERSION = re.compile(r"\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?", re.ASCII)
# npm's own limit for a version. The library's patterns are slow on far longer text.
_MAX_CHARS = 256


def is_package_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def is_version(text: str) -> bool:
    """Tell whether `text` is one whole version, and not a range or a tag."""
    return len(text) <= _MAX_CHARS and _VERSION.fullmatch(text) is not None


def newest_in_range(versions: Iterable[str], specifier: str) -> str | None:
    """Return the newest version that fits, or None if none does or `specifier` is no range."""
    if len(specifier) > _MAX_CHARS:
        return None
    valid = [v for v in versions if is_version(v) and nodesemver.parse(v, loose=False)]
    newest: str | None = nodesemver.max_satisfying(valid, specifier or "*", loose=False)
    return newest
