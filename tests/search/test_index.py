"""Updating, resuming and rebuilding the search index."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pulpie_cli.commands.grep import grep
from pulpie_cli.search.index import store, writer


def hit_files(query, folder=None):
    return sorted(hit.path.name for hit in grep(query, directory=folder, limit=999).hits)


@pytest.mark.usefixtures("trusted_mtimes")
def test_the_index_follows_additions_edits_renames_and_deletions(write_page, folder):
    first = write_page("a", "# A\n\nApples.")
    assert hit_files("apples", folder) == ["a.md"]
    second = write_page("deep/b", "# B\n\nApples.")
    assert hit_files("apples", folder) == ["a.md", "b.md"]
    write_page("a", "# A\n\nPears.")
    assert (hit_files("apples", folder), hit_files("pears", folder)) == (["b.md"], ["a.md"])
    first.rename(folder / "c.md")
    second.unlink()
    assert (hit_files("apples", folder), hit_files("pears", folder)) == ([], ["c.md"])


def test_an_edit_that_keeps_size_and_time_is_seen(write_page, folder):
    path = write_page("a", "# A\n\nApples.")
    before = path.stat()
    assert hit_files("apples", folder) == ["a.md"]
    write_page("a", "# A\n\nGrapes.")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert hit_files("grapes", folder) == ["a.md"]


@pytest.mark.usefixtures("trusted_mtimes")
def test_only_what_changed_is_read_again(write_page, folder):
    for name in "abc":
        write_page(name, "# Page\n\nApples.")
    totals = []
    for _ in range(2):
        grep("apples", directory=folder, progress=lambda done, total: totals.append(total))
    write_page("b", "# Page\n\nPears.")
    grep("apples", directory=folder, progress=lambda done, total: totals.append(total))
    assert totals == [3, 1]


def test_a_moved_folder_is_found_and_leaves_no_index_behind(write_page, folder):
    write_page("a", "# A\n\nApples.")
    hit_files("apples", folder)
    moved = folder.rename(folder.with_name("moved"))
    assert grep("apples", directory=moved).hits[0].path == moved / "a.md"
    assert list(store.index_dir().glob("*.index")) == [store.index_file(moved)]
    assert [path.name for path in moved.iterdir()] == ["a.md"]


def execute(file, sql):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(sql)


CORRUPTIONS = {
    "deleted": lambda file: shutil.rmtree(file.parent),
    "not a database": lambda file: file.write_bytes(b"junk" * 999),
    "truncated": lambda file: file.write_bytes(file.read_bytes()[:9000]),
    "overwritten": lambda file: file.write_bytes(file.read_bytes()[:16384].ljust(99999, b"\xff")),
    "a schema that is not text": lambda file: file.write_bytes(
        file.read_bytes().replace(b"idx_passages_page_hash", b"idx_passages_page_has\xf0", 1)
    ),
    "a text changed": lambda file: execute(file, "UPDATE passages SET text = 'Pears.'"),
    "a number that is not valid": lambda file: execute(
        file, "UPDATE state SET value = 'x' WHERE key IN ('created', 'passages')"
    ),
    "a missing table": lambda file: execute(file, "DROP TABLE passages_fts"),
    "another version": lambda file: execute(
        file, "DELETE FROM passages; UPDATE state SET value = '0' WHERE key = 'version'"
    ),
}


@pytest.mark.usefixtures("trusted_mtimes")
@pytest.mark.parametrize("case", CORRUPTIONS)
def test_a_missing_corrupt_or_outdated_index_is_rebuilt(case, write_page, folder):
    write_page("a", "# A\n\nApples.")
    hit_files("apples", folder)
    CORRUPTIONS[case](store.index_file(folder))
    assert [hit.text for hit in grep("apples", directory=folder).hits] == ["# A\n\nApples."]


@pytest.mark.usefixtures("trusted_mtimes")
def test_interrupted_indexing_resumes(write_page, folder, monkeypatch):
    monkeypatch.setattr(writer, "_PAGES_PER_COMMIT", 2)
    for name in "abcde":
        write_page(name, "# Page\n\nApples.")

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grep("apples", directory=folder, progress=interrupt)
    totals = set()
    found = grep("apples", directory=folder, progress=lambda done, total: totals.add(total))
    assert (len(found.hits), totals) == (5, {3})


@pytest.mark.usefixtures("trusted_mtimes")
def test_an_interrupted_index_of_edited_pages_equals_a_new_one(write_page, folder, monkeypatch):
    monkeypatch.setattr(writer, "_PAGES_PER_COMMIT", 2)
    for name, other in zip("abcde", "bcdea", strict=True):
        write_page(name, f"# Page\n\nApples, and [ripe {name} pears]({other}.md).")

    def interrupt(done, total):
        raise KeyboardInterrupt

    for edited in "acb":
        with pytest.raises(KeyboardInterrupt):
            grep("apples", directory=folder, progress=interrupt)
        write_page(edited, "# Page\n\nPlums, and [pears](e.md).")
    assert hit_files("apples", folder) == ["d.md", "e.md"]
    (folder / "d.md").unlink()
    incremental = grep("ripe pears", directory=folder)
    check = "INSERT INTO passages_fts (passages_fts, rank) VALUES ('integrity-check', 1)"
    execute(store.index_file(folder), check)
    store.delete_database(store.index_file(folder))
    assert grep("ripe pears", directory=folder) == incremental


def test_a_large_index_precounts_its_common_terms(write_page, folder, monkeypatch):
    paths = [
        write_page(number, f"# Page\n\nApples{' and pears' * (number < 2)}.") for number in range(4)
    ]
    exact = grep("apples pears", directory=folder)
    store.delete_database(store.index_file(folder))
    monkeypatch.setattr(writer, "_MIN_PASSAGES_TO_PRECOUNT", 4)
    assert grep("apples pears", directory=folder) == exact
    with closing(sqlite3.connect(store.index_file(folder))) as connection:
        counting = "SELECT passages FROM common WHERE term = 'pear'"
        assert connection.execute(counting).fetchall() == [(2,)]
        paths[0].unlink()
        assert hit_files("pears", folder) == ["1.md"]
        assert connection.execute(counting).fetchall() == []


@pytest.mark.parametrize("name", ["README.Md", "a.markdown", "a.mdx"])
def test_every_markdown_suffix_is_searched(name, folder):
    (folder / name).write_text("Apples.")
    assert hit_files("apples", folder) == [name]


def test_control_characters_are_in_no_hit(write_page, folder):
    write_page("a", "# A\n\nApples\0 and\x1b pears.")
    assert grep("apples", directory=folder).hits[0].text == "# A\n\nApples and pears."


def test_racing_processes_all_get_the_whole_answer(write_page, folder, pulpie):
    for number in range(120):
        write_page(number, "# Page\n\nApples.")
    with ThreadPoolExecutor(4) as pool:
        runs = list(
            pool.map(
                lambda _: pulpie("grep", "apples", "-d", folder, "--json", "-n", 999), range(4)
            )
        )
    assert [(run.returncode, run.stdout.count("\n")) for run in runs] == [(0, 120)] * 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_markdown_from_other_programs_is_indexed(encoding, line_end, folder):
    text = "---\ntags: [a]\n---\nMy notes\n========\n\nIntro.\n\n## Café\n\nApples.\n"
    (folder / "notes.md").write_bytes(text.replace("\n", line_end).encode(encoding))
    (hit,) = grep("apples", directory=folder).hits
    assert (hit.title, hit.heading, hit.source) == ("My notes", "My notes > Café", "")
    assert (hit.line, hit.text) == (9, "## Café\n\nApples.")


def test_what_is_not_a_page_is_left_out(write_page, folder):
    write_page("a", "# A\n\nApples.")
    write_page(".git/b", "# B\n\nApples.")
    write_page("node_modules/c", "# C\n\nApples.")
    (folder / "index.md").write_text("---\ngenerator: pulpie\ntype: contents\n---\n\nApples.\n")
    (folder / "notes.txt").write_text("Apples.")
    (folder / "empty.md").touch()
    (folder / "binary.md").write_bytes(bytes(range(256)))
    assert hit_files("apples", folder) == ["a.md"]


def test_by_default_it_searches_the_library_and_the_project(write_page, folder, home, monkeypatch):
    write_page("global", "# A\n\nApples.", into=home / "library")
    write_page("local", "# B\n\nApples.")
    (folder.parent / "pulpie.yaml").write_text(
        "sources:\n  - {name: a, url: 'https://a.example/', directory: docs}\n"
        "  - {name: b, url: 'https://b.example/', directory: not-yet}\n"
    )
    monkeypatch.chdir(folder)
    assert hit_files("apples") == ["global.md", "local.md"]


def test_a_cache_that_cannot_be_made_is_not_needed(write_page, folder, home):
    write_page("a", "# A\n\nApples.")
    (home / "cache").write_text("in the way")
    assert hit_files("apples", folder) == ["a.md"]
    assert grep("appels", directory=folder).suggestion == "apples"
