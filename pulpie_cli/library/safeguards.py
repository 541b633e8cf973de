"""Keep saved pages from being replaced by an outage notice, a paywall or a login page.

The evidence holds in any language: how much text went, how much of what stays is the old text, and
how many pages changed alike. Where it is in doubt, the saved copy is kept, and --force decides.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from pulpie_cli.core.errors import Interstitial
from pulpie_cli.library.folder import StoredFile
from pulpie_cli.sources.interstitials import MAX_INTERSTITIAL_CHARS, PageSummary
from pulpie_cli.text.comparison import Shingle, mask_ids, share_in, shingles, visible_text

# Shares of the saved copy's length. An edit rarely takes a quarter of a page, and a paywall or a
# notice usually takes far more.
_SHRUNK = 0.75
_CUT = 2 / 3
_HALVED = 0.5
_GUTTED = 1 / 3
# Shares of the saved copy's text that are still there.
_NEARLY_ALL_KEPT = 0.85
_MOSTLY_KEPT = 0.5
_BARELY_KEPT = 0.2
# So little loss is an edit, even if it is most of a tiny page.
_MIN_LOST_BYTES = 100
# The same, for a page that keeps some of its text.
_MIN_CUT_BYTES = 300
# Two renderings of the same text differ by up to this much, in their markup and line breaks.
_SAME_TEXT = 0.8
# A few pages may shrink, be private or be alike. More than both of these is an outage.
_MAX_AFFECTED_PAGES = 2
_MAX_AFFECTED_SHARE = 0.25

_TITLE_HEADING = re.compile(r"\A\s*# .*")
# In English, these catch a notice even over a page that is too short for its length to tell.
_OUTAGE_PHRASE = re.compile(
    r"maintenance|be (right )?back|back (soon|shortly)|unavailable|try again|went wrong"
    r"|technical difficulties|under construction|coming soon|access denied|check back"
    r"|enable (javascript|cookies)|too many requests|captcha|server error|bad gateway"
    r"|(domain|account|site) .{0,20}(sale|expired|suspended)",
    re.IGNORECASE,
)


class PageChange:
    """How a fetched page differs from its saved copy.

    `read_whole_page` gives all that the page shows. It costs a request, and so is called only
    before a refusal. The page `is_new_version` if another version of pulpie wrote the copy.
    """

    def __init__(
        self,
        old: StoredFile,
        summary: PageSummary,
        markdown: str,
        read_whole_page: Callable[[], str],
        *,
        is_new_version: bool = False,
    ) -> None:
        self._old, self._summary = old, summary
        # The title is left out, since a notice may keep it and an edit may change it.
        self._old_text = _TITLE_HEADING.sub("", visible_text(old.body)).strip()
        self._new_text = _TITLE_HEADING.sub("", visible_text(markdown)).strip()
        # Bytes, since a Chinese character says about as much as three Latin ones.
        self._old_size, self._new_size = (
            len(text.encode(errors="replace")) for text in (self._old_text, self._new_text)
        )
        self._read_whole_page = read_whole_page
        self._is_new_version = is_new_version

    def check(self, url: str, *, has_children: bool = False) -> None:
        """Raise Interstitial if the page, judged alone, must not replace its saved copy.

        It `has_children` if other saved pages were reached through it.
        """
        summary = self._summary
        if summary.missing_parts and self._is_shorter_than(_HALVED):
            raise Interstitial(
                f"Much of {url} is missing, so its saved copy is kept. {summary.missing_parts}",
                remedy="If the page has really changed, use --force.",
            )
        if not summary.may_be_notice:
            return
        is_suspect = self._has_lost_its_text() or self._looks_like_notice(has_children)
        if summary.is_empty or (is_suspect and not self.is_caused_by_conversion):
            raise outage_error(url)

    @property
    def is_shrunk(self) -> bool:
        return self._is_shorter_than(_SHRUNK) and self._lost_bytes >= _MIN_LOST_BYTES

    @property
    def is_replaced(self) -> bool:
        """Whether the page has little of its old text."""
        return self._kept_share < _MOSTLY_KEPT

    @property
    def added_lines(self) -> dict[int, int]:
        """The length of each new line by its hash; none unless the page has also lost text."""
        if self._kept_share >= _NEARLY_ALL_KEPT:
            return {}
        added = map(mask_ids, set(self._new_text.split("\n")) - set(self._old_text.split("\n")))
        return {hash(line): len(line) for line in added if line.strip()}

    @cached_property
    def is_caused_by_conversion(self) -> bool:
        """Whether the site still has the lost text, and pulpie's version or options drop it."""
        # A notice or a paywall adds some text, and a version that keeps less adds none.
        adds_nothing = self._new_shingles and self._new_shingles <= self._old_shingles
        if self._is_new_version and adds_nothing:
            return True
        lost = self._old_shingles - self._new_shingles
        return share_in(lost, set(shingles(visible_text(self._read_whole_page())))) >= _SAME_TEXT

    def _has_lost_its_text(self) -> bool:
        is_cut = self._lost_bytes >= _MIN_CUT_BYTES and self._is_shorter_than(_CUT)
        if is_cut and (self._is_shorter_than(_GUTTED) or self._is_teaser()):
            return True
        is_halved = self._lost_bytes >= _MIN_LOST_BYTES and self._is_shorter_than(_HALVED)
        return is_halved and self._kept_share < _BARELY_KEPT

    def _is_teaser(self) -> bool:
        """Tell whether the page is the start of the old one, and then something new."""
        old, new = shingles(self._old_text), shingles(self._new_text)
        start, kept = set(old[: len(new)]), self._new_shingles & self._old_shingles
        return (
            bool(new) and new[-1] not in self._old_shingles and share_in(kept, start) >= _SAME_TEXT
        )

    def _looks_like_notice(self, has_children: bool) -> bool:
        summary = self._summary
        if len(self._new_text) > MAX_INTERSTITIAL_CHARS:
            return False
        if self._has_new_phrase(summary.title):
            return True
        if not self.is_replaced:
            return False
        is_retitled, is_shorter = summary.title != self._old.title, self._is_shorter_than(_SHRUNK)
        is_dead_end = not summary.has_links and (has_children or (is_retitled and is_shorter))
        is_unrelated = is_retitled and is_shorter and self._kept_share < _BARELY_KEPT
        says_so = is_shorter and self._has_new_phrase(self._new_text)
        return summary.has_password_field or is_dead_end or is_unrelated or says_so

    def _has_new_phrase(self, text: str) -> bool:
        phrases = {phrase[0].lower() for phrase in _OUTAGE_PHRASE.finditer(text)}
        old = f"{self._old.title}\n{self._old_text}".lower() if phrases else ""
        return any(phrase not in old for phrase in phrases)

    def _is_shorter_than(self, share: float) -> bool:
        return self._new_size < share * self._old_size

    @property
    def _lost_bytes(self) -> int:
        return self._old_size - self._new_size

    @cached_property
    def _kept_share(self) -> float:
        if self._new_text == self._old_text:
            return 1.0
        # Whole lines are quick to compare, and show of most edits that they are small.
        lost_lines = set(self._old_text.split("\n")) - set(self._new_text.split("\n"))
        share = 1 - sum(map(len, lost_lines)) / max(len(self._old_text), 1)
        return (
            share if share >= _NEARLY_ALL_KEPT else share_in(self._old_shingles, self._new_shingles)
        )

    @cached_property
    def _old_shingles(self) -> set[Shingle]:
        return set(shingles(self._old_text))

    @cached_property
    def _new_shingles(self) -> set[Shingle]:
        return set(shingles(self._new_text))


