"""Fetch a release from a Python package index, through the simple repository API."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from packaging.metadata import RawMetadata, parse_email
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import BadInput, FetchFailed, Refused
from pulpie_cli.core.tree import FileTree
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.archives import open_archive
from pulpie_cli.sources.packages.archive_cache import ArchiveCache, ReleaseArchive
from pulpie_cli.sources.packages.hashes import (
    check_listed_hashes,
    is_hash,
    matches_hashes,
    wrong_hash_error,
)
from pulpie_cli.sources.packages.indexes.client import Index, fetch_archive, fetch_listing
from pulpie_cli.sources.packages.indexes.python import python_indexes
from pulpie_cli.sources.packages.metadata import (
    find_readme,
    is_repository_page,
    parse_repository,
    select_docs_urls,
)
from pulpie_cli.sources.packages.model import Dependency, Release

_ACCEPT = (
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2,"
    " text/html;q=0.1"
)
_SOURCE_SUFFIXES = (".tar.gz", ".zip", ".tgz", ".tar.bz2", ".tar.xz", ".tar")
_WHEEL_SUFFIX = ".whl"
# A pure wheel has all the code. Those for macOS carry no GPU libraries, so they are the smallest.
_WHEEL_PLATFORMS = ("-any.whl", "arm64.whl", "macosx", "win_amd64", "")
_WHEEL_METADATA = re.compile(r"[^/]+\.dist-info/METADATA")
_SOURCE_LABEL = re.compile(
    r"\b(?:source(?:s|[ _-]?code)?|repo(?:sitory)?|code(?! of)|git(?:hub|lab)?)\b", re.IGNORECASE
)
_DOCS_LABEL = re.compile(r"\b(?:docs?|documentation|manual|guide|reference)\b", re.IGNORECASE)
_HOME_LABEL = re.compile(r"home|web ?site", re.IGNORECASE)
_README_NAMES = {"text/markdown": "README.md", "text/plain": "README.txt"}


@dataclass(frozen=True, slots=True)
class _Distribution:
    """A source archive or a wheel, as an index lists it."""

    filename: str
    version: Version
    url: str
    hashes: frozenset[str]
    is_yanked: bool
    index: Index

    @property
    def is_wheel(self) -> bool:
        return self.filename.endswith(_WHEEL_SUFFIX)

    @property
    def rank(self) -> tuple[bool, int, str]:
        """Its place in the order of preference, which is the same on every machine."""
        marks = _WHEEL_PLATFORMS if self.is_wheel else _SOURCE_SUFFIXES
        place = next(number for number, mark in enumerate(marks) if mark in self.filename)
        return self.is_wheel, place, self.filename


def fetch_pypi_release(dependency: Dependency, runtime: Runtime) -> Release:
    """Return a release from its source archive, or from a wheel if it has none."""
    cache = ArchiveCache(dependency, runtime)
    locked = sorted(dependency.hashes)
    if locked and (archive := cache.find(locked)):
        return _read_release(dependency.name, archive)
    indexes = _choose_indexes(dependency)
    evidence = locked or [index.url for index in indexes]
    if archive := cache.find(evidence):
        return _read_release(dependency.name, archive)
    # A wheel that --only-host has left as the best must not be taken for that by other runs.
    limited = [*evidence, "only", *sorted(runtime.fetch.only_host)]
    if not (archive := cache.find(limited)):
        files, is_complete = _find_distributions(dependency, indexes, runtime)
        data, version = _download(dependency, files, runtime)
        if is_complete:
            return _read_release(dependency.name, cache.store(data, version, evidence))
        archive = cache.store(data, version, limited, is_best=False)
    note = (
        f"{dependency.name} is read from a wheel, as --only-host rules out an index "
        "that may have its source archive."
    )
    return replace(_read_release(dependency.name, archive), notes=(note,))


def _download(
    dependency: Dependency, files: list[_Distribution], runtime: Runtime
) -> tuple[bytes, str]:
    """Return the first of a release's files that agrees with the lock, and its version."""
    subject = f"{dependency.name} {files[0].version}"
    for file in files:
        data = fetch_archive(file.index, file.url, subject, runtime)
        check_listed_hashes(data, file.hashes, subject)
        is_unchecked = dependency.hashes and not _is_comparable(file, dependency)
        if not is_unchecked or matches_hashes(data, dependency.hashes):
            return data, str(file.version)
    raise wrong_hash_error(subject)


def _choose_indexes(dependency: Dependency) -> list[Index]:
    """Return the indexes to search. A project may choose among the user's, but cannot add one."""
    known = python_indexes()
    indexes = [index for index in known if not index.is_explicit]
    if not dependency.index:
        return indexes
    if named := [index for index in known if index.is_at(dependency.index)]:
        return named
    # One of the user's own may be a mirror of it. A name on the public index proves nothing.
    indexes = [index for index in indexes if index.setting or dependency.hashes]
    if not indexes:
        raise Refused(
            f"The project takes {dependency.name} from an index that your settings do not name.",
            remedy="If you trust it, set PIP_EXTRA_INDEX_URL or UV_INDEX to its URL.",
        )
    return indexes


