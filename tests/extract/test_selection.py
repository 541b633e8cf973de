"""The rules that turn scores into content. The last character of a block sets its score."""

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.extract.content import find_large_menus
from pulpie_cli.extract.head import read_head
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Prediction
from pulpie_cli.extract.selection import select_blocks
from pulpie_cli.html.blocks import build_layout

SCORES = {"+": 0.99, "~": 0.6, "?": 0.2, "-": 0.01, "*": np.nan}
MENU = "<nav><p>menu-</p><p>more-</p></nav>"


def select(html, page_type="service", **options):
    """Return the first word of each block that is kept, and the warnings."""
    tree = LexborHTMLParser(html)
    layout = build_layout(tree.body)
    scores = np.array([SCORES.get(block.text[-1:], 0) for block in layout.blocks], np.float32)
    kept, warnings = select_blocks(
        layout, Prediction(scores, {page_type: 1}), read_head(tree, ""), ExtractOptions(**options)
    )
    names = [block.text[:-1].partition(" ")[0] or "img" for block in layout.blocks]
    return " ".join(name for name, keep in zip(names, kept, strict=True) if keep), warnings


def table(*cells):
    rows = "".join(
        f"<tr><td>{a}</td><td>{b}</td></tr>" for a, b in zip(*[iter(cells)] * 2, strict=True)
    )
    return f"<table>{rows}</table>"


