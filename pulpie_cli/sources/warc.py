"""The pages in a WARC file, as a source."""

import gzip
import io
import logging
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from http import HTTPStatus
from itertools import count
from typing import IO, Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from pulpie_cli.core.document import Content
from pulpie_cli.pipeline.items import Failed, Item, Skipped, Source, Unconverted
from pulpie_cli.readers.detection.signatures import is_gzip
from pulpie_cli.sources.local import LocalItem, unreadable_input
from pulpie_cli.text.strings import one_line
from pulpie_cli.web.limits import read_at_most
from pulpie_cli.web.urls import without_userinfo

_PAGE_RECORDS = frozenset({"response", "resource", "conversion"})
_CORRUPTION_ERRORS = (
    ArchiveLoadFailed,
    gzip.BadGzipFile,
    zlib.error,
    ValueError,
    AttributeError,  # a response that names no URL
    OverflowError,  # a length that no file could have
)

# Unhandled, its warnings would print a record's raw URL, with any password or control character.
logging.getLogger("warcio").addHandler(logging.NullHandler())


class _Truncated(Exception):
    """Raised in place of EOFError, which warcio takes for the archive's proper end."""


class _GzipStream(gzip.GzipFile):
    """Reads an archive that was compressed whole, as well as one compressed by record."""

    def read(self, size: int | None = -1) -> bytes:
        try:
            return self.read1(-1 if size is None else size)
        except EOFError as error:
            raise _Truncated from error


class _QuietWarcIterator(WARCIterator):  # type: ignore[misc]
    INC_RECORD = ""  # What warcio would print of a record whose length is a little off.


@dataclass
class WarcSource(Source):
    """The pages in a WARC file. The Nth page record is the item `name#N`."""

    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    max_bytes: int
    """How much of one record to read."""

    def items(self) -> Iterator[Item | Unconverted]:
        pages = 0
        try:
            with self.open() as file:
                for item in self._read_pages(file):
                    yield item
                    pages += 1
        except (_Truncated, *_CORRUPTION_ERRORS) as error:
            self.is_complete = False
            problem = "is cut short" if isinstance(error, _Truncated) else "is damaged or no WARC"
            where = f" after page {pages:,}" if pages else ""
            yield Failed(self.name, f"{self.name} {problem}{where}. Copy or download it again.")
        except OSError as error:
            self.is_complete = False
            yield unreadable_input(self.name, error)

    def _read_pages(self, file: IO[bytes]) -> Iterator[Item | Unconverted]:
        is_gzipped = is_gzip(file.read(io.DEFAULT_BUFFER_SIZE))
        file.seek(0)
        numbers = count(1)
        for record in _read_records(_GzipStream(fileobj=file) if is_gzipped else file):
            url = without_userinfo(record.rec_headers.get_header("WARC-Target-URI", ""))
            if record.rec_type in _PAGE_RECORDS and url.lower().startswith(("http:", "https:")):
                yield _record_item(f"{self.name}#{next(numbers)}", url, record, self.max_bytes)
            # Otherwise a length that runs past the end would hide the records after it.
            if _is_incomplete(record.raw_stream, self.max_bytes):
                raise _Truncated


def _read_records(stream: IO[bytes] | _GzipStream) -> Iterator[Any]:
    """Yield the records. warcio alone would guess a missing length, and end at missing headers."""
    archive = _QuietWarcIterator(stream, no_record_parse=True)
    for record in archive:
        if not record.rec_headers.get_header("Content-Length", "").isdecimal():
            raise ValueError if archive.reader.read(1) else _Truncated
        url = record.rec_headers.get_header("WARC-Target-URI")
        try:
            record.http_headers = archive.loader.load_http_headers(
                record.rec_type, url, record.raw_stream, record.length
            )
        except EOFError as error:
            raise _Truncated from error
        yield record


def _record_item(name: str, url: str, record: Any, max_bytes: int) -> Item | Unconverted:
    content_type = record.content_type
    if response := record.http_headers:
        content_type = response.get_header("Content-Type")
        if response.get_statuscode() != str(HTTPStatus.OK.value):
            return Skipped(name, one_line(f"{url} answered {response.get_statuscode()}."))
    is_chunked = response and "chunked" in response.get_header("Transfer-Encoding", "").lower()
    stream = ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream
    body = read_at_most(stream.read, max_bytes)
    if len(body) < max_bytes and _is_incomplete(record.raw_stream, max_bytes):
        raise _Truncated
    if coding := response and response.get_header("Content-Encoding"):
        body = _decompress(body, coding, max_bytes)
    is_part = record.rec_headers.get_header("WARC-Truncated")
    warnings = ("The crawler kept only the start of this page.",) if is_part else ()
    content = Content(body, content_type or "", name=name, url=url)
    # An archive is converted once, and its pages would only push all others out of the cache.
    return LocalItem(
        id=name, location=content, warnings=warnings, is_discovered=True, is_cacheable=False
    )


def _decompress(body: bytes, coding: str, max_bytes: int) -> bytes:
    """Undo a Content-Encoding with urllib3's decoders, which unlike warcio's stop at a limit."""
    from urllib3 import HTTPResponse
    from urllib3.exceptions import DecodeError

    response = HTTPResponse(io.BytesIO(body), {"Content-Encoding": coding}, preload_content=False)
    try:
        return read_at_most(response.read, max_bytes)
    except DecodeError:
        return body  # Many crawlers store the decoded bytes under the header as it came.


def _is_incomplete(block: Any, max_bytes: int) -> bool:
    """Read the rest of a record, and tell whether it ended before its stated length."""
    while read_at_most(block.read, max_bytes):
        pass
    return bool(block.limit)
