"""The web page, in headless Chromium, or in Firefox with TEST_BROWSER=firefox."""

import os
import re
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from pulpie_cli import FetchOptions, add
from pulpie_cli.server.routes import sources
from tests.indexes import package_settings, pypi  # noqa: F401 (fixtures)
from tests.loopback import Reply, page
from tests.server.helpers import HOUR, advance_time

IS_FIREFOX = os.environ.get("TEST_BROWSER") == "firefox"
# The browser takes this name to loopback, and yet treats it as another machine.
REMOTE_NAME = "pulpie.test"
CHROMIUM = {
    "args": [
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        f"--host-resolver-rules=MAP {REMOTE_NAME} 127.0.0.1",
    ],
}
# A stock Firefox is driven over WebDriver BiDi, in which it cannot emulate media features.
FIREFOX = {
    "channel": "moz-firefox",
    "firefox_user_prefs": {
        "network.dns.localDomains": REMOTE_NAME,
        "ui.systemUsesDarkTheme": 1,
        "browser.download.alwaysOpenPanel": False,
    },
    **dict.fromkeys(["color_scheme", "contrast", "forced_colors", "reduced_motion"], "null"),
}
FILLER = "".join(f"<p>Paragraph {number} only takes up room.</p>" for number in range(60))

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(tmp_path_factory, downloads):
    """With a profile, since a private window installs no apps. Each port is a site of its own."""
    names = ("firefox-esr", "firefox") if IS_FIREFOX else ("chromium",)
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"{names[0]} is not on the PATH.")
    with sync_playwright() as playwright:
        kind = playwright.firefox if IS_FIREFOX else playwright.chromium
        options = FIREFOX if IS_FIREFOX else CHROMIUM | {"color_scheme": "dark"}
        yield kind.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=program,
            downloads_path=downloads,
            **options,
        )


@pytest.fixture
def tab(browser):
    opened, errors = browser.new_page(), []
    opened.on("pageerror", lambda error: errors.append(error))
    opened.on("console", lambda message: "Policy" in message.text and errors.append(message.text))
    yield opened
    opened.close()
    # Firefox reports it as an error of another site's page when the server's headers block it.
    assert not [error for error in errors if "Cross-Origin-Resource-Policy" not in str(error)]


@pytest.fixture
def manual(source):
    """A crawled source of long pages, whose own order is not that of their names."""
    pages = {
        "": page("Guide", links=["start", "advanced"]),
        "start": page(
            "Start",
            f'{FILLER}<h2 id="more">More</h2><p><a href="#end">Skip</a> or read'
            f' <a href="advanced#tuning">on</a>.</p>{FILLER}<h2 id="end">End</h2>{FILLER}',
        ),
        "advanced": page("Advanced", f'{FILLER}<h2 id="tuning">Tuning</h2>Quinces.{FILLER}'),
    }
    source.pages |= {f"/guide/{name}": html for name, html in pages.items()}
    fetch = FetchOptions(allow_host=(f"127.0.0.1:{source.port}",))
    (added,) = add(source.url("/guide/"), name="guide", is_global=True, fetch=fetch)
    assert added.pages == 3


def convert(tab, url):
    tab.get_by_label("URL").fill(url)
    tab.keyboard.press("Enter")


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).press("Enter")


def follow(tab, name):
    tab.get_by_role("link", name=name, exact=True).click()


def add_source(tab, text):
    tab.get_by_label("Source to add").fill(text)
    press(tab, "Add")


def drop(tab, **files):
    tab.evaluate(
        """files => {
            const dataTransfer = new DataTransfer();
            for (const [name, text] of Object.entries(files))
                dataTransfer.items.add(new File([text], `${name}.csv`));
            dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
        }""",
        files,
    )


def paste(tab):
    """Return what is on the clipboard, by pasting it."""
    box = tab.evaluate_handle("document.body.appendChild(document.createElement('textarea'))")
    box.focus()
    tab.keyboard.press("ControlOrMeta+V")
    return box.evaluate("box => (box.remove(), box.value)")


