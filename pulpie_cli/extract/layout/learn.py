"""Find a site's content and boilerplate from what repeats across a sample of its pages.

The content root is the smallest element that holds the text that does not repeat. Within it, a part
is dropped only if it lies before or after that text, and both repeats and looks like boilerplate.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import accumulate
from statistics import median

from pulpie_cli.core.document import SiteLayout
from pulpie_cli.extract.layout.apply import MAX_POSITIONAL_CHARS
from pulpie_cli.extract.layout.outline import PageElement, PageOutline, PageText, find_path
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
_MIN_BAR_LINKS = 4
_MAX_PAGER_CHARS = 300
# With more boilerplate than this left on more of the pages than this, the engine does better.
_MAX_LEFTOVER_CHARS = 150
_MAX_UNCLEAN_SHARE = 0.25
_MOST = 0.5
_NEARLY_ALL = 0.9

_CHROME_NAME = re.compile(
    r"nav|menu|footer|masthead|breadcrumb|sidebar|pager|pagination|toolbar|copyright|colophon"
    r"|contentinfo|feedback|(?<![a-z])(edit|share|prev|next)(?![a-z])|(top|bottom)lang",
    re.IGNORECASE,
)
_CONTENT_NAME = re.compile(
    r"admonition|callout|note|warning|caution|important|danger|(?<![a-z])tip|example|deprecat",
    re.IGNORECASE,
)
_IMPRINT = re.compile(r"©|copyright|generated|last (updated|modified)|powered by", re.IGNORECASE)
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
        self.outline_selectors = list(self.matches)
        """The keys of `matches`, without the paths that are added later."""
        self.body = self.root = outline.elements[0]

        def is_own(text: PageText) -> bool:
            return not text.is_link and text.key not in repeated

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
        self.prose = self._measure(lambda text: _is_prose(text, repeated))

    def _measure(self, counts: Callable[[PageText], bool]) -> Measure:
        sizes = (
            0 if text.is_gone or not counts(text) else len(text.text) for text in self.outline.texts
        )
        before = [0, *accumulate(sizes)]
        return lambda element: before[element.end] - before[element.start]

    def prose_before(self, element: PageElement) -> int:
        return self.prose(PageElement("", "", [], 0, element.start))

    def is_at_edge(self, element: PageElement) -> bool:
        """Tell whether an element lies before all the prose outside it, or after all of it."""
        before = self.prose_before(element)
        return before == 0 or before + self.prose(element) == self.prose(self.body)

    def may_be_content(self, element: PageElement) -> bool:
        has_prose = self.prose(element) > _MAX_PROSE_SHARE * self.size(element)
        is_everything = self.size(element) >= self.size(self.root)
        return bool(
            has_prose or is_everything or self.code(element) or _CONTENT_NAME.search(element.names)
        )

    def count_links(self, element: PageElement) -> int:
        return sum(text.is_link for text in self.outline.texts[element.start : element.end])

    def text_of(self, element: PageElement) -> str:
        return " ".join(text.text for text in self.outline.texts[element.start : element.end])

    def in_root(self, selector: str) -> list[PageElement]:
        """Return the matches of a selector that have any text within the root."""
        root = self.root
        return [
            element
            for element in self.matches.get(selector, ())
            if element.start < root.end and root.start < element.end and self.size(element)
        ]


_Matches = list[tuple[_SamplePage, PageElement]]


def learn_layouts(outlines: Sequence[PageOutline]) -> tuple[SiteLayout, ...]:
    """Return a layout for each template in a sample. If most pages fit none, no root is trusted."""
    outlines = [outline for outline in outlines if outline.texts]
    counts = Counter(key for outline in outlines for key in {text.key for text in outline.texts})
    min_count = max(_MIN_TEMPLATE_PAGES, _MIN_REPEAT_SHARE * len(outlines))
    repeated = {key for key, count in counts.items() if count >= min_count}
    by_recipe = defaultdict(list)
    for outline in outlines:
        by_recipe[outline.recipe].append(_SamplePage(outline, repeated))
    unknown = by_recipe.pop("", [])
    layouts, unfitted = _learn_templates(unknown, repeated)
    if len(unfitted) > _MOST * len(outlines):
        layouts, unfitted = [], unknown
    # A recipe or the engine finds the content of the other pages, but may be wrong on their titles.
    for recipe, pages in sorted({**by_recipe, "": unfitted}.items()):
        if len(pages) >= _MIN_TEMPLATE_PAGES:
            layout = _add_titles(
                SiteLayout(recipe, drop=_find_drops(pages) if recipe else ()), pages
            )
            layouts += [layout] if layout.drop or layout.title or layout.title_prefix else []
    return tuple(layouts)


def _add_titles(layout: SiteLayout, pages: list[_SamplePage]) -> SiteLayout:
    titled = []
    for page in pages:
        texts = _kept_texts(page, layout.drop)
        if not layout.content:
            texts = [text for text in texts if not text.is_rejected]
        titled.append((page.outline.title, texts))
    return learn_titles(layout, titled)


def _learn_templates(
    pages: list[_SamplePage], repeated: Container[str]
) -> tuple[list[SiteLayout], list[_SamplePage]]:
    """Return the layouts, the commonest first, and the pages that fit none."""
    layouts, unfitted, waiting = [], [], pages
    while len(waiting) >= _MIN_TEMPLATE_PAGES:
        layout, members = _fit_layout(waiting, _find_root(waiting, _named_selectors), repeated)
        if not layout and (path := _find_root(waiting, _add_paths)) != "body":
            by_path, its_members = _fit_layout(waiting, path, repeated)
            layout, members = (by_path, its_members) if by_path else (layout, members)
        if layout:
            layouts.append(layout)
        else:
            unfitted += members
        waiting = [page for page in waiting if page not in members]
    unfitted += waiting
    if layouts and (unfitted or len(layouts) > 1) and all(it.content != "body" for it in layouts):
        # Chapters, prefaces and indexes may each have a root of their own, between the same menus.
        frame, members = _fit_layout(pages, "body", repeated)
        if frame and frame.detect in frame.drop and len(members) >= _NEARLY_ALL * len(pages):
            layouts.append(frame)
            unfitted = [page for page in unfitted if page not in members]
    for page in unfitted:
        page.root = page.body
    return layouts, unfitted


def _fit_layout(
    pages: list[_SamplePage], content: str, repeated: Container[str]
) -> tuple[SiteLayout | None, list[_SamplePage]]:
    """Return the layout with this root, or None if it would not be clean, and its pages."""
    members = [page for page in pages if content in page.matches]
    for page in members:
        page.root = page.matches[content][0]
    drop = _find_drops(members)
    detect = "" if content != "body" else _find_landmark(members, drop)
    if detect in drop:
        members = [page for page in members if detect in page.matches]
    unclean = sum(_count_leftover(page, drop, repeated) > _MAX_LEFTOVER_CHARS for page in members)
    if unclean > _MAX_UNCLEAN_SHARE * len(members):
        return None, members
    return _add_titles(SiteLayout(detect=detect, content=content, drop=drop), members), members


def _named_selectors(page: _SamplePage) -> list[str]:
    return [selector for selector in page.outline_selectors if ":" not in selector]


def _add_paths(page: _SamplePage) -> list[str]:
    """Name by their paths the columns that may hold a page's content, as in a layout of tables."""
    paths = ["body"]
    for element in page.outline.elements:
        is_column = element.tag in ("td", "div")
        holds_most = page.own(element) >= _MOST * page.own(page.body) and page.size(element)
        if is_column and holds_most and (path := find_path(element)):
            page.matches[path] = [element]
            paths.append(path)
    return paths


