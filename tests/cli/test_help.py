import re

import pytest
import typer.main
from typer.testing import CliRunner

from pulpie_cli.cli.main import COMMANDS, build_app

SCREEN_LINES, SCREEN_COLUMNS = 24, 80
EVERY_SCREEN = ["", *COMMANDS]

# What a user would search the help for, and the flag that they should find.
SEARCHES = [
    ("get", "retry", "--retries"),
    ("get", "resume", "--restart"),
    ("save", "resume", "--restart"),
    ("get", "JavaScript", "--render"),
    ("get", "JavaScript", "--no-render"),
    ("get", "proxy", "--proxy"),
    ("get", "cookie", "--cookie-file"),
    ("get", "cache", "--no-cache"),
    ("get", "timeout", "--timeout"),
    ("get", "parallel", "--jobs"),
    ("get", "parallel", "--connections"),
    ("get", "Authorization", "--header"),
    ("get", "SSL", "--insecure"),
    ("get", "localhost", "--allow-private"),
    ("get", "selector", "--select"),
    ("get", "truncate", "--max-chars"),
    ("crawl", "depth", "--max-depth"),
    ("crawl", "parallel", "--jobs"),
    ("crawl", "rate limit", "--delay"),
    ("crawl", "PDF", "--documents"),
    ("sync", "retry", "--retries"),
]


def get_help(arguments, columns=SCREEN_COLUMNS):
    result = CliRunner().invoke(build_app(), arguments.split(), env={"COLUMNS": str(columns)})
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout


@pytest.mark.parametrize("command", EVERY_SCREEN)
def test_short_help_fits_one_screen(command):
    lines = get_help(f"{command} -h").splitlines()
    assert len(lines) <= SCREEN_LINES
    assert max(map(len, lines)) <= SCREEN_COLUMNS


@pytest.mark.parametrize("flag", ["-h", "--help"])
@pytest.mark.parametrize("command", EVERY_SCREEN)
def test_the_examples_come_first(command, flag):
    assert re.findall(r"^(\S.*):\n  ", get_help(f"{command} {flag}"), re.M)[0] == "Examples"


@pytest.mark.parametrize("command", COMMANDS)
def test_full_help_lists_every_flag(command):
    parameters = typer.main.get_command(build_app()).commands[command].params
    flags = {flag for parameter in parameters for flag in parameter.opts if flag[0] == "-"}
    rows = re.findall(r"^  (?:(-\w), )?(--[\w-]+)", get_help(f"{command} --help"), re.M)
    assert {flag for row in rows for flag in row if flag} == flags


@pytest.mark.parametrize("command", COMMANDS)
def test_short_help_points_to_the_full_help(command):
    assert get_help(f"{command} -h").endswith(f"pulpie {command} --help\n")


@pytest.mark.parametrize(("command", "word", "flag"), SEARCHES)
def test_searching_the_help_finds_the_flag(command, word, flag):
    lines = get_help(f"{command} --help").splitlines()
    matches = "\n".join(line for line in lines if word.lower() in line.lower())
    assert re.search(rf"^  (-\w, )?{flag} ", matches, re.M)


@pytest.mark.parametrize("word", ["retry", "resume", "JavaScript"])
@pytest.mark.parametrize("command", ["", "get", "save", "crawl", "sync"])
def test_a_case_sensitive_search_finds_the_topic(command, word):
    assert word in get_help(f"{command} --help").split()


@pytest.mark.parametrize(("columns", "width"), [(80, 80), (90, 90), (300, 100)])
def test_help_wraps_to_the_terminal(columns, width):
    assert width - 5 < max(map(len, get_help("get --help", columns).splitlines())) <= width


def test_no_arguments_prints_the_short_help_and_fails(pulpie):
    result = pulpie()
    assert (result.returncode, result.stdout, result.stderr) == (2, pulpie("-h").stdout, "")
    assert re.findall(r"^  (\w+)  ", result.stdout, re.M) == list(COMMANDS)


def test_help_works_with_an_invalid_config_file(pulpie, home):
    (home / "config.yaml").write_text("zebra: [")
    assert pulpie("get", "-h").returncode == 0
