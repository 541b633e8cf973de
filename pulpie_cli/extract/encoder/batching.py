"""Group the chunks of many threads' pages into batches for one model."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

Chunk = tuple[int, ...]
"""Token ids."""
PredictBatch = Callable[[Sequence[Chunk]], list[bytes]]
"""Returns the class at each separator of each chunk. Raises MemoryError if the batch is too big."""


@dataclass(slots=True)
class _PendingChunk:
    result: Future[bytes] = field(default_factory=Future)
    waiters: int = 0


class Batcher:
    """Runs a model on one thread. Each batch is made of what arrived while the last one ran."""

    def __init__(self, predict: PredictBatch, max_tokens: int) -> None:
        self._predict = predict
        self.max_tokens = max_tokens
        """The limit for a batch, padding included. A longer chunk is run alone."""
        self._pending: dict[Chunk, _PendingChunk] = {}  # Oldest first.
        self._lock = threading.Lock()
        # Always the same thread: torch keeps workers and scratch memory for each calling thread.
        self._executor = ThreadPoolExecutor(1, "encoder")

    def run(self, chunks: Sequence[Chunk]) -> list[bytes]:
        """Return each chunk's classes. A chunk that several callers want is computed once."""
        with self._lock:
            pending = [self._pending.setdefault(chunk, _PendingChunk()) for chunk in chunks]
            for entry in pending:
                entry.waiters += 1
        try:
            self._executor.submit(self._drain)
            return [entry.result.result() for entry in pending]
        finally:
            with self._lock:
                for entry in pending:
                    entry.waiters -= 1

    def _drain(self) -> None:
        """Run batches until none is left. If one runs out of memory, halve the limit and retry."""
        while batch := self._next_batch():
            try:
                self._resolve(batch, self._predict(batch))
            except Exception as error:  # noqa: BLE001 - raised again in the callers
                if isinstance(error, MemoryError) and len(batch) > 1:
                    self.max_tokens = len(batch) // 2 * max(map(len, batch))
                else:
                    self._resolve(batch, [error] * len(batch))

    def _next_batch(self) -> list[Chunk]:
        """Return the oldest chunk, so that none starves, and those nearest to it in length."""
        with self._lock:
            # Drop the chunks of callers that failed or were interrupted.
            self._pending = {chunk: each for chunk, each in self._pending.items() if each.waiters}
            waiting = list(self._pending)
        batch: list[Chunk] = []
        longest = 0
        for chunk in sorted(waiting, key=lambda chunk: abs(len(chunk) - len(waiting[0]))):
            if not batch or (len(batch) + 1) * max(longest, len(chunk)) <= self.max_tokens:
                batch.append(chunk)
                longest = max(longest, len(chunk))
        return batch

    def _resolve(self, batch: list[Chunk], outcomes: Sequence[bytes | Exception]) -> None:
        with self._lock:
            for chunk, outcome in list(zip(batch, outcomes, strict=True)):
                result = self._pending.pop(chunk).result
                if isinstance(outcome, Exception):
                    result.set_exception(outcome)
                else:
                    result.set_result(outcome)
