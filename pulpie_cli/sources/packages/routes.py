"""Find the docs of a release, by the first route that has them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from pulpie_cli.core.errors import FetchFailed, PulpieError
from pulpie_cli.core.provenance import Provenance
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.manual_root import find_built_root, find_manual_root
from pulpie_cli.sources.packages.found import FoundDocs, is_lasting_failure, make_provenance
from pulpie_cli.sources.packages.locations import (
    BUNDLED_TABLE,
    DocsLocation,
    find_locations,
    user_table,
)
from pulpie_cli.sources.packages.model import Release
from pulpie_cli.sources.packages.repository_docs import (
    GIT_PREFIX,
    find_in_docs_repository,
    find_in_own_repository,
    is_at_location,
    open_pinned_commit,
)
from pulpie_cli.sources.packages.site_docs import SiteFinder, may_be_docs, read_inventory_header
from pulpie_cli.sources.packages.versions import version_numbers

_MAX_SITES = 3


def find_docs(release: Release, runtime: Runtime, pinned: Provenance | None = None) -> FoundDocs:
    """Return the best docs of `release`. `pinned` is what an earlier run found for this version.

    A route that fails for a passing reason raises, so that a bad connection never picks worse docs.
    """
    if pinned and (found := _follow_pinned(release, runtime, pinned)):
        return found
    notes: list[str] = []
    for route in _list_routes(release, runtime):
        try:
            if found := route():
                return replace(found, notes=tuple(dict.fromkeys(notes)))
        except PulpieError as error:
            if is_lasting_failure(error):
                notes.append(str(error).strip())
            elif isinstance(error, FetchFailed):
                skip = f'To do without, add "{release.package}: []" to {user_table()}.'
                raise FetchFailed(error.cause, remedy=f"{error.remedy} {skip}") from error
            else:
                raise
    return FoundDocs(_own_provenance(release), notes=tuple(dict.fromkeys(notes)))


def find_better_docs(release: Release, runtime: Runtime, pinned: Provenance | None) -> FoundDocs:
    """Try every route again. A manual that was found before is never given up for a README."""
    if pinned and pinned.commit and pinned.match == "exact":
        return find_docs(release, runtime, pinned)
    found = find_docs(release, runtime)
    if pinned and pinned.origin != release.package and found.tree is None and not found.site:
        return _follow_pinned(release, runtime, pinned) or found
    return found


def _list_routes(release: Release, runtime: Runtime) -> Iterator[Callable[[], FoundDocs | None]]:
    """Yield the routes, best first. An entry in the user's table replaces all but the archive."""
    follow = partial(_follow_location, release, runtime)
    chosen = find_locations(user_table(), release)
    yield from (partial(follow, location) for location in chosen or ())
    yield partial(_find_in_archive, release)
    if chosen is not None:
        return
    for location in find_locations(BUNDLED_TABLE, release) or [DocsLocation()]:
        yield partial(follow, location)
    for url in list(filter(may_be_docs, release.docs_urls))[:_MAX_SITES]:
        yield SiteFinder(release, url, runtime).find


def _follow_location(release: Release, runtime: Runtime, location: DocsLocation) -> FoundDocs:
    if location.site:
        found = SiteFinder(release, location.site, runtime).find(is_known_docs=True)
        if location.is_of_series and found.provenance.match == "unversioned":
            return replace(found, provenance=replace(found.provenance, match="series"))
        return found
    find = find_in_docs_repository if location.git else find_in_own_repository
    return find(release, location, runtime)


def _follow_pinned(release: Release, runtime: Runtime, pinned: Provenance) -> FoundDocs | None:
    """Take the route of an earlier run again, unless the user's table now names another."""
    pinned = replace(pinned, hash=release.hash)
    chosen = find_locations(user_table(), release)
    if chosen is not None and not any(is_at_location(pinned, each) for each in chosen):
        return None
    if pinned.origin.startswith(GIT_PREFIX) and pinned.commit:
        locations = chosen or find_locations(BUNDLED_TABLE, release) or []
        return open_pinned_commit(pinned, locations, runtime)
    if not pinned.origin.startswith(("http://", "https://")):
        return _find_in_archive(release) or FoundDocs(_own_provenance(release))
    if pinned.match == "unversioned":
        return FoundDocs(pinned, site=pinned.origin)
    # The site may have moved on to another version, and the label must follow.
    return SiteFinder(release, pinned.origin, runtime).find(is_known_docs=True)


def _own_provenance(release: Release) -> Provenance:
    return make_provenance(release, release.package, "exact")


def _find_in_archive(release: Release) -> FoundDocs | None:
    tree, provenance = release.tree, _own_provenance(release)
    root = find_manual_root(tree, release.name)
    built = find_built_root(tree, release.name, root)
    if built is not None and not _is_stale(release, built):
        return FoundDocs(provenance, tree, built, is_built=True)
    return None if root is None else FoundDocs(provenance, tree, root)


def _is_stale(release: Release, built: str) -> bool:
    """Tell whether a built manual is of another version: one that was left in the build folder."""
    inventory = release.tree.find(built, "objects.inv")
    _, stated = read_inventory_header(release.tree.read(inventory) if inventory else b"")
    numbers = version_numbers(stated)
    return any(numbers) and numbers != version_numbers(release.version)[: len(numbers)]
