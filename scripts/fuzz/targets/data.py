"""CSV, JSON, XML, notebooks, source text and feeds, and how their type is found."""

import gzip
from functools import partial

from pulpie_cli.core.document import Resource
from pulpie_cli.readers.detection.compressed import unpacked
from pulpie_cli.web.options import FetchOptions
from scripts.fuzz.checks import URL, converted
from scripts.fuzz.mutations import either, mutate_json, mutate_xml, splicing
from scripts.fuzz.target import FIXTURES, Case, files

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
_SOURCES = files(FIXTURES, "documents/sources/*.py") + files(FIXTURES, "**/make.sh")
_ALL = [*_CSV, *_JSON, _XML, _NOTEBOOK, _RSS, _ATOM, _JSON_FEED, *_SOURCES]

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

_splice = splicing(_WORDS, _ALL)


def _named(suffix: str, body: bytes, choice: int) -> None:
    converted(Resource(URL + suffix, body), choice)


def _mislabelled(body: bytes, choice: int) -> None:
    url, header = URL + _SUFFIXES[choice % len(_SUFFIXES)], _HEADERS[choice % len(_HEADERS)]
    converted(unpacked(Resource(url, body, header), _FETCH), choice)


CASES = (
    Case(_mislabelled, [*_ALL, gzip.compress(_XML, mtime=0), "a,é".encode("utf-16")], _splice),
    Case(partial(_named, ".csv"), _CSV, _splice),
    Case(partial(_named, ".json"), [*_JSON, _JSON_FEED], either(_splice, mutate_json)),
    Case(partial(_named, ".ipynb"), [_NOTEBOOK], either(_splice, mutate_json, mutate_json)),
    Case(partial(_named, ".xml"), [_XML, _RSS, _ATOM], either(_splice, mutate_xml)),
    Case(partial(_named, ".py"), _SOURCES, _splice),
)
