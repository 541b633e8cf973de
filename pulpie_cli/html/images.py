"""Read an image's URLs, and recognise tracking pixels and icons."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import attribute

# A lazy loader keeps the real URL in one of these, and a placeholder in `src`.
_LAZY_SRC = (
    "data-src",
    "data-lazy-src",
    "data-original",
    "data-lazy",
    "data-actualsrc",
    "data-echo",
)
_LAZY_SRCSET = ("data-srcset", "data-lazy-srcset")
_OTHER_LAZY_SRC = re.compile(r"data-[\w-]*(?:src|url|file|image)")
_MAX_PICTURE_SOURCES = 8
_SRCSET_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:\s+([\d.]+)[wx]|\s*,|\s*$)")
_PLACEHOLDER = re.compile(r"(?:^|/)(?:blank|spacer|pixel|placeholder|transparent|1x1)\.\w+$")
_INVISIBLE_SIZES = ("0", "1", "0px", "1px")
_TICK_OR_CROSS = re.compile(
    r"\b(?:fa|bi|icon|lucide|octicon|mdi|glyphicon)-"
    r"(?:circle-)?(?:(?P<yes>check|checkmark|tick|ok)|times|xmark|cross|close|x)\b"
)


def image_urls(node: LexborNode) -> Iterator[str]:
    """Yield the URLs that an `img` offers, best first. Some may be empty."""
    attributes = node.attributes
    yield from (attributes[name] or "" for name in _LAZY_SRC if name in attributes)
    for name in _LAZY_SRCSET:
        if name in attributes:
            yield _largest_candidate(attributes[name] or "")
    src = attributes.get("src") or ""
    if not _PLACEHOLDER.search(src):
        yield src
    yield _largest_candidate(attributes.get("srcset") or "")
    yield from (url or "" for name, url in attributes.items() if _OTHER_LAZY_SRC.fullmatch(name))
    if (parent := node.parent) is not None and parent.tag == "picture":
        for source in islice(parent.iter(), _MAX_PICTURE_SOURCES):
            for name in (*_LAZY_SRCSET, "srcset"):
                yield _largest_candidate(attribute(source, name))


def _largest_candidate(srcset: str) -> str:
    """Return the URL of the largest image in a `srcset`."""
    best, best_size, position = "", -1.0, 0
    while candidate := _SRCSET_CANDIDATE.match(srcset, position):
        digits = candidate[2] or "1"
        size = float(digits) if digits.replace(".", "", 1).isdecimal() else 0
        if size > best_size:
            best, best_size = candidate[1], size
        position = candidate.end()
    return best


def is_tracker(node: LexborNode) -> bool:
    """Return whether an image or frame is a tracking pixel."""
    attributes = node.attributes
    if not all(attributes.get(side) in _INVISIBLE_SIZES for side in ("width", "height")):
        return False
    # Some frameworks give zero sizes to a picture that CSS will scale.
    return not any(name in attributes for name in (*_LAZY_SRC, *_LAZY_SRCSET, "srcset"))


def icon_symbol(icon: LexborNode) -> str:
    """Return the tick or cross that an icon's class names, or an empty string."""
    named = _TICK_OR_CROSS.search(attribute(icon, "class"))
    return "" if named is None else "✓" if named["yes"] else "✗"
