"""The conversion cache, which spares converting the same bytes twice.

An entry is a file named by a hash of its source, and one of all that decides the result. It holds
a CRC-32 and then JSON. Anything that goes wrong with it is a cache miss.
"""

import hashlib
import json
import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields
from functools import cache, cached_property
from pathlib import Path

import platformdirs

from pulpie_cli.core import settings
from pulpie_cli.core.document import Anchor, Document, Include, Resource
from pulpie_cli.core.errors import LibraryError
from pulpie_cli.core.files import digest, write_atomically
from pulpie_cli.extract.engines import conversion_key
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.body import Body
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.signatures import MHTML
from pulpie_cli.version import __version__
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions
from pulpie_cli.web.page_keys import source_key
from pulpie_cli.web.query_parameters import credential_parameters, without_credentials

_FOLDER = "conversions"
_MAX_AGE_SECONDS = 60 * 24 * 3600
_CHECKSUM_CHARS = 8
# Eviction lists every entry, so it runs once an hour, or after this share of the limit is written.
_EVICTION_SECONDS = 3600
_EVICTION_SHARE = 0.1
_EVICTION_MARKER = ".evicted"


class ConversionCache:
    """The cached Documents for one set of options. Any thread or process may use the folder."""

    def __init__(self, fetch: FetchOptions, extract: ExtractOptions, include: Include) -> None:
        self._folder = settings.cache_dir() / _FOLDER
        self._max_bytes = 0 if fetch.no_cache else fetch.max_cache_mb * BYTES_PER_MB
        self._extract, self._include = extract, include
        self._bytes_written = 0

    def key_for(self, resource: Resource) -> str | None:
        """Return the key of a resource's entry, or None if it must not be cached."""
        if not self._max_bytes or resource.is_no_store or credential_parameters(resource.url):
            return None
        is_html = media_type(resource) in ("text/html", MHTML) and not resource.is_all_content
        inputs = (
            self._html_options_key if is_html else self._options_key,
            *(resource.url, resource.name, resource.content_type, resource.warnings),
            *(resource.is_all_content, resource.is_rendered, resource.layouts),
        )
        key = hashlib.sha256(ascii(inputs).encode())
        key.update(resource.body)
        return f"{_source_prefix(resource.url)}{key.hexdigest()}"

    @cached_property
    def _options_key(self) -> str:
        return ascii((_code_version(), self._extract, self._include))

    @cached_property
    def _html_options_key(self) -> str:
        """The key with the engine and the recipes, which only a web page pays for loading."""
        return hashlib.sha256(
            (self._options_key + conversion_key(self._extract)).encode()
        ).hexdigest()

    def get(self, key: str) -> tuple[Document, Body] | None:
        path = self._folder / key
        try:
            entry = path.read_bytes()
        except OSError:
            return None
        checksum, data = entry[:_CHECKSUM_CHARS], entry[_CHECKSUM_CHARS:]
        if checksum != _checksum(data):
            return None
        with suppress(OSError):
            os.utime(path)  # Eviction takes the least recently used first.
        return _deserialize(data)

    def put(self, key: str, document: Document, body: Body) -> None:
        data = _serialize(document, body)
        with suppress(OSError, LibraryError):
            if not self._bytes_written:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(
                self._folder / key, _checksum(data) + data, temporary_dir=self._folder, fsync=False
            )
            self._bytes_written += len(data)
            if self._bytes_written > self._max_bytes * _EVICTION_SHARE:
                self._evict()

    def close(self) -> None:
        """Evict entries, if this run added some and an eviction is due."""
        if self._bytes_written:
            with suppress(OSError):
                marker = self._folder / _EVICTION_MARKER
                if not marker.exists() or time.time() - marker.stat().st_mtime > _EVICTION_SECONDS:
                    self._evict()

    def _evict(self) -> None:
        """Remove the entries that are too old, and the least recently used that do not fit."""
        self._bytes_written = 0
        (self._folder / _EVICTION_MARKER).touch()
        entries = []
        for path in self._folder.iterdir():
            with suppress(OSError):
                status = path.stat()
                entries.append((status.st_mtime, status.st_size, path))
        total, oldest = 0, time.time() - _MAX_AGE_SECONDS
        for used, size, path in sorted(entries, reverse=True):
            total += size
            if total > self._max_bytes or used < oldest:
                with suppress(OSError):
                    path.unlink()


def forget_conversions(sources: Iterable[str]) -> None:
    """Remove every cached conversion of these URLs."""
    prefixes = tuple(map(_source_prefix, sources))
    with suppress(OSError):
        for path in (settings.cache_dir() / _FOLDER).iterdir():
            if path.name.startswith(prefixes):
                path.unlink(missing_ok=True)


def _source_prefix(source: str) -> str:
    """Return the start of an entry's name. It ignores what a saved page's source omits."""
    return digest(source_key(without_credentials(source))) + "-"


@cache
def _code_version() -> str:
    """Return a stamp of pulpie's own files, and of the versions of the installed libraries.

    Outside a git checkout it ignores file times, so that a fresh install can use a restored cache.
    """
    package = Path(__file__).parents[1]
    is_checkout = (package.parent / ".git").exists()
    libraries = sorted(path.name for path in _libraries_folder().glob("*.dist-info"))
    stamps = []
    for parent, folders, files in os.walk(package):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(files):
            with suppress(OSError):
                status = os.stat(f"{parent}/{name}")  # noqa: PTH116 - Path would triple the time
                stamps.append((status.st_size, is_checkout and status.st_mtime_ns))
    return f"{__version__}-{zlib.crc32(repr((libraries, stamps)).encode())}"


def _libraries_folder() -> Path:
    return Path(platformdirs.__file__).parents[1]


def _checksum(data: bytes) -> bytes:
    return b"%08x" % zlib.crc32(data)


def _serialize(document: Document, body: Body) -> bytes:
    record = {field.name: getattr(document, field.name) for field in fields(document)}
    return json.dumps([record, body], default=dict).encode()


def _deserialize(data: bytes) -> tuple[Document, Body]:
    record, body = json.loads(data)
    record["anchors"] = list(map(Anchor._make, record["anchors"]))
    for mapping in (record, record["metadata"]):
        mapping.update({k: tuple(v) for k, v in mapping.items() if isinstance(v, list)})
    return Document(**record), Body._make(body)
