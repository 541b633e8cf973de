"""crawl: a site as a folder of Markdown."""

import threading
from pathlib import Path

from pulpie_cli.core.settings import named_folder
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.results import CrawlRun, CrawlSummary
from pulpie_cli.sources.crawl.run import run_crawl
from pulpie_cli.sources.crawl.session import Control, Job, Progress
from pulpie_cli.web.options import FetchOptions


def crawl(
    url: str,
    *,
    directory: Path | str | None = None,
    options: CrawlOptions | None = None,
    fetch: FetchOptions | None = None,
    extract: ExtractOptions | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    seconds: float | None = None,
) -> CrawlRun[CrawlSummary]:
    """Save the pages at and below `url`, in `directory` or else in the global library.

    Nothing happens until the run is iterated, for a CrawlResult for each URL, or its `summary` is
    asked for. `progress` is called with the pages done and the pages expected. When `cancel` is
    set or `seconds` have passed, it keeps what it has and its summary is `unfinished`; with
    `seconds`, the same call again goes on from there.
    """
    job = Job(
        url,
        None if directory is None else named_folder(directory),
        options or CrawlOptions(),
        fetch or FetchOptions(),
        extract or ExtractOptions(),
    )
    return CrawlRun(run_crawl(job, Control(progress, cancel, seconds)))
