"""A request's body: a file, the fields of a form, or both."""

import sys
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import BadInput
from pulpie_cli.server.parameters import Parameters, name_of
from pulpie_cli.text.strings import one_line

MULTIPART = "multipart/form-data"
# Also what curl calls any body that it is not told the type of.
_FORM = "application/x-www-form-urlencoded"
_MOST_FIELDS = 100
_MOST_FORM_BYTES = 65_536


class Body(NamedTuple):
    upload: Content | None = None
    fields: Sequence[tuple[str, str]] = ()


class _InMemory(MultiPartParser):
    """The gate has bounded the body, and the server writes no temporary files."""

    spool_max_size = sys.maxsize


async def read_upload(request: Request, parameters: Parameters) -> Body:
    content_type = request.headers.get("content-type", "")
    if content_type.lower().startswith(MULTIPART):
        return await _parts(request)
    body = await request.body()
    if content_type.lower().startswith(_FORM):
        if fields := _fields(body, parameters):
            return Body(fields=fields)
        content_type = ""
    return Body(Content(body, content_type, name=file_name("")) if body else None)


def file_name(written: str) -> str:
    """An upload's name is only a label, and some clients send the whole path."""
    return one_line(written.replace("\\", "/").rpartition("/")[2]) or "upload"


def _fields(body: bytes, parameters: Parameters) -> list[tuple[str, str]]:
    """Empty unless it is one line that starts by setting a parameter, as `curl -d url=` sends."""
    if len(body) > _MOST_FORM_BYTES or b"\n" in body or b"=" not in body:
        return []
    fields = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    return fields if name_of(fields[0][0]) in parameters else []


async def _parts(request: Request) -> Body:
    parser = _InMemory(request.headers, request.stream(), max_files=1, max_fields=_MOST_FIELDS)
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise BadInput(
            f"The form cannot be read: {error.message.rstrip('.')}.",
            remedy="Send one file, as `curl -F file=@NAME` does.",
        ) from error
    upload, fields = None, []
    for name, part in form.multi_items():
        if isinstance(part, UploadFile):
            upload = Content(
                await part.read(), part.content_type or "", name=file_name(part.filename or "")
            )
            await part.close()
        else:
            fields.append((name, part))
    return Body(upload, fields)
