"""What a builder of manuals takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass

from pulpie_cli.core.tree import FileTree

PackageLoader = Callable[[str, str], FileTree | None]
"""Takes the name of a package and a range of versions, and gives its files, or None."""


@dataclass(frozen=True, slots=True)
class ManualSources:
    """The sources of one manual."""

    tree: FileTree
    """The whole archive or repository, which includes may name any file of."""
    root: str = ""
    """The folder of `tree` that holds the manual."""
    package: str = ""
    """The name of the package that it documents, if known."""
    version: str = ""
    code: FileTree | None = None
    """Where the package's code is, if that is not in `tree`."""
    load_package: PackageLoader | None = None
    """Fetches another package that part of the API is defined in."""


@dataclass(frozen=True, slots=True)
class ManualPage:
    """One page of a manual, as Markdown with no frontmatter."""

    path: str
    """Its file among the manual's pages, such as `guide/install.md`. Links between them are
    relative links to these files."""
    title: str
    markdown: str
    source: str
    """The file of the tree that it was built from."""
    warnings: tuple[str, ...] = ()
