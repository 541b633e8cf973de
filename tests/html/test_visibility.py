"""The word SECRET is in the Markdown exactly when Chromium draws it."""

import io
import shutil

import pytest
from PIL import Image, ImageChops
from playwright.sync_api import sync_playwright

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read
from tests.html.helpers import render_body

SCRIPT = "<script>1</script>"
LINK = '<link rel="stylesheet" href="data:text/css,{}">'
GRADIENT = "background:linear-gradient(red,blue)"
MAX_UNSEEN_DIFFERENCE = 16  # Of 255, in any channel.
MAX_UNREAD_ROWS = 3


def span(style):
    return f'<p>Text <span style="{style}">SECRET</span></p>'


def sheet(css, html='<div class="a"><p class="b">SECRET</p></div>'):
    return f"<style>{css}</style>{html}"


UNSEEN = [
    span("display:/* */NONE"),
    span("position:absolute;left:-999px"),
    span("position:absolute;right:9999px"),
    span("display:block;margin-left:-10000px"),
    span("display:block;transform:translateX(-9999px)"),
    span("display:block;transform:scale(0)"),
    span("display:block;width:0;overflow:hidden"),
    span("display:block;content-visibility:hidden"),
    span("clip-path:circle(0)"),
    span("filter:opacity(0)"),
    span("opacity:.01"),
    span("font-size:1px"),
    span("font-size:0em"),
    span("font-size:1pt"),
    span("font:0/0 a"),
    span("color:transparent"),
    span("color:rgb(0 0 0 / 0%)"),
    span("color:#1230"),
    span("-webkit-text-fill-color:transparent"),
    span("color:white"),
    span("color:#FEFEFE !important"),
    span("color:hsl(0,0%,100%)"),
    span("background:#000"),
    span("color:#123;background:rgb(17,34,51)") + LINK.format(""),
    span("color:transparent") + LINK.format(""),
    span("font-size:1px") + LINK.format(""),
    '<pre>a <span style="position:absolute;left:-9999px">SECRET</span></pre>',
    '<pre><code>a <span style="font-size:0">SECRET<br>b</span></code></pre>',
    '<pre>a <b style="display:none">SECRET</b></pre>',
    '<pre>a <span style="color:#fff">SECRET</span></pre>',
    '<div class="code-block"><div class="line">a <i style="font-size:0">SECRET</i></div></div>',
    '<p><code>a <span style="opacity:0">SECRET</span></code></p>',
    '<div style="opacity:0"><p>SECRET</p></div>',
    '<div style="font-size:0"><p><b>SECRET</b></p><p style="font-size:16px">a</p></div>',
    '<div style="background:navy"><ul><li style="color:navy">SECRET</ul></div>',
    '<div style="color:#fff;background:#000"><p style="background:#fff">SECRET</p></div>',
    '<div style="visibility:hidden">SECRET <b style="visibility:visible">a</b></div>',
    '<table bgcolor="#ff0000"><tr><td><font color="red">SECRET</font></table>',
    '<h2>Why?</h2><div style="color:#fff">SECRET</div>',
    sheet(".a .b{display:none}"),
    sheet(".a .b{display:none}") + SCRIPT + LINK.format(""),
    sheet("div.a > p, x{visibility:hidden}"),
    sheet("h1 ~ x, .b:first-child{display:none}"),
    sheet(".a + p{display:none}", '<p class="a">a</p><p>SECRET</p>'),
    sheet("[title=x]{display:none}", '<p title="x">SECRET</p>'),
    sheet(".b{display:block} .a .b{display:none} .b{color:red}"),
    sheet(".b{display:none!important} .a .b{display:block}"),
    sheet("@media screen{.b{display:none}} @media print{.b{display:block}}"),
    sheet('@charset "utf-8";/* } */ @layer x{i{content:"}"} .b{display:none}}'),
    sheet(".b{position:absolute} .a .b{left:-9999px}"),
    sheet(".a{height:0} div{overflow:hidden}"),
    sheet(".a{background:#222} .b{color:#222}"),
    sheet(".b{color:#fff;background:#fff}") + LINK.format(""),
    sheet(".a{font-size:1px}"),
    sheet(".b{opacity:0}"),
    sheet("pre .c{display:none}", '<pre>a <span class="c">SECRET</span></pre>'),
    sheet(".big p{color:red}" * 2000, "") + sheet(".a .b{display:none}"),
    sheet(".big p{color:red}" * 2000, "") + sheet(".a p{display:none}"),
]
SEEN = [
    span("display:none;display:inline"),
    span("font-size:8px;color:#ccc"),
    span("color:white;background:black"),
    span("color:white;text-shadow:0 0 2px black"),
    span("color:transparent;-webkit-text-stroke:1px black"),
    span(f"color:white;{GRADIENT}"),
    span(f"color:transparent;{GRADIENT};-webkit-background-clip:text"),
    span("--c:red;color:var(--c)"),
    span("color:white") + LINK.format("p{background:black}"),
    span("color:white") + '<meta name="color-scheme" content="dark">',
    span("color:white") + sheet(":root{color-scheme:dark}", ""),
    f'<h2 style="{GRADIENT};background-clip:text"><b style="color:transparent">SECRET</b></h2>',
    '<p class="c" style="color:transparent">SECRET</p>'
    + LINK.format(f".c{{{GRADIENT};background-clip:text}}"),
    '<div style="background:white"><p class="c" style="color:white">SECRET</p></div>'
    + LINK.format(".c{background:red}"),
    '<ul style="font-size:0"><li>SECRET</ul>' + LINK.format("li{font-size:16px}"),
    '<div style="font-size:0"><p style="font-size:1rem">SECRET</p></div>',
    '<div style="color:white"><a href="/a">SECRET</a></div>',
    '<div style="visibility:hidden">a <b style="visibility:visible">SECRET</b></div>',
    '<div style="height:50px;background:red"></div><p style="margin-top:-40px;color:#fff">SECRET',
    '<div style="position:relative"><p style="color:#fff">SECRET</p>'
    '<i style="position:absolute;inset:0;z-index:-1;background:red"></i></div>',
    '<table bgcolor="black"><tr><td><font color="white">SECRET</font></table>',
    '<pre style="background:#24292e"><span style="color:#fff">SECRET</span></pre>',
    '<img alt="" style="color:transparent"><p>SECRET</p>',
    sheet(".c .b{display:none}"),
    sheet(".b .a{display:none}"),
    sheet(".a .b{display:none} div.a p.b{display:block}"),
    sheet(".b{display:none}", '<p class="b" style="display:block">SECRET</p>'),
    sheet(".b{display:block!important}", '<p class="b" style="display:none">SECRET</p>'),
    sheet(".b{display:none} @media (min-width:100px){.b{display:block}}"),
    sheet(".b{display:none; @media (min-width:100px){display:block}}"),
    sheet("@media (max-width:100px){.b{display:none}} @media print{.b{display:none}}"),
    sheet(".b::after{display:none}"),
    sheet(".b{opacity:0;animation:in 0s forwards} @keyframes in{to{opacity:1}}"),
    sheet("body{background:#111;color:#fff}"),
    sheet(".b{color:#fff} .a::before{content:'';position:fixed;inset:0;z-index:-1;background:red}"),
    sheet("html{font-size:1px} .b{font-size:16rem} h1{font-size:16rem}"),
    sheet(".b{display:none}") + sheet("i{color:red}" * 2000 + ".b{display:block}", ""),
]
# Hidden as the page loads, until a script or the reader shows them.
REVEALED = [
    sheet(".b{display:none} .a:hover .b{display:block}"),
    sheet(".a p{display:none} .a.open p{display:block}") + SCRIPT,
    sheet(".b:not(.active){display:none}"),
    sheet(".no-js p{display:none}", '<div class="no-js"><p>SECRET</p></div>') + SCRIPT,
    sheet("[x-cloak]{display:none}", "<p x-cloak>SECRET</p>") + SCRIPT,
    sheet(".b{opacity:0}") + SCRIPT,
    sheet(".b{display:none;max-height:0;transition:max-height 1s}") + SCRIPT,
    sheet(".wow{visibility:hidden}", '<p class="wow">SECRET</p>') + SCRIPT,
    sheet("x-card{visibility:hidden}", "<x-card>SECRET</x-card>") + SCRIPT,
    sheet(".c{visibility:hidden}", '<div class="c"><main>a</main></div><p class="c">SECRET</p>')
    + SCRIPT,
    '<span class="spoiler" style="color:#000;background:#000">SECRET</span>',
]


