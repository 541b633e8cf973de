import re

import pytest

from pulpie_cli import get
from pulpie_cli.core.document import Content
from tests.readers.pdf.builder import annotation, link, pdf, row, rule, text

# Lines that fill the page and one of two columns, and a paragraph of eight lines.
FULL = "the river runs past the mill and under the old bridge and on through the meadows to the"
HALF = "the river runs past the mill and under the"
PARAGRAPH = "\n".join([FULL] * 8).capitalize()


def convert_pages(*pages, **options):
    return get(Content(pdf(*pages, title="T", **options))).markdown.removeprefix("# T\n\n").rstrip()


def grid(xs, ys):
    horizontals = [rule(xs[0], y, xs[-1], y) for y in ys]
    return "\n".join(horizontals + [rule(x, ys[0], x, ys[-1]) for x in xs])


def listing_line(y, code):
    """Draw a line as LaTeX's `listings` package does, with each letter in a cell of one width."""
    return "\n".join(text(72 + 6 * at, y, char) for at, char in enumerate(code) if char != " ")


def numbered(numbers, x=40, pitch=12):
    return "\n".join(text(x, 200 + pitch * at, str(n), size=7) for at, n in enumerate(numbers))


def table(*rows):
    head, *body = (f"| {' | '.join(cells.split(';'))} |" for cells in rows)
    return "\n".join([head, "| --- " * len(rows[0].split(";")) + "|", *body])


