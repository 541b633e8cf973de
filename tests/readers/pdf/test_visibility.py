import pytest

from tests.readers.pdf.builder import pdf, text
from tests.readers.samples import convert

BLACK_BOX = "0 g 60 640 200 30 re f"
BACKGROUND = "q 600 0 0 600 0 90 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID e0> EI Q"
DRAWINGS = {
    "white": (["1 g", text(72, 150, "SECRET")], False),
    "nearly white": ([".98 .98 1 rg", text(72, 150, "SECRET")], False),
    "white on a white box": (["1 g 60 640 200 30 re f", text(72, 150, "SECRET")], False),
    "white and sideways": (["1 g", text(300, 400, "SECRET", matrix="0 1 -1 0")], False),
    "not painted": (["3 Tr", text(72, 150, "SECRET")], False),
    "one point": ([text(72, 150, "SECRET", size=1)], False),
    "black on black": ([BLACK_BOX, text(72, 150, "SECRET")], False),
    "blue on blue": (["0 .2 .6 rg 60 640 200 30 re f", text(72, 150, "SECRET")], False),
    "under a black box": ([text(72, 150, "SECRET"), BLACK_BOX], False),
    "under a white box": ([text(72, 150, "SECRET"), "1 g 60 640 200 30 re f"], False),
    "black on grey": ([".8 g 60 640 200 30 re f 0 g", text(72, 150, "SECRET")], True),
    "under a frame": ([text(72, 150, "SECRET"), "60 640 200 30 re 62 642 196 26 re f*"], True),
    "unpainted, on a picture behind the page": (
        [BACKGROUND, "3 Tr", text(72, 150, "SECRET")],
        False,
    ),
    "white on black": ([BLACK_BOX, "1 g", text(72, 150, "SECRET")], True),
    "white with an outline": (["1 g 2 Tr", text(72, 150, "SECRET")], True),
    "not painted, over a drawing": (["72 650 9 4 re f 3 Tr", text(72, 150, "SECRET")], True),
    "light grey": ([".8 g", text(72, 150, "SECRET")], True),
    "small print": ([text(72, 150, "SECRET", size=4)], True),
}


def test_a_white_underscore_on_black_is_kept():
    body = pdf([BLACK_BOX, "1 g", text(72, 150, "for _ in rivers: print(rivers)", "M", 12)])
    assert "for _ in rivers" in convert(body, "a.pdf").markdown


@pytest.mark.parametrize("rotate", [0, 90])
@pytest.mark.parametrize("case", DRAWINGS)
def test_a_word_is_kept_if_the_page_shows_it(case, rotate):
    drawings, is_shown = DRAWINGS[case]
    body = pdf([text(72, 100, "Some words that anyone can read."), *drawings], rotate=rotate)
    markdown = convert(body, "a.pdf").markdown
    assert "anyone can read" in markdown
    assert ("SECRET" in markdown) == is_shown
