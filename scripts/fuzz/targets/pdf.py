"""Fuzz PDFs, mostly their content streams, which reach the layout code and not just PDFium."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from random import Random

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.pdf.convert import convert_pdf
from pulpie_cli.readers.postprocess import postprocess
from scripts.fuzz.checks import URL, check_conversion
from scripts.fuzz.harness import FIXTURES, FuzzCase, read_files
from scripts.fuzz.mutations import one_of, splice_mutator

_FONTS = {"R": "Helvetica", "B": "Helvetica-Bold", "I": "Helvetica-Oblique", "M": "Courier"}
_TEXTS = (
    *("the river runs past the mill and under", "the old bridge to the estu-", "ary.", "Tides"),
    *("1", "2", "1.", "2.1", "a\\)", "\\225", "-", "*", "iv", "1,200", "    x = 1", " ", "\\033"),
    *("https://example.com/", "Table 1: Heights", "Contents . . . . . 3", "\\255", "\\264e"),
)
_OPERATORS = ("\nq ", "\nQ ", " 0 1 -1 0 600 0 cm ", " 3 Tr ", " 9 Tc ", " 0 Tz ", " 4 Ts ", " f ")
_STREAM = re.compile(rb"stream\r?\n(.*?)endstream", re.DOTALL)
_NUMBER = re.compile(rb"(?<=\s)-?\d+(?:\.\d+)?(?=\s)")
_PAGE_BREAK = b"\n%page\n"
_MAX_PAGES = 6


def _add_drawing(body: bytes, random: Random) -> bytes:
    """Add a rule, a box, a page break, or rows and columns of text."""
    x, y = random.choice((72, 90, 200, 320, random.randint(-50, 650))), random.randrange(0, 800, 6)
    if random.randrange(4):
        font, size = random.choice("RRRBIM"), random.choice((10, 10, 10, 7, 14, 20, 0.01, 0, -10))
        rows, columns, step = random.choice((1, 3, 8)), random.choice((1, 1, 2, 4)), 120
        new = "".join(
            f"BT /{font} {size} Tf {x + column * step} {y - row * 12} Td "
            f"({random.choice(_TEXTS)}) Tj ET\n"
            for row in range(rows)
            for column in range(columns)
        ).encode()
    else:
        shapes = (f"{x} {y} m {x + 360} {y} l S", f"{x} {y} m {x} {y - 96} l S")
        boxes = " ".join(f"{x + i % 3 * 120} {y - i // 3 * 12} 120 12 re S" for i in range(9))
        new = random.choice((*map(str.encode, (*shapes, boxes)), _PAGE_BREAK))
    offset = body.find(b"ET\n", random.randint(0, len(body)))
    offset = len(body) if offset < 0 else offset + len(b"ET\n")
    return body[:offset] + new + b"\n" + body[offset:]


def _shift_number(body: bytes, random: Random) -> bytes:
    number = _NUMBER.search(body, random.randint(0, len(body)))
    if not number:
        return body
    moved = float(number[0]) * random.choice((1, 1, 1, 0, -1, 2, 1000)) + random.gauss(0, 8)
    return body[: number.start()] + b"%.2f" % moved + body[number.end() :]


def _build_pdf(content: bytes) -> bytes:
    """Wrap content streams in a PDF. It has no xref table, which PDFium rebuilds."""
    pages = content.split(_PAGE_BREAK)[:_MAX_PAGES]
    fonts = "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>"
        for key, name in _FONTS.items()
    )
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Outlines<</First 4 0 R>>>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 600 800]>>",
        "<</Title(Tides)/Author(user1)/CreationDate(D:20240229)>>",
        "<</Title(Tides)/Dest[5 0 R/XYZ 0 700 0]>>",
    ]
    for page in pages:
        objects += (
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<<{fonts}>>>>"
            "/Annots[<</Subtype/Link/Rect[72 600 300 640]/A<</S/URI/URI(https://example.com)>>>>]"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}>>stream\n{page.decode('latin-1')}\nendstream",
        )
    body = "".join(
        f"{number} 0 obj\n{pdf_object}\nendobj\n" for number, pdf_object in enumerate(objects, 1)
    )
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R>>\n%%EOF".encode("latin-1")


def _read_in_process(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    """Read a PDF in this process, where atheris can see it, and not in a worker."""
    return postprocess(convert_pdf(resource, options), resource, options, include)


def _check_file(body: bytes, choice: int) -> None:
    check_conversion(Resource(URL, body), choice, _read_in_process)


def _check_content_stream(body: bytes, choice: int) -> None:
    _check_file(_build_pdf(body), choice)


def _check_with_stream(before: bytes, after: bytes, body: bytes, choice: int) -> None:
    _check_file(before + zlib.compress(body) + b"\n" + after, choice)


def _first_page_case(file: bytes) -> Iterator[FuzzCase]:
    for stream in _STREAM.finditer(file):
        with suppress(zlib.error):
            if b" Tf" in (content := zlib.decompress(stream[1])):
                check = partial(_check_with_stream, file[: stream.start(1)], file[stream.end(1) :])
                yield FuzzCase(check, [content], one_of(_shift_number, _splice))
                return


def _seed(number: int) -> bytes:
    body, random = b"", Random(number)
    for _ in range(2 + number):
        body = _add_drawing(body, random)
    return body


_splice = splice_mutator(_OPERATORS)
CASES = (
    FuzzCase(
        _check_content_stream,
        [_seed(n) for n in range(12)],
        one_of(_add_drawing, _add_drawing, _shift_number, _splice),
    ),
    FuzzCase(
        _check_file,
        [_build_pdf(_seed(3))],
        splice_mutator(["/Rotate 90", "/Next 4 0 R", "/UserUnit 0", "\\376"]),
    ),
    *(case for file in read_files(FIXTURES, "pdf/*.pdf") for case in _first_page_case(file)),
)
