"""Every command has its help, example, man page, completions and, if it suits agents, a tool."""

import re
import shutil
import subprocess
from dataclasses import fields

import pytest
from typer.testing import CliRunner

from mcp_adapter.tools import Tools
from pulpie_cli.cli.config import declared_settings
from pulpie_cli.cli.main import COMMANDS, build_app
from pulpie_cli.core.options import Options, spec_of
from scripts.reference.command_line import read_command_line
from scripts.reference.files import ROOT, generated_files, stale_paths

TOOLS_BY_COMMAND = {
    "add": {"add_docs"},
    "get": {"fetch_markdown", "fetch_many", "convert_content"},
    "save": {"save_markdown"},
    "crawl": {"crawl_docs"},
    "ls": {"list_library"},
    "grep": {"search_library"},
    "cat": {"read_saved"},
    "rm": {"remove_saved"},
    "sync": set(),  # For Makefiles and CI: it has no time budget.
    **{name: set() for name in ("browse", "mcp", "serve", "share", "token", "status", "stop")},
}


@pytest.fixture(scope="module")
def commands():
    return {command.name: command for command in read_command_line().commands}


def require_program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def test_the_generated_files_are_current():
    assert stale_paths(generated_files()) == [], "Run: make docs"


@pytest.mark.parametrize("name", COMMANDS)
def test_help_explains_each_parameter_and_gives_an_example(name, commands):
    command = commands[name]
    assert all(parameter.help for parameter in (*command.arguments, *command.options))
    result = CliRunner().invoke(build_app(), [name, "--help"], env={"COLUMNS": "200"})
    assert result.exit_code == 0
    assert command.summary in result.output
    assert command.examples[0] in result.output


def test_each_command_has_its_tools_and_each_tool_its_command():
    assert set(TOOLS_BY_COMMAND) == set(COMMANDS)
    tools = {name for name, value in vars(Tools).items() if callable(value) and name[0] != "_"}
    assert tools == set().union(*TOOLS_BY_COMMAND.values())
    manual = (ROOT / "docs/mcp.md").read_text("utf-8")
    assert {tool for tool in tools if f"`{tool}`" not in manual} == set()


def all_subclasses(group):
    for subclass in group.__subclasses__():
        yield subclass
        yield from all_subclasses(subclass)


def test_config_yaml_knows_every_setting(commands):
    declared = set(declared_settings())  # First, since it imports the groups that have no flags.
    every_field = (field for group in all_subclasses(Options) for field in fields(group))
    assert {f.name for f in every_field if spec_of(f).is_setting} == declared


@pytest.mark.parametrize("name", COMMANDS)
def test_the_man_page_renders_cleanly_with_every_option(name, commands, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    page = ROOT / f"man/pulpie-{name}.1"
    result = subprocess.run(
        [require_program("man"), "--warnings", "-l", page],
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stderr == ""
    flags = {flag for option in commands[name].options for flag in option.flags}
    assert flags <= set(re.findall(r"-[\w-]+", result.stdout))


# Each prints what Tab offers at the end of the line given as its second argument.
BASH = """
source "$1/pulpie.bash"
compopt() { COMPREPLY=($(compgen "$([[ $2 == dirnames ]] && echo -d || echo -f)" -- "$word")); }
read -ra COMP_WORDS <<< "$2"
[[ $2 == *' ' ]] && COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_pulpie
printf '%s\\n' "${COMPREPLY[@]}"
"""
FISH = "source $argv[1]/pulpie.fish; complete --do-complete $argv[2]"
# zsh completes only on a terminal, so this types into one and records what is offered.
ZSH = r"""
zmodload zsh/zpty
export FOLDER=$1 ZDOTDIR=$PWD
cat > .zshrc <<'END'
PS1=ready fpath=($FOLDER $fpath)
autoload -U compinit && compinit -uD
compadd() {
  if (( $@[(I)-[OAD]] )); then builtin compadd "$@"; return; fi
  local -a found
  builtin compadd -O found "$@"
  print -l -- $found >> .offered
  builtin compadd "$@"
}
complete-and-exit() { zle complete-word; BUFFER=exit; zle accept-line }
zle -N complete-and-exit && bindkey '^I' complete-and-exit
END
zpty shell zsh -di
zpty -r shell line '*ready*'
zpty -wn shell "$2"$'\t'
while zpty -r shell line; do :; done
cat .offered
"""
SHELLS = {"bash": ["-c", BASH, "bash"], "zsh": ["-fc", ZSH, "zsh"], "fish": ["-Nc", FISH]}
COMPLETIONS = {
    "pulpie g": {"get", "grep"},
    "pulpie crawl --max-p": {"--max-pages"},
    "pulpie get --engine ": {"auto", "builtin", "pulpie"},
    "pulpie get --json pa": {"pages", "page.html"},
    "pulpie grep get -d pa": {"pages"},
    "pulpie grep get --se": {"--semantic"},
}


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("line", COMPLETIONS)
def test_a_real_shell_completes(line, shell, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "page.html").touch()
    command = [require_program(shell), *SHELLS[shell], ROOT / "completions", line]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=30)
    offered = {row.split("\t")[0].rstrip("/=") for row in printed.splitlines() if row}
    assert offered == COMPLETIONS[line]
