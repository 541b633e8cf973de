"""From a PDF file to its Document. This is the part that runs in a child process."""

import re
from collections.abc import Iterator
from itertools import groupby

from pulpie_cli.core.document import Document, Metadata, Resource
from pulpie_cli.core.errors import EmptyPage
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.common.errors import damaged_error
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.readers.pdf.file import Contents, contents_of
from pulpie_cli.readers.pdf.layout import lay_out
from pulpie_cli.readers.pdf.markup import html_of

_NO_TITLE = re.compile(
    r"untitled.*|title|about:blank|microsoft \w+ - .*"
    r"|.*\.(docx?|odt|rtf|pdf|dvi|tex|ps|indd|qxd|pptx?|xlsx?|html?|txt)",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?:D:)?(\d{4})(0[1-9]|1[0-2])([0-3]\d)")
_MOST_RANGES_NAMED = 8


def document_of(resource: Resource, options: ExtractOptions) -> Document:
    name = name_of(resource)
    contents = contents_of(resource, options)
    blocks, notes = lay_out(contents.sheets, contents.bookmarks)
    if not blocks and contents.scans:
        raise EmptyPage(f"{name} is a scan, with no text to copy.", remedy="Read it with --ocr.")
    if not blocks and contents.damaged:
        raise damaged_error(resource, "no page of it can be read")
    if not blocks:
        raise EmptyPage(f"{name} has no text.", remedy="Check that it is the right file.")
    title = contents.fields["Title"]
    return compose_document(
        html_of(blocks, notes),
        resource,
        options,
        title="" if _NO_TITLE.fullmatch(title) else title,
        metadata=_metadata(contents),
        warnings=_warnings(contents),
    )


def _metadata(contents: Contents) -> Metadata:
    fields = contents.fields
    created, modified = (_DATE.match(fields[key]) for key in ("CreationDate", "ModDate"))
    return {
        "author": fields["Author"],
        "description": fields["Subject"],
        "keywords": tuple(filter(None, map(str.strip, re.split("[,;]", fields["Keywords"])))),
        "published": "-".join(created.groups()) if created else "",
        "modified": "-".join(modified.groups()) if modified else "",
        "pages": contents.page_count,
    }


def _warnings(contents: Contents) -> Iterator[str]:
    if contents.scans:
        yield f"There is a scan or a picture on {_pages(contents.scans)}. Read it with --ocr."
    if contents.damaged:
        yield f"The file is damaged: {_pages(contents.damaged)} could not be read."


def _pages(indexes: list[int]) -> str:
    """`page 2`, `pages 2-4, 9`."""
    runs = [
        [index + 1 for _, index in run]
        for _, run in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0])
    ]
    ranges = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    rest = " and more" if len(ranges) > _MOST_RANGES_NAMED else ""
    return f"page{'s' * (len(indexes) > 1)} {', '.join(ranges[:_MOST_RANGES_NAMED])}{rest}"
