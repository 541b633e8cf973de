"""sync: bring the folders of pulpie.yaml up to date."""

import logging
import shlex
import threading
from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from pulpie_cli.commands.indexing import index_written_pages
from pulpie_cli.commands.project import ProjectSource, load_sources
from pulpie_cli.commands.refresh import refresh_source
from pulpie_cli.commands.refresh_library import find_library_crawls, refresh_single_pages
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import option
from pulpie_cli.library.agents_file import AGENTS_FILE_NAME, update_agents_file
from pulpie_cli.library.crawls import find_synced_folders
from pulpie_cli.library.mirror.results import CrawlResult, CrawlRun, CrawlSummary
from pulpie_cli.library.names import RELEASE_FOLDER
from pulpie_cli.library.project import PROJECT_FILE_NAME, Project, choose_project
from pulpie_cli.library.saver import Destination
from pulpie_cli.pipeline.runtime import RunLimits
from pulpie_cli.sources.crawl.crawler import Progress
from pulpie_cli.sources.crawl.options import CrawlOptions, RunOptions
from pulpie_cli.web.credentials import check_destination
from pulpie_cli.web.options import FetchOptions

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncOptions(RunOptions):
    """The options of `sync`."""

    heading: ClassVar[str] = "Sync"

    check: bool = option(
        False, "Write nothing, and exit with 1 if a folder differs from its source."
    )
    agents: bool = option(False, "List the sources in AGENTS.md, for coding agents.")
    env: tuple[str, ...] = option((), "Let the file's headers use ${NAME}.", metavar="NAME")


def sync(
    names: Iterable[str] | str = (),
    *,
    file: Path | str | None = None,
    is_global: bool = False,
    options: SyncOptions | None = None,
    fetch: FetchOptions | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> CrawlRun[list[CrawlSummary]]:
    """Refresh the named sources of `file`, or all. The default is the nearest pulpie.yaml.

    With `is_global` it refreshes the global library: its sources, crawls and single pages.

    A mistake in the file is raised at once. The rest happens as the run is iterated, for a result
    for each page, or when its `summary` is read, which has one item for each source. A source
    that fails stops no other. When `cancel` is set, each that is not done is `unfinished`.
    """
    options, fetch = options or SyncOptions(), fetch or FetchOptions()
    wanted = [names] if isinstance(names, str) else list(names)
    project = choose_project(file, is_global=is_global)
    if is_global and options.agents:
        raise BadInput("--agents is for a project's sources.", remedy="Leave out --global.")
    is_listed = bool(wanted) or not is_global or project.file.exists()
    sources = load_sources(project, wanted, fetch, options.env) if is_listed else []
    if is_global and not wanted:
        sources += find_library_crawls(project, sources, fetch)
    check_destination(fetch, (source.job.url for source in sources))
    if not is_global:
        _warn_of_abandoned_folders(project)
    control = RunLimits(cancel)

    def run() -> Generator[CrawlResult, None, list[CrawlSummary]]:
        summaries = []
        for source in sources:
            given = _with_options(source, options)
            refresh = refresh_source(given, control, progress, "check" if options.check else "sync")
            summaries.append((yield from refresh))
            index_written_pages(summaries[-1], given.job.options, cancel)
        if not is_global:
            summaries += _update_agents_file(project, options)
        elif not wanted:
            destination = Destination(force=options.force, dry_run=options.check)
            summaries.append((yield from refresh_single_pages(destination, fetch)))
        return summaries

    return CrawlRun(run())


def _with_options(source: ProjectSource, options: SyncOptions) -> ProjectSource:
    job = replace(source.job, options=_apply_options(source.job.options, options))
    return replace(source, job=job)


def _apply_options(own: CrawlOptions, options: SyncOptions) -> CrawlOptions:
    return replace(
        own,
        dry_run=options.check,
        force=options.force,
        strict=options.strict or own.strict,
        jobs=options.jobs or own.jobs,
        no_index=options.no_index,
    )


def _update_agents_file(project: Project, options: SyncOptions) -> list[CrawlSummary]:
    """Bring the block in AGENTS.md up to date, and return a summary if that is a change."""
    if not update_agents_file(project, create=options.agents, dry_run=options.check):
        return []
    return [CrawlSummary(AGENTS_FILE_NAME, project.folder, None, {"updated": 1}, changed=True)]


def _warn_of_abandoned_folders(project: Project) -> None:
    listed = {entry.directory for entry in project.read()}
    for folder, name in find_synced_folders(project.folder):
        if folder not in listed and not (folder.name == RELEASE_FOLDER and folder.parent in listed):
            _log.warning(
                "%s was synced from the source %r, and is no longer in %s, so it is not updated. "
                "To remove it, run: pulpie rm %s",
                *(folder, name, PROJECT_FILE_NAME, shlex.quote(str(folder))),
            )
