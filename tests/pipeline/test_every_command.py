"""Every command and MCP tool goes through one pipeline, and so has the same safeguards."""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from functools import partial
from time import sleep

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client

from mcp_adapter.server import build_server
from pulpie_cli import (
    Cancelled,
    CrawlOptions,
    ExtractOptions,
    FetchOptions,
    Isolation,
    PulpieError,
    crawl,
    get,
    save,
)
from pulpie_cli.pipeline import runtime
from tests.crawler.sites import files
from tests.loopback import Reply, page, redirect
from tests.readers.pdf.builder import pdf, text
from tests.web.apps import app

FUNCTIONS = ["get", "save", "crawl"]
TOOLS = ["fetch_markdown", "save_markdown", "crawl_docs"]
SAVING = ["save", "crawl", "save_markdown", "crawl_docs"]

REPORT = Reply(pdf([text(72, 700, "The quarterly report.")]), content_type="application/pdf")
MAINTENANCE = "<title>Maintenance</title><p>We will be back shortly.</p>"
CHALLENGE = "<title>Just a moment...</title><p>Checking your browser.</p>"


class Commands:
    """Runs a Python function or an MCP tool by name, all under one Isolation."""

    def __init__(self, stack, folder, isolation):
        self.folder, self.isolation = folder, stack.enter_context(closing(isolation))
        # With one call at a time, a call can start only when the work of the last has ended.
        server = build_server(FetchOptions(), ExtractOptions(), isolation=isolation, at_once=1)
        self._portal = stack.enter_context(start_blocking_portal())
        self._client = stack.enter_context(self._portal.wrap_async_context_manager(Client(server)))

    def start_tool(self, name, url, **arguments):
        if name != "fetch_markdown":
            arguments["directory"] = str(self.folder)
        call = partial(self._client.call_tool, name, {"url": url, **arguments})
        return self._portal.start_task_soon(call)

    def error_of(self, name, url, cancel=None, **arguments):
        """Run a command, and return its error message; nothing if it succeeded."""
        if name in TOOLS:
            result = self.start_tool(name, url, **arguments).result(60)
            return result.content[0].text if result.is_error else ""
        control = {"isolation": self.isolation, "cancel": cancel}
        try:
            if name == "get":
                get(url, **control)
            elif name == "save":
                save(url, directory=self.folder, **control)
            elif crawl(url, directory=self.folder, **control).summary.unfinished:
                raise Cancelled
        except PulpieError as error:
            return str(error)
        return ""


@pytest.fixture
def open_commands(site, tmp_path):
    with ExitStack() as stack:
        yield lambda **limits: Commands(stack, tmp_path / "out", Isolation(**limits))


@pytest.fixture
def commands(open_commands):
    return open_commands()


@pytest.mark.parametrize("name", FUNCTIONS + TOOLS)
@pytest.mark.parametrize(
    ("response", "message"),
    [(redirect("/login?next=/guide"), "login"), (CHALLENGE, "bot check")],
    ids=["login", "challenge"],
)
def test_an_interstitial_is_not_taken_for_the_page(site, commands, name, response, message):
    site.pages = {"/guide": response, "/login": "<title>Welcome</title><p>Who are you?</p>"}
    assert message in commands.error_of(name, site.url("/guide"))
    assert files(commands.folder) == {}


@pytest.mark.parametrize("name", SAVING)
def test_a_maintenance_page_does_not_replace_the_saved_copy(site, commands, name):
    site.pages["/guide"] = page("Guide")
    assert commands.error_of(name, site.url("/guide")) == ""
    before = files(commands.folder)
    site.pages["/guide"] = MAINTENANCE
    assert "its saved copy is kept" in commands.error_of(name, site.url("/guide"))
    assert files(commands.folder) == before != {}


def test_save_exits_with_an_error_for_a_maintenance_page_unless_forced(site, pulpie, tmp_path):
    run = partial(pulpie, "save", site.url("/guide"), "-d", ".")
    site.pages["/guide"] = page("Guide")
    assert run().returncode == 0
    site.pages["/guide"] = MAINTENANCE
    refused = run()
    assert refused.returncode == 2 and "--force" in refused.stderr
    assert "back shortly" not in (tmp_path / "guide.md").read_text()
    assert run("--force").returncode == 0
    assert "back shortly" in (tmp_path / "guide.md").read_text()


