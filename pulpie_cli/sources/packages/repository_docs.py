"""Find a release's manual in a git repository: its own at the release's tag, or a docs one."""

import json
import posixpath
import re
import tomllib
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.provenance import Match, Provenance
from pulpie_cli.core.tree import FileTree
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.git import fetch_commit, list_tags
from pulpie_cli.sources.manual_root import (
    find_manual_root,
    is_auxiliary,
    is_inside,
    list_pages,
    squash_name,
)
from pulpie_cli.sources.packages.found import FoundDocs, NoDocs, make_provenance
from pulpie_cli.sources.packages.locations import DocsLocation
from pulpie_cli.sources.packages.metadata import find_readme
from pulpie_cli.sources.packages.model import Dependency, LockedCommit, Release
from pulpie_cli.sources.packages.versions import (
    find_release_tag,
    is_same_version,
    version_numbers,
)
from pulpie_cli.web.urls import parse_url

GIT_PREFIX = "git+"

_MANIFESTS = {"npm": ("package.json",), "pypi": ("pyproject.toml", "setup.cfg", "setup.py")}
_SETUP_NAME = re.compile(r"""^[ \t]*(?:setup\()?name *= *["']?([\w.-]+)""", re.MULTILINE)
_SOURCE_SUFFIXES = (".md", ".mdx", ".rst", ".txt")
_MAX_PACKAGE_DEPTH = 4
# A manual that several packages share is one's manual if it is named this often. The manual of a
# build tool names each of its plugins on a few pages.
_MIN_NAMING_SHARE = 0.15
_MIN_NAMING_PAGES = 20


class _PackageManifest(NamedTuple):
    folder: str
    name: str
    version: str
    is_private: bool


def find_in_own_repository(release: Release, location: DocsLocation, runtime: Runtime) -> FoundDocs:
    """Return the manual at the release's tag. Raises NoDocs."""
    url = _own_repository(release)
    tags = list_tags(url, runtime)
    if not (tag := find_release_tag(tags, release)):
        raise NoDocs(f"{url} has no tag for {release.version}.")
    checkout = fetch_commit(url, "", runtime, tags[tag.name])
    tree, subject = checkout.tree, f"{url} at {tag.name}"
    manifest = _find_manifest(tree, release)
    folder = manifest.folder if manifest else release.repository_folder
    repository_name = url.rpartition("/")[2].removesuffix(".git")
    is_namesake = squash_name(repository_name) == squash_name(release.name)
    is_main_package = is_namesake or bool(manifest and not folder)
    if manifest and not (is_main_package or tag.names_package) and _is_other(manifest, release):
        raise NoDocs(f"{subject} has {release.name} {manifest.version}, not {release.version}.")
    root = _choose_root(tree, location, release.name, folder, subject)
    is_own = is_main_package or location.path is not None or (folder and is_inside(root, folder))
    if not is_own and not _is_about(tree, root, release.name):
        raise NoDocs(f"The manual in {subject} is not about {release.name}.")
    provenance = make_provenance(
        release, _make_origin(url, root), "exact", ref=tag.name, commit=checkout.commit
    )
    return FoundDocs(provenance, _keep_pages(tree, root, location.pages), root)


def find_in_docs_repository(
    release: Release, location: DocsLocation, runtime: Runtime
) -> FoundDocs:
    """Return the manual in the repository that the table names. Raises NoDocs."""
    checkout = fetch_commit(location.git, location.ref, runtime)
    url = parse_url(location.git).url.rstrip("/")
    root = _choose_root(checkout.tree, location, release.name, "", url)
    match: Match = "series" if location.is_of_series else "unversioned"
    provenance = make_provenance(
        release, _make_origin(url, root), match, ref=location.ref, commit=checkout.commit
    )
    return FoundDocs(provenance, _keep_pages(checkout.tree, root, location.pages), root)


def open_pinned_commit(
    pinned: Provenance, locations: list[DocsLocation], runtime: Runtime
) -> FoundDocs:
    """Return the manual at the commit that an earlier run found."""
    url, _, root = pinned.origin.removeprefix(GIT_PREFIX).partition("#")
    tree = fetch_commit(url, "", runtime, pinned.commit).tree
    pages = next((each.pages for each in locations if is_at_location(pinned, each)), ())
    return FoundDocs(pinned, _keep_pages(tree, root, pages), root)


