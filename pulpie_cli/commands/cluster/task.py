"""Convert one shard. This runs on a worker."""

import hashlib
from collections import Counter
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from pulpie_cli.commands.batch import Batch
from pulpie_cli.commands.cluster import storage
from pulpie_cli.commands.get import include_flags, make_page
from pulpie_cli.commands.result_writer import ResultWriter
from pulpie_cli.core.errors import BadInput, Unreadable
from pulpie_cli.extract.engines import threads_for
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.registry import create_formatter
from pulpie_cli.formats.window import Window
from pulpie_cli.pipeline.checkpoint import Checkpoint
from pulpie_cli.pipeline.items import Failed, Skipped
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.sources.inputs import display_name
from pulpie_cli.sources.warc import WarcSource
from pulpie_cli.text.strings import strip_controls
from pulpie_cli.version import __version__
from pulpie_cli.web.limits import max_read_bytes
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
class ShardJob:
    """The options that all the shards of a run share."""

    directory: str
    format: FormatOptions
    window: Window
    bulk: BulkOptions
    extract: ExtractOptions
    limits: FetchOptions
    version: str = __version__

    @property
    def key(self) -> str:
        options = self.version, self.format, self.window, self.bulk.filters, self.extract
        return hashlib.sha256(ascii(options).encode()).hexdigest()


def convert_shard(shard: str, job: ShardJob) -> Shard:
    """Convert a shard. Doing it twice, as after a worker's death, leaves the same one file."""
    if job.version != __version__:
        raise BadInput(
            f"A worker has pulpie {__version__}, not {job.version}.",
            remedy="Install the same version on every machine.",
        )
    name, target = display_name(shard), storage.output_path(shard, job.directory)
    if storage.exists(target):
        return Shard(name, display_name(target), "unchanged")
    formatter = create_formatter(job.format, job.window, many=True)
    # The cluster has a worker for each core, so this one starts no processes.
    bulk = replace(job.bulk, jobs=threads_for(job.extract))
    batch = Batch(
        [], None, bulk, job.limits, job.extract, include_flags(job.format.needs_metadata, False)
    )
    counts: Counter[type] = Counter()
    with (
        storage.open_to_read(shard) as archive,
        storage.open_atomically(target) as file,
        closing(Checkpoint()) as checkpoint,
    ):
        writer = ResultWriter(formatter, lambda text: file.write(strip_controls(text).encode()))
        items = WarcSource(name, lambda: nullcontext(archive), max_read_bytes(job.limits)).items()
        finish = partial(make_page, formatter.page_window)
        for result in batch.convert(items, finish, checkpoint, jobs=bulk.jobs or 1):
            if isinstance(result, Failed) and result.input == name:
                # An output would make a later run skip the repaired shard.
                raise Unreadable(result.error, remedy="Nothing was written for it.")
            writer.write(result)
            counts[type(result)] += 1
    skipped, failed = counts[Skipped], counts[Failed]
    return Shard(
        name, display_name(target), "added", counts.total() - skipped - failed, skipped, failed
    )
