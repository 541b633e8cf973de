"""Say how a version was chosen, where the project's files pin none or several."""

from dataclasses import replace

from pulpie_cli.sources.packages.model import Dependency


def as_installed(dependency: Dependency) -> Dependency:
    note = f"{dependency.name} is not pinned, so this is the installed version."
    return replace(dependency, note=note) if dependency.kind == "index" else dependency


def as_newest(dependency: Dependency) -> Dependency:
    limit = f" that fits {dependency.specifier}" if dependency.specifier else ""
    note = f"{dependency.name} is not pinned or installed, so this is the newest version{limit}."
    return replace(dependency, note=note)


def as_one_of(chosen: Dependency, version_count: int) -> Dependency:
    if version_count == 1 or chosen.note or not chosen.version:
        return chosen
    note = f"The project has {version_count} versions of {chosen.name}; this is {chosen.version}."
    return replace(chosen, note=note)
