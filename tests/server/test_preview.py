"""Markdown as inert HTML."""

import random
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.server.preview import render_preview

EXTERNAL = 'target="_blank" rel="noopener noreferrer"'
CASES = {
    "a heading has its slug": ("## A `b`", '<h2 id="md-a-b">A <code>b</code></h2>'),
    "a fragment follows it": ("[x](#a-b)", '<p><a href="#md-a-b">x</a></p>'),
    "a saved anchor": ('<a id="url"></a>', '<p><span id="md-url"></span></p>'),
    "an escaped anchor": ('<a id="&lt;init&gt;"></a>', '<p><span id="md-&lt;init&gt;"></span></p>'),
    "a saved page": ("[x](../a.md#b)", '<p><a data-page="../a.md#b">x</a></p>'),
    "a path of the server is no link": ("[x](/api?url=u)", "<p><a>x</a></p>"),
    "an image is a link": (
        "![a pear](https://e.test/p.png)",
        f'<p><a class="image" href="https://e.test/p.png" {EXTERNAL}>a pear</a></p>',
    ),
    "a linked image is one link": (
        "[*![a](https://e.test/p.png)*](https://e.test/)",
        f'<p><a href="https://e.test/" {EXTERNAL}><em><span class="image">a</span></em></a></p>',
    ),
    "the renderer's tags stay": ("H<sub>2</sub>O<br>", "<p>H<sub>2</sub>O<br></p>"),
    "other tags are text": ("<script>x</script>", "<p>&lt;script&gt;x&lt;/script&gt;</p>"),
    "a comment is not shown": ("<!-- page 2 -->", ""),
    "variables are not maths": (
        "$HOME/$USER, $A$B_DIR, $AB$CD",
        "<p>$HOME/$USER, $A$B_DIR, $AB$CD</p>",
    ),
    "nor are those in braces": ("${a}${b} or *${c}*:$d", "<p>${a}${b} or <em>${c}</em>:$d</p>"),
    "nor are commands": ("$(pwd)/$(date)", "<p>$(pwd)/$(date)</p>"),
    "maths may have a suffix": ("$n$th", '<p><span class="math inline">n</span>th</p>'),
    "maths is not emphasis": ("$a*b*<c$", '<p><span class="math inline">a*b*&lt;c</span></p>'),
}


@pytest.mark.parametrize("case", CASES)
def test_markdown_is_rendered(case):
    markdown, expected = CASES[case]
    assert re.sub(' data-line="0"', "", render_preview(markdown)).strip() == expected


def test_each_block_has_its_line():
    tree = LexborHTMLParser(render_preview("# A\n\nb\n\n- c\n- d\n\n```\ne\n```\n"))
    lines = [(node.tag, int(node.attributes["data-line"])) for node in tree.css("[data-line]")]
    assert lines == [("h1", 0), ("p", 2), ("ul", 4), ("li", 4), ("li", 5), ("code", 7)]


PIECES = [
    *"<>\"'`$[]()!|*#\\ \n",
    *("\n\n", "```", "$$", "[^1]", "[^1]: ", "|:-:|\n", "<!--", "-->", "&lt;", "&#106;", "</a>"),
    *("<script>", "<img src=x onerror=y>", "<svg onload=y>", '<a id="', "<b onclick=y>", "<b>"),
    *("](javascript:y)", "](data:text/html,y)", "](//e.test/a.md)", "](https://e.test/", "![a"),
]
TAGS = re.compile(
    "p|h[1-6]|a|span|div|section|[uo]l|li|pre|code|blockquote|[bh]r|table|t(head|body|[rhd])"
    "|em|strong|s|b|su[bp]"
)
ATTRIBUTES = {
    "href": "https://.*|mailto:.*|#.*",
    "id": r"md-.*|fn(ref)?[\d:]+",
    **dict.fromkeys(["class", "rel", "target", "start", "data-page", "data-line"], ".*"),
}


def test_no_markdown_gives_markup_that_runs_or_loads():
    rng = random.Random(1)
    for _ in range(1500):
        markdown = "".join(rng.choices(PIECES, k=rng.randint(1, 25)))
        tree = LexborHTMLParser(f"<body>{render_preview(markdown)}")
        for node in tree.css("body *"):
            assert TAGS.fullmatch(node.tag), markdown
            for name, value in node.attributes.items():
                assert re.fullmatch(ATTRIBUTES[name], value or "", re.DOTALL), markdown
