"""How the cost of a conversion grows with its input, and how soon too much is refused.

    python bench/limits.py [--kilobytes 500] [--rounds 3] [--detail readable] [WORD...]

Each shape whose name has a WORD, or else every one, is converted at that size and at a tenth of
it, in a warm process that is set up as pulpie's workers are, under a 3 GB cap on memory. Times are
the CPU seconds of the conversion alone, the least of the rounds. The status is 1 if ten times the
input takes over twelve times as long, or a refusal is slow or missing. Needs Linux.
"""

import gc
import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import NamedTuple

from limit_shapes import EXCESSIVE, GROWING, Shape
from reporting import header, parser_for, row

from pulpie_cli import get
from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import PulpieError, TooLarge, Unreadable
from pulpie_cli.core.tuning import WORKER_ENVIRONMENT, collect_garbage_rarely
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.sources.crawl.sitemaps import read_sitemap

MEMORY_CAP = 3 * 10**9
SECONDS_CAP = 60
MOST_RATIO = 12
MOST_REFUSAL_SECONDS = 5
TIMES_LARGER = 10


class Outcome(NamedTuple):
    seconds: float
    result: str
    """`converted`, `refused`, or what went wrong."""


class Trial(NamedTuple):
    folder: Path
    detail: str
    rounds: int

    def capped(self, shape: Shape, *sizes: int) -> list[Outcome]:
        """The quickest outcome at each size, from a process of its own."""
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"), set_up) as pool:
            try:
                return pool.submit(self.quickest, shape, sizes).result()
            except BrokenProcessPool:
                return [Outcome(SECONDS_CAP, "killed")] * len(sizes)

    def quickest(self, shape: Shape, sizes: tuple[int, ...]) -> list[Outcome]:
        self.convert(GROWING["paragraphs"], 1000)  # for the imports
        rounds = [[self.convert(shape, size) for size in sizes] for _ in range(self.rounds)]
        return [min(outcomes) for outcomes in zip(*rounds, strict=True)]

    def convert(self, shape: Shape, size: int) -> Outcome:
        file, body = self.folder / f"input.{shape.kind}", shape.of_size(size)
        file.write_bytes(body)
        gc.collect()
        began, result = time.process_time(), "converted"
        try:
            if shape.kind == "sitemap":
                read_sitemap(Resource("https://example.com/sitemap.xml", body, "text/xml"))
            else:
                get(file, extract=ExtractOptions(engine="builtin", detail=self.detail))
        except (TooLarge, Unreadable):
            result = "refused"
        except (PulpieError, MemoryError) as error:
            result = type(error).__name__
        return Outcome(time.process_time() - began, result)


def set_up() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    signal.alarm(SECONDS_CAP)  # A limit on CPU time would make its clock coarse.
    collect_garbage_rarely()


def growth(names: list[str], size: int, trial: Trial) -> list[str]:
    """Print the ratios, and return the shapes that miss."""
    header("Shape", f"{size // TIMES_LARGER:,} bytes", f"{size:,}", "Ratio", "Result")
    misses = []
    for name in names:
        small, large = trial.capped(GROWING[name], size // TIMES_LARGER, size)
        ratio = large.seconds / small.seconds
        row(name, small.seconds, large.seconds, f"{ratio:.1f}", large.result)
        if ratio > MOST_RATIO or large.result not in ("converted", "refused"):
            misses.append(name)
    return misses


def refusals(names: list[str], trial: Trial) -> list[str]:
    """Print the times, and return the shapes that miss."""
    header("Too much", "Bytes", "Seconds", "Result")
    misses = []
    for name in names:
        shape, size = EXCESSIVE[name]
        ((seconds, result),) = trial.capped(shape, size)
        row(name, f"{size:,}", f"{seconds:.2f}", result)
        if seconds > MOST_REFUSAL_SECONDS or result != "refused":
            misses.append(name)
    return misses


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", default=[""])
    parser.add_argument("--kilobytes", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--detail", default="readable")
    arguments = parser.parse_args()
    growing, excessive = (
        [name for name in shapes if any(word in name for word in arguments.words)]
        for shapes in (GROWING, EXCESSIVE)
    )
    os.environ.update(WORKER_ENVIRONMENT)
    multiprocessing.set_forkserver_preload(["pulpie_cli.readers.html", "numpy"])
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(Path(scratch), arguments.detail, arguments.rounds)
        misses = growth(growing, arguments.kilobytes * 1000, trial)
        misses += refusals(excessive, trial._replace(rounds=1))
    if misses:
        sys.exit(f"Missed: {', '.join(misses)}")


if __name__ == "__main__":
    main()
