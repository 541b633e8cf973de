"""Images, and links to what Markdown cannot show: video, audio and frames."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import attribute, next_sibling
from pulpie_cli.html.render.writer import Writer
from pulpie_cli.text.escaping import escape_label
from pulpie_cli.text.links import destination
from pulpie_cli.text.marks import LINK
from pulpie_cli.text.strings import one_line

# A lazy loader keeps the real address in one of these, and a placeholder in `src`.
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-actualsrc", "data-echo")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_OTHER_LAZY = re.compile(r"data-[\w-]*(?:src|url|file|image)")
_SOURCES_TRIED = 8
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:\s+([\d.]+)[wx]|\s*,|\s*$)")
_PLACEHOLDER = re.compile(r"(?:^|/)(?:blank|spacer|pixel|placeholder|transparent|1x1)\.\w+$")
_INVISIBLE_SIZES = ("0", "1", "0px", "1px")
_EMOJI = re.compile(r"emoji|wp-smiley|emoticon")
_TICK = re.compile(
    r"\b(?:fa|bi|icon|lucide|octicon|mdi|glyphicon)-"
    r"(?:circle-)?(?:(?P<yes>check|checkmark|tick|ok)|times|xmark|cross|close|x)\b"
)
_SHORTEST_EMBEDDED_PICTURE = 500  # Shorter data: addresses are placeholders.


def image(node: LexborNode, writer: Writer) -> bool:
    attributes = node.attributes
    alt = one_line(attributes.get("alt") or "")
    if alt and _EMOJI.search(attributes.get("class") or ""):
        writer.line.pieces.append(alt)
    elif writer.shape.no_images or is_tracker(node):
        pass
    elif url := next(filter(None, map(writer.resolve, sources(node))), ""):
        writer.line.literal(f"![{escape_label(alt)}]({destination(url)})")
    elif len(attributes.get("src") or "") >= _SHORTEST_EMBEDDED_PICTURE and not _is_preview(node):
        writer.line.pieces.append(f" {alt} ")
    return True


def _is_preview(node: LexborNode) -> bool:
    """A blurred copy stands before the picture until that has loaded."""
    following = next_sibling(node)
    twin = following.css_first("img") if following and following.tag in ("img", "picture") else None
    return twin is not None and attribute(twin, "alt") == attribute(node, "alt")


def sources(node: LexborNode) -> Iterator[str]:
    """The addresses that an `img` offers, best first."""
    attributes = node.attributes
    yield from (attributes[name] or "" for name in _LAZY if name in attributes)
    yield from (_largest(attributes[name] or "") for name in _LAZY_SETS if name in attributes)
    src = attributes.get("src") or ""
    if not _PLACEHOLDER.search(src):
        yield src
    yield _largest(attributes.get("srcset") or "")
    yield from (url or "" for name, url in attributes.items() if _OTHER_LAZY.fullmatch(name))
    if (parent := node.parent) is not None and parent.tag == "picture":
        for source in islice(parent.iter(), _SOURCES_TRIED):
            yield from (_largest(attribute(source, name)) for name in (*_LAZY_SETS, "srcset"))


def embedded(node: LexborNode, writer: Writer) -> bool:
    """A frame with no title is rarely content: it is an advertisement or a tracker."""
    source = node.css_first("[src]")
    url = writer.resolve(attribute(source, "src")) if source is not None else ""
    name = one_line(attribute(node, "title") or attribute(node, "aria-label"))
    if node.tag != "iframe":
        name = name or (node.tag or "").title()
    if url and name and LINK not in writer.line.spans and not is_tracker(node):
        if writer.shape.no_links:
            writer.line.pieces.append(f" {name} ")
        else:
            writer.line.literal(f"[{escape_label(name)}]({destination(url)})")
    return True


def tick_of(icon: LexborNode) -> str:
    """The tick or the cross that an icon's class names, if any."""
    named = _TICK.search(attribute(icon, "class"))
    return "" if named is None else "✓" if named["yes"] else "✗"


def is_tracker(node: LexborNode) -> bool:
    attributes = node.attributes
    is_dot = all(attributes.get(side) in _INVISIBLE_SIZES for side in ("width", "height"))
    # Some frameworks give zero sizes to a picture that CSS will scale.
    return is_dot and not any(name in attributes for name in (*_LAZY, *_LAZY_SETS, "srcset"))


def _largest(srcset: str) -> str:
    best, best_size, position = "", -1.0, 0
    while candidate := _CANDIDATE.match(srcset, position):
        digits = candidate[2] or "1"
        size = float(digits) if digits.replace(".", "", 1).isdecimal() else 0
        if size > best_size:
            best, best_size = candidate[1], size
        position = candidate.end()
    return best
