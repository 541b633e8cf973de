"""Paths that would make Windows call another machine. Only their spelling is looked at."""

from pathlib import PureWindowsPath

import pytest

from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.confinement import refuse_network_path

CHOSEN = [PureWindowsPath(r"\\files.example\docs")]


@pytest.mark.parametrize(
    "path",
    [
        r"\\other.example\share\a.md",
        "//other.example/share",
        r"\\?\UNC\other.example\share",
        r"\??\UNC\other.example\share",
        r"\\files.example\private",
    ],
)
def test_a_share_that_the_user_did_not_choose_is_refused(path):
    with pytest.raises(BadInput, match="network path"):
        refuse_network_path(PureWindowsPath(path), CHOSEN)


@pytest.mark.parametrize(
    "path", [r"C:\docs", "~/docs", "https://example.com/a", "", r"\\files.example\docs\a.md"]
)
def test_any_other_path_passes(path):
    assert refuse_network_path(PureWindowsPath(path), CHOSEN) is None