def scroll_to(tab, locator):
    """Scroll an element into view, and return how far down that is."""
    locator.evaluate("target => target.scrollIntoView({block: 'center'})")
    top = tab.evaluate("scrollY")
    assert top > 500
    return top


def expect_place(tab, title, top):
    expect(tab).to_have_title(re.compile(f"^{title}"))
    expect(tab.locator("main")).to_have_attribute("aria-busy", "false")
    assert tab.evaluate("scrollY") == pytest.approx(top, abs=2)


def test_convert_copy_download_save_search_and_remove_by_keyboard(tab, server, source, downloads):
    server.post("/api/library", url=source.url("/install"))
    markdown = server.get("/api", url=source.url("/retries")).text
    tab.goto(server.origin)
    expect(tab.get_by_label("URL")).to_be_focused()
    convert(tab, source.url("/retries"))
    expect(tab.locator("#rendered h2")).to_have_text("Backoff")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.locator("#raw")).to_be_visible()
    assert tab.locator("#raw").text_content() == markdown
    press(tab, "Rendered")

    press(tab, "Copy")
    expect(tab.locator("#toast")).to_have_text("Copied")
    assert paste(tab) == markdown
    if IS_FIREFOX:  # Playwright gets no event for its download, so the file is looked at below.
        press(tab, "Download")
    else:
        with tab.expect_download() as download:
            press(tab, "Download")
        assert download.value.suggested_filename == "retries.md"
        download.value.path()
    press(tab, "Save")
    expect(tab.locator("#toast")).to_contain_text("Saved as")

    tab.get_by_role("link", name="Library").press("Enter")
    expect(tab.locator("#entries strong")).to_have_text(["Install", "Retries"])
    tab.keyboard.type("backoff\n")
    expect(tab.locator("#entries strong")).to_have_text(["Retries > Backoff"])
    tab.locator("#entries a").press("Enter")
    tab.get_by_role("link", name="setup").press("Enter")
    expect(tab.locator("#rendered pre")).to_have_text("pip install shelf")
    press(tab, "Remove")
    tab.get_by_role("dialog").get_by_text("Remove", exact=True).press("Enter")
    expect(tab.locator("#entries strong")).to_have_text(["Retries"])
    assert [file.read_text() for file in downloads.iterdir()] == [markdown]


def test_a_file_is_dropped_or_chosen_and_a_failure_is_shown(tab, server, source):
    tab.goto(f"{server.origin}/#library")
    expect(tab.locator("#count")).to_contain_text("Nothing is saved")
    drop(tab, stock="fruit,price\npear,2\n", sales="day,sum\n1,2\n")
    expect(tab.locator("#rendered td")).to_have_text(["pear", "2"])
    expect(tab.locator("#warnings")).to_contain_text("leaves out 1 other file (sales.csv)")
    chosen = {"name": "a.html", "mimeType": "text/html", "buffer": page("Chosen").encode()}
    tab.locator("#file").set_input_files(chosen)
    expect(tab.locator("#rendered h1")).to_have_text("Chosen")
    convert(tab, source.url("/missing"))
    expect(tab.get_by_role("alert")).to_contain_text("404")
    expect(tab.locator("#viewer")).to_be_hidden()


def test_converted_content_is_inert_here_and_behind_a_link(tab, server, source):
    beacon = source.url("/beacon")
    source.pages["/hostile"] = Reply(
        f"# <img src={beacon} onerror=window.ran=1>\n\n<script>window.ran = 1</script>\n\n"
        f'![pixel]({beacon}) <iframe src="{beacon}"></iframe> [go](javascript:window.ran=1)\n\n'
        f'<meta http-equiv="refresh" content="0;{beacon}"><a id="save"></a>\n',
        content_type="text/markdown",
    )

    def check():
        expect(tab.locator(".prose")).to_contain_text("<script>")
        assert not tab.locator(".prose :is(img, script, iframe, meta, [href^=java], #save)").count()
        assert tab.evaluate("window.ran") is None and source.paths.count("/beacon") == 0

    tab.goto(server.origin)
    convert(tab, source.url("/hostile"))
    check()
    press(tab, "Share")
    expect(tab.get_by_label("Share link")).to_be_visible()
    tab.goto(tab.get_by_label("Share link").input_value())
    check()


