"""Apply the safeguards to each page of a crawl, and to the crawl as a whole."""

from collections.abc import Mapping

from pulpie_cli.core.errors import Interstitial
from pulpie_cli.library.mirror.previous import PreviousCrawl
from pulpie_cli.library.names import fold_case, mirror_names
from pulpie_cli.library.safeguards import OutageDetector, PageChange
from pulpie_cli.sources.crawl.visitor import Visit, Visitor
from pulpie_cli.version import __version__
from pulpie_cli.web.page_keys import url_key


class RefreshGuard:
    """Compares visited pages with their saved copies. It is the crawler's `SavedPages`."""

    def __init__(self, previous: PreviousCrawl, visitor: Visitor) -> None:
        self._previous = previous
        self._visitor = visitor
        self._detector = OutageDetector()
        self._suspect_visits: dict[str, Visit] = {}

    @property
    def urls(self) -> Mapping[str, str]:
        return self._previous.urls

    def name_key(self, url: str) -> str:
        return fold_case(mirror_names(url.partition("?")[0])[0])

    def check_replacement(self, visit: Visit, *, has_children: bool = False) -> None:
        """Raise Interstitial if the visited page, judged alone, must not replace its saved copy."""
        if not (change := self._compare(visit)):
            return
        key = url_key(visit.source)
        try:
            change.check(visit.url, has_children=has_children)
        except Interstitial:
            self._detector.add_refused(key, change)
            raise
        entry = self._previous.pages.get(key)
        is_retitled = entry is not None and entry.title != visit.summary.title
        if self._detector.add(key, change, visit.text_hash if is_retitled else None):
            self._suspect_visits[key] = visit._replace(links=())

    def is_replaced(self, visit: Visit) -> bool:
        """Tell whether a page has little of its saved text."""
        change = self._compare(visit)
        return change is not None and change.is_replaced

    def find_outage(self) -> set[str]:
        """Return the keys of the pages whose changes, seen together, look like an outage."""

        def is_explained(key: str) -> bool:
            change = self._compare(self._suspect_visits[key])
            return change is None or change.is_caused_by_conversion

        return self._detector.find_affected(len(self._previous.pages), is_explained)

    def _compare(self, visit: Visit) -> PageChange | None:
        previous = self._previous
        old = previous.read_copy(visit.source) or previous.read_copy(visit.url)
        markdown = (
            "" if not old or visit.summary.is_empty else self._visitor.load_body(visit.url).text
        )
        return previous.writer.compare(
            old,
            visit.summary,
            markdown,
            self._visitor.recheck(visit.url),
            is_new_version=previous.manifest.written_by not in ("", __version__),
        )
