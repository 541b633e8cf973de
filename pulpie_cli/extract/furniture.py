"""What a site's templates call the parts around the content."""

import re
from bisect import bisect_right
from operator import attrgetter

from pulpie_cli.extract.layout import Layout

_NAMES = re.compile(
    r"x(aside|footer|header|form)\b|nav|menu|shar[ei]|social|related|newsletter|subscri|\bads?\b"
    r"|advert|promo|comment|crumb|pagina|pager|prev(?!iew)|author|byline|meta|\btags?\b"
    r"|cta\b|feedback|\bedit|sidebar|widget|banner|footer|cookie|contentinfo|search",
    re.IGNORECASE,
)
_END = attrgetter("end")


def has_furniture(layout: Layout, start: int, end: int) -> bool:
    """Whether any element that lies within blocks[start:end] is named as furniture."""
    if any(_NAMES.search(block.names) for block in layout.blocks[start:end]):
        return True
    boxes = layout.boxes
    first, last = (
        bisect_right(boxes, place, hi=len(boxes) - 1, key=_END) for place in (start, end)
    )
    return any(box.start >= start and _NAMES.search(box.names) for box in boxes[first:last])
