"""Pages that could make the work, or the Markdown, grow faster than the page does."""

import random

import pytest
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.clean import highlighters
from pulpie_cli.html.nodes import _MAX_SELF_NESTING, ancestors, limit_nesting
from pulpie_cli.readers.registry import read
from tests.html.helpers import render_body

DEPTH = 100


@pytest.mark.parametrize("seed", range(20))
def test_limit_nesting_drops_exactly_the_nodes_nested_too_deep(seed):
    steps = ["<div>", "<div>", "<section>", "</div>", "</section>", "<div></div>"]
    boxes = LexborHTMLParser("".join(random.Random(seed).choices(steps, k=400))).css("div")
    expected = [
        box.mem_id
        for box in boxes
        if sum(outer.tag == "div" for outer in ancestors(box)) < _MAX_SELF_NESTING
    ]
    assert [box.mem_id for box in limit_nesting(boxes)] == expected


@pytest.mark.parametrize(
    "opening",
    [
        "<code>",
        "<details><summary>",
        '<div class="note">',
        '<div class="fragment">',
        '<div class="tabs">',
        '<div class="member-signature">',
        '<span class="math">',
        '<span class="footnote">',
        '<span class="line-through">',
        '<div class="table-row">',
        '<ul><li class="ql-indent-1">',
        '<ac:structured-macro ac:name="section"><ac:rich-text-body>',
    ],
)
def test_deep_nesting_loses_no_text(opening):
    assert render_body(f"{opening}word " * DEPTH + "<h2>End</h2>").count("word") == DEPTH


@pytest.mark.parametrize("hidden_tag", ["<div hidden>", '<div style="display:none">', "<noscript>"])
def test_deep_nesting_reveals_nothing(hidden_tag):
    panels = '<div class="accordion" hidden>' * DEPTH
    assert render_body(f"{panels}<p>shown</p>{hidden_tag * DEPTH}secret") == "shown"


LONG_PATH = "a" * 5000
AMPLIFYING_PAGES = {
    "one link around many blocks": f"<a href=/{LONG_PATH}>" + "<p>Some text.</p>" * 200,
    "a long base": f"<base href=/{LONG_PATH}/>" + "<p>See <a href=#here>this</a>.</p>" * 200,
    "spans": "<table><tr><th>a<th>b" + "<tr><td colspan=999999999 rowspan=999999999>c" * 200,
}


def convert(html, include=Include.NOTHING, **options):
    resource = Resource("https://example.com/", html.encode(), "text/html")
    return read(resource, ExtractOptions(engine="builtin", **options), include)


@pytest.mark.parametrize("case", AMPLIFYING_PAGES)
def test_the_markdown_stays_in_proportion(case):
    html = AMPLIFYING_PAGES[case]
    assert 0 < len(convert(html, detail="full").markdown) < 20 * len(html)


def test_a_wrapper_is_read_once_for_all_its_code(monkeypatch):
    tags, declared = [], highlighters._declared_language
    monkeypatch.setattr(
        highlighters, "_declared_language", lambda n: tags.append(n.tag) or declared(n)
    )
    html = "<div data-lang=go>" + "<pre>a\nb</pre>" * 50
    assert convert(html, detail="full").markdown.count("```go") == 50
    assert tags.count("div") == 1


def test_a_page_of_too_many_blocks_is_kept_whole(monkeypatch):
    monkeypatch.setattr("pulpie_cli.extract.content._MAX_BLOCKS", 3)
    html = "<nav><a href=/>Home</a></nav>" + "<p>Some text.</p>" * 3
    document = convert(html, Include.METADATA | Include.EXPLANATION)
    assert "Home" in document.markdown
    assert "all of it was kept" in document.warnings[0]
    assert "too many blocks" in document.explanation[1]