SCALE = ["QABCDE", "X01234", "Y01234"]
LAYOUT_CASES = {
    "lines join, and a gap separates paragraphs": (
        [text(72, 200, f"{FULL}\nsea."), text(72, 232, "Then it ends.")],
        f"{FULL} sea.\n\nThen it ends.",
    ),
    "an indent starts a paragraph": (
        [text(72, 200, f"{FULL}\n{FULL}."), text(90, 224, "Then it ends.")],
        f"{FULL} {FULL}.\n\nThen it ends.",
    ),
    "short lines stay apart": (
        [text(72, 200, "The Mill\nRiver Lane\nUpton")],
        "The Mill\n\nRiver Lane\n\nUpton",
    ),
    "a hyphenated word is joined": (
        [text(72, 200, f"{FULL} estu-\nary.")],
        f"{FULL} estuary.",
    ),
    "a word that has a hyphen elsewhere keeps it": (
        [text(72, 200, f"{FULL} low-\nlying and low-lying land.")],
        f"{FULL} low-lying and low-lying land.",
    ),
    "a wrapped URL is joined": (
        [text(72, 200, f"{FULL} https://example.com/\nrivers/map.html now.")],
        f"{FULL} https://example.com/rivers/map.html now.",
    ),
    "styles change within a line": (
        [
            text(72, 200, "a"),
            text(81, 200, "b", "B"),
            text(90, 200, "c", "I"),
            text(98, 200, "d", "M"),
        ],
        "a **b** *c* `d`",
    ),
    "superscripts and subscripts": (
        [
            text(72, 200, "H"),
            text(79.3, 202, "2", size=7),
            text(83.3, 200, "O m"),
            text(102.3, 196, "3", size=7),
        ],
        "H<sub>2</sub>O m<sup>3</sup>",
    ),
    "a space made by spacing letters": (
        ["BT /R 10 Tf 72 600 Td (t) Tj 3 Tc (ot) Tj 0 Tc [300 (he sea)] TJ ET"],
        "to the sea",
    ),
    "an accent drawn before its letter": ([text(72, 200, "na¨ive caf´e")], "naïve café"),
    "an underscore drawn as a rule": (
        [text(72, 200, "max"), rule(91.5, 200, 94.5, 200), text(95, 200, "size")],
        "max_size",
    ),
    "markup in the text stays text": (
        [text(72, 200, "Use <b> & *stars*.")],
        r"Use \<b> & \*stars\*.",
    ),
    "a slanted watermark is left out": (
        [text(200, 500, "DRAFT", size=60, matrix=".7 .7 -.7 .7"), text(72, 200, "Kept.")],
        "Kept.",
    ),
    "text that is off the page is left out": (
        [text(72, -50, "Lost."), text(72, 200, "Kept.")],
        "Kept.",
    ),
    "a drop cap joins its word": (
        [text(72, 212, "O", size=30), text(97, 200, f"nce {FULL}\n{FULL}"), text(72, 224, "sea.")],
        f"Once {FULL} {FULL} sea.",
    ),
    "columns, one written after the other": (
        [text(72, 200, f"One {HALF}\n{HALF}\n{HALF}"), text(310, 200, f"two {HALF}\n{HALF}\nsea.")],
        f"One {HALF} {HALF} {HALF} two {HALF} {HALF} sea.",
    ),
    "columns, written straight across": (
        [row(200 + 12 * at, f"a{at} {HALF}", f"b{at} {HALF}", width=240) for at in range(4)],
        " ".join(f"{side}{at} {HALF}" for side in "ab" for at in range(4)),
    ),
    "three columns": (
        [
            text(40 + 185 * at, 200, "\n".join([f"c{at} past the mill and the old bridge"] * 3))
            for at in range(3)
        ],
        " ".join(f"c{at} past the mill and the old bridge" for at in range(3) for _ in range(3)),
    ),
    "columns of whole sentences, written straight across": (
        [row(200 + 12 * at, f"A{at} {HALF}.", f"B{at} {HALF}.", width=240) for at in range(4)],
        " ".join(f"{side}{at} {HALF}." for side in "AB" for at in range(4)),
    ),
    "a sidebar that is written after the text": (
        [text(170, 200, PARAGRAPH), text(40, 200, "• Aside\n" * 8)],
        "- Aside\n" * 8 + "\n" + PARAGRAPH.replace("\n", " "),
    ),
    "a sidebar above two columns": (
        [
            text(40, 100, "• Aside\n" * 8),
            text(170, 100, PARAGRAPH),
            *(text(x, 240, "\n".join([f"x{x} {HALF} old bridge"] * 9)) for x in (40, 310)),
        ],
        "- Aside\n" * 8
        + "\n"
        + PARAGRAPH.replace("\n", " ")
        + " "
        + " ".join(f"x{x} {HALF} old bridge" for x in (40, 310) for _ in range(9)),
    ),
    "a paragraph with its own line spacing": (
        [
            text(72, 100, f"{FULL}\n{FULL}\n{FULL}\nsea."),
            *(text(72, 200 + 18 * at, line) for at, line in enumerate([FULL, FULL, "Wash."])),
        ],
        f"{FULL} {FULL} {FULL} sea.\n\n{FULL} {FULL} Wash.",
    ),
    "numbers with no full stop": (
        [row(200, "1", f"Up {FULL}\nsea", width=18), row(224, "2", "Home", width=18)],
        f"1. Up {FULL} sea\n2. Home",
    ),
    "a table with numbered rows is not a list": (
        [row(200 + 12 * at, no, "Mill", width=30) for at, no in enumerate(["No", "1", "2"])],
        "| No | Mill |\n| --- | --- |\n| 1 | Mill |\n| 2 | Mill |",
    ),
    "an indented first line is not in the list above it": (
        [text(72, 200, "• One"), text(84, 220, f"Then {FULL}"), text(72, 232, "sea.")],
        f"- One\n\nThen {FULL} sea.",
    ),
    "a table written a column at a time": (
        [row(200, "\n".join("ABCDEFGHI"), "\n".join("987654321"))],
        "| A | 9 |\n| --- | --- |\n" + "\n".join(map("| {} | {} |".format, "BCDEFGHI", "87654321")),
    ),
    "a table of two rows": (
        [row(200, "Name", "Use", "Age"), row(212, "Mill", "corn", "90")],
        "| Name | Use | Age |\n| --- | --- | --- |\n| Mill | corn | 90 |",
    ),
    "text that overruns a rule stays in its cell": (
        [
            grid([68, 128, 308], [188, 204, 220]),
            row(200, "River", "Town"),
            row(216, "the Little Waveney in Suffolk", "Diss", width=180),
        ],
        "| River | Town |\n| --- | --- |\n| the Little Waveney in Suffolk | Diss |",
    ),
    "capitals are headings in a document with one font": (
        [text(72, 200, "First.\n\nRIVERS\n\nThey run.\n\nTHE END")],
        "First.\n\n## RIVERS\n\nThey run.\n\nTHE END",
    ),
    "an accent drawn by itself": (
        [text(72, 200, "na"), text(83, 200, "¨", "B"), text(83.1, 200, "ive")],
        "naïve",
    ),
    "items nest by their indents": (
        [text(72, 200, "3. Three"), text(90, 212, "• inner\n• other"), text(72, 236, "4. Four")],
        "3. Three\n   - inner\n   - other\n4. Four",
    ),
    "a lettered item keeps its label": (
        [text(72, 200, "(a) One\n(b) Two")],
        "- (a) One\n- (b) Two",
    ),
    "a number that starts a line in mid-sentence is not a list item": (
        [text(72, 200, f"{FULL}\n12. Then it ends.")],
        f"{FULL} 12. Then it ends.",
    ),
    "code keeps its indents and blank lines": (
        [
            text(72, 170, f"{FULL}:"),
            text(72, 200, "if a:", "M"),
            text(96, 212, "b  = 1\n\nc()", "M"),
        ],
        f"{FULL}:\n\n```\nif a:\n    b  = 1\n\n    c()\n```",
    ),
    "code in a proportional font, spread over cells": (
        [listing_line(200, "if trill:"), listing_line(212, "  lift(it)"), text(72, 230, PARAGRAPH)],
        "```\nif trill:\n  lift(it)\n```\n\n" + PARAGRAPH.replace("\n", " "),
    ),
    "spread letters of code have no spaces between them": (
        [text(72, 170, f"{FULL}:"), text(72, 200, "main", "M"), text(98, 200, "(a, b)", "M")],
        f"{FULL}:\n\n```\nmain(a, b)\n```",
    ),
    "a page of monospaced prose is not code": (
        [text(72, 200, "It was typed on a machine.", "M")],
        "It was typed on a machine.",
    ),
    "dot leaders become an ellipsis": (
        [text(72, 200, "Rivers . . . . . . . 3\nMills .......... 12")],
        "- Rivers … 3\n- Mills … 12",
    ),
    "an aligned table, with a cell of two lines": (
        [
            row(200, "Name", "Use", "Age", font="B"),
            row(212, "Mill", "grinds the\ncorn", "90"),
            row(236, "Weir", "", "12"),
        ],
        "| Name | Use | Age |\n| --- | --- | --- |\n"
        "| Mill | grinds the corn | 90 |\n| Weir |  | 12 |",
    ),
    "a ruled table, with a cell across two rows": (
        [
            grid([68, 188, 308], [188, 204, 236]),
            rule(188, 220, 308, 220),
            row(200, "River", "Town"),
            row(216, "Wey", "Upton"),
            row(232, "", "Sutton"),
        ],
        "| River | Town |\n| --- | --- |\n| Wey | Upton |\n| Wey | Sutton |",
    ),
    "columns that have no rule between them": (
        [
            grid([68, 188, 420], [188, 204, 240]),
            *(row(y, *cells) for y, cells in ((200, "ABC"), (216, "D12"), (232, "E34"))),
        ],
        table("A;B;C", "D;1;2", "E;3;4"),
    ),
    "rules between the columns of the header only": (
        [
            grid([68, 420], [188, 204, 220, 236]),
            *(rule(x, 188, x, 204) for x in (188, 308)),
            *(row(y, *cells) for y, cells in ((200, "ABC"), (216, "D12"), (232, ["E", "", "4"]))),
        ],
        table("A;B;C", "D;1;2", "E;;4"),
    ),
    "rows that have no rule between them, and a label that wraps": (
        [
            grid([68, 188, 308], [188, 204, 220, 262, 278]),
            row(200, "Place", "Age"),
            row(216, "All", "9"),
            row(232, "Mill\nWeir by the\nold bridge", "1\n\n2"),
            row(274, "Rest", "6"),
        ],
        table("Place;Age", "All;9", "Mill;1", "Weir by the old bridge;2", "Rest;6"),
    ),
    "a figure keeps the margin of error below it": (
        [
            grid([68, 188, 308], [188, 204, 232]),
            row(200, "Place", "Age"),
            row(216, "Upton\nMill", "90\n(4)"),
        ],
        table("Place;Age", "Upton Mill;90 (4)"),
    ),
    "a table with dot leaders": (
        [
            row(200, "Place", "Age", "Use"),
            row(212, "Mill . . . . . . . . . . . . . . . . .", "90", "12"),
            row(224, "Weir..........................", "..", "3"),
        ],
        table("Place;Age;Use", "Mill;90;12", "Weir;..;3"),
    ),
    "dot leaders to amounts are not a table of contents": (
        [
            row(200, "Rent . . . . . . . . . . . . . . . . .", "1,200"),
            row(212, "Oil..........................", "95"),
            row(224, "Tax..........................", "7"),
        ],
        table("Rent;1,200", "Oil;95", "Tax;7"),
    ),
    "subheadings stay inside a table": (
        [
            row(200, "Place", "Age", "Use"),
            row(212, "Mill", "1", "2"),
            text(72, 236, "Those that stand on the river Wey", "B"),
            row(248, "Weir", "3", "4"),
        ],
        table("Place;Age;Use", "Mill;1;2", "**Those that stand on the river Wey**;;", "Weir;3;4"),
    ),
    "a header with narrow gutters is not a justified line": (
        [
            row(200 + 12 * at, *cells, width=19)
            for at, cells in enumerate(["ABCDE", "F1234", "G5678"])
        ],
        table("A;B;C;D;E", "F;1;2;3;4", "G;5;6;7;8"),
    ),
    "currency signs stay with their amounts": (
        [*(row(200 + 12 * at, *cells, width=60) for at, cells in enumerate(["A B", "C$1", "D$2"]))],
        table("A;B", "C;$ 1", "D;$ 2"),
    ),
    "the axes of a chart are not a table": (
        [row(200 + 14 * at, tick, tick) for at, tick in enumerate("86420")],
        "\n\n".join(f"{tick} {tick}" for tick in "86420"),
    ),
    "a table may count down": (
        [row(200 + 14 * at, tick, "Mill") for at, tick in enumerate("86420")],
        table(*(f"{tick};Mill" for tick in "86420")),
    ),
    "line numbers on the left": (
        [numbered(range(8, 16)), text(72, 200, PARAGRAPH)],
        PARAGRAPH.replace("\n", " "),
    ),
    "line numbers on the right": (
        [text(72, 200, PARAGRAPH), numbered(range(1, 9), x=500)],
        PARAGRAPH.replace("\n", " "),
    ),
    "every fifth line numbered": (
        [numbered([5, 10, 15], pitch=60), text(72, 200, "\n".join([FULL] * 11))],
        " ".join([FULL] * 11),
    ),
    "numbers that are not in the margin are not line numbers": (
        [
            text(72, 160, f"{FULL}."),
            *(row(200 + 12 * at, f"{at}", HALF, width=40) for at in range(4)),
        ],
        f"{FULL}.\n\n" + table(*(f"{at};{HALF}" for at in range(4))),
    ),
    "a line through part of a word strikes that part": (
        [text(72, 200, "It is unlikely."), rule(90.3, 197, 101.5, 197)],
        "It is ~~un~~likely.",
    ),
    "an underline, a long rule and a frame strike nothing": (
        [
            text(72, 200, "One.\n\nTwo.\n\nThree."),
            rule(72, 201, 92, 201),
            rule(20, 221, 300, 221),
            grid([72, 100], [245, 270]),
        ],
        "One.\n\nTwo.\n\nThree.",
    ),
    "a drop cap that is drawn after its paragraph": (
        [text(97, 200, f"nce {FULL}\n{FULL}"), text(72, 224, "sea."), text(72, 212, "O", "B", 30)],
        f"Once {FULL} {FULL} sea.",
    ),
    "a drop cap that is a word": (
        [text(72, 212, "A", size=30), text(97, 200, f"mill {FULL}\n{FULL}"), text(72, 224, "sea.")],
        f"A mill {FULL} {FULL} sea.",
    ),
    "a large letter that labels an entry": (
        [text(72, 212, "Q", size=30), text(97, 200, f"Which {FULL}\n{FULL} sea?")],
        f"Q Which {FULL} {FULL} sea?",
    ),
    "numbered rows in lower case are not running text": (
        [row(200 + 12 * at, f"{at}", HALF, width=40) for at in range(4)],
        table(*(f"{at};{HALF}" for at in range(4))),
    ),
    "line numbers as large as the text": (
        [row(200 + 12 * at, f"{at + 1}", FULL, width=40) for at in range(10)],
        " ".join([FULL] * 10),
    ),
    "a row with a label is not the axis of a chart": (
        [row(200 + 12 * at, *cells, width=40) for at, cells in enumerate(SCALE)],
        table(*map(";".join, SCALE)),
    ),
    "an underline does not strike a subscript": (
        [
            text(72, 200, "H"),
            text(79.3, 203, "2", size=8),
            rule(72, 201, 79.3, 201),
            rule(79.3, 201, 83.7, 201),
        ],
        "H<sub>2</sub>",
    ),
    "the last dot of a leader is not a decimal point": (
        [
            text(72, 200, f"Oil {'. ' * 20}.4,500"),
            text(72, 212, f"Tax {'. ' * 19}  .250"),
            text(72, 224, f"Gas {'. ' * 20}.1,200"),
        ],
        table("Oil;4,500", "Tax;.250", "Gas;1,200"),
    ),
    "rows between rules, with no header": (
        [
            grid([68, 188, 308], [188, 240, 256]),
            row(200, "mill\nweir\nlock\nford", "old\nnew\nshut\ndeep"),
            row(252, "pier", "long"),
        ],
        table("mill;old", "weir;new", "lock;shut", "ford;deep", "pier;long"),
    ),
    "a bold subheading is not the start of the label under it": (
        [
            row(200, "Place", "Age", "Use"),
            row(212, "mill", "1", "2"),
            text(72, 224, "Wey", "B"),
            row(236, "weir", "3", "4"),
        ],
        table("Place;Age;Use", "mill;1;2", "**Wey**;;", "weir;3;4"),
    ),
    "a strike may touch the side of its cell": (
        [
            grid([71.5, 188, 308], [188, 204, 220]),
            row(200, "Old", "New"),
            row(216, "410", "640"),
            rule(72, 213, 88.7, 213),
        ],
        table("Old;New", "~~410~~;640"),
    ),
    "a frame is not a table": (
        [grid([60, 500], [180, 230]), text(72, 200, "Take care.")],
        "Take care.",
    ),
    "formulas are not a table": (
        [row(200 + 12 * at, f"f{at}", f"= g{at}", f"+ h{at}") for at in range(3)],
        "f0 = g0 + h0\n\nf1 = g1 + h1\n\nf2 = g2 + h2",
    ),
    "headings by size and by weight": (
        [
            text(72, 200, "Rivers", size=16),
            text(72, 230, "The Wey", "B"),
            text(72, 250, f"{FULL}."),
            text(72, 280, "Mills", size=16),
            text(72, 300, "Mind the wheel!", "I"),
        ],
        f"## Rivers\n\n### The Wey\n\n{FULL}.\n\n## Mills\n\n*Mind the wheel!*",
    ),
    "section numbers set the levels within one style": (
        [
            text(72, 170, "First."),
            text(72, 200, "1 Rivers", "B"),
            text(72, 230, "1.1 The Wey", "B"),
            text(72, 250, f"{FULL}."),
        ],
        f"First.\n\n## 1 Rivers\n\n### 1.1 The Wey\n\n{FULL}.",
    ),
    "bold code above its explanation is a heading": (
        [
            text(72, 170, f"{FULL}."),
            text(72, 200, "grind()", "N"),
            text(72, 230, "Grinds."),
            text(72, 260, "a = b", "M"),
        ],
        f"{FULL}.\n\n## `grind()`\n\nGrinds.\n\n```\na = b\n```",
    ),
    "a bold sentence is not a heading": (
        [text(72, 200, "Do not swim.", "B"), text(72, 230, f"{FULL}.")],
        f"**Do not swim.**\n\n{FULL}.",
    ),
}