def _find_distributions(
    dependency: Dependency, indexes: list[Index], runtime: Runtime
) -> tuple[list[_Distribution], bool]:
    """Return the files to try, the best first, and whether no better one can have been missed.

    The first index with the name decides the package. Many extra indexes hold only some wheels of
    a public package. So a later index is asked too if the source archive is missing, and counts if
    it shares a file with the first, or with the lock.
    """
    listed: list[_Distribution] = []
    has_skipped = False
    for index in indexes:
        try:
            found = _list_distributions(index, dependency.name, runtime)
        except Refused:
            if runtime.fetch.only_host and _candidates(dependency, listed):
                has_skipped = True
                continue
            raise
        known = set(dependency.hashes).union(*(file.hashes for file in listed))
        if not listed or any(file.hashes & known for file in found):
            listed += found
        has_source = any(not file.is_wheel for file in _candidates(dependency, listed))
        if has_source or (found and index.is_exclusive):
            break
    if candidates := _candidates(dependency, listed):
        files = sorted(candidates, key=lambda file: file.rank)
        return files, not (has_skipped and files[0].is_wheel)
    raise _explain_absence(dependency, listed, indexes)


def _candidates(dependency: Dependency, listed: list[_Distribution]) -> list[_Distribution]:
    """Return the files of the wanted version that are not yanked, and that agree with the lock."""
    files = _select_version(dependency, [file for file in listed if not file.is_yanked])
    locked = set(dependency.hashes)
    # `pip lock` records only one wheel. If the index has all that is locked, this is that release.
    if locked <= {value for file in files for value in file.hashes}:
        return files
    allowed = [f for f in files if f.hashes & locked or not _is_comparable(f, dependency)]
    has_changed_source = all(f.is_wheel for f in allowed) and not all(f.is_wheel for f in files)
    return [] if has_changed_source else allowed


def _is_comparable(file: _Distribution, dependency: Dependency) -> bool:
    """Tell whether the index lists a hash of the kind that is locked."""
    algorithms = {value.partition(":")[0] for value in dependency.hashes}
    return any(value.partition(":")[0] in algorithms for value in file.hashes)


def _select_version(dependency: Dependency, files: list[_Distribution]) -> list[_Distribution]:
    """Return the files of the newest version that fits."""
    versions = {file.version for file in files}
    text = dependency.version or dependency.specifier
    if dependency.version or text in map(str, versions):
        # `2.1+cpu` is a build of 2.1, whose docs are the same.
        exact = _parse_specifier(dependency, f"=={text}")
        fitting = [version for version in versions if version == Version(text)]
        fitting = fitting or list(exact.filter(versions))
    else:
        is_series = text[:1].isdigit()
        specifier = f"=={text.removesuffix('.*').removesuffix('.x')}.*" if is_series else text
        fitting = list(_parse_specifier(dependency, specifier).filter(versions))
    newest = max(fitting, default=None)
    return [file for file in files if file.version == newest]


def _parse_specifier(dependency: Dependency, text: str) -> SpecifierSet:
    try:
        return SpecifierSet(text)
    except InvalidSpecifier:
        wanted = dependency.version or dependency.specifier
        raise BadInput(
            f"{wanted} is not a version or a range of a Python package.",
            remedy=f"Write {dependency.name}@1.2.3 or '{dependency.name}>=1.2,<2'.",
        ) from None


def _explain_absence(
    dependency: Dependency, listed: list[_Distribution], indexes: list[Index]
) -> Exception:
    name, wanted = dependency.name, dependency.version or dependency.specifier
    if not listed:
        places = " or ".join(dict.fromkeys(index.label for index in indexes)) or "any index"
        return BadInput(
            f"There is no Python package named {name} on {places}.",
            remedy="Check its spelling. For a private one, set PIP_EXTRA_INDEX_URL or UV_INDEX.",
        )
    available = {file.version for file in listed if not file.is_yanked}
    newest = max(SpecifierSet().filter(available), default=None)
    remedy = f"Choose another version; the newest is {newest}." if newest else "Choose another."
    if not (files := _select_version(dependency, listed)):
        return BadInput(
            f"{name} has no version {wanted} on {listed[0].index.label}.", remedy=remedy
        )
    subject = f"{name} {files[0].version}"
    if all(file.is_yanked for file in files):
        return BadInput(f"{subject} was yanked from {files[0].index.label}.", remedy=remedy)
    return wrong_hash_error(subject)


