"""Fetch a release from an npm registry, or from what npm has left on this machine."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from pulpie_cli.core.errors import BadInput, FetchFailed, HttpError, Refused, Unreadable
from pulpie_cli.core.tree import FileTree
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.archives import open_archive, open_folder
from pulpie_cli.sources.packages.archive_cache import ArchiveCache, ReleaseArchive
from pulpie_cli.sources.packages.hashes import (
    check_listed_hashes,
    is_hash,
    matches_hashes,
    parse_integrity,
    wrong_hash_error,
)
from pulpie_cli.sources.packages.indexes.client import Index, fetch_archive, fetch_listing
from pulpie_cli.sources.packages.indexes.npmrc import NpmSettings
from pulpie_cli.sources.packages.metadata import (
    find_readme,
    is_repository_page,
    parse_repository,
    select_docs_urls,
)
from pulpie_cli.sources.packages.model import Dependency, Release
from pulpie_cli.sources.packages.node_modules import find_untouched_copy, is_installed_as_is
from pulpie_cli.sources.packages.semver import newest_in_range

# The short form of a package's document, which leaves out the README of each version.
_ACCEPT = "application/vnd.npm.install-v1+json, application/json;q=0.8, */*;q=0.1"
_NPM_CACHE_CONTENT = "_cacache/content-v2/sha512"
_SHA512 = re.compile(r"sha512:([0-9a-f]{2})([0-9a-f]{2})([0-9a-f]{124})")
_MALFORMED = (ValueError, KeyError, TypeError, AttributeError)


def fetch_npm_release(dependency: Dependency, project: Path | None, runtime: Runtime) -> Release:
    """Return a release. Its files and its hash are the same wherever it is found.

    The copy in node_modules comes last, since only an archive can be checked against its hash.
    """
    name, locked = dependency.name, sorted(dependency.hashes)
    cache = ArchiveCache(dependency, runtime)
    if locked and (archive := cache.find(locked)):
        return _open_release(name, archive)
    settings = NpmSettings()
    if release := _take_from_npm_cache(dependency, settings, cache):
        return release
    try:
        return _open_release(name, _download(dependency, settings, cache, runtime))
    except (FetchFailed, Refused, BadInput):
        if not (project and (installed := find_untouched_copy(dependency, project))):
            raise
    folder, archive_hash = installed
    release = _read_release(name, dependency.version, open_folder(folder), archive_hash)
    return replace(release, notes=(f"{name} is from node_modules, as no registry gave it.",))


def _take_from_npm_cache(
    dependency: Dependency, settings: NpmSettings, cache: ArchiveCache
) -> Release | None:
    """Return the locked release if npm has its archive, as it does after installing it."""
    for locked in dependency.hashes:
        if not (match := _SHA512.fullmatch(locked)):
            continue
        path = settings.cache_folder.joinpath(_NPM_CACHE_CONTENT, *match.groups())
        with suppress(OSError, Unreadable):
            data = path.read_bytes()
            if not matches_hashes(data, [locked]):
                continue
            release = _open_release(
                dependency.name, ReleaseArchive(path, dependency.version, locked)
            )
            # That cache is by hash alone, and a lock file may have the hash of another package.
            manifest = json.loads(release.tree.text("package.json"))
            if (manifest.get("name"), manifest.get("version")) == (release.name, release.version):
                cache.store(data, release.version, sorted(dependency.hashes))
                return release
    return None


def _open_release(name: str, archive: ReleaseArchive) -> Release:
    tree = open_archive(archive.path, name=f"the archive of {name} {archive.version}")
    kept = {path: partial(tree.read, path) for path in tree.paths if is_installed_as_is(path)}
    return _read_release(name, archive.version, FileTree(kept), archive.hash)


def _download(
    dependency: Dependency, settings: NpmSettings, cache: ArchiveCache, runtime: Runtime
) -> ReleaseArchive:
    registry = _choose_registry(dependency, settings)
    evidence = sorted(dependency.hashes) or [registry.url]
    if archive := cache.find(evidence):
        return archive
    name = dependency.name
    page = fetch_listing(registry, registry.join(name.replace("/", "%2F")), _ACCEPT, name, runtime)
    if page is None:
        raise BadInput(
            f"There is no npm package named {name} on {registry.label}.",
            remedy="Check its spelling. For a private one, put its registry and login in ~/.npmrc.",
        )
    try:
        document = json.loads(page.body, object_hook=_drop_unused_keys)
        version = _select_version(dependency, document, registry)
        dist = document["versions"][version]["dist"]
        listed = [*parse_integrity(dist.get("integrity") or ""), f"sha1:{dist.get('shasum') or ''}"]
        url = dist["tarball"].strip()
    except _MALFORMED:
        raise FetchFailed(
            f"Cannot get {name} from {registry.label}: its answer does not describe a package.",
            remedy="Check the registry with `npm view`.",
        ) from None
    subject = f"{name} {version}"
    data = _fetch_tarball(registry, settings, url, name, runtime)
    check_listed_hashes(data, list(filter(is_hash, listed)), subject)
    if dependency.hashes and not matches_hashes(data, dependency.hashes):
        raise wrong_hash_error(subject)
    return cache.store(data, version, evidence)


def _drop_unused_keys(entry: dict[str, Any]) -> dict[str, Any]:
    """Keep of a version only what is used, since some listings would take 500 MB as objects."""
    if "dist" not in entry or "version" not in entry:
        return entry
    return {"dist": entry["dist"], "deprecated": entry.get("deprecated")}


def _choose_registry(dependency: Dependency, settings: NpmSettings) -> Index:
    """Return the registry to ask. A project may choose among the user's, but cannot add one."""
    registry = settings.registry_for(dependency.name, dependency.index)
    # The user's own may be a mirror of the project's. A name on the public one proves nothing.
    is_elsewhere = dependency.index and not registry.is_at(dependency.index)
    if is_elsewhere and not (registry.setting or dependency.hashes):
        raise Refused(
            f"The project takes {dependency.name} from a registry that your settings do not name.",
            remedy="If you trust it, copy its line to ~/.npmrc, or set NPM_CONFIG_REGISTRY.",
        )
    return registry


