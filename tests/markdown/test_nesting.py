import random

import pytest
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.html.nesting import _MOST_AROUND, shallow
from pulpie_cli.html.nodes import ancestors
from tests.markdown.reader import body_of

DEPTH = 100


@pytest.mark.parametrize("seed", range(20))
def test_shallow_leaves_out_just_what_lies_inside_many_of_its_like(seed):
    steps = ["<div>", "<div>", "<section>", "</div>", "</section>", "<div></div>"]
    boxes = LexborHTMLParser("".join(random.Random(seed).choices(steps, k=400))).css("div")
    expected = [
        box.mem_id
        for box in boxes
        if sum(outer.tag == "div" for outer in ancestors(box)) < _MOST_AROUND
    ]
    assert [box.mem_id for box in shallow(boxes)] == expected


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
    ],
)
def test_deep_nesting_loses_no_text(opening):
    assert body_of(f"{opening}word " * DEPTH + "<h2>End</h2>").count("word") == DEPTH


@pytest.mark.parametrize("hider", ["<div hidden>", '<div style="display:none">', "<noscript>"])
def test_deep_nesting_reveals_nothing(hider):
    panels = '<div class="accordion" hidden>' * DEPTH
    assert body_of(f"{panels}<p>shown</p>{hider * DEPTH}secret") == "shown"
