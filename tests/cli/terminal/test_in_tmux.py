import re
import shutil
import threading

import pytest

from tests.loopback import Reply, Site, page

CODE = '<pre><code class="language-python">import queue</code></pre>'
COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3[0-8]|9[0-7])m")


def filler(name):
    return "".join(f"<p>{name} paragraph {n} says enough to be kept here.</p>" for n in range(30))


def test_a_short_page_is_styled_and_needs_no_pager(tmux, site):
    site.pages["/"] = page("Short", CODE + "<p>Plain &#27;[2J\x1b]0;x\x07 words.</p>")
    tmux.pulpie("get", site.url(), env="PAGER=false")
    assert "Plain [2J]0;x words." in tmux.wait_for("# Short", "  import queue", "status 0")
    assert re.search(COLOUR.pattern + "import", tmux.wait_for(ansi=True))
    tmux.pulpie("get", site.url(), "--frontmatter", "--fields", "title", env="NO_COLOR=1")
    assert not COLOUR.search(tmux.wait_for('title: "Short"', "status 0", ansi=True))


@pytest.mark.skipif(not shutil.which("less"), reason="needs less")
def test_a_long_page_goes_through_less(tmux, site):
    site.pages["/"] = page("Long", '<p>Read <a href="/b">this</a> first.</p>' + filler("Long"))
    tmux.pulpie("get", site.url())
    assert "ESC" not in tmux.wait_for("# Long", "Read this[1] first.")
    tmux.press("C-c")
    # less may drop a key that comes while it handles the interrupt.
    tmux.wait_for(f"[1] {site.url('/b')}", "(END)", pressing="G")
    tmux.press("q")
    tmux.wait_for("status 0")


@pytest.mark.parametrize(
    ("pager", "shown"), [("sed s/Long/Paged/", "Paged"), ("", "Long"), ("not-installed", "Long")]
)
def test_the_pager_variable_chooses_the_pager(pager, shown, tmux, site):
    site.pages["/"] = page("Long", filler("Long"))
    tmux.pulpie("get", site.url(), env=f"PAGER='{pager}'")
    tmux.wait_for(f"{shown} paragraph 29", "status 0")


def test_links_history_find_and_save(tmux, site, tmp_path):
    links = '<p>See <a href="/b#x1">the rest</a> and <a href="/gone">the past</a> too.</p>'
    site.pages["/a"] = page("Apples", links + filler("Apple"))
    section = '<h2 id="x1">Ripeness</h2><p>Soft fruit is ripe, as <a href="#x2">below</a>.</p>'
    site.pages["/b"] = page(
        "Berries", filler("Early") + section + filler("Late") + '<h2 id="x2">Jam</h2><p>Boil.</p>'
    )
    tmux.pulpie("browse", site.url("/a"), "-d", "kept")
    tmux.wait_for("the rest[1] and the past[2]")
    tmux.type("2\r")
    tmux.wait_for("404", "# Apples")
    tmux.type("9\r")
    tmux.wait_for("There is no link 9. This page has 2 links.")
    tmux.type("/PARAGRAPH 25\r")
    tmux.wait_for("Apple paragraph 25", "Match 1 of 1")
    tmux.type("1")
    tmux.wait_for("Link: 1", site.url("/b#x1"))
    tmux.type("\r")
    assert tmux.wait_for("Berries ·").startswith("## Ripeness")
    tmux("resize-window", "-x", 30, "-y", 12)
    assert tmux.wait_for("Late paragraph 0 says enough\nto be").startswith("## Ripeness")
    tmux("resize-window", "-x", 80, "-y", 20)
    tmux.type("1\r")
    tmux.wait_for("## Jam")
    tmux.type("bb")
    tmux.wait_for("Apple paragraph 25")
    tmux.press("Right")
    tmux.wait_for("## Ripeness")
    tmux.type("s")
    tmux.wait_for("Saved as kept/")
    (saved,) = (tmp_path / "kept").glob("*.md")
    assert "# Berries" in saved.read_text()
    assert site.paths.count("/b") == 1
    tmux.type("?")
    tmux.wait_for("Follow that link")
    tmux.type("qq")
    assert "Ripeness" not in tmux.wait_for("status 0")


def test_a_link_cannot_open_a_file_or_send_a_header_to_another_origin(tmux, site, tmp_path):
    secret = tmp_path / "secret.md"
    secret.write_text("# Secret")
    with Site() as other:
        other.pages["/"] = page("Other")
        markdown = f'# Start\n\n<a href="{secret.as_uri()}">a</a> [b]({other.url()})\n'
        site.pages["/"] = Reply(markdown, content_type="text/markdown")
        tmux.pulpie("browse", site.url(), "--header", "X-Key: 1")
        tmux.wait_for("a[1] b[2]")
        tmux.type("1\r")
        tmux.wait_for("Only http", "# Start")
        tmux.type("2\r")
        tmux.wait_for("# Other")
    assert site.requests[0].headers["X-Key"] == "1"
    assert "X-Key" not in other.requests[0].headers


def test_go_stop_suspend_and_interrupt(tmux, site):
    requested, released = threading.Event(), threading.Event()
    site.pages |= {"/a": page("Apples"), "/b": page("Berries")}

    def hang(_):
        requested.set()
        released.wait(60)

    site.pages["/slow"] = hang
    tmux.pulpie("browse", site.url("/a"))
    tmux.wait_for("# Apples")
    tmux.type("g/slow\r")
    tmux.wait_for("Loading")
    assert requested.wait(60)
    tmux.press("C-c")
    tmux.wait_for("Stopped.", "# Apples")
    released.set()
    tmux.type(f"g{site.url('/bx')}\x7f\r")
    tmux.wait_for("# Berries")
    tmux.press("C-z")
    assert "Berries" not in tmux.wait_for("ready$")
    tmux.type("fg\r")
    tmux.wait_for("# Berries")
    tmux.press("C-c")
    tmux.wait_for("fg\n")
    tmux.type("echo ended $?\r")
    tmux.wait_for("echo ended $?", "ended 130")


def test_browse_needs_a_terminal(site, pulpie):
    run = pulpie("browse", site.url())
    assert (run.returncode, site.paths) == (2, [])
    assert "use pulpie get" in run.stderr
