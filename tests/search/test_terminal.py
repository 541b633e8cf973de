"""What ls, grep and cat print."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from pulpie_cli.cli import output
from pulpie_cli.cli.grep import print_styled_hits
from pulpie_cli.commands.grep import grep
from pulpie_cli.search.query import parse_query
from pulpie_cli.search.snippets import build_snippet, find_matches


def test_piped_hits_are_plain(write_page, folder, pulpie):
    path = write_page("a", "# Fruit\n\nRed \x1b[31m apples.")
    run = pulpie("grep", "apples", "pears", "-d", folder)
    notice = "No page has the word pears, so these hits may be no answer.\n"
    assert (run.returncode, run.stderr) == (0, notice)
    assert run.stdout == (
        f"{path}:8: Fruit (partial match)\nhttps://docs.example.com/a.html#fruit\n\n"
        "# Fruit\n\nRed [31m apples.\n"
    )


def test_json_hits_have_the_documented_keys(write_page, folder, pulpie):
    write_page("a", "# Fruit\n\nApples.")
    hit = json.loads(pulpie("grep", "apples", "-d", folder, "--json").stdout)
    assert list(hit) == [
        "path",
        "line",
        "title",
        "heading",
        "source",
        "text",
        "score",
        "partial",
        "source_name",
        "version",
        "also_in",
    ]


def test_no_match_names_the_folders_and_a_spelling(write_page, folder, pulpie):
    write_page("a", "# Fruit\n\nSome apricots.")
    run = pulpie("grep", "apircots", "-d", folder)
    assert (run.returncode, run.stdout) == (1, "")
    assert run.stderr == f"No match in {folder}.\nDid you mean: apricots\n"


def test_on_a_terminal_matches_are_highlighted(write_page, folder, monkeypatch, capsys):
    from rich.console import Console

    console = Console(force_terminal=True, color_system="standard", no_color=False)
    monkeypatch.setattr(output, "console", lambda: console)
    monkeypatch.chdir(folder)
    write_page("a", "# Fruit\n\nWe are [caching](x.md) it [bold].")
    print_styled_hits(grep("cache", directory=folder))
    shown = capsys.readouterr().out
    assert "\x1b[35ma.md\x1b[0m:\x1b[32m8\x1b[0m" in shown
    assert "We are \x1b[1;31mcaching\x1b[0m it [bold]." in shown


MATCHES = {
    "kube": ("We run Kubernetes on a cube.", ["Kubernetes"]),
    "ERR_FS_": ("See ERR_FS_EISDIR or EPERM.", ["ERR_FS_EISDIR"]),
    "настройка": ("Откройте настройки стройки.", ["настройки"]),
    "Haus": ("Die Kinder spielen jeden Tag zwischen den alten Häusern unserer Stadt.", ["Häusern"]),
    "كتاب": ("قرأت المجلة والكتاب.", ["والكتاب"]),
}


@pytest.mark.parametrize("query", MATCHES)
def test_completions_and_inflections_are_matches(query, write_page, folder):
    text, words = MATCHES[query]
    write_page("a", f"# A\n\n{text}")
    matches = find_matches(text, grep(query, directory=folder).query)
    assert list(dict.fromkeys(text[start:end] for start, end, _ in matches)) == words


def test_a_snippet_is_cut_around_its_match():
    (line,) = build_snippet(
        "before " * 200 + "needle " + "after " * 200, "Hay", parse_query("needle")
    )
    assert line.startswith("… before ")
    assert line.endswith(" after …")
    assert "needle" in line
    assert len(line) < 330


def test_ls_and_its_summary(write_page, folder, pulpie):
    now = datetime.now(UTC)
    first = write_page("a", "# A", fetched=(now - timedelta(days=3)).isoformat())
    write_page("b", "# B", fetched=(now - timedelta(hours=1)).isoformat())
    assert (
        pulpie("ls", "a.html", "-d", folder).stdout
        == f"{first}\tA\thttps://docs.example.com/a.html\n"
    )
    assert (
        pulpie("ls", "--summary", "-d", folder).stdout
        == "docs.example.com  2 pages  1 hour to 3 days old\n"
    )


def test_cat_names_the_next_offset(write_page, pulpie):
    run = pulpie("cat", write_page("a", "# A\n\nFirst block.\n\nSecond block."), "--max-chars", 25)
    assert run.stdout == "# A\n\nFirst block.\n\n"
    assert "--offset 19" in run.stderr
