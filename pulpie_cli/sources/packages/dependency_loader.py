"""Fetch the other packages that a release's API is read from, and record their versions."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.core.tree import FileTree
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.packages.found import is_lasting_failure
from pulpie_cli.sources.packages.locks import find_dependency
from pulpie_cli.sources.packages.model import Dependency, Release
from pulpie_cli.sources.packages.releases import fetch_release
from pulpie_cli.sources.packages.semver import newest_in_range
from pulpie_cli.sources.tree import TreeDocs


class DependencyLoader:
    """Loads each at its locked version, else at the recorded one, else at the newest that fits.

    `recorded` is the `Provenance.dependencies` of an earlier run for the same release. What that
    run left out is not looked for again, so that the pages stay the same, and need no network.
    """

    def __init__(
        self, release: Release, project: Path | None, runtime: Runtime, recorded: str | None
    ) -> None:
        self._release, self._project, self._runtime = release, project, runtime
        entries = (each.rpartition("@") for each in (recorded or "").split())
        self._recorded = {name: version for name, _, version in entries}
        self._is_first_run = recorded is None
        self._versions: dict[str, str] = {}
        self._notes: dict[str, str] = {}

    def __str__(self) -> str:
        """Return what has been loaded, as `Provenance.dependencies` has it."""
        return " ".join(f"{name}@{version}" for name, version in sorted(self._versions.items()))

    def load(self, name: str, specifier: str) -> FileTree | None:
        """Return the files of a package in this range, or None if it has to be left out."""
        if not (dependency := self._choose(name, specifier)):
            return None
        try:
            release = fetch_release(dependency, self._project, self._runtime)
        except PulpieError as error:
            is_lasting = isinstance(error, BadInput) or is_lasting_failure(error)
            # A machine that cannot get what the pages were built from must not rebuild them.
            if not is_lasting or (name in self._recorded and dependency.kind == "index"):
                raise
            # A package's @types is only a guess, and most have none.
            if dependency.version or not (_is_types(name) and isinstance(error, BadInput)):
                self._notes[name] = (
                    f"{self._release.name}: what it takes from {name} is left out. {error.cause}"
                )
            return None
        self._versions[name] = release.version
        return release.tree

    def record(self, docs: TreeDocs) -> TreeDocs:
        """Return `docs` with what was loaded for its pages, and a note on each that was not."""
        provenance = replace(docs.provenance, dependencies=str(self))
        return replace(docs, provenance=provenance, notes=(*docs.notes, *self._notes.values()))

    def _choose(self, name: str, specifier: str) -> Dependency | None:
        ecosystem, used = self._release.ecosystem, self._find_in_project(name, specifier)
        if used and used.kind != "index":
            return used
        if name in self._recorded:
            version = self._recorded[name]
            # A version that is only installed, or is locked for one Python, differs by machine.
            locked = [] if not used else used.alternatives if used.note else [used]
            if locked:
                return next((each for each in locked if each.version == version), used)
            if self._fits(version, specifier):
                return Dependency(ecosystem, name, version)
        elif not self._is_first_run:
            return used if _is_types(name) else None  # The project may have added these since.
        # To ask for its @types would tell the public registry the name of a private package.
        may_be_private = self._release.name.startswith("@") or not self._release.hash
        if not used and may_be_private and _is_types(name):
            return None
        return used or Dependency(ecosystem, name, specifier=specifier)

    def _find_in_project(self, name: str, specifier: str) -> Dependency | None:
        """Return the project's dependency of that name, unless its version is open or unfit."""
        with suppress(BadInput):  # A package that is asked for by name needs no lock file.
            used = self._project and find_dependency(self._project, self._release.ecosystem, name)
            if used and (used.kind != "index" or self._fits(used.version, specifier)):
                return used
        return None

    def _fits(self, version: str, specifier: str) -> bool:
        if self._release.ecosystem == "npm":
            return bool(version and newest_in_range([version], specifier))
        try:
            return SpecifierSet(specifier).contains(Version(version), prereleases=True)
        except ValueError:
            return False


def _is_types(name: str) -> bool:
    return name.startswith("@types/")
