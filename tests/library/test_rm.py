"""The rm command."""

import pytest

from pulpie_cli.commands.rm import rm
from pulpie_cli.core.errors import BadInput, LibraryError, Protected
from tests.crawler.sites import body, files, index_entries, pages, publish, run_crawl
from tests.loopback import Reply


@pytest.fixture(autouse=True)
def _pages(site):
    text = "# A\n\nSee [b](deep/b#top), `[b](deep/b.md)` and [home](/docs/).\n"
    site.pages["/docs/a"] = Reply(text, content_type="text/markdown")
    publish(site, ["a", "deep/b"])


@pytest.fixture
def out(site, tmp_path):
    run_crawl(site, tmp_path / "out")
    return tmp_path / "out"


def test_removing_a_page_updates_its_crawls_index_and_links(site, out, tmp_path):
    (removed,) = rm(site.url("/docs/deep/b"), directory=out)
    assert removed.path == out / "deep/b.md" and not (out / "deep").exists()
    assert index_entries(out) == ["home.md", "a.md"]
    assert f"[b]({site.url('/docs/deep/b#top')}), `[b](deep/b.md)`" in body(out / "a.md")
    assert not run_crawl(site, out, exclude="*/b", prune=True).summary.changed


def test_a_path_needs_no_directory(out, pulpie):
    assert pulpie("rm", "out/deep/b.md").stdout == f"removed {out / 'deep/b.md'}\n"
    assert index_entries(out) == ["home.md", "a.md"]


def test_a_dry_run_removes_nothing(out):
    before = files(out)
    assert len(rm(out, dry_run=True)) == 3
    assert files(out) == before


def test_a_whole_crawl_is_removed_with_its_index_and_manifest(out):
    (out / "notes.md").write_text("Mine.\n")
    rm(out)
    assert list(files(out)) == ["notes.md"]


def test_a_site_is_removed_from_the_global_library(site, home):
    run_crawl(site, None)
    rm(site.url("/docs/"))
    assert index_entries(home / f"library/127.0.0.1_{site.port}/docs") == ["a.md", "deep/b.md"]
    with pytest.raises(LibraryError, match="nothing of example"):
        rm(site="example.com")
    assert len(rm(site="127.0.0.1")) == 2
    assert list((home / "library").iterdir()) == []


def test_nothing_is_removed_if_any_page_is_refused(out, tmp_path):
    (out / "notes.md").write_text("Mine.\n")
    (out / "a.md").write_bytes((out / "a.md").read_bytes() + b"Mine too.\n")
    (tmp_path / "other").mkdir()
    before = files(out)
    with pytest.raises(Protected, match="not written by pulpie"):
        rm([out / "home.md", out / "notes.md"], force=True)
    with pytest.raises(Protected, match="edited"):
        rm([out / "home.md", out / "a.md"])
    with pytest.raises(BadInput, match="table of contents"):
        rm(out / "index.md")
    with pytest.raises(BadInput, match="is not in"):
        rm(out / "home.md", directory=tmp_path / "other")
    with pytest.raises(BadInput, match="No page"):
        rm(directory=out)
    assert files(out) == before
    rm(out / "a.md", force=True)
    assert pages(out) == {"home.md", "deep/b.md", "notes.md"}
