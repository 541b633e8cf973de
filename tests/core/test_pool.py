import os
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import psutil
import pytest

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import EmptyPage, PulpieError
from pulpie_cli.core.pool import LazyPool, LimitExceeded, ProcessPool, WorkerDied
from pulpie_cli.core.worker import ResourceLimits
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read

SPIN = partial(exec, "while True: pass", {})
GROW = "kept = []\nwhile not sleep(0.01): kept.append(b'x' * 10**6)"


@pytest.fixture
def pool():
    with LazyPool(2) as started:
        started.expect(1000)
        yield started


@pytest.fixture
def workers():
    with closing(ProcessPool(1)) as started:
        yield started


def test_workers_start_only_when_there_is_enough_to_read():
    with LazyPool(2) as pool:
        assert pool.run(os.getpid, size=1000) == os.getpid()
        assert pool.run(os.getpid, size=5_000_000) == os.getpid()
        assert pool.run(os.getpid, size=1000) != os.getpid()


def test_a_pool_of_one_stays_in_this_process():
    with LazyPool(1) as pool:
        pool.expect(1000)
        assert pool.run(threading.get_ident, size=1) == threading.get_ident()


def test_each_thread_gets_its_own_result(pool):
    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda number: pool.run(hex, number, size=1), range(200)))
    assert results == [hex(number) for number in range(200)]


def test_an_error_keeps_its_type_and_message(pool):
    resource = Resource("https://example.com/", b'<a href="/next"></a>', "text/html")
    with pytest.raises(EmptyPage, match="has no content"):
        pool.run(read, resource, ExtractOptions(), size=1)


def test_printing_in_a_worker_does_not_corrupt_its_reply(pool):
    assert pool.run(print, "noise", size=1) is None
    assert pool.run(os.write, 1, b"noise", size=1) == 5


def test_a_worker_that_dies_fails_only_its_own_task(pool):
    with pytest.raises(PulpieError, match="died"):
        pool.run(os._exit, 1, size=1)
    assert pool.run(hex, 1, size=1) == "0x1"


OVER_LIMIT = {
    "CPU time": (SPIN, ResourceLimits(cpu_seconds=0.1)),
    "time": (partial(time.sleep, 600), ResourceLimits(seconds=0.1)),
    "time in native code": (partial(sum, range(10**15)), ResourceLimits(seconds=0.1)),
    "memory": (partial(exec, GROW, {"sleep": time.sleep}), ResourceLimits(memory=1e7)),
}


@pytest.mark.parametrize("case", OVER_LIMIT)
def test_a_task_that_exceeds_its_limits_is_killed(workers, case):
    task, limits = OVER_LIMIT[case]
    with pytest.raises(LimitExceeded):
        workers.run(task, "first", limits)
    assert workers.run(partial(hex, 1), "second") == "0x1"


def test_sleeping_does_not_count_as_cpu_time(workers):
    assert workers.run(partial(time.sleep, 0.7), "idle", ResourceLimits(cpu_seconds=0.5)) is None


def test_a_crash_is_not_reported_as_an_exceeded_limit(workers):
    with pytest.raises(WorkerDied) as caught:
        workers.run(partial(os._exit, 1), "crash", ResourceLimits(cpu_seconds=60, seconds=600))
    assert caught.type is WorkerDied


def test_a_worker_is_reused_and_replaced_if_it_dies_while_idle(workers):
    child = workers.run(os.getpid, "first")
    assert workers.run(os.getpid, "second") == child != os.getpid()
    (started,) = workers._idle
    started._process.kill()
    started._process.wait()
    assert workers.run(os.getpid, "third") != child


def test_an_orphaned_worker_exits_during_a_task(workers):
    orphaned = "import os, time; os.getppid = lambda: -1; time.sleep(60)"
    with pytest.raises(WorkerDied):
        workers.run(partial(exec, orphaned, {}), "long")


def test_an_interrupted_tasks_reply_is_not_given_to_the_next(workers, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pickle, "load", interrupt)
        workers.run(partial(hex, 1), "first")
    assert workers.run(partial(hex, 2), "second") == "0x2"


def test_closing_ends_the_workers_and_starts_no_more(workers):
    child = psutil.Process(workers.run(os.getpid, "first"))
    workers.close()
    assert psutil.wait_procs([child], timeout=60)[1] == []
    with pytest.raises(WorkerDied, match="stopped"):
        workers.run(os.getpid, "second")