@pytest.mark.parametrize("case", LAYOUT_CASES)
def test_page_layout_is_recognized(case):
    drawn, expected = LAYOUT_CASES[case]
    assert convert_pages(drawn) == expected


def field(entries, x0=160, x1=300):
    return annotation("Widget", x0, 188, x1, 204, f"/T(f{x0}){entries}")


LABEL = text(72, 200, "Port:")
ANNOTATION_CASES = {
    "text": ([LABEL], field("/FT/Tx/V(East *quay*)"), r"Port: East \*quay\*"),
    "empty": ([LABEL], field("/FT/Tx"), "Port:"),
    "hidden": ([LABEL], field("/FT/Tx/V(East)/F 2"), "Port:"),
    "password": ([LABEL], field("/FT/Tx/V(East)/Ff 8192"), "Port:"),
    "choice": ([LABEL], field("/FT/Ch/Ff 131072/V(E)/Opt[[(W)(West)][(E)(East)]]"), "Port: East"),
    "two choices": ([LABEL], field("/FT/Ch/Ff 2097152/V[(A)(C)]/Opt[(A)(B)(C)]"), "Port: A, C"),
    "check boxes": (
        [LABEL, text(176, 200, "East"), text(236, 200, "West")],
        field("/FT/Btn/AS/Yes", 160, 172) + field("/FT/Btn/AS/Off", 220, 232),
        "Port: ☑ East ☐ West",
    ),
    "over a blank": (
        [text(130, 200, "I, __________, agree.")],
        field("/FT/Tx/V(Ann)", 140, 195),
        "I, Ann, agree.",
    ),
    "under its label in a box": (
        [grid([68, 188, 308], [150, 176, 206]), row(164, "From", "To"), row(186, "Port", "Quay")],
        field("/FT/Tx/V(East)", 70, 180) + field("/FT/Tx/V(Fuel)", 190, 300),
        table("From;To", "Port East;Quay Fuel"),
    ),
    "on a page with no text": ([], field("/FT/Tx/V(East)"), "East"),
    "typed onto the page": (
        [LABEL],
        annotation("FreeText", 160, 188, 300, 204, "/Contents(East)"),
        "Port: East",
    ),
    "struck out": (
        [text(72, 200, "See maps, too.")],
        annotation("StrikeOut", 0, 0, 600, 800, "/QuadPoints[92 610 117 610 92 597 117 597]"),
        "See ~~maps~~, too.",
    ),
}


