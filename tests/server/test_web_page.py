"""The web page, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.loopback import Reply, page

CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """With a profile, since a private window installs no apps. Each port is a site of its own."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=chromium,
            args=CHROMIUM_FLAGS,
            permissions=["clipboard-read", "clipboard-write"],
        )


@pytest.fixture
def tab(browser):
    opened, errors = browser.new_page(), []
    opened.on("pageerror", lambda error: errors.append(error))
    opened.on("console", lambda message: "Policy" in message.text and errors.append(message.text))
    yield opened
    opened.close()
    assert not errors


def convert(tab, url):
    tab.get_by_label("URL").fill(url)
    tab.keyboard.press("Enter")


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).press("Enter")


def test_convert_copy_download_save_search_and_remove_by_keyboard(tab, server, source):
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
    assert tab.evaluate("navigator.clipboard.readText()") == markdown
    with tab.expect_download() as download:
        press(tab, "Download")
    assert download.value.suggested_filename == "retries.md"
    assert download.value.path().read_text() == markdown
    press(tab, "Save")
    expect(tab.locator("#toast")).to_contain_text("Saved as")

    tab.get_by_role("link", name="Library").press("Enter")
    expect(tab.locator("#entries strong")).to_have_text(["Install", "Retries"])
    tab.keyboard.type("backoff\n")
    expect(tab.locator("#entries strong")).to_have_text(["Retries > Backoff"])
    tab.locator("#entries a").press("Enter")
    tab.get_by_role("link", name="setup").press("Enter")
    expect(tab.locator("#rendered pre")).to_have_text("pip install shelf")
    tab.once("dialog", lambda dialog: dialog.accept())
    press(tab, "Remove")
    expect(tab.locator("#entries strong")).to_have_text(["Retries"])


def test_a_file_is_dropped_or_chosen_and_a_failure_is_shown(tab, server, source):
    tab.goto(f"{server.origin}/#library")
    expect(tab.locator("#count")).to_contain_text("Nothing is saved")
    tab.evaluate(
        """() => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File(["fruit,price\\npear,2\\n"], "stock.csv"));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }"""
    )
    expect(tab.locator("#rendered td")).to_have_text(["pear", "2"])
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


def test_it_asks_for_a_token_until_one_is_right(tab, start, source, token):
    tab.goto(start(require_token=True).origin)
    convert(tab, source.url("/retries"))
    for typed, reason in (("wrong", "pulpie token add"), (token, "not valid")):
        expect(tab.locator("#login-reason")).to_contain_text(reason)
        tab.keyboard.type(f"{typed}\n")
    expect(tab.locator("#rendered h1")).to_have_text("Retries")


def test_it_fits_a_phone_follows_dark_mode_and_installs(tab, server, source):
    source.pages["/wide"] = page("Wide", f"<pre>{'code ' * 99}</pre><p>{'word' * 99}</p>")
    requested = []
    tab.on("request", lambda request: requested.append(request.url))
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.emulate_media(color_scheme="dark")
    tab.goto(server.origin)
    convert(tab, source.url("/wide"))
    expect(tab.locator("#rendered h1")).to_have_text("Wide")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    assert all(url.startswith(server.origin) for url in requested)

    expect(tab.locator("body")).to_have_css("background-color", "rgb(23, 20, 18)")
    press(tab, "Dark mode")
    tab.reload()
    expect(tab.locator("body")).to_have_css("background-color", "rgb(251, 248, 243)")

    result = tab.context.new_cdp_session(tab).send("Page.getInstallabilityErrors")
    assert result == {"installabilityErrors": []}
    tab.evaluate("navigator.serviceWorker.ready")
    server.post("/api/stop")
    server.thread.join(60)
    tab.reload()
    convert(tab, source.url("/wide"))
    expect(tab.get_by_role("alert")).to_contain_text("pulpie serve is running")
