"""Paths that an agent may not name: Windows shares, and where agents read instructions."""

from pathlib import PureWindowsPath

import pytest

from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.confinement import ConfinedPaths, UnconfinedPaths, refuse_network_path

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


@pytest.fixture(params=["stdio", "http"])
def paths(request, tmp_path):
    return UnconfinedPaths() if request.param == "stdio" else ConfinedPaths(tmp_path.resolve())


@pytest.mark.parametrize(
    "name",
    [
        "CLAUDE.md",
        "claude",
        "Claude.local.MD",
        "agents.md",
        "AGENTS.override.md",
        "\u017fkill.md",
        "GEMINI.md",
        "copilot-instructions.md",
        "python.instructions.md",
    ],
)
def test_no_page_gets_the_name_of_an_instruction_file(name, paths):
    with pytest.raises(BadInput, match="as instructions"):
        paths.to_write("", name)


@pytest.mark.parametrize(
    "folder",
    [
        ".claude",
        ".Claude/skills/new",
        ".claude./rules",
        ".cursor/rules",
        ".github",
        ".clinerules",
        ".config/opencode",
        ".unheard-of/rules/web",
        "docs/../.codex",
        ".claude/worktrees/fix/.claude/commands",
        ".claude/worktrees/fix/../../rules",
        "link/rules",
        "Codex-Home/prompts",
    ],
)
def test_no_page_is_saved_in_an_agents_folder(folder, paths, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex-home"))
    (tmp_path / "link").symlink_to(tmp_path / ".windsurf")
    with pytest.raises(BadInput, match="read instructions"):
        paths.to_write(str(tmp_path / folder))
    assert paths.to_read(str(tmp_path / folder))


@pytest.mark.parametrize(
    "folder", ["docs/reference/claude", "docs/rules", ".docs/api", ".claude/worktrees/fix/docs"]
)
def test_ordinary_folders_are_allowed(folder, paths, tmp_path):
    assert paths.to_write(str(tmp_path / folder), "agents-guide.md") == tmp_path / folder


def test_the_user_may_keep_the_library_in_an_agents_folder(tmp_path, monkeypatch):
    library = tmp_path / ".claude" / "library"
    monkeypatch.setenv("PULPIE_LIBRARY", str(library))
    assert UnconfinedPaths().to_write(str(library / "flask")) == library / "flask"
