"""Converting many inputs: lists, folders and WARC files."""

import gzip
import io
import json
import random
import re
import subprocess
import sys
import threading
import time
from functools import partial

import pytest

from pulpie_cli import BulkOptions, Content, Failed, FetchOptions, InputList, Page, get_many
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.convert import convert_all
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.inputs import count_items, make_item
from pulpie_cli.sources.lists import read_list
from pulpie_cli.sources.warc import WarcSource
from tests.bulk.corpus import article, response, warc, warc_of
from tests.loopback import Site, page

ENTRIES = ["https://example.com/a?x=1,2#top", "café #1.html"]
PLAIN = "\n".join(ENTRIES) + "\n"
LISTS = {
    "plain": PLAIN.encode(),
    "no final newline": PLAIN.strip().encode(),
    "CRLF and a BOM": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": PLAIN.replace("\n", "\r").encode(),
    "UTF-16, as PowerShell writes": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": PLAIN.encode("cp1252"),
    "gzip": gzip.compress(PLAIN.encode()),
    "comments": f"# mine\n\n{ENTRIES[0]}  # the first\n  # more\n{ENTRIES[1]}\n".encode(),
    "padding": f"  {ENTRIES[0]}\t\n\u00a0{ENTRIES[1]}\u200b\n".encode(),
    "a spreadsheet's column": f'"{ENTRIES[0]}",,\n,,\n{ENTRIES[1]};;\n'.encode(),
}


@pytest.mark.parametrize("case", LISTS)
def test_a_list_is_read_in_any_encoding_and_layout(tmp_path, case):
    (tmp_path / "list").write_bytes(LISTS[case])
    assert list(read_list(InputList(tmp_path / "list"))) == ENTRIES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read the list"),
        (PLAIN.encode("utf-16-le"), "Save the list as UTF-8"),
        (b"# nothing yet\n", "is empty"),
        (b"x" * 100_000, "Line 1 of"),
        (gzip.compress(PLAIN.encode())[:20], "damaged"),
    ],
)
def test_an_unreadable_list_is_reported(tmp_path, content, message):
    if content:
        (tmp_path / "list").write_bytes(content)
    (failed,) = get_many([InputList(tmp_path / "list")])
    assert message in failed.error


def test_a_list_on_standard_input_continues_after_a_failure(pulpie, site, tmp_path):
    site.pages["/a"] = article(1)
    (tmp_path / "b.html").write_text(article(2))
    listed = [site.url("/a"), site.url("/gone"), "b.html"]
    result = pulpie("get", "--json", "-i", "-", stdin="\n".join(listed))
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["input"], row.get("title")) for row in rows] == [
        *zip(listed, ["Page 1", None, "Page 2"], strict=True)
    ]
    assert (result.returncode, result.stderr.splitlines()[-1]) == (2, "2 converted, 1 failed")