def test_another_sites_page_makes_the_server_fetch_nothing(tab, server, source):
    url = source.url("/retries")
    source.pages["/trap"] = f'<img src="{server.origin}/api?url={url}">'
    with tab.expect_event("requestfailed"):
        tab.goto(source.url("/trap"))
    tab.evaluate(
        "url => fetch(url, {method: 'POST', mode: 'no-cors'}).catch(() => {})",
        f"{server.origin}/api/library?url={url}",
    )
    tab.goto(f"{server.origin}/?url={url}")
    expect(tab.get_by_label("URL")).to_have_value(url)
    assert "/retries" not in source.paths


def test_another_machine_signs_in_copies_over_plain_http_and_signs_out(tab, start, source, token):
    server = start(public_url=f"http://{REMOTE_NAME}")
    tab.goto(f"http://{REMOTE_NAME}:{server.port}")
    convert(tab, source.url("/retries"))
    press(tab, "Cancel")
    expect(tab.get_by_role("alert")).to_have_text(re.compile("token. Try again to enter one.$"))
    convert(tab, source.url("/retries"))
    expect(tab.get_by_label("Token", exact=True)).to_be_focused()
    for typed, reason in (("wrong", "pulpie token add"), (token, "not valid")):
        expect(tab.locator("#login-reason")).to_contain_text(reason)
        tab.keyboard.type(f"{typed}\n")
    expect(tab.locator("#rendered h1")).to_have_text("Retries")

    assert tab.evaluate("navigator.clipboard") is None
    press(tab, "Copy")
    expect(tab.locator("#toast")).to_have_text("Copied")
    assert paste(tab).startswith("# Retries\n")

    with tab.expect_event("load"):
        press(tab, "Sign out")
    expect(tab.locator("#viewer")).to_be_hidden()
    follow(tab, "Library")
    expect(tab.get_by_role("dialog")).to_contain_text("Access token")


def test_it_fits_a_phone_follows_dark_mode_and_installs(tab, server, source):
    source.pages["/wide"] = page("Wide", f"<pre>{'code ' * 99}</pre><p>{'word' * 99}</p>")
    requested = []
    tab.on("request", lambda request: requested.append(request.url))
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto(server.origin)
    convert(tab, source.url("/wide"))
    expect(tab.locator("#rendered h1")).to_have_text("Wide")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    assert all(url.startswith(server.origin) for url in requested)

    expect(tab.locator("body")).to_have_css("background-color", "rgb(23, 20, 18)")
    press(tab, "Dark mode")
    tab.reload()
    expect(tab.locator("body")).to_have_css("background-color", "rgb(251, 248, 243)")

    if not IS_FIREFOX:  # It installs no apps.
        result = tab.context.new_cdp_session(tab).send("Page.getInstallabilityErrors")
        assert result == {"installabilityErrors": []}
    tab.evaluate("navigator.serviceWorker.ready")
    server.post("/api/stop")
    server.thread.join(60)
    tab.reload()
    convert(tab, source.url("/wide"))
    expect(tab.get_by_role("alert")).to_contain_text("pulpie serve is running")


