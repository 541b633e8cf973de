"""Keeping count of a run's results."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pulpie_cli.sources.crawl.results import CrawlResult, Status


class Report:
    def __init__(self, *, strict: bool) -> None:
        self.counts: Counter[Status] = Counter()
        self.errors: list[str] = []
        self.notes: list[str] = []
        self.has_changed_others = False
        self.has_kept_edits = False
        self._strict = strict

    @property
    def has_changed_pages(self) -> bool:
        return any(self.counts[status] for status in ("added", "updated", "removed"))

    def error(self, result: CrawlResult) -> CrawlResult:
        """Mark a failure as one that fails the run."""
        self.errors.append(result.explanation)
        return result

    def counting(self, results: Iterable[CrawlResult]) -> Iterator[CrawlResult]:
        for result in results:
            self.counts[result.status] += 1
            if self._strict and result.status == "failed":
                self.error(result)
            yield result
