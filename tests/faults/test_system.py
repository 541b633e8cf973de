"""Run each command with a full disk, a read-only folder, a closed pipe or an ASCII locale."""

import os
import resource
import shutil
from contextlib import contextmanager

import pytest

from pulpie_cli.commands.grep import grep
from pulpie_cli.commands.sync import sync
from tests.crawler.sites import files, undated_files

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
WRITING_COMMANDS = [
    "sync",
    "crawl URL/ -d docs",
    "save URL/a -d docs",
    "get URL/a -o docs/a.txt",
    "rm docs/home.md",
]


def limit_file_size():
    """Limit files to a few lines, so that a write fails part-way, as on a full disk."""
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


def assert_next_sync_matches_a_clean_sync(project):
    assert not sync(file=project / "pulpie.yaml").summary[0].errors
    recovered = undated_files(project / "docs")
    shutil.rmtree(project / "docs")
    assert not sync(file=project / "pulpie.yaml").summary[0].errors
    assert recovered == undated_files(project / "docs")


@pytest.mark.parametrize("line", WRITING_COMMANDS)
def test_a_full_disk_is_reported_and_leaves_no_partial_file(line, run, project):
    before = files(project)
    result = run(line, preexec_fn=limit_file_size)
    assert result.returncode == 2 and "File too large" in result.stderr
    assert files(project) == {name: data for name, data in before.items() if line != f"rm {name}"}
    assert_next_sync_matches_a_clean_sync(project)


@pytest.mark.parametrize("line", WRITING_COMMANDS)
def test_a_read_only_folder_is_reported_and_unchanged(line, run, project):
    before = files(project)
    with read_only(project):
        result = run(line)
    assert result.returncode == 2 and "Permission denied" in result.stderr
    assert files(project) == before


@pytest.mark.parametrize("line", ["ls", "grep apples", "cat docs/a.md"])
def test_a_read_only_folder_can_be_read(line, run, project):
    with read_only(project):
        assert "Apples" in run(line).stdout


def test_a_sync_works_with_a_cache_that_fills_up(run, project, site, home):
    def leave_room_for_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    site.pages["/docs/a"] = site.pages["/docs/a"].replace(
        "</main>", f"<p>It has changed.</p></main><!-- {'padding ' * 100_000} -->"
    )
    result = run("sync", preexec_fn=leave_room_for_small_files)
    assert (result.returncode, result.stderr.count("without the cache")) == (0, 1), result.stderr
    assert "It has changed." in (project / "docs/a.md").read_text()
    assert_next_sync_matches_a_clean_sync(project)


def test_a_sync_works_with_a_read_only_cache(run, project, home):
    with read_only(home):
        assert run("sync").stdout == f"updated {project / 'docs' / 'a.md'}\n"


@pytest.mark.parametrize("flags", ["", "--semantic"])
@pytest.mark.parametrize("index", ["none", "current", "stale", "corrupt"])
def test_a_search_does_without_a_read_only_cache(index, flags, run, project, home):
    for file in (project / "docs").glob("*.md"):
        os.utime(file, (0, 0))  # Old enough for the index to trust their times.
    grep("apples", directory=project / "docs", semantic=bool(flags))  # This may download a model.
    if index == "none":
        shutil.rmtree(home / "cache" / "index")
    elif index == "stale":
        (project / "docs" / "b.md").write_text("# More apples\n")
    elif index == "corrupt":
        for file in (home / "cache" / "index").iterdir():
            file.write_bytes(b"junk" * 999)
    with read_only(home):
        result = run(f"grep apples {flags}")
    assert (result.returncode, result.stderr) == (0, "")
    assert "# Apples" in result.stdout
    assert ("More apples" in result.stdout) == (index == "stale")


def test_rm_says_when_a_read_only_index_keeps_the_text(run, project, home):
    grep("apples", directory=project / "docs")
    with read_only(home):
        result = run("rm docs/a.md")
    assert result.returncode == 2 and "may still be in the search index" in result.stderr


def test_a_search_works_on_a_full_disk_and_so_does_the_next(run, project):
    result = run("grep apples", preexec_fn=limit_file_size)
    assert (result.returncode, result.stderr) == (0, "") and "# Apples" in result.stdout
    assert grep("apples", directory=project / "docs").hits[0].title == "Apples"


@pytest.mark.parametrize("line", ["ls", "grep apples", "cat docs/a.md", "rm docs/a.md"])
def test_a_closed_pipe_is_quiet(line, run):
    with closed_pipe() as pipe:
        result = run(line, stdout=pipe)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("line", ["sync", "save URL/ URL/a URL/café -d docs"])
def test_a_closed_pipe_does_not_stop_the_writes(line, run, project):
    shutil.rmtree(project / "docs")
    with closed_pipe() as pipe:
        assert run(line, stdout=pipe, stderr=pipe).returncode == 0
    assert {"a.md", "café.md"} < set(files(project / "docs"))


def test_a_sync_works_with_standard_streams_closed(run, project):
    assert run("sync", preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert not sync(file=project / "pulpie.yaml").summary[0].changed


def test_the_locale_changes_no_name_and_no_text(run, project):
    assert "1 updated, 0 removed, 2 unchanged" in run("sync", env=ASCII_LOCALE).stderr
    for line in ("ls café", "grep café", "cat docs/café.md", "get URL/café"):
        assert "Café ☕" in run(line, env=ASCII_LOCALE).stdout
    assert run("rm URL/café", env=ASCII_LOCALE).stdout.endswith("café.md\n")
    assert run("save URL/café -d docs", env=ASCII_LOCALE).returncode == 0
    assert_next_sync_matches_a_clean_sync(project)
