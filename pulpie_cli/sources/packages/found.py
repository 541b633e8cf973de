"""What a route to a release's docs gives."""

from dataclasses import dataclass

from pulpie_cli.core.errors import HttpError, PulpieError, Refused, TooLarge, TooManyRedirects
from pulpie_cli.core.provenance import Match, Provenance
from pulpie_cli.core.tree import FileTree
from pulpie_cli.sources.crawl.politeness import Excluded
from pulpie_cli.sources.git import NotInRepository
from pulpie_cli.sources.packages.model import Release
from pulpie_cli.web.messages import is_lasting


@dataclass(frozen=True, slots=True)
class FoundDocs:
    """Where a release's manual is: in a tree, at a site, or nowhere, which leaves its README."""

    provenance: Provenance
    tree: FileTree | None = None
    root: str = ""
    """The folder of `tree` that holds the manual."""
    is_built: bool = False
    """Whether `root` holds built HTML, and not sources."""
    site: str = ""
    """The URL to crawl."""
    notes: tuple[str, ...] = ()
    """Why each better route was passed over."""


class NoDocs(PulpieError):
    """A route was followed to its end, and the release's docs are not there."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, remedy="")


def is_lasting_failure(error: PulpieError) -> bool:
    """Tell whether a route would fail in the same way later, so that the next may be taken."""
    if isinstance(error, HttpError):
        return is_lasting(error.status)
    return isinstance(
        error, NoDocs | NotInRepository | Refused | Excluded | TooLarge | TooManyRedirects
    )


def make_provenance(
    release: Release, origin: str, match: Match, *, ref: str = "", commit: str = ""
) -> Provenance:
    return Provenance(
        origin=origin,
        match=match,
        package=release.package,
        version=release.version,
        hash=release.hash,
        ref=ref,
        commit=commit,
    )
