"""The interface in tests/fixtures/interface.txt is intact, and breaking changes are detected."""

import shutil
import subprocess
import sys

import pytest

from scripts.reference import public_interface
from scripts.reference.command_line import read_command_line
from scripts.reference.files import ROOT

RECORDED = set((ROOT / public_interface.FILE).read_text("utf-8").splitlines())

# Each case: a file, a text in it, its replacement, and the recorded line that must disappear.
BREAKING_CHANGES = {
    "a flag is renamed": (
        "pulpie_cli/cli/cat.py",
        '"--outline"',
        '"--headings"',
        "command cat --outline",
    ),
    "a flag's default changes": (
        "pulpie_cli/cli/grep.py",
        "] = DEFAULT_LIMIT",
        "] = 9",
        "command grep --limit VALUE = 8",
    ),
    "an argument becomes required": (
        "pulpie_cli/cli/save.py",
        "sources: Sources = None",
        "sources: Sources",
        "command save needs only:",
    ),
    "a setting's default changes": (
        "pulpie_cli/server/options.py",
        "setting(90.0",
        "setting(9.0",
        "setting share_days = 90.0",
    ),
    "an option's default changes": (
        "pulpie_cli/formats/options.py",
        "option(False",
        "option(True",
        "python FormatOptions(frontmatter=False)",
    ),
    "a JSON key is removed": (
        "pulpie_cli/commands/grep.py",
        "    score: float\n",
        "",
        "python Hit.score is float",
    ),
    "a JSON key changes its type": (
        "pulpie_cli/commands/ls.py",
        "fetched: str",
        "fetched: float",
        "python Listed.fetched is str",
    ),
    "a status is removed": (
        "pulpie_cli/commands/status.py",
        '"broken", ',
        "",
        "python BackendStatus.state broken",
    ),
    "a chunk's key is removed": (
        "pulpie_cli/formats/chunks.py",
        '"index"',
        '"number"',
        "json get --format chunks .index",
    ),
    "a function's argument is removed": (
        "pulpie_cli/commands/rm.py",
        "    force: bool = False,\n",
        "",
        "python rm(force=False)",
    ),
    "a function's default changes": (
        "pulpie_cli/commands/get.py",
        "metadata: bool = True",
        "metadata: bool = False",
        "python get(metadata=True)",
    ),
    "an argument can no longer be given by position": (
        "pulpie_cli/commands/crawl.py",
        "    url: str,\n    *,\n",
        "    *,\n    url: str,\n",
        "python crawl(url=) at 0",
    ),
    "an error changes its parent": (
        "pulpie_cli/core/errors.py",
        "FetchTimeout(FetchFailed)",
        "FetchTimeout(PulpieError)",
        "python FetchTimeout is a FetchFailed",
    ),
    "a route is renamed": (
        "pulpie_cli/server/routes/library.py",
        '"/api/search"',
        '"/api/find"',
        "route GET /api/search needs only: q",
    ),
    "a route's parameter is removed": (
        "pulpie_cli/server/parameters.py",
        '"scroll", ',
        "",
        "route GET /api scroll integer",
    ),
    "a reply's header is renamed": (
        "pulpie_cli/server/routes/convert.py",
        "Pulpie-Engine",
        "Engine",
        "reply header pulpie-engine",
    ),
    "a tool's argument is removed": (
        "mcp_adapter/tools.py",
        '        filename: str = "",\n',
        "",
        "tool save_markdown filename string = ''",
    ),
    "a tool's default changes": (
        "mcp_adapter/tools.py",
        "MaxPages = 50",
        "MaxPages = 60",
        "tool crawl_docs max_pages integer = 50",
    ),
}


def test_nothing_is_removed_from_the_public_interface():
    missing = sorted(RECORDED - public_interface.current_lines(read_command_line()))
    assert missing == [], "Restore these, or delete them and give the upgrade step in CHANGELOG.md"


@pytest.fixture(scope="module")
def lost_lines(tmp_path_factory):
    """Apply every breaking change to a copy of the code, and return the lost lines."""
    copy = tmp_path_factory.mktemp("broken")
    for folder in ("pulpie_cli", "mcp_adapter", "scripts"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "pyproject.toml", copy)
    for file, before, after, _ in BREAKING_CHANGES.values():
        text = (copy / file).read_text("utf-8")
        (copy / file).write_text(text.replace(before, after), "utf-8")
    script = (
        "from scripts.reference import command_line, public_interface;"
        "print(*public_interface.current_lines(command_line.read_command_line()), sep='\\n')"
    )
    lines = subprocess.check_output([sys.executable, "-c", script], cwd=copy, text=True)
    return RECORDED - set(lines.splitlines())


@pytest.mark.parametrize("case", BREAKING_CHANGES)
def test_a_breaking_change_is_detected(case, lost_lines):
    assert BREAKING_CHANGES[case][-1] in lost_lines
