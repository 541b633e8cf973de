"""The reading order of slides, their comments, and ODP."""

import random

import pytest

from pulpie_cli import get
from pulpie_cli.readers.office.slide_order import EMU_PER_CM, ShapeBox, reading_order
from tests.readers.samples import FOLDER, convert_body, read_parts, replace_element, zip_parts
from tests.readers.test_office import DECK

CARDS = ["Visitor", "12 a night", "Resident", "640 a year", "Club", "Free", "Trader", "On request"]


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("harbour.pptx", [*CARDS, "Prices include tax."]),
        ("libreoffice/harbour.odp", [*CARDS, "Prices include tax."]),
        ("cases/pptx-columns.pptx", [*CARDS[:2], "No water", *CARDS[2:4], "Water and power"]),
    ],
)
def test_each_heading_is_followed_by_its_text(name, texts):
    assert get(FOLDER / name).markdown.strip().split("\n\n")[2:] == texts


def box(left, top, width, height=2, text="a", size=18):
    sides = (round(side * EMU_PER_CM) for side in (left, top, width, height))
    return ShapeBox(*sides, (size, False), text)


def grid(texts, sizes=(18,) * 4, lefts=(0, 11), widths=(10, 10), pitch=2):
    """Return two rows of two boxes, a row at a time."""
    places = [(lefts[n % 2], n // 2 * pitch, widths[n % 2]) for n in range(4)]
    return [box(*at, 2, text, size) for at, text, size in zip(places, texts, sizes, strict=True)]


def table(*rows, header_size=18):
    """Return equal boxes, a row at a time. A comma ends each text."""
    return [
        box(10 * x, 2 * y, 9, text=text, size=18 if y else header_size)
        for y, row in enumerate(rows)
        for x, text in enumerate(row.split(","))
    ]


# Each lists its boxes in reading order.
LAYOUTS = {
    "three columns between wide boxes": [
        box(0, 0, 30),
        *(box(left, top, 9) for left in (0, 10, 20) for top in (3, 5)),
        box(0, 9, 30),
    ],
    "columns of other lengths": [
        box(0, 0, 9),
        box(0, 2, 9, 8),
        *(box(10, y, 9) for y in (0, 2, 5)),
    ],
    "boxes that overlap a little": [box(x, y, 10.3, 2.3) for x in (0, 10) for y in (0, 2)],
    "a picture behind columns": [
        box(0, 0, 30, 20, text=""),
        *(box(x, y, 9) for x in (0, 10) for y in (4, 6)),
    ],
    "a sidebar with a heading": [
        box(x, y, width, size=24 - y) for x, width in ((0, 5), (6, 20)) for y in (0, 2)
    ],
    "a note in the corner": [
        box(0, 0, 9),
        box(0, 2, 9),
        box(10, 0, 9),
        box(10, 2, 9),
        box(0, 15, 9, 1),
    ],
    "narrow labels": grid("abcd", widths=(3, 10)),
    "large labels": grid("abcd", sizes=(24, 14, 24, 14)),
    "labels with colons": grid(["a:", "b", "c:", "d"]),
    "labels of numbers": grid(["Boats", "41", "Fees", "$820"]),
    "labels near their values": grid("abcd", lefts=(0, 10.2), pitch=4),
    "numbered steps": grid(["1. a", "Step 2", "3. c", "4. d"]),
    "questions and answers": grid(["Is it free?", "Yes", "Is it deep?", "No"]),
    "an agenda": table("9:00,Welcome,Ann", "9:30,Tides,Bo", "11:00,Knots,Cy"),
    "a table of numbers": table("Plan,Berths,Fee", "Club,1,$0", "Trader,9,$50", header_size=24),
    "a table of plain words": table("Name,Pier", "Ann,North", "Bo,South", "Cy,Fuel"),
    "whole cards": grid(["a\nb"] * 4),
}


@pytest.mark.parametrize("case", LAYOUTS)
def test_boxes_are_read_in_order_however_they_were_drawn(case):
    drawn = random.Random(1).sample(LAYOUTS[case], len(LAYOUTS[case]))
    assert [drawn[index] for index in reading_order(drawn)] == LAYOUTS[case]


def test_every_box_of_a_random_slide_is_read_once():
    rng = random.Random(2)
    for count in [*range(12)] * 30:
        boxes = [
            box(*(rng.randint(-1, limit) for limit in (20, 12, 6, 3)), rng.choice(["", "a:", "1"]))
            for _ in range(count)
        ]
        assert sorted(reading_order(boxes)) == list(range(count))


def test_odp_reads_like_the_pptx_that_it_was_saved_from():
    # LibreOffice gives the chart a title, and drops its number format.
    resaved = DECK.replace("|  |", "**Busy**\n\n|  |").replace("50%", "0.5").replace("75%", "0.75")
    assert get(FOLDER / "libreoffice/deck.odp").markdown == resaved


def test_odp_groups_comments_and_boilerplate():
    def frame(text, top, attributes=""):
        content = f"<draw:text-box><text:p>{text}</text:p></draw:text-box>"
        return f'<draw:frame svg:y="{top}" {attributes}>{content}</draw:frame>'

    shapes = [
        f"<draw:g>{frame('c', '3in')}{frame('b', '50mm')}</draw:g>",
        frame("a", "1cm"),
        frame("7", "0cm", 'presentation:class="page-number"'),
        "<office:annotation><dc:creator>Ann</dc:creator><text:p>Why?</text:p></office:annotation>",
    ]
    page = f"<office:presentation><draw:page>{''.join(shapes)}</draw:page></office:presentation>"
    body = replace_element("libreoffice/deck.odp", "content.xml", "office:body", page)
    assert (
        convert_body(body, "a.odp")
        == "## Slide 1\n\na\n\nb\n\nc\n\n> **Comments**\n>\n> - Ann: Why?"
    )


def test_pptx_comments_of_both_kinds_follow_their_slide():
    def link(name, **targets):
        links = (f'<r Id="{to}" Type="{kind}" Target="/{to}.xml"/>' for to, kind in targets.items())
        return {name: parts[name].decode().replace("</Rel", f"{''.join(links)}</Rel")}

    parts = read_parts("deck.pptx")
    parts |= link("ppt/slides/_rels/slide4.xml.rels", old="comments", new="comments")
    parts |= link("ppt/_rels/presentation.xml.rels", ann="commentAuthors", bo="authors")
    parts |= {
        "ann.xml": '<a><cmAuthor id="0" name="Ann"/></a>',
        "bo.xml": '<a><author id="{B}" name="Bo"/></a>',
        "old.xml": '<a><cm authorId="0"><text>Cut this.</text></cm></a>',
        "new.xml": '<a><cm authorId="{B}"><replyLst><reply><txBody><p><t>No.</t></p></txBody>'
        "</reply></replyLst><txBody><p><t>Why?</t></p></txBody></cm></a>",
    }
    assert convert_body(zip_parts(parts), "a.pptx").endswith(
        "Lower box\n\n> **Comments**\n>\n> - Ann: Cut this.\n> - Bo: Why?\n> - No."
    )
