"""Each command on a machine that is full, read-only, not listening, or not in UTF-8."""

import os
import resource
import shutil
from contextlib import contextmanager

import pytest

from pulpie_cli.commands.grep import grep
from pulpie_cli.commands.sync import sync
from tests.crawler.sites import files, undated_files

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
WRITERS = [
    "sync",
    "crawl URL/ -d docs",
    "save URL/a -d docs",
    "get URL/a -o docs/a.txt",
    "rm docs/home.md",
]


def fill_the_disk():
    """No file may pass a few lines. A write then fails part-way, as on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))


@contextmanager
def read_only(top):
    modes = {path: path.stat().st_mode for path in (top, *top.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@contextmanager
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as stream:
        yield stream


def assert_the_next_sync_is_as_a_clean_one(project):
    assert not sync(file=project / "pulpie.yaml").summary[0].errors
    healed = undated_files(project / "docs")
    shutil.rmtree(project / "docs")
    assert not sync(file=project / "pulpie.yaml").summary[0].errors
    assert healed == undated_files(project / "docs")


@pytest.mark.parametrize("line", WRITERS)
def test_a_full_disk_is_named_and_leaves_no_part_of_a_file(line, run, project):
    before = files(project)
    done = run(line, preexec_fn=fill_the_disk)
    assert done.returncode == 2 and "File too large" in done.stderr
    assert files(project) == {name: data for name, data in before.items() if line != f"rm {name}"}
    assert_the_next_sync_is_as_a_clean_one(project)


@pytest.mark.parametrize("line", WRITERS)
def test_a_read_only_folder_is_named_and_left_as_it_is(line, run, project):
    before = files(project)
    with read_only(project):
        done = run(line)
    assert done.returncode == 2 and "Permission denied" in done.stderr
    assert files(project) == before


@pytest.mark.parametrize("line", ["ls", "grep apples", "cat docs/a.md"])
def test_a_read_only_folder_can_be_read(line, run, project):
    with read_only(project):
        assert "Apples" in run(line).stdout


def test_a_sync_does_without_a_read_only_cache(run, project, home):
    with read_only(home):
        assert run("sync").stdout == f"updated {project / 'docs' / 'a.md'}\n"


def test_a_search_on_a_full_disk_says_so_and_the_next_works(run, project):
    done = run("grep apples", preexec_fn=fill_the_disk)
    assert done.returncode == 2 and "Make room" in done.stderr
    assert grep("apples", directory=project / "docs").hits[0].title == "Apples"


@pytest.mark.parametrize("line", ["ls", "grep apples", "cat docs/a.md", "rm docs/a.md"])
def test_a_closed_pipe_is_quiet(line, run):
    with closed_pipe() as pipe:
        done = run(line, stdout=pipe)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("line", ["sync", "save URL/ URL/a URL/café -d docs"])
def test_a_closed_pipe_leaves_no_work_undone(line, run, project):
    shutil.rmtree(project / "docs")
    with closed_pipe() as pipe:
        assert run(line, stdout=pipe, stderr=pipe).returncode == 0
    assert {"a.md", "café.md"} < set(files(project / "docs"))


def test_a_sync_needs_no_streams_at_all(run, project):
    assert run("sync", preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert not sync(file=project / "pulpie.yaml").summary[0].changed


def test_the_locale_changes_no_name_and_no_text(run, project):
    assert "1 updated, 0 removed, 2 unchanged" in run("sync", env=ASCII_LOCALE).stderr
    for line in ("ls café", "grep café", "cat docs/café.md", "get URL/café"):
        assert "Café ☕" in run(line, env=ASCII_LOCALE).stdout
    assert run("rm URL/café", env=ASCII_LOCALE).stdout.endswith("café.md\n")
    assert run("save URL/café -d docs", env=ASCII_LOCALE).returncode == 0
    assert_the_next_sync_is_as_a_clean_one(project)
