"""Resuming an interrupted bulk run from its checkpoint."""

import json
import subprocess
import sys
import threading
from itertools import islice

import pytest

from pulpie_cli import (
    BulkOptions,
    Failed,
    FormatOptions,
    InputList,
    get_into,
    save_many,
)
from pulpie_cli.web.options import FetchOptions
from tests.bulk.corpus import article
from tests.loopback import Reply, page


@pytest.fixture
def url_list(site, tmp_path):
    """Return a list of ten URLs: the second is a dead link, and the last repeats the first."""
    site.pages |= {f"/{number}": article(number) for number in range(9) if number != 1}
    path = tmp_path / "urls.txt"
    path.write_text("".join(site.url(f"/{number}\n") for number in [*range(9), 0]))
    return [InputList(path)]


def interrupt(results, after):
    list(islice(results, after))
    results.close()


@pytest.mark.parametrize("skip_duplicates", [False, True])
@pytest.mark.parametrize("format", ["markdown", "json", "csv", "xml"])
def test_a_resumed_file_equals_an_uninterrupted_one(url_list, tmp_path, format, skip_duplicates):
    options = {
        "format": FormatOptions(format=format),
        "bulk": BulkOptions(skip_duplicates=skip_duplicates),
    }
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    list(get_into(url_list, whole, **options))
    interrupt(get_into(url_list, broken, **options), after=4)
    assert not broken.exists()
    with (tmp_path / "broken.pulpie.partial").open("a") as partial:
        partial.write("half a page, as a kill leaves")
    dead, *rest = get_into(url_list, broken, **options)
    assert "404" in dead.error
    assert len(rest) == 6
    assert broken.read_bytes() == whole.read_bytes()
    assert {path.name for path in tmp_path.iterdir()} == {"urls.txt", "whole", "broken"}


def corrupt_checkpoint(home, _):
    for file in (home / "cache/runs").iterdir():
        file.write_bytes(b"damaged" * 1000)


CHANGES = {
    "other options": ({"format": FormatOptions(frontmatter=True)}, None),
    "another header": (
        {"fetch": FetchOptions(allow_private=True, header="Accept-Language: de")},
        None,
    ),
    "--restart": ({"bulk": BulkOptions(restart=True)}, None),
    "the partial file is missing": ({}, lambda _, folder: (folder / "out.pulpie.partial").unlink()),
    "the partial file is truncated": (
        {},
        lambda _, folder: (folder / "out.pulpie.partial").write_text("#"),
    ),
    "the checkpoint is corrupt": ({}, corrupt_checkpoint),
    "the list was edited": (
        {},
        lambda _, folder: (folder / "urls.txt").write_text(
            (folder / "urls.txt").read_text() + "# note\n"
        ),
    ),
}


@pytest.mark.parametrize("case", CHANGES)
def test_a_run_restarts_if_its_options_input_or_state_changed(url_list, home, tmp_path, case):
    options, change = CHANGES[case]
    interrupt(get_into(url_list, tmp_path / "out"), after=4)
    if change:
        change(home, tmp_path)
    assert len(list(get_into(url_list, tmp_path / "out", **options))) == 10
    assert (tmp_path / "out").read_text().count("# Page 2\n") == 1


def test_a_killed_command_resumes(url_list, site, pulpie, tmp_path):
    arguments = ["get", "-i", "urls.txt", "--json", "-o", "out.jsonl", "--no-cache"]
    released = threading.Event()
    site.pages["/5"] = lambda _: released.wait(60) and article(5)
    command = [sys.executable, "-m", "pulpie_cli", *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        assert b"404" in process.stderr.readline()
        process.kill()
    released.set()
    result = pulpie(*arguments)
    assert (result.returncode, result.stderr[:15]) == (2, "Resuming after ")
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [row["input"] for row in rows] == (tmp_path / "urls.txt").read_text().split()
    assert site.paths.count("/0") <= 3


def test_a_folders_output_is_not_its_input(tmp_path):
    (tmp_path / "a.html").write_text(article(1))
    for _ in range(2):
        assert len(list(get_into([tmp_path], tmp_path / "all.md"))) == 1


def test_an_output_that_ends_in_a_slash_is_not_made_a_file(pulpie, tmp_path):
    (tmp_path / "a.html").write_text(article(1))
    result = pulpie("get", tmp_path / "a.html", "-o", f"{tmp_path}/out/")
    assert "pulpie save -d" in result.stderr
    assert not (tmp_path / "out").exists()


def test_sources_may_be_an_iterator_when_the_output_exists(tmp_path):
    (tmp_path / "a.html").write_text(article(1))
    (out := tmp_path / "out.md").write_text("old")
    list(get_into(tmp_path.glob("*.html"), out))
    assert out.read_text().startswith("# Page 1\n")


def test_a_run_with_only_failures_keeps_the_old_file(tmp_path):
    (out := tmp_path / "out.md").write_text("old")
    (failed,) = get_into([tmp_path / "absent.html"], out)
    assert (type(failed), out.read_text(), list(tmp_path.iterdir())) == (Failed, "old", [out])


def test_a_resumed_save_retries_failures_and_links_earlier_pages(url_list, site, tmp_path):
    site.pages["/0"] = page("First", "<p>It leads on to <a href=/8>the last page</a> here.</p>")
    interrupt(save_many(url_list, directory=tmp_path / "docs"), after=4)
    site.pages["/1"] = Reply(article(1))
    results = list(save_many(url_list, directory=tmp_path / "docs"))
    assert [result.path.stem for result in results] == ["1", "4", "5", "6", "7", "8", "0"]
    assert "[the last page](8.md)" in (tmp_path / "docs/0.md").read_text()
    assert len(list(save_many(url_list, directory=tmp_path / "docs"))) == 10


def test_a_file_that_was_edited_since_is_saved_again(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name in "abc":
        (folder / f"{name}.txt").write_text(name)
    interrupt(save_many(folder, directory=tmp_path / "out"), after=2)
    (folder / "a.txt").write_text("Edited.")
    resumed = save_many(folder, directory=tmp_path / "out")
    assert [result.status for result in resumed] == ["updated", "added"]
