"""An entry for a Python package in a manifest or a lock file, and the choice among several."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from pulpie_cli.sources.packages.locks.commits import parse_locked_commit
from pulpie_cli.sources.packages.model import Dependency, DependencyKind, LockedCommit

# Markers are evaluated for one fixed platform, so that every machine chooses the same version.
_PLATFORM = {
    "implementation_name": "cpython",
    "os_name": "posix",
    "platform_machine": "x86_64",
    "platform_python_implementation": "CPython",
    "platform_release": "6.0",
    "platform_system": "Linux",
    "platform_version": "",
    "sys_platform": "linux",
}
_NEWEST_PYTHON = "3.99.0"
_VERSION_CONTROL = re.compile(r"(?:git|hg|svn|bzr)[+:@]")


@dataclass(frozen=True, slots=True)
class PythonEntry:
    """A package as one line or table of a file names it."""

    dependency: Dependency
    marker: str = ""
    """The environments that it is for, as in PEP 508."""

    @classmethod
    def parse(cls, text: str) -> "PythonEntry":
        """Parse a requirement such as `flask[async]>=3; os_name == "nt"`, or raise ValueError."""
        requirement = Requirement(text)
        exact = [
            specifier.version
            for specifier in requirement.specifier
            if specifier.operator in ("==", "===") and not specifier.version.endswith("*")
        ]
        dependency = python_dependency(
            requirement.name,
            version=exact[0] if exact else "",
            specifier="" if exact else str(requirement.specifier),
            kind=kind_of_location(requirement.url) if requirement.url else "index",
            git=parse_locked_commit(requirement.url or ""),
        )
        return cls(dependency, str(requirement.marker or ""))

    @property
    def name(self) -> str:
        return self.dependency.name

    @property
    def is_resolved(self) -> bool:
        """Whether it leaves no choice of version to an index."""
        return bool(self.dependency.version) or self.dependency.kind != "index"

    def applies_to(self, python: str) -> bool:
        """Tell whether its marker holds for a version of Python, or else for the newest."""
        full = python or _NEWEST_PYTHON
        versions = {
            "python_version": ".".join(full.split(".")[:2]),
            "python_full_version": full,
            "implementation_version": full,
        }
        with suppress(ValueError, KeyError):
            return not self.marker or Marker(self.marker).evaluate(_PLATFORM | versions)
        return True


def python_dependency(
    name: str,
    *,
    version: str = "",
    specifier: str = "",
    kind: DependencyKind = "index",
    hashes: Iterable[str] = (),
    index: str = "",
    git: LockedCommit | None = None,
) -> Dependency:
    """Return a dependency with its name and version normalized, or raise ValueError."""
    return Dependency(
        "pypi",
        canonicalize_name(name, validate=True),
        version=str(Version(version)) if version else "",
        specifier=specifier,
        hashes=tuple(sorted({value.lower() for value in hashes if value})),
        kind=kind,
        index=index,
        git=git if kind == "git" else None,
    )


def kind_of_location(location: str) -> DependencyKind:
    """Tell what a direct reference, which is a URL or a path, points at."""
    if _VERSION_CONTROL.match(location):
        return "git"
    return "url" if location.lower().startswith(("http://", "https://")) else "local"


def select_applicable(entries: list[PythonEntry], python: str) -> list[PythonEntry]:
    """Return the entries for that version of Python, or all of them if there is none."""
    return [entry for entry in entries if entry.applies_to(python)] or entries


def choose_version(entries: list[PythonEntry], python: str) -> Dependency:
    """Return the newest of a package's resolved entries that is for that version of Python."""
    candidates = [entry.dependency for entry in select_applicable(entries, python)]
    chosen = max(candidates, key=lambda d: (d.kind != "index", Version(d.version or "0")))
    same = [candidate for candidate in candidates if candidate.version == chosen.version]
    hashes = tuple(sorted({value for candidate in same for value in candidate.hashes}))
    return replace(chosen, hashes=hashes)
