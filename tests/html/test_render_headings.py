import pytest

from tests.html.helpers import render_body, render_page

METHOD = (
    '<dl class="py method"><dt class="sig" id="asyncio.Queue.join"><em>async </em>'
    '<span class="sig-name">join</span>(<a href="/t">t</a>)<a href="/s">'
    '<span class="viewcode-link">[source]</span></a><a href="#asyncio.Queue.join">¶</a><dd>a</dl>'
)
TITLES = {
    "its own h1": ("<h1>Own <code>x</code></h1>a", "Own x", "# Own `x`\n\na"),
    "an h1 below a date": ("<p>May 1<h1>Own</h1>", "Own", "# Own\n\nMay 1"),
    "a leading h2 above all others": ("<h2>Own</h2><h3>a</h3>", "Own", "# Own\n\n### a"),
    "an h2 that the title repeats": ("<h2>Given</h2><h2>a</h2>", "Given", "# Given\n\n## a"),
    "sections only": ("<h2>a</h2><h2>b</h2>", "Given *", "# Given *\n\n## a\n\n## b"),
    "more h1s are demoted": (
        "<h1>Given</h1><h1>a</h1><h2>b</h2>",
        "Given",
        "# Given\n\n## a\n\n### b",
    ),
    "h1s as sections": ("<h1>a</h1><h1>b</h1>", "Given *", "# Given *\n\n## a\n\n## b"),
    "an empty h1": ("<h1> </h1>a", "Given *", "# Given *\n\na"),
}
HEADINGS = {
    "breaks and bold are dropped": ("<h2><b>a<br>b</b></h2>", "## a b"),
    "closing hashes are text": ("<h2>C# and #</h2>", r"## C# and \#"),
    "a link to itself is text": ('<h2 id="a"><a href="#a">b</a></h2>', "## b"),
    "a permalink sign inside its link is removed": (
        '<h2 id="a"><a href="#a">C#<span aria-hidden="true">#</span></a></h2>',
        "## C#",
    ),
    "a permalink's icon is removed": ('<h2>a<a href="#a"><img src="/link.svg"></a></h2>', "## a"),
    "a link around it is text": ('<a href="#a"><h2 id="a">b</h2></a>', "## b"),
    "a link elsewhere stays": ('<h2><a href="/a">b</a></h2>', "## [b](https://example.com/a)"),
    "by its role": ('<div role="heading" aria-level="3">a</div>', "### a"),
    "a definition is qualified, below its section": (
        f"<h2>s</h2>{METHOD}",
        "## s\n\n### `async asyncio.Queue.join(`[`t`](https://example.com/t)`)`\n\n"
        "[\\[source\\]](https://example.com/s)\n\na",
    ),
    "terms that can be linked to": (
        '<dl><dt id="a"><code>a</code> (int)<dd>b</dl>',
        "## `a` (int)\n\nb",
    ),
    "a Dokka signature": ('<div class="symbol monospace">fun a()</div>', "`fun a()`"),
    "a pdoc definition": (
        '<div id="A.b"><div class="attr function">def <span class="name">b</span>()</div></div>',
        "### `def A.b()`",
    ),
}


@pytest.mark.parametrize("case", TITLES)
def test_the_title_is_the_one_top_heading(case):
    html, title, markdown = TITLES[case]
    rendered = render_page(html, title="Given *")
    assert (rendered.title, rendered.markdown) == (title, markdown + "\n")


@pytest.mark.parametrize("case", HEADINGS)
def test_headings_keep_their_text(case):
    html, expected = HEADINGS[case]
    assert render_body(html) == expected


def test_anchors_name_the_lines_of_their_headings():
    rendered = render_page(
        '<section id="top"><h1>T</h1><pre>a\nb</pre><p id="text">c</p><a name="old"></a>'
        f'<section id="outer"><span id="label"></span><h2 id="own">S</h2>{METHOD}</section>'
        '<h2>U<a href="#by%20link">#</a></h2>'
    )
    lines = rendered.markdown.split("\n")
    assert {name: lines[line][:10] for line, name in rendered.anchors} == {
        "top": "# T",
        "text": "c",
        **dict.fromkeys(["own", "label", "outer", "old"], "## S"),
        "asyncio.Queue.join": "### `async",
        "by link": "## U",
    }
