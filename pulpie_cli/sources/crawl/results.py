"""What a crawl reports."""

from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

from pulpie_cli.core.errors import BadInput

T = TypeVar("T")

Status = Literal["added", "updated", "unchanged", "removed", "skipped", "failed"]


@dataclass(frozen=True, slots=True)
class CrawlResult:
    """What became of one URL."""

    source: str
    path: Path | None
    status: Status
    error: str | None = None
    """Why it failed or was skipped."""

    @property
    def explanation(self) -> str:
        """The error, naming the URL if it does not already."""
        error = self.error or ""
        return error if self.source in error else f"{self.source}: {error}"


@dataclass(frozen=True, slots=True)
class CrawlSummary:
    name: str
    """The source's name in pulpie.yaml; empty for a crawl."""
    directory: Path
    index: Path | None
    """The table of contents."""
    counts: Mapping[Status, int]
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
    """It was cancelled or ran out of time. The same call again continues."""

    def __str__(self) -> str:
        statuses: tuple[Status, ...] = (
            "added",
            "updated",
            "removed",
            "unchanged",
            "skipped",
            "failed",
        )
        return ", ".join(f"{self.counts.get(status, 0):,} {status}" for status in statuses)


class CrawlRun(Iterator[CrawlResult], Generic[T]):
    """Work that is done as its results are taken."""

    def __init__(self, work: Generator[CrawlResult, None, T]) -> None:
        self._work = work
        self._ending: list[T] = []

    def __next__(self) -> CrawlResult:
        try:
            return next(self._work)
        except StopIteration as stop:
            if stop.value is not None:
                self._ending.append(stop.value)
            raise StopIteration from None

    @property
    def summary(self) -> T:
        """How it ended. Asking runs whatever is left."""
        for _ in self:
            pass
        if not self._ending:
            raise BadInput("The run was closed or failed.", remedy="Start it again for a summary.")
        return self._ending[0]

    def close(self) -> None:
        """Abandon the work. Every file is whole, and the next run takes it up."""
        self._work.close()
