"""List the generated files, and find those that are out of date."""

import json
from pathlib import Path

from pulpie_cli.extract import recipes
from scripts.reference import completions, man, markdown, public_interface
from scripts.reference.command_line import read_command_line

ROOT = Path(__file__).resolve().parents[2]
_WHOLLY_GENERATED = ("man", "completions")


def generated_files() -> dict[Path, str]:
    """Return the text that each generated file should have."""
    program = read_command_line()
    texts = {
        "completions/pulpie.bash": completions.generate_bash(program),
        "completions/_pulpie": completions.generate_zsh(program),
        "completions/pulpie.fish": completions.generate_fish(program),
        "completions/pulpie.ps1": completions.generate_powershell(program),
        "docs/commands.md": markdown.generate_commands(program),
        "docs/settings.md": markdown.generate_settings(
            (ROOT / "docs/settings.md").read_text("utf-8")
        ),
        public_interface.FILE: public_interface.merge_lines(
            _read_recorded_interface(), public_interface.current_lines(program)
        ),
        "pulpie_cli/extract/recipes/parsed.json": json.dumps(recipes.parse_bundled_recipes())
        + "\n",
        "man/pulpie.1": man.generate_page(program),
        **{
            f"man/pulpie-{command.name}.1": man.generate_page(command)
            for command in program.commands
        },
    }
    return {ROOT / name: text for name, text in texts.items()}


def _read_recorded_interface() -> list[str]:
    return (ROOT / public_interface.FILE).read_text("utf-8").splitlines()


def stale_paths(files: dict[Path, str]) -> list[Path]:
    """Return the files that are missing, differ, or are left over."""
    present = {path for folder in _WHOLLY_GENERATED for path in (ROOT / folder).glob("*")}
    return sorted(
        path
        for path in present | set(files)
        if not path.is_file() or path.read_text("utf-8") != files.get(path)
    )
