"""Decompress gzip files, such as data.csv.gz."""

from dataclasses import replace

from pulpie_cli.core.document import Resource
from pulpie_cli.readers.common.errors import damaged_error
from pulpie_cli.readers.detection.signatures import is_gzip
from pulpie_cli.web.limits import max_read_bytes, read_at_most
from pulpie_cli.web.options import FetchOptions


def decompress_if_gzip(resource: Resource, options: FetchOptions) -> Resource:
    """Return the contents of a gzip file, or any other resource unchanged.

    The contents are cut off at the download limit, so the caller must check their size.
    """
    limit = max_read_bytes(options)
    if len(resource.body) >= limit or not is_gzip(resource.body):
        return resource
    import gzip
    import io
    import zlib

    try:
        with gzip.GzipFile(fileobj=io.BytesIO(resource.body)) as file:
            body = read_at_most(file.read, limit)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged_error(resource, "it cannot be unpacked") from error
    content_type = "" if "gzip" in resource.content_type.lower() else resource.content_type
    return replace(resource, body=body, content_type=content_type)