def test_a_page_has_one_link_which_is_listed_and_ended(tab, server, source, manual):
    def share():
        press(tab, "Share")
        expect(tab.get_by_label("Share link")).to_be_focused()
        return tab.get_by_label("Share link").input_value().removeprefix(server.origin)

    def remove(*, ends_sharing):
        press(tab, "Remove")
        expect(tab.get_by_role("dialog")).to_contain_text("still be read through 1 share link")
        tab.get_by_label("End sharing too").set_checked(ends_sharing)
        tab.get_by_role("dialog").get_by_text("Remove", exact=True).click()

    tab.goto(f"{server.origin}/#page?path=guide/start.md")
    link = share()
    assert share() == link
    assert f"[on]({source.url('/guide/advanced#tuning')})" in server.get(link).text
    in_browser = server.get(link, headers={"Accept": "text/html"}).text
    assert f">{source.url('/guide/start')}</a>" in in_browser and 'href="#md-end"' in in_browser
    remove(ends_sharing=False)
    expect(tab.locator("#toast")).to_contain_text("still readable through 1 share link")

    tab.goto(f"{server.origin}/#page?path=guide/advanced.md")
    other = share()
    remove(ends_sharing=True)
    expect(tab.locator("#toast")).to_contain_text("ended 1 share link")
    assert (server.get(link).status_code, server.get(other).status_code) == (200, 404)

    follow(tab, "Shared")
    expect(tab.locator("#links strong")).to_have_text(["Start"])
    press(tab, "End: Start")
    expect(tab.locator("#link-count")).to_contain_text("Nothing is shared")
    assert server.get(link).status_code == 404


def test_back_forward_and_reload_keep_the_place_in_a_page(tab, server, manual):
    tab.goto(f"{server.origin}/#page?path=guide/start.md")
    top = scroll_to(tab, tab.get_by_role("link", name="Skip"))
    follow(tab, "Skip")
    expect(tab.get_by_role("heading", name="End")).to_be_in_viewport()
    tab.go_back()
    expect(tab.get_by_role("link", name="Skip")).to_be_in_viewport()
    follow(tab, "on")
    expect(tab.get_by_role("heading", name="Tuning")).to_be_in_viewport()
    tab.evaluate("scrollTo(0, 700)")
    tab.go_back()
    expect_place(tab, "Start", top)
    tab.reload()
    expect_place(tab, "Start", top)
    tab.go_forward()
    expect_place(tab, "Advanced", 700)


def test_back_and_reload_keep_the_place_in_the_list_and_in_hits(tab, server, home):
    (home / "library").mkdir()
    for number in range(100, 230):
        (home / "library" / f"{number}.md").write_text(f"# Note {number}\n\nPear {number}.\n")
    tab.goto(f"{server.origin}/#library")
    press(tab, "Show more")
    for address, position in (("#library", 120), ("#library?q=pear", 20)):
        tab.evaluate("address => location.hash = address", address)
        expect(tab.locator("#entries a")).to_have_count(30 if "q=" in address else 130)
        entry = tab.locator("#entries a").nth(position)
        top = scroll_to(tab, entry)
        entry.click()
        expect(tab.locator("#rendered h1")).to_be_in_viewport()
        tab.go_back()
        expect(entry).to_be_focused()
        expect_place(tab, "pulpie", top)
        tab.reload()
        expect(entry).to_be_focused()
        expect_place(tab, "pulpie", top)


def test_a_hit_opens_at_its_section_in_an_upload_and_in_either_view(tab, server, manual):
    text = f"<h2>Fruit</h2><p>Pears.</p>{FILLER}<h2>Fruit</h2><p>Medlars.</p>{FILLER}"
    server.post("/api/library", data=page("Notes", text))
    prose = "".join(f"Sentence {number} is a part of it. " * 20 + "\n\n" for number in range(40))
    server.post("/api/library", data=prose.replace("25 is", "25 has sloes", 1), name="plain.md")
    passage = server.get("/api/search", q="sloes").json()["hits"][0]["text"][:12]
    tab.goto(server.origin)
    for view, mark in (("Markdown", ""), ("Rendered", "## ")):
        for word, heading in (("medlars", "Fruit"), ("quinces", "Tuning")):
            tab.evaluate("word => location.hash = `library?q=${word}`", word)
            tab.locator("#entries a", has_text=word).click()
            expect(tab.locator(":focus")).to_have_text(mark + heading)
            expect(tab.locator(":focus")).to_be_in_viewport()
            assert tab.evaluate("scrollY") > 1000
        tab.evaluate("location.hash = 'library?q=sloes'")
        tab.locator("#entries a", has_text="sloes").click()
        expect(tab.locator(":focus")).to_contain_text(passage)
        press(tab, view)
        expect(tab.get_by_text(passage).filter(visible=True)).to_be_in_viewport()


