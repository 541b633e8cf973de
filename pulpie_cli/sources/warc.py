"""The pages in a WARC file."""

import gzip
import io
import logging
import zlib
from collections.abc import Iterator
from http import HTTPStatus
from typing import IO, Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from pulpie_cli.core.document import Content
from pulpie_cli.pipeline.outcomes import Failed, Miss, Skipped
from pulpie_cli.readers.detection.signatures import is_gzip
from pulpie_cli.sources.items import Item
from pulpie_cli.text.strings import one_line
from pulpie_cli.web.limits import read_at_most
from pulpie_cli.web.urls import without_userinfo

_PAGE_RECORDS = frozenset({"response", "resource", "conversion"})
_DAMAGE = (
    ArchiveLoadFailed,
    gzip.BadGzipFile,
    zlib.error,
    ValueError,
    AttributeError,  # a response that names no URL
    OverflowError,  # a length that no file could have
)

# Unhandled, its warnings would print a record's raw URL, with any password or control character.
logging.getLogger("warcio").addHandler(logging.NullHandler())


class _CutShort(Exception):
    """Stands in for EOFError, which warcio takes for the archive's proper end."""


class _Unzipped(gzip.GzipFile):
    """Reads an archive that was compressed whole, as well as one compressed by record."""

    def read(self, size: int | None = -1) -> bytes:
        try:
            return self.read1(-1 if size is None else size)
        except EOFError as error:
            raise _CutShort from error


class _Records(WARCIterator):  # type: ignore[misc]
    INC_RECORD = ""  # What warcio would print of a record whose length is a little off.


def records(name: str, file: IO[bytes], limit: int) -> Iterator[Item | Miss]:
    """The Nth page record is the input `name#N`. At most `limit` bytes of each are read."""
    is_zipped = is_gzip(file.read(io.DEFAULT_BUFFER_SIZE))
    file.seek(0)
    count = 0
    try:
        for record in _checked_records(_Unzipped(fileobj=file) if is_zipped else file):
            url = without_userinfo(record.rec_headers.get_header("WARC-Target-URI", ""))
            if record.rec_type in _PAGE_RECORDS and url.lower().startswith(("http:", "https:")):
                yield _page(f"{name}#{count + 1}", url, record, limit)
                count += 1
            # Otherwise a length that runs past the end would hide the records after it.
            if _is_incomplete(record.raw_stream, limit):
                raise _CutShort
    except (_CutShort, *_DAMAGE) as error:
        fault = "is cut short" if isinstance(error, _CutShort) else "is damaged or no WARC"
        where = f" after page {count:,}" if count else ""
        yield Failed(name, f"{name} {fault}{where}. Copy or download it again.")


def _checked_records(stream: IO[bytes] | _Unzipped) -> Iterator[Any]:
    """Left to itself, warcio guesses a missing length, and ends quietly at missing HTTP headers."""
    archive = _Records(stream, no_record_parse=True)
    for record in archive:
        if not record.rec_headers.get_header("Content-Length", "").isdecimal():
            raise ValueError if archive.reader.read(1) else _CutShort
        url = record.rec_headers.get_header("WARC-Target-URI")
        try:
            record.http_headers = archive.loader.load_http_headers(
                record.rec_type, url, record.raw_stream, record.length
            )
        except EOFError as error:
            raise _CutShort from error
        yield record


def _page(name: str, url: str, record: Any, limit: int) -> Item | Miss:
    content_type = record.content_type
    if reply := record.http_headers:
        content_type = reply.get_header("Content-Type")
        if reply.get_statuscode() != str(HTTPStatus.OK.value):
            return Skipped(name, one_line(f"{url} answered {reply.get_statuscode()}."))
    is_chunked = reply and "chunked" in reply.get_header("Transfer-Encoding", "").lower()
    stream = ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream
    body = read_at_most(stream.read, limit)
    if len(body) < limit and _is_incomplete(record.raw_stream, limit):
        raise _CutShort
    if coding := reply and reply.get_header("Content-Encoding"):
        body = _decoded(body, coding, limit)
    is_part = record.rec_headers.get_header("WARC-Truncated")
    warnings = ("The crawler kept only the start of this page.",) if is_part else ()
    content = Content(body, content_type or "", name=name, url=url)
    return Item(name, content, was_found=True, warnings=warnings)


def _decoded(body: bytes, coding: str, limit: int) -> bytes:
    """Unlike warcio's decoders, urllib3's stop at the limit."""
    from urllib3 import HTTPResponse
    from urllib3.exceptions import DecodeError

    reply = HTTPResponse(io.BytesIO(body), {"Content-Encoding": coding}, preload_content=False)
    try:
        return read_at_most(reply.read, limit)
    except DecodeError:
        return body  # Many crawlers store the decoded bytes under the header as it came.


def _is_incomplete(block: Any, limit: int) -> bool:
    while read_at_most(block.read, limit):
        pass
    return bool(block.limit)
