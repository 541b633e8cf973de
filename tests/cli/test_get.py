import gzip
import json
import re

import pytest

from tests.loopback import Reply, page, redirect

QUEUES = page("Queues", "<p>Read the <a href='../faq'>FAQ</a> before you begin to use them.</p>")
INTRODUCTION = "This page explains Queues in enough words to be worth reading and keeping."


def markdown(faq):
    return f"# Queues\n\n{INTRODUCTION}\n\nRead the [FAQ]({faq}) before you begin to use them.\n"


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_links_resolve_against_the_final_url(pulpie, site):
    site.pages |= {"/old": redirect("/docs/v2/queues"), "/docs/v2/queues": QUEUES}
    result = pulpie("get", site.url("/old"))
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == markdown(site.url("/docs/faq"))


def test_a_file_and_standard_input(pulpie, tmp_path):
    (tmp_path / "my page.html").write_text(QUEUES, "utf-16")
    assert pulpie("get", "my page.html").stdout == markdown("../faq")
    piped = pulpie("get", "-", "--url", "https://example.com/a/b/", stdin=QUEUES)
    assert piped.stdout == markdown("https://example.com/a/faq")


def test_json_is_in_input_order_and_one_failure_stops_no_other(pulpie, site):
    site.pages |= {"/a": QUEUES, "/llms.txt": Reply("# Notes\n*  as is", content_type="text/plain")}
    inputs = [site.url("/a"), site.url("/gone"), site.url("/llms.txt")]
    result = pulpie("get", "--json", *inputs)
    first, failed, text = rows(result)
    assert result.returncode == 2
    assert [row["input"] for row in rows(result)] == inputs
    assert (first["source"], first["title"], first["engine"]) == (inputs[0], "Queues", "builtin")
    assert (first["metadata"]["language"], first["warnings"]) == ("en", [])
    assert failed.keys() == {"input", "error"}
    assert text["markdown"] == "# Notes\n*  as is"


def test_a_password_in_a_url_is_not_repeated(pulpie, site):
    site.pages["/a"] = QUEUES
    origin = site.origin.replace("//", "//me:hunter2@")
    result = pulpie("get", "--json", origin + "/a", origin + "/gone")
    assert len(rows(result)) == 2
    assert "hunter2" not in result.stdout + result.stderr


def test_max_chars_says_how_to_continue(pulpie):
    first = pulpie("get", "-", "--max-chars", 100, stdin=QUEUES)
    assert first.stdout.strip() == f"# Queues\n\n{INTRODUCTION}"
    rest = pulpie(
        "get", "-", "--offset", re.search(r"--offset (\d+)", first.stderr)[1], stdin=QUEUES
    )
    assert (rest.stdout.strip(), rest.stderr) == (markdown("../faq").splitlines()[-1], "")


FAILURES = {
    "not found": (Reply(status=404), "404"),
    "unsupported": (Reply(bytes(range(99)), content_type="font/woff2"), "font/woff2"),
    "needs JavaScript": (Reply("<div id=root></div><script src=a.js></script>"), "JavaScript"),
}


@pytest.mark.parametrize("case", FAILURES)
def test_a_failure_is_one_line_and_writes_no_file(pulpie, site, tmp_path, monkeypatch, case):
    monkeypatch.setenv("PULPIE_NO_RENDER", "1")
    site.pages["/"], cause = FAILURES[case]
    result = pulpie("get", site.url(), "-o", "out.md")
    assert (result.returncode, result.stdout) == (2, "")
    assert re.fullmatch(rf"error: .*{cause}.*\n", result.stderr)
    assert not (tmp_path / "out.md").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.html"], "There is no file absent.html. Check the path."),
        (["example.com/docs"], "write https://example.com/docs"),
        (["."], "holds no files"),
        ([""], "an empty string"),
        ([], "No source was given"),
        (["-", "--engine", "magic"], "'builtin'"),
        (["-", "--jobs", "0"], "--jobs"),
        (["-", "--bogus"], "--bogus"),
        (["-", "-"], "only once"),
        (["-", "--url", "example.com"], "not a web address"),
        (["-", "--max-html-mb", "0.0001"], "larger than"),
        (["-", "-o", "absent/out.md"], "Cannot write"),
    ],
)
def test_bad_input_is_named(pulpie, arguments, message):
    result = pulpie("get", *arguments, stdin=QUEUES)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert result.stderr.removesuffix("1 failed\n").count("\n") == 1


def test_output_goes_to_a_file(pulpie, tmp_path):
    assert pulpie("get", "-", "-o", "out.md", stdin=QUEUES).stdout == ""
    assert (tmp_path / "out.md").read_text("utf-8") == markdown("../faq")
    assert pulpie("get", "-", "-o", "-", stdin=QUEUES).stdout == markdown("../faq")


def test_output_never_replaces_the_input(pulpie, tmp_path):
    (tmp_path / "a.html").write_text(QUEUES)
    assert "would replace the input" in pulpie("get", "a.html", "-o", "./a.html").stderr
    assert (tmp_path / "a.html").read_text() == QUEUES


def test_an_offset_past_the_end_says_so(pulpie, tmp_path):
    (tmp_path / "a.md").write_text("# Short\n")
    for command in ("get", "cat"):
        message = pulpie(command, "a.md", "--offset", 99).stderr
        assert message == "The offset is past the end; the page has 8 characters.\n"


def test_a_file_is_converted_without_the_heavy_modules(pulpie, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = set(re.findall(r"\| +(\S+)$", pulpie("get", "-", stdin=QUEUES).stderr, re.M))
    assert "selectolax" in imported
    assert not imported & {"requests", "rich", "torch", "markdown_it", "sqlite3", "lxml", "mcp"}
    assert not imported & {"pulpie_cli.core.pool", "gzip"}


@pytest.mark.parametrize("limit", ["1e9", "1e308"])
def test_a_limit_may_be_set_very_high(pulpie, site, tmp_path, limit):
    long = "word " * 500_000 + "\n"
    (tmp_path / "long.txt.gz").write_bytes(gzip.compress(long.encode()))
    site.pages["/a.txt"] = Reply("Fetched.\n", content_type="text/plain")
    limits = "--max-document-mb", limit, "--connections", 10**15
    result = pulpie("get", "-", "long.txt.gz", site.url("/a.txt"), "--json", *limits, stdin=long)
    assert [row["markdown"] for row in rows(result)] == [long, long, "Fetched.\n"]


@pytest.mark.parametrize("command", [["rm", "--site", "example.com"], ["save", "-"], ["ls"]])
def test_an_unset_variable_does_not_name_the_working_folder(pulpie, command):
    result = pulpie(*command, "-d", "", stdin=QUEUES)
    assert (result.returncode, result.stdout) == (2, "")
    assert "directory is an empty string" in result.stderr


@pytest.mark.parametrize("command", ["get", "save", "crawl"])
@pytest.mark.parametrize("header", ["Authorization: Bearer s3cret", "Authorization:Bearer s3cret"])
def test_a_header_without_its_quotes_is_not_echoed(pulpie, site, command, header):
    result = pulpie(command, site.url(), "-H", *header.split())
    assert (result.returncode, site.requests) == (2, [])
    assert "s3cret" not in result.stdout + result.stderr
