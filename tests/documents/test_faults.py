import gzip
import random
import re
import sys
from zipfile import ZIP_BZIP2

import pytest

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import (
    EmptyPage,
    MissingExtra,
    PulpieError,
    TooLarge,
    Unreadable,
    UnsupportedType,
)
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.detection.signatures import ODT
from pulpie_cli.readers.registry import read
from tests.documents.files import page_of, parts_of, sample, with_inside, zipped

PACKAGES = ["report.docx", "report.odt", "report.epub", "deck.pptx", "ledger.xlsx"]
PACKAGES += ["libreoffice/ledger.ods", "libreoffice/review.docx", "libreoffice/review.odt"]
XLS = sample("libreoffice/ledger.xls")
# The record that says "encrypted" takes the place of the one after the workbook's first.
LOCKED_XLS = XLS.replace(b"\xe1\0\x02\0\xb0\x04", b"\x2f\0\x02\0\x01\0", 1)
LOCKED_ODT = {"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}
ENTITY = {"word/document.xml": '<!DOCTYPE a [<!ENTITY x "long">]><a b="&x;">&x;</a>'}


def changed(name, parts):
    return zipped(parts_of(name) | parts)


FAULTS = {
    "locked.docx": (sample("locked.docx"), Unreadable, "is encrypted"),
    "locked.xls": (LOCKED_XLS, Unreadable, "is encrypted"),
    "locked.odt": (changed("report.odt", LOCKED_ODT), Unreadable, "is encrypted"),
    "old.docx": (sample("libreoffice/review.doc"), UnsupportedType, "is a legacy Word file"),
    "files.zip": (zipped({"a": "b"}), UnsupportedType, "is a zip archive"),
    "bzip2.zip": (zipped({"mimetype": ODT}, ZIP_BZIP2), UnsupportedType, "is a zip archive"),
    "noise.csv": (bytes(range(256)), UnsupportedType, "is binary data"),
    "hollow.pptx": (zipped({"a": "b"}), Unreadable, "is damaged: it lacks its main part"),
    "text.docx": (b"Not found", Unreadable, "is damaged"),
    "nothing.xls": (b"", Unreadable, "is damaged"),
    "torn.docx": (changed("report.docx", {"word/document.xml": "<a>"}), Unreadable, "is damaged"),
    "entity.docx": (changed("report.docx", ENTITY), Unreadable, "is damaged: .* XML entities"),
    "cut.json": (b'{"a": [1, 2', Unreadable, "is damaged"),
    "cut.xml": (b"<a><b>1</b>", Unreadable, "is damaged"),
    "cut.ipynb": (b'{"cells": [', Unreadable, "is damaged"),
    "odd.ipynb": (b'{"cells": [7]}', Unreadable, "is damaged"),
    "cut.csv.gz": (gzip.compress(b"a,b\n" * 99)[:-12], Unreadable, "is damaged"),
    "bomb.html.gz": (gzip.compress(b" " * 21_000_000, 1), TooLarge, "is larger than 20 MB"),
    "blank.csv": (b",,\n", EmptyPage, "is empty"),
    "blank.docx": (
        with_inside("report.docx", "word/document.xml", "w:body", "<w:p/>"),
        EmptyPage,
        "is empty",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_one_line_that_names_the_file(name):
    body, error, cause = FAULTS[name]
    with pytest.raises(error, match=f"^{re.escape(name)} {cause}[^\n]*$"):
        page_of(body, name)


@pytest.mark.parametrize("name", [*PACKAGES, "libreoffice/ledger.xls"])
def test_a_download_that_was_cut_short(name):
    with pytest.raises(Unreadable, match=f"^{name} is damaged"):
        page_of(sample(name)[:3000], name)


@pytest.mark.parametrize("name", PACKAGES)
def test_an_archive_is_bounded(name):
    with pytest.raises(TooLarge, match=r"unpacks to more than 2 MB.*--max-archive-mb"):
        page_of(changed(name, {"filler": bytes(2_000_000)}), name, max_archive_mb=2)


def test_elements_count_for_the_memory_that_they_take():
    body = with_inside("report.docx", "word/document.xml", "w:body", "<w:p/>" * 30_000)
    with pytest.raises(TooLarge):
        page_of(body, "a.docx", max_archive_mb=2)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "xlrd", None)
    with pytest.raises(
        MissingExtra, match=r"a\.xls is XLS, which needs .*pip install .*\[office\]"
    ):
        page_of(XLS, "a.xls")


def mutated(parts, chance):
    """Still well-formed, so that the change reaches the reader and not only the parser."""
    parts = parts.copy()
    for name in chance.sample(sorted(parts), len(parts) // 2):
        values = [b'=""', b'="-1"', b'="0"', b'="x"', b'="999999999"']
        parts[name] = re.sub(
            rb'="[^":]{0,20}"(?![^<]*\?>)|<[^<>?]*/>',
            lambda m, values=values: (
                m[0] if chance.random() > 0.1 else chance.choice(values) * m[0].startswith(b"=")
            ),
            parts[name],
        )
    return zipped(parts)


@pytest.mark.parametrize("name", PACKAGES)
def test_a_mutated_file_gives_markdown_or_an_error_of_ours(name):
    chance, parts, read_whole = random.Random(4), parts_of(name), 0
    for _ in range(15):
        try:
            document = read(
                Resource(name, mutated(parts, chance)), ExtractOptions(max_archive_mb=5)
            )
        except PulpieError:
            continue
        read_whole += document.markdown.startswith("# ")
    assert read_whole
