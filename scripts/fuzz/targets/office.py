"""Office files and EPUB, one XML part at a time; XLS and containers as bytes; number formats."""

import io
from collections.abc import Iterator
from functools import partial
from zipfile import ZipFile

from pulpie_cli.core.document import Resource
from pulpie_cli.readers.sheets.numbers import shown
from scripts.fuzz.checks import URL, converted
from scripts.fuzz.mutations import NUMBERS, mutate_xml, splicing
from scripts.fuzz.target import FIXTURES, Case, files

_DOCUMENTS = FIXTURES / "documents"
_CONTAINERS = (
    *("report.docx", "libreoffice/report.docx", "libreoffice/review.docx", "deck.pptx"),
    *("report.odt", "libreoffice/review.odt", "report.epub", "ledger.xlsx"),
    "libreoffice/ledger.ods",
)
_XML_SUFFIXES = (".xml", ".rels", ".opf", ".ncx", ".xhtml")
_UNREAD = ("theme", "Layouts/", "ettings", "fontTable", "Props.xml", "app.xml", "notesMaster")
_FORMATS = (
    *("General", "0.00%", "#,##0.00;[Red](#,##0.00);-;@", "0.0E+00", "# ??/??", "# ?/8", "0.0,,"),
    *("[$€-407]#,##0", '[>=100]"big" 0;[<0]0.0;0', "d mmm yyyy h:mm:ss.00 AM/PM", "[h]:mm", "dddd"),
    *("_(* #,##0_)", "000-00\\-00", "##0.0e-0", "mmmmm yy", "[ss].000", "[$-F800]"),
)
_VALUES = [float(number) for number in (*NUMBERS, "nan", "45351.75", "-1234.567", "0.999999")]


def _file(body: bytes, choice: int) -> None:
    converted(Resource(URL, body), choice)


def _with_part(parts: dict[str, bytes], name: str, body: bytes, choice: int) -> None:
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for each, content in (parts | {name: body}).items():
            archive.writestr(each, content)
    _file(packed.getvalue(), choice)


def _parts_of(container: str) -> Iterator[Case]:
    with ZipFile(_DOCUMENTS / container) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for name, content in parts.items():
        if name.endswith(_XML_SUFFIXES) and not any(word in name for word in _UNREAD):
            yield Case(partial(_with_part, parts, name), [content], mutate_xml)


def _number_format(body: bytes, _: int) -> None:
    for value in _VALUES:
        shown(value, body.decode(errors="replace"))


CASES = (
    Case(
        _number_format, [each.encode() for each in _FORMATS], splicing([*_FORMATS, *"0#?.,;/%[]"])
    ),
    Case(_file, files(_DOCUMENTS, "**/ledger.xls*"), splicing(["\xff\xff", "\0\0"])),
    *(case for container in _CONTAINERS for case in _parts_of(container)),
)
