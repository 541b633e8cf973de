"""sync: bring the folders of pulpie.yaml up to date."""

import logging
import shlex
import threading
from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from pulpie_cli.commands.crawl import run_crawl, run_single_page
from pulpie_cli.commands.project import ProjectSource, load_sources
from pulpie_cli.core.errors import BadInput, Cancelled, PulpieError
from pulpie_cli.core.options import option
from pulpie_cli.library.crawls import find_synced_folders
from pulpie_cli.library.mirror.results import CrawlResult, CrawlRun, CrawlSummary
from pulpie_cli.library.project import PROJECT_FILE_NAME, find_project_file, read_project
from pulpie_cli.pipeline.runtime import RunLimits
from pulpie_cli.sources.crawl.crawler import Progress
from pulpie_cli.sources.crawl.options import RunOptions
from pulpie_cli.text.strings import format_count
from pulpie_cli.web.credentials import check_destination
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import without_userinfo

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncOptions(RunOptions):
    """The options of `sync`."""

    heading: ClassVar[str] = "Sync"

    check: bool = option(False, "Write nothing, and exit with 1 if a folder differs from its site.")
    env: tuple[str, ...] = option((), "Let the file's headers use ${NAME}.", metavar="NAME")


def sync(
    names: Iterable[str] | str = (),
    *,
    file: Path | str | None = None,
    options: SyncOptions | None = None,
    fetch: FetchOptions | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> CrawlRun[list[CrawlSummary]]:
    """Refresh the named sources of `file`, or all. The default is the nearest pulpie.yaml.

    A mistake in the file is raised at once. The rest happens as the run is iterated, for a result
    for each URL, or when its `summary` is read, which has one item for each source. A source
    that fails stops no other. When `cancel` is set, each that is not done is `unfinished`.
    """
    path = find_project_file(Path.cwd()) if file is None else Path(file)
    if path is None:
        raise BadInput(
            f"There is no {PROJECT_FILE_NAME} in {Path.cwd()} or above it.",
            remedy="Write one with `sources:`, each a `name`, `url` and `directory`; or give -f.",
        )
    options = options or SyncOptions()
    wanted = [names] if isinstance(names, str) else names
    fetch = fetch or FetchOptions()
    sources = load_sources(path, wanted, fetch, options.env)
    check_destination(fetch, (source.job.url for source in sources))
    _warn_of_abandoned_folders(path)
    return CrawlRun(_sync_all(sources, options, RunLimits(cancel), progress))


def _warn_of_abandoned_folders(file: Path) -> None:
    listed = {entry.directory for entry in read_project(file)}
    for folder, name in find_synced_folders(file.absolute().parent.resolve()):
        if folder not in listed:
            _log.warning(
                "%s was synced from the source %r, and is no longer in %s, so it is not updated. "
                "To remove it, run: pulpie rm %s",
                *(folder, name, PROJECT_FILE_NAME, shlex.quote(str(folder))),
            )


def _sync_all(
    sources: list[ProjectSource],
    options: SyncOptions,
    control: RunLimits,
    progress: Progress | None,
) -> Generator[CrawlResult, None, list[CrawlSummary]]:
    summaries = []
    for source in sources:
        job, directory = source.job, source.job.directory or Path()
        try:
            summaries.append((yield from _sync_source(source, options, control, progress)))
        except Cancelled:
            summaries.append(CrawlSummary(job.name, directory, None, {}, unfinished=True))
        except PulpieError as error:
            yield CrawlResult(without_userinfo(job.url), None, "failed", str(error))
            summaries.append(CrawlSummary(job.name, directory, None, {"failed": 1}, (str(error),)))
    return summaries


def _sync_source(
    source: ProjectSource, options: SyncOptions, control: RunLimits, progress: Progress | None
) -> Generator[CrawlResult, None, CrawlSummary]:
    if control.cancel and control.cancel.is_set():
        raise Cancelled
    own = source.job.options
    given = replace(
        own,
        dry_run=options.check,
        force=options.force,
        strict=options.strict or own.strict,
        jobs=options.jobs or own.jobs,
    )
    job = replace(source.job, options=given)
    if source.page.single_page:
        return (yield from run_single_page(job, control, source.page.filename))
    summary = yield from run_crawl(job, control, progress)
    if not summary.limit_reached:
        return summary
    more = f"{job.name} has more than {format_count(own.max_pages, 'page')}"
    if source.has_own_limit:
        return replace(summary, notes=(*summary.notes, f"{more}, its max_pages."))
    error = f"{more}, the default limit. Set its max_pages in {PROJECT_FILE_NAME}; 0 takes all."
    return replace(summary, errors=(*summary.errors, error))
