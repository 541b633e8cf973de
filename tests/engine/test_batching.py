"""Grouping many callers' chunks into batches."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pulpie_cli.extract.encoder.batching import Batcher


def chunk(length, token=1):
    return (token,) * length


def classes_of(tokens):
    return f"{tokens[0]} x {len(tokens)}".encode()


class FakeModel:
    """Runs out of memory past `max_tokens`, and records the lengths in each batch."""

    def __init__(self, max_tokens=10_000):
        self.max_tokens, self.batches = max_tokens, []

    def __call__(self, chunks):
        self.batches.append([len(each) for each in chunks])
        if len(chunks) * max(self.batches[-1]) > self.max_tokens:
            raise MemoryError
        return [classes_of(each) for each in chunks]


def test_chunks_of_similar_length_share_a_batch_and_the_oldest_goes_first():
    model, chunks = FakeModel(), [chunk(length) for length in (10, 45, 11, 200, 50, 12)]
    assert Batcher(model, 100).run(chunks) == [classes_of(each) for each in chunks]
    assert model.batches == [[10, 11, 12], [45, 50], [200]]


def test_pages_that_arrive_during_a_batch_share_the_next_and_none_is_computed_twice():
    model, running, queued = FakeModel(), threading.Event(), threading.Semaphore(0)

    def blocking_model(chunks):
        if not running.is_set():
            running.set()
            for _ in range(5):
                assert queued.acquire(timeout=30)
        return model(chunks)

    batcher = Batcher(blocking_model, 100)
    submit = batcher._executor.submit
    batcher._executor.submit = lambda work: (submit(work), queued.release())
    with ThreadPoolExecutor(5) as callers:
        first = callers.submit(batcher.run, [chunk(9)])
        assert running.wait(30)
        pages = [[chunk(5)], [chunk(6)], [chunk(6)], [chunk(9)]]
        assert list(callers.map(batcher.run, pages)) == [[classes_of(*page)] for page in pages]
    assert first.result() == [classes_of(chunk(9))]
    assert [sorted(batch) for batch in model.batches] == [[9], [5, 6]]


def test_the_batch_limit_is_halved_until_a_batch_fits_and_then_kept():
    model, chunks = FakeModel(max_tokens=25), [chunk(10, token) for token in range(8)]
    assert Batcher(model, 100).run(chunks) == [classes_of(each) for each in chunks]
    assert [len(batch) for batch in model.batches] == [8, 4, 2, 2, 2, 2]


def test_a_chunk_that_never_fits_fails_only_its_own_page():
    batcher = Batcher(FakeModel(max_tokens=25), 100)
    with pytest.raises(MemoryError):
        batcher.run([chunk(30), chunk(5)])
    assert batcher.run([chunk(5)]) == [classes_of(chunk(5))]


def test_every_caller_gets_its_own_results():
    rng = random.Random(1)
    pages = [
        [chunk(rng.randint(1, 30), rng.randrange(4)) for _ in range(rng.randrange(5))]
        for _ in range(300)
    ]
    batcher = Batcher(FakeModel(max_tokens=40), 200)
    with ThreadPoolExecutor(12) as callers:
        answers = list(callers.map(batcher.run, pages))
    assert answers == [[classes_of(each) for each in page] for page in pages]
