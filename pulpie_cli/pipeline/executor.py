"""Working on many items at once, and giving the results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from pulpie_cli.core.errors import EmptyPage, PulpieError, UnsupportedType, internal_error
from pulpie_cli.pipeline.outcomes import Failed, Miss, Skipped
from pulpie_cli.sources.items import Item

if TYPE_CHECKING:
    from concurrent.futures import Future

Result = TypeVar("Result")

# Enough that one slow input does not idle the others, few enough that memory stays flat.
_AHEAD_PER_JOB = 16
_MOST_BYTES_AHEAD = 100_000_000
_POLL_SECONDS = 0.1


def each(
    items: Iterable[Item | Miss], work: Callable[[Item], Result], *, jobs: int
) -> Iterator[Result | Miss]:
    """Run `work` on `jobs` threads, and yield in input order. Closing the iterator cancels."""
    if jobs == 1:
        yield from (attempt(item, work) for item in items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(jobs)
    running: deque[tuple[Future[Result | Miss], int]] = deque()
    held = 0
    try:
        for item in items:
            size = item.held_bytes if isinstance(item, Item) else 0
            running.append((pool.submit(attempt, item, work), size))
            held += size
            while running and (
                running[0][0].done()
                or len(running) > jobs * _AHEAD_PER_JOB
                or held > _MOST_BYTES_AHEAD
            ):
                first, size = running.popleft()
                held -= size
                yield _result(first)
        while running:
            yield _result(running.popleft()[0])
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _result(future: "Future[Result]") -> Result:
    # Windows delivers Ctrl-C only between waits.
    while not future.done():
        with suppress(TimeoutError):
            future.exception(_POLL_SECONDS)
    return future.result()


def attempt(item: Item | Miss, work: Callable[[Item], Result]) -> Result | Miss:
    """The result of `work`, or why there is none."""
    if not isinstance(item, Item):
        return item
    try:
        return work(item)
    except PulpieError as error:
        if item.was_found and isinstance(error, UnsupportedType | EmptyPage):
            return Skipped(item.input, error.cause)
        return Failed(item.input, str(error))
    except Exception as error:  # noqa: BLE001 - a bug that one page meets must not end a million
        return Failed(item.input, str(internal_error(error, item.input)))