def _find_root(pages: list[_SamplePage], selectors_of: Callable[[_SamplePage], list[str]]) -> str:
    """Return the selector of the smallest element that holds the content of most of the pages."""
    counts = Counter(selector for page in pages for selector in selectors_of(page))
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


def _holds_content(roots: _Matches) -> bool:
    for page, root in roots:
        if page.prose(root) < page.prose(page.body) or (
            page.own(page.body) and not page.size(root)
        ):
            return False
    total = sum(page.own(page.body) for page, _ in roots)
    return total - sum(page.own(root) for page, root in roots) <= _MAX_LOST_SHARE * total


def _find_drops(pages: list[_SamplePage]) -> tuple[str, ...]:
    """Return selectors for the boilerplate inside the pages' roots, without redundant ones."""
    counts = Counter(selector for page in pages for selector in page.outline_selectors)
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
        sizes = [page.size(element) for page, element in found]
        is_too_long = ":" in selector and sizes and median(sizes) > MAX_POSITIONAL_CHARS
        if not is_too_long and _count_pages(found) >= min_pages:
            candidates.append((":" in selector, -sum(sizes), order, selector, found))
    candidates.sort(key=lambda candidate: candidate[:3])
    chosen: list[str] = []
    for is_beyond_only in (False, True):
        for *_, selector, found in candidates:
            # What is dropped anyway says nothing about the selector's other matches.
            rest = [match for match in found if not _is_inside(match[1], match[0], chosen)]
            if _count_pages(rest) >= _MIN_TEMPLATE_PAGES and (
                _is_beyond(rest, chosen) if is_beyond_only else _is_boilerplate(rest, selector)
            ):
                chosen.append(selector)
    return tuple(chosen)


