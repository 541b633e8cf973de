"""Saving many pages, or a folder of them, in one run."""

import re

import pytest

from pulpie_cli import Content, save, save_many
from tests.bulk.corpus import article
from tests.loopback import page


def test_a_page_that_is_unchanged_gains_links_to_new_ones(site, tmp_path):
    site.pages["/8"] = article(8)
    site.pages["/0"] = page("First", "<p>It leads on to <a href=/8>the last page</a> here.</p>")
    first = save(site.url("/0"), directory=tmp_path / "docs")
    list(save_many([site.url("/0"), site.url("/8")], directory=tmp_path / "docs"))
    assert "[the last page](8.md)" in first.path.read_text()


def test_the_later_of_two_copies_of_a_page_is_kept(tmp_path):
    copies = [("a", page("Old", "<p>See <a href=/b>that</a>.</p>")), ("a", page("New"))]
    sources = [
        Content(html.encode(), url=f"https://example.com/{path}")
        for path, html in [*copies, ("b", page("Other"))]
    ]
    list(save_many(sources, directory=tmp_path))
    assert "# New" in (tmp_path / "a.md").read_text()


def test_a_leftover_temporary_file_is_removed_from_a_linked_folder(tmp_path):
    (site := tmp_path / "site/sub").mkdir(parents=True)
    (site.parent / "a.html").write_text(page("First", "<p>See <a href=sub/b.html>that</a>.</p>"))
    (site / "b.html").write_text(page("Second"))
    (leftover := tmp_path / f"out/sub/.pulpie-{'0' * 16}.tmp").parent.mkdir(parents=True)
    leftover.touch()
    list(save_many([site.parent], directory=tmp_path / "out", url="https://example.com/"))
    assert not leftover.exists()


@pytest.mark.parametrize("url", [None, "https://example.com/manual/"])
def test_a_saved_folder_keeps_its_structure(tmp_path, url):
    for name in ("a.html", "guide/a.html", "guide/A.htm"):
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / name).write_text(article(name))
    results = save_many([tmp_path / "site"], directory=tmp_path / "out", url=url)
    first, second, third = (
        result.path.relative_to(tmp_path / "out").as_posix() for result in results
    )
    assert (first, second, third[:8]) == ("a.md", "guide/A.md", "guide/a-")


@pytest.mark.parametrize("url", [None, "https://example.com/manual/"])
def test_a_saved_folders_links_lead_to_its_saved_files(tmp_path, url):
    links = {
        "index.html": ["guide/", "guide/a%20b.html#part", "absent.html"],
        "guide/index.html": ["../index.html"],
        "guide/a b.html": ["index.html"],
    }
    (tmp_path / "site/guide").mkdir(parents=True)
    for name, targets in links.items():
        text = " and ".join(f'<a href="{target}">that</a>' for target in targets)
        (tmp_path / "site" / name).write_text(page(name, f"<p>To go on, you may see {text}.</p>"))
    results = list(save_many([tmp_path / "site"], directory=(out := tmp_path / "out"), url=url))
    assert {
        result.path.relative_to(out).as_posix(): re.findall(
            r"that\]\((.*?)\)", result.path.read_text()
        )
        for result in results
    } == {
        "home.md": ["guide.md", "guide/a-b.md#part", f"{url or ''}absent.html"],
        "guide.md": ["home.md"],
        "guide/a-b.md": ["../guide.md"],
    }


def test_a_folder_saved_into_itself_does_not_grow(tmp_path):
    (tmp_path / "a.html").write_text(article(1))
    runs = [
        [result.status for result in save_many([tmp_path], directory=tmp_path)] for _ in range(2)
    ]
    assert runs == [["added"], ["unchanged", "skipped"]]