@pytest.mark.parametrize("case", ANNOTATION_CASES)
def test_form_fields_and_strike_outs_are_read(case):
    drawn, annotations, expected = ANNOTATION_CASES[case]
    assert convert_pages(drawn, annotations=annotations) == expected


def test_years_beside_a_timeline_are_not_line_numbers():
    drawn = [numbered([1990, 1995, 2000], pitch=120)]
    drawn += [text(72, 200 + 120 * at, PARAGRAPH) for at in range(3)]
    assert re.findall(r"\d+", convert_pages(drawn)) == ["1990", "1995", "2000"]


def test_paragraph_continues_past_headers_footnotes_and_page_numbers():
    def page(number, *drawn):
        return [text(72, 40, f"Rivers, part {number}"), *drawn, text(300, 770, f"- {number} -")]

    first = text(72, 200, f"{FULL}\n{FULL}"), text(300, 196, "1", size=7)
    note = rule(72, 700, 170, 700), text(72, 712, "1 A note.", size=8)
    markdown = convert_pages(page(1, *first, *note), page(2, text(72, 200, "sea.")))
    assert markdown.replace("[^1]", "", 1) == f"{FULL} {FULL} sea.\n\n[^1]: A note."


def test_paragraph_continues_past_a_figure():
    figure = text(72, 200, "grind()", "M"), text(72, 230, "Wheel"), text(72, 260, "Figure 1: Mill")
    pages = [text(72, 200, f"{FULL}\n{FULL}")], [*figure, text(72, 300, f"{FULL}\nsea.")]
    assert convert_pages(*pages).startswith(f"{FULL} {FULL} {FULL} sea.\n\n```\ngrind()")


