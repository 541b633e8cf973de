"""Fuzz URLs, responses, sitemaps, cookie files, lists and WARC files. No request is made."""

import gzip
import http.client
import io
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter

from pulpie_cli.core.document import Resource
from pulpie_cli.library import names
from pulpie_cli.pipeline.items import Failed
from pulpie_cli.sources.crawl.sitemaps import read_listing
from pulpie_cli.sources.lists import InputList, read_list
from pulpie_cli.sources.warc import WarcSource
from pulpie_cli.web import page_keys
from pulpie_cli.web.guard import AddressGuard, classify_address, is_ip_address
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.refresh import find_refresh_location
from pulpie_cli.web.robots import Robots
from pulpie_cli.web.transport.cookies import cookie_header, read_cookie_file
from pulpie_cli.web.transport.errors import NETWORK_ERRORS
from pulpie_cli.web.transport.responses import LimitedResponse, parse_response, read_body
from pulpie_cli.web.urls import parse_url, without_userinfo
from scripts.fuzz.checks import URL, assert_one_line
from scripts.fuzz.harness import FIXTURES, FuzzCase, read_files
from scripts.fuzz.mutations import mutate_xml, one_of, splice_mutator

_URLS = (
    b"https://user1:pw@www.Example.com:443/a/../b%20c/index.html?utm_source=x&q=1#/route",
    *(b"http://0x7f.1/", b"http://[::ffff:7f00:1]:80/con.md", b"http://2130706433/%2e%2e/a"),
    *("http://bücher.example/é".encode(), b"//example.com\\a", b"../a b", b"http://0177.0.0.1."),
)
_URL_WORDS = (
    *"/\\.:@[]%?#&=;*",
    "..",
    "%2f",
    "%2e",
    "%5c",
    "::",
    "0x",
    "xn--",
    "。",
    "０",
    "ß",
    "aux",
)
_CHARSETS = ("utf-8", "utf-16", "utf-32", "latin1", "shift_jis", "gb18030", "utf-7", "idna", "hex")
_TEXTS = [
    *(f'<meta charset="{name}">é 日本'.encode() for name in _CHARSETS),
    *("text/html; charset=koi8-r\nда".encode(name) for name in ("koi8-r", "utf-16", "cp1251")),
    b'text/html\n<meta http-equiv="refresh" content="5; url=/a">Moved',
]
_SITEMAP = b"<urlset><url><loc>https://example.com/a?b&amp;c</loc></url></urlset>"
_LIST_NAMES = (".com/robots.txt", ".com/sitemap.xml", ".com/llms.txt")
_LISTS = (
    *(_SITEMAP, gzip.compress(_SITEMAP, mtime=0), b"https://example.com/a\nhttp://localhost/b\n"),
    b"<sitemapindex><sitemap><loc><![CDATA[/more.xml]]></loc></sitemap></sitemapindex>",
    b"# Docs\n\n- [A](/a.md): about\n- [B](<https://example.com/b c>)\n",
    b"User-agent: pulpie/1\nDisallow: /d*s$\nAllow: /%7e\nCrawl-delay: 1.5\nSitemap: /s.xml\n",
)
_COOKIES = b"# Netscape\n#HttpOnly_.example.com\tTRUE\t/docs\tTRUE\t1999999999\tname\tvalue\n"
_INPUTS = b'# list\nhttps://example.com/a # why\n"caf\xe9.html",,\r\n'
_DATE = b"Thu, 29 Feb 2024 10:00:00 +0100"
_REPLIES = (
    b'200\nETag: W/"a"\nCache-Control: no-store\nVary: *\nLast-Modified: %s\n\nText' % _DATE,
    b"200\nContent-Encoding: gzip\nContent-Type: text/html\n\n" + gzip.compress(b"a", mtime=0),
    b"206\nContent-Range: bytes 0-3/4\nContent-Length: 4\n\nText",
    b"301\nLocation: //user1:pw@example.com/\nSet-Cookie: a=b; Path=/\n\n",
    *(b"429\nRetry-After: 1.5\n\n", b"503\nRetry-After: %s\nDate: %s\n\n" % (_DATE, _DATE)),
)
_WARCS = [
    b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: https://example.com/\r\n"
    b"Content-Length: %d\r\n\r\n%s\r\n\r\n" % (len(block), block)
    for block in (
        b"HTTP/1.1 200 OK\r\nContent-Encoding: deflate\r\nContent-Type: text/html\r\n\r\n<p>A",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n<p>A\r\n0\r\n\r\n",
        b"HTTP/1.1 404 Not Found\r\n\r\n",
    )
]
_UNSAFE_NAME = re.compile(r'(^|/)(\.\.?)?(/|$)|[\\:*?"<>|\x00-\x1f]|[. ](/|$)')

