"""Finding, before it is parsed, the markup that would cost the parser minutes or gigabytes.

The parser cannot be stopped once it has begun. Its time is quadratic in depth and in the number of
names, and it copies unclosed formatting into every later block. This follows its rules roughly, and
errs on the side of the page.
"""

import re
from enum import Enum, auto

from pulpie_cli.extract.open_elements import OpenElements
from pulpie_cli.extract.screening import (
    ATTRIBUTE,
    ATTRIBUTES,
    COMMENT,
    FEW_ATTRIBUTES,
    MOST_COPIED_BYTES,
    MOST_NAMES,
    RAW_TEXT_TAGS,
    TAG_NAME,
)

_TOKEN = r'span(?: class="[^"]*+")?>[^<]*+</span>'  # Highlighted code is little else.
# A start tag takes its end tag with it, if there is only text or plain cells between them.
_MARKUP = re.compile(
    rf"<(?:{_TOKEN}(?:[^<]*+<{_TOKEN})*+|(/)?({TAG_NAME})({ATTRIBUTES})"
    rf"(?(1)|((?<!/)>(?:[^<]++|<td>[^<]*+</td>)*+</\2>)?)|{COMMENT})",
    re.ASCII,
)
# Few pages need more than two of these, so they are compiled on use.
_RAW_TEXT_ENDS = {
    **{tag: rf"(?ai)</{tag}[\s/>]|\Z" for tag in RAW_TEXT_TAGS.split("|")},
    "iframe": r"(?ai)</(?:iframe|noscript)[\s/>]|\Z",  # `tidy` parses what follows the latter.
}


class Excess(Enum):
    DEPTH = auto()
    NAMES = auto()
    COPIES = auto()


def excess_in(html: str, max_nesting: int) -> Excess | None:
    elements = OpenElements()
    stack = elements.stack
    seen: set[str] = set()
    place = 0
    while markup := _MARKUP.search(html, place):
        place = markup.end()
        closes, tag, attributes, is_ended = markup.groups()
        if tag is None:
            continue
        tag = tag.lower()
        seen.add(tag)
        if attributes:
            written = ATTRIBUTE.findall(attributes)
            seen.update(written)
            if len(written) > FEW_ATTRIBUTES:
                elements.compare(tag, len(written))
        if closes:
            elements.end(tag)
        elif tag in _RAW_TEXT_ENDS and not elements.is_drawing:
            end = None if is_ended else re.compile(_RAW_TEXT_ENDS[tag]).search(html, place)
            place = end.start() if end else place
        else:
            elements.start(tag, attributes, is_ended=bool(is_ended))
        if len(seen) > MOST_NAMES:
            return Excess.NAMES
        if len(stack) > max_nesting:
            return Excess.DEPTH
        if elements.copied_bytes > MOST_COPIED_BYTES:
            return Excess.COPIES
    return None
