"""Turn a package, a repository, a path or a file of many pages into the pages to save."""

import hashlib
import posixpath
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from pulpie_cli.core.errors import BadInput, Interstitial
from pulpie_cli.core.files import translate_os_errors
from pulpie_cli.core.provenance import Provenance
from pulpie_cli.core.tree import FileTree
from pulpie_cli.pipeline.convert import is_web_page
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.readers.api import build_reference
from pulpie_cli.readers.llms_full import split_pages
from pulpie_cli.readers.manuals.markdown import has_generator
from pulpie_cli.readers.manuals.page import ManualPage, ManualSources
from pulpie_cli.readers.manuals.registry import build_manual, build_readme
from pulpie_cli.sources.archives import open_archive, open_folder
from pulpie_cli.sources.git import fetch_commit
from pulpie_cli.sources.manual_root import find_manual_root
from pulpie_cli.sources.packages.dependency_loader import DependencyLoader
from pulpie_cli.sources.packages.found import FoundDocs, make_provenance
from pulpie_cli.sources.packages.model import Dependency, Release
from pulpie_cli.sources.packages.releases import fetch_release
from pulpie_cli.sources.packages.repository_docs import open_locked_commit
from pulpie_cli.sources.packages.routes import find_better_docs, find_docs
from pulpie_cli.sources.tree import (
    ARCHIVE_SUFFIX,
    LLMS_FULL,
    TreeDocs,
    TreeSource,
    find_page_files,
    is_document,
    source_label,
)
from pulpie_cli.web.fetcher import ANY_TYPE
from pulpie_cli.web.query_parameters import redact_credentials
from pulpie_cli.web.urls import without_userinfo

_BUILT_SUFFIXES = (".md", ".mdx", ".markdown", ".rst")
# The API reference goes here if the manual has a folder of its name.
_SPARE_API_FOLDER = "declarations"


@dataclass(frozen=True, slots=True)
class PackageDocs:
    """A release's pages. If its manual is a site, the pages are its README and API reference."""

    pages: TreeDocs
    site: str = ""
    site_provenance: Provenance | None = None


def from_package(
    dependency: Dependency,
    project: Path | None,
    runtime: Runtime,
    saved: Provenance | None,
    *,
    look_again: bool,
) -> PackageDocs:
    """Fetch a release, and find its docs by the route that `saved` took for that version.

    With `look_again`, a better route is taken if there now is one.
    """
    if saved and saved.version and saved.version == dependency.specifier:
        dependency = replace(dependency, version=saved.version, specifier="")
    if dependency.git:
        release, found = open_locked_commit(dependency, dependency.git, runtime)
    else:
        release = fetch_release(dependency, project, runtime)
        find = find_better_docs if look_again else find_docs
        found = find(release, runtime, _if_of_release(saved, release))
    earlier = None if look_again else _if_of_release(saved, release)
    recorded = earlier.dependencies if earlier else None
    version = "" if dependency.git else release.version  # A commit has no place in a page.
    passed_over = (f"{release.name}: {note}" for note in found.notes)
    notes = (*filter(None, [dependency.note]), *release.notes, *passed_over)
    loader = DependencyLoader(release, project, runtime, recorded)
    code = ManualSources(release.tree, "", release.name, version, load_package=loader.load)
    # An npm manual has no stubs to fill. Its reference is built now, to record what that loads.
    reference = list(build_reference(code, "npm")) if release.ecosystem == "npm" else []
    own = make_provenance(release, release.package, "exact")
    source = TreeSource(source_label(own), _build_release(release, code, found, reference))
    if found.tree is not None and found.is_built:
        files = find_page_files(found.tree, found.root, with_documents=False)
        source = replace(source, tree=found.tree, root=found.root, files=files)
    pages = TreeDocs(source, own if found.site else found.provenance, notes, finalize=loader.record)
    if found.site:
        return PackageDocs(pages, found.site, replace(found.provenance, dependencies=str(loader)))
    return PackageDocs(pages)


def _if_of_release(saved: Provenance | None, release: Release) -> Provenance | None:
    is_same = saved and (saved.package, saved.version) == (release.package, release.version)
    return saved if is_same else None


def _build_release(
    release: Release, code: ManualSources, found: FoundDocs, reference: Iterable[ManualPage]
) -> Iterator[ManualPage]:
    """Yield the manual's pages and then `reference`, or else the README and the API reference."""
    paths = found.tree.under(found.root) if found.tree and found.is_built else []
    paths = [path.removeprefix(f"{found.root}/") for path in paths]
    if found.tree is not None and not found.is_built:
        manual = replace(code, tree=found.tree, root=found.root, code=release.tree)
        for page in build_manual(manual):
            paths.append(page.path)
            yield page
    if not paths and release.readme:
        yield build_readme(code, release.readme)
    if not paths and release.ecosystem == "pypi":
        reference = build_reference(code, "pypi")
    taken = {re.split(r"[/.]", path)[0].lower() for path in paths}
    for page in reference:
        top, slash, rest = page.path.partition("/")
        yield replace(page, path=_SPARE_API_FOLDER + slash + rest) if top in taken else page


