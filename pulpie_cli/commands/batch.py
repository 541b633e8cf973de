"""One command over many inputs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from pulpie_cli.commands.sources import Input, as_typed
from pulpie_cli.errors import PulpieError

Result = TypeVar("Result")

DEFAULT_JOBS = 4
# Enough that one slow input does not idle the others, few enough that memory stays flat.
_AHEAD_PER_JOB = 4


@dataclass(frozen=True, slots=True)
class Failed:
    """An input that gave an error. The others go on."""

    input: str
    error: str


def each(
    inputs: Iterable[Input], work: Callable[[Input], Result], *, jobs: int = DEFAULT_JOBS
) -> Iterator[Result | Failed]:
    """Run `work` on `jobs` threads, and yield in input order. Closing the iterator cancels."""

    def attempt(source: Input) -> Result | Failed:
        try:
            return work(source)
        except PulpieError as error:
            return Failed(as_typed(source), str(error))

    pool = ThreadPoolExecutor(max(jobs, 1))
    running: deque[Future[Result | Failed]] = deque()
    try:
        for source in inputs:
            running.append(pool.submit(attempt, source))
            if len(running) > jobs * _AHEAD_PER_JOB:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
