"""Bring one source's folder up to date: find what the source is now, then crawl or convert it."""

import os
from collections import Counter
from collections.abc import Generator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from pulpie_cli.commands.crawl import CrawlJob, run_crawl, run_single_page
from pulpie_cli.commands.project import ProjectSource
from pulpie_cli.commands.save import INCLUDE_FOR_SAVING
from pulpie_cli.commands.trees import TreeJob, run_tree
from pulpie_cli.core.errors import BadInput, Cancelled, Protected, PulpieError, internal_error
from pulpie_cli.core.pool import default_pool_size
from pulpie_cli.core.provenance import Provenance
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.manifest import read_manifest
from pulpie_cli.library.mirror.results import CrawlResult, CrawlSummary
from pulpie_cli.library.names import RELEASE_FOLDER
from pulpie_cli.library.project import PROJECT_FILE_NAME
from pulpie_cli.library.removal import remove_source
from pulpie_cli.library.writer import LibraryWriter
from pulpie_cli.pipeline.runtime import RunLimits, Runtime
from pulpie_cli.sources.crawl.crawler import Progress
from pulpie_cli.sources.packages.model import Dependency
from pulpie_cli.sources.tree import TreeDocs, is_file_of_pages
from pulpie_cli.text.strings import format_count
from pulpie_cli.web.credentials import options_for_url, without_secrets
from pulpie_cli.web.urls import without_userinfo

Refresh = Generator[CrawlResult, None, CrawlSummary]
Purpose = Literal["add", "sync", "check"]
"""`add` looks for better docs than the saved ones, and `check` fetches no new version."""


def refresh_source(
    source: ProjectSource, control: RunLimits, progress: Progress | None, purpose: Purpose
) -> Refresh:
    """Yield a result for each page, and return the summary, which reports any failure."""
    entry = source.entry
    try:
        if control.cancel and control.cancel.is_set():
            raise Cancelled
        return (yield from _Refresher(source, control, progress, purpose).run())
    except Cancelled:
        return CrawlSummary(entry.name, entry.directory, None, {}, unfinished=True)
    except PulpieError as known:
        error = str(known)
    except Exception as bug:  # noqa: BLE001 - a bug on one source must stop no other
        error = str(internal_error(bug, entry.name))
    yield CrawlResult(without_userinfo(entry.target), None, "failed", error)
    return CrawlSummary(entry.name, entry.directory, None, {"failed": 1}, (error,))


