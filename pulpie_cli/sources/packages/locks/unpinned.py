"""Say how the version was chosen for a dependency that no file of the project pins."""

from dataclasses import replace

from pulpie_cli.sources.packages.model import Dependency


def as_installed(dependency: Dependency) -> Dependency:
    note = f"{dependency.name} is not pinned, so this is the installed version."
    return replace(dependency, note=note) if dependency.kind == "index" else dependency


def as_newest(dependency: Dependency) -> Dependency:
    limit = f" that fits {dependency.specifier}" if dependency.specifier else ""
    note = f"{dependency.name} is not pinned or installed, so this is the newest version{limit}."
    return replace(dependency, note=note)
