"""Find the pages of a crawl that only repeat others: copies, print views and all-in-one pages."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from pulpie_cli.pipeline.body import Body
from pulpie_cli.sources.crawl.findings import FoundPage
from pulpie_cli.text.comparison import Shingle, line_hashes, shingles, visible_text
from pulpie_cli.web.page_keys import page_stem, split_url, url_key

# Shorter pages can be equal by chance, as two stubs are, unless they declare one canonical URL.
_MIN_COPY_CHARS = 500
# A page is taken to be inside another if this share of its sampled lines is.
_MIN_SAMPLE_SHARE = 0.35
# A page may have this much of its own: a line that says what it is, or differences in rendering.
_MAX_OWN_WORDS = 40
_MAX_OWN_SHARE = 0.01
# A line that is on more pages than this comes from a template, and is no evidence.
_MAX_PAGES_PER_LINE = 50
# The parts of a page cannot be much longer than it is. This keeps the cost linear.
_MAX_PARTS_RATIO = 3
_MAX_PART_SHARE = 0.9
# A page this long is held back until the end of the crawl, since it may prove to repeat later ones.
_MAX_CHARS_WRITTEN_AT_ONCE = 20_000

_PRINT_URL = re.compile(r"(?<![a-z])print(able|view|er)?(?![a-z])", re.IGNORECASE)
_ALL_IN_ONE_URL = re.compile(r"(?<![a-z])(all|full|book|single|one)(?![a-z])|(single|one)page")
_HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
_HEADING_OR_ITEM = re.compile(r"^(#+ .*| *(-|\d+\.) [\d.: ]*\[.*)$", re.MULTILINE)
_NUMBERING = re.compile(r"\A[\d.\s\\-]+")


class Repetition(NamedTuple):
    page: FoundPage
    original: FoundPage | None
    """The one page that it repeats; None if it repeats several."""


class RedundancyFinder:
    """Collects the pages of a crawl. `load_body` gives the Markdown of one by its URL."""

    def __init__(self, load_body: Callable[[str], Body]) -> None:
        self._load_body = load_body
        self._by_text: dict[str, list[FoundPage]] = defaultdict(list)
        self._by_line: dict[int, list[FoundPage]] = defaultdict(list)
        self._unsampled: list[FoundPage] = []

    def add(self, page: FoundPage) -> bool:
        """Record a page, and return whether it may prove redundant."""
        is_suspect = (
            page.chars > _MAX_CHARS_WRITTEN_AT_ONCE
            or _is_print_view(page)
            or _ALL_IN_ONE_URL.search(page.key) is not None
            or _names_other_canonical(page)
            or page.words_hash in self._by_text
            or self._is_sampled_elsewhere(page, min_pages=1)
        )
        self._by_text[page.words_hash].append(page)
        for line in page.sample:
            self._by_line[line].append(page)
        if not page.sample:
            self._unsampled.append(page)
        return is_suspect

    def find(self, kept: Container[str], protected: Container[str]) -> Iterator[Repetition]:
        """Yield the redundant pages among those whose keys are `kept`, but no `protected` one."""
        originals: dict[str, FoundPage] = {}
        for group in self._by_text.values():
            pages = [page for page in group if page.key in kept]
            copies = {copy.page.key: copy for copy in self._find_copies(pages, protected)}
            originals |= {page.key: page for page in pages if page.key not in copies}
            yield from copies.values()
        # The longest first, so that no page is left out in favour of one that is left out itself.
        for page in sorted(originals.values(), key=lambda page: (-page.chars, page.key)):
            is_candidate = page.key not in protected and self._is_sampled_elsewhere(
                page, min_pages=2
            )
            if is_candidate and (parts := self._find_parts(page, originals)):
                del originals[page.key]
                yield Repetition(page, parts[0] if len(parts) == 1 else None)

    def _find_copies(
        self, pages: list[FoundPage], protected: Container[str]
    ) -> Iterator[Repetition]:
        """Choose the original among pages with the same words, and yield the others."""
        if len(pages) < 2:
            return
        canonical_keys = {url_key(page.canonical) for page in pages if page.canonical}
        original = min(
            pages,
            key=lambda page: (
                page.key not in protected,
                page.key not in canonical_keys,
                _is_print_view(page),
                len(page.key),
                page.key,
            ),
        )
        link_names = self._link_names(original)
        for page in pages:
            is_declared = bool(page.canonical) and page.canonical in (
                original.source,
                original.canonical,
            )
            if page is original or page.key in protected:
                continue
            if is_declared or (
                page.chars >= _MIN_COPY_CHARS and self._link_names(page) == link_names
            ):
                yield Repetition(page, original)

    def _link_names(self, page: FoundPage) -> list[str]:
        """Return the last segment of each link and image, which is the same wherever a page is."""
        return [url.rpartition("/")[2] for url in self._load_body(page.url).urls]

    def _is_sampled_elsewhere(self, page: FoundPage, *, min_pages: int) -> bool:
        """Tell whether most of a page's sample is in those of others, as that of their union is."""
        shared = sum(len(self._by_line.get(line, ())) >= min_pages for line in page.sample)
        return shared > len(page.sample) / 2

    def _find_parts(self, page: FoundPage, others: Container[str]) -> list[FoundPage]:
        """Return the other pages that `page` is made of; none if it has much text of its own."""
        body = self._load_body(page.url)
        text, is_print = visible_text(body.text), _is_print_view(page)
        headings = {_normalize_heading(heading) for heading in _HEADING.findall(text)}
        # A print view may be of one page. Any other compilation is clearly longer than each part.
        max_chars = page.chars if is_print else page.chars * _MAX_PART_SHARE
        contained = (*self._pages_sampled_in(body.words), *self._unsampled)
        kept = [
            part
            for part in contained
            if part.chars <= max_chars and part is not page and part.key in others
        ]
        # A class that lists its inherited members repeats other pages too, but not their titles.
        titled = {part.key for part in kept if _normalize_heading(part.title) in headings}
        parts = [part for part in kept if part.sample or part.key in titled]
        part_chars = sum(part.chars for part in parts)
        is_plausible = page.chars / 2 <= part_chars <= page.chars * _MAX_PARTS_RATIO
        if len(titled) < max(1 if is_print else 2, len(parts) / 2) or not is_plausible:
            return []
        # Its headings and its list of contents are not text of its own.
        own = set(shingles(_HEADING_OR_ITEM.sub("", text)))
        unexplained = len(own - self._shingles_of(parts))
        return parts if unexplained <= max(_MAX_OWN_WORDS, _MAX_OWN_SHARE * len(own)) else []

    def _pages_sampled_in(self, text: str) -> list[FoundPage]:
        lines = line_hashes(text)
        candidates = {
            page.key: page
            for line in lines
            if len(pages := self._by_line.get(line, ())) <= _MAX_PAGES_PER_LINE
            for page in pages
        }
        return [
            page
            for _, page in sorted(candidates.items())
            if len(lines.intersection(page.sample)) >= _MIN_SAMPLE_SHARE * len(page.sample)
        ]

    def _shingles_of(self, pages: Iterable[FoundPage]) -> set[Shingle]:
        texts = (visible_text(self._load_body(page.url).text) for page in pages)
        return {shingle for text in texts for shingle in shingles(text)}


def _is_print_view(page: FoundPage) -> bool:
    _, path, query = split_url(page.source)
    return _PRINT_URL.search(f"{path}?{query}") is not None


def _names_other_canonical(page: FoundPage) -> bool:
    stems = {page_stem(split_url(url)[1]) for url in (page.source, page.canonical or page.source)}
    return len(stems) > 1


def _normalize_heading(heading: str) -> str:
    """Return a heading's letters and digits, without the number that a print view gives it."""
    return "".join(filter(str.isalnum, _NUMBERING.sub("", heading))).casefold()