def test_reload_save_and_share_keep_what_is_on_screen(tab, server, source, manual, home):
    url, file = source.url("/guide/advanced"), home / "library" / "guide" / "advanced.md"
    crawled = file.read_text()
    tab.goto(server.origin)
    tab.get_by_text("Options").click()
    tab.get_by_label("Detail").select_option("raw")
    convert(tab, url)
    press(tab, "Save")
    expect(tab.get_by_role("alert")).to_contain_text("this is the page's source")
    assert file.read_text() == crawled

    source.pages["/news"] = page("Seen")
    tab.get_by_label("Detail").select_option("")
    convert(tab, source.url("/news"))
    expect(tab.locator("#rendered h1")).to_have_text("Seen")
    source.pages["/news"] = Reply(status=503)
    source.requests.clear()
    tab.reload()
    expect(tab.locator("#rendered h1")).to_have_text("Seen")
    expect(tab.get_by_label("URL")).to_have_value(source.url("/news"))
    press(tab, "Save")
    expect(tab.locator("#toast")).to_contain_text("Saved as")
    press(tab, "Share")
    expect(tab.locator("#toast")).to_contain_text("Anyone who has it")
    link = tab.get_by_label("Share link").input_value().removeprefix(server.origin)
    (saved,) = (home / "library").rglob("news.md")
    advance_time(2 * HOUR)
    assert server.get(link).text.startswith("# Seen") and not source.requests

    source.pages["/news"] = page("Changed")
    convert(tab, source.url("/news"))
    for answer, title in (("Cancel", "# Seen"), ("Replace", "# Changed")):
        press(tab, "Save")
        press(tab, answer)
        expect(tab.locator("main")).to_have_attribute("aria-busy", "false")
        assert title in saved.read_text()


def test_no_old_result_stands_under_a_new_request(tab, server, source, manual):
    release = threading.Event()
    source.pages["/slow"] = lambda _: release.wait(60) and page("Slow")
    tab.goto(server.origin)
    convert(tab, source.url("/retries"))
    expect(tab.locator("#rendered h1")).to_have_text("Retries")
    convert(tab, source.url("/slow"))
    expect(tab.locator("#viewer")).to_be_hidden()
    tab.reload()
    expect(tab.locator("main")).to_have_attribute("aria-busy", "true")
    follow(tab, "Library")
    expect(tab.locator("#count")).to_have_text("3 pages")
    release.set()
    expect(tab.locator("#toast")).to_contain_text("Converted Slow")
    follow(tab, "Convert")
    expect(tab.locator("#rendered h1")).to_have_text("Slow")

    convert(tab, source.url("/missing"))
    expect(tab.get_by_role("alert")).to_contain_text("404")
    follow(tab, "Library")
    follow(tab, "Convert")
    expect(tab.get_by_role("alert")).to_contain_text("404")
    expect(tab.locator("#viewer")).to_be_hidden()

    tab.goto(f"{server.origin}/#library?q=quinces")
    expect(tab.locator("#entries a")).to_have_count(1)
    tab.evaluate("() => { window.realFetch = fetch; fetch = () => Promise.reject(Error()); }")
    tab.get_by_role("searchbox").fill("skip")
    press(tab, "Search")
    expect(tab.get_by_role("alert")).to_contain_text("did not answer")
    expect(tab.locator("#entries a")).to_have_count(0)
    tab.evaluate("() => { fetch = realFetch; }")
    press(tab, "Search")
    expect(tab.locator("#entries strong")).to_have_text(["Start > More"])


