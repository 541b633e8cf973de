import random
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.extract.content import prune_blocks
from pulpie_cli.html.blocks import build_layout

BLOCK_CASES = {
    "inline elements stay in their block": ("<p>a <b>b</b> c</p>", ["a b c"]),
    "loose text is a block": ("<div>a<p>b</p>c</div>", ["a", "b", "c"]),
    "code is one block": ("<pre><div>a</div>\n<div> b</div></pre>", ["a\n b"]),
    "an image is a block with no text": ("<p>a</p><div><img src=x></div>", ["a", ""]),
    "empty elements and comments are nothing": ("<div> </div><!-- c --><p>a</p>", ["a"]),
    "a link may hold blocks": ("<a href=x><h2>a</h2><p>b</p></a>", ["a", "b"]),
}


def layout_of(html):
    return build_layout(LexborHTMLParser(html).body)


@pytest.mark.parametrize("case", BLOCK_CASES)
def test_a_page_splits_into_blocks(case):
    html, texts = BLOCK_CASES[case]
    assert [block.text for block in layout_of(html).blocks] == texts


def test_wrappers_merge_into_one_box():
    layout = layout_of("<h1>t</h1><div class=outer><div id=inner><p>a</p><p>b</p></div></div>")
    box, page = layout.boxes
    assert (box.start, box.end, box.parent, page.start, page.end) == (1, 3, 1, 0, 3)
    assert box.names.split() == ["xdiv", "#inner", "xdiv", "outer"]
    assert [block.parent for block in layout.blocks] == [1, 0, 0]


def test_a_block_records_its_kind_and_link_length():
    heading, paragraph = layout_of("<h2><div>t</div></h2><p>abcd<a href=x>efgh</a></p>").blocks
    assert (heading.kind, heading.link_chars, paragraph.kind, paragraph.link_chars) == (
        "h2",
        0,
        "",
        4,
    )


def random_html(rng, numbers, depth=0):
    if depth > 4 or rng.random() < 0.3:
        return f" w{next(numbers)} "
    tag = rng.choice(["div", "div", "section", "p", "span", "a", "b", "li", "h2", "pre", "x-card"])
    inner = "".join(random_html(rng, numbers, depth + 1) for _ in range(rng.randrange(4)))
    return f"<{tag}>{inner}</{tag}>"


@pytest.mark.parametrize("seed", range(20))
def test_pruning_leaves_exactly_the_kept_blocks(seed):
    rng = random.Random(seed)
    for _ in range(50):
        numbers = iter(range(10_000))
        html = "".join(random_html(rng, numbers) for _ in range(4))
        body = LexborHTMLParser(html).body
        layout = build_layout(body)
        assert " ".join(block.text for block in layout.blocks).split() == re.findall(r"w\d+", html)
        kept = [rng.random() < 0.5 for _ in layout.blocks]
        prune_blocks(layout, kept)
        wanted = [block.text for block, keep in zip(layout.blocks, kept, strict=True) if keep]
        assert body.text().split() == " ".join(wanted).split(), html
