"""Fuzz targets, their cases, and a run's progress.

An input is one byte that picks a case, one byte that picks options, and a body.
"""

import importlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

from pulpie_cli.core.errors import PulpieError

TARGETS = ("html", "markdown", "web", "office", "data", "pdf")
ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
HEADER_BYTES = 2


class FuzzCase(NamedTuple):
    """One function to fuzz, with its seed inputs and its mutator."""

    check: Callable[[bytes, int], object]
    """Takes a body and a byte of options. It may raise PulpieError, and nothing else."""
    seeds: Iterable[bytes]
    mutate: Callable[[bytes, Random], bytes]
    """A mutator that knows the format, which libFuzzer's own do not."""


class FuzzTarget(NamedTuple):
    """The cases that are fuzzed together."""

    cases: Sequence[FuzzCase]

    def seeds(self) -> Iterator[bytes]:
        for number, case in enumerate(self.cases):
            yield from (bytes([number, 0]) + body for body in case.seeds)

    def case_of(self, data: bytes) -> FuzzCase:
        return self.cases[data[0] % len(self.cases)]

    def run(self, data: bytes) -> None:
        if len(data) >= HEADER_BYTES:
            with suppress(PulpieError):
                self.case_of(data).check(data[HEADER_BYTES:], data[1])


def load_target(name: str) -> FuzzTarget:
    """Import the target with this name."""
    return FuzzTarget(importlib.import_module(f"scripts.fuzz.targets.{name}").CASES)


def read_files(folder: Path, pattern: str) -> list[bytes]:
    """Return the bytes of each file that matches, in order of name."""
    return [path.read_bytes() for path in sorted(folder.glob(pattern))]


class FuzzProgress(NamedTuple):
    """A worker's totals so far. They are kept in a file, since it may die at any moment."""

    runs: int = 0
    seconds: float = 0.0
    """CPU time, not counting start-up."""

    @classmethod
    def read(cls, folder: Path) -> "FuzzProgress":
        runs, seconds = (folder / "progress").read_text().split()
        return cls(int(runs), float(seconds))

    def write(self, folder: Path) -> None:
        (folder / "progress").write_text(f"{self.runs} {self.seconds}\n")
