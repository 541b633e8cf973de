import gzip
import subprocess
import sys

import pytest

from pulpie_cli import get
from pulpie_cli.core.document import Resource
from pulpie_cli.readers.detection import signatures
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import names_document
from tests.documents.files import sample, zipped
from tests.loopback import Reply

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
def test_a_container_is_told_by_what_it_holds(name):
    resource = Resource("https://example.com/a.pdf", sample(name), "text/html")
    assert media_type(resource) == SAMPLES[name]


ATOM = b'<?xml version="1.0"?><!-- x --><feed xmlns="http://www.w3.org/2005/Atom">'
JSON_FEED = b'{"version": "https:\\/\\/jsonfeed.org\\/version\\/1.1"}'
TYPES = {
    "the header is believed": (b"plain", "Text/HTML; charset=x", "a", "text/html"),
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
    "XML about other feeds": (b"<feed><hay/></feed>", "text/xml", "a", "application/xml"),
    "a JSON Feed": (JSON_FEED, "application/json", "a", "application/feed+json"),
    "JSON sent as a page": (b'{"a": "<b>x</b>"}', "text/html", "a", "application/json"),
    "a kind of JSON": (b"1", "application/ld+json", "a", "application/json"),
    "XHTML sent as XML": (b'<?xml version="1.0"?><html>', "text/xml", "a", "text/html"),
    "raw source": (b"x = 1", "text/plain", "a.py", "text/x-python"),
    "a page about source": (b"<div>x = 1</div>", "text/html", "a.py", "text/html"),
    "TypeScript sent as video": (b"let a", "video/mp2t", "a.ts", "text/x-typescript"),
    "CSV sent as Excel": (b"a,b", "application/vnd.ms-excel", "a.csv", "text/csv"),
    "tabs named Excel": (b"a\tb\n1\t2\n3\t4\n", "", "a.xls", "text/csv"),
    "rows from a script": (b"a;b\n1;2\n3;4\n", "text/html", "export.php", "text/csv"),
    "a feed from a script": (b'<rss version="2.0">', "", "feed.php", "application/rss+xml"),
    "the script itself": (b"<?php echo 1;", "text/plain", "feed.php", "text/x-php"),
    "a fragment with a namespace": (b'<main xmlns="a">', "text/html", "a", "text/html"),
    "a drawing": (b"<svg></svg>", "", "a.svg", "application/xml"),
    "HTML named Excel": (b"<table><tr>", "", "a.xls", "text/html"),
    "rows with no name": (b'a,b\n1,"2,5"\n3,4\n', "", "", "text/csv"),
    "prose with commas": (b"Well, a\nand, b\nso, c\n", "", "", "text/plain"),
    "any other archive": (zipped({"a": "b"}), "", "a.zip", "application/zip"),
}


@pytest.mark.parametrize("case", TYPES)
def test_the_bytes_correct_the_header_and_the_name(case):
    body, content_type, name, expected = TYPES[case]
    assert media_type(Resource(f"https://example.com/{name}", body, content_type)) == expected


def test_names_that_a_crawl_takes_for_documents():
    documents = ["/a.PDF", "/a/b.docx", "/a.csv.gz", "/a.py"]
    others = ["/", "/a.html", "/a.md", "/a.php", "/a.png", "/a.tar.gz", "/docs/dockerfile"]
    assert list(filter(names_document, documents + others)) == documents


def test_a_gzip_file_is_read_as_what_it_holds(site, tmp_path):
    body = gzip.compress(b"a,b\n1,2\n")
    (tmp_path / "a.csv.gz").write_bytes(body)
    site.pages["/a.csv.gz"] = Reply(body, content_type="application/gzip")
    for source in (tmp_path / "a.csv.gz", site.url("/a.csv.gz")):
        assert get(source).markdown == "# a.csv.gz\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n"


def test_a_web_page_imports_no_reader_of_documents(tmp_path):
    (tmp_path / "a.html").write_text("<p>Text.</p>")
    code = "import sys, pulpie_cli; pulpie_cli.get('a.html'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "pulpie_cli.readers.html" in loaded
    assert not {f"pulpie_cli.readers.{x}" for x in ("common.archive", "office", "sheets")} & {
        *loaded
    }
