"""What `rm` leaves of a page in the index's files."""

import sqlite3
from contextlib import closing

import pytest

from pulpie_cli.commands.grep import grep
from pulpie_cli.commands.rm import rm
from pulpie_cli.commands.save import save
from pulpie_cli.search.index import store
from tests.loopback import page


def files_with(word):
    return [file.name for file in store.index_dir().iterdir() if word in file.read_bytes().lower()]


@pytest.fixture
def secret(site, folder):
    """A saved page, with words of its own in its title, its text and a link to another page."""
    body = '<p>The code is zqxjk. See <a href="/public">the vvombat list</a>.</p>'
    site.pages = {"/public": page("Public"), "/secret": page("Kumquat", body)}
    save(site.url("/public"), directory=folder)
    return save(site.url("/secret"), directory=folder).path


def test_no_index_keeps_a_removed_pages_words(secret, folder):
    for searched in (folder, folder.parent):
        assert grep("zqxjk", directory=searched).hits
    # An open connection keeps the log from being deleted.
    with closing(sqlite3.connect(store.index_file(folder))) as other:
        other.execute("SELECT * FROM state").fetchall()
        rm(secret, directory=folder, dry_run=True)
        assert len(files_with(b"zqxjk")) == 2
        rm(secret, directory=folder)
        assert [files_with(word) for word in (b"zqxjk", b"umquat", b"vombat")] == [[], [], []]
    assert store.index_file(folder).exists()
    assert [hit.title for hit in grep("explains", directory=folder).hits] == ["Public"]


def test_an_earlier_version_goes_too_with_its_embeddings(secret, folder, site):
    grep("code", directory=folder, semantic=True)
    site.pages["/secret"] = page("Kumquat", "<p>The code has been changed since then.</p>" * 2)
    assert save(site.url("/secret"), directory=folder).status == "updated"
    grep("code", directory=folder, semantic=True)
    with closing(sqlite3.connect(store.vectors_file())) as connection:
        matrices = [rows for (rows,) in connection.execute("SELECT rows FROM vectors")]
    rm(secret, directory=folder)
    left = store.vectors_file().read_bytes()
    assert sorted(matrix[:64] in left for matrix in matrices) == [False, False, True]
    assert files_with(b"zqxjk") == []


@pytest.mark.parametrize("case", ["moved folder", "renamed page", "corrupt index"])
def test_an_index_that_is_out_of_step_keeps_nothing_either(case, secret, folder):
    grep("zqxjk", directory=folder)
    if case == "moved folder":
        secret = folder.rename(folder.with_name("moved")) / secret.name
    elif case == "renamed page":
        secret = secret.rename(secret.with_name("other.md"))
    else:
        file = store.index_file(folder)
        file.write_bytes(b"junk" + file.read_bytes()[4:])
    rm(secret)
    assert files_with(b"zqxjk") == []
