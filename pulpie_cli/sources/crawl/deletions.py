"""Learn how a host answers for a page that does not exist, when that is not with a 404.

Some hosts answer 403, or redirect to their home page, or serve that or another page in its place.
"""

from pulpie_cli.sources.crawl.scope import Scope
from pulpie_cli.sources.crawl.visitor import Visit, Visitor
from pulpie_cli.web.page_keys import page_stem, split_url

_MISSING_PAGE_NAME = "pulpie-no-such-page"


class DeletionProbe:
    """Compares a page's response with that for a made-up URL beside it, which it requests once."""

    def __init__(self, visitor: Visitor, scope: Scope, start: Visit) -> None:
        self._visitor = visitor
        self._scope = scope
        self._start = start
        self._answers: dict[str, Visit] = {}

    def is_deleted(self, visit: Visit, *, has_other_text: bool) -> bool:
        """Tell whether a saved page now answers as a page that cannot exist does."""
        if not self._may_be_deleted(visit, has_other_text):
            return False
        made_up = _make_up_sibling(visit.url)
        if made_up not in self._answers:
            self._answers[made_up] = self._visitor.probe(made_up, self._scope)
        if not _answers_alike(visit, self._answers[made_up]):
            return False
        if visit.problem == "forbidden":
            # A firewall that has just begun to block the crawl would refuse the start page as well.
            return not self._visitor.probe(self._start.source, self._scope).problem
        return True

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


def _answers_alike(visit: Visit, other: Visit) -> bool:
    if visit.problem != other.problem or visit.redirect_statuses != other.redirect_statuses:
        return False
    if visit.redirect_statuses:
        return visit.source == other.source
    return visit.words_hash == other.words_hash
