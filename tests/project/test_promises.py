"""What a release offered, every later one offers."""

import shutil
import subprocess
import sys

import pytest

from scripts.reference import promises
from scripts.reference.files import ROOT
from scripts.reference.interface import read_interface

RECORDED = set((ROOT / promises.FILE).read_text("utf-8").splitlines())

# A file, a text in it, what replaces that, and the recorded line that must go.
BREAKS = {
    "a flag goes": (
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
    "a JSON key goes": (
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
    "a status goes": (
        "pulpie_cli/commands/status.py",
        '"broken", ',
        "",
        "python BackendStatus.state broken",
    ),
    "a chunk's key goes": (
        "pulpie_cli/formats/chunks.py",
        '"index"',
        '"number"',
        "json get --format chunks .index",
    ),
    "a function's argument goes": (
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
    "an argument can no longer be given by place": (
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
    "a route goes": (
        "pulpie_cli/server/routes/library.py",
        '"/api/search"',
        '"/api/find"',
        "route GET /api/search needs only: q",
    ),
    "a route's parameter goes": (
        "pulpie_cli/server/parameters.py",
        '"scroll", ',
        "",
        "route GET /api scroll integer",
    ),
    "a reply's header goes": (
        "pulpie_cli/server/routes/convert.py",
        "Pulpie-Engine",
        "Engine",
        "reply header pulpie-engine",
    ),
    "a tool's argument goes": (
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


def test_nothing_has_left_the_public_interface():
    assert sorted(RECORDED - promises.current(read_interface())) == []


@pytest.fixture(scope="module")
def lost_by_breaks(tmp_path_factory):
    """The lines that a copy of the code no longer gives, once it has every break."""
    copy = tmp_path_factory.mktemp("broken")
    for folder in ("pulpie_cli", "mcp_adapter", "scripts"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "pyproject.toml", copy)
    for file, before, after, _ in BREAKS.values():
        text = (copy / file).read_text("utf-8")
        (copy / file).write_text(text.replace(before, after), "utf-8")
    script = (
        "from scripts.reference import interface, promises;"
        "print(*promises.current(interface.read_interface()), sep='\\n')"
    )
    lines = subprocess.check_output([sys.executable, "-c", script], cwd=copy, text=True)
    return RECORDED - set(lines.splitlines())


@pytest.mark.parametrize("case", BREAKS)
def test_a_break_loses_a_line(case, lost_by_breaks):
    assert BREAKS[case][-1] in lost_by_breaks