def open_locked_commit(
    dependency: Dependency, locked: LockedCommit, runtime: Runtime
) -> tuple[Release, FoundDocs]:
    """Return a git dependency's own files as its release, and any manual in that commit."""
    tree, name, folder = (
        fetch_commit(locked.url, locked.commit, runtime).tree,
        dependency.name,
        locked.folder,
    )
    prefix = f"{folder}/" if folder else ""
    own = FileTree(
        {path.removeprefix(prefix): partial(tree.read, path) for path in tree.under(folder)}
    )
    release = Release(dependency.ecosystem, name, locked.commit, own, "", find_readme(own))
    root = find_manual_root(tree, name, folder)
    if root is not None and folder and not (is_inside(root, folder) or _is_about(tree, root, name)):
        root = None
    origin = _make_origin(locked.url, folder if root is None else root)
    provenance = make_provenance(release, origin, "exact", commit=locked.commit)
    return release, FoundDocs(provenance) if root is None else FoundDocs(provenance, tree, root)


def is_at_location(pinned: Provenance, location: DocsLocation) -> bool:
    """Tell whether a repository that was found earlier is the one that `location` describes."""
    url, _, root = pinned.origin.removeprefix(GIT_PREFIX).partition("#")
    if not pinned.commit or location.site or location.path not in (root, None):
        return False
    if not location.git:
        return pinned.match == "exact"
    return (url, pinned.ref) == (parse_url(location.git).url.rstrip("/"), location.ref)


def _own_repository(release: Release) -> str:
    with suppress(BadInput):
        if release.repository:
            return parse_url(release.repository).url.partition("?")[0].rstrip("/")
    raise NoDocs("Its metadata names no repository.")


def _make_origin(url: str, root: str) -> str:
    return f"{GIT_PREFIX}{url}#{root}" if root else GIT_PREFIX + url


def _choose_root(
    tree: FileTree, location: DocsLocation, package: str, folder: str, subject: str
) -> str:
    if location.path is None:
        if (root := find_manual_root(tree, package, folder)) is None:
            raise NoDocs(f"{subject} has no manual.")
        return root
    first = posixpath.join(location.path, *location.pages[:1])
    if not any(path.endswith(_SOURCE_SUFFIXES) for path in tree.under(first)):
        raise NoDocs(f"{subject} has no pages in {first or 'its top folder'}.")
    return location.path


def _keep_pages(tree: FileTree, root: str, folders: tuple[str, ...]) -> FileTree:
    """Return `tree` without the pages of `root` that are in none of `folders`, if any are given."""
    if not folders:
        return tree
    kept = {path for folder in folders for path in tree.under(posixpath.join(root, folder))}
    dropped = set(list_pages(tree, root)) - kept
    return FileTree({path: partial(tree.read, path) for path in tree.paths if path not in dropped})


def _find_manifest(tree: FileTree, release: Release) -> _PackageManifest | None:
    """Return the package's own package.json or pyproject.toml, wherever in the tree it is."""
    paths = [
        path
        for path in tree.paths
        if posixpath.basename(path) in _MANIFESTS[release.ecosystem]
        and path.count("/") <= _MAX_PACKAGE_DEPTH
        and not is_auxiliary(path)
    ]
    manifests = filter(None, (_read_manifest(tree, path) for path in paths))
    return min(
        (each for each in manifests if squash_name(each.name) == squash_name(release.name)),
        key=lambda each: (each.is_private, len(each.folder)),
        default=None,
    )


def _read_manifest(tree: FileTree, path: str) -> _PackageManifest | None:
    folder, text = posixpath.dirname(path), tree.text(path)
    try:
        if path.endswith(".json"):
            fields = json.loads(text)
        elif path.endswith(".toml"):
            data = tomllib.loads(text)
            fields = data.get("project") or data["tool"]["poetry"]
        else:
            fields = {"name": _SETUP_NAME.findall(text)[0]}
        return _PackageManifest(
            folder, str(fields["name"]), str(fields.get("version", "")), "private" in fields
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _is_other(manifest: _PackageManifest, release: Release) -> bool:
    """Tell whether the manifest states another version. Many hold 0.0.0 until they are released."""
    is_stated = any(version_numbers(manifest.version))
    return is_stated and not is_same_version(manifest.version, release.version)


def _is_about(tree: FileTree, root: str, package: str) -> bool:
    name = "[-_.]".join(map(re.escape, re.split(r"[-_.]", package)))
    pattern = re.compile(rf"(?<![\w-]){name}(?![\w-])", re.IGNORECASE)
    pages = list_pages(tree, root)
    naming = sum(bool(pattern.search(tree.text(page))) for page in pages)
    return naming >= max(1, min(_MIN_NAMING_PAGES, _MIN_NAMING_SHARE * len(pages)))
