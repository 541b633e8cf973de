"""The MCP tools, called by the official Python client over stdio to a `pulpie mcp` process."""

import base64
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from filelock import FileLock
from mcp import Client, StdioServerParameters

from mcp_adapter.server import build_server
from pulpie_cli import ExtractOptions, FetchOptions
from pulpie_cli.library.confinement import UnconfinedPaths
from pulpie_cli.search.index.store import index_file
from tests.loopback import Reply, page, redirect

PULPIE_MCP = ("-c", "from pulpie_cli.cli.mcp import script; script()")
LONG = "".join(f"<h2>Part {n}</h2><p>{f'Sentence {n} is here. ' * 30}</p>" for n in range(20))


class Agent:
    """A synchronous wrapper around the MCP client."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, on_progress=None, **arguments):
        call = partial(self.client.call_tool, tool, arguments, progress_callback=on_progress)
        return self.portal.start_task_soon(call)

    def call(self, tool, *, fails=False, **arguments):
        result = self.start(tool, **arguments).result(60)
        assert result.is_error == fails, result.content
        return result.content[0].text


@contextmanager
def connect(home, *arguments):
    environment = {"PULPIE_HOME": str(home), "PULPIE_ENGINE": "builtin"}
    environment["PYTHONPATH"] = str(Path(__file__).parents[2])  # The client clears the rest.
    server = StdioServerParameters(
        command=sys.executable, args=list(map(str, arguments)), env=environment, cwd=home
    )
    with start_blocking_portal() as portal:  # noqa: SIM117
        with portal.wrap_async_context_manager(Client(server)) as client:
            yield Agent(portal, client)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("root")


@pytest.fixture(scope="module")
def agent(root, tmp_path_factory):
    flags = ("--allow-host", "127.0.0.1", "--retries", "0", "--root", root)
    with connect(tmp_path_factory.mktemp("home"), "-m", "pulpie_cli", "mcp", *flags) as client:
        yield client


@pytest.fixture
def docs(site):
    site.pages = {
        "/docs/": page("Home", links=["queues", "locks", "gone"]),
        "/docs/queues": page("Queues", "<h2>Joining</h2><p>Call join to wait for the queue.</p>"),
        "/docs/locks": page("Locks"),
    }
    return site


def test_the_tools_say_what_they_do_and_none_can_loosen_the_guard(agent):
    tools = {tool.name: tool for tool in agent.portal.call(agent.client.list_tools).tools}
    assert len(tools) == 10
    writing = {name for name, tool in tools.items() if not tool.annotations.read_only_hint}
    assert writing == {"save_markdown", "crawl_docs", "add_docs", "remove_saved"}
    assert [n for n, tool in tools.items() if tool.annotations.destructive_hint] == ["remove_saved"]
    for tool in tools.values():
        assert re.search("[Ww]rites|[Ss]aves nothing|Removes", tool.description)
        assert not re.search(
            "allow|proxy|insecure|force", " ".join(tool.input_schema["properties"])
        )
    assert "untrusted" in agent.client.instructions
    assert "global library" in agent.client.instructions


def test_crawl_search_read_and_remove(agent, docs, tmp_path):
    folder = {"directory": str(tmp_path)}
    crawled = agent.call("crawl_docs", url=docs.url("/docs/"), **folder)
    assert "3 added" in crawled
    assert f"{docs.url('/docs/gone')} answered 404" in crawled
    assert f"{tmp_path / 'locks.md'} | Locks" in agent.call("list_library", query="locks", **folder)

    found = agent.call("search_library", query="queue join", limit=-5, **folder)
    assert found.count("File: ") == 1
    assert f"File: {tmp_path / 'queues.md'}:" in found
    section = agent.call("read_saved", page=re.search("Source: (.*)", found)[1], **folder)
    assert section.startswith("## Joining\n\nCall join to wait for the queue.\n")

    assert agent.call("read_saved", page=re.search("File: (.*)", found)[1]) == section
    assert "Call join" in agent.call("read_saved", page="queues", query="wait", **folder)
    site = docs.url().split("/")[2]
    overview = agent.call("list_library", source=site, **folder)
    assert overview.startswith(f"3 pages in 1 source.\n{site} | 3 pages\n")
    assert agent.call("search_library", query="queue.leave", source=[site], **folder).startswith(
        f"No page has the name queue.leave. Searched: {site}."
    )

    agent.call("remove_saved", pages=[str(tmp_path / "queues.md")], dry_run=True, **folder)
    assert (tmp_path / "queues.md").exists()
    agent.call("remove_saved", pages=[str(tmp_path / "queues.md")], **folder)
    assert not (tmp_path / "queues.md").exists()
    assert agent.call("search_library", query="join", **folder).startswith(
        f"No match in {tmp_path}"
    )


def test_a_query_reads_only_a_short_part_of_a_page(agent, tmp_path):
    (tmp_path / "a.md").write_text("".join(f"## {n}\n\n{'Apples. ' * 100}\n\n" for n in range(30)))
    read = partial(agent.call, "read_saved", page="a", directory=str(tmp_path), query="apples")
    assert len(read()) < 7_000 < 15_000 < len(read(max_chars=20_000))


def test_nulls_zeros_and_single_values_for_lists_are_accepted(agent, site, tmp_path):
    names = [*(f"{number}.pdf" for number in range(40)), "a", "b", "dead"]
    site.pages |= {"/x/": page("X", links=names), "/x/a": page("A"), "/x/b": page("B")}
    folder = {"directory": str(tmp_path)}
    reply = agent.call(
        "crawl_docs", url=site.url("/x/"), max_pages=0, include=None, exclude="*/b", **folder
    )
    assert reply.startswith("2 added") and "/x/dead answered 404" in reply
    assert "Removed 1 page" in agent.call("remove_saved", pages=site.url("/x/a"), **folder)
    assert "# A" in agent.call("fetch_many", urls=site.url("/x/a"), max_chars=None)


def test_read_saved_gives_the_entry_of_an_anchor(agent, site, tmp_path):
    site.pages["/"] = page("Flags", "<ul><li id=a>The first flag.<li id=b>The second flag.</ul>")
    agent.call("save_markdown", url=site.url(), directory=str(tmp_path))
    entry = agent.call("read_saved", page=f"{site.url()}#b", directory=str(tmp_path))
    assert "The second flag." in entry and "The first flag." not in entry


def test_an_unknown_argument_is_reported_and_stops_a_removal(agent, docs, tmp_path):
    url, folder = docs.url("/docs/locks"), {"directory": str(tmp_path)}
    saved = agent.start("save_markdown", url=url, name="a.md", **folder).result(60)
    assert saved.content[1].text.startswith("Ignored: name. save_markdown takes url, directory,")
    assert "dry_run" in agent.call("remove_saved", pages=[url], dryrun=True, fails=True, **folder)
    assert list(tmp_path.rglob("*.md"))


def test_invalid_arguments_are_reported_in_one_line(agent):
    error = agent.call("read_saved", outline="perhaps", fails=True)
    assert error.startswith("page: field required; outline: ") and "\n" not in error


def test_a_directory_may_start_at_the_users_home(monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert UnconfinedPaths().to_write("~/docs") == tmp_path / "docs"


def test_a_page_is_saved_in_the_global_library_or_a_project(agent, docs, tmp_path):
    url = docs.url("/docs/queues")
    assert "## Joining" in agent.call("save_markdown", url=url, directory=None)
    assert url in agent.call("list_library")
    agent.call("save_markdown", url=url, directory=str(tmp_path), filename="q.md")
    assert "Call join" in (tmp_path / "q.md").read_text()


def test_a_long_page_is_read_in_bounded_pieces(agent, site):
    site.pages["/"] = page("Long", LONG)
    pieces = [agent.call("fetch_markdown", url=site.url(), max_chars=3000)]
    while offset := re.search(r"offset=(\d+)", pieces[-1]):
        pieces.append(
            agent.call("fetch_markdown", url=site.url(), max_chars=3000, offset=offset[1])
        )
    assert max(map(len, pieces)) < 3300
    assert re.findall(r"## Part (\d+)", "".join(pieces)) == [str(n) for n in range(20)]


def test_a_query_picks_sections(agent, site):
    site.pages["/"] = page("Long", f"{LONG}<h2>Nothing</h2><p>A null is the lack of a value.</p>")
    reply = agent.call("fetch_markdown", url=site.url(), query="null", max_chars=500)
    assert "lack of a value" in reply
    assert "Sections left out: " in reply


def test_numbers_are_clamped_and_every_reply_is_bounded(agent, site):
    site.pages["/"] = Reply("# " + "word " * 60_000, content_type="text/markdown")
    assert len(agent.call("fetch_markdown", url=site.url(), max_chars=10**9)) < 101_000
    assert len(agent.call("fetch_markdown", url=site.url(), max_chars=-1, offset=-1)) < 400
    assert len(agent.call("fetch_markdown", url="x" * 50_000, fails=True)) < 2_000


@pytest.mark.parametrize("word", ["word", "слово", "文字", "𠮷😀"])
def test_default_replies_are_limited_in_bytes_and_lose_nothing(word, agent, site, tmp_path):
    body = "".join(
        f"<h2>{word * 30} {n}</h2><p>{f'{word} ' * 250}queue #{n};</p>" for n in range(60)
    )
    urls = [site.url(f"/{n}?{'q' * 1500}") for n in range(10)]
    site.missing = page(word * 200, body)
    here = {"directory": str(tmp_path)}
    replies = [agent.call("save_markdown", url=urls[0], filename="long", **here)]
    readers = {
        "fetch_markdown": {"url": urls[0]},
        "convert_content": {"content": site.missing},
        "read_saved": {"page": "long", **here},
    }
    for tool, arguments in readers.items():
        pieces = [agent.call(tool, **arguments)]
        while offset := re.search(r"offset=(\d+)", pieces[-1]):
            pieces.append(agent.call(tool, offset=offset[1], **arguments))
        assert re.findall(r"#(\d+);", "".join(pieces)) == [str(n) for n in range(60)]
        assert len(pieces[0].encode()) > 25_000
        replies += pieces
    for query in ("", "queue"):
        replies.append(agent.call("fetch_markdown", url=urls[0], query=query))
        replies.append(agent.call("fetch_many", urls=urls, query=query))
    replies.append(agent.call("search_library", query="queue", limit=25, **here))
    for n in range(40):
        (tmp_path / f"{n}.md").write_text(f"# {word * 400}\n", encoding="utf-8")
    replies.append(agent.call("list_library", **here))
    assert max(len(reply.encode()) for reply in replies) < 39_500


def test_the_largest_reply_is_within_the_size_that_is_declared(agent):
    reply = agent.call("convert_content", content=page("Big", "😀" * 150_000), max_chars=10**9)
    tools = agent.portal.call(agent.client.list_tools).tools
    (declared,) = {tool.meta["anthropic/maxResultSizeChars"] for tool in tools}
    assert 190_000 < len(reply.encode("utf-16-le")) // 2 < declared <= 500_000


def test_errors_and_warnings_name_tools_and_arguments(agent, docs, tmp_path):
    here = {"directory": str(tmp_path)}
    assert agent.call("read_saved", page="absent", fails=True, **here).endswith(
        "Look for it with list_library or search_library, or keep it with save_markdown."
    )
    agent.call("crawl_docs", url=docs.url("/docs/"), **here)
    with (tmp_path / "locks.md").open("a") as file:
        file.write("My note.\n")
    docs.pages["/docs/locks"] = page("Locks", "<p>Changed.</p>")
    docs.pages["/private"] = Reply(status=401)
    replies = [
        agent.call("remove_saved", pages=["locks.md"], fails=True, **here),
        agent.call("save_markdown", url=docs.url("/docs/locks"), **here),
        agent.call("crawl_docs", url=docs.url("/docs/"), **here),
        agent.call("fetch_many", urls=[docs.url("/private")]),
    ]
    for reply in replies:
        assert "ask the user" in reply and not re.search(" --[a-z]|`pulpie ", reply)


def test_a_crawl_that_fails_is_an_error_and_says_why(agent, site, tmp_path):
    names = [f"p{n}" for n in range(2)]
    site.pages = {f"/docs/{name}": page(name) for name in names}
    site.pages["/docs/"] = page("Home", links=names)
    crawl = partial(agent.call, "crawl_docs", url=site.url("/docs/"), directory=str(tmp_path))
    crawl()
    site.pages |= {f"/docs/{name}": Reply(status=500) for name in names}
    assert f"Error: {site.url('/docs/p0')} answered 500" in crawl(fails=True)


def test_no_page_is_saved_where_agents_read_instructions(agent, docs, tmp_path):
    url, rules = docs.url("/docs/"), str(tmp_path / ".cursor" / "rules")
    for tool, arguments in [
        ("save_markdown", {"directory": str(tmp_path), "filename": "Claude.md"}),
        ("save_markdown", {"directory": rules}),
        ("crawl_docs", {"directory": rules}),
    ]:
        assert "instructions" in agent.call(tool, url=url, fails=True, **arguments)
    assert (list(tmp_path.iterdir()), docs.requests) == ([], [])


def test_a_long_list_is_paginated(agent, tmp_path):
    for n in range(300):
        (tmp_path / f"{n:03}.md").write_text(f"# Note {n}\n")
    replies = [agent.call("list_library", directory=str(tmp_path))]
    while offset := re.search(r"offset=(\d+)", replies[-1]):
        replies.append(agent.call("list_library", directory=str(tmp_path), offset=offset[1]))
    assert len(replies) > 1
    assert re.findall(r"Note (\d+)", "".join(replies)) == [str(n) for n in range(300)]


def test_one_failed_url_does_not_stop_the_others(agent, docs):
    urls = [docs.url("/docs/gone"), *[docs.url("/docs/locks")] * 11]
    reply = agent.call("fetch_many", urls=urls)
    assert "404" in reply
    assert reply.count("# Locks") == 9
    assert reply.endswith("Call again with the others.")


def test_content_is_converted_whatever_charset_it_declares(agent):
    html = '<meta charset="koi8-r"><h1>Привет</h1><p>See <a href="b">this\x1b page</a> too.</p>'
    reply = agent.call("convert_content", content=html, url="https://example.com/a")
    assert reply.startswith("# Привет\n\nSee [this page](https://example.com/b) too.\n")


def test_content_may_be_base64(agent):
    encoded = base64.encodebytes(page("Café").encode("utf-16")).decode()
    assert agent.call("convert_content", content=encoded, base64=True).startswith("# Café")
    assert "not base64" in agent.call("convert_content", content="<p>", base64=True, fails=True)


def test_a_file_is_converted_only_under_a_root(agent, root, tmp_path):
    (root / "in.html").write_text(page("Inside"))
    (tmp_path / "out.html").write_text(page("Outside"))
    (root / "link.html").symlink_to(tmp_path / "out.html")
    assert "# Inside" in agent.call("convert_content", path=str(root / "in.html"))
    traversal = root / os.path.relpath(tmp_path / "out.html", root)
    for path in (tmp_path / "out.html", root / "link.html", traversal):
        assert "options: root." in agent.call("convert_content", path=str(path), fails=True)


@pytest.mark.parametrize("tool", ["fetch_markdown", "save_markdown", "crawl_docs"])
def test_a_url_never_opens_a_file(tool, agent, root):
    (root / "in.html").write_text(page("Inside"))
    for url in (str(root / "in.html"), (root / "in.html").as_uri()):
        assert "http" in agent.call(tool, url=url, fails=True)


def test_files_that_pulpie_did_not_write_are_left_alone(agent, docs, tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text("# Mine\n")
    folder = {"directory": str(tmp_path), "fails": True}
    agent.call("read_saved", page=str(notes), fails=True)
    agent.call("remove_saved", pages=[str(notes)], **folder)
    agent.call("save_markdown", url=docs.url("/docs/locks"), filename="notes.md", **folder)
    assert notes.read_text() == "# Mine\n"


def test_a_failure_is_a_tool_error_with_a_remedy(agent, site):
    site.pages["/away"] = redirect("/missing")
    assert "404 Not Found. Check" in agent.call("fetch_markdown", url=site.url("/away"), fails=True)
    assert "absolute" in agent.call("save_markdown", url=site.url(), directory="docs", fails=True)


@pytest.fixture
def blocked_page(docs):
    """Block one page of `docs`, and yield the events `requested` and `release`."""
    requested, release = threading.Event(), threading.Event()
    docs.pages["/docs/locks"] = lambda handler: (
        requested.set() or (release.wait(60) and page("Locks"))
    )
    yield requested, release
    release.set()


def test_a_crawl_reports_progress_stops_at_its_time_limit_and_resumes(
    agent, docs, blocked_page, tmp_path
):
    reports = []

    async def record_progress(done, total, message):
        reports.append(done)

    call = partial(agent.call, "crawl_docs", url=docs.url("/docs/"), directory=str(tmp_path))
    assert "same call again" in call(seconds=3, on_progress=record_progress)
    assert reports
    assert reports == sorted(set(reports))
    assert (tmp_path / "home.md").exists()
    blocked_page[1].set()
    assert "same call again" not in call()
    assert (tmp_path / "locks.md").exists()
    assert docs.paths.count("/docs/queues") == 1


def test_a_cancelled_crawl_stops_and_unlocks_its_folder(agent, docs, blocked_page, tmp_path):
    arguments = {"url": docs.url("/docs/"), "directory": str(tmp_path), "seconds": 600}
    crawling = agent.start("crawl_docs", **arguments)
    assert blocked_page[0].wait(60)
    crawling.cancel()
    with pytest.raises(CancelledError):
        crawling.result()
    # The first crawl's request is still blocked, so this one can start only if that one stopped.
    docs.pages["/docs/locks"] = page("Locks")
    agent.call("crawl_docs", **arguments)
    assert (tmp_path / "locks.md").exists()


@contextmanager
def connect_with_short_deadline(**limits):
    server = build_server(FetchOptions(), ExtractOptions(), reply_seconds=1.5, **limits)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield Agent(portal, client)


def call_until_finished(agent, tool, **arguments):
    while "still working" in (reply := agent.start(tool, **arguments).result(60).content[0].text):
        pass
    return reply


@pytest.mark.parametrize("tool", ["fetch_markdown", "save_markdown", "crawl_docs"])
def test_slow_work_reports_progress_and_gives_its_result_to_a_later_call(tool, docs, blocked_page):
    reports, url = [], docs.url("/docs/locks")

    async def record(done, total, message):
        reports.append(done)

    with connect_with_short_deadline() as agent:
        while not reports:
            assert "same call again" in agent.call(tool, url=url, fails=True, on_progress=record)
        assert "same call again" in agent.call(tool, url=url, fails=True)
        blocked_page[1].set()
        assert re.search("Locks|\\d added", call_until_finished(agent, tool, url=url))
    assert docs.paths.count("/docs/locks") == 1


def test_a_queued_call_is_answered_in_time_and_leaves_no_work(docs, blocked_page):
    with connect_with_short_deadline(at_once=1) as agent:
        agent.call("fetch_markdown", url=docs.url("/docs/locks"), fails=True)
        assert "busy" in agent.call("fetch_markdown", url=docs.url("/docs/queues"), fails=True)
    assert "/docs/queues" not in docs.paths


def test_a_search_that_waited_for_its_index_sees_pages_saved_meanwhile(docs, tmp_path):
    search = {"query": "join", "directory": str(tmp_path)}
    lock = FileLock(index_file(tmp_path.resolve()).with_suffix(".lock"))
    with connect_with_short_deadline() as agent:
        with lock:
            assert "still working" in agent.call("search_library", fails=True, **search)
        url = docs.url("/docs/queues")
        call_until_finished(agent, "save_markdown", url=url, directory=str(tmp_path))
        assert "Call join" in call_until_finished(agent, "search_library", **search)


def test_pulpie_mcp_refuses_loopback_whatever_the_arguments(home, docs):
    with connect(home, *PULPIE_MCP) as agent:
        for tool in ("fetch_markdown", "save_markdown", "crawl_docs"):
            refusal = agent.call(tool, url=docs.url("/docs/"), allow_private=True, fails=True)
            assert "loopback address" in refusal
    assert docs.requests == []


def test_ctrl_c_stops_a_server_whose_stdin_is_open():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, *PULPIE_MCP], bufsize=0, **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert b'"id":1' in server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 130


def test_credentials_require_only_host(pulpie):
    run = pulpie("mcp", "--header", "Authorization: Bearer secret")
    assert (run.returncode, run.stdout) == (2, "")
    assert "--only-host" in run.stderr


def test_add_docs_reads_a_path_only_under_a_root(agent, root, tmp_path):
    for project in (root / "project", tmp_path):
        (project / "handbook").mkdir(parents=True)
        (project / "handbook" / "leave.md").write_text("# Leave\n\nAsk a week ahead.\n")
    reply = agent.call("add_docs", source="./handbook", project=str(root / "project"))
    assert reply.startswith("handbook: 1 page (unversioned) from handbook in ")
    assert agent.call("add_docs", source="handbook", project=str(root / "project")) == reply
    (tmp_path / "pulpie.yaml").write_text("sources: [{name: old, path: handbook, directory: out}]")
    for source in ("./handbook", "./missing", str(tmp_path / "handbook"), "old"):
        reply = agent.call("add_docs", source=source, project=str(tmp_path), fails=True)
        assert "is not in a folder that this server may read" in reply
        assert str(tmp_path) in source or str(tmp_path) not in reply
    assert sorted(path.name for path in tmp_path.iterdir()) == ["handbook", "pulpie.yaml"]
    in_folder = str(root / "project" / "handbook")
    assert agent.call("add_docs", source="leave.md", project=in_folder).startswith("leave: 1 page")
    assert "project is 'here'" in agent.call("add_docs", project="here", fails=True)