def test_heading_levels_have_no_gaps():
    pages = (
        [text(72, 200, name, size=20), text(72, 230, "Mills", size=size), text(72, 260, PARAGRAPH)]
        for name, size in (("Wey", 16), ("Avon", 13))
    )
    headings = [line for line in convert_pages(*pages).splitlines() if line.startswith("#")]
    assert headings == ["## Wey", "### Mills", "## Avon", "### Mills"]


def test_table_continues_on_the_next_page_without_its_repeated_header():
    pages = [
        [row(200, "Name", "Age", font="B"), row(212, name, "1"), row(224, name, "2")]
        for name in ("Mill", "Weir")
    ]
    assert convert_pages(*pages).splitlines() == [
        *("| Name | Age |", "| --- | --- |"),
        *("| Mill | 1 |", "| Mill | 2 |", "| Weir | 1 |", "| Weir | 2 |"),
    ]


def test_bookmarks_identify_headings_that_look_like_body_text():
    drawn = [text(72, 200, "First.\n\nRivers\n\n2.1 The Wey\n\nLast.")]
    assert (
        convert_pages(drawn, outline=["Rivers", "The Wey"])
        == "First.\n\n## Rivers\n\n### 2.1 The Wey\n\nLast."
    )


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ('https://example.com/?a="b"&c', "See [maps](https://example.com/?a=%22b%22&c), too."),
        ("javascript:alert(1)", "See maps, too."),
    ],
)
def test_link_covers_only_the_letters_in_its_area(url, expected):
    assert (
        convert_pages([text(72, 200, "See maps, too.")], annotations=link(92, 190, 117, 203, url))
        == expected
    )


@pytest.mark.parametrize("rotate", [0, 90])
@pytest.mark.parametrize("turn", ["0 1 -1 0 600 0", "-1 0 0 -1 600 800", "0 -1 1 0 -200 800"])
def test_rotated_text_is_read(turn, rotate):
    drawn = [f"{turn} cm", text(72, 300, f"{FULL}\nsea."), text(72, 340, "Then it ends.")]
    assert convert_pages(drawn, rotate=rotate) == f"{FULL} sea.\n\nThen it ends."