def test_a_folder_gives_its_pages_in_order_and_nothing_outside_it(tmp_path):
    folder = tmp_path / "site"
    for name in ("b.html", "a.html", "sub/c d.html", ".git/d.html", "~$e.docx", "../secret.html"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(article(name))
    (folder / "font.bin").write_bytes(bytes(range(256)))
    (folder / "link.html").symlink_to(tmp_path / "secret.html")
    (folder / "up").symlink_to(tmp_path)
    results = list(get_many([folder], url="https://example.com/docs"))
    assert [getattr(result, "source", "skipped") for result in results] == [
        "https://example.com/docs/a.html",
        "https://example.com/docs/b.html",
        "skipped",
        "skipped",
        "https://example.com/docs/sub/c%20d.html",
    ]
    assert not any(isinstance(result, Failed) for result in results)
    assert count_items([folder]) == len(results)


ARCHIVES = {
    "a.warc": warc_of([1, 2], gzip=False),
    "by-record.warc.gz": warc_of([1, 2]),
    "whole.warc.gz": gzip.compress(warc_of([1, 2], gzip=False)),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_gives_each_page_under_its_url(tmp_path, name):
    (path := tmp_path / name).write_bytes(ARCHIVES[name])
    assert [(result.input, result.source, result.title) for result in get_many([path])] == [
        (f"{path}#{number}", f"https://example.com/{number}", f"Page {number}") for number in (1, 2)
    ]


def test_archived_responses_are_decoded_by_their_http_headers(tmp_path):
    html, url = article("é").encode("cp1252"), "https://example.com/"
    compressed = gzip.compress(html)
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(compressed), compressed)
    latin = {"Content_Type": "text/html; charset=windows-1252", "Content_Encoding": "gzip"}
    responses = [
        response(url, chunked, Transfer_Encoding="chunked", **latin),
        response(url, html, **latin),
        response(url, "Gone", "404 Not Found"),
        response(url, bytes(range(256)), Content_Type="font/woff2"),
        response(url, gzip.compress(b" " * 3_000_000), Content_Encoding="gzip"),
    ]
    (path := tmp_path / "a.warc.gz").write_bytes(warc(responses))
    limits = FetchOptions(max_html_mb=1, max_document_mb=1)
    as_sent, as_decoded, gone, font, bomb = get_many([path], fetch=limits)
    assert as_sent.title == as_decoded.title == "Page é"
    assert (gone.reason, font.status) == (f"{url} answered 404.", "skipped")
    assert "larger than 1 MB" in bomb.error


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_truncated_archive_never_gives_a_partial_page(tmp_path, name):
    (path := tmp_path / name).write_bytes(ARCHIVES[name])
    whole = list(get_many([path]))
    path.write_bytes(ARCHIVES[name][:-200])
    *pages, failed = get_many([path])
    assert pages == whole[: len(pages)]
    assert f"{path} is cut short" in failed.error


def test_truncation_anywhere_inside_a_record_is_reported():
    archive = ARCHIVES["a.warc"]
    between_records = re.compile(rb"(\r?\n){0,2}(WARC/1|\Z)")
    for end in range(len(b"WARC"), len(archive)):
        if not between_records.match(archive, end):
            *_, last = WarcSource(
                "a.warc", partial(io.BytesIO, archive[:end]), len(archive)
            ).items()
            assert "Copy or download it again" in last.error, archive[:end]


def test_a_sites_assets_are_skipped_unless_named(tmp_path):
    assets = {"a.css": "text/css", "a.js": "application/javascript", "a.svg": "image/svg+xml"}
    responses = [
        response(f"https://example.com/{name}", "<a/>", Content_Type=content_type)
        for name, content_type in assets.items()
    ]
    (tmp_path / "all.warc.gz").write_bytes(warc(responses))
    for name in assets:
        (tmp_path / name).write_text("<a/>")
    assert [result.status for result in get_many([tmp_path])] == ["skipped"] * 6
    assert [result.title for result in get_many([tmp_path / "a.js"])] == ["a.js"]


def test_a_record_marked_as_truncated_has_a_warning(tmp_path):
    marked = b"WARC-Type: response\r\nWARC-Truncated: length"
    (path := tmp_path / "a.warc").write_bytes(
        ARCHIVES["a.warc"].replace(b"WARC-Type: response", marked, 1)
    )
    assert [len(result.warnings) for result in get_many([path])] == [1, 0]


def test_an_unnamed_archive_is_not_read_as_text():
    (failed,) = get_many([Content(ARCHIVES["a.warc"])])
    assert "is a WARC archive" in failed.error


@pytest.mark.parametrize(
    "change",
    [
        (b"Target-URI", b"Other"),
        (b"Length: 18", b"Length: " + b"9" * 30),
        (b"Length: 18", b"Length: -18"),
        (b"Length: 18", b"Other: 18"),
    ],
    ids=["no address", "an impossible length", "a negative length", "no length"],
)
def test_an_invalid_record_header_is_reported_as_damage(tmp_path, change):
    (path := tmp_path / "a.warc").write_bytes(ARCHIVES["a.warc"].replace(*change))
    (failed,) = get_many([path])
    assert "is damaged" in failed.error


def test_a_wrong_length_in_a_non_page_record_is_reported(tmp_path):
    archive = ARCHIVES["a.warc"].replace(b"Content-Length: ", b"Content-Length: 999", 1)
    (path := tmp_path / "a.warc").write_bytes(archive)
    (failed,) = get_many([path])
    assert "is cut short" in failed.error


def test_a_url_is_escaped_and_its_password_is_not_printed(tmp_path):
    archive = ARCHIVES["a.warc"].replace(b"//example.com/1", b"//me:secret@example.com/a b")
    (path := tmp_path / "a.warc").write_bytes(archive)
    command = [sys.executable, "-m", "pulpie_cli", "get", path, "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "example.com/a%20b" in result.stdout
    assert "secret" not in result.stdout + result.stderr


def test_a_damaged_archive_neither_raises_nor_prints(tmp_path, capsys):
    rng, path = random.Random(8), tmp_path / "a.warc"
    for _ in range(60):
        damaged = bytearray(rng.choice([*ARCHIVES.values()]))
        offset = rng.randrange(len(damaged))
        damaged[offset : offset + rng.randrange(40)] = rng.randbytes(rng.randrange(40))
        path.write_bytes(damaged)
        results = list(get_many([path]))
        assert results
        assert not any("bug" in getattr(result, "error", "") for result in results)
    assert capsys.readouterr() == ("", "")


def test_worker_processes_give_what_one_process_does():
    sources = [Content(article(number).encode(), name=str(number)) for number in range(70)]
    serial = list(get_many(sources, bulk=BulkOptions(jobs=1)))
    assert all(isinstance(result, Page) for result in serial)
    assert list(get_many(sources)) == serial


def test_inputs_are_consumed_lazily():
    consumed = []

    def endless():
        while True:
            consumed.append(None)
            yield Content(b"text", "text/plain")

    results = get_many(endless(), bulk=BulkOptions(jobs=1))
    assert next(results).markdown == "text"
    results.close()
    assert len(consumed) < 20


def test_an_internal_error_on_one_page_does_not_stop_the_others():
    items = [make_item(Content(b"text", "text/plain", name=name)) for name in ("1", "x", "3")]
    with Runtime(FetchOptions(), ExtractOptions(), threads=2) as runtime:
        first, failed, last = convert_all(items, runtime, lambda item, _: int(item.id))
    assert (first, last) == (1, 3)
    assert failed.error.startswith("pulpie failed on x with ValueError")


def test_connection_limit_and_delay_apply_to_a_host(site):
    lock, active, concurrency, starts = threading.Lock(), [], [], []

    def slow(_):
        with lock:
            starts.append(time.monotonic())
            active.append(None)
            concurrency.append(len(active))
        time.sleep(0.05)
        active.pop()
        return page("Slow")

    site.missing = slow
    urls = [site.url(f"/{number}") for number in range(8)]
    assert len(list(get_many(urls, fetch=FetchOptions(connections=2)))) == 8
    assert max(concurrency) <= 2
    started = time.monotonic()
    list(get_many(urls[:4], bulk=BulkOptions(delay=0.1)))
    assert starts[-1] - started >= 0.3


def test_a_header_goes_to_each_listed_origin_of_its_host(site, tmp_path):
    with Site() as other:
        site.pages["/"] = other.pages["/"] = article(1)
        (tmp_path / "list").write_text(f"{site.url()}\n{other.url()}")
        fetch = FetchOptions(header="X-Key: k", auth_host="127.0.0.1")
        list(get_many([InputList(tmp_path / "list")], fetch=fetch))
    assert [server.requests[0].headers["X-Key"] for server in (site, other)] == ["k", "k"]
