"""Shards and their outputs, on any file system that fsspec knows."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from pulpie_cli.core.errors import BadInput, PulpieError, Refused
from pulpie_cli.core.settings import with_home
from pulpie_cli.sources.inputs import as_typed
from pulpie_cli.sources.items import is_archive
from pulpie_cli.web.options import FetchOptions

_JOB_FILE = ".pulpie-job"
_DRAFT = ".pulpie-{}.partial"
_DRAFT_BYTES = 8
_HASH_CHARS = 12
_STEM_CHARS = 100
# Their URLs name an account's storage. Any other's names a host, and fsspec connects unguarded.
_STORES = frozenset({"file", "s3", "s3a", "gs", "gcs", "az", "abfs", "abfss"})


def located(written: str, fetch: FetchOptions) -> str:
    """A path or URL as every worker will understand it."""
    scheme, is_url, _ = written.partition("://")
    if not is_url and "::" not in written:
        return str(with_home(written).absolute())
    is_store = scheme.lower() in _STORES and "::" not in written
    if not is_store and (fetch.only_host or fetch.block_network or not fetch.allow_private):
        raise Refused(
            f"Workers would open {as_typed(written)} without the address guard.",
            remedy="Use a path or a bucket, or give --allow-private and no other rule on hosts.",
        )
    return written


def matching(pattern: str) -> list[str]:
    """The files that a glob or a folder stands for; a plain name stands for itself."""
    if "*" not in pattern and not pattern.endswith("/") and not Path(pattern).is_dir():
        return [pattern]
    with reporting("list", pattern):
        system, path = _opened(pattern)
        if "*" in pattern:
            paths = system.glob(path)
        else:
            paths = [each for each in system.find(path) if is_archive(Path(each))]
    if not paths:
        raise BadInput(f"{as_typed(pattern)} matches no WARC file.", remedy="Check the path.")
    return sorted(map(system.unstrip_protocol if "://" in pattern else str, paths))


def output_of(shard: str, directory: str) -> str:
    """Shards of one name in different folders get different outputs."""
    shard = as_typed(shard)
    stem = re.sub(r"[^\w-]+", "-", re.split(r"[/\\]", shard)[-1].partition(".warc")[0])
    tag = hashlib.sha256(os.fsencode(shard)).hexdigest()[:_HASH_CHARS]
    return f"{directory.rstrip('/')}/{stem[:_STEM_CHARS]}-{tag}.jsonl"


def exists(url: str) -> bool:
    with reporting("read", url):
        system, path = _opened(url)
        system.invalidate_cache()
        return bool(system.exists(path))


@contextmanager
def reading(url: str) -> Iterator[IO[bytes]]:
    with reporting("read", url):
        system, path = _opened(url)
        file = system.open(path, "rb")
    with file:
        yield file


@contextmanager
def writing_whole(url: str) -> Iterator[IO[bytes]]:
    """The file appears only if the block ends well."""
    with reporting("write", url):
        system, path = _opened(url)
        draft = f"{path.rpartition('/')[0]}/{_DRAFT.format(os.urandom(_DRAFT_BYTES).hex())}"
        try:
            with system.open(draft, "wb") as file:
                yield file
            system.mv(draft, path)
        except BaseException:
            with suppress(OSError):
                system.rm_file(draft)
            raise


def claim(directory: str, job: str) -> None:
    """Refuse a folder that was begun with other options, since its outputs would pass as done."""
    marker = f"{directory.rstrip('/')}/{_JOB_FILE}"
    with reporting("write", directory):
        system, path = _opened(directory)
        system.makedirs(path, exist_ok=True)
    if not exists(marker):
        with writing_whole(marker) as file:
            file.write(job.encode())
    with reading(marker) as file:
        if file.read() != job.encode():
            raise BadInput(
                f"{as_typed(directory)} holds the output of other options, or of another version.",
                remedy="Give -o a new folder.",
            )


def sweep(directory: str) -> None:
    """Remove the drafts of workers that were killed."""
    system, path = _opened(directory)
    with suppress(OSError):
        for name in system.ls(path, detail=False):
            if re.fullmatch(_DRAFT.format(r"\w+"), name.rpartition("/")[2]):
                system.rm_file(name)


def _opened(url: str) -> tuple[Any, str]:
    from fsspec.core import url_to_fs

    system, path = url_to_fs(url)
    return system, path


@contextmanager
def reporting(verb: str, url: str) -> Iterator[None]:
    try:
        yield
    except PulpieError:
        raise
    except Exception as error:
        # Each file system raises its own kinds, and a missing one an ImportError that names it.
        reason = getattr(error, "strerror", None) or str(error).replace(url, as_typed(url))
        raise BadInput(
            f"Cannot {verb} {as_typed(url)}: {(reason or type(error).__name__).rstrip('.')}.",
            remedy="Check that this machine and each worker can reach it.",
        ) from error