def from_git(
    url: str, ref: str, folder: str | None, runtime: Runtime, saved: Provenance | None
) -> TreeDocs:
    """Fetch a repository at `ref`. A tag stays at the commit that `saved` has for it."""
    origin = f"git+{without_userinfo(url)}" + (f"#{folder}" if folder else "")
    is_pinned = saved and (saved.origin, saved.ref, saved.match) == (origin, ref, "exact")
    checkout = fetch_commit(url, ref, runtime, saved.commit if saved and is_pinned else "")
    is_exact = is_pinned or checkout.is_tag or checkout.commit == ref.lower()
    provenance = Provenance(
        origin=origin,
        match="exact" if is_exact else "unversioned",
        version=ref if is_exact else "",
        ref=ref,
        commit=checkout.commit,
    )
    tree, label = checkout.tree, source_label(provenance)
    name = posixpath.basename(url.rstrip("/")).removesuffix(".git")
    if folder is None and (root := find_manual_root(tree, name)) is not None:
        return TreeDocs(
            TreeSource(label, build_manual(ManualSources(tree, root, name))), provenance
        )
    root = posixpath.normpath(f"/{folder or ''}").lstrip("/")
    if root in tree:
        return TreeDocs(_read_one_file(tree, root, label), provenance)
    if not tree.under(root):
        raise BadInput(
            f"{without_userinfo(url)} has no folder {folder} at {ref or 'its default branch'}.",
            remedy="Check the path, or leave it out to have the docs found.",
        )
    return TreeDocs(_read_folder(tree, root, label, name), provenance)


def from_path(path: Path, origin: str, excluded: Iterable[Path]) -> TreeDocs:
    """Open a folder, an archive or one file. `origin` is its name in saved files."""
    provenance = Provenance(origin=origin)
    label = f"{source_label(provenance)}{origin}/"
    if path.is_dir():
        return TreeDocs(_read_folder(open_folder(path, excluded), "", label), provenance)
    with translate_os_errors("read", path), path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    if ARCHIVE_SUFFIX.search(path.name):
        source = _read_folder(open_archive(path, name=origin), "", label)
        return TreeDocs(source, replace(provenance, hash=f"sha256:{sha256}"))
    tree = FileTree({path.name: path.read_bytes})
    return TreeDocs(
        _read_one_file(tree, path.name, label.removesuffix(f"{path.name}/")), provenance
    )


def from_url(url: str, runtime: Runtime) -> TreeDocs:
    """Download an llms-full.txt or an archive."""
    runtime.fetcher.trust(url)
    resource = runtime.fetcher.fetch(url, accept=ANY_TYPE, revalidate=True)
    provenance = Provenance(origin=redact_credentials(without_userinfo(url)))
    if LLMS_FULL.search(urlsplit(url).path):
        if is_web_page(resource):
            raise Interstitial(
                f"{provenance.origin} gives a web page, and not text.",
                remedy="Check the address, or try again later.",
            )
        return TreeDocs(TreeSource("", split_pages(resource.text(), provenance.origin)), provenance)
    folder = runtime.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    (file := Path(folder, "archive")).write_bytes(resource.body)
    tree = open_archive(file, name=provenance.origin)
    provenance = replace(provenance, hash=f"sha256:{hashlib.sha256(resource.body).hexdigest()}")
    return TreeDocs(_read_folder(tree, "", f"{provenance.origin}/"), provenance)


def _read_folder(tree: FileTree, root: str, label: str, package: str = "") -> TreeSource:
    sources = ManualSources(tree, root, package)
    files = find_page_files(tree, root, with_documents=True)
    if has_generator(sources):  # Then HTML files are its templates or its output.
        files = list(filter(is_document, files))
    return TreeSource(label, build_manual(sources), tree, root, files)


def _read_one_file(tree: FileTree, path: str, label: str) -> TreeSource:
    folder, name = posixpath.split(path)
    if LLMS_FULL.search(path):
        pages = split_pages(tree.text(path), name)
        return TreeSource(label, [replace(page, source=path) for page in pages])
    if path.lower().endswith(_BUILT_SUFFIXES):
        page = build_readme(ManualSources(tree, folder), path)
        return TreeSource(label, [replace(page, path=f"{posixpath.splitext(name)[0]}.md")])
    return TreeSource(label, tree=tree, root=folder, files=[path])
