"""Decide which version of a package a source in pulpie.yaml stands for."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.specifiers import Specifier

from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.core.provenance import Provenance
from pulpie_cli.sources.packages.locks import find_dependency
from pulpie_cli.sources.packages.model import Dependency
from pulpie_cli.sources.packages.releases import normalize_name, parse_package


def parse_dependency(package: str, version: str = "") -> Dependency:
    """Parse a source's `package` and `version`."""
    ecosystem, name, wanted = parse_package(package)
    if ecosystem is None:
        raise BadInput(
            f"{package} may be a Python or an npm package.",
            remedy=f"Write pypi:{package} or npm:{package}.",
        )
    return Dependency(ecosystem, normalize_name(ecosystem, name), specifier=version or wanted)


def choose_dependency(package: str, version: str, project: Path | None) -> Dependency:
    """Return the package at `version`, or else at the version that the project uses."""
    wanted = parse_dependency(package, version)
    if wanted.specifier:
        with suppress(PulpieError):  # The lock file only adds its hashes to a given version.
            locked = find_dependency(project, wanted.ecosystem, wanted.name) if project else None
            if locked and (locked.kind, locked.version) == ("index", wanted.specifier):
                return locked
            if (
                locked
                and locked.version
                and not f"{locked.version}.".startswith(f"{wanted.specifier}.")
            ):
                note = (
                    f"The project uses {wanted.name} {locked.version}, but the source asks for "
                    f"{wanted.specifier}. To change that, add it again by its name alone."
                )
                return replace(wanted, note=note)
        return wanted
    if project and (locked := find_dependency(project, wanted.ecosystem, wanted.name)):
        return locked
    raise BadInput(
        f"The project does not depend on {wanted.name}.",
        remedy="Give the source a `version`, or remove it with pulpie rm --source.",
    )


def keep_saved_version(dependency: Dependency, saved: Provenance | None) -> Dependency:
    """Return the dependency at the saved version, if the project still pins that.

    It may pin a version for each Python, or write 3.1 for the release 3.1.0.
    """
    if saved and saved.package == dependency.package and dependency.ecosystem == "pypi":
        for pinned in (dependency, *dependency.alternatives):
            with suppress(ValueError):
                if Specifier(f"=={pinned.version}").contains(saved.version, prereleases=True):
                    return replace(pinned, version=saved.version)
    return dependency
