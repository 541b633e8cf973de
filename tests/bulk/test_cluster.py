"""`get --cluster`, with a real Dask scheduler and worker processes on loopback."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from distributed import Client

from pulpie_cli import (
    BadInput,
    BulkOptions,
    ConnectionFailed,
    FetchOptions,
    FormatOptions,
    Refused,
    get_into,
    get_shards,
)
from tests.bulk.corpus import warc_of

pytestmark = pytest.mark.xdist_group("cluster")


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"tcp://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def run_dask(folder, *arguments):
    command = [sys.executable, "-m", "dask", *arguments, "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def run_worker(folder, address):
    flags = ["--nthreads", "1", "--no-nanny", "--local-directory", str(folder)]
    return run_dask(folder, "worker", address, "--host", "127.0.0.1", *flags)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, address = tmp_path_factory.mktemp("dask"), free_address()
    with run_dask(folder, "scheduler", "--host", address), run_worker(folder, address):
        yield address


def write_shards(folder, count, pages):
    (folder / "in").mkdir()
    for shard in range(count):
        numbers = range(shard * pages, (shard + 1) * pages)
        (folder / f"in/{shard}.warc.gz").write_bytes(warc_of(numbers))
    return str(folder / "in")


def test_the_command_writes_what_get_does_and_resumes(cluster, pulpie, tmp_path):
    write_shards(tmp_path, 2, 3)
    (tmp_path / "in/cut.warc.gz").write_bytes(warc_of(range(3))[:-200])
    (tmp_path / "in/0.warc.gz.cdx").write_text("An index, as crawlers keep beside an archive.")
    arguments = ["get", "in", "--cluster", cluster, "-o", "out"]
    first = pulpie(*arguments)
    assert (first.returncode, first.stdout.count(": 3 converted, 0 skipped, 0 failed")) == (2, 2)
    assert "cut.warc.gz is cut short" in first.stderr
    local = tmp_path / "local.jsonl"
    list(get_into([tmp_path / "in/0.warc.gz"], local, format=FormatOptions(format="json")))
    assert next((tmp_path / "out").glob("0-*.jsonl")).read_text() == local.read_text()

    (tmp_path / "in/cut.warc.gz").write_bytes(warc_of(range(3)))
    second = pulpie(*arguments, "--json")
    statuses = sorted(json.loads(line)["status"] for line in second.stdout.splitlines())
    assert (second.returncode, statuses) == (0, ["added", "unchanged", "unchanged"])
    with pytest.raises(BadInput, match="other options"):
        list(get_shards([], str(tmp_path / "out"), cluster=cluster, bulk=BulkOptions(lang=("en",))))


def test_a_killed_worker_loses_and_repeats_nothing(cluster, tmp_path):
    source, out = write_shards(tmp_path, 6, 60), tmp_path / "out"
    with run_worker(tmp_path, cluster) as extra_worker, ThreadPoolExecutor() as threads:
        with Client(cluster, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        run = threads.submit(list, get_shards([source], str(out), cluster=cluster))
        # Wait for a partial file from each worker, so that both are in the middle of a shard.
        while len(list(out.glob(".*.partial"))) < 2:
            assert not run.done(), run.result()
            time.sleep(0.005)
        extra_worker.kill()
        assert len(run.result(120)) == 6
    rows = [
        json.loads(line) for file in out.glob("*.jsonl") for line in file.read_text().splitlines()
    ]
    assert sorted(row["title"] for row in rows) == sorted(f"Page {n}" for n in range(360))
    assert [file.name for file in out.glob(".*")] == [".pulpie-job"]


def test_a_scheduler_that_dies_is_reported_in_one_line(tmp_path):
    address, source = free_address(), write_shards(tmp_path, 1, 1)
    command = [sys.executable, "-m", "pulpie_cli", "get", source, "--cluster", address, "-o", "out"]
    with (
        run_dask(tmp_path, "scheduler", "--host", address) as scheduler,
        subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process,
    ):
        assert process.stderr.readline().startswith("Waiting for a worker")
        scheduler.kill()
        (line,) = process.stderr
        assert (process.wait(), line[:31]) == (2, "error: The scheduler went away.")


def test_an_http_url_does_not_bypass_the_address_guard(cluster, tmp_path, site):
    for url in (site.url("/a.warc.gz"), f"simplecache::{site.url('/a.warc.gz')}"):
        guarded = {"cluster": cluster, "fetch": FetchOptions(allow_private=False)}
        (failed,) = get_shards([url], str(tmp_path), **guarded)
        assert "without the address guard" in failed.error
        with pytest.raises(Refused):
            list(get_shards([], url, **guarded))
    assert site.requests == []


def test_an_unreachable_scheduler_raises_connection_failed(tmp_path):
    with pytest.raises(ConnectionFailed, match="dask scheduler"):
        list(get_shards([], str(tmp_path), cluster=free_address(), fetch=FetchOptions(timeout=0.3)))
