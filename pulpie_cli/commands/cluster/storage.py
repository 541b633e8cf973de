"""Read shards and write their outputs, on any file system that fsspec knows."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from pulpie_cli.core.errors import BadInput, PulpieError, Refused
from pulpie_cli.core.settings import expand_home
from pulpie_cli.sources.folder import is_warc
from pulpie_cli.sources.inputs import display_name
from pulpie_cli.web.options import FetchOptions

_JOB_FILE = ".pulpie-job"
_PARTIAL_NAME = ".pulpie-{}.partial"
_RANDOM_BYTES = 8
_HASH_CHARS = 12
_STEM_CHARS = 100
# Their URLs name an account's storage. Any other's names a host, and fsspec connects unguarded.
_STORAGE_SCHEMES = frozenset({"file", "s3", "s3a", "gs", "gcs", "az", "abfs", "abfss"})


def resolve_location(location: str, fetch: FetchOptions) -> str:
    """Return a path or URL in the form that every worker will understand."""
    scheme, is_url, _ = location.partition("://")
    if not is_url and "::" not in location:
        return str(expand_home(location).absolute())
    is_store = scheme.lower() in _STORAGE_SCHEMES and "::" not in location
    if not is_store and (fetch.only_host or fetch.block_network or not fetch.allow_private):
        raise Refused(
            f"Workers would open {display_name(location)} without the address guard.",
            remedy="Use a path or a bucket, or give --allow-private and no other rule on hosts.",
        )
    return location


def find_shards(pattern: str) -> list[str]:
    """Return the files that a glob or a folder stands for; a plain name stands for itself."""
    if "*" not in pattern and not pattern.endswith("/") and not Path(pattern).is_dir():
        return [pattern]
    with _translate_errors("list", pattern):
        system, path = _file_system_for(pattern)
        if "*" in pattern:
            paths = system.glob(path)
        else:
            paths = [file for file in system.find(path) if is_warc(Path(file))]
    if not paths:
        raise BadInput(f"{display_name(pattern)} matches no WARC file.", remedy="Check the path.")
    return sorted(map(system.unstrip_protocol if "://" in pattern else str, paths))


def output_path(shard: str, directory: str) -> str:
    """Return the path of a shard's output. Shards of one name in different folders differ."""
    shard = display_name(shard)
    stem = re.sub(r"[^\w-]+", "-", re.split(r"[/\\]", shard)[-1].partition(".warc")[0])
    tag = hashlib.sha256(os.fsencode(shard)).hexdigest()[:_HASH_CHARS]
    return f"{directory.rstrip('/')}/{stem[:_STEM_CHARS]}-{tag}.jsonl"


def exists(url: str) -> bool:
    with _translate_errors("read", url):
        system, path = _file_system_for(url)
        system.invalidate_cache()
        return bool(system.exists(path))


@contextmanager
def open_to_read(url: str) -> Iterator[IO[bytes]]:
    with _translate_errors("read", url):
        system, path = _file_system_for(url)
        file = system.open(path, "rb")
    with file:
        yield file


@contextmanager
def open_atomically(url: str) -> Iterator[IO[bytes]]:
    """Open a file that appears only if the block ends without an error."""
    with _translate_errors("write", url):
        system, path = _file_system_for(url)
        partial_path = (
            f"{path.rpartition('/')[0]}/{_PARTIAL_NAME.format(os.urandom(_RANDOM_BYTES).hex())}"
        )
        try:
            with system.open(partial_path, "wb") as file:
                yield file
            system.mv(partial_path, path)
        except BaseException:
            with suppress(OSError):
                system.rm_file(partial_path)
            raise


def claim_directory(directory: str, job: str) -> None:
    """Refuse a folder that was begun with other options, since its outputs would pass as done."""
    marker = f"{directory.rstrip('/')}/{_JOB_FILE}"
    with _translate_errors("write", directory):
        system, path = _file_system_for(directory)
        system.makedirs(path, exist_ok=True)
    if not exists(marker):
        with open_atomically(marker) as file:
            file.write(job.encode())
    with open_to_read(marker) as file:
        if file.read() != job.encode():
            raise BadInput(
                f"{display_name(directory)} holds output of other options or another version.",
                remedy="Give -o a new folder.",
            )


def remove_partial_files(directory: str) -> None:
    """Remove the partial files of workers that were killed."""
    system, path = _file_system_for(directory)
    with suppress(OSError):
        for name in system.ls(path, detail=False):
            if re.fullmatch(_PARTIAL_NAME.format(r"\w+"), name.rpartition("/")[2]):
                system.rm_file(name)


def _file_system_for(url: str) -> tuple[Any, str]:
    from fsspec.core import url_to_fs

    system, path = url_to_fs(url)
    return system, path


@contextmanager
def _translate_errors(verb: str, url: str) -> Iterator[None]:
    try:
        yield
    except PulpieError:
        raise
    except Exception as error:
        # Each file system raises its own kinds, and a missing one an ImportError that names it.
        reason = getattr(error, "strerror", None) or str(error).replace(url, display_name(url))
        raise BadInput(
            f"Cannot {verb} {display_name(url)}: {(reason or type(error).__name__).rstrip('.')}.",
            remedy="Check that this machine and each worker can reach it.",
        ) from error