def test_sources_are_added_listed_in_order_and_searched(tab, server, source, manual, pypi):  # noqa: F811
    pypi.publish("widget", "1.2.0", {"README.md": "# Widget\n\nIt peels quinces.\n"})
    tab.goto(f"{server.origin}/#library")
    tab.get_by_text("Add a source", exact=True).click()
    add_source(tab, "./docs")
    expect(tab.locator("#add-status")).to_contain_text("cannot be added from here")
    add_source(tab, "pypi:widget")
    expect(tab.locator("#entries h2")).to_have_text(["widget 1.2.0"])
    tab.get_by_role("searchbox").fill("quinces")
    press(tab, "Search")
    expect(tab.locator("#entries small")).to_contain_text(["widget 1.2.0"])
    expect(tab.locator("#count")).to_have_text("1 passage.")
    follow(tab, "All")
    expect(tab.locator("#count")).to_have_text("2 passages.")

    tab.goto(f"{server.origin}/#library?q=guide.peel_all&source=guide")
    expect(tab.locator("#count")).to_contain_text("No page of guide has the name guide.peel_all.")

    follow(tab, "Library")
    follow(tab, "guide · 3")
    expect(tab.locator("#entries strong")).to_have_text(["Guide", "Start", "Advanced"])
    tab.locator("#entries a", has_text="Start").click()
    expect(tab.locator("#headings a")).to_have_text(["Start", "More", "End"])
    tab.locator("#headings a").last.click()
    expect(tab.get_by_role("heading", name="End")).to_be_focused()


def test_adding_a_source_is_stopped_and_then_finished(tab, server, source, monkeypatch):
    def add_and_keep_cancel(*arguments, cancel, **options):
        cancels.append(cancel)
        return add(*arguments, cancel=cancel, **options)

    def answer_slowly(_):
        reached.set()
        release.wait(60)
        return page("Slow")

    cancels, reached, release = [], threading.Event(), threading.Event()
    monkeypatch.setattr(sources, "add", add_and_keep_cancel)
    source.pages["/faq/"] = page("Questions", links=["slow"])
    source.pages["/faq/slow"] = answer_slowly
    tab.goto(f"{server.origin}/#library")
    tab.get_by_text("Add a source", exact=True).click()
    add_source(tab, source.url("/faq/"))
    expect(tab.get_by_role("progressbar")).to_be_visible()
    assert reached.wait(60)
    press(tab, "Stop")
    expect(tab.locator("#add-status")).to_have_text("Stopped. Add it again to finish.")
    expect(tab.get_by_label("Source to add")).to_be_focused()
    assert cancels[0].wait(60)
    release.set()
    press(tab, "Add")
    expect(tab.locator("#entries strong")).to_have_text(["Questions", "Slow"])


MESSAGES = {
    "It is a scan. Read it with --ocr.": "It is a scan. Read it with the option “Read scans”.",
    "It was slow. Try again, or allow longer with --timeout.": "It was slow. Try again.",
    "It is past --max-depth.": "It is past the server's max-depth setting.",
    "No such source. Name one of a, or add it with `pulpie add`.": "No such source. Name one of a.",
    "Not Found. See /openapi.json.": "Not Found.",
    "https://e.test/a--b/api is down. Try later.": "https://e.test/a--b/api is down. Try later.",
}


def test_messages_suit_the_page_and_large_text_fits_a_phone(tab, server, source, manual, home):
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto(f"{server.origin}/#page?path=guide/start.md")
    reword = "async all => all.map((await import('/wording.js')).reword)"
    assert tab.evaluate(reword, list(MESSAGES)) == list(MESSAGES.values())

    tab.evaluate("document.documentElement.style.fontSize = '200%'")
    expect(tab.locator("#remove")).to_be_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    tab.evaluate("login.showModal()")
    assert tab.evaluate("login.scrollWidth <= login.clientWidth && token.offsetWidth > 200")
    press(tab, "Cancel")

    with (home / "library" / "guide" / "start.md").open("a") as file:
        file.write("My note.\n")
    (home / "server.db").write_text("Not a database.")
    press(tab, "Remove")
    expect(tab.get_by_role("dialog")).to_contain_text("not be checked. Cannot use server.db")
    tab.get_by_role("dialog").get_by_text("Remove", exact=True).click()
    expect(tab.get_by_role("alert")).to_have_text(
        "guide/start.md was edited, and is left as it is."
    )
