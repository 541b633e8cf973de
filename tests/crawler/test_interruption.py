"""Crawls that are cancelled, time out, are killed or run at once, and how they resume."""

import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from pulpie_cli.commands.crawl import crawl
from pulpie_cli.core.errors import ModelUnavailable
from pulpie_cli.core.pool import LazyPool, WorkerDied
from pulpie_cli.library.folder import Folder
from pulpie_cli.web.options import FetchOptions
from tests.crawler.sites import link_paragraphs, pages, publish, run_crawl, undated_files
from tests.loopback import Reply, page

NAMES = [f"p{number}" for number in range(12)]


@pytest.fixture
def release(site):
    """Publish a site, and return the event that its page p6 waits for before it answers."""
    event = threading.Event()
    site.pages |= {f"/docs/{name}": page(name, link_paragraphs(*NAMES)) for name in NAMES}
    blocked_page = site.pages["/docs/p6"]
    site.pages["/docs/p6"] = lambda request: event.wait(60) and blocked_page
    publish(site, NAMES)
    yield event
    event.set()


def clean_crawl_files(site, folder):
    run_crawl(site, folder)
    return undated_files(folder)


def test_results_stream_before_the_crawl_ends(site, out, release):
    run = crawl(site.url("/docs/"), directory=out)
    assert all(next(run).path.is_file() for _ in range(7))
    release.set()
    assert run.summary.counts == {"added": 13}


def test_a_cancelled_crawl_keeps_its_pages_and_the_next_resumes(site, out, release, tmp_path):
    cancel, seen = threading.Event(), []

    def progress(done, total):
        seen.append((done, total))
        if done == 7:
            cancel.set()

    call = {"directory": out, "seconds": 60}
    assert crawl(site.url("/docs/"), progress=progress, cancel=cancel, **call).summary.unfinished
    assert seen[-1] == (7, 13) and len(pages(out)) == 7 and (out / "index.md").exists()
    release.set()
    assert not crawl(site.url("/docs/"), **call).summary.unfinished
    request_counts = Counter(site.paths)
    assert [
        request_counts[path] for path in ("/docs/", "/sitemap.xml", "/docs/p0", "/docs/p5")
    ] == [1] * 4
    assert undated_files(out) == clean_crawl_files(site, tmp_path / "clean")


def test_a_finished_crawl_leaves_no_checkpoint(site, out):
    publish(site, ["a"])
    run_crawl(site, out, seconds=60)
    site.pages["/docs/a"] = page("About a", "<p>And now there is a little more to say.</p>")
    assert run_crawl(site, out, seconds=60).statuses["/docs/a"] == "updated"


def test_a_page_that_never_answers_fails_after_a_few_resumes(site, out, release):
    fetch = FetchOptions(timeout=0.3, retries=1000)
    calls = (run_crawl(site, out, seconds=1, fetch=fetch) for _ in range(20))
    last = next(call for call in calls if not call.summary.unfinished)
    assert last.statuses["/docs/p6"] == "failed"


def test_time_can_run_out_before_the_first_page(site, out, release):
    assert run_crawl(site, out, "/docs/p6", seconds=0.1).summary.unfinished
    assert not out.exists()


@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_the_run_after_a_kill_matches_a_clean_run(site, out, release, tmp_path, stop, status):
    command = [sys.executable, "-m", "pulpie_cli", "crawl", site.url("/docs/"), "-d", out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        for _ in range(7):
            assert process.stdout.readline().startswith(b"added")
        process.send_signal(signal.Signals[stop])
        assert (process.wait(20), process.stderr.read()) == (status, b"")
    assert [file.is_edited for file in Folder(out).pages()] == [False] * 7
    (out / ".pulpie-0123456789abcdef.tmp").write_text("half a file")
    release.set()
    # A page that the killed run wrote belongs to the crawl, though no manifest lists it yet.
    del site.pages["/docs/p0"]
    site.pages |= {f"/docs/{name}": page(name, link_paragraphs(*NAMES[1:])) for name in NAMES[1:]}
    publish(site, NAMES[1:])
    run_crawl(site, out, prune=True)
    assert undated_files(out) == clean_crawl_files(site, tmp_path / "clean")


def test_concurrent_crawls_of_one_folder_are_serialized(site, out, release, tmp_path):
    with ThreadPoolExecutor() as threads:
        runs = [threads.submit(run_crawl, site, out) for _ in range(3)]
        while "/docs/p6" not in site.paths:
            time.sleep(0.01)
        release.set()
    counts = sorted(tuple(run.result().summary.counts.items()) for run in runs)
    assert counts == [(("added", 13),), (("unchanged", 13),), (("unchanged", 13),)]
    assert undated_files(out) == clean_crawl_files(site, tmp_path / "clean")


def test_a_script_with_no_main_guard_crawls_on_every_core(site, out, tmp_path):
    publish(site, [f"p{number}" for number in range(90)])
    script = tmp_path / "script.py"
    script.write_text(
        "from pulpie_cli.commands.crawl import crawl\n"
        f"print(crawl({site.url('/docs/')!r}, directory={str(out)!r}).summary.counts)\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "{'added': 91}\n"


@pytest.mark.parametrize("error_type", [WorkerDied, ModelUnavailable])
def test_a_local_failure_on_one_page_fails_the_run(site, out, monkeypatch, error_type):
    run = LazyPool.run

    def fail_one_page(pool, task, *, size, name):
        if name.endswith("/a"):
            raise error_type("It is gone.", remedy="Try again.")
        return run(pool, task, size=size, name=name)

    monkeypatch.setattr(LazyPool, "run", fail_one_page)
    publish(site, ["a", "b"])
    summary = run_crawl(site, out).summary
    assert (summary.counts, len(summary.errors)) == ({"added": 2, "failed": 1}, 1)


def test_a_resumed_crawl_does_not_undo_a_later_one(site, out, release):
    assert run_crawl(site, out, seconds=1).summary.unfinished
    release.set()
    site.pages["/docs/p0"] = page("p0", link_paragraphs(*NAMES) + "<p>This is new.</p>")
    run_crawl(site, out)
    assert not run_crawl(site, out, seconds=60).summary.changed


def test_a_page_that_outlasts_every_call_does_not_stall_the_crawl(site, out, release):
    calls = [run_crawl(site, out, seconds=1) for _ in range(4)]
    assert not calls[-1].summary.unfinished or not calls[-2].summary.unfinished
    assert len(pages(out)) == 12


def test_a_resumed_crawl_asks_again_for_a_page_that_was_unavailable(site, out, release):
    good, site.pages["/docs/p0"] = site.pages["/docs/p0"], Reply(status=503)
    assert run_crawl(site, out, seconds=1).statuses["/docs/p0"] == "failed"
    site.pages["/docs/p0"] = good
    release.set()
    assert run_crawl(site, out, seconds=60).statuses["/docs/p0"] == "added"
