"""A dependency of a project, and the release that it resolves to."""

from dataclasses import dataclass, field
from typing import Literal

from pulpie_cli.core.tree import FileTree

Ecosystem = Literal["pypi", "npm"]
DependencyKind = Literal["index", "git", "url", "local"]


@dataclass(frozen=True, slots=True)
class LockedCommit:
    """The commit that a project takes a package from."""

    url: str
    """The repository over http or https, without credentials."""
    commit: str
    folder: str = ""
    """The package's own folder in a repository of several."""


@dataclass(frozen=True, slots=True)
class Dependency:
    """A package that is asked for, by a project or by name."""

    ecosystem: Ecosystem
    name: str
    """Normalized, as the index knows it."""
    version: str = ""
    """The locked or installed version. If empty, the newest that fits `specifier` is taken."""
    specifier: str = ""
    """A range in the ecosystem's own syntax, such as `>=3,<4` or `^5`."""
    hashes: tuple[str, ...] = ()
    """What the lock file allows for the release's archives, as `sha256:HEX` or `sha512:HEX`."""
    note: str = ""
    """How the version was chosen, if no lock file pins it."""
    alternatives: tuple["Dependency", ...] = ()
    """Every version that is locked for some machine, if the project does not say which it uses.

    Docs that are saved for one of them stay, so that machines with different Pythons agree.
    """
    kind: DependencyKind = "index"
    """Where the project takes it from. Any but `index` is not the index's package of that name."""
    git: LockedCommit | None = None
    """For the kind `git`, if the project's files give a whole commit."""
    index: str = field(default="", repr=False)
    """The URL of the index that the project's files name for it. It is never shown or saved."""

    @property
    def package(self) -> str:
        return f"{self.ecosystem}:{self.name}"


@dataclass(frozen=True, slots=True)
class Release:
    """One version of a package, with the files of its archive."""

    ecosystem: Ecosystem
    name: str
    version: str
    """The commit, if the project takes the package from a repository."""
    tree: FileTree
    """Without the archive's top folder."""
    hash: str
    """Of the archive, as `sha256:HEX` or `sha512:HEX`. Empty for a commit."""
    readme: str = ""
    """The file of `tree` that is its README."""
    repository: str = ""
    """An http or https URL that git can fetch."""
    repository_folder: str = ""
    """The package's own folder in a repository of several."""
    docs_urls: tuple[str, ...] = ()
    """Sites that its metadata names, the likeliest for docs first."""
    notes: tuple[str, ...] = ()

    @property
    def package(self) -> str:
        return f"{self.ecosystem}:{self.name}"
