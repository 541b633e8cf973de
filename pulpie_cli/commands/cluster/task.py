"""What a worker does with one shard."""

import hashlib
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from pulpie_cli.commands.batch_run import Batch
from pulpie_cli.commands.cluster import storage
from pulpie_cli.commands.get import asked, page_of
from pulpie_cli.commands.output import Writer
from pulpie_cli.core.errors import BadInput, Unreadable
from pulpie_cli.extract.engines import threads_for
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.table import format_for
from pulpie_cli.formats.window import Window
from pulpie_cli.pipeline.checkpoint import Ledger
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.pipeline.outcomes import Failed, Skipped
from pulpie_cli.sources.inputs import as_typed
from pulpie_cli.sources.warc import records
from pulpie_cli.text.strings import strip_controls
from pulpie_cli.version import __version__
from pulpie_cli.web.limits import most_bytes
from pulpie_cli.web.options import FetchOptions


@dataclass(frozen=True, slots=True)
class Shard:
    """A WARC file, and the file of JSON lines that it became."""

    input: str
    path: str
    status: Literal["added", "unchanged"]
    """`unchanged` if an earlier run converted it, which leaves the counts at 0."""
    pages: int = 0
    skipped: int = 0
    failed: int = 0


@dataclass(frozen=True, slots=True)
class Job:
    directory: str
    format: FormatOptions
    window: Window
    bulk: BulkOptions
    extract: ExtractOptions
    limits: FetchOptions
    version: str = __version__

    @property
    def key(self) -> str:
        causes = self.version, self.format, self.window, self.bulk.filters, self.extract
        return hashlib.sha256(ascii(causes).encode()).hexdigest()


def convert_shard(shard: str, job: Job) -> Shard:
    """Doing this twice, as after a worker's death, leaves the same one file."""
    if job.version != __version__:
        raise BadInput(
            f"A worker has pulpie {__version__}, not {job.version}.",
            remedy="Install the same version on every machine.",
        )
    name, target = as_typed(shard), storage.output_of(shard, job.directory)
    if storage.exists(target):
        return Shard(name, as_typed(target), "unchanged")
    form = format_for(job.format, job.window, many=True)
    # The cluster has a worker for each core, so this one starts no processes.
    bulk = replace(job.bulk, jobs=threads_for(job.extract))
    batch = Batch([], None, bulk, job.limits, job.extract, asked(job.format.needs_metadata, False))
    tally: Counter[type] = Counter()
    with (
        storage.reading(shard) as archive,
        storage.writing_whole(target) as file,
        closing(Ledger()) as ledger,
    ):
        writer = Writer(form, lambda text: file.write(strip_controls(text).encode()))
        items = records(name, archive, most_bytes(job.limits))
        make = partial(page_of, form.page_window)
        for result in batch.converted(items, make, ledger, jobs=bulk.jobs or 1):
            if isinstance(result, Failed) and result.input == name:
                # An output would make a later run pass over the mended shard.
                raise Unreadable(result.error, remedy="Nothing was written for it.")
            writer.put(result)
            tally[type(result)] += 1
    skipped, failed = tally[Skipped], tally[Failed]
    return Shard(name, as_typed(target), "added", tally.total() - skipped - failed, skipped, failed)
