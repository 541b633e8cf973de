"""Rendering, in the real Chromium."""

import asyncio
import os
import select
import shutil
import socket
import ssl
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from pulpie_cli.commands.get import get
from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import (
    BadInput,
    EmptyPage,
    FetchFailed,
    FetchTimeout,
    HttpError,
    PulpieError,
    Refused,
    TooLarge,
)
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.convert import convert
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.url import UrlItem
from pulpie_cli.web.browser import tab
from pulpie_cli.web.browser.chromium import find_chromium
from pulpie_cli.web.browser.interception import prepare_document
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.messages import FullResponse
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, Site, page, redirect
from tests.web.apps import SCRIPT, app, greeting_socket

ROOT_ONLY = ExtractOptions(select="#root", engine="builtin")


def markdown(url, fetcher, extract=ROOT_ONLY):
    """Convert a page with the given fetcher, whose browser the tests share."""
    with Runtime(fetcher.options, extract) as runtime:
        runtime.fetcher = fetcher
        return convert(UrlItem(id=url, url=url, is_trusted=False), runtime).markdown


@pytest.fixture(scope="module")
def sites(authority):
    """Three sites: one that the user did not name, and two that they gave credentials for."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with Site() as plain, Site() as named, Site(tls=context) as secure:
        yield plain, named, secure


@pytest.fixture
def site(sites, monkeypatch):
    monkeypatch.setenv("PULPIE_ALLOW_PRIVATE", "1")
    for each in sites:
        each.pages, each.requests = {}, []
    return sites[0]


@pytest.fixture(scope="module")
def fetcher(sites, authority):
    """One browser for most tests, since each takes seconds to start. It may reach only `sites`."""
    with authority.cert_pem.tempfile() as ca_cert:
        options = FetchOptions(
            allow_private=False,
            allow_host=tuple(f"127.0.0.1:{each.port}" for each in sites),
            header="X-Key: secret",
            cookie="session=abc",
            ca_cert=ca_cert,
            no_cache=True,
            max_html_mb=1,
        )
        with Fetcher(options, trusted_urls=[each.url() for each in sites[1:]]) as shared:
            yield shared


@pytest.fixture
def spy(tmp_path):
    """A wrapper around Chromium, and a function that lists the pid and flags of each launch."""
    program, log = tmp_path / "spy", tmp_path / "starts"
    program.write_text(f'#!/bin/sh\necho $$ "$@" >> {log}\nexec {shutil.which("chromium")} "$@"\n')
    program.chmod(0o755)
    return program, lambda: log.read_text().splitlines() if log.exists() else []


def is_running(start):
    try:
        os.kill(int(start.split()[0]), 0)
    except ProcessLookupError:
        return False
    return True


def test_an_app_is_read_once_its_data_has_come(site, fetcher):
    site.pages["/"] = Reply(status=302, headers={"Location": "/app", "Set-Cookie": "link=1"})
    site.pages["/app"] = Reply(
        app("""
        const { text } = await import("/moved.js");
        const posted = await fetch("/data", { method: "POST", body: "é" });
        const data = await posted.text();
        const html = `<h1>Queues</h1><p>${text} ${data}</p><pre>  a &lt; b</pre>`;
        setTimeout(() => show(html), 400);
        """),
        headers={"Set-Cookie": "visit=7"},
    )
    site.pages["/moved.js"] = redirect("/v2/main.js")
    site.pages["/v2/main.js"] = Reply('export { text } from "./text.js"', content_type=SCRIPT)
    site.pages["/v2/text.js"] = Reply('export const text = "From a module."', content_type=SCRIPT)

    def data(request):
        sent = request.rfile.read(int(request.headers["Content-Length"])).decode()
        return f"{request.command} {sent} {request.headers['Cookie']}"

    site.pages["/data"] = data
    expected = "# Queues\n\nFrom a module. POST é link=1; visit=7\n\n```\n  a < b\n```\n"
    assert markdown(site.url(), fetcher) == expected


def test_a_rendered_page_has_the_cookies_that_an_earlier_page_set(site, fetcher):
    site.pages["/club/"] = Reply("Hello", headers={"Set-Cookie": "member=1; Path=/club"})
    site.pages["/club/app"] = app("""
        const sent = await (await fetch("/club/data")).text();
        show(`<h1>Sent ${sent.includes("member=1")}, seen ${document.cookie.includes("member")}`);
    """)
    site.pages["/club/data"] = lambda request: str(request.headers["Cookie"])
    fetcher.fetch(site.url("/club/"))
    assert markdown(site.url("/club/app"), fetcher) == "# Sent true, seen true\n"


def test_shadow_trees_and_frames_are_read_as_they_are_shown(site, sites, fetcher):
    other_site = sites[1]
    site.pages["/"] = app(f"""
        for (const mode of ["open", "closed"]) customElements.define(`x-${{mode}}`,
          class extends HTMLElement {{ constructor() {{ super();
            this.attachShadow({{ mode }}).innerHTML = `<style>p {{ color: red }}</style>
              <h2><slot name=title></slot></h2>
              <p>Is ${{mode}}: <slot></slot> <slot name=x>unset</slot></p>`;
          }} }});
        show(`<h1>Parts</h1><x-open>one<b slot=none>unseen</b><span slot=title>First</span></x-open>
          <x-closed><span slot=title>Second</span>two</x-closed><p>${{"long ".repeat(3000)}}end</p>
          <iframe src="/in/frame"></iframe>
          <iframe title=Map src="{other_site.url("/map")}"></iframe>`);
        """)
    site.pages["/in/frame"] = app("show('<p>Framed <a href=next>link</a></p>')")
    assert markdown(site.url(), fetcher).split("\n\n") == [
        *("# Parts", "## First", "Is open: one unset", "## Second", "Is closed: two unset"),
        f"{'long ' * 3000}end",
        f"Framed [link]({site.url('/in/next')})",
        f"[Map]({other_site.url('/map')})\n",
    ]
    assert other_site.paths == []


def test_a_truncated_script_is_retried(site, fetcher):
    script = "window.words = '<p>It came whole the second time.</p>'"
    cut = Reply(script[:9], headers={"Content-Length": len(script), "Connection": "close"})
    replies = iter([cut, Reply(script, content_type=SCRIPT)])
    site.pages = {"/": app("show(words)", src="/words.js"), "/words.js": lambda _: next(replies)}
    assert "It came whole the second time." in markdown(site.url(), fetcher)


def test_a_websocket_and_a_worker_can_bring_content(site, fetcher):
    site.pages["/"] = app("""
        const from = (source) => new Promise((done) => (source.onmessage = (e) => done(e.data)));
        const said = [new WebSocket(`ws://${location.host}/socket`), new Worker("/worker.js")];
        show(`<h1>Live</h1><p>${await Promise.all(said.map(from))}</p>`);
        """)
    site.pages["/socket"] = greeting_socket
    site.pages["/worker.js"] = Reply(
        "fetch('/data').then((r) => r.text()).then(postMessage)", content_type=SCRIPT
    )
    site.pages["/data"] = "worked"
    assert markdown(site.url(), fetcher) == "# Live\n\nhello,worked\n"


def test_a_page_that_names_no_charset_or_asks_to_be_downloaded_is_shown(site, fetcher):
    headers = {"Content-Disposition": "attachment"}
    site.pages["/"] = Reply(app("show('<h1>Café</h1>')"), content_type="text/html", headers=headers)
    assert "<h1>Café</h1>" in fetcher.browser().render(site.url()).body.decode()


@pytest.mark.parametrize(
    ("kind", "body", "given"),
    [
        ("text/html", b"<p>a", "text/html; charset=utf-8"),
        ("text/html; charset=latin1", "é".encode(), "text/html; charset=latin1"),
        ("text/html", "é".encode(), "text/html; charset=utf-8"),
        ("text/html", b"<meta charset=sjis>", "text/html"),
        ("text/html; charset=gbk", "é".encode(), "text/html; charset=gbk"),
        ("text/html", b"\xe9", "text/html"),
    ],
)
def test_a_page_is_labelled_utf8_only_if_it_decodes_as_utf8(kind, body, given):
    response = FullResponse(200, (("content-type", kind),), body)
    assert prepare_document(response).headers == (("Content-Type", given),)


def test_a_script_may_lead_to_another_page_or_a_file(site, fetcher):
    site.pages["/"] = app("location = '/notes.md'")
    site.pages["/notes.md"] = Reply("# Notes\n", content_type="text/markdown")
    resource = fetcher.browser().render(site.url())
    assert (resource.url, resource.body) == (site.url("/notes.md"), b"# Notes\n")
    assert resource.redirects == ((site.url(), 302),)


FAULTS = {
    "leads to a dead page": ("location = '/gone'", HttpError, "/gone answered 404"),
    "grows too large": ("show('<p hidden>' + 'a'.repeat(1e6))", TooLarge, "--max-html-mb"),
    "stays empty": ("await fetch('/broken')", EmptyPage, "even after .*/broken answered 500"),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_page_that_fails_says_why(site, fetcher, case, monkeypatch):
    monkeypatch.setattr(tab, "_IDLE_IF_BLANK_SECONDS", 0.25)
    script, kind, message = FAULTS[case]
    site.pages["/"], site.pages["/broken"] = app(script), Reply(status=500)
    with pytest.raises(kind, match=message):
        markdown(site.url(), fetcher, ExtractOptions())


def test_threads_share_one_browser_which_ends_with_the_fetcher(site, spy):
    program, starts = spy
    for name in "ab":
        site.pages[f"/{name}"] = app(f"show('<h1>{name}</h1><p>Text.</p>')", src="/shared.js")
    site.pages["/shared.js"] = Reply("", content_type=SCRIPT)
    site.pages["/stuck"] = app("await fetch('/began'); while (true);")
    began = threading.Event()
    site.pages["/began"] = lambda request: began.set() or ""

    async def render_from_event_loop(fetcher):
        return await asyncio.to_thread(markdown, site.url("/b"), fetcher)

    with ThreadPoolExecutor() as threads:
        with Fetcher(FetchOptions(browser=program, wait="10")) as fetcher:
            stuck = threads.submit(markdown, site.url("/stuck"), fetcher)
            texts = [
                markdown(site.url("/a"), fetcher),
                asyncio.run(render_from_event_loop(fetcher)),
            ]
            assert began.wait(30)
        with pytest.raises(FetchFailed, match="stopped"):
            stuck.result()
    assert texts == [f"# {name}\n\nText.\n" for name in "ab"]
    assert site.paths.count("/shared.js") == 1
    (start,) = starts()
    assert not is_running(start)
    assert ("--no-sandbox" in start) == (os.geteuid() == 0)


def test_content_is_rendered_when_asked_with_waiting_and_scrolling_and_reads_no_file(tmp_path):
    (tmp_path / "secret.js").write_text("window.leaked = 'Leaked'")
    script = """
        let count = 0;
        const more = () => root.insertAdjacentHTML(
          "beforeend", `<p style="height: 2000px">Item ${++count}</p>`);
        show(`<h1>${window.leaked ?? "List"}</h1>`);
        const late = setInterval(() => (clearInterval(late), more(), root.className = "on"), 700);
        onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && more();
        """
    content = Content(app(script, src=(tmp_path / "secret.js").as_uri()).encode())
    with pytest.raises(EmptyPage, match="--render"):
        get(content)
    result = get(content, fetch=FetchOptions(wait=".on", scroll=2), extract=ROOT_ONLY)
    assert (result.source, result.markdown) == ("", "# List\n\nItem 1\n\nItem 2\n\nItem 3\n")


def test_rendering_obeys_the_timeout(site):
    site.pages["/"], site.pages["/stuck"] = page("Still"), app("while (true);")
    with Fetcher(FetchOptions(wait="#never", timeout=1)) as fetcher, ThreadPoolExecutor() as pool:
        renders = [pool.submit(fetcher.browser().render, site.url(p)) for p in ("/", "/stuck")]
        with pytest.raises(FetchTimeout, match="matched --wait '#never'"):
            renders[0].result()
        with pytest.raises(FetchTimeout, match="within 1 s"):
            renders[1].result()


def test_an_ordinary_page_starts_no_browser(site, spy):
    program, starts = spy
    site.pages["/"] = page("Queues", "<script>document.title = 'Changed'</script>")
    assert get(site.url(), fetch=FetchOptions(browser=program)).title == "Queues"
    assert starts() == []


@pytest.mark.parametrize("options", [{}, {"render": True}])
@pytest.mark.parametrize("missing", ["extra", "browser"])
def test_a_missing_extra_or_browser_is_named(site, monkeypatch, missing, options):
    site.pages["/"] = app("")
    if missing == "extra":
        monkeypatch.setitem(sys.modules, "playwright", None)
    else:
        monkeypatch.setenv("PATH", "")
    remedy = r'pip install "\.\[render\]"' if missing == "extra" else "apt install chromium"
    with pytest.raises(PulpieError, match=remedy):
        get(site.url(), fetch=FetchOptions(**options))


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"no_render": True}, EmptyPage, "leaving out --no-render"),
        ({"no_render": True, "scroll": 1}, BadInput, "--no-render forbids"),
        ({"browser": "no-such-program"}, BadInput, "is not a program"),
    ],
)
def test_options_that_rule_out_the_browser(site, options, kind, message):
    site.pages["/"] = app("")
    with pytest.raises(kind, match=message):
        get(site.url(), fetch=FetchOptions(**options))


def test_a_program_in_the_working_folder_is_not_taken_for_the_browser(spy, monkeypatch):
    monkeypatch.chdir(spy[0].rename(spy[0].with_name("chromium")).parent)
    monkeypatch.setenv("PATH", os.curdir)
    assert shutil.which("chromium") and find_chromium(FetchOptions()) is None


def test_a_driver_that_dies_is_an_error(monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_NODEJS_PATH", shutil.which("false"))
    with pytest.raises(PulpieError, match=r"driver.* did not start"):
        get(Content(app("").encode()), fetch=FetchOptions(render=True))


def test_the_sandbox_is_never_disabled_for_a_non_root_user(site, tmp_path, monkeypatch):
    program = tmp_path / "browser"
    program.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/flags\necho No usable sandbox! >&2\n')
    program.chmod(0o755)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    site.pages["/"] = app("")
    with pytest.raises(PulpieError, match="cannot start its sandbox"):
        get(site.url(), fetch=FetchOptions(browser=program))
    assert "--no-sandbox" not in (tmp_path / "flags").read_text()


TRY_EVERY_NETWORK_API = """
    const at = (host) => `${host}:${PORT}`, url = `http://${at("127.0.0.1")}/`;
    const code = (text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
    const inWorker = `fetch("${url}"); new WebSocket("ws://${at("127.0.0.1")}/")`;
    const peer = new RTCPeerConnection({ iceServers: [
      { urls: `stun:127.0.0.1:${UDP_PORT}` },
      { urls: `turn:${at("127.0.0.1")}?transport=tcp`, username: "a", credential: "b" } ] });
    peer.createDataChannel("a");
    await peer.setLocalDescription();
    await Promise.race([new Promise((done) => setTimeout(done, 700)), Promise.allSettled([
      () => fetch(url),
      () => fetch(`https://${at("localhost")}/`),
      () => fetch("/away"),
      () => import(url),
      () => new WebSocket(`ws://${at("127.0.0.1")}/`),
      () => new WebSocket(`wss://${at("localhost")}/`),
      () => new WebTransport(`https://127.0.0.1:${UDP_PORT}/`).ready,
      () => new EventSource(url),
      () => new Worker(code(inWorker)),
      () => new SharedWorker(code(inWorker)),
      () => navigator.serviceWorker.register("/service.js"),
      () => navigator.sendBeacon(url),
      () => open(url),
      () => new Promise(() => document.body.insertAdjacentHTML("beforeend", `<img src=${url}>
        <iframe src=${url}></iframe><iframe src=/away></iframe><video src=${url}></video>
        <object data=${url}></object><link rel=stylesheet href=${url}>
        <link rel=preconnect href=${url}><link rel=prefetch href=${url}>`)),
    ].map(async (attempt) => attempt()))]);
    show("<h1>Tried</h1><p>All of them.</p>");
"""


def test_no_request_gets_past_the_guard(site, fetcher, dns):
    dns["localhost"] = ["127.0.0.1"]
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        port, udp_port = tcp.getsockname()[1], udp.getsockname()[1]
        forbidden = f"http://127.0.0.1:{port}/"
        site.pages["/"] = app(
            f"const PORT = {port}, UDP_PORT = {udp_port}; {TRY_EVERY_NETWORK_API}"
        )
        site.pages["/service.js"] = Reply(f"fetch('{forbidden}')", content_type=SCRIPT)
        site.pages["/away"] = redirect(forbidden)
        site.pages["/leaves"] = app("location = '/away'")
        rendered = fetcher.browser().render(site.url())
        with pytest.raises(Refused, match="loopback"):
            fetcher.browser().render(site.url("/leaves"))
        assert b"All of them." in rendered.body
        assert "loopback address" in rendered.warnings[0]
        assert select.select([tcp, udp], [], [], 0)[0] == []


def test_credentials_go_only_from_a_page_to_its_own_origin(site, sites, fetcher):
    stranger, other, site = sites
    site.pages["/"] = app(f"""
        const mode = "no-cors";
        await fetch("/own");
        await fetch("/away", {{ mode }});
        await fetch("{stranger.url("/far")}", {{ mode }});
        location = "{other.url("/stay")}";
        await new Promise((done) => setTimeout(done, 200));
        await fetch("{other.url("/direct")}", {{ mode, method: "POST" }});
        show("<h1>Private</h1><p>Text.</p>");
        """)
    site.pages["/away"] = redirect(other.url("/redirected"))
    other.pages["/stay"] = Reply(status=204)
    assert markdown(site.url(), fetcher) == "# Private\n\nText.\n"

    def seen(server):
        return {(r.path, r.headers["X-Key"], r.headers["Cookie"]) for r in server.requests}

    assert {(path, "secret", "session=abc") for path in ("/", "/own", "/away")} <= seen(site)
    assert seen(stranger) == {("/far", None, None)}
    # Like a redirect, going to a page of an origin that the user named takes its credentials.
    assert seen(other) == {
        ("/redirected", None, None),
        ("/stay", "secret", "session=abc"),
        ("/direct", None, None),
    }


def test_a_browser_holds_the_semaphore_until_it_is_closed(site):
    turns = threading.BoundedSemaphore(1)
    with Fetcher(FetchOptions(), browser_slot=turns) as first:
        assert first.browser() is first.browser()
        with ThreadPoolExecutor(1) as thread:
            with Fetcher(FetchOptions(), browser_slot=turns) as second:
                waiting = thread.submit(second.browser)
                assert not wait([waiting], 0.5).done
            with pytest.raises(FetchFailed, match="stopped"):
                waiting.result(20)
        assert not turns.acquire(blocking=False)
    assert turns.acquire(timeout=20)
