"""The results and the summary of a crawl."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

from pulpie_cli.core.errors import BadInput, Edited, Protected, PulpieError
from pulpie_cli.core.provenance import Provenance

T = TypeVar("T")

CrawlStatus = Literal["added", "updated", "unchanged", "removed", "skipped", "failed"]


@dataclass(frozen=True, slots=True)
class CrawlResult:
    """What became of one URL."""

    source: str
    path: Path | None
    status: CrawlStatus
    error: str | None = None
    """Why it failed or was skipped."""

    @property
    def explanation(self) -> str:
        """The error, naming the URL if it does not already."""
        error = self.error or ""
        return error if self.source in error else f"{self.source}: {error}"


@dataclass(frozen=True, slots=True)
class CrawlSummary:
    """How a crawl, or one source of a sync, ended."""

    name: str
    """The source's name in pulpie.yaml; empty for a crawl."""
    directory: Path
    index: Path | None
    """The table of contents."""
    counts: Mapping[CrawlStatus, int]
    errors: tuple[str, ...] = ()
    """What makes the run a failure. A dead link does so only under `strict`."""
    notes: tuple[str, ...] = ()
    changed: bool = False
    """Whether any file changed, or in a dry run would have."""
    edited: bool = False
    """An edited page was left as it is, and so differs from the site."""
    limit_reached: bool = False
    """`max_pages` left pages out."""
    unfinished: bool = False
    """It was cancelled or ran out of time. The same call again resumes it."""
    warnings: tuple[str, ...] = ()
    """What was left out of pages, such as a missing include."""
    provenance: Provenance | None = None
    """Where the docs came from, unless the source is just a site."""

    def __str__(self) -> str:
        statuses: tuple[CrawlStatus, ...] = (
            "added",
            "updated",
            "removed",
            "unchanged",
            "skipped",
            "failed",
        )
        return ", ".join(f"{self.counts.get(status, 0):,} {status}" for status in statuses)


class CrawlTally:
    """The counts, errors and notes of a run so far."""

    def __init__(self, *, strict: bool) -> None:
        self.counts: Counter[CrawlStatus] = Counter()
        self.errors: list[str] = []
        self.notes: list[str] = []
        self.has_changed_other_files = False
        self.has_kept_edits = False
        self._strict = strict

    @property
    def has_changed_pages(self) -> bool:
        return any(self.counts[status] for status in ("added", "updated", "removed"))

    def fail_run(self, result: CrawlResult) -> CrawlResult:
        """Record a failure as one that fails the whole run, and return it."""
        self.errors.append(result.explanation)
        return result

    def record_error(self, source: str, path: Path | None, error: PulpieError) -> CrawlResult:
        """Return the result for a file that was not changed. A protected one fails no run."""
        self.has_kept_edits |= isinstance(error, Edited)
        if isinstance(error, Protected):
            return CrawlResult(source, path, "skipped", str(error))
        return self.fail_run(CrawlResult(source, path, "failed", str(error)))

    def count(self, results: Iterable[CrawlResult]) -> Iterator[CrawlResult]:
        """Yield the results, counting them as they pass."""
        for result in results:
            self.counts[result.status] += 1
            if self._strict and result.status == "failed":
                self.fail_run(result)
            yield result


class CrawlRun(Iterator[CrawlResult], Generic[T]):
    """A crawl or sync, which runs as its results are consumed."""

    def __init__(self, work: Generator[CrawlResult, None, T]) -> None:
        self._work = work
        self._summaries: list[T] = []

    def __next__(self) -> CrawlResult:
        try:
            return next(self._work)
        except StopIteration as stop:
            if stop.value is not None:
                self._summaries.append(stop.value)
            raise StopIteration from None

    @property
    def summary(self) -> T:
        """How it ended. Reading this runs whatever is left."""
        for _ in self:
            pass
        if not self._summaries:
            raise BadInput("The run was closed or failed.", remedy="Start it again for a summary.")
        return self._summaries[0]

    def close(self) -> None:
        """Abandon the work. Every file is whole, and the next run completes it."""
        self._work.close()
