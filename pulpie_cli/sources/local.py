"""A local file, or bytes that the caller already has, as an item."""

import errno
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from pulpie_cli.core.document import Content, LocalFile, Resource
from pulpie_cli.core.errors import BadInput, UnsupportedType
from pulpie_cli.pipeline.convert import is_web_page
from pulpie_cli.pipeline.items import Failed, Item
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.readers.detection.compression import decompress_if_gzip
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import type_of_header, type_of_name
from pulpie_cli.readers.registry import detect_format
from pulpie_cli.sources.url import is_render_requested, resolve_frames
from pulpie_cli.text.strings import strip_passwords
from pulpie_cli.web.limits import check_size, max_read_bytes, read_at_most
from pulpie_cli.web.urls import without_userinfo

_WARC_SIGNATURES = (b"WARC/1.0\r\n", b"WARC/1.1\r\n")
_STARTS_WITH_HOST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?(/|$)")
_NO_SUCH_FILE = (errno.ENOENT, errno.EINVAL)  # The second is Windows' for a name with ? or * in it.
# Every copy of a site has these beside its pages.
_ASSETS = {
    "text/x-css": "a style sheet",
    "text/x-javascript": "a script",
    "image/svg+xml": "a drawing",
}


@dataclass(kw_only=True)
class LocalItem(Item):
    """A file or content. Nothing is fetched for it unless rendering is asked for."""

    location: LocalFile | Content
    base_url: str | None = None
    """The address that it came from."""
    warnings: tuple[str, ...] = ()

    @property
    def version(self) -> str:
        return file_version(self.location.path) if isinstance(self.location, LocalFile) else ""

    @property
    def bytes_in_memory(self) -> int:
        return len(self.location.body) if isinstance(self.location, Content) else 0

    def load(self, runtime: Runtime) -> Resource:
        resource = decompress_if_gzip(self._read(max_read_bytes(runtime.fetch)), runtime.fetch)
        if resource.body.startswith(_WARC_SIGNATURES):
            raise UnsupportedType(
                f"{self.id} is a WARC archive, not one page.",
                remedy="Give it as a file whose name ends in .warc or .warc.gz.",
            )
        if self.is_discovered:  # What is no page is skipped, and not an error for its size.
            _refuse_asset(resource)
            detect_format(resource, runtime.extract)
        check_size(len(resource.body), self.id, media_type(resource), runtime.fetch)
        resource = replace(resource, warnings=self.warnings)
        if is_render_requested(runtime.fetch) and is_web_page(resource):
            resource = runtime.fetcher.browser().render_content(resource, name_of(resource))
        return resolve_frames(resource, None, runtime)

    def _read(self, max_bytes: int) -> Resource:
        location = self.location
        base_url = (isinstance(location, Content) and location.url) or self.base_url
        url = validate_base_url(base_url) if base_url else ""
        if isinstance(location, LocalFile):
            body, path = _read_file(location.path, max_bytes), location.path.absolute()
            return Resource(url or path.as_uri(), body, type_of_name(path.name))
        name = "" if location.name == "-" else location.name
        is_untyped = location.content_type in ("", "application/octet-stream")
        content_type = type_of_name(name) if is_untyped and not url else location.content_type
        return Resource(url, location.body, content_type, name=name)


def file_version(path: Path) -> str:
    """Return a stamp of a file's size and time; empty for a folder or a missing file."""
    with suppress(OSError, ValueError):
        if not path.is_dir():
            status = path.stat()
            return f"{status.st_size}-{status.st_mtime_ns}"
    return ""


def validate_base_url(url: str) -> str:
    """Return the value of --url without any password. Raise if it is no web address."""
    shown = strip_passwords(without_userinfo(url.strip()))
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname:
            return shown
    raise BadInput(
        f"--url {shown!r} is not a web address.",
        remedy="Give one that starts with http:// or https://.",
    )


def unreadable_input(name: str, error: OSError) -> Failed:
    """Make the result for a folder or an archive that cannot be read."""
    return Failed(
        name, f"Cannot read {name}: {error.strerror}. Check the path and its permissions."
    )


def _read_file(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            # Asking for a whole chunk would map that much memory anew for each file.
            is_small = 0 < os.fstat(file.fileno()).st_size < max_bytes
            return file.read() if is_small else read_at_most(file.read, max_bytes)
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno not in _NO_SUCH_FILE:
            raise BadInput(
                f"Cannot read {path}: {error.strerror}.", remedy="Give a file that you may read."
            ) from error
        typed = path.as_posix()
        is_address = _STARTS_WITH_HOST.match(typed) and ("/" in typed or not type_of_name(typed))
        remedy = f"For a web page, write https://{typed}" if is_address else "Check the path."
        raise BadInput(f"There is no file {path}.", remedy=remedy) from error


def _refuse_asset(resource: Resource) -> None:
    declared = type_of_header(resource.content_type)
    if declared in _ASSETS and media_type(resource) != "text/html":
        raise UnsupportedType(
            f"{name_of(resource)} is {_ASSETS[declared]}, not a page.",
            remedy="Give its own path to convert it.",
        )