CASES = {
    "code in the content stays": ("<p>a+</p><pre>code-</pre><p>b+</p>", "a code b"),
    "a run of code stays": (
        "<p>a+</p><pre>x-</pre><pre>y-</pre><pre>z-</pre><p>b+</p>",
        "a x y z b",
    ),
    "code that ends the content stays": ("<p>a+</p><div><pre>code-</pre></div>", "a code"),
    "code in a comment goes": (
        "<p>a+</p><div class=comment><p>me-</p><pre>code-</pre><p>bye-</p></div>",
        "a",
    ),
    "a table in the content stays": (
        f"<p>a+</p>{table('c-', 'd-', 'e-', 'f-')}<p>b+</p>",
        "a c d e f b",
    ),
    "a table has no gaps": (table("c+", "d-", "e+", "f-"), "c d e f"),
    "a line beside a table stays": (
        f"<div class=lead>a-</div>{table('c+', 'd+', 'e+', 'f+')}<div class=small>b-</div>",
        "a c d e f b",
    ),
    "a link or a footer beside a table goes": (
        f"<div><a href=/>a-</a></div>{table('c+', 'd+', 'e+', 'f+')}<div class=footer>b-</div>",
        "c d e f",
    ),
    "a heading stays with its text": ("<p>a+</p><h2>h-</h2><h3>i-</h3><p>b+</p>", "a h i b"),
    "a heading goes with its text": (
        "<p>a+</p><div class=related><h2>h-</h2><p>ad-</p></div><p>b+</p>",
        "a b",
    ),
    "an image in the content stays": ("<p>a+</p><div><img src=x></div><p>b+</p>", "a img b"),
    "an image in an advert goes": (
        "<p>a+</p><div class=ad><img src=x><p>ad-</p></div><p>b+</p>",
        "a b",
    ),
    "unscored text follows its neighbours": ("<p>a+</p><p>tab*</p><p>b+</p>", "a tab b"),
    "a plain list after the text stays": (
        "<p>a long text+</p><ul><li>b-</li><li>c-</li></ul>",
        "a b c",
    ),
    "a named list after the text goes": (
        "<p>a long text+</p><ul class=tags><li>b-</li><li>c-</li></ul>",
        "a",
    ),
    "an API's entry is whole": (
        "<pre>a+</pre><dl class=api><dt class=sig>b-<dt class=sig>c-<dd><p>d+<p class=new>e-</dl>",
        "a b c d e",
    ),
    "an entry with an anchor is whole on a long page": (
        f"<p>a {'text ' * 9}+<article><h4 id=open>b-</h4><div class=types>c-</div><p>d+</article>"
        + "<nav>menu-</nav>" * 100,
        "a b c d",
    ),
    "inline code marks docs too": (
        "<p><code>a+</code></p>" * 3 + "<div class=table><p class=title>b-<p class=x>c-<p>d+</div>",
        "a a a b c d",
    ),
    "a sidebar in docs is not made whole": (
        "<pre>a long text+</pre><div class=sidebar><p>b+<p class=x>c of it-<p class=x>d too-</div>",
        "a b",
    ),
    "a list of contents may open an article": (
        "<article><ul class=simple><li>a-<li>b-</ul><pre>c of a text+</pre><nav>d-</nav></article>",
        "a b c",
    ),
    "a callout in docs stays": ("<pre>a text+</pre><div class=tip>b-</div><p>c+</p>", "a b c"),
    "a table of links at the end goes": (
        f"<p>a+</p><div class=navfooter><hr>{table('<a href=c>c-</a>', 'd-', 'e-', 'f-')}</div>",
        "a",
    ),
    "a plain main element is whole": ("<main><div>a-</div><p>b+</p><div>c-</div></main>", "a b c"),
    "one with boilerplate is not": ("<main><div>a-</div><p>b+</p><nav>c-</nav></main>", "b"),
    "a list has no gaps": ("<ul><li>a+<li>b-<li>c+<li>d-<li>e-</ul>", "a b c d e"),
    "a table of data at the end stays, whatever its name": (
        f"<p>a+</p><div class=meta>{table('c-', 'd-', 'e-', 'f-')}</div>",
        "a c d e f",
    ),
    "a quotation keeps its credit": (
        "<blockquote><p>a+</p><footer>b-</footer></blockquote>",
        "a b",
    ),
    "a page of nothing but adverts is empty": ("<div class=ad>a+</div>" * 3, ""),
    "a last note stays": ("<p>a+</p><aside class=warning>b-</aside>", "a b"),
    "a section is not judged by its slug": (
        "<p>a+</p><section id=metadata><h2>b-</h2><p>c-</p></section>",
        "a b c",
    ),
    "a long list of contents stays": (
        "<p>a sentence of several words+</p><ul>" + "<li class=x>b-" * 120 + "</ul>",
        "a" + " b" * 120,
    ),
    "so does a menu under a lone title": ("<h1>a+</h1><nav><p>b-</p><p>c-</p></nav>", "a b c"),
    "a sign-up box goes": ("<p>a text+</p><div class=newsletter>b+</div><p>c+</p>", "a c"),
    "a promotion goes": ("<p>a text+</p><div class=promo-box>b+</div><p>c+</p>", "a c"),
    "a page builder's card stays": ("<p>a text+</p><p class=ui-promo>b+</p><p>c+</p>", "a b c"),
    "a section on newsletters stays": (
        "<p>a text+</p><div id=newsletter>b+</div><p>c+</p>",
        "a b c",
    ),
    "the title stays": ("<h1>title-</h1><p class=byline>by-</p><p>a+</p>", "title a"),
    "a logo above the title goes": (
        "<meta property=og:title content=title>"
        "<h1><a href=/>site+</a></h1><h2>title+</h2><p>a+</p>",
        "title a",
    ),
    "a logo is no title": ("<h1><a href=/>site-</a></h1><p>by-</p><p>a+</p>", "a"),
}


@pytest.mark.parametrize("case", CASES)
def test_gaps_are_filled_and_boilerplate_is_dropped(case):
    html, expected = CASES[case]
    assert select(f"{MENU}<div>{html}</div>{MENU}") == (expected, ())


@pytest.mark.parametrize(("page_type", "expected"), [("article", "a"), ("listing", "a b")])
def test_the_threshold_is_higher_for_an_article(page_type, expected):
    html = f"<p>a {'sure ' * 20}+</p><div class=widget>b~</div>"
    assert select(html, page_type) == (expected, ())


ARTICLE_ENDINGS = {
    "a link to another story goes": ("<p><a href=/next>b-</a></p>", "a"),
    "teasers go, whatever they are called": ("<div class=weiter><h2>b-</h2><p>c-</p></div>", "a"),
    "a list of sources stays": ("<ol><li>b-<li>c-</ol>", "a b c"),
    "a note stays": ("<div class=footnotes>b-</div>", "a b"),
    "what follows code stays": ("<pre>b+</pre><p><a href=/next>c-</a></p>", "a b c"),
}