def _list_distributions(index: Index, name: str, runtime: Runtime) -> list[_Distribution]:
    url = index.url if index.is_flat else index.join(f"{name}/")
    if not (page := fetch_listing(index, url, _ACCEPT, name, runtime)):
        return []
    files = []
    try:
        for filename, link, hashes, is_yanked in _read_links(page):
            if version := _version_of(filename, name):
                valid = frozenset(filter(is_hash, map(str.lower, hashes)))
                files.append(_Distribution(filename, version, link, valid, is_yanked, index))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise FetchFailed(
            f"Cannot get {name} from {index.label}: its answer is not a list of files.",
            remedy="Check that its URL is that of the simple API, which often ends in /simple/.",
        ) from None
    return files


def _read_links(page: Resource) -> Iterator[tuple[str, str, list[str], bool]]:
    """Yield the name, URL and hashes of each file on a page, and whether it is yanked."""
    from pypi_simple import parse_links_stream  # Slow to import.

    if "json" in page.content_type:
        for file in json.loads(page.body)["files"]:
            hashes = [f"{algorithm}:{value}" for algorithm, value in file["hashes"].items()]
            yield file["filename"], urljoin(page.url, file["url"]), hashes, bool(file.get("yanked"))
        return
    for link in parse_links_stream([page.body], page.url):
        url, fragment = urldefrag(link.url)
        filename = unquote(urlsplit(url).path.rpartition("/")[2])
        if not filename.endswith((*_SOURCE_SUFFIXES, _WHEEL_SUFFIX)):
            filename = link.text
        yield filename, url, [fragment.replace("=", ":")], "data-yanked" in link.attrs


def _version_of(filename: str, name: str) -> Version | None:
    """Return the version of a wheel or source archive, if it is one of the package `name`."""
    if filename.endswith(_WHEEL_SUFFIX):
        stem = "-".join(filename.split("-")[:2])
    elif suffix := next(filter(filename.endswith, _SOURCE_SUFFIXES), None):
        stem = filename.removesuffix(suffix)
    else:
        return None
    for dash in re.finditer("-", stem):
        if canonicalize_name(stem[: dash.start()]) == name:
            try:
                return Version(stem[dash.end() :])
            except InvalidVersion:
                return None
    return None


def _read_release(name: str, archive: ReleaseArchive) -> Release:
    tree = open_archive(archive.path, name=f"the archive of {name} {archive.version}")
    wheel_metadata = next(filter(_WHEEL_METADATA.fullmatch, tree.paths), "")
    metadata_path = "PKG-INFO" if "PKG-INFO" in tree else wheel_metadata
    metadata, _ = parse_email(tree.text(metadata_path) if metadata_path else "")
    readme = find_readme(tree)
    if not readme and (description := _description(metadata)):
        content_type = metadata.get("description_content_type", "").partition(";")[0].strip()
        readme = _README_NAMES.get(content_type.lower(), "README.rst")
        loaders = {path: partial(tree.read, path) for path in tree.paths}
        tree = FileTree({**loaders, readme: description.encode})
    links = [*metadata.get("project_urls", {}).items(), ("Home", metadata.get("home_page", ""))]
    repository, folder = _find_repository(links)
    # Of several links to the docs, the shortest is their top page, and another may be a changelog.
    sites = sorted((url for label, url in links if _DOCS_LABEL.search(label)), key=len)
    sites += [url for label, url in links if _HOME_LABEL.search(label)]
    return Release(
        "pypi",
        name,
        archive.version,
        tree,
        archive.hash,
        readme=readme,
        repository=repository,
        repository_folder=folder,
        docs_urls=select_docs_urls(sites, repository),
    )


def _description(metadata: RawMetadata) -> str:
    """Return the long description, without the indent that older metadata gives its lines."""
    text = metadata.get("description", "")
    if text.strip() in ("", "UNKNOWN"):
        return ""
    lines = text.split("\n")
    if all(line.startswith(" " * 7) for line in lines[1:] if line):
        return "\n".join([lines[0], *(line[8:] for line in lines[1:])])
    return text


def _find_repository(links: Iterable[tuple[str, str]]) -> tuple[str, str]:
    """Return the repository that is labelled as such, or else one that another link leads into."""
    ranked = []
    for label, url in links:
        is_labelled, is_home = bool(_SOURCE_LABEL.search(label)), bool(_HOME_LABEL.search(label))
        is_plain = is_repository_page(url)
        repository, folder = parse_repository(url) if "://" in url else ("", "")
        if repository and (is_labelled or is_plain):
            own_folder = folder if is_labelled or is_home else ""
            ranked.append(((is_labelled, is_plain, is_home), (repository, own_folder)))
    return max(ranked, key=lambda each: each[0])[1] if ranked else ("", "")
