"""The save command: the file format, names, edits and links between saved pages."""

import hashlib
import json
import re
from pathlib import Path

import pytest

from pulpie_cli.commands.rm import rm
from pulpie_cli.commands.save import save, save_many
from pulpie_cli.commands.sync import sync
from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import HttpError, LibraryError, Protected
from tests.crawler.sites import body, files, link_paragraphs, publish, run_crawl
from tests.loopback import Reply, page

TEXT = "# Queues\n\nFirst in, first out.\n\n## Joining\n\nWait.\n"


@pytest.fixture
def url(site):
    site.pages["/lib/queue.html?utm_source=x"] = Reply(TEXT, content_type="text/markdown")
    return site.url("/lib/queue.html?utm_source=x")


def test_a_saved_file_has_the_documented_format(site, url, home, pulpie):
    path = home / "library" / f"127.0.0.1_{site.port}" / "lib" / "queue.md"
    saved = json.loads(pulpie("save", url, "--json").stdout)
    assert (saved["path"], saved["status"]) == (str(path), "added")
    assert saved["outline"] == ["# Queues", "## Joining"]
    assert re.sub(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", "TIME", path.read_bytes().decode()) == (
        f'---\ntitle: "Queues"\nsource: "{site.url("/lib/queue.html")}"\nfetched: "TIME"\n'
        f'hash: "{hashlib.sha256(TEXT.encode()).hexdigest()[:16]}"\ngenerator: pulpie\n'
        f"---\n\n{TEXT}"
    )


def test_saving_again_touches_the_file_only_for_a_change(site, url, tmp_path):
    path = save(url, directory=tmp_path).path
    written = path.stat().st_mtime_ns
    assert save(url, directory=tmp_path).status == "unchanged"
    assert (path, path.stat().st_mtime_ns) == (tmp_path / "queue.md", written)
    site.pages["/lib/queue.html?utm_source=x"].body += "\nMore.\n"
    assert save(url, directory=tmp_path).status == "updated"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_edit_is_kept_unless_forced(url, tmp_path, encoding):
    path = save(url, directory=tmp_path).path
    text = path.read_text()
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert save(url, directory=tmp_path).status == "unchanged"
    path.write_text(text + "Mine.\n", encoding=encoding)
    saved = save(url, directory=tmp_path)
    assert saved.status == "skipped" and "--force" in saved.warnings[0]
    assert save(url, directory=tmp_path, force=True).status == "updated"


def test_a_file_written_by_pulpie_mcp_is_updated_only_by_force(site, url, tmp_path):
    old = f"---\nsource: {site.url('/lib/queue.html')}\ngenerator: pulpie-mcp\n---\nOld.\n"
    (tmp_path / "queue.md").write_text(old)
    assert save(url, directory=tmp_path).status == "skipped"
    assert save(url, directory=tmp_path, force=True).status == "updated"
    assert body(tmp_path / "queue.md") == TEXT


def test_a_name_that_is_taken_gets_a_hash_and_keeps_it(url, tmp_path):
    (tmp_path / "Queue.md").write_text("Mine.\n")
    path = save(url, directory=tmp_path).path
    assert re.fullmatch(r"queue-[0-9a-f]{8}\.md", path.name)
    (tmp_path / "Queue.md").unlink()
    assert save(url, directory=tmp_path).path == path


def test_an_explicit_filename_does_not_overwrite_another_file(site, url, tmp_path):
    site.pages["/other"] = page("Other")
    (tmp_path / "mine.md").write_text("Mine.\n")
    with pytest.raises(Protected, match="not written by pulpie"):
        save(url, directory=tmp_path, filename="mine", force=True)
    save(url, directory=tmp_path, filename="x")
    with pytest.raises(Protected, match="holds another page"):
        save(site.url("/other"), directory=tmp_path, filename="x")
    assert save(site.url("/other"), directory=tmp_path, filename="x", force=True).title == "Other"


def test_pages_without_a_url_do_not_replace_each_other(home):
    texts = [TEXT, TEXT + "Another.\n", TEXT]
    saved = list(save_many(Content(text.encode()) for text in texts))
    assert [result.status for result in saved] == ["added", "added", "unchanged"]
    assert saved[0].path == home / "library/local/queues.md"


@pytest.mark.parametrize("directory", [None, "out"])
def test_a_page_of_a_crawl_keeps_its_name_and_links(site, tmp_path, directory):
    site.pages["/docs/deep/a"] = page(
        "A", link_paragraphs("/docs/", "/docs/b") + "<p>That is all.</p>"
    )
    publish(site, ["deep/a", "b"])
    folder = directory and tmp_path / directory
    crawled = run_crawl(site, folder)
    for result in crawled.results:
        saved = save(result.source, directory=folder)
        assert (saved.path, saved.status) == (result.path, "unchanged")


