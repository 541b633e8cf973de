"""add: save the docs of packages, repositories, sites and folders, and list them in pulpie.yaml."""

import threading
from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pulpie_cli.commands.indexing import index_written_pages
from pulpie_cli.commands.project import make_source
from pulpie_cli.commands.refresh import refresh_source
from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput, Cancelled, PulpieError
from pulpie_cli.core.provenance import Match, Provenance
from pulpie_cli.library.agents_file import update_agents_file
from pulpie_cli.library.confinement import PathLimits
from pulpie_cli.library.mirror.results import CrawlRun, CrawlSummary
from pulpie_cli.library.project import ProjectEntry
from pulpie_cli.pipeline.runtime import RunLimits
from pulpie_cli.sources.crawl.crawler import Progress
from pulpie_cli.text.strings import format_count
from pulpie_cli.web.credentials import check_destination
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.query_parameters import redact_credentials
from pulpie_cli.web.urls import without_userinfo

if TYPE_CHECKING:
    from pulpie_cli.pipeline.isolation import Isolation


@dataclass(frozen=True, slots=True)
class Added:
    """A source that was added or refreshed."""

    name: str
    version: str
    """Empty unless it is a package, or a repository at a tag."""
    match: Match
    origin: str
    directory: Path
    pages: int
    summary: CrawlSummary
    """What changed, with the notes, and the errors of any pages that failed."""

    def __str__(self) -> str:
        name = f"{self.name} {self.version}".rstrip()
        return f"{name}: {format_count(self.pages, 'page')} ({self.match}) from {self.origin}"


@dataclass(frozen=True, slots=True)
class NotAdded:
    """A source that failed, and whose entry was not written."""

    name: str
    error: str


def add(
    sources: Iterable[str] | str = (),
    *,
    name: str | None = None,
    directory: Path | str | None = None,
    project: Path | str | None = None,
    is_global: bool = False,
    dry_run: bool = False,
    agents: bool = False,
    fetch: FetchOptions | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    isolation: "Isolation | None" = None,
    limits: PathLimits | None = None,
) -> Generator[Added | NotAdded, None, None]:
    """Save each source's docs and list it in the nearest pulpie.yaml, which is made if need be.

    With no `sources`, these are the direct dependencies of the project, at their locked versions.
    `project` stands for the working folder. Nothing happens until the results are iterated, and one
    failure stops no other source. Setting `cancel` raises Cancelled. `limits` are for an agent.
    """
    from pulpie_cli.commands.add_entries import EntryPlanner  # Slow to import.

    arguments = [sources] if isinstance(sources, str) else list(sources)
    if (name is not None or directory is not None) and len(arguments) != 1:
        raise BadInput("--name and -d describe one source.", remedy="Give just one, or omit them.")
    if is_global and agents:
        raise BadInput("--agents is for a project's sources.", remedy="Leave out --global.")
    here = (Path.cwd() if project is None else settings.parse_directory(project)).resolve()
    # The working folder of an agent's server is no project.
    reads_project = project is not None or limits is None
    planner = EntryPlanner(here, is_global, limits, reads_project=reads_project)
    fetch = fetch or FetchOptions()
    check_destination(fetch, arguments)
    for argument in arguments or planner.list_dependencies():
        try:
            request = planner.parse(argument)
            entry, keys = planner.plan(request, name, directory)
            source = make_source(planner.project, entry, fetch, set())
        except PulpieError as error:
            shown = argument if isinstance(argument, str) else argument.name
            yield NotAdded(name or redact_credentials(without_userinfo(shown)), str(error))
            continue
        job = replace(source.job, options=replace(source.job.options, dry_run=dry_run))
        control = RunLimits(cancel, isolation)
        source = replace(source, job=job, code=planner.code)
        run = CrawlRun(refresh_source(source, control, progress, "add"))
        result = _describe(entry, run)
        if isinstance(result, Added):
            keys |= {"version": result.version} if request.is_pinned else {}
            planner.record(entry, keys, dry_run=dry_run)
            index_written_pages(run.summary, job.options, cancel)
        if run.summary.unfinished:
            raise Cancelled
        yield result
    if not (is_global or dry_run) and planner.project.file.exists():
        update_agents_file(planner.project, create=agents)


def _describe(entry: ProjectEntry, run: CrawlRun[CrawlSummary]) -> Added | NotAdded:
    """Finish a run. Warn of edited pages, and of any file that was named and is not saved."""
    skipped = [result for result in run if result.status == "skipped"]
    kept = [result for result in skipped if result.path]
    shown = skipped if entry.kind in ("path", "git") else kept
    warnings = (*(result.explanation for result in shown), *run.summary.warnings)
    summary = replace(run.summary, warnings=warnings)
    saved = sum(summary.counts.get(status, 0) for status in ("added", "updated", "unchanged"))
    pages = saved + len(kept)
    if not (pages or summary.edited):
        return NotAdded(entry.name, next(iter(summary.errors), "It has no page to save."))
    found = summary.provenance or Provenance(origin=entry.target)
    return Added(
        entry.name, found.version, found.match, found.origin, summary.directory, pages, summary
    )
