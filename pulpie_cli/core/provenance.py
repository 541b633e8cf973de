"""Where a source's docs came from, and how well they match its version."""

from dataclasses import dataclass
from typing import Literal

Match = Literal["exact", "series", "unversioned"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Provenance:
    """What a manifest records of a package, repository, folder or archive.

    It holds no credential, no address of an index and no path outside the project.
    """

    origin: str
    """`pypi:NAME`, `npm:NAME`, `git+URL#PATH`, the URL of a site, or a path in the project."""
    match: Match = "unversioned"
    package: str = ""
    """`pypi:NAME` or `npm:NAME`, if these are the docs of a package."""
    version: str = ""
    hash: str = ""
    """Of the release's archive, as `sha256:HEX` or `sha512:HEX`."""
    ref: str = ""
    """The tag or branch that led to `commit`."""
    commit: str = ""
    dependencies: str = ""
    """The other packages that its API is read from, each as `NAME@VERSION`."""
