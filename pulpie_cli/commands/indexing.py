"""Index the pages that `crawl`, `sync` or `add` has written, so that the first search is quick."""

import math
import threading
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pulpie_cli.core.errors import Cancelled, PulpieError
from pulpie_cli.library.mirror.results import CrawlSummary
from pulpie_cli.library.pages import folders_to_search, scan_markdown_files
from pulpie_cli.search.index import store
from pulpie_cli.sources.crawl.options import CrawlOptions

# A run starts an index only if the folder has at most this many pages for each that it wrote,
# beside its table of contents. The cost then stays in proportion to the run's own.
_MAX_PAGES_PER_WRITTEN_PAGE = 2
# Less than this is indexed faster than the indexer is imported, so the first search does not wait.
_MIN_FOLDER_BYTES = 100_000


def index_written_pages(
    summary: CrawlSummary,
    options: CrawlOptions,
    cancel: threading.Event | None,
    deadline: float = math.inf,
) -> None:
    """Update the index that covers a run's folder, until `cancel` or the monotonic `deadline`.

    It never fails: the next search does whatever is left, and reports what is wrong.
    """
    if options.dry_run or options.no_index or summary.unfinished or not summary.changed:
        return

    def stop_if_late(done: int, total: int) -> None:
        if (cancel and cancel.is_set()) or time.monotonic() > deadline:
            raise Cancelled

    with suppress(PulpieError, OSError, *store.DATABASE_ERRORS):
        folder = _searched_folder(summary.directory.resolve())
        written = summary.counts.get("added", 0) + summary.counts.get("updated", 0)
        if _has_index(folder) or _is_worth_an_index(folder, written):
            from pulpie_cli.search.index.writer import update_index  # Slow to import.

            update_index(folder, store.index_file(folder), stop_if_late, wait=False)


def _searched_folder(directory: Path) -> Path:
    """Return the folder that a plain search finds these pages in, or else their own."""
    with suppress(PulpieError):  # A pulpie.yaml above the working folder may be broken.
        return next(filter(directory.is_relative_to, folders_to_search(None)), directory)
    return directory


def _has_index(folder: Path) -> bool:
    file = store.index_file(folder)
    return file.exists() and not store.needs_rebuild(store.read_file_metadata(file), 0)


def _is_worth_an_index(folder: Path, written: int) -> bool:
    max_pages = _MAX_PAGES_PER_WRITTEN_PAGE * written + 1
    # It lists no more than it must, since `-d .` may be a very large tree.
    files = [entry for _, entry in islice(scan_markdown_files(folder), max_pages + 1)]
    size = sum(file.stat().st_size for file in files)
    return len(files) <= max_pages and size >= _MIN_FOLDER_BYTES
