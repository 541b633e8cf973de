"""Learn how a host answers for a page that does not exist, when that is not with a 404.

Some hosts answer 403, or redirect to their home page, or serve that or another page in its place.
"""

from pulpie_cli.sources.crawl.scope import CrawlScope
from pulpie_cli.sources.crawl.visitor import Visit, Visitor
from pulpie_cli.web.page_keys import page_stem, split_url

# An outage shows in the first few.
_MAX_FAILURES = 20
_MISSING_PAGE_NAME = "pulpie-no-such-page"


class DeletionProbe:
    """Compares a page's response with that for a made-up URL beside it, which it requests once."""

    def __init__(self, visitor: Visitor, scope: CrawlScope, start: Visit) -> None:
        self._visitor = visitor
        self._scope = scope
        self._start = start
        self._answers: dict[str, Visit] = {}
        self._failures: list[Visit] = []

    def add_failure(self, visit: Visit) -> None:
        """Record the visit to a saved page that is still linked, and could not be refreshed."""
        if len(self._failures) < _MAX_FAILURES:
            self._failures.append(visit)

    def is_deleted(self, visit: Visit, *, has_other_text: bool) -> bool:
        """Tell whether a saved page now answers as a page that cannot exist does."""
        if not self._may_be_deleted(visit, has_other_text):
            return False
        made_up = _make_up_sibling(visit.url)
        if made_up not in self._answers:
            self._answers[made_up] = self._visitor.probe(made_up, self._scope)
        answer = self._answers[made_up]
        # During an outage, pages that are still linked answer so too.
        if not self._answer_alike(visit, answer) or any(
            self._answer_alike(answer, other) for other in self._failures
        ):
            return False
        if visit.problem == "forbidden":
            # A firewall that has just begun to block the crawl would refuse the start page as well.
            return not self._visitor.probe(self._start.source, self._scope).problem
        return True

    def _answer_alike(self, visit: Visit, other: Visit) -> bool:
        if (visit.problem, tuple(visit.redirect_statuses)) != (
            other.problem,
            tuple(other.redirect_statuses),
        ):
            return False
        if visit.redirect_statuses:  # The query may say which page was missing.
            return visit.source.partition("?")[0] == other.source.partition("?")[0]
        return bool(visit.problem) or self._visitor.have_same_text(visit, other)

    def _may_be_deleted(self, visit: Visit, has_other_text: bool) -> bool:
        if visit.problem:
            return visit.problem in ("forbidden", "soft_not_found", "out_of_scope")
        is_moved_for_now = bool(visit.redirect_statuses) and not visit.is_permanent
        return is_moved_for_now or has_other_text or visit.words_hash == self._start.words_hash


def _make_up_sibling(url: str) -> str:
    """Return a URL that cannot exist, in the folder of `url` and with the same ending."""
    origin, path, _ = split_url(url)
    stem = page_stem(path)
    return f"{origin}{stem.rpartition('/')[0]}/{_MISSING_PAGE_NAME}{path[len(stem) :]}"
