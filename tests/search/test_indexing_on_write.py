"""`crawl`, `sync` and `add` leave an index behind, unless that would be out of proportion."""

import threading

import pytest
from filelock import FileLock

from pulpie_cli import add, crawl, grep, sync
from pulpie_cli.commands import indexing
from pulpie_cli.commands.sync import SyncOptions
from pulpie_cli.search.index import store, writer
from pulpie_cli.sources.crawl.options import CrawlOptions

pytestmark = pytest.mark.usefixtures("trusted_mtimes")


@pytest.fixture(autouse=True)
def _index_small_folders(monkeypatch):
    monkeypatch.setattr(indexing, "_MIN_FOLDER_BYTES", 0)


@pytest.fixture
def url(site):
    site.pages["/docs/"] = "<h1>Home</h1><p>All about fruit, such as <a href='a'>these</a>.</p>"
    site.pages["/docs/a"] = "<h1>Orchard</h1><p>Apples grow on trees, and ripen in autumn.</p>"
    return site.url("/docs/")


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """A project's own folder of Markdown, with the project as the working folder."""
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "notes").mkdir()
    for name in "abcde":
        (path / f"{name}.md").write_text(f"# {name}\n\nApples of kind {name}.\n")
    return path


def search(query, directory=None):
    """Return the files of the hits, and whether the search had to read any page first."""
    read = []
    found = grep(query, directory=directory, progress=lambda done, total: read.append(total))
    return sorted(hit.path.name for hit in found.hits), bool(read)


@pytest.mark.parametrize("is_global", [False, True])
def test_a_crawl_is_indexed_and_later_edits_are_still_seen(is_global, url, folder):
    directory = None if is_global else folder
    saved = crawl(url, directory=directory).summary.directory
    assert search("apples", directory) == (["a.md"], False)
    (saved / "a.md").write_text("# Orchard\n\nPears.\n")
    assert search("pears", directory) == (["a.md"], True)


def test_add_starts_an_index_and_sync_updates_it(notes):
    list(add("./notes"))
    assert search("apples") == ([f"{name}.md" for name in "abcde"], False)
    (notes / "a.md").write_text("# a\n\nPears.\n")
    list(sync())
    assert search("pears") == (["a.md"], False)


def test_a_small_sync_or_a_check_starts_no_index(notes):
    list(add("./notes"))
    store.delete_database(*store.index_files())
    list(sync())
    (notes / "a.md").write_text("# a\n\nPears.\n")
    list(sync(options=SyncOptions(check=True)))
    list(sync())
    assert store.index_files() == []
    assert search("pears") == (["a.md"], True)


@pytest.mark.parametrize("option", ["dry_run", "no_index"])
def test_a_crawl_can_leave_the_index_alone(option, url, folder):
    assert crawl(url, directory=folder, options=CrawlOptions(**{option: True})).summary.changed
    assert not store.index_dir().exists()


def test_a_crawl_needs_no_place_for_an_index(url, folder):
    store.index_dir().parent.mkdir(parents=True, exist_ok=True)
    store.index_dir().write_text("in the way")
    assert crawl(url, directory=folder).summary.counts == {"added": 2}


def test_a_crawl_does_not_wait_for_another_indexer(url, folder):
    store.make_private_folder(store.index_dir())
    with FileLock(store.index_file(folder).with_suffix(".lock")):
        assert crawl(url, directory=folder).summary.counts == {"added": 2}
    assert search("apples", folder) == (["a.md"], True)


def test_cancelling_stops_the_indexing_and_a_search_completes_it(notes, monkeypatch):
    list(add("./notes"))
    monkeypatch.setattr(writer, "_PAGES_PER_COMMIT", 2)
    for file in notes.iterdir():
        file.write_text(f"# {file.stem}\n\nPears of kind {file.stem}.\n")
    (summary,) = sync(options=SyncOptions(no_index=True)).summary
    cancel = threading.Event()
    cancel.set()
    indexing.index_written_pages(summary, CrawlOptions(), cancel)
    assert search("pears") == ([f"{name}.md" for name in "abcde"], True)
