"""Find a site's content and boilerplate from what repeats across a sample of its pages.

The content root is the smallest element that holds the text that does not repeat. Within it, a part
is dropped only if it lies before or after that text, and both repeats and looks like boilerplate.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from statistics import median

from pulpie_cli.core.document import SiteLayout
from pulpie_cli.extract.layout.outline import PageElement, PageOutline, PageText
from pulpie_cli.extract.layout.titles import learn_titles

# A template, or a text that repeats, is on at least this many pages.
_MIN_TEMPLATE_PAGES = 3
_MIN_REPEAT_SHARE = 0.4
# A text this long that is no link or heading is part of a sentence.
_MIN_PROSE_CHARS = 40
# A root may leave out this share of the short texts, such as the page's name in a breadcrumb.
_MAX_LOST_SHARE = 0.02
# A menu may hold this share of text that looks like the page's own.
_MAX_PROSE_SHARE = 0.05
_MIN_MENU_LINKS = 10
_MAX_PAGER_CHARS = 300
# With more boilerplate than this left on a typical page, the engine does better.
_MAX_LEFTOVER_CHARS = 200
_MOST = 0.5

_CHROME_NAME = re.compile(
    r"nav|menu|footer|masthead|breadcrumb|sidebar|pager|pagination|toolbar|copyright|colophon"
    r"|contentinfo|feedback|(?<![a-z])(edit|share|prev|next)(?![a-z])|(top|bottom)lang",
    re.IGNORECASE,
)
_CONTENT_NAME = re.compile(
    r"admonition|callout|note|warning|caution|important|danger|(?<![a-z])tip|example|deprecat",
    re.IGNORECASE,
)
_PLAIN_PAGE = "body:not(:has(nav, header, footer, aside))"

Measure = Callable[[PageElement], int]


class _SamplePage:
    """A page's outline, with the amount of each kind of text in any of its elements."""

    def __init__(self, outline: PageOutline, repeated: set[str]) -> None:
        self.outline = outline
        self.matches: dict[str, list[PageElement]] = defaultdict(list)
        for element in outline.elements:
            for selector in element.selectors:
                self.matches[selector].append(element)
        self.body = self.root = outline.elements[0]

        def is_own(text: PageText) -> bool:
            return not text.is_link and text.key not in repeated

        def is_prose(text: PageText) -> bool:
            is_long = not text.context and len(text.text) >= _MIN_PROSE_CHARS
            return is_own(text) and not text.is_rejected and (is_long or text.context == "pre")

        self.size = self._measure(lambda _: True)
        self.links = self._measure(lambda text: text.is_link)
        self.repeated = self._measure(lambda text: text.key in repeated)
        self.rejected = self._measure(lambda text: text.is_rejected)
        self.code = self._measure(lambda text: text.context == "pre")
        self.headings = self._measure(lambda text: text.context.startswith("h"))
        self.own_headings = self._measure(
            lambda text: text.context.startswith("h") and is_own(text)
        )
        self.own = self._measure(lambda text: is_own(text) and not text.is_rejected)
        self.prose = self._measure(is_prose)
        self.boilerplate = self._measure(lambda text: text.is_rejected and text.key in repeated)

    def _measure(self, counts: Callable[[PageText], bool]) -> Measure:
        sizes = (
            0 if text.is_gone or not counts(text) else len(text.text) for text in self.outline.texts
        )
        before = [0, *accumulate(sizes)]
        return lambda element: before[element.end] - before[element.start]

    def is_at_edge(self, element: PageElement) -> bool:
        """Tell whether an element lies before all the prose outside it, or after all of it."""
        before = self.prose(PageElement("", "", [], 0, element.start))
        return before == 0 or before + self.prose(element) == self.prose(self.body)

    def in_root(self, selector: str) -> list[PageElement]:
        """Return the matches of a selector that have any text within the root."""
        root = self.root
        return [
            element
            for element in self.matches.get(selector, ())
            if element.start < root.end and root.start < element.end and self.size(element)
        ]


