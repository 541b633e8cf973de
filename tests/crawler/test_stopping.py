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
from tests.crawler.sites import Crawled, linking, pages, publish, undated
from tests.loopback import page

NAMES = [f"p{number}" for number in range(12)]


@pytest.fixture
def gate(site):
    """A site whose page p6 answers only once the gate is set."""
    opened = threading.Event()
    site.pages |= {f"/docs/{name}": page(name, linking(*NAMES)) for name in NAMES}
    held = site.pages["/docs/p6"]
    site.pages["/docs/p6"] = lambda request: opened.wait(60) and held
    publish(site, NAMES)
    yield opened
    opened.set()


def clean_run(site, folder):
    Crawled(site, folder)
    return undated(folder)


def test_results_come_before_the_crawl_is_over(site, out, gate):
    run = crawl(site.url("/docs/"), directory=out)
    assert all(next(run).path.is_file() for _ in range(7))
    gate.set()
    assert run.summary.counts == {"added": 13}


def test_a_cancelled_call_keeps_what_it_has_and_the_next_goes_on(site, out, gate, tmp_path):
    cancel, seen = threading.Event(), []

    def progress(done, total):
        seen.append((done, total))
        if done == 7:
            cancel.set()

    call = {"directory": out, "seconds": 60}
    assert crawl(site.url("/docs/"), progress=progress, cancel=cancel, **call).summary.unfinished
    assert seen[-1] == (7, 13) and len(pages(out)) == 7 and (out / "index.md").exists()
    gate.set()
    assert not crawl(site.url("/docs/"), **call).summary.unfinished
    asked = Counter(site.paths)
    assert [asked[path] for path in ("/docs/", "/sitemap.xml", "/docs/p0", "/docs/p5")] == [1] * 4
    assert undated(out) == clean_run(site, tmp_path / "clean")


def test_a_finished_call_is_not_remembered(site, out):
    publish(site, ["a"])
    Crawled(site, out, seconds=60)
    site.pages["/docs/a"] = page("About a", "<p>And now there is a little more to say.</p>")
    assert Crawled(site, out, seconds=60).statuses["/docs/a"] == "updated"


def test_a_page_that_never_answers_does_not_use_up_every_call(site, out, gate):
    fetch = FetchOptions(timeout=0.3, retries=1000)
    calls = (Crawled(site, out, seconds=1, fetch=fetch) for _ in range(20))
    last = next(call for call in calls if not call.summary.unfinished)
    assert last.statuses["/docs/p6"] == "failed"


def test_time_can_run_out_before_the_first_page(site, out, gate):
    assert Crawled(site, out, "/docs/p6", seconds=0.1).summary.unfinished
    assert not out.exists()


@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_the_run_after_a_kill_gives_a_clean_runs_folder(site, out, gate, tmp_path, stop, status):
    command = [sys.executable, "-m", "pulpie_cli", "crawl", site.url("/docs/"), "-d", out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        for _ in range(7):
            assert process.stdout.readline().startswith(b"added")
        process.send_signal(signal.Signals[stop])
        assert (process.wait(20), process.stderr.read()) == (status, b"")
    assert [file.is_edited for file in Folder(out).pages()] == [False] * 7
    (out / ".pulpie-0123456789abcdef.tmp").write_text("half a file")
    gate.set()
    # A page that the killed run wrote is the crawl's own, though no manifest lists it yet.
    del site.pages["/docs/p0"]
    site.pages |= {f"/docs/{name}": page(name) for name in NAMES[1:]}
    publish(site, NAMES[1:])
    Crawled(site, out, prune=True)
    assert undated(out) == clean_run(site, tmp_path / "clean")


def test_runs_on_one_folder_take_turns(site, out, gate, tmp_path):
    with ThreadPoolExecutor() as threads:
        runs = [threads.submit(Crawled, site, out) for _ in range(3)]
        while "/docs/p6" not in site.paths:
            time.sleep(0.01)
        gate.set()
    counts = sorted(tuple(run.result().summary.counts.items()) for run in runs)
    assert counts == [(("added", 13),), (("unchanged", 13),), (("unchanged", 13),)]
    assert undated(out) == clean_run(site, tmp_path / "clean")


def test_a_script_with_no_main_guard_crawls_on_every_core(site, out, tmp_path):
    publish(site, [f"p{number}" for number in range(90)])
    script = tmp_path / "script.py"
    script.write_text(
        "from pulpie_cli.commands.crawl import crawl\n"
        f"print(crawl({site.url('/docs/')!r}, directory={str(out)!r}).summary.counts)\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "{'added': 91}\n"


@pytest.mark.parametrize("kind", [WorkerDied, ModelUnavailable])
def test_a_page_that_this_machine_loses_fails_the_run(site, out, monkeypatch, kind):
    run = LazyPool.run

    def run_but_one(pool, task, *, size, name):
        if name.endswith("/a"):
            raise kind("It is gone.", remedy="Try again.")
        return run(pool, task, size=size, name=name)

    monkeypatch.setattr(LazyPool, "run", run_but_one)
    publish(site, ["a", "b"])
    summary = Crawled(site, out).summary
    assert (summary.counts, len(summary.errors)) == ({"added": 2, "failed": 1}, 1)