_OPTIONS = FetchOptions(max_html_mb=1, max_document_mb=1)
_GUARD = AddressGuard(_OPTIONS)
_FOLDER = tempfile.TemporaryDirectory()


def _check_url(body: bytes, choice: int) -> None:
    raw_url = body.decode(errors="surrogateescape")
    without_userinfo(raw_url)
    target = parse_url(raw_url, URL if choice % 2 else "")
    assert re.fullmatch("[!-~]+", target.url), "a URL that cannot be sent"
    reparsed = parse_url(target.url)
    assert reparsed.origin == target.origin, "two readings of one host"
    assert urllib3.util.parse_url(target.url).host in (target.host, f"[{target.host}]")
    _GUARD.check_host(target.host, target.port)
    assert not (is_ip_address(target.host) and classify_address(target.host)), (
        "the guard let it pass"
    )


def _check_file_names(body: bytes, _: int) -> None:
    if url := page_keys.normalize_url(body.decode(errors="surrogateescape")):
        assert page_keys.url_key(page_keys.normalize_url(url)) == page_keys.url_key(url), (
            "cleaning twice changes a URL"
        )
        for name in (
            *names.mirror_names(url),
            *names.standalone_names(url),
            names.site_folder(url),
        ):
            assert not _UNSAFE_NAME.search(name), f"{name!r} is no safe name"


def _check_charset(body: bytes, choice: int) -> None:
    header, _, rest = body.partition(b"\n")
    resource = Resource(URL, rest, header.decode("latin-1")) if choice % 2 else Resource(URL, body)
    resource.text()
    find_refresh_location(resource)


def _check_site_listings(body: bytes, _: int) -> None:
    def fetch(url: str, **_: object) -> Resource:
        return Resource(url, body if url.endswith(_LIST_NAMES) else _SITEMAP)

    site: Any = SimpleNamespace(fetch=fetch, options=_OPTIONS)
    robots = Robots(site)
    site.declared_sitemaps = robots.sitemaps
    robots.allows(URL)
    assert 0 <= robots.crawl_delay(URL) < float("inf"), "a delay that cannot be waited"
    for url in read_listing(site, ["https://example.com/"], max_pages=0).urls:
        assert_one_line(url)


def _write_input(body: bytes) -> Path:
    path = Path(_FOLDER.name, "input")
    path.write_bytes(body)
    return path


def _check_cookie_file(body: bytes, _: int) -> None:
    cookie_header(read_cookie_file(_write_input(body)), URL)


def _check_input_list(body: bytes, _: int) -> None:
    assert all(read_list(InputList(_write_input(body))))


def _check_response(body: bytes, _: int) -> None:
    source: Any = SimpleNamespace(makefile=lambda _: io.BytesIO(b"HTTP/1.1 " + body))
    # The transport translates these errors outside the method under test.
    with suppress(*NETWORK_ERRORS):
        raw_response = http.client.HTTPResponse(source)
        raw_response.begin()
        response = urllib3.HTTPResponse(
            raw_response,
            urllib3.HTTPHeaderDict(raw_response.getheaders()),
            raw_response.status,
            preload_content=False,
            original_response=raw_response,
        )
        built = HTTPAdapter().build_response(requests.Request("GET", URL).prepare(), response)
        reply = parse_response(LimitedResponse(built, lambda raw: read_body(raw, URL, _OPTIONS)))
        assert reply.retry_after is None or reply.retry_after >= 0


def _check_warc(body: bytes, choice: int) -> None:
    packed = gzip.compress(body) if choice % 2 else body
    for record in WarcSource("a.warc", lambda: io.BytesIO(packed), 100_000).items():
        if isinstance(record, Failed):
            assert_one_line(record.error)


_mutate_url = splice_mutator(_URL_WORDS, _URLS)
_mutate_headers = splice_mutator(
    ["\r\n", ": ", ", ", "gzip", "br", "chunked", "GMT", "=", "-"], _REPLIES
)
CASES = (
    FuzzCase(_check_url, _URLS, _mutate_url),
    FuzzCase(_check_file_names, _URLS, _mutate_url),
    FuzzCase(
        _check_charset,
        _TEXTS + read_files(FIXTURES, "cases/*charset*.html"),
        splice_mutator(_CHARSETS, _TEXTS),
    ),
    FuzzCase(
        _check_site_listings,
        _LISTS,
        one_of(_mutate_url, splice_mutator(_URL_WORDS, _LISTS), mutate_xml),
    ),
    FuzzCase(_check_cookie_file, [_COOKIES], splice_mutator(["\t"])),
    FuzzCase(
        _check_input_list, [_INPUTS, gzip.compress(_INPUTS, mtime=0)], splice_mutator([*"#,;\"'<>"])
    ),
    FuzzCase(_check_response, _REPLIES, _mutate_headers),
    FuzzCase(_check_warc, _WARCS, one_of(_mutate_headers, splice_mutator(_URL_WORDS, _WARCS))),
)
