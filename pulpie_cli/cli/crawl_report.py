"""Showing what crawl and sync did."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pulpie_cli.cli import output
from pulpie_cli.formats.json import as_json
from pulpie_cli.sources.crawl.results import CrawlResult, CrawlSummary

# A terminal gets this many lines of a kind, and a count of the rest; --json has them all.
_SHOWN_CHANGES = 20
_SHOWN_FOR_A_REASON = 3


class CrawlReport:
    """`take` prints as results come, and `finish` what has to wait for the progress bar to go."""

    def __init__(self, *, json: bool, is_dry: bool, as_urls: bool = False) -> None:
        self._json, self._is_dry, self._as_urls = json, is_dry, as_urls
        self._held: list[str] = []
        self._misses: list[CrawlResult] = []

    def take(self, results: Iterable[CrawlResult]) -> None:
        write = self._held.append if sys.stdout.isatty() else output.report
        for result in results:
            if result.error:
                self._misses.append(result)
            if self._json:
                write(as_json(result))
            elif self._as_urls and result.status in ("added", "updated", "unchanged"):
                write(f"{result.source}\n")
            elif result.status in ("added", "updated", "removed"):
                write(f"{result.status} {result.path}\n")

    def finish(self, summaries: Sequence[CrawlSummary]) -> None:
        held = self._held
        if len(held) > _SHOWN_CHANGES and not (self._json or self._is_dry):
            held[_SHOWN_CHANGES:] = [f"and {len(held) - _SHOWN_CHANGES:,} more\n"]
        output.report("".join(held))
        errors = {error for summary in summaries for error in summary.errors}
        _explain(
            [miss for miss in self._misses if errors.isdisjoint([miss.error, miss.explanation])]
        )
        for summary in summaries:
            for note in summary.notes:
                output.note(note)
            for error in summary.errors:
                output.complain(error)
            name = f"{summary.name}: " if summary.name else ""
            where = "; nothing was written to" if self._is_dry else " in"
            output.note(f"{name}{summary}{where} {summary.directory}")


def _explain(misses: Iterable[CrawlResult]) -> None:
    passed_over = defaultdict(list)
    for miss in misses:
        if miss.status == "skipped" and miss.path is None:
            passed_over[str(miss.error).replace(miss.source, "it")].append(miss)
        else:
            _tell(miss)
    for reason, alike in passed_over.items():
        for miss in alike[:_SHOWN_FOR_A_REASON]:
            _tell(miss)
        if len(alike) > _SHOWN_FOR_A_REASON:
            output.note(f"skipped {len(alike) - _SHOWN_FOR_A_REASON:,} more: {reason}")


def _tell(miss: CrawlResult) -> None:
    output.note(f"{miss.status}: {miss.explanation}")
