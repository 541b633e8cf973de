import bz2
import gzip
import io
import lzma
import random
import re
import sys
import tarfile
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
from tests.readers.samples import convert, read_parts, replace_element, sample, zip_parts

PACKAGES = ["report.docx", "report.odt", "report.epub", "deck.pptx", "ledger.xlsx"]
PACKAGES += ["libreoffice/ledger.ods", "libreoffice/review.docx", "libreoffice/review.odt"]
PACKAGES += ["harbour.xlsx", "libreoffice/deck.odp", "libreoffice/form.odt"]
XLS = sample("libreoffice/ledger.xls")
# The record that says "encrypted" takes the place of the one after the workbook's first.
ENCRYPTED_XLS = XLS.replace(b"\xe1\0\x02\0\xb0\x04", b"\x2f\0\x02\0\x01\0", 1)
ENCRYPTED_ODT = {"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}
ENTITY = {"word/document.xml": '<!DOCTYPE a [<!ENTITY x "long">]><a b="&x;">&x;</a>'}


def tar_of(name, tar_format=tarfile.PAX_FORMAT):
    body, file = b"<html><p>A page.</p></html>" * 200, io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=tar_format) as archive:
        member = tarfile.TarInfo(name)
        member.size = len(body)
        archive.addfile(member, io.BytesIO(body))
    return file.getvalue()


def with_parts(name, parts):
    return zip_parts(read_parts(name) | parts)


BAD_FILES = {
    "locked.docx": (sample("locked.docx"), Unreadable, "is encrypted"),
    "locked.xls": (ENCRYPTED_XLS, Unreadable, "is encrypted"),
    "locked.odt": (with_parts("report.odt", ENCRYPTED_ODT), Unreadable, "is encrypted"),
    "old.docx": (sample("libreoffice/review.doc"), UnsupportedType, "is a legacy Word file"),
    "files.zip": (zip_parts({"a": "b"}), UnsupportedType, "is a zip archive"),
    "bzip2.zip": (zip_parts({"mimetype": ODT}, ZIP_BZIP2), UnsupportedType, "is a zip archive"),
    "pax.tgz": (gzip.compress(tar_of("a.html")), UnsupportedType, "is a tar archive"),
    "gnu.html": (tar_of("%PDF-1.md", tarfile.GNU_FORMAT), UnsupportedType, "is a tar archive"),
    "v7.md": (tar_of("a").replace(b"ustar", bytes(5)), UnsupportedType, "is a tar archive"),
    "a.tar.bz2": (bz2.compress(tar_of("a")), UnsupportedType, "is compressed with bzip2"),
    "a.txz": (lzma.compress(tar_of("a")), UnsupportedType, "is compressed with xz"),
    "a.gz.gz": (gzip.compress(gzip.compress(b"a")), UnsupportedType, "is compressed twice"),
    "a.deb": (b"!<arch>\n" + b"a/".ljust(58) + b"`\n2.0\n", UnsupportedType, "is an ar archive"),
    "a.cpio": (b"070701" + b"0" * 104 + b"a\0text", UnsupportedType, "is a cpio archive"),
    "noise.csv": (bytes(range(256)), UnsupportedType, "is binary data"),
    "no-parts.pptx": (zip_parts({"a": "b"}), Unreadable, "is damaged: it lacks its main part"),
    "text.docx": (b"Not found", Unreadable, "is damaged"),
    "empty.xls": (b"", Unreadable, "is damaged"),
    "bad-xml.docx": (
        with_parts("report.docx", {"word/document.xml": "<a>"}),
        Unreadable,
        "is damaged",
    ),
    "entity.docx": (with_parts("report.docx", ENTITY), Unreadable, "is damaged: .* XML entities"),
    "truncated.json": (b'{"a": [1, 2', Unreadable, "is damaged"),
    "truncated.xml": (b"<a><b>1</b>", Unreadable, "is damaged"),
    "truncated.ipynb": (b'{"cells": [', Unreadable, "is damaged"),
    "comma.ipynb": (b'{"cells": [],\n"a": [1,]}', Unreadable, "is damaged: line 2 is not valid"),
    "bad-cell.ipynb": (b'{"cells": [7]}', Unreadable, "is damaged"),
    "truncated.csv.gz": (gzip.compress(b"a,b\n" * 99)[:-12], Unreadable, "is damaged"),
    "bomb.html.gz": (gzip.compress(b" " * 21_000_000, 1), TooLarge, "is larger than 20 MB"),
    "blank.csv": (b",,\n", EmptyPage, "is empty"),
    "blank.docx": (
        replace_element("report.docx", "word/document.xml", "w:body", "<w:p/>"),
        EmptyPage,
        "is empty",
    ),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_file_raises_a_one_line_error_that_names_it(name):
    body, error, cause = BAD_FILES[name]
    with pytest.raises(error, match=f"^{re.escape(name)} {cause}[^\n]*$"):
        convert(body, name)


@pytest.mark.parametrize("name", [*PACKAGES, "libreoffice/ledger.xls"])
def test_truncated_file_is_reported_as_damaged(name):
    with pytest.raises(Unreadable, match=f"^{name} is damaged"):
        convert(sample(name)[:3000], name)


@pytest.mark.parametrize("name", PACKAGES)
def test_archive_over_the_size_limit_is_refused(name):
    with pytest.raises(TooLarge, match=r"unpacks to more than 2 MB.*--max-archive-mb"):
        convert(with_parts(name, {"filler": bytes(2_000_000)}), name, max_archive_mb=2)


def test_xml_elements_count_toward_the_size_limit():
    body = replace_element("report.docx", "word/document.xml", "w:body", "<w:p/>" * 30_000)
    with pytest.raises(TooLarge):
        convert(body, "a.docx", max_archive_mb=2)


def test_missing_extra_error_has_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "xlrd", None)
    with pytest.raises(
        MissingExtra, match=r"a\.xls is XLS, which needs .*pip install .*\[office\]"
    ):
        convert(XLS, "a.xls")


def mutate(parts, rng):
    """Change attributes and drop elements, keeping the XML well formed so that it is read."""
    parts = parts.copy()
    for name in rng.sample(sorted(parts), len(parts) // 2):
        values = [b'=""', b'="-1"', b'="0"', b'="x"', b'="999999999"']
        parts[name] = re.sub(
            rb'="[^":]{0,20}"(?![^<]*\?>)|<[^<>?]*/>',
            lambda m, values=values: (
                m[0] if rng.random() > 0.1 else rng.choice(values) * m[0].startswith(b"=")
            ),
            parts[name],
        )
    return zip_parts(parts)


@pytest.mark.parametrize("name", PACKAGES)
def test_mutated_file_gives_markdown_or_a_pulpie_error(name):
    rng, parts, successes = random.Random(4), read_parts(name), 0
    for _ in range(15):
        try:
            document = read(Resource(name, mutate(parts, rng)), ExtractOptions(max_archive_mb=5))
        except PulpieError:
            continue
        successes += document.markdown.startswith("# ")
    assert successes
