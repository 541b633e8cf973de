"""From what a caller names to its bytes and its Document."""

import re
import threading
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from pulpie_cli.document import Content, Document, LocalFile, Resource, Source, Url
from pulpie_cli.errors import BadInput
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.media_type import media_type, type_of_name
from pulpie_cli.readers.table import read
from pulpie_cli.web.fetcher import HTML_FIRST, Fetcher
from pulpie_cli.web.limits import check_size
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions
from pulpie_cli.web.urls import without_userinfo

Input = str | Path | Source
"""A string is a URL if it has a scheme, and else a path."""

_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_HOST_FIRST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?(/|$)")
# Threads help only the fetching. Converting in several at once costs a third more, in fights
# over the interpreter's lock.
_CONVERTING = threading.Lock()


def as_source(given: Input) -> Source:
    if isinstance(given, Url | LocalFile | Content):
        return given
    if isinstance(given, Path) or not _SCHEME.match(given):
        return LocalFile(Path(given))
    if given.lower().startswith("file://"):
        from urllib.request import url2pathname

        return LocalFile(Path(url2pathname(urlsplit(given).path)))
    return Url(given.strip())


def as_typed(given: Input) -> str:
    """How a result names its input: as the caller wrote it, less any password."""
    match given:
        case Url(address):
            return as_typed(address)
        case LocalFile(path):
            return str(path)
        case Content():
            return given.name
    return without_userinfo(str(given))


def fetcher_for(inputs: Iterable[Input], options: FetchOptions) -> Fetcher:
    """A fetcher that sends the caller's headers and cookies to the origins of these inputs."""
    sources = map(as_source, inputs)
    return Fetcher(options, given_for=[each.address for each in sources if isinstance(each, Url)])


def most_bytes(options: FetchOptions) -> int:
    """How much of a file to read: one byte past the larger limit is enough to refuse it."""
    return int(max(options.max_html_mb, options.max_document_mb) * BYTES_PER_MB) + 1


def load(
    source: Source, fetcher: Fetcher, *, base_url: str | None = None, accept: str | None = None
) -> Resource:
    """Fetch or read a source. `base_url` is the address that a file or content came from."""
    if isinstance(source, Url):
        return fetcher.fetch(source.address, accept=accept)
    address = _checked_base(base_url) if base_url else ""
    if isinstance(source, Content):
        resource = Resource(address, source.body, source.content_type)
    else:
        body, path = _read(source.path, most_bytes(fetcher.options)), source.path.absolute()
        resource = Resource(address or path.as_uri(), body, type_of_name(path.name))
    check_size(len(resource.body), as_typed(source), media_type(resource), fetcher.options)
    return resource


def read_source(
    given: Input, fetcher: Fetcher, extract: ExtractOptions, *, base_url: str | None = None
) -> tuple[Resource, Document]:
    """Load a source and convert it."""
    accept = HTML_FIRST if extract.needs_html else None
    resource = load(as_source(given), fetcher, base_url=base_url, accept=accept)
    with _CONVERTING:
        return resource, read(resource, extract)


def _checked_base(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname:
            return as_typed(url.strip())
    except ValueError:
        pass
    raise BadInput(
        f"--url {as_typed(url)!r} is not a web address.",
        remedy="Give one that starts with http:// or https://.",
    )


def _read(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(limit)
    except (FileNotFoundError, ValueError) as error:
        written = path.as_posix()
        is_address = _HOST_FIRST.match(written) and not type_of_name(written.partition("/")[0])
        remedy = f"For a web page, write https://{written}" if is_address else "Check the path."
        raise BadInput(f"There is no file {path}.", remedy=remedy) from error
    except OSError as error:
        raise BadInput(
            f"Cannot read {path}: {error.strerror}.", remedy="Give a file that you may read."
        ) from error
