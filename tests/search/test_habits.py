"""What people type because the commands are called grep, ls and cat."""

import json
import sys

import pytest
from rich.console import Console

from pulpie_cli.cli import main, output
from pulpie_cli.cli.grep import print_styled_hits
from pulpie_cli.cli.habits import translate_arguments
from pulpie_cli.commands import grep_lines
from pulpie_cli.commands.grep import grep


@pytest.fixture
def run(folder, monkeypatch, capfd):
    """Run a command line in this process, in a folder of two pages."""
    (folder / "a.md").write_text("one\nfs.rm(a)\ntwo\nthree\nfour\nFS.RM\nfs_rmdir\n")
    (folder / "b.md").write_bytes(b"# B\r\n\r\n-n fs.rm\r\n")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(main.gc, "freeze", lambda: None)

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["pulpie", *arguments.split()])
        status = main._run() or 0
        printed, messages = capfd.readouterr()
        return status, printed.replace(str(folder / "_")[:-1], ""), messages

    return run


LINES = {
    "-F fs.rm .": "a.md:2:fs.rm(a)\nb.md:3:-n fs.rm\n",
    "-rn -F rm( a.md": "a.md:2:fs.rm(a)\n",
    "-Fi fs.rm a.md": "a.md:2:fs.rm(a)\na.md:6:FS.RM\n",
    "-e fs.rm a.md": "a.md:2:fs.rm(a)\na.md:7:fs_rmdir\n",
    "-w -e fs.rm a.md": "a.md:2:fs.rm(a)\n",
    "-e ^t[[:alpha:]]o -e ur$ .": "a.md:3:two\na.md:5:four\n",
    "-E one|rm$ .": "a.md:1:one\nb.md:3:-n fs.rm\n",
    "-e -n .": "b.md:3:-n fs.rm\n",
    "-e ^$ .": "b.md:2:\n",
    "-l fs.rm .": "a.md\nb.md\n",
    "-ic fs.rm .": "a.md:3\nb.md:1\n",
    r"-w fs\.rm(a) .": "a.md:2:fs.rm(a)\n",
    r"-c ^one\|^t\(wo\|hree\)$ .": "a.md:3\n",
    r"-c [|(]a .": "a.md:1\n",
    r"-l [\] .": "",
    "-l one|two .": "",
    r"-e \<rm\> a.md": "a.md:2:fs.rm(a)\n",
    r"-RHnP --color=auto --include=*.md ^\w{4}$ .": "a.md:5:four\n",
    "-C1 -iF fs.rm a.md": (
        "a.md-1-one\na.md:2:fs.rm(a)\na.md-3-two\n--\na.md-5-four\na.md:6:FS.RM\na.md-7-fs_rmdir\n"
    ),
    "-A 1 -e ^t a.md": "a.md:3:two\na.md:4:three\na.md-5-four\n",
    "-n 1 -e . .": "a.md:1:one\n",
    "-F absent .": "",
}


@pytest.mark.parametrize("arguments", LINES)
def test_greps_flags_give_exact_lines(arguments, run):
    assert run(f"grep {arguments}")[:2] == (0 if LINES[arguments] else 1, LINES[arguments])


def test_lines_have_no_default_limit_and_come_as_json(run):
    lines = [json.loads(line) for line in run("grep -e . . --json")[1].splitlines()]
    assert (len(lines), lines[-1]["line"], lines[-1]["text"]) == (9, 3, "-n fs.rm")


ERRORS = {
    "grep -e ( .": "is not a regular expression",
    "grep -e (a|aa)+$ slow.md": "takes too long on",
    "grep -F two words": "words is not a folder",
    "grep --watch": "Put -- before a query",
    "cat .": "is a folder",
    "grep": "There is no query",
    "update": "Use pulpie sync.",
}


@pytest.mark.parametrize("arguments", ERRORS)
def test_a_mistake_is_one_line(arguments, run, folder, monkeypatch):
    monkeypatch.setattr(grep_lines, "_SECONDS_PER_PAGE", 0.05)
    (folder / "slow.md").write_text("a" * 200 + "!")
    status, _, messages = run(arguments)
    assert (status, messages.count("\n")) == (2, 1)
    assert ERRORS[arguments] in messages


TRANSLATIONS = {
    "help": "--help",
    "help search": "grep --help",
    "search -in x": "grep -i x",
    "grep -n 3 x": "grep -n 3 x",
    "grep -n x -- -n": "grep x -- -n",
    "ls -la docs": "ls docs",
    "get -n x": "get -n x",
    "": "",
}


@pytest.mark.parametrize("arguments", TRANSLATIONS)
def test_habits_are_translated(arguments):
    assert translate_arguments(arguments.split()) == TRANSLATIONS[arguments].split()


def test_cat_prints_several_pages_and_goes_on_after_a_missing_one(run):
    status, printed, messages = run("cat b.md gone.md b.md")
    assert (status, printed) == (2, "\n".join(["==> b.md <==\n\n# B\n\n-n fs.rm\n"] * 2))
    assert "No saved page is gone.md" in messages


def test_ls_lists_a_folder(run):
    assert run("ls .")[:2] == (0, "a.md\ta\t\nb.md\tB\t\n")


def test_sync_dry_run_writes_nothing_and_succeeds(run, folder):
    (folder / "pulpie.yaml").write_text("sources: [{name: a, path: b.md, directory: out}]")
    status, printed, _ = run("sync --dry-run")
    assert (status, "b.md" in printed, (folder / "out").exists()) == (0, True, False)


def test_the_best_hit_stays_on_the_screen(write_page, folder, monkeypatch, capsys):
    console = Console(force_terminal=True, width=80, height=24, color_system=None)
    monkeypatch.setattr(output, "console", lambda: console)
    monkeypatch.chdir(folder)
    for number in range(8):
        write_page(number, f"# Page {number}\n\n" + f"{'Apples are fine. ' * 9}\n\n" * 3)
    print_styled_hits(grep("apples", directory=folder))
    rows = capsys.readouterr().out.splitlines()
    assert (rows[0], rows[-1]) == ("Page 0", "7.md:8: Page 7")
    assert len(rows) < 24
