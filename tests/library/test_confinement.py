"""Windows network (UNC) paths are refused by their syntax, without being opened."""

from pathlib import PureWindowsPath

import pytest

from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.confinement import refuse_network_path

ALLOWED_ROOTS = [PureWindowsPath(r"\\files.example\docs")]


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
def test_a_share_outside_the_allowed_roots_is_refused(path):
    with pytest.raises(BadInput, match="network path"):
        refuse_network_path(PureWindowsPath(path), ALLOWED_ROOTS)


@pytest.mark.parametrize(
    "path", [r"C:\docs", "~/docs", "https://example.com/a", "", r"\\files.example\docs\a.md"]
)
def test_any_other_path_is_allowed(path):
    assert refuse_network_path(PureWindowsPath(path), ALLOWED_ROOTS) is None