def _select_version(dependency: Dependency, document: dict[str, Any], registry: Index) -> str:
    """Choose as npm does: a tag's version, else `latest` if it fits, else the newest that fits."""
    versions, tags = document.get("versions", {}), document.get("dist-tags", {})
    wanted = dependency.version or dependency.specifier or "latest"
    latest = tags.get("latest", "")
    version: str | None = wanted if wanted in versions else tags.get(wanted)
    specifier = "*" if wanted == "latest" else wanted
    current = [number for number, entry in versions.items() if not entry.get("deprecated")]
    for candidates in ([latest] if latest in current else [], current, versions):
        version = version or newest_in_range(candidates, specifier)
    if version is None or version not in versions:
        newest = f"; the newest is {latest}" if latest in versions else ""
        raise BadInput(
            f"{dependency.name} has no version {wanted} on {registry.label}.",
            remedy=f"Choose another version{newest}.",
        )
    return version


def _fetch_tarball(
    registry: Index, settings: NpmSettings, url: str, name: str, runtime: Runtime
) -> bytes:
    """Download an archive. A mirror may list it at its upstream address, but serves it itself."""
    _, conventional, filename = url.partition(f"/{name}/-/")
    if conventional and not registry.serves(url):
        try:
            return fetch_archive(registry, registry.join(f"{name}/-/{filename}"), name, runtime)
        except HttpError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
    if url.startswith("https://") and (authorization := settings.authorization_for(url)):
        registry = replace(registry, url=url, authorization=authorization)
    return fetch_archive(registry, url, name, runtime)


def _read_release(name: str, version: str, tree: FileTree, archive_hash: str) -> Release:
    try:
        manifest = dict(json.loads(tree.text("package.json")))
    except _MALFORMED:
        raise Unreadable(
            f"The archive of {name} {version} has no valid package.json.",
            remedy="Choose another version.",
        ) from None
    homepage = _string(manifest, "homepage")
    repository, folder = parse_repository(
        _string(manifest, "repository") or _string(manifest.get("repository"), "url")
    )
    if not repository and is_repository_page(homepage):
        repository, folder = parse_repository(homepage)
    return Release(
        "npm",
        name,
        version,
        tree,
        archive_hash,
        readme=find_readme(tree),
        repository=repository,
        repository_folder=(_string(manifest.get("repository"), "directory") or folder)
        .removeprefix("./")
        .strip("/"),
        docs_urls=select_docs_urls([_string(manifest, "documentation"), homepage], repository),
    )


def _string(table: object, key: str) -> str:
    value = table.get(key) if isinstance(table, dict) else None
    return value if isinstance(value, str) else ""
