"""Which files are generated, and which of them are out of date."""

import json
from pathlib import Path

from pulpie_cli.extract import recipes
from scripts.reference import completions, man, markdown, promises
from scripts.reference.interface import read_interface

ROOT = Path(__file__).resolve().parents[2]
_WHOLLY_GENERATED = ("man", "completions")


def generated_files() -> dict[Path, str]:
    """What each file should hold."""
    program = read_interface()
    by_name = {
        "completions/pulpie.bash": completions.bash(program),
        "completions/_pulpie": completions.zsh(program),
        "completions/pulpie.fish": completions.fish(program),
        "completions/pulpie.ps1": completions.powershell(program),
        "docs/commands.md": markdown.commands(program),
        "docs/settings.md": markdown.settings((ROOT / "docs/settings.md").read_text("utf-8")),
        promises.FILE: promises.extended(_recorded(), promises.current(program)),
        "pulpie_cli/extract/recipes/parsed.json": json.dumps(recipes.parse_shipped()) + "\n",
        "man/pulpie.1": man.page(program),
        **{f"man/pulpie-{each.name}.1": man.page(each) for each in program.commands},
    }
    return {ROOT / name: text for name, text in by_name.items()}


def _recorded() -> list[str]:
    return (ROOT / promises.FILE).read_text("utf-8").splitlines()


def stale_paths(files: dict[Path, str]) -> list[Path]:
    """The files that are missing, differ, or should no longer be there."""
    present = {path for folder in _WHOLLY_GENERATED for path in (ROOT / folder).glob("*")}
    return sorted(
        path
        for path in present | set(files)
        if not path.is_file() or path.read_text("utf-8") != files.get(path)
    )
