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
from pulpie_cli.text.strings import strip_passwords
from tests.crawler.sites import files, sitemap
from tests.loopback import Reply, page, redirect

SECRET = "s3cret"
SECRET_ENCODINGS = (SECRET.encode(), base64.b64encode(f"me:{SECRET}".encode()))


def leaks(named):
    """Return the keys of `named` whose key or value contains the secret."""
    return {
        name
        for name, data in named.items()
        for form in SECRET_ENCODINGS
        if form in data + name.encode()
    }


def with_password(url):
    return url.replace("//", f"//me:{SECRET}@", 1)


@pytest.fixture
def fetch(tmp_path_factory):
    jar = tmp_path_factory.mktemp("given") / "cookies.txt"
    jar.write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tkept\t{SECRET}\n")
    return FetchOptions(header=f"X-Key: {SECRET}", cookie=f"c={SECRET}", cookie_file=jar, retries=0)


@pytest.fixture
def urls(site):
    """The URLs of a page with images and a frame, three pages that fail, and a redirect."""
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


def get_to_one_file(urls, input_dir, out, fetch):
    (input_dir / "urls.txt").write_text("\n".join(urls))
    as_json = FormatOptions(format="json")
    return get_into([InputList(input_dir / "urls.txt")], out / "all", format=as_json, fetch=fetch)


def save_list(urls, input_dir, out, fetch):
    (input_dir / "urls.txt").write_text("\n".join([*urls, urls[0].removeprefix("http://")]))
    return save_many([InputList(input_dir / "urls.txt")], directory=out, fetch=fetch)


def save_warc(urls, input_dir, out, fetch):
    with (input_dir / "a.warc").open("wb") as file:
        for reply in (f"HTTP/1.1 200 OK\r\n\r\n{page('A', '<a href=b>B</a>')}", "HTTP/1.1 404 No"):
            head = f"WARC-Type: response\r\nWARC-Target-URI: {urls[0]}\r\n"
            file.write(f"WARC/1.0\r\n{head}Content-Length: {len(reply)}\r\n\r\n".encode())
            file.write(f"{reply}\r\n\r\n".encode())
    return save_many([input_dir / "a.warc", urls[0]], directory=out, fetch=fetch)


def crawl_site(urls, input_dir, out, fetch):
    return crawl(urls[0], directory=out, fetch=fetch, options=CrawlOptions(images=True, jobs=1))


def crawl_and_cancel(urls, input_dir, out, fetch):
    """A cancelled crawl leaves a checkpoint on disk."""
    stop = Event()
    yield from crawl(
        urls[0],
        fetch=fetch,
        options=CrawlOptions(jobs=1),
        seconds=60,
        cancel=stop,
        progress=lambda done, expected: done > 1 and stop.set(),
    )
    assert list(cache_dir().glob("runs/*.db"))


def sync_project(urls, input_dir, out, fetch):
    (out / "pulpie.yaml").write_text(
        f"sources: [{{name: a, url: '{urls[0].replace(f'me:{SECRET}@', '')}', directory: a,"
        " jobs: 1, header: 'X-Token: ${TOKEN}'}]"
    )
    return sync(file=out / "pulpie.yaml", options=SyncOptions(env=("TOKEN",)), fetch=fetch)


def save_content_with_url(urls, input_dir, out, fetch):
    yield save(Content(page("A", "<a href=b>B</a>").encode()), url=urls[0], directory=out)
    yield get(urls[0], fetch=fetch, explain=True)


RUNS = (
    *(get_to_one_file, save_list, save_warc, save_content_with_url),
    *(crawl_site, crawl_and_cancel, sync_project),
)


@pytest.mark.parametrize("run", RUNS)
def test_no_secret_is_in_files_results_or_logs(
    run, site, urls, fetch, home, tmp_path, caplog, monkeypatch
):
    monkeypatch.setenv("TOKEN", SECRET)
    caplog.set_level(logging.DEBUG)

    def check(result):
        kept = files(home) | files(tmp_path)
        assert not leaks(kept | {"result": repr(result).encode(), "log": caplog.text.encode()})

    # After each step, since a run deletes its checkpoint and temporary files when it ends.
    for result in run(urls, fetch.cookie_file.parent, tmp_path, fetch):
        check(result)
    check([grep("explains", directory=tmp_path), ls(directory=tmp_path)])
    assert {request.headers["X-Key"] for request in site.requests} == {SECRET}


def sync_url(url):
    Path("pulpie.yaml").write_text(f"sources: [{{name: a, url: '{url}', directory: a}}]")
    sync()


@pytest.fixture
def refused_url(named_site):
    """A URL with a password that must not be fetched. If it were, it is the test's own server."""
    yield with_password(named_site.url("/a"))
    assert named_site.requests == []


MISTAKES = {
    "no scheme": lambda url: list(crawl(url.removeprefix("http://"))),
    "another scheme": lambda url: sync_url(url.replace("http", "ftp")),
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
def test_text_that_only_resembles_a_password_is_kept(text):
    assert strip_passwords(f"Cannot read {text}.") == f"Cannot read {text}."
