"""What a target is. An input is one byte that picks a case, one of options, and a body."""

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


class Case(NamedTuple):
    check: Callable[[bytes, int], object]
    """Takes a body and a byte of options. It may raise PulpieError, and nothing else."""
    seeds: Iterable[bytes]
    mutate: Callable[[bytes, Random], bytes]
    """A change that knows the format, as libFuzzer's own changes do not."""


class Target(NamedTuple):
    cases: Sequence[Case]

    def seeds(self) -> Iterator[bytes]:
        for number, case in enumerate(self.cases):
            yield from (bytes([number, 0]) + body for body in case.seeds)

    def case_of(self, data: bytes) -> Case:
        return self.cases[data[0] % len(self.cases)]

    def run(self, data: bytes) -> None:
        if len(data) >= HEADER_BYTES:
            with suppress(PulpieError):
                self.case_of(data).check(data[HEADER_BYTES:], data[1])


def load(name: str) -> Target:
    return Target(importlib.import_module(f"scripts.fuzz.targets.{name}").CASES)


def files(folder: Path, pattern: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted(folder.glob(pattern))]