def test_a_forced_crawl_accepts_the_change(site, tmp_path):
    for site.pages["/guide"] in (page("Guide"), MAINTENANCE):
        run = crawl(site.url("/guide"), directory=tmp_path, options=CrawlOptions(force=True))
        assert not run.summary.errors
    assert run.summary.counts == {"updated": 1}


@pytest.mark.parametrize("name", FUNCTIONS + TOOLS)
def test_the_same_bytes_are_converted_once(site, commands, name, monkeypatch):
    reads, run_reader = [], runtime.Runtime.run_reader
    monkeypatch.setattr(
        runtime.Runtime, "run_reader", lambda *args: reads.append(None) or run_reader(*args)
    )
    site.pages["/report.pdf"] = REPORT
    url = site.url("/report.pdf")
    next_window = {"offset": 4} if name == "fetch_markdown" else {}
    assert commands.error_of(name, url) == commands.error_of(name, url, **next_window) == ""
    assert len(reads) == 1
    revised = pdf([text(72, 700, "The revised report.")])
    site.pages["/report.pdf"] = Reply(revised, content_type="application/pdf")
    assert commands.error_of(name, url) == ""
    assert len(reads) == 2


@pytest.mark.parametrize("name", FUNCTIONS + TOOLS)
@pytest.mark.parametrize(
    "reply", [REPORT, page("Long", "<p>More.</p>" * 50_000)], ids=["PDF", "HTML"]
)
def test_long_work_is_done_in_a_worker_that_can_be_killed(site, open_commands, name, reply):
    site.pages["/report"] = reply
    error = open_commands(max_seconds=0.001).error_of(name, site.url("/report"))
    assert "was not read within 0.001 s" in error


@pytest.mark.parametrize("name", FUNCTIONS + TOOLS)
def test_a_page_that_needs_a_browser_waits_for_a_free_one(site, commands, name):
    slots = commands.isolation.browser_slots = threading.Semaphore(0)
    site.pages["/app"] = app(f"show({page('Rendered')!r})")
    with ThreadPoolExecutor(1) as caller:
        call = caller.submit(commands.error_of, name, site.url("/app"))
        is_waiting = not wait([call], timeout=1).done
        slots.release()
    assert is_waiting
    assert call.result() == ""
    assert slots.acquire(blocking=False)


@pytest.fixture(params=["request", "reader", "browser"])
def stuck(request, site, commands, monkeypatch):
    """Make /stuck hang at one step. The event is set when a call has got that far."""
    reached, release = threading.Event(), threading.Event()
    if request.param == "request":
        site.pages["/stuck"] = lambda _: reached.set() or (release.wait(600) and None)
    elif request.param == "reader":
        site.pages["/stuck"], run = REPORT, commands.isolation.run
        monkeypatch.setattr(
            commands.isolation,
            "run",
            lambda _, *args, **named: reached.set() or run(partial(sleep, 600), *args, **named),
        )
    else:
        script = "fetch('/data').then(() => show('<p>Late</p>'))"
        site.pages["/stuck"] = app(script)
        site.pages["/data"] = lambda _: reached.set() or (release.wait(600) and None)
    yield reached
    release.set()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_cancelled_function_stops_its_work(site, commands, stuck, name):
    cancel = threading.Event()
    with ThreadPoolExecutor(1) as caller:
        call = caller.submit(commands.error_of, name, site.url("/stuck"), cancel)
        assert stuck.wait(60)
        cancel.set()
        assert call.result(20) == str(Cancelled())
    assert files(commands.folder) == {}


@pytest.mark.parametrize("name", TOOLS)
def test_a_cancelled_tool_call_stops_its_work(site, commands, stuck, name):
    site.pages["/guide"] = page("Guide")
    call = commands.start_tool(name, site.url("/stuck"))
    assert stuck.wait(60)
    call.cancel()
    with pytest.raises(CancelledError):
        call.result()
    assert not commands.start_tool("fetch_markdown", site.url("/guide")).result(20).is_error
    assert files(commands.folder) == {}
