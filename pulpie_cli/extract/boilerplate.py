"""Recognize boilerplate by the names that a site's templates give it.

`names` is the tags, classes, ids and roles of a block or box, as `html.blocks` writes them: a tag
has an `x` before it and an id a `#`, as in ` xnav site-menu #top`.
"""

import re
from bisect import bisect_right
from functools import lru_cache
from operator import attrgetter

from pulpie_cli.html.blocks import HtmlLayout

_NOTE = re.compile(
    r"\b(foot|end|side)?notes?\b|\b(admonition|callout|warning|caution|tip)\b|#fn[:_-]?\d", re.I
)
# Page builders call any card a promo, as in `site-promo`, so that counts only at a name's start.
_BANNER = re.compile(
    r"( promo|[ _-](newsletter|advert(isement)?|ads?|feedback|breadcrumbs?"
    r"|cookie-(banner|consent)))([_-](slot|box|banner|container|wrapper|signup|widget))?(?= |$)",
    re.IGNORECASE,
)
_POSSIBLE_BOILERPLATE = re.compile(
    r"x(aside|footer|header|form)\b|nav|menu|shar[ei]|social|related|newsletter|subscri|\bads?\b"
    r"|advert|promo|comment|crumb|pagina|pager|prev(?!iew)|author|byline|meta|\btags?\b"
    r"|cta\b|feedback|\bedit|sidebar|widget|banner|footer|cookie|contentinfo|search",
    re.IGNORECASE,
)
_SITE_CHROME = re.compile(
    r" x(nav|dialog)\b|[ #_-](nav|navbar|navigation|menu|megamenu|sidebar|breadcrumbs?|pagination"
    r"|pager|cookies?|consent|newsletter|share|social|modal|popup|drawer|skip|filters?|facets?"
    r"|contentinfo|complementary)(?![a-z])",
    re.IGNORECASE,
)
# Inside the main content, these name the parts of a card.
_SITE_CHROME_OUTSIDE_MAIN = re.compile(
    r" x(header|footer|aside)\b|[ #]((site|page|global|main)[_-]?)?(header|footer|masthead|topbar)"
    r"(?![a-z])| banner(?!\S)",
    re.IGNORECASE,
)
_MAIN = re.compile(r" (xmain|xarticle|main)(?= |$)")
# A section's id is made from its heading, so it gives the section's topic and not its role.
_SECTION_ID = re.compile(r"( x(?:section|h\d) (?:(?! x)[^#])*)#\S+")
_ID = re.compile(r"#\S+")

_SCREEN_SIZE = "xs|sm|md|lg|xl|small|medium|large"
_VISIBILITY = "hid(?:e|den)|visible|show|only|none"
# As in Tailwind, Bootstrap, Foundation and Framer.
_BREAKPOINT_CLASS = re.compile(
    rf"^hidden-|(?:{_VISIBILITY})[_-]+(?:for-|on-)?(?:{_SCREEN_SIZE})\b"
    rf"|\b(?:{_SCREEN_SIZE})(?:-up|-down)?[:_-]+(?:{_VISIBILITY}|block)"
)
_VARIANT_CLASS = re.compile("mobile|desktop|tablet(?![a-z])|clone|duplicate|marquee")
_TAB_CLASS = re.compile(r"(?<![a-z])tab(?:s|bed|panel)?(?![a-z])")

_box_end = attrgetter("end")
# A page repeats a few names many times, and these patterns are slow.
_memoize = lru_cache(maxsize=1024)


def is_main(names: str) -> bool:
    """Return whether the names mark the main content, as `<main>` and `<article>` do."""
    return _MAIN.search(names) is not None


@_memoize
def is_note(names: str) -> bool:
    """Return whether the names mark a footnote or a callout."""
    return _NOTE.search(names) is not None


@_memoize
def is_banner(names: str) -> bool:
    """Return whether the names clearly mark an advert, a sign-up box or the like."""
    return _BANNER.search(names) is not None and bool(_BANNER.search(_ID.sub("", names)))


def is_site_chrome(names: str, in_main: bool) -> bool:
    """Return whether the names mark what a site puts around every page, such as its menus."""
    return (
        (not in_main and _SITE_CHROME_OUTSIDE_MAIN.search(names) is not None)
        or _SITE_CHROME.search(_SECTION_ID.sub(r"\1", names)) is not None
        or is_banner(names)
    )


@_memoize
def may_be_boilerplate(names: str) -> bool:
    """Return whether the names give any hint of boilerplate. This errs on the side of yes."""
    has_hint = _POSSIBLE_BOILERPLATE.search(_SECTION_ID.sub(r"\1", names)) is not None
    return has_hint and not is_note(names)


def has_boilerplate(layout: HtmlLayout, start: int, end: int) -> bool:
    """Return whether any block or box within `blocks[start:end]` may be boilerplate."""
    if any(may_be_boilerplate(block.names) for block in layout.blocks[start:end]):
        return True
    boxes = layout.boxes
    first, last = (bisect_right(boxes, at, hi=len(boxes) - 1, key=_box_end) for at in (start, end))
    return any(box.start >= start and may_be_boilerplate(box.names) for box in boxes[first:last])


@_memoize
def variant_classes(names: str) -> tuple[str, ...]:
    """Return the classes that mark an element as for one screen size, or as a carousel's clone."""
    # A tab, or a section with the id "mobile", may be about phones and not for them.
    classes = _ID.sub("", names).lower()
    is_tab = _TAB_CLASS.search(classes) is not None
    return tuple(
        name
        for name in classes.split()
        if _BREAKPOINT_CLASS.search(name) or (not is_tab and _VARIANT_CLASS.search(name))
    )
