"""No header, cookie or password is in a file, a result, a log or an error."""

import base64
import logging
from pathlib import Path
from threading import Event

import pytest

from pulpie_cli import (
    Content,
    CrawlOptions,
    FetchOptions,
    FormatOptions,
    InputList,
    PulpieError,
    SyncOptions,
    cat,
    crawl,
    get,
    get_into,
    grep,
    ls,
    rm,
    save,
    save_many,
    sync,
)
from pulpie_cli.core.settings import cache_dir
from pulpie_cli.text.strings import without_passwords
from tests.crawler.sites import files, sitemap
from tests.loopback import Reply, page, redirect

SECRET = "s3cret"
FORMS = (SECRET.encode(), base64.b64encode(f"me:{SECRET}".encode()))


def leaks(named):
    """The names of the texts that hold the secret, or whose names do."""
    return {name for name, data in named.items() for form in FORMS if form in data + name.encode()}


def with_password(url):
    return url.replace("//", f"//me:{SECRET}@", 1)


@pytest.fixture
def fetch(tmp_path_factory):
    jar = tmp_path_factory.mktemp("given") / "cookies.txt"
    jar.write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tkept\t{SECRET}\n")
    return FetchOptions(header=f"X-Key: {SECRET}", cookie=f"c={SECRET}", cookie_file=jar, retries=0)


@pytest.fixture
def urls(site):
    """A top page that uses much and lacks some, another page, and three that fail."""
    parts = "<p><a href=a>A</a> <img alt=Plan src=p.png><img alt=Lost src=q.png><iframe src=gone>"
    site.pages = {
        "/docs/": page("Home", f"{parts}</iframe>", ["moved", "gone", "loop", "broken"]),
        "/docs/a": Reply(page("A"), headers={"Set-Cookie": f"issued={SECRET}"}),
        "/docs/moved": redirect(with_password(site.url("/docs/a")), 301),
        "/docs/loop": redirect(with_password(site.url("/docs/loop"))),
        "/docs/broken": lambda request: None,
        "/docs/p.png": Reply(b"\x89PNG", content_type="image/png"),
        "/sitemap.xml": sitemap(site.url("/docs/a")),
    }
    names = ("", "gone", "loop", "broken", "moved")
    return [with_password(site.url(f"/docs/{name}")) for name in names]


def into_one_file(urls, given, out, fetch):
    (given / "urls.txt").write_text("\n".join(urls))
    as_json = FormatOptions(format="json")
    return get_into([InputList(given / "urls.txt")], out / "all", format=as_json, fetch=fetch)


def into_many_files(urls, given, out, fetch):
    (given / "urls.txt").write_text("\n".join([*urls, urls[0].removeprefix("http://")]))
    return save_many([InputList(given / "urls.txt")], directory=out, fetch=fetch)


def from_an_archive(urls, given, out, fetch):
    with (given / "a.warc").open("wb") as file:
        for reply in (f"HTTP/1.1 200 OK\r\n\r\n{page('A', '<a href=b>B</a>')}", "HTTP/1.1 404 No"):
            head = f"WARC-Type: response\r\nWARC-Target-URI: {urls[0]}\r\n"
            file.write(f"WARC/1.0\r\n{head}Content-Length: {len(reply)}\r\n\r\n".encode())
            file.write(f"{reply}\r\n\r\n".encode())
    return save_many([given / "a.warc", urls[0]], directory=out, fetch=fetch)


def a_crawl(urls, given, out, fetch):
    return crawl(urls[0], directory=out, fetch=fetch, options=CrawlOptions(images=True, jobs=1))


def a_crawl_that_is_cut_short(urls, given, out, fetch):
    """It leaves a journal."""
    stop = Event()
    yield from crawl(
        urls[0],
        fetch=fetch,
        options=CrawlOptions(jobs=1),
        seconds=60,
        cancel=stop,
        progress=lambda done, expected: done > 1 and stop.set(),
    )
    assert list(cache_dir().rglob("journal.json"))


def a_sync(urls, given, out, fetch):
    (out / "pulpie.yaml").write_text(
        f"sources: [{{name: a, url: '{urls[0].replace(f'me:{SECRET}@', '')}', directory: a,"
        " jobs: 1, header: 'X-Token: ${TOKEN}'}]"
    )
    return sync(file=out / "pulpie.yaml", options=SyncOptions(env=("TOKEN",)), fetch=fetch)


def a_file_with_an_address(urls, given, out, fetch):
    yield save(Content(page("A", "<a href=b>B</a>").encode()), url=urls[0], directory=out)
    yield get(urls[0], fetch=fetch, explain=True)


RUNS = (
    *(into_one_file, into_many_files, from_an_archive, a_file_with_an_address),
    *(a_crawl, a_crawl_that_is_cut_short, a_sync),
)


@pytest.mark.parametrize("run", RUNS)
def test_a_run_keeps_and_tells_none(run, site, urls, fetch, home, tmp_path, caplog, monkeypatch):
    monkeypatch.setenv("TOKEN", SECRET)
    caplog.set_level(logging.DEBUG)

    def check(told):
        kept = files(home) | files(tmp_path)
        assert not leaks(kept | {"told": repr(told).encode(), "log": caplog.text.encode()})

    # After each step, since a run's ledger and drafts are gone by its end.
    for result in run(urls, fetch.cookie_file.parent, tmp_path, fetch):
        check(result)
    check([grep("explains", directory=tmp_path), ls(directory=tmp_path)])
    assert {request.headers["X-Key"] for request in site.requests} == {SECRET}


def from_a_project(url):
    Path("pulpie.yaml").write_text(f"sources: [{{name: a, url: '{url}', directory: a}}]")
    sync()


@pytest.fixture
def refused_url(near):
    """A URL with a password that must not be fetched. If it were, it is the test's own server."""
    yield with_password(near.url("/a"))
    assert near.requests == []


MISTAKES = {
    "no scheme": lambda url: list(crawl(url.removeprefix("http://"))),
    "another scheme": lambda url: from_a_project(url.replace("http", "ftp")),
    "taken for a file": lambda url: get(url.replace("//", "/")),
    "not saved": cat,
    "no such site": lambda url: rm(site=url),
}


@pytest.mark.parametrize("case", MISTAKES)
def test_an_error_quotes_a_url_without_its_password(case, refused_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PulpieError, match=r"127\.0\.0\.1:\d+/a") as raised:
        MISTAKES[case](refused_url)
    assert SECRET not in f"{raised.value} {raised.value.cause}"


@pytest.mark.parametrize("command", [(), ("grep", "word", "-d", ".", "--site")])
def test_the_command_line_quotes_a_url_without_its_password(command, refused_url, pulpie):
    message = pulpie(*command, refused_url).stderr
    assert "127.0.0.1" in message and SECRET not in message


@pytest.mark.parametrize(
    "text", ["mailto:user1@a.io", r"C:\a\b@c", "https://a.io/@user1/b:c@d", "git@a.io:b/c@main"]
)
def test_what_is_no_password_stays(text):
    assert without_passwords(f"Cannot read {text}.") == f"Cannot read {text}."