class _Suspect(NamedTuple):
    is_shrunk: bool
    is_replaced: bool
    added_lines: dict[int, int]
    text_hash: str | None
    """Set if the page has another title."""


class OutageDetector:
    """Finds an outage that shows only across pages: many shrink, or several become alike."""

    def __init__(self) -> None:
        self._suspects: dict[str, _Suspect] = {}
        self._refused: dict[str, _Suspect] = {}

    def add(self, key: str, change: PageChange, text_hash: str | None = None) -> bool:
        """Record a change, and return whether it is suspect. Give `text_hash` for a new title."""
        suspect = _Suspect(change.is_shrunk, change.is_replaced, change.added_lines, text_hash)
        if any(suspect):
            self._suspects[key] = suspect
        return any(suspect)

    def add_refused(self, key: str, change: PageChange) -> None:
        """Record that a page was refused by itself, which makes others like it more suspect."""
        self._refused[key] = _Suspect(True, change.is_replaced, change.added_lines, None)

    def find_affected(self, saved_pages: int, is_explained: Callable[[str], bool]) -> set[str]:
        """Return the keys of the pages to refuse, apart from those whose change `is_explained`."""
        affected = self._find_among(self._suspects, saved_pages)
        unexplained = {key: self._suspects[key] for key in affected if not is_explained(key)}
        return self._find_among(unexplained, saved_pages)

    def _find_among(self, suspects: Mapping[str, _Suspect], saved_pages: int) -> set[str]:
        everyone = [*suspects.values(), *self._refused.values()]
        lines = Counter(line for suspect in everyone for line in suspect.added_lines)
        texts = Counter(suspect.text_hash for suspect in everyone)

        def has_gained_common_text(suspect: _Suspect) -> bool:
            common = sum(size for line, size in suspect.added_lines.items() if lines[line] > 1)
            return common > 0 and 2 * common >= sum(suspect.added_lines.values())

        converging = {key for key, suspect in suspects.items() if has_gained_common_text(suspect)}
        alike = {
            key
            for key, suspect in suspects.items()
            if (suspect.is_replaced and key in converging)
            or (suspect.text_hash and texts[suspect.text_hash] > 1)
        }
        changed = (
            alike | converging | {key for key, suspect in suspects.items() if suspect.is_shrunk}
        )
        return changed if is_widespread(len(changed | self._refused.keys()), saved_pages) else alike


def is_widespread(pages: int, total: int) -> bool:
    """Tell whether so many of a site's pages are more likely an outage than a coincidence."""
    return pages > max(_MAX_AFFECTED_PAGES, total * _MAX_AFFECTED_SHARE)


def outage_error(url: str) -> Interstitial:
    return Interstitial(
        f"{url} now looks like an outage, paywall or login page, so its saved copy is kept.",
        remedy="Try again later. If the page has really changed, use --force.",
    )
