"""Fetch the npm packages that hold the types of another: its @types, or what it re-exports."""

from pathlib import Path

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.provenance import Provenance
from pulpie_cli.core.tree import FileTree
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.packages.locks import find_dependency
from pulpie_cli.sources.packages.model import Dependency, Release
from pulpie_cli.sources.packages.releases import fetch_release
from pulpie_cli.sources.packages.semver import newest_in_range


class TypePackages:
    """Loads each at its locked version, else at the one in `pinned`, else at the newest that fits.

    `pinned` is what an earlier run recorded for the same release. Nothing else is then looked for,
    so that the pages stay the same, and need no network.
    """

    def __init__(
        self, release: Release, project: Path | None, runtime: Runtime, pinned: Provenance | None
    ) -> None:
        self._project, self._runtime = project, runtime
        self._is_scoped = release.name.startswith("@")
        used = (each.rpartition("@") for each in pinned.types.split()) if pinned else None
        self._pinned = None if used is None else {name: version for name, _, version in used}
        self._versions: dict[str, str] = {}

    def __str__(self) -> str:
        """Return what was loaded, as `Provenance.types` has it."""
        return " ".join(f"{name}@{version}" for name, version in sorted(self._versions.items()))

    def load(self, name: str, specifier: str) -> FileTree | None:
        """Return the files of a package in this range, or None if there is none."""
        if not (dependency := self._choose(name, specifier)):
            return None
        try:
            release = fetch_release(dependency, self._project, self._runtime)
        except BadInput:
            if dependency.version:
                raise
            return None
        self._versions[name] = release.version
        return release.tree

    def _choose(self, name: str, specifier: str) -> Dependency | None:
        locked = find_dependency(self._project, "npm", name) if self._project else None
        if locked and locked.kind != "index":
            return None
        if locked and locked.version and newest_in_range([locked.version], specifier):
            return locked
        if self._pinned is not None:
            return Dependency("npm", name, self._pinned[name]) if name in self._pinned else None
        # To ask for its @types would tell the public registry the name of a private package.
        if self._is_scoped and name.startswith("@types/"):
            return None
        return Dependency("npm", name, specifier=specifier)
