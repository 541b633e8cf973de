"""Fetch a release from an npm registry, or take its untouched copy from node_modules."""

import json
import os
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
from pulpie_cli.sources.packages.semver import newest_in_range

# The short form of a package's document, which leaves out the README of each version.
_ACCEPT = "application/vnd.npm.install-v1+json, application/json;q=0.8, */*;q=0.1"
_INSTALL_RECORD = "node_modules/.package-lock.json"
# npm renames some hidden files as it installs, and puts other packages in node_modules.
_SKIPPED_PREFIXES = (".", "~$")
_SKIPPED_FOLDERS = ("node_modules", "__pycache__")
_MALFORMED = (ValueError, KeyError, TypeError, AttributeError)


def fetch_npm_release(dependency: Dependency, project: Path | None, runtime: Runtime) -> Release:
    """Return a release. Its files and its hash are the same wherever it is found."""
    cache = ArchiveCache(dependency, runtime)
    locked = sorted(dependency.hashes)
    archive = cache.find(locked) if locked else None
    if archive is None and project and (installed := _find_installed(dependency, project)):
        folder, archive_hash = installed
        return _read_release(dependency.name, dependency.version, open_folder(folder), archive_hash)
    archive = archive or _download(dependency, cache, runtime)
    tree = open_archive(archive.path, name=f"the archive of {dependency.name} {archive.version}")
    installable = {path: partial(tree.read, path) for path in tree.paths if _is_kept(path)}
    return _read_release(dependency.name, archive.version, FileTree(installable), archive.hash)


def _is_kept(path: str) -> bool:
    parts = path.split("/")
    return not any(p.startswith(_SKIPPED_PREFIXES) or p in _SKIPPED_FOLDERS for p in parts)


def _find_installed(dependency: Dependency, project: Path) -> tuple[Path, str] | None:
    """Return the folder that npm unpacked the locked archive to, and that archive's hash.

    The folder counts only if no install script has run in it, and nothing in it has changed since
    npm recorded the installation, as a patch would have.
    """
    project = project.absolute()
    for root in (project, *project.parents):
        with suppress(OSError, *_MALFORMED):
            record = root / _INSTALL_RECORD
            for location, entry in json.loads(record.read_bytes())["packages"].items():
                if not (archive_hash := _installed_hash(dependency, location, entry)):
                    continue
                folder = root.resolve() / location
                is_in_place = folder.resolve() == folder and folder.is_relative_to(root.resolve())
                if is_in_place and _is_unchanged(folder, record.stat().st_mtime_ns):
                    return folder, archive_hash
    return None


def _installed_hash(dependency: Dependency, location: str, entry: dict[str, Any]) -> str:
    name = entry.get("name") or location.rpartition("node_modules/")[2]
    is_wanted = (name, entry.get("version")) == (dependency.name, dependency.version)
    if not is_wanted or entry.get("hasInstallScript"):
        return ""
    hashes = parse_integrity(entry.get("integrity", ""))
    return next((h for h in hashes if h.startswith("sha512:") and h in dependency.hashes), "")


def _is_unchanged(folder: Path, since: int) -> bool:
    for parent, folders, files in os.walk(folder):
        folders[:] = filter(_is_kept, folders)
        for path in (Path(parent, name) for name in ("", *files)):
            if path.is_symlink() or path.stat().st_mtime_ns > since:
                return False
    return (folder / "package.json").is_file()


def _download(dependency: Dependency, cache: ArchiveCache, runtime: Runtime) -> ReleaseArchive:
    settings = NpmSettings()
    registry = _choose_registry(dependency, settings)
    evidence = sorted(dependency.hashes) or [registry.url]
    if archive := cache.find(evidence):
        return archive
    name = dependency.name
    page = fetch_listing(registry, registry.join(name.replace("/", "%2f")), _ACCEPT, name, runtime)
    if page is None:
        raise BadInput(
            f"There is no npm package named {name} on {registry.label}.",
            remedy="Check its spelling. For a private one, put its registry and login in ~/.npmrc.",
        )
    try:
        document = json.loads(page.body)
        version = _select_version(dependency, document, registry)
        dist = document["versions"][version]["dist"]
        listed = [*parse_integrity(dist.get("integrity") or ""), f"sha1:{dist.get('shasum')}"]
        url = dist["tarball"].strip()
    except _MALFORMED:
        raise FetchFailed(
            f"Cannot get {name} from {registry.label}: its answer does not describe a package.",
            remedy="Check the registry with `npm view`.",
        ) from None
    subject = f"{name} {version}"
    data = _fetch_tarball(registry, settings, url, subject, runtime)
    check_listed_hashes(data, list(filter(is_hash, listed)), subject)
    if dependency.hashes and not matches_hashes(data, dependency.hashes):
        raise wrong_hash_error(subject)
    return cache.store(data, version, evidence)


def _choose_registry(dependency: Dependency, settings: NpmSettings) -> Index:
    """Return the registry to ask. A project may choose among the user's, but cannot add one."""
    if dependency.index and (named := settings.known_registry(dependency.index)):
        return named
    registry = settings.registry_for(dependency.name)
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
        raise BadInput(
            f"{dependency.name} has no version {wanted} on {registry.label}.",
            remedy=f"Choose another version; the newest is {latest}." if latest else "Drop it.",
        )
    return version


def _fetch_tarball(
    registry: Index, settings: NpmSettings, url: str, subject: str, runtime: Runtime
) -> bytes:
    """Download an archive. A mirror may list it at its upstream address, but serves it itself."""
    name = subject.rpartition(" ")[0]
    _, conventional, filename = url.partition(f"/{name}/-/")
    if conventional and not registry.serves(url):
        try:
            return fetch_archive(registry, registry.join(f"{name}/-/{filename}"), subject, runtime)
        except HttpError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
    if url.startswith("https://") and (authorization := settings.authorization_for(url)):
        registry = replace(registry, url=url, authorization=authorization)
    return fetch_archive(registry, url, subject, runtime)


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