@pytest.mark.parametrize("case", ARTICLE_ENDINGS)
def test_little_is_restored_after_an_article(case):
    html, expected = ARTICLE_ENDINGS[case]
    assert select(f"{MENU}<div><p>a long text+</p>{html}</div>{MENU}", "article") == (expected, ())


@pytest.mark.parametrize(
    ("options", "expected"), [({"precision": True}, "a"), ({}, "a b"), ({"recall": True}, "a b c")]
)
def test_precision_and_recall_move_the_threshold(options, expected):
    html = f"<p>a {'sure ' * 20}+</p><p>b~</p><div class=ad><p>c?</p><p class=ad>d-</p></div>"
    assert select(html, **options) == (expected, ())


LONG = "copy of a sentence that is too long to repeat by chance+"


def divs(*classes, content=f"<p>{LONG}</p>"):
    return "".join(f"<div class='{name}'>{content}</div>" for name in classes)


DUPLICATES = {
    "for phones and desktops": (divs("hero-desktop", "hero-mobile"), 1),
    "by breakpoints": (divs("md:hidden", "max-md:hidden"), 1),
    "by Bootstrap's": (divs("", "d-lg-none tabs"), 1),
    "by Framer's": (divs("hidden-a1", "hidden-b2", "hidden-a1 hidden-b2"), 1),
    "a carousel's clone": (divs("slick-slide slick-cloned", "slick-slide"), 1),
    "a repeat that the page shows": (divs("one", "other"), 2),
    "cards that adapt alike": (divs("card is-half-mobile", "card is-half-mobile"), 2),
    "tabs about phones and desktops": (divs("tab desktop", "tab mobile"), 2),
    "sections about them": (f"<p id=desktop>{LONG}</p><p id=mobile>{LONG}</p>", 2),
    "a label": (divs("desktop", "mobile", content="<p>copy+</p>"), 2),
    "code": (divs("desktop", "mobile", content=f"<pre>{LONG}</pre>"), 2),
    "a table's cells": (divs("mobile", "desktop", content=table(LONG, "a+", "b+", "c+")), 2),
    "one item of a list": (
        divs("desktop") + divs("mobile", content=f"<ul><li>{LONG}<li>a+</ul>"),
        2,
    ),
}


@pytest.mark.parametrize("case", DUPLICATES)
def test_a_duplicate_for_another_screen_size_is_dropped(case):
    html, times = DUPLICATES[case]
    assert select(html)[0].split().count("copy") == times
    assert select(html, recall=True)[0].split().count("copy") == html.count("copy")


def test_a_tiny_selection_is_widened_with_a_warning():
    prose = "word " * 400
    found, warnings = select(
        f"{MENU}<p>a+</p><p>b {prose}-</p><p>c {prose}-</p>".replace("menu-", "x0")
    )
    assert {"a", "b", "c"} <= set(found.split())
    assert "--select" in warnings[0]


LINKS = '<a href="/">link</a>' * 30
MENUS = {
    "a menu above the title": (f"<nav>{LINKS}</nav><h1>a</h1>", ["nav"]),
    "only the outer of two": (f"<header><nav>{LINKS}</nav></header><h1>a</h1>", ["header"]),
    "a small one": ('<nav><a href="/">link</a></nav><h1>a</h1>', []),
    "a table of contents": (f"<h1>a</h1><nav>{LINKS}</nav>", []),
    "one in the content": (f"<main><nav>{LINKS}</nav><h1>a</h1></main>", []),
    "a header that holds the title": (f"<header>{LINKS}<h1>a</h1></header>", []),
    "a page with code": (f"<nav>{LINKS}</nav><h1>a</h1><pre>b</pre>", []),
    "a page with no title": (f"<nav>{LINKS}</nav>", []),
}


@pytest.mark.parametrize("case", MENUS)
def test_only_large_site_menus_are_dropped_without_scoring(case):
    html, expected = MENUS[case]
    assert [node.tag for node in find_large_menus(LexborHTMLParser(html).body)] == expected