def learn_layouts(outlines: Sequence[PageOutline]) -> tuple[SiteLayout, ...]:
    """Return a layout for each template in a sample; none if most of the sample fits none."""
    outlines = [outline for outline in outlines if outline.texts]
    counts = Counter(key for outline in outlines for key in {text.key for text in outline.texts})
    min_count = max(_MIN_TEMPLATE_PAGES, _MIN_REPEAT_SHARE * len(outlines))
    repeated = {key for key, count in counts.items() if count >= min_count}
    by_recipe = defaultdict(list)
    for outline in outlines:
        by_recipe[outline.recipe].append(_SamplePage(outline, repeated))
    unknown = by_recipe.pop("", [])
    layouts, fitted = _learn_templates(unknown)
    if fitted + sum(map(len, by_recipe.values())) < _MOST * len(outlines):
        return ()
    for recipe, pages in sorted(by_recipe.items()):
        if len(pages) >= _MIN_TEMPLATE_PAGES and (drop := _find_drops(pages)):
            layouts.append(SiteLayout(recipe=recipe, drop=drop))
    return tuple(layouts)


def _learn_templates(pages: list[_SamplePage]) -> tuple[list[SiteLayout], int]:
    """Return the layouts, the commonest first, and how many pages they fit."""
    layouts, fitted = [], 0
    while len(pages) >= _MIN_TEMPLATE_PAGES:
        content = _find_root(pages)
        members = [page for page in pages if content in page.matches]
        for page in members:
            page.root = page.matches[content][0]
        drop = _find_drops(members)
        detect = "" if content != "body" else _find_landmark(members, drop)
        if detect in drop:
            members = [page for page in members if detect in page.matches]
        if median(_leftover(page, drop) for page in members) <= _MAX_LEFTOVER_CHARS:
            layout = SiteLayout(detect=detect, content=content, drop=drop)
            layouts.append(
                learn_titles(
                    layout, [(page.outline.title, _kept_texts(page, drop)) for page in members]
                )
            )
            fitted += len(members)
        pages = [page for page in pages if page not in members]
    return layouts, fitted


def _find_root(pages: list[_SamplePage]) -> str:
    """Return the selector of the smallest element that holds the content of most of the pages."""
    counts = Counter(selector for page in pages for selector in page.matches if ":" not in selector)
    candidates = []
    for order, (selector, count) in enumerate(counts.items()):
        roots = [(page, page.matches[selector]) for page in pages if selector in page.matches]
        is_common = count >= max(_MIN_TEMPLATE_PAGES, _MIN_REPEAT_SHARE * len(pages))
        if is_common and all(len(found) == 1 for _, found in roots):
            pairs = [(page, found[0]) for page, found in roots]
            if _holds_content(pairs):
                share = median(
                    page.size(root) / max(page.size(page.body), 1) for page, root in pairs
                )
                # The body fits every page, so it comes last. Of the others, the commonest wins.
                candidates.append((selector == "body", -count, share, order, selector))
    return min(candidates)[-1]


def _holds_content(roots: list[tuple[_SamplePage, PageElement]]) -> bool:
    if any(page.prose(root) < page.prose(page.body) for page, root in roots):
        return False
    if not all(page.size(root) for page, root in roots if page.own(page.body)):
        return False
    kept, total = (
        sum(page.own(pick(page, root)) for page, root in roots)
        for pick in (lambda _, root: root, lambda page, _: page.body)
    )
    return total - kept <= _MAX_LOST_SHARE * total


