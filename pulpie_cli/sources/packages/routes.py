"""Find the docs of a release, by the first route that has them."""

from dataclasses import dataclass

from pulpie_cli.core.provenance import Provenance
from pulpie_cli.core.tree import FileTree
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.manual_root import find_manual_root
from pulpie_cli.sources.packages.model import Release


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


def find_docs(release: Release, runtime: Runtime, pinned: Provenance | None = None) -> FoundDocs:
    """Return the best docs of `release`. `pinned` is what an earlier run found for this version."""
    provenance = Provenance(
        origin=release.package,
        match="exact",
        package=release.package,
        version=release.version,
        hash=release.hash,
    )
    root = find_manual_root(release.tree, release.name)
    return FoundDocs(provenance) if root is None else FoundDocs(provenance, release.tree, root)
