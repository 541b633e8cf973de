"""Run the work of tool calls on threads, and let slow work outlive the call that started it."""

import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from typing import NamedTuple

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from pulpie_cli.commands.rate_limit import RateLimiter
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.sources.crawl.crawler import Progress

Work = Callable[[Progress, threading.Event], str]
"""A function that takes a progress callback and a cancel event, and returns a reply."""
ReportProgress = Callable[[float, float | None], Awaitable[None]]

# Many clients give up on a call after 60 s, whether or not it reports progress.
REPLY_SECONDS = 50.0
# As long as the longest crawl, or the longest reading of a document.
_MAX_UNCLAIMED_SECONDS = 600.0
_POLL_SECONDS = 0.2
_HEARTBEAT_SECONDS = 1.0
# Progress must rise with each notification. A call's heartbeats add up to less than one item.
_HEARTBEAT_STEP = 0.001


class JobKey(NamedTuple):
    """What makes two calls the same."""

    tool: str
    arguments_digest: str


class CallQueue:
    """Makes a call that is past a limit wait, since an agent would only resend a refused one."""

    def __init__(self, max_concurrent: int, rate_limiter: RateLimiter | None) -> None:
        self._slots = anyio.Semaphore(max_concurrent)
        self._rate_limiter = rate_limiter

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._slots:
            while self._rate_limiter and (seconds := self._rate_limiter.spend()):
                await anyio.sleep(seconds)
            yield


class _Job:
    """The work of one call, with its progress and its result."""

    def __init__(self) -> None:
        self.result: Future[str] = Future()
        self.finished = anyio.Event()
        self.progress = (0, 0)
        self.expires = 0.0
        """When to drop it, once no call is waiting for it."""
        self._cancel = threading.Event()
        self._scope = anyio.CancelScope()

    async def run(self, work: Work, queue: CallQueue) -> None:
        """Wait for a slot, and keep it until the work has ended, even if that was cancelled."""
        with self._scope:
            async with queue.slot():
                self.result.set_running_or_notify_cancel()
                await anyio.to_thread.run_sync(self._store_result, work)
        self.finished.set()

    def cancel(self) -> None:
        self._cancel.set()
        self._scope.cancel()

    def _store_result(self, work: Work) -> None:
        try:
            self.result.set_result(work(self._store_progress, self._cancel))
        except Exception as error:  # noqa: BLE001 - raised again in the call that takes the result
            self.result.set_exception(error)

    def _store_progress(self, done: int, total: int) -> None:
        self.progress = done, total


class JobRunner:
    """Answers every call within `reply_seconds`.

    Work that takes longer continues, and the same call made again waits for its result.
    """

    _tasks: TaskGroup

    def __init__(self, queue: CallQueue, reply_seconds: float) -> None:
        self._queue = queue
        self._reply_seconds = reply_seconds
        self._active: set[_Job] = set()
        self._unclaimed: dict[JobKey, _Job] = {}
        self._is_stopping = False

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        """Accept calls. On exit, cancel all work and wait for it to end."""
        async with anyio.create_task_group() as self._tasks:
            try:
                yield
            finally:
                for job in self._active:
                    job.cancel()
                self._tasks.cancel_scope.cancel()

    def stop(self) -> None:
        """End the calls in progress, and any later one, with an error."""
        self._is_stopping = True

    def discard(self, tool: str) -> None:
        """Drop a tool's unclaimed work, because its result would be out of date."""
        for key in [key for key in self._unclaimed if key.tool == tool]:
            self._unclaimed.pop(key).cancel()

    async def run(self, key: JobKey, work: Work, report: ReportProgress) -> str:
        """Return the reply of `work`, or of the same call's earlier work. Cancelling stops it."""
        job = self._unclaimed.pop(key, None) or self._start(work)
        try:
            await self._wait(job, report)
        except BaseException:
            job.cancel()
            raise
        if job.result.done():
            return job.result.result()
        if job.result.running() and not self._is_stopping:
            self._keep(key, job)
            raise PulpieError(
                f"{key.tool} has not finished yet, and is still working.",
                remedy="Make the same call again to get its result.",
            )
        # Work that has not started is not kept, so that the queue cannot grow without limit.
        job.cancel()
        raise PulpieError(
            f"The server is {'stopping' if self._is_stopping else 'busy with other calls'}.",
            remedy="Make the same call again later.",
        )

    def _start(self, work: Work) -> _Job:
        async def run() -> None:
            try:
                await job.run(work, self._queue)
            finally:
                self._active.remove(job)

        job = _Job()
        self._active.add(job)
        self._tasks.start_soon(run)
        return job

    async def _wait(self, job: _Job, report: ReportProgress) -> None:
        """Report progress until the job ends, the time is up or the server stops."""
        reported, reported_at = 0.0, anyio.current_time()
        with anyio.move_on_after(self._reply_seconds):
            while not self._is_stopping:
                with anyio.move_on_after(_POLL_SECONDS):
                    await job.finished.wait()
                    break
                (done, total), now = job.progress, anyio.current_time()
                if done > reported or now - reported_at >= _HEARTBEAT_SECONDS:
                    reported, reported_at = max(done, round(reported + _HEARTBEAT_STEP, 3)), now
                    await report(reported, total if total >= reported else None)
        if reported:
            # The TypeScript client takes progress that it reads with the reply for an error.
            await anyio.sleep_until(reported_at + _POLL_SECONDS)

    def _keep(self, key: JobKey, job: _Job) -> None:
        """Keep a job for the next call with its key, or until it expires."""

        async def expire() -> None:
            await anyio.sleep(_MAX_UNCLAIMED_SECONDS)
            if self._unclaimed.get(key) is job and job.expires == expires:
                self._unclaimed.pop(key).cancel()

        if duplicate := self._unclaimed.get(key):
            duplicate.cancel()
        job.expires = expires = anyio.current_time() + _MAX_UNCLAIMED_SECONDS
        self._unclaimed[key] = job
        self._tasks.start_soon(expire)
