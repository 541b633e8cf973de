"""Submit shards to a Dask scheduler."""

import logging
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pulpie_cli.commands.cluster import storage
from pulpie_cli.commands.cluster.task import Shard, ShardJob, convert_shard
from pulpie_cli.core.errors import BadInput, ConnectionFailed, PulpieError, require_extra
from pulpie_cli.core.settings import parse_directory
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.window import Window
from pulpie_cli.pipeline.items import Failed
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.sources.inputs import Inputs, as_inputs, display_name, expand_lists
from pulpie_cli.sources.lists import InputList
from pulpie_cli.web.options import FetchOptions

_log = logging.getLogger(__name__)

# Enough for thousands of workers, and few enough for the scheduler's memory.
_MAX_SUBMITTED = 10_000


def get_shards(
    shards: Iterable[Path | str | InputList] | Path | str | InputList,
    directory: Path | str,
    *,
    cluster: str,
    format: FormatOptions | None = None,
    bulk: BulkOptions | None = None,
    fetch: FetchOptions | None = None,
    extract: ExtractOptions | None = None,
    window: Window | None = None,
) -> Generator[Shard | Failed, None, None]:
    """Convert WARC files on the Dask scheduler at `cluster`, and yield as each one ends.

    Shards and `directory` are paths or fsspec URLs that every worker can reach, and a shard may
    be a glob or a folder. A shard whose output is already in `directory` is not converted again.
    """
    require_extra("cluster", "distributed", "--cluster")
    parse_directory(directory)  # Only to check it: as a Path, a URL would lose a slash.
    fetch, format = fetch or FetchOptions(), format or FormatOptions(format="json")
    if format.format not in ("json", "chunks"):
        raise BadInput(
            f"A cluster writes JSON lines, not {format.format}.",
            remedy="Give --format json or --format chunks.",
        )
    # Workers fetch nothing, so they are sent no header, cookie or proxy.
    limits = FetchOptions(
        max_html_mb=fetch.max_html_mb, max_document_mb=fetch.max_document_mb, proxy=None
    )
    options = window or Window(), bulk or BulkOptions(), extract or ExtractOptions()
    job = ShardJob(storage.resolve_location(str(directory), fetch), format, *options, limits)
    with _connect(cluster, fetch.timeout) as client:
        storage.claim_directory(job.directory, job.key)
        yield from _run_shards(client, _list_shards(as_inputs(shards), fetch), job)
    storage.remove_partial_files(job.directory)


@contextmanager
def _connect(address: str, seconds: float) -> Iterator[Any]:
    from distributed import Client

    try:
        client: Any = Client(address, timeout=seconds, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise ConnectionFailed(
            f"No Dask scheduler answers at {display_name(address)}.",
            remedy="Start one with `dask scheduler`, and give the tcp:// address that it prints.",
        ) from error
    with client:
        if not client.nthreads():
            _log.info("Waiting for a worker to join %s.", display_name(address))
        yield client


def _list_shards(shards: Inputs, fetch: FetchOptions) -> Iterator[str | Failed]:
    seen: set[str] = set()
    for given in expand_lists(shards):
        if isinstance(given, Failed):
            yield given
            continue
        try:
            found = storage.find_shards(storage.resolve_location(str(given), fetch))
        except PulpieError as error:
            yield Failed(display_name(given), str(error))
        else:
            yield from (shard for shard in found if shard not in seen)
            seen.update(found)


def _run_shards(
    client: Any, shards: Iterable[str | Failed], job: ShardJob
) -> Iterator[Shard | Failed]:
    from distributed import as_completed

    completed: Any = as_completed(loop=client.loop)
    running: dict[Any, str] = {}

    def next_result() -> Shard | Failed:
        future = next(completed)
        return _get_result(future, display_name(running.pop(future)))

    for shard in shards:
        if isinstance(shard, Failed):
            yield shard
            continue
        future = _submit(client, shard, job)
        running[future] = shard
        completed.add(future)
        if len(running) >= _MAX_SUBMITTED:
            yield next_result()
    while running:
        yield next_result()


def _submit(client: Any, shard: str, job: ShardJob) -> Any:
    from distributed.client import ClosedClientError

    try:
        if client.status == "running":
            return client.submit(convert_shard, shard, job, pure=False)
    except (ClosedClientError, OSError) as error:
        raise _scheduler_gone() from error
    raise _scheduler_gone()


def _get_result(future: Any, name: str) -> Shard | Failed:
    from concurrent.futures import CancelledError

    try:
        shard: Shard = future.result()
    except PulpieError as error:
        return Failed(name, str(error))
    except CancelledError as error:
        raise _scheduler_gone() from error
    except Exception as error:  # noqa: BLE001 - whatever a worker raised, or died of
        failure = PulpieError(
            f"The cluster could not convert {name}: {type(error).__name__}: {error}",
            remedy="Check that the scheduler and the workers have pulpie and enough memory.",
        )
        return Failed(name, str(failure))
    return shard


def _scheduler_gone() -> ConnectionFailed:
    return ConnectionFailed(
        "The scheduler went away.", remedy="Start it, and run the same command again to resume."
    )
