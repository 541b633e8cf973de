"""Fuzz CSV, JSON, XML, notebooks, source text and feeds, and the detection of their type."""

import gzip
from functools import partial

from pulpie_cli.core.document import Resource
from pulpie_cli.readers.detection.compression import decompress_if_gzip
from pulpie_cli.web.options import FetchOptions
from scripts.fuzz.checks import URL, check_conversion
from scripts.fuzz.harness import FIXTURES, FuzzCase, read_files
from scripts.fuzz.mutations import mutate_json, mutate_xml, one_of, splice_mutator

_CSV = [b'Tides\n\nport,height,note\nA,1.5,"say ""hi""\nagain"\nB,,|\n', b"sep=;\na;b\n1,5;2\n"]
_JSON = [b'{"a":[1,2.0,{"b":"\\u00e9\\ud83d\\ude00"}],"c":null}', b'{"a": 1}\n{"a": 2}\n']
_XML = b'<?xml version="1.0"?><!--c--><a xmlns="u"><b c="d">e &amp; <![CDATA[f]]></b><g/></a>'
_NOTEBOOK = b"""{"cells": [
  {"cell_type": "markdown", "source": ["# Tides\\n", "![a](attachment:a)\\n\\nB\\n==="]},
  {"cell_type": "heading", "level": 2, "source": "Old"}, {"cell_type": "raw", "source": "r"},
  {"cell_type": "code", "source": "%%bash\\nls", "outputs": [{"text": ["1%\\r100%\\n"]},
    {"ename": "E", "evalue": "v"}, {"data": {"text/latex": "$x$"}},
    {"data": {"text/html": "<table><tr><th>a<tr><td>1</table>", "text/plain": "a 1"}}]}],
  "metadata": {"title": "T", "authors": [{"name": "user1"}], "language_info": {"name": "R"}},
  "nbformat": 4}"""
_RSS = b"""<rss version="2.0" xmlns:c="http://purl.org/rss/1.0/modules/content/"><channel>
  <title>T</title><link>https://example.com/</link><description>D</description>
  <language>en</language><item><title>A</title><link>/a</link><guid isPermaLink="true">/a</guid>
  <author>user1</author><pubDate>Thu, 29 Feb 2024 10:00:00 GMT</pubDate><category>C</category>
  <enclosure url="/a.mp3" type="audio/mpeg" length="1"/>
  <c:encoded>&lt;h1&gt;H&lt;/h1&gt;&lt;a href="b"&gt;B</c:encoded></item></channel></rss>"""
_ATOM = b"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/b/"><title type="html">T</title>
  <entry><title>A</title><link rel="alternate" href="a"/><updated>2024-02-29T10:00:00Z</updated>
  <author><name>user1</name></author><summary type="text">S</summary><content type="xhtml">
  <div xmlns="http://www.w3.org/1999/xhtml"><p>P</p></div></content></entry></feed>"""
_JSON_FEED = b"""{"version": "https://jsonfeed.org/version/1.1", "title": "T", "language": "en",
  "home_page_url": "/", "items": [{"id": 1, "url": "/a", "title": "A", "content_html": "<p>P",
  "date_published": "2024-02-29T10:00:00Z", "authors": [{"name": "user1"}]},
  {"content_text": "See https://example.com/.", "attachments": [{"url": "/a.mp3"}]}]}"""
_SOURCES = read_files(FIXTURES, "documents/sources/*.py") + read_files(FIXTURES, "**/make.sh")
_SEEDS = [*_CSV, *_JSON, _XML, _NOTEBOOK, _RSS, _ATOM, _JSON_FEED, *_SOURCES]

_WORDS = (*',;\t|"\n[]{}<>:\\', "\r\n", "```", "\\u001b", "\\ud800", "&#27;", "<!DOCTYPE a [", "]>")
_SUFFIXES = ("", ".csv", ".json", ".xml", ".ipynb", ".py", ".php", ".md", ".xls", ".docx", ".rss")
_HEADERS = (
    "",
    "text/plain",
    "text/html",
    "application/json",
    "text/csv; charset=utf-16",
    "a/b+xml",
)
_FETCH = FetchOptions(max_html_mb=1, max_document_mb=1)

_splice = splice_mutator(_WORDS, _SEEDS)


def _check_with_suffix(suffix: str, body: bytes, choice: int) -> None:
    check_conversion(Resource(URL + suffix, body), choice)


def _check_mislabelled(body: bytes, choice: int) -> None:
    url, header = URL + _SUFFIXES[choice % len(_SUFFIXES)], _HEADERS[choice % len(_HEADERS)]
    check_conversion(decompress_if_gzip(Resource(url, body, header), _FETCH), choice)


CASES = (
    FuzzCase(
        _check_mislabelled, [*_SEEDS, gzip.compress(_XML, mtime=0), "a,é".encode("utf-16")], _splice
    ),
    FuzzCase(partial(_check_with_suffix, ".csv"), _CSV, _splice),
    FuzzCase(
        partial(_check_with_suffix, ".json"), [*_JSON, _JSON_FEED], one_of(_splice, mutate_json)
    ),
    FuzzCase(
        partial(_check_with_suffix, ".ipynb"),
        [_NOTEBOOK],
        one_of(_splice, mutate_json, mutate_json),
    ),
    FuzzCase(partial(_check_with_suffix, ".xml"), [_XML, _RSS, _ATOM], one_of(_splice, mutate_xml)),
    FuzzCase(partial(_check_with_suffix, ".py"), _SOURCES, _splice),
)
