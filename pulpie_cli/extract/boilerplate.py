"""What a site's templates call the parts of a page."""

import re
from bisect import bisect_right
from functools import lru_cache
from operator import attrgetter

from pulpie_cli.html.blocks import HtmlLayout

_NOTE = re.compile(
    r"\b(foot|end|side)?notes?\b|\b(admonition|callout|warning|caution|tip)\b|#fn[:_-]?\d", re.I
)
# Page builders call any card a promo, as in `site-promo`, so that counts only as a name's start.
_INTERRUPTION = re.compile(
    r"( promo|[ _-](newsletter|advert(isement)?|ads?|feedback|breadcrumbs?"
    r"|cookie-(banner|consent)))([_-](slot|box|banner|container|wrapper|signup|widget))?(?= |$)",
    re.IGNORECASE,
)
_FURNITURE = re.compile(
    r"x(aside|footer|header|form)\b|nav|menu|shar[ei]|social|related|newsletter|subscri|\bads?\b"
    r"|advert|promo|comment|crumb|pagina|pager|prev(?!iew)|author|byline|meta|\btags?\b"
    r"|cta\b|feedback|\bedit|sidebar|widget|banner|footer|cookie|contentinfo|search",
    re.IGNORECASE,
)
_FRAME = re.compile(
    r" x(nav|dialog)\b|[ #_-](nav|navbar|navigation|menu|megamenu|sidebar|breadcrumbs?|pagination"
    r"|pager|cookies?|consent|newsletter|share|social|modal|popup|drawer|skip|filters?|facets?"
    r"|contentinfo|complementary)(?![a-z])",
    re.IGNORECASE,
)
# Inside the content, these are the parts of a card.
_OUTER_FRAME = re.compile(
    r" x(header|footer|aside)\b|[ #]((site|page|global|main)[_-]?)?(header|footer|masthead|topbar)"
    r"(?![a-z])| banner(?!\S)",
    re.IGNORECASE,
)
# A section's id is made from its heading, and says what it is about, not what it is.
_SLUG = re.compile(r"( x(?:section|h\d) (?:(?! x)[^#])*)#\S+")
_ID = re.compile(r"#\S+")
_END = attrgetter("end")
# A page repeats a few names many times, and these patterns are slow.
_remembered = lru_cache(maxsize=1024)


@_remembered
def is_note(names: str) -> bool:
    return _NOTE.search(names) is not None


@_remembered
def is_interruption(names: str) -> bool:
    """Whether the names leave no doubt that this is an advert, a sign-up box or the like."""
    return _INTERRUPTION.search(names) is not None and bool(
        _INTERRUPTION.search(_ID.sub("", names))
    )


def is_frame(names: str, in_main: bool) -> bool:
    """Whether the names are those of what a site puts around every page."""
    is_outer = not in_main and _OUTER_FRAME.search(names) is not None
    return is_outer or _FRAME.search(_SLUG.sub(r"\1", names)) is not None or is_interruption(names)


def has_furniture(layout: HtmlLayout, start: int, end: int) -> bool:
    """Whether any element that lies within blocks[start:end] may be furniture, by its name."""
    if any(may_be_furniture(block.names) for block in layout.blocks[start:end]):
        return True
    boxes = layout.boxes
    first, last = (bisect_right(boxes, at, hi=len(boxes) - 1, key=_END) for at in (start, end))
    return any(box.start >= start and may_be_furniture(box.names) for box in boxes[first:last])


@_remembered
def may_be_furniture(names: str) -> bool:
    return _FURNITURE.search(_SLUG.sub(r"\1", names)) is not None and not is_note(names)
