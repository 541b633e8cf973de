"""Learn where a site's pages have their own titles, as opposed to the site's or a section's."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from pulpie_cli.core.document import SiteLayout
from pulpie_cli.extract.layout.outline import PageText

_SEPARATOR = re.compile(r"\s+(?:[|–—·•»/-]|--|::)\s+|:\s+")
# A home page often has only the site's name, so not every title needs to have the affix.
_MIN_AFFIX_SHARE = 0.7
_MIN_SECTION_PAGES = 3
_MIN_DISTINCT_SHARE = 0.8
_FIRST_SECTION = re.compile(r"1\.?\s")


def learn_titles(layout: SiteLayout, pages: Sequence[tuple[str, list[PageText]]]) -> SiteLayout:
    """Add the rules for titles to a layout. Each page is its `<title>` and its content's texts."""
    titles = [title for title, _ in pages]
    prefixes = [[title[: mark.end()] for mark in _SEPARATOR.finditer(title)] for title in titles]
    suffixes = [[title[mark.start() :] for mark in _SEPARATOR.finditer(title)] for title in titles]
    prefix, suffix = (
        _commonest(all_, _MIN_AFFIX_SHARE * len(titles)) for all_ in (prefixes, suffixes)
    )
    if not (prefix or _commonest(suffixes, _MIN_SECTION_PAGES)):
        # In "Commands - ls", the end would pass for the site's name. "Commands: ls" stays whole.
        prefix = _commonest(prefixes, _MIN_SECTION_PAGES)
        prefix = "" if prefix.endswith(": ") else prefix
    if not _are_distinct(titles):
        prefix = suffix = ""
    return layout._replace(title=_choose_source(pages), title_prefix=prefix, title_suffix=suffix)


def _choose_source(pages: Sequence[tuple[str, list[PageText]]]) -> str:
    """Return the selector of the title; nothing if any h1, or else `<title>`, serves."""
    h1s = list(filter(None, (_first_heading(texts, "h1") for _, texts in pages)))
    are_h1s_own = _are_distinct(["" if _FIRST_SECTION.match(text) else text for text in h1s])
    if _are_distinct([title for title, _ in pages]):
        return "" if are_h1s_own else "title"
    if are_h1s_own and 2 * len(h1s) >= len(pages):
        return ""
    tags = (
        tag
        for tag in ("h2", "h3")
        if _are_distinct([_first_heading(texts, tag) for _, texts in pages])
    )
    return next(tags, "")


def _first_heading(texts: list[PageText], tag: str) -> str:
    from_heading = dropwhile(lambda text: text.context != tag, texts)
    return " ".join(text.text for text in takewhile(lambda text: text.context == tag, from_heading))


def _are_distinct(titles: list[str]) -> bool:
    return len(set(titles) - {""}) >= _MIN_DISTINCT_SHARE * len(titles)


def _commonest(affixes_by_page: list[list[str]], min_pages: float) -> str:
    """Return the longest affix that enough pages have."""
    counts = Counter(affix for affixes in affixes_by_page for affix in affixes)
    common = (affix for affix, count in counts.items() if count >= min_pages)
    return max(common, key=len, default="")
