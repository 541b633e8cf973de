"""The labels of the pulpie library's copy of a page, mapped back to our blocks."""

import math

import pytest
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.extract.encoder.engine import PulpieEngine
from pulpie_cli.extract.encoder.labels import LabelledPage, simplify
from pulpie_cli.extract.head import read_head
from pulpie_cli.html.blocks import build_layout

pytestmark = pytest.mark.model


class KeywordLabeller:
    """Labels as main each of the library's items that has the word `story` in it."""

    def label(self, html):
        _, numbered = simplify(html)
        items = LexborHTMLParser(numbered).css("[_item_id]")
        labels = {i.attrs["_item_id"]: "main" if "story" in i.text() else "other" for i in items}
        return LabelledPage(numbered, labels)


def score(html):
    tree = LexborHTMLParser(html)
    scorer = PulpieEngine(KeywordLabeller()).prepare(tree, read_head(tree, ""))
    return list(scorer(build_layout(tree.body)).scores)


@pytest.mark.parametrize(
    "paragraph",
    [
        "<font>The story goes on.</font><br><br>",
        "<b>A</b> story <i>goes</i> on.<br><br>",
        "<img src=a.png>The story goes on.<br><br>",
        "The story goes on.<br><br>",
    ],
)
@pytest.mark.parametrize("start", ["<body>", "<body><div>"])
def test_paragraphs_that_only_line_breaks_separate_are_judged(start, paragraph):
    scores = score(f"{start}<p>Home</p>{paragraph * 20}<p>Contact</p>")
    assert scores == [0, pytest.approx(1, abs=0.05), 0]


def test_a_block_is_scored_by_all_of_its_text():
    html = f"<body><p>a</p>Ad<br><br><font>{'A long story. ' * 20}</font><br><br><p>b</p></body>"
    assert math.isclose(score(html)[1], 1, abs_tol=0.05)
