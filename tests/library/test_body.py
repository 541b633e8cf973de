"""Rewriting the links of a saved page, and adding anchors to its headings."""

import html
import random

import pytest
from markdown_it import MarkdownIt

from pulpie_cli.core.document import Anchor, Document, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library.links import UrlLinker
from pulpie_cli.pipeline.body import body_from_document, body_from_markdown
from pulpie_cli.readers.registry import read
from pulpie_cli.web.page_keys import source_key

SITE = "https://example.com"
SAVED = {"/a/b": "a/b.md", "/c/": "c.md", "/f(x)": "f-x.md", "/mine": "my page.md"}


def relink(document, resource):
    linker = UrlLinker({source_key(SITE + path): name for path, name in SAVED.items()}, "out")
    return body_from_document(document, resource).relink(linker.rewriter_for("a/b.md"))


def relink_markdown(text):
    resource = Resource(f"{SITE}/a/b", text.encode(), "text/markdown")
    return relink(read(resource, ExtractOptions()), resource)


LINKS = {
    "to a saved page": (f"[x]({SITE}/c/#top)", "[x](../c.md#top)"),
    "without its trailing slash": ('[x](/c "Title")', '[x](../c.md "Title")'),
    "to this page": (f"[x]({SITE}/a/b#top) [y](b) [z](#top)", "[x](#top) [y](b.md) [z](#top)"),
    "to a page not saved": ("[x](../d)", f"[x]({SITE}/d)"),
    "with brackets": (r"[a [b]](/f(x)) [c](/f\(x\))", "[a [b]](../f-x.md) [c](../f-x.md)"),
    "in angle brackets": ("[x](</c/#a b>) [y](</c/>)", "[x](<../c.md#a b>) [y](../c.md)"),
    "a name with a space": ("[x](/mine)", "[x](../my%20page.md)"),
    "around an image": ("[![i](i.png)](/c/)", f"[![i]({SITE}/a/i.png)](../c.md)"),
    "by reference": ("[x]\n\n[x]: /c/", "[x]\n\n[x]: ../c.md"),
    "in a table": ("| a | b |\n|-|-|\n| [x](/c/) | y |", "| a | b |\n|-|-|\n| [x](../c.md) | y |"),
    "after a stray backtick": ("` [x](/c/)", "` [x](../c.md)"),
}
NOT_LINKS = [
    "`[x](/c/)` and ``a ` [x](/c/)``",
    "`a\n[x](/c/)`",
    "```\n[x](/c/)\n```",
    "> - ~~~\n>   [x](/c/)\n>   ~~~",
    "    [x](/c/)",
    r"\[x](/c/)",
    "$f[i](x)$",
    "[^1]: /c/",
    "[x](mailto:a@example.com)",
]


@pytest.mark.parametrize("case", LINKS)
def test_links_lead_to_saved_files(case):
    markdown, expected = LINKS[case]
    assert relink_markdown(markdown) == expected + "\n"


@pytest.mark.parametrize("markdown", NOT_LINKS)
def test_code_is_never_touched(markdown):
    assert relink_markdown(markdown) == markdown + "\n"


def _random_fragment(rng, depth):
    lookalike = html.escape(f"[x]({SITE}/c/)" + rng.choice(["", "`", "\n```\n", "]", "\\", "$"]))
    leaves = [
        f"<p>{lookalike} <a href='/c/'>{rng.choice([lookalike, 'x', '<code>]</code>'])}</a></p>",
        f"<p><code>{lookalike}</code> <a href='/c/'>x</a></p>",
        f"<pre>{lookalike}\n# {lookalike}</pre>",
        f"<table><tr><th>a</th><th>b</th><tr><td>{lookalike}<td><a href='/c/'>x</a></table>",
        f"<table><tr><th>a</th><th>b</th><tr><td><pre>{lookalike}</pre><td>x</table>",
    ]
    if depth and rng.random() < 0.5:
        inner = "".join(_random_fragment(rng, depth - 1) for _ in range(2))
        return rng.choice(["<ol><li>{}</ol>", "<blockquote>{}</blockquote>"]).format(inner)
    return rng.choice(leaves)


def test_relinking_changes_every_link_and_nothing_else():
    rng, parser = random.Random(1), MarkdownIt().enable("table")
    for _ in range(150):
        page = f"<main><h1>T</h1>{_random_fragment(rng, 3)}{_random_fragment(rng, 3)}</main>"
        resource = Resource(f"{SITE}/a/b", page.encode(), "text/html")
        document = read(resource, ExtractOptions(select="main"))
        expected = parser.render(document.markdown).replace(f'href="{SITE}/c/"', 'href="../c.md"')
        assert parser.render(relink(document, resource)) == expected, document.markdown


def test_a_heading_gets_anchors_for_ids_that_differ_from_its_slug():
    lines = ["# A", "```", "# B", "```", "## B", "## B", "- ### `c()`", "> ## D"]
    anchors = [(0, "a"), (4, "b"), (5, "b-1"), (5, "b2"), (6, "m.c"), (6, 'x"<'), (7, "id")]
    document = Document(
        SITE, "A", "\n".join(lines), "builtin", anchors=tuple(map(Anchor._make, anchors))
    )
    assert body_from_document(document, Resource(SITE, b"")).text.split("\n") == [
        *lines[:5],
        '<a id="b2"></a>',
        "## B",
        '- <a id="m.c"></a><a id="x&quot;&lt;"></a>',
        "  ### `c()`",
        '> <a id="id"></a>',
        "> ## D",
    ]


@pytest.mark.parametrize("before", ["a\r\rb\r", "- " * 200 + "deep\n\n"], ids=["CR", "nesting"])
def test_a_link_is_found_whatever_comes_before(before):
    body = body_from_markdown(f"{before}[x](/y)\n", "https://example.com/")
    assert body.urls == ["https://example.com/y"]
