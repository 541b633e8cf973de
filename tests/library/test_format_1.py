"""Libraries from the first release must stay usable. Never regenerate tests/fixtures/format-1."""

import json
import shutil
from pathlib import Path

import pytest

from pulpie_cli.commands.cat import cat
from pulpie_cli.commands.crawl import crawl
from pulpie_cli.commands.grep import grep
from pulpie_cli.commands.ls import ls
from pulpie_cli.commands.rm import rm
from pulpie_cli.commands.save import save
from pulpie_cli.commands.sync import sync
from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.web.transport.sockets import SocketFactory
from tests.crawler.sites import files
from tests.loopback import Reply, redirect

SAMPLE = Path(__file__).parents[1] / "fixtures" / "format-1"
# The loopback site serves this origin as a proxy, so that the saved files contain no port.
ORIGIN = "http://docs.example.com"
TITLES = ['Café "menus"', "Guide", "House style", "Queues", "Queues, page 2"]


def publish(site):
    """Add the sample's pages, which are so simple that extraction changes do not affect them."""

    def page(title, *paragraphs):
        return f"<title>{title}</title><main><h1>{title}</h1>{''.join(paragraphs)}</main>"

    def link_paragraph(target, words):
        return f'<p>This guide says more of <a href="{target}">{words}</a>, with examples.</p>'

    pages = {
        "/guide/": page(
            "Guide",
            link_paragraph("api/queue.html#Queue.join", "joining"),
            link_paragraph("api/queue.html?page=2", "workers"),
            link_paragraph("caf%C3%A9", "menus"),
            link_paragraph("start", "starting"),
            link_paragraph("changelog", "changes"),
        ),
        "/guide/start": redirect(f"{ORIGIN}/guide/", 301),
        "/guide/api/queue.html": page(
            "Queues",
            '<h2 id="Queue.join">Waiting</h2><p>It blocks until every item is done.</p>',
            '<p><img src="/chart.svg" alt="Items over time"></p>',
            link_paragraph("../", "everything"),
        ),
        "/guide/api/queue.html?page=2": page(
            "Queues, page 2", link_paragraph("queue.html", "queues")
        ),
        "/guide/caf%C3%A9": page('Café "menus"', link_paragraph("/style", "style")),
        "/style": page("House style", link_paragraph("/elsewhere", "sentences")),
        "/chart.svg": Reply('<svg xmlns="http://www.w3.org/2000/svg"/>\n', 200, "image/svg+xml"),
    }
    site.pages = {ORIGIN + path: reply for path, reply in pages.items()}


def resolve_only_loopback(sockets, host, timeout):
    return [host] if host == "127.0.0.1" else []


@pytest.fixture
def sample(site, tmp_path, monkeypatch):
    publish(site)
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(SocketFactory, "resolve", resolve_only_loopback)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PULPIE_LIBRARY", str(tmp_path / "library"))
    monkeypatch.setenv("PULPIE_PROXY", site.origin)
    return tmp_path


def test_the_sample_is_listed_searched_and_read(sample):
    listed = ls()
    assert sorted(page.title for page in listed) == sorted(TITLES * 2)
    assert all(page.source.startswith(ORIGIN) and page.fetched for page in listed)
    assert all(cat(str(page.path)).markdown.startswith(f"# {page.title}\n") for page in listed)
    hits = grep("blocks until").hits
    assert [hit.source for hit in hits] == [f"{ORIGIN}/guide/api/queue.html#Queue.join"] * 2


def as_released(sample):
    pass


def with_crlf(sample):
    for name, data in files(sample).items():
        (sample / name).write_bytes(data.replace(b"\n", b"\r\n"))


def with_unknown_keys(sample):
    for page in sample.rglob("*.md"):
        page.write_bytes(page.read_bytes().replace(b"\nhash:", b"\nlater: [1]\nhash:"))
    for manifest in sample.rglob(".pulpie.json"):
        record = json.loads(manifest.read_bytes()) | {"later": 1, "written_by": "9.0"}
        record["pages"][0]["later"] = 1
        manifest.write_text(json.dumps(record))


CHECKOUTS = [as_released, with_crlf, with_unknown_keys]


@pytest.mark.parametrize("checkout", CHECKOUTS)
def test_a_refresh_changes_no_byte(sample, checkout):
    checkout(sample)
    before = files(sample)
    options = CrawlOptions(exclude=("*/changelog",), prune=True)
    summaries = [*sync().summary, crawl(f"{ORIGIN}/guide/", options=options).summary]
    assert [summary.counts["unchanged"] for summary in summaries] == [4, 1, 4]
    assert [summary.counts.get("skipped", 0) for summary in summaries] == [
        1,
        0,
        1,
    ]  # The changelog.
    assert save(f"{ORIGIN}/style").status == "unchanged"
    assert files(sample) == before


@pytest.mark.parametrize("checkout", CHECKOUTS)
def test_the_sample_is_removed_completely(sample, checkout):
    checkout(sample)
    assert len(rm(site="docs.example.com", force=checkout is with_unknown_keys)) == 2 * len(TITLES)
    assert list(files(sample)) == ["pulpie.yaml"]


def test_a_newer_format_can_be_read_but_not_changed(sample):
    manifest = sample / "docs" / "guide" / ".pulpie.json"
    manifest.write_text('{"format": 3, "files": {}}')
    before, message = files(sample), r"\.pulpie\.json .* newer pulpie, in format 3.* Upgrade"
    with pytest.raises(LibraryError, match=message):
        list(crawl(f"{ORIGIN}/guide/", directory=manifest.parent))
    with pytest.raises(LibraryError, match=message):
        rm(site="docs.example.com")
    assert "Upgrade pulpie." in sync().summary[0].errors[0]
    assert len(ls()) == 2 * len(TITLES) and files(sample) == before


@pytest.mark.parametrize("unknown_line", ["later: 1\n", "    later: 1\n"])
def test_a_newer_project_file_stops_sync_but_not_ls(sample, unknown_line):
    with (sample / "pulpie.yaml").open("a") as file:
        file.write(unknown_line)
    with pytest.raises(BadInput, match=r"line 12: `later`.* newer pulpie"):
        sync()
    assert len(ls()) == 2 * len(TITLES)


def test_a_page_with_an_unknown_kind_of_hash_is_kept(sample, site):
    page = sample / "docs" / "house-style.md"
    page.write_bytes(page.read_bytes().replace(b'hash: "', b'hash: "later:'))
    site.pages[f"{ORIGIN}/style"] = site.pages[f"{ORIGIN}/style"].replace("House", "Our")
    assert [result.status for result in sync("style")] == ["skipped"]