def page(html):
    return f"<!doctype html><h1>Title</h1><p>Some words.</p>{html}"


def convert(html, include=Include.NOTHING, **options):
    resource = Resource("https://example.com/", html.encode(), "text/html")
    return read(resource, ExtractOptions(**options), include)


@pytest.fixture(scope="module")
def is_drawn():
    """A function that tells whether changing the word changes enough of the page's pixels."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 320, "height": 320})

        def capture(html):
            tab.set_content(f"{html}<style>*{{font-family:monospace}}</style>")  # No word moves.
            return Image.open(io.BytesIO(tab.screenshot())).convert("RGB")

        def is_drawn(html):
            change = ImageChops.difference(capture(html), capture(html.replace("SECRET", "TERCES")))
            box = change.point(lambda value: value > MAX_UNSEEN_DIFFERENCE).getbbox()
            return box is not None and box[3] - box[1] > MAX_UNREAD_ROWS

        yield is_drawn
        browser.close()


@pytest.mark.parametrize("html", UNSEEN + SEEN, ids=lambda html: html[:90])
def test_text_is_kept_if_chromium_draws_it(html, is_drawn):
    is_kept = "SECRET" in convert(page(html), detail="full").markdown
    assert is_kept == is_drawn(page(html)) == (html in SEEN)


@pytest.mark.parametrize("html", REVEALED)
def test_text_that_may_be_revealed_is_kept(html):
    assert "SECRET" in convert(page(html), detail="full").markdown


def test_rules_apply_to_the_page_as_it_was_before_its_content_was_chosen():
    html = "<div><p>a</p><p class=b>Text <i>SECRET</i></p></div>"
    css = "p:first-child{display:none} p + .b i{display:none}"
    assert convert(page(sheet(css, html)), select=(".b",)).markdown.endswith("\n\nText\n")


def test_an_illegible_cell_keeps_its_column():
    table = '<table><tr><th>a<th>b<tr><td style="color:#fff">SECRET<td>c</table>'
    assert render_body(table) == "| a | b |\n| --- | --- |\n|  | c |"


def test_a_label_for_screen_readers_that_fills_a_cell_is_kept():
    table = '<table><tr><th>a<th>b<tr><td>c<td><span class="sr-only">Yes</span></table>'
    assert render_body(sheet(".sr-only{clip:rect(0,0,0,0)}", table)).endswith("| c | Yes |")


def test_a_page_that_seems_all_illegible_is_kept():
    text = "White words on a picture. " * 40
    assert text.strip() in render_body(f'<p style="color:#fff">{text}</p>')


def test_white_text_in_a_feed_is_kept_since_its_site_may_be_dark():
    item = '<item><description>&lt;p style="color:#fff">Words</description></item>'
    assert "Words" in convert(f"<rss><channel>{item}</channel></rss>").markdown


def test_explain_lists_illegible_text_as_hidden():
    document = convert(page(span("color:#fff")), Include.EXPLANATION, detail="full")
    assert document.explanation[-1] == "Dropped: span  (1 word, hidden) “SECRET”"


def test_a_selector_that_would_backtrack_is_matched():
    css = f"x {'div ' * 30} p, {'div ' * 30} b {{display:none}}"
    assert render_body(sheet(css, "<div>" * 500 + "<p>a <b>SECRET</b>")) == "a"
