import gzip
import subprocess
import sys

import pytest

from pulpie_cli import get
from pulpie_cli.core.document import Resource
from pulpie_cli.readers.detection import signatures
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import is_document_path
from tests.loopback import Reply
from tests.readers.samples import sample, zip_parts

SAMPLES = {
    "report.docx": signatures.DOCX,
    "report.odt": signatures.ODT,
    "report.epub": signatures.EPUB,
    "deck.pptx": signatures.PPTX,
    "ledger.xlsx": signatures.XLSX,
    "locked.docx": signatures.ENCRYPTED,
    "libreoffice/ledger.xls": signatures.XLS,
    "libreoffice/ledger.ods": signatures.ODS,
    "libreoffice/review.doc": signatures.DOC,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_container_type_is_detected_from_its_contents(name):
    resource = Resource("https://example.com/a.pdf", sample(name), "text/html")
    assert media_type(resource) == SAMPLES[name]


ATOM = b'<?xml version="1.0"?><!-- x --><feed xmlns="http://www.w3.org/2005/Atom">'
JSON_FEED = b'{"version": "https:\\/\\/jsonfeed.org\\/version\\/1.1"}'
TYPE_CASES = {
    "the header decides by default": (b"plain", "Text/HTML; charset=x", "a", "text/html"),
    "a signature beats the header": (b"%PDF-1.7", "text/html", "a.html", "application/pdf"),
    "a whole page sent as text": (b"<!-- x -->\n<!DOCTYPE html>", "text/plain", "a", "text/html"),
    "a text file that starts with a page": (b"<html>", "text/plain", "a.txt", "text/plain"),
    "Markdown that starts with a tag": (b"<p align=center>", "", "README.md", "text/markdown"),
    "Markdown sent as bytes": (b"# A", "application/octet-stream", "a.md", "text/markdown"),
    "a fragment": (b" <p>a</p>", "", "", "text/html"),
    "a fragment that starts with text": (b"Hello <b>you</b><p>a</p>", "", "", "text/html"),
    "a page in UTF-16": ("<html>".encode("utf-16"), "", "", "text/html"),
    "prose": (b"a < b", "", "", "text/plain"),
    "Markdown with a tag in it": (b"# A\n\nUse <b>this</b>.", "", "", "text/plain"),
    "binary under a page's name": (
        bytes(range(256)),
        "text/html",
        "a.html",
        "application/octet-stream",
    ),
    "binary": (b"\x00\x01\x02\xff", "", "", "application/octet-stream"),
    "PDF after white space": (b"\r\n%PDF-1.4", "text/plain", "a", "application/pdf"),
    "a login page for a PDF": (b"<!doctype html>", "application/pdf", "a.pdf", "text/html"),
    "WebP": (b"RIFF\n\0\0\0WEBP", "image/png", "a.png", "image/webp"),
    "MP3": (b"ID3\x04\0", "", "", "audio/mpeg"),
    "RSS sent as a page": (b'<rss version="2.0">', "text/html", "a", "application/rss+xml"),
    "Atom sent as XML": (ATOM, "text/xml", "a.xml", "application/atom+xml"),
    "a feed element that is not Atom": (b"<feed><hay/></feed>", "text/xml", "a", "application/xml"),
    "a JSON Feed": (JSON_FEED, "application/json", "a", "application/feed+json"),
    "JSON sent as a page": (b'{"a": "<b>x</b>"}', "text/html", "a", "application/json"),
    "a +json type": (b"1", "application/ld+json", "a", "application/json"),
    "XHTML sent as XML": (b'<?xml version="1.0"?><html>', "text/xml", "a", "text/html"),
    "raw source": (b"x = 1", "text/plain", "a.py", "text/x-python"),
    "a page about source": (b"<div>x = 1</div>", "text/html", "a.py", "text/html"),
    "TypeScript sent as video": (b"let a", "video/mp2t", "a.ts", "text/x-typescript"),
    "CSV sent as Excel": (b"a,b", "application/vnd.ms-excel", "a.csv", "text/csv"),
    "TSV named as Excel": (b"a\tb\n1\t2\n3\t4\n", "", "a.xls", "text/csv"),
    "CSV from a script": (b"a;b\n1;2\n3;4\n", "text/html", "export.php", "text/csv"),
    "a feed from a script": (b'<rss version="2.0">', "", "feed.php", "application/rss+xml"),
    "the script itself": (b"<?php echo 1;", "text/plain", "feed.php", "text/x-php"),
    "a fragment with a namespace": (b'<main xmlns="a">', "text/html", "a", "text/html"),
    "SVG": (b"<svg></svg>", "", "a.svg", "application/xml"),
    "HTML named as Excel": (b"<table><tr>", "", "a.xls", "text/html"),
    "CSV with no name": (b'a,b\n1,"2,5"\n3,4\n', "", "", "text/csv"),
    "prose with commas": (b"Well, a\nand, b\nso, c\n", "", "", "text/plain"),
    "any other archive": (zip_parts({"a": "b"}), "", "a.zip", "application/zip"),
}


@pytest.mark.parametrize("case", TYPE_CASES)
def test_type_is_detected_from_bytes_header_and_name(case):
    body, content_type, name, expected = TYPE_CASES[case]
    assert media_type(Resource(f"https://example.com/{name}", body, content_type)) == expected


def test_document_paths_are_recognized_by_suffix():
    documents = ["/a.PDF", "/a/b.docx", "/a.csv.gz", "/a.py"]
    others = ["/", "/a.html", "/a.md", "/a.php", "/a.png", "/a.tar.gz", "/docs/dockerfile"]
    assert list(filter(is_document_path, documents + others)) == documents


def test_gzip_file_is_decompressed_and_read(site, tmp_path):
    body = gzip.compress(b"a,b\n1,2\n")
    (tmp_path / "a.csv.gz").write_bytes(body)
    site.pages["/a.csv.gz"] = Reply(body, content_type="application/gzip")
    for source in (tmp_path / "a.csv.gz", site.url("/a.csv.gz")):
        assert get(source).markdown == "# a.csv.gz\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n"


def test_reading_html_imports_no_document_reader(tmp_path):
    (tmp_path / "a.html").write_text("<p>Text.</p>")
    code = "import sys, pulpie_cli; pulpie_cli.get('a.html'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "pulpie_cli.readers.html" in loaded
    assert not {f"pulpie_cli.readers.{x}" for x in ("common.archive", "office", "sheets")} & {
        *loaded
    }
