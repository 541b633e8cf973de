"""The sync command, and the validation of pulpie.yaml."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pulpie_cli.commands.project import load_sources
from pulpie_cli.commands.sync import SyncOptions, sync
from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.project import Project
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.web.options import FetchOptions
from tests.crawler.sites import body, files, pages, publish
from tests.loopback import Reply, page, redirect

MANUAL = Path(__file__).parents[2] / "docs" / "ci.md"


@pytest.fixture
def project(site, tmp_path):
    """Return a function that writes a pulpie.yaml whose one source ends with the given lines."""
    publish(site, ["a", "b"])

    def write(*lines, url=None, directory="out"):
        keys = [
            "name: docs",
            f"url: {url or site.url('/docs/')}",
            f"directory: {directory}",
            *lines,
        ]
        file = tmp_path / "pulpie.yaml"
        file.write_text("sources:\n  - " + "\n    ".join(keys) + "\n")
        return file

    return write


def test_check_reports_drift_and_writes_nothing(site, project, pulpie, out):
    project()
    assert pulpie("sync", "--check").returncode == 1
    assert not out.exists()
    first = pulpie("sync", "--json")
    assert json.loads(first.stdout.splitlines()[0]) == {
        "source": site.url("/docs/"),
        "path": str(out / "home.md"),
        "status": "added",
        "error": None,
    }
    assert pulpie("sync", "--check", cwd=out).returncode == 0
    before = files(out)
    del site.pages["/docs/b"]
    publish(site, ["a", "c"])
    drift = pulpie("sync", "--check")
    assert (drift.returncode, files(out)) == (1, before)
    assert drift.stdout == f"added {out / 'c.md'}\nremoved {out / 'b.md'}\n"
    assert "docs: 1 added, 0 updated, 1 removed, 2 unchanged, 0 skipped, 0 failed" in drift.stderr


@pytest.mark.parametrize("lines", [(), ("single_page: true", "filename: home")])
def test_an_edit_is_drift_that_only_force_undoes(project, pulpie, out, lines):
    file = project(*lines)
    assert sync(file=file).summary
    (out / "home.md").write_text((out / "home.md").read_text() + "My note.\n")
    result = pulpie("sync", "--check")
    assert result.returncode == 1 and "sync --force" in result.stderr
    assert sync(file=file).summary[0].errors == () and "My note" in body(out / "home.md")
    assert not sync(file=file, options=SyncOptions(force=True)).summary[0].edited


def test_the_documented_makefile_rules_work(site, project, tmp_path, out):
    project()
    (tmp_path / "Makefile").write_text(re.search(r"```make\n(.*?)```", MANUAL.read_text(), re.S)[1])
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def make(target):
        environment = os.environ | {"PATH": path}
        return subprocess.run(["make", target], cwd=tmp_path, env=environment).returncode

    assert [make("check-docs"), make("docs"), make("check-docs")] == [2, 0, 0]
    assert pages(out) == {"home.md", "a.md", "b.md"}


def test_a_failing_source_does_not_stop_the_others(site, project, pulpie, tmp_path):
    file = project(url=site.url("/nowhere/"))
    second = f"  - {{name: two, url: '{site.url('/docs/')}', directory: two}}\n"
    file.write_text(file.read_text() + second)
    result = pulpie("sync")
    assert result.returncode == 2 and result.stderr.count("answered 404") == 1
    assert len(pages(tmp_path / "two")) == 3
    assert [summary.name for summary in sync("two", file=file).summary] == ["two"]
    with pytest.raises(BadInput, match="It has: docs, two"):
        sync("three", file=file)


def test_reaching_the_page_limit_is_an_error_only_if_it_is_the_default(project, monkeypatch):
    (summary,) = sync(file=project("max_pages: 2")).summary
    assert summary.errors == () and "more than 2 pages" in summary.notes[-1]
    monkeypatch.setitem(CrawlOptions.__init__.__kwdefaults__, "max_pages", 2)
    (summary,) = sync(file=project(), options=SyncOptions(check=True)).summary
    assert "max_pages" in summary.errors[0]


def test_a_source_may_move_to_another_address(site, project, out):
    assert sync(file=project()).summary
    publish(site, ["a"], top="/v2/")
    assert sync(file=project(url=site.url("/v2/"))).summary[0].counts == {
        "updated": 2,
        "removed": 1,
    }


def test_a_single_page_is_kept_during_an_outage(site, project, out):
    file = project("single_page: true", "filename: guide", url=site.url("/docs/a"))
    assert sync(file=file).summary[0].counts == {"added": 1}
    before = files(out)
    assert list(before) == ["guide.md"]
    for reply in (Reply(status=404), redirect("/login"), page("Down for maintenance")):
        site.pages["/docs/a"] = reply
        assert sync(file=file).summary[0].errors
    assert files(out) == before


def test_extraction_options_come_from_the_file_and_not_the_environment(
    site, project, out, monkeypatch
):
    monkeypatch.setenv("PULPIE_ENGINE", "pulpie")
    assert sync(file=project("select: footer, h1")).summary[0].errors == ()
    assert body(out / "a.md") == "# About a\n\nAll rights reserved.\n"


def test_a_header_reads_only_the_variables_that_are_named(site, project, monkeypatch, home, out):
    file = project("headers:", "  Authorization: Bearer ${TOKEN}")
    with pytest.raises(BadInput, match=r"line 5: \$TOKEN is not set"):
        sync(file=file, options=SyncOptions(env="TOKEN"))
    monkeypatch.setenv("TOKEN", "s3cret")
    with pytest.raises(BadInput, match=r"line 5: .*--env TOKEN"):
        sync(file=file)
    assert sync(file=file, options=SyncOptions(env="TOKEN")).summary[0].errors == ()
    assert {request.headers["Authorization"] for request in site.requests} == {"Bearer s3cret"}
    assert not any(b"s3cret" in data for data in (files(home) | files(out)).values())


INVALID_LINES = {
    "max_page: 5": "Did you mean `max_pages`",
    "max-pages: lots": "whole number",
    "max_pages: -1": "0 or more",
    "engine: magic": "one of",
    "exclude: ['re:(']": "not a regular expression",
    "exclude: [[a]]": "expected one text",
    "exclude: *.pdf": "not valid YAML",
    "name: again": "given twice",
    "filename: a.md": "single_page",
    "header: nonsense": "colon",
    **{
        f"{key}: x": "cannot be set"
        for key in (
            *("allow_private", "allow_host", "only_host", "block_network", "insecure", "ca_cert"),
            *("proxy", "model", "cookie_file", "force", "max_html_mb", "connections"),
        )
    },
}


@pytest.mark.parametrize("line", INVALID_LINES)
def test_an_invalid_option_is_reported_with_its_line(project, line):
    with pytest.raises(BadInput, match=f"pulpie.yaml, line 5.*{INVALID_LINES[line]}"):
        sync(file=project(line))


@pytest.mark.parametrize("directory", ["../out", "/out", "~/out", "C:\\out", "link/a", ".git/x"])
def test_a_directory_stays_in_the_project(project, tmp_path, directory):
    (tmp_path / "link").symlink_to(tmp_path.parent)
    with pytest.raises(BadInput, match=r"line 4: .*outside the project"):
        sync(file=project(directory=directory))


@pytest.mark.parametrize("url", ["file:///notes.html", "notes.html"])
def test_a_source_is_never_a_local_file(project, url):
    with pytest.raises(BadInput, match=r"line 3: .*not a web address"):
        sync(file=project(url=url))


MALFORMED_FILES = {
    "": "is empty",
    "{}": "is empty",
    "- a": "line 1: expected `key: value`",
    "source: []": "line 1: `source` does not belong",
    "sources: x": "line 1: `sources` is not a list",
    "sources:\n- name: a": "line 2: this source has no `url`",
    "sources: &a [*a]": "line 1: expected `key: value`",
    "sources:\n- &a {name: a, url: 'https://a.test', directory: a}\n- *a": "second source",
}


@pytest.mark.parametrize("text", MALFORMED_FILES, ids=range(len(MALFORMED_FILES)))
def test_a_malformed_file_is_refused(tmp_path, text):
    (tmp_path / "pulpie.yaml").write_text(text)
    with pytest.raises(BadInput, match=MALFORMED_FILES[text]):
        sync(file=tmp_path / "pulpie.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(project, encoding):
    file = project("exclude: '*/é'")
    file.write_text(file.read_text(), encoding=encoding, newline="\r\n")
    (source,) = load_sources(Project.at(file), (), FetchOptions(), ())
    assert source.job.options.exclude == ("*/é",)


def test_a_dry_run_lists_the_urls(site, project, pulpie, out):
    result = pulpie("crawl", site.url("/docs/"), "-d", out, "--dry-run", "--max-pages", "2")
    assert result.stdout.split() == [site.url("/docs/"), site.url("/docs/a")]
    assert result.returncode == 0 and "--max-pages" in result.stderr and not out.exists()
