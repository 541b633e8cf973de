"""The library over HTTP and over MCP, which reach nothing outside it."""

import base64
import json
import re
import threading
from functools import partial

import pytest
import requests

from pulpie_cli.commands.save import save
from pulpie_cli.core.document import Content
from pulpie_cli.server import conversions
from tests.loopback import page
from tests.server.helpers import mcp_client


@pytest.fixture
def outside(home, tmp_path):
    """A page of pulpie's own that is not in the library, though links there lead to it."""
    path = save(Content(page("Private").encode(), "text/html"), directory=tmp_path).path
    (home / "library").mkdir()
    (home / "library" / "linked").symlink_to(tmp_path, target_is_directory=True)
    (home / "library" / "link.md").symlink_to(path)
    yield path
    assert list(tmp_path.iterdir()) == [path]


def test_save_list_search_read_and_remove(server, source, home):
    assert server.get("/api/library").json() == {"pages": [], "total": 0, "sites": []}
    saved = server.post("/api/library", url=source.url("/retries"))
    path = saved.json()["path"]
    assert saved.status_code == 201 and (home / "library" / path).is_file()
    assert server.post("/api/library", url=source.url("/retries")).json()["status"] == "unchanged"
    upload = server.post("/api/library", files={"file": ("../notes.md", "# Notes\n\nPears.\n")})
    assert upload.json()["path"] == "local/notes.md"

    listing = server.get("/api/library", limit=1, offset=1).json()
    assert (listing["total"], [entry["title"] for entry in listing["pages"]]) == (2, ["Notes"])
    assert server.get("/api/library", q="retries").json()["total"] == 1
    hit = server.get("/api/search", q="twice as long").json()["hits"][0]
    assert (hit["path"], hit["heading"]) == (path, "Retries > Backoff")
    assert server.get("/api/search", q="pears", site="127.0.0.1").json()["hits"] == []
    assert server.get("/api/search").status_code == 400

    assert server.get(f"/api/library/{path}").json()["markdown"].startswith("# Retries\n")
    assert server.call("DELETE", f"/api/library/{path}").json()["path"] == path
    assert server.get(f"/api/library/{path}").status_code == 404


def test_a_file_that_pulpie_did_not_write_is_not_removed(server, home):
    (home / "library").mkdir()
    (home / "library" / "mine.md").write_text("# Mine\n")
    assert server.call("DELETE", "/api/library/mine.md").status_code == 409
    assert (home / "library" / "mine.md").exists()


def test_no_path_leads_out_of_the_library(server, outside):
    climbing = "%2e%2e%2f" * 12 + str(outside).lstrip("/")
    for name in (outside, climbing, f"linked/{outside.name}", "link.md", "linked", "a%00b", ""):
        for method in ("GET", "DELETE"):
            assert server.call(method, f"/api/library/{name}").status_code == 404, name
        for method in ("GET", "POST") if name else ():
            assert server.call(method, f"/api/shares?path={name}").status_code == 404, name
    assert server.get("/api/search", q="private").json()["hits"] == []


def test_a_source_is_added_with_progress_and_searched_by_name(server, source, home):
    def answer_once_progress_is_read(_):
        has_progress.wait(60)
        return page("Last")

    has_progress = threading.Event()
    links = [f"p{number}" for number in range(40)]
    source.pages["/docs/"] = page("Docs", "<h2><code>shelf.put_item()</code></h2>Adds.", links)
    source.pages |= {f"/docs/{name}": page(name) for name in links}
    # No sample of pages, which is read before any progress, gets as far as this one.
    source.pages["/docs/p39"] = page("p39", links=["last"])
    source.pages["/docs/last"] = answer_once_progress_is_read
    query = {"source": source.url("/docs/"), "name": "shelf"}
    url = f"{server.origin}/api/sources"
    with requests.post(url, params=query, stream=True, timeout=60) as response:
        for record in map(json.loads, response.iter_lines()):
            if record.get("done"):
                has_progress.set()
    assert has_progress.is_set() and (record["name"], record["pages"]) == ("shelf", 42)

    server.post("/api/library", url=source.url("/retries"))
    assert server.get("/api/sources").json()["sources"][0]["source_name"] == "shelf"
    assert server.get("/api/library", source="shelf").json()["total"] == 42
    assert server.get("/api/search", q="backoff", source="shelf").json()["hits"] == []
    assert server.get("/api/search", q="backoff", source="other").status_code == 400
    missing = server.get("/api/search", q="shelf.put_items", source="shelf").json()["missing"]
    assert (missing["searched"], missing["nearest"]) == (["shelf"], ["shelf.put_item"])


def test_no_folder_of_the_server_is_added(server, outside, monkeypatch):
    monkeypatch.chdir(outside.parent)
    for text in (outside.parent, f" {outside}", ".", outside.name, outside.as_uri()):
        last_line = server.post("/api/sources", source=text).text.splitlines()[-1]
        assert "error" in json.loads(last_line), text
    assert server.get("/api/library").json()["total"] == 0


def test_only_the_latest_conversions_are_held(server, monkeypatch):
    def convert(title):
        return server.post("/api/conversions", data=page(title)).json()["id"]

    monkeypatch.setattr(conversions, "_MAX_COUNT", 2)
    read_again, forgotten = convert("First"), convert("Second")
    assert server.get(f"/api/conversions/{read_again}").json()["page"]["title"] == "First"
    convert("Third")
    assert server.post("/api/library", conversion=forgotten).status_code == 404
    assert server.post("/api/library", conversion=read_again, no_links=1).status_code == 400
    assert server.post("/api/library", conversion=read_again).json()["path"] == "local/first.md"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_works_over_http(server, source, home, mode):
    url = source.url("/retries")
    with mcp_client(server, mode=mode) as call:
        assert call("fetch_markdown", url=url).startswith("# Retries")
        table = base64.b64encode(b"fruit,price\npear,2\n").decode()
        assert "| pear |" in call(
            "convert_content", content=table, content_type="text/csv", base64=True
        )
        assert str(home / "library") in call("save_markdown", url=url)
        assert "twice as long" in call("search_library", query="backoff")
        assert call("read_saved", page=f"{url}#backoff").startswith("## Backoff")
        location = re.search("File: (.*)", call("search_library", query="backoff"))[1]
        assert call("read_saved", page=location).startswith("## Backoff")
        assert "Removed 1 page" in call("remove_saved", pages=[url.removeprefix("http://")])
        call("crawl_docs", url=url, directory="shelf")
        assert "2 pages" in call("list_library", directory=str(home / "library" / "shelf"))


def test_an_agent_over_http_reaches_nothing_outside_the_library(server, source, outside):
    url = source.url("/retries")
    with mcp_client(server) as call:
        refuse = partial(call, fails=True)
        for directory in (str(outside.parent), "..", "linked"):
            for tool, arguments in {
                "save_markdown": {"url": url},
                "crawl_docs": {"url": url},
                "list_library": {},
                "search_library": {"query": "private"},
                "read_saved": {"page": outside.name},
                "remove_saved": {"pages": [outside.name]},
            }.items():
                assert "outside" in refuse(tool, directory=directory, **arguments)
        for name in (str(outside), str(outside.parent), "link.md", f"linked/{outside.name}"):
            assert "outside" in refuse("read_saved", page=name)
            assert "outside" in refuse("remove_saved", pages=[name])
        refuse("convert_content", path=str(outside))
        refuse("fetch_markdown", url=outside.as_uri())
    assert not source.requests