@pytest.mark.parametrize(("directory", "to_b"), [(None, "../b.md"), ("out", "b.md")])
def test_links_between_saved_pages_are_relative(site, tmp_path, directory, to_b):
    text = "# A\n\n[b]({}#part) [c]({}) [up]({}#a)\n"
    a, b, c = (site.url(path) for path in ("/x/y/a", "/x/b/", "/x/c"))
    site.pages["/x/y/a"] = Reply(text.format(b, c, a), content_type="text/markdown")
    site.pages["/x/b/"] = Reply("# B\n", content_type="text/markdown")
    folder = directory and tmp_path / directory
    first, _ = save_many([a, b], directory=folder)
    assert body(first.path) == text.format(to_b, c, "")
    assert [result.status for result in save_many([a, b], directory=folder)] == ["unchanged"] * 2
    rm(b, directory=folder)
    assert body(first.path) == text.format(b, c, "")
    assert save(a, directory=folder).status == "unchanged"


@pytest.fixture
def pair(site):
    """Return the URLs of two pages that link to each other."""
    for name, other in ("a", "b(1)"), ("b(1)", "a"):
        site.pages[f"/x/{name}"] = page(name, link_paragraphs(f"/x/{other}"))
    return site.url("/x/a"), site.url("/x/b(1)")


@pytest.mark.parametrize("directory", [None, "out"])
def test_saving_a_page_relinks_earlier_pages_and_removing_it_restores_them(
    pair, tmp_path, directory
):
    folder = directory and tmp_path / directory
    first = save(pair[0], directory=folder).path
    original = first.read_bytes()
    save(pair[1], directory=folder)
    assert "[this page](b-1.md)" in body(first)
    assert save(pair[0], directory=folder).status == "unchanged"
    rm(pair[1], directory=folder)
    assert first.read_bytes() == original


def test_relinking_skips_edited_crawled_and_synced_pages(site, pair, tmp_path):
    edited = save(pair[0], directory=tmp_path / "edited").path
    edited.write_bytes(edited.read_bytes() + b"Mine.\n")
    run_crawl(site, tmp_path / "crawled", "/x/a", max_pages=1)
    project = f"sources: [{{name: a, url: '{pair[0]}', directory: synced, single_page: true}}]"
    (tmp_path / "pulpie.yaml").write_text(project)
    assert sync(file=tmp_path / "pulpie.yaml").summary[0].changed
    for folder in (tmp_path / name for name in ("edited", "crawled", "synced")):
        before = files(folder)
        assert save(pair[1], directory=folder).status == "added"
        assert before.items() < files(folder).items()


def test_relinking_skips_plain_text_and_files_written_by_pulpie_mcp(site, pair, tmp_path):
    folder, text = tmp_path / "out", f"See [this]({pair[1]}).\n"
    site.pages["/x/notes.txt"] = Reply(text, content_type="text/plain")
    save(site.url("/x/notes.txt"), directory=folder)
    (folder / "old.md").write_text(f"---\nsource: {pair[0]}\ngenerator: pulpie-mcp\n---\n{text}")
    before = files(folder)
    save(pair[1], directory=folder)
    assert before.items() < files(folder).items()


def test_pages_saved_concurrently_link_to_each_other(site, pair, tmp_path):
    site.pages["/x/c"] = page("C")
    slow = save_many([pair[0], site.url("/x/c")], directory=tmp_path / "out")
    first = next(slow).path
    original = first.read_bytes()
    save(pair[1], directory=tmp_path / "out")
    first.write_bytes(original)  # As if written just after the other run scanned the folder.
    list(slow)
    assert "[this page](b-1.md)" in body(first)


def test_a_failure_writes_nothing_and_does_not_stop_other_pages(site, url, tmp_path, pulpie):
    with pytest.raises(HttpError):
        save(site.url("/gone"), directory=tmp_path / "out")
    assert not (tmp_path / "out").exists()
    result = pulpie("save", site.url("/gone"), url, "-d", "out")
    assert (result.returncode, list(files(tmp_path / "out"))) == (2, ["queue.md"])
    with pytest.raises(LibraryError, match="not a folder"):
        save(url, directory=tmp_path / "out/queue.md")


def test_a_local_files_link_to_itself_is_rewritten_on_the_first_run(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/a.html").write_text(page("A", link_paragraphs("a.html#part")))
    (first,) = save_many(tmp_path / "site", directory=tmp_path / "out")
    assert "(a.md#part)" in body(first.path)
    (second,) = save_many(tmp_path / "site", directory=tmp_path / "out")
    assert second.status == "unchanged"


def test_a_tilde_that_names_no_user_is_part_of_the_folders_name(pulpie):
    result = pulpie("save", "-", "-d", "~no-such-user", "--json", stdin=TEXT)
    assert Path(json.loads(result.stdout)["path"]).parent.name.endswith("no-such-user")