def _find_drops(pages: list[_SamplePage]) -> tuple[str, ...]:
    """Return selectors for the boilerplate inside the pages' roots, without redundant ones."""
    counts = Counter(selector for page in pages for selector in page.matches)
    candidates = []
    for order, (selector, count) in enumerate(counts.items()):
        # A position means the same only if every page has the same thing there.
        min_pages = (
            len(pages)
            if ":" in selector
            else max(_MIN_TEMPLATE_PAGES, _MIN_REPEAT_SHARE * len(pages))
        )
        if count < min_pages:
            continue
        found = [(page, element) for page in pages for element in page.in_root(selector)]
        if len({id(page) for page, _ in found}) >= min_pages and _is_boilerplate(found, selector):
            size = sum(page.size(element) for page, element in found)
            candidates.append((":" in selector, -size, order, selector, found))
    chosen: list[str] = []
    for *_, selector, found in sorted(candidates, key=lambda candidate: candidate[:3]):
        if not all(_is_inside(element, page, chosen) for page, element in found):
            chosen.append(selector)
    return tuple(chosen)


def _is_boilerplate(found: list[tuple[_SamplePage, PageElement]], selector: str) -> bool:
    for page, element in found:
        has_content = page.code(element) or page.prose(element) > _MAX_PROSE_SHARE * page.size(
            element
        )
        is_root = page.size(element) >= page.size(page.root)
        if (
            has_content
            or is_root
            or _CONTENT_NAME.search(element.names)
            or not page.is_at_edge(element)
        ):
            return False

    def share(measure: Callable[[_SamplePage], Measure]) -> float:
        """Return the typical share of a kind of text in the elements."""
        return median(measure(page)(element) / page.size(element) for page, element in found)

    is_repeated, is_rejected = (
        share(kind) >= _MOST for kind in (lambda p: p.repeated, lambda p: p.rejected)
    )
    is_links = share(lambda page: page.links) >= _MOST
    if any(page.own_headings(element) for page, element in found) and not (
        is_repeated and is_links
    ):
        return False
    if ":" not in selector and all(_CHROME_NAME.search(element.names) for _, element in found):
        return is_repeated or is_rejected or is_links
    if share(lambda page: page.headings):
        # "See also" repeats too, with the same few links. A menu has more.
        links = median(
            sum(text.is_link for text in page.outline.texts[element.start : element.end])
            for page, element in found
        )
        is_banner = (
            all(
                page.prose(PageElement("", "", [], 0, element.start)) == 0
                for page, element in found
            )
            and is_rejected
        )
        return is_repeated and (is_banner or (is_links and links >= _MIN_MENU_LINKS))
    is_short = all(page.size(element) <= _MAX_PAGER_CHARS for page, element in found)
    is_pager = is_short and is_links and is_rejected and share(lambda page: page.repeated) > 0
    return is_pager or (is_repeated and (is_rejected or is_links))


def _is_inside(element: PageElement, page: _SamplePage, selectors: Iterable[str]) -> bool:
    outer = (other for selector in selectors for other in page.matches.get(selector, ()))
    return any(other.start <= element.start and element.end <= other.end for other in outer)


def _find_landmark(pages: list[_SamplePage], drop: tuple[str, ...]) -> str:
    """Return a selector by which to recognize a template whose content is the whole body."""
    named = [selector for selector in drop if ":" not in selector]
    return max(
        named,
        key=lambda selector: sum(selector in page.matches for page in pages),
        default=_PLAIN_PAGE,
    )


def _kept_texts(page: _SamplePage, drop: tuple[str, ...]) -> list[PageText]:
    texts = page.outline.texts
    dropped = {
        at
        for selector in drop
        for element in page.in_root(selector)
        for at in range(element.start, element.end)
    }
    kept = (texts[at] for at in range(page.root.start, page.root.end) if at not in dropped)
    return [text for text in kept if not text.is_gone]


def _leftover(page: _SamplePage, drop: tuple[str, ...]) -> int:
    """Return how much repeated text that the engine rejects a layout would leave on a page."""
    dropped = {
        (element.start, element.end): element
        for selector in drop
        for element in page.in_root(selector)
    }
    return page.boilerplate(page.root) - sum(map(page.boilerplate, dropped.values()))