def _count_pages(found: _Matches) -> int:
    return len({id(page) for page, _ in found})


def _is_beyond(found: _Matches, drop: Sequence[str]) -> bool:
    """Tell whether each match is a line that repeats below a dropped footer, at the page's end."""
    for page, element in found:
        dropped = (other for selector in drop for other in page.in_root(selector))
        start = max((other.end for other in dropped if other.end <= element.start), default=0)
        below = PageElement("", "", [], start, page.root.end)
        above = PageElement("", "", [], page.root.start, start)
        is_at_end = page.repeated(below) == page.size(below) and not page.headings(below)
        follows_content = page.repeated(above) < page.size(above)
        if page.may_be_content(element) or not (is_at_end and follows_content):
            return False
    return True


def _is_boilerplate(found: _Matches, selector: str) -> bool:
    """Tell whether all that a selector matches in the sample can be dropped."""
    if any(page.may_be_content(element) for page, element in found):
        return False
    repeated, rejected, links, headings = (
        float(median(getattr(page, kind)(element) / page.size(element) for page, element in found))
        for kind in ("repeated", "rejected", "links", "headings")
    )
    link_count = median(page.count_links(element) for page, element in found)
    if not all(page.is_at_edge(element) for page, element in found):
        # Between sections there may be a bar of buttons, which is the same each time.
        return (
            repeated >= _NEARLY_ALL
            and link_count >= _MIN_BAR_LINKS
            and not headings
            and links >= _MOST
        )
    is_menu = repeated >= _MOST and links >= _MOST
    if not is_menu and any(page.own_headings(element) for page, element in found):
        return False
    if ":" not in selector and all(_CHROME_NAME.search(element.names) for _, element in found):
        return max(repeated, rejected, links) >= _MOST
    if headings:
        # "See also" repeats too, with the same few links. A menu has more.
        is_banner = rejected >= _MOST and not any(
            page.prose_before(element) for page, element in found
        )
        return (is_banner and repeated >= _MOST) or (is_menu and link_count >= _MIN_MENU_LINKS)
    is_short = all(page.size(element) <= _MAX_PAGER_CHARS for page, element in found)
    is_pager = is_short and repeated > 0 and min(links, rejected) >= _MOST
    is_imprint = is_short and all(_IMPRINT.search(page.text_of(element)) for page, element in found)
    return is_pager or is_menu or (repeated >= _MOST and (rejected >= _MOST or is_imprint))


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


def _count_leftover(page: _SamplePage, drop: tuple[str, ...], repeated: Container[str]) -> int:
    """Count the characters of boilerplate that a layout would leave before and after the prose."""
    texts = _kept_texts(page, drop)
    prose = [at for at, text in enumerate(texts) if _is_prose(text, repeated)]
    edges = texts[: prose[0]] + texts[prose[-1] + 1 :] if prose else texts
    return sum(
        len(text.text)
        for text in edges
        if text.key in repeated and (text.is_link or text.is_rejected)
    )


def _is_prose(text: PageText, repeated: Container[str]) -> bool:
    """Tell whether a text is the page's own code, or part of a sentence that the engine keeps."""
    is_long = not text.context and len(text.text) >= _MIN_PROSE_CHARS
    is_own = not (text.is_link or text.is_rejected or text.key in repeated)
    return is_own and (is_long or text.context == "pre")
