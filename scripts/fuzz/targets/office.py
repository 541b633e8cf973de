"""Fuzz Office files and EPUB by XML part, XLS and containers as bytes, and number formats."""

import io
from collections.abc import Iterator
from functools import partial
from zipfile import ZipFile

from pulpie_cli.core.document import Resource
from pulpie_cli.readers.office.number_formats import format_value
from scripts.fuzz.checks import URL, check_conversion
from scripts.fuzz.harness import FIXTURES, FuzzCase, read_files
from scripts.fuzz.mutations import NUMBERS, mutate_xml, splice_mutator

_DOCUMENTS = FIXTURES / "documents"
_CONTAINERS = (
    *("report.docx", "libreoffice/report.docx", "libreoffice/review.docx", "deck.pptx"),
    *("report.odt", "libreoffice/review.odt", "report.epub", "ledger.xlsx"),
    *("libreoffice/ledger.ods", "harbour.xlsx", "libreoffice/deck.odp", "libreoffice/form.odt"),
)
_XML_SUFFIXES = (".xml", ".rels", ".opf", ".ncx", ".xhtml")
_IGNORED_PARTS = (
    "theme",
    "Layouts/",
    "ettings",
    "fontTable",
    "Props.xml",
    "app.xml",
    "notesMaster",
)
_FORMATS = (
    *("General", "0.00%", "#,##0.00;[Red](#,##0.00);-;@", "0.0E+00", "# ??/??", "# ?/8", "0.0,,"),
    *("[$€-407]#,##0", '[>=100]"big" 0;[<0]0.0;0', "d mmm yyyy h:mm:ss.00 AM/PM", "[h]:mm", "dddd"),
    *("_(* #,##0_)", "000-00\\-00", "##0.0e-0", "mmmmm yy", "[ss].000", "[$-F800]"),
)
_VALUES = [float(number) for number in (*NUMBERS, "nan", "45351.75", "-1234.567", "0.999999")]


def _check_file(body: bytes, choice: int) -> None:
    check_conversion(Resource(URL, body), choice)


def _check_with_part(parts: dict[str, bytes], name: str, body: bytes, choice: int) -> None:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for part, content in (parts | {name: body}).items():
            archive.writestr(part, content)
    _check_file(buffer.getvalue(), choice)


def _cases_for_parts(container: str) -> Iterator[FuzzCase]:
    with ZipFile(_DOCUMENTS / container) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for name, content in parts.items():
        if name.endswith(_XML_SUFFIXES) and not any(word in name for word in _IGNORED_PARTS):
            yield FuzzCase(partial(_check_with_part, parts, name), [content], mutate_xml)


def _check_number_format(body: bytes, _: int) -> None:
    for value in _VALUES:
        format_value(value, body.decode(errors="replace"))


CASES = (
    FuzzCase(
        _check_number_format,
        [code.encode() for code in _FORMATS],
        splice_mutator([*_FORMATS, *"0#?.,;/%[]"]),
    ),
    FuzzCase(
        _check_file, read_files(_DOCUMENTS, "**/ledger.xls*"), splice_mutator(["\xff\xff", "\0\0"])
    ),
    *(case for container in _CONTAINERS for case in _cases_for_parts(container)),
)