class _Refresher:
    """One run for one source."""

    def __init__(
        self, source: ProjectSource, control: RunLimits, progress: Progress | None, purpose: Purpose
    ) -> None:
        self._purpose = purpose
        self._source, self._control, self._progress = source, control, progress
        self._entry, self._job = source.entry, source.job

    def run(self) -> Refresh:
        entry = self._entry
        if self._source.page.single_page:
            return (
                yield from run_single_page(self._job, self._control, self._source.page.filename)
            )
        if entry.kind == "url" and not is_file_of_pages(entry.target):
            return (yield from self._crawl(self._job))
        with self._open_runtime() as runtime:
            if entry.kind == "package":
                return (yield from self._refresh_package(runtime))
            found = runtime.executor.call(partial(self._find_tree, runtime))
            return (yield from self._save(found, entry.directory, runtime))

    def _open_runtime(self) -> Runtime:
        processes = default_pool_size()
        return Runtime(
            self._job.fetch,
            self._job.extract,
            INCLUDE_FOR_SAVING,
            control=self._control,
            threads=processes,
            processes=processes,
        )

    def _saved_provenance(self) -> Provenance | None:
        manifest = read_manifest(Folder(self._entry.directory), is_quiet=True)
        return manifest.provenance if manifest else None

    def _find_tree(self, runtime: Runtime) -> TreeDocs:
        from pulpie_cli.sources import docs

        entry, project = self._entry, self._source.project
        if entry.kind == "url":
            return docs.from_url(entry.target, runtime)
        if entry.kind == "git":
            ref, folder = entry.qualifiers.get("ref", ""), entry.qualifiers.get("path")
            return docs.from_git(entry.target, ref, folder, runtime, self._saved_provenance())
        path = project.resolve_input(entry.target, entry.location)
        if path.is_relative_to(entry.directory):
            raise BadInput(
                f"{entry.name} would be saved in {entry.directory}, which holds its own files.",
                remedy="Choose another directory.",
            )
        # The global list may name any path of this machine, which no saved file shows.
        origin = path.name if project.is_global else path.relative_to(project.folder).as_posix()
        saved = [other.directory for other in project.read_if_any()]
        found = docs.from_path(path, origin, excluded=[entry.directory, *saved])
        if project.is_global or not path.is_dir():
            return found
        originals = Path(os.path.relpath(path / found.source.root, entry.directory))
        return replace(found, originals=originals.as_posix())

    def _refresh_package(self, runtime: Runtime) -> Refresh:
        from pulpie_cli.sources import docs
        from pulpie_cli.sources.packages.wanted import choose_dependency, keep_saved_version

        entry, saved = self._entry, self._saved_provenance()
        folder = self._source.project.resolve_input(entry.qualifiers.get("project", "."), "")
        project = self._source.code if self._source.project.is_global else folder
        dependency = choose_dependency(entry.target, entry.qualifiers.get("version", ""), project)
        dependency = keep_saved_version(dependency, saved)
        if self._purpose == "check" and (note := _describe_upgrade(saved, dependency)):
            return CrawlSummary(entry.name, entry.directory, None, {}, notes=(note,), changed=True)
        look_again = self._purpose == "add"
        found = runtime.executor.call(
            partial(docs.from_package, dependency, project, runtime, saved, look_again=look_again)
        )
        if not found.site:
            summary = yield from self._save(found.pages, entry.directory, runtime)
            try:
                self._remove_release_folder()
            except Protected as error:
                return replace(summary, errors=(*summary.errors, str(error)))
            return summary
        # The package chose this site, so it gets none of the user's secrets unless they name it.
        fetch = self._job.fetch
        fetch = options_for_url(fetch, found.site) if fetch.auth_host else without_secrets(fetch)
        site = yield from self._crawl(
            replace(self._job, url=found.site, fetch=fetch, provenance=found.site_provenance)
        )
        if site.index is None or site.unfinished:
            return site
        release = yield from self._save(found.pages, entry.directory / RELEASE_FOLDER, runtime)
        return _merge(site, release)

    def _remove_release_folder(self) -> None:
        """Remove the README and API reference from when the package's manual was a site."""
        options = self._job.options
        writer = LibraryWriter(
            self._entry.directory / RELEASE_FOLDER, force=options.force, dry_run=options.dry_run
        )
        if (manifest := read_manifest(writer, is_quiet=True)) and manifest.is_of_tree:
            with writer.lock():
                remove_source(writer, manifest)
            if not options.dry_run:
                LibraryWriter(self._entry.directory).delete_if_empty(writer.path)

    def _save(self, found: TreeDocs, directory: Path, runtime: Runtime) -> Refresh:
        job = TreeJob(self._entry.name, directory, self._job.options, found)
        return run_tree(job, runtime, self._progress)

    def _crawl(self, job: CrawlJob) -> Refresh:
        summary = yield from run_crawl(job, self._control, self._progress)
        if not summary.limit_reached:
            return summary
        more = f"{job.name} has more than {format_count(job.options.max_pages, 'page')}"
        if "max_pages" in self._entry.options:
            return replace(summary, notes=(*summary.notes, f"{more}, its max_pages."))
        error = f"{more}, the default limit. Set its max_pages in {PROJECT_FILE_NAME}; 0 takes all."
        return replace(summary, errors=(*summary.errors, error))


def _describe_upgrade(saved: Provenance | None, dependency: Dependency) -> str:
    """Say so if the saved docs are of another version, which needs no download to tell."""
    version = dependency.git.commit if dependency.git else dependency.version
    if saved and saved.package == dependency.package and version not in ("", saved.version):
        return f"{dependency.name} is now {version}, and its docs are of {saved.version}."
    return ""


def _merge(site: CrawlSummary, release: CrawlSummary) -> CrawlSummary:
    return replace(
        site,
        counts=dict(Counter(site.counts) + Counter(release.counts)),
        errors=site.errors + release.errors,
        notes=site.notes + release.notes,
        warnings=release.warnings,
        changed=site.changed or release.changed,
        edited=site.edited or release.edited,
    )
