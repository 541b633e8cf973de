"""From what a caller names to a typed source, and to the bytes of one that is local."""

import errno
import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from pulpie_cli.core.document import Content, LocalFile, Location, Resource, Url
from pulpie_cli.core.errors import BadInput, UnsupportedType
from pulpie_cli.readers.detection.compressed import unpacked
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import type_of_name
from pulpie_cli.text.strings import without_passwords
from pulpie_cli.web.limits import check_size, most_bytes, read_at_most
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import without_userinfo

Input = str | Path | Location
"""A string is a URL if it has a scheme, and else a path."""

_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_WARC = (b"WARC/1.0\r\n", b"WARC/1.1\r\n")
_HOST_FIRST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?(/|$)")
_NO_SUCH_FILE = (errno.ENOENT, errno.EINVAL)  # The second is Windows' for a name with ? or * in it.


def as_source(given: Input) -> Location:
    if isinstance(given, Url | LocalFile | Content):
        return given
    if given == "":  # As a path, an unset variable would stand for the whole working folder.
        return Url(given)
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
    return without_passwords(without_userinfo(str(given)))


def load(
    source: LocalFile | Content,
    options: FetchOptions,
    base_url: str | None,
    screen: Callable[[Resource], None] | None = None,
) -> Resource:
    """`base_url` is the address that the file or content came from.

    `screen` may refuse it for its type, before it is refused for its size.
    """
    if isinstance(source, Content):
        base_url = source.url or base_url
    address = checked_base(base_url) if base_url else ""
    if isinstance(source, Content):
        name = "" if source.name == "-" else source.name
        is_untold = source.content_type in ("", "application/octet-stream")
        content_type = type_of_name(name) if is_untold and not address else source.content_type
        resource = Resource(address, source.body, content_type, name=name)
    else:
        body, path = _read(source.path, most_bytes(options)), source.path.absolute()
        resource = Resource(address or path.as_uri(), body, type_of_name(path.name))
    resource = unpacked(resource, options)
    if resource.body.startswith(_WARC):
        raise UnsupportedType(
            f"{as_typed(source)} is a WARC archive, not one page.",
            remedy="Give it as a file whose name ends in .warc or .warc.gz.",
        )
    if screen:
        screen(resource)
    check_size(len(resource.body), as_typed(source), media_type(resource), options)
    return resource


def checked_base(url: str) -> str:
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
            # Asking for a whole chunk would map that much memory anew for each file.
            is_small = 0 < os.fstat(file.fileno()).st_size < limit
            return file.read() if is_small else read_at_most(file.read, limit)
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno not in _NO_SUCH_FILE:
            raise BadInput(
                f"Cannot read {path}: {error.strerror}.", remedy="Give a file that you may read."
            ) from error
        written = path.as_posix()
        is_address = _HOST_FIRST.match(written) and ("/" in written or not type_of_name(written))
        remedy = f"For a web page, write https://{written}" if is_address else "Check the path."
        raise BadInput(f"There is no file {path}.", remedy=remedy) from error
