"""Several tables on one sheet, and the charts and comments over it."""

import random
import re

import pytest

from pulpie_cli import get
from pulpie_cli.core.errors import TooLarge
from pulpie_cli.readers.office.references import format_cell_reference, parse_cell_references
from pulpie_cli.readers.sheets.regions import HeaderHints, split_regions
from tests.readers.samples import FOLDER, convert, convert_body, read_parts, zip_parts

TABLES = """## Harbour's year

| Month | Boats |
| --- | --- |
| May | 41 |
| June | 57 |

| Berth | Metres |
| --- | --- |
| A1 | 12 |
| A2 | 9 |
| B1 | 15 |
| B2 | 15 |

| Warden | Pier |
| --- | --- |
| Ann | North |
| Bo | South |
| Cy | Fuel |

"""
CHART = """**Visitors** (boats a day)

| Month | Boats |
| --- | --- |
| May | 41 |
| June | 57 |

"""
COMMENTS = "> **Comments**\n>\n> - B3 (June, 57)%s: Counted twice?\\\n>   Ask Bo.\n"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("harbour.xlsx", TABLES + CHART + COMMENTS % ", user1"),
        ("libreoffice/harbour.ods", TABLES + CHART + COMMENTS % ""),  # It drops the author.
        ("libreoffice/harbour.xls", TABLES + COMMENTS % ""),
    ],
    ids=["XLSX", "ODS", "XLS"],
)
def test_tables_chart_and_comments_of_one_sheet(name, expected):
    assert get(FOLDER / name).markdown == f"# {name.rpartition('/')[2]}\n\n{expected}"


def test_narrower_table_below_has_its_own_header():
    markdown = get(FOLDER / "cases/xlsx-several-tables.xlsx").markdown
    assert "| 1140 |\n\n| Warden | Phone extension |\n| --- | --- |\n| North pier |" in markdown


def split(layout):
    """Return the regions of a sheet whose rows end at `/`. `*` is bold, `^` a declared corner."""
    rows, hints = {}, HeaderHints()
    for row, line in enumerate(layout.split("/")):
        for column, text in enumerate(line.split(",")):
            if text:
                rows.setdefault(row, {})[column] = text.strip("*^").replace("NA", "n/a")
                hints.bold.update([(row, column)] * text.startswith("*"))
                hints.corners.update([(row, column)] * text.startswith("^"))
    return [
        ("" if is_table else "text ") + "/".join(",".join(row.values()) for row in cells.values())
        for cells, is_table in split_regions(rows, hints)
    ]


ONE_TABLE = {
    "an empty row": "Pier,Boats/N,1/S,2//E,3/W,4",
    "two empty rows between numbers": "Pier,Boats/N,1/S,2///E,3/W,4",
    "an empty row in text": "Name,Pier/Ann,N/Bo,S//Cy,E/Di,W",
    "an empty row under the header": "Name,Pier//Ann,N/Bo,S",
    "a total": "Pier,Boats,Fees/N,1,2/S,2,3///*Total,,*5",
    "a lone total": "Pier,Boats/N,1/S,2//,3",
    "sections": "Item,2023,2024/Sales,1,2/Rent,3,4//*Costs/Pay,5,6/Fuel,7,8//Tax//Due,1,2/Paid,1,2",
    "missing values after an empty row": "Pier,Boats,Fees/N,1,2/S,2,3//E,NA,NA/W,4,5",
    "dashes after an empty row": "Pier,Boats/N,1/S,2//E,-/W,4",
    "years as values": "Boat,Built/Ada,1999/Bee,2004//Cat,2010/Dot,1987",
    "a bold header and plain rows": "*Name,*Pier/Ann,N/Bo,S///Cy,E/Di,W",
    "a spacer column": "Pier,Q1,,Q2,Q3/N,1,,2,3/S,4,,5,6",
    "a spacer after the labels": "Pier,,Q1,Q2/N,,1,2/S,,4,5",
    "a spacer in text": "Name,Pier,,Boat,Flag/Ann,N,,Ada,UK/Bo,S,,Bee,NL",
    "groups with equal headers": ",In,Out,,In,Out/N,1,2,,-,3/S,4,5,,-,6/All,5,7",
    "an unknown value after an empty row": "Pier,Boats/N,1/S,2//E,unknown/W,4",
    "unfinished rows under a bold header": "*Job,*By,*Note/a,Ann,x/b,Bo,y//c,Cy/d,Di/e,Ed",
    "unfinished columns": "Month,Plan,,Actual,Gap/May,1,,2,1/June,2,,4,2/July,3/August,4",
    "sparse remarks": "Pier,Boats,,By,On/N,1/S,2/E,3,,Ann,Monday/W,4/X,5/Y,6",
}


@pytest.mark.parametrize("case", ONE_TABLE)
def test_one_table_is_not_split(case):
    assert len(split(ONE_TABLE[case])) == 1


SEVERAL = {
    "a header over numbers": (
        "Pier,Boats/N,1//Month,Fees/May,2",
        "Pier,Boats/N,1",
        "Month,Fees/May,2",
    ),
    "a repeated header": ("A,B/x,y//A,B/z,w", "A,B/x,y", "A,B/z,w"),
    "a bold header": ("*A,*B/x,y//*C,*D/z,w", "A,B/x,y", "C,D/z,w"),
    "a wide gap in text": ("A,B/x,y///C,D/z,w", "A,B/x,y", "C,D/z,w"),
    "a narrower one in text": ("A,B,C/x,y,v//D,E/z,w/s,t", "A,B,C/x,y,v", "D,E/z,w/s,t"),
    "years as a header": ("A,B,C/x,1,2//D,2023,2024/z,3,4", "A,B,C/x,1,2", "D,2023,2024/z,3,4"),
    "captions and a note": (
        "Boats//A,B/x,1//Fees//C,D/y,2//Unaudited",
        *("text Boats", "A,B/x,1", "text Fees", "C,D/y,2", "text Unaudited"),
    ),
    "a narrow table above a wide one": (
        "A,B/x,1//C,D,E,F,G/y,1,2,3,4",
        "A,B/x,1",
        "C,D,E,F,G/y,1,2,3,4",
    ),
    "labels above a table": ("By:,Ann/On:,May//C,D,E/y,1,2", "text By:,Ann/On:,May", "C,D,E/y,1,2"),
    "declared tables that touch": ("^A,B/x,y/^C,D/z,w", "A,B/x,y", "C,D/z,w"),
    "side by side": ("A,B,,C,D/x,1,,z,3/y,2,,w,4", "A,B/x,1/y,2", "C,D/z,3/w,4"),
    "side by side, of other heights": ("A,B,,C,D/x,y,,1,2/z,w/s,t", "A,B/x,y/z,w/s,t", "C,D/1,2"),
    "years beside a longer table": (
        "A,B,,C,D/x,1,,2023,5/y,2/z,3",
        *("A,B/x,1/y,2/z,3", "C,D/2023,5"),
    ),
    "side by side, declared": ("^A,B,,^C,D/x,y,,z,w", "A,B/x,y", "C,D/z,w"),
    "two beside a tall one": (
        "A,B,,E,F/x,1,,p,1/,,,q,2/C,D,,r,3/y,2,,s,4",
        *("A,B/x,1", "C,D/y,2", "E,F/p,1/q,2/r,3/s,4"),
    ),
    "two rows of two": (
        "A,B,,C,D/x,1,,y,2//E,F,,G,H/z,3,,w,4",
        *("A,B/x,1", "C,D/y,2", "E,F/z,3", "G,H/w,4"),
    ),
}


@pytest.mark.parametrize("case", SEVERAL)
def test_separate_tables_are_split(case):
    layout, *expected = SEVERAL[case]
    assert split(layout) == expected


def test_every_cell_of_a_random_sheet_is_in_one_region():
    rng = random.Random(3)
    for _ in range(300):
        rows, hints = {}, HeaderHints()
        for _ in range(rng.randint(1, 5)):
            top, left = rng.randrange(14), rng.randrange(10)
            hints.corners.update([(top, left)] * rng.randrange(2))
            for row in range(top, top + rng.randint(1, 5)):
                for column in range(left, left + rng.randint(1, 3)):
                    rows.setdefault(row, {})[column] = rng.choice(["a", "b:", "1", "2024", "-"])
        regions = split_regions(rows, hints)
        found = [(n, *cell) for part, _ in regions for n in part for cell in part[n].items()]
        assert sorted(found) == sorted((n, *cell) for n in rows for cell in rows[n].items())


@pytest.mark.parametrize("cell", [(0, 0), (8, 25), (9, 26), (1048575, 16383)])
def test_cell_reference_round_trips(cell):
    assert parse_cell_references(format_cell_reference(*cell)) == [cell]


def harbour_with(changes, added=None):
    parts = read_parts("harbour.xlsx") | (added or {})
    for name, (old, new) in changes.items():
        parts[name], count = re.subn(old, new, parts[name].decode(), count=1)
        assert count
    return zip_parts(parts)


SHEET_LINKS, DRAWING = "xl/worksheets/_rels/sheet1.xml.rels", "xl/drawings/drawing1.xml"
SHEET, CHART_PART, END = "xl/worksheets/sheet1.xml", "xl/charts/chart1.xml", "(?=</Relationships>)"


def test_threaded_comments_replace_their_copy_in_a_note():
    links = {
        SHEET_LINKS: (END, '<r Id="t" Type="threadedComment" Target="/t.xml"/>'),
        "xl/_rels/workbook.xml.rels": (END, '<r Id="p" Type="person" Target="/p.xml"/>'),
    }
    added = {
        "t.xml": '<a><c ref="B3" personId="1"><text>Why?</text></c>'
        '<c ref="B3"><text>&lt;b&gt;</text></c></a>',
        "p.xml": '<a><person id="1" displayName="Ann"/></a>',
    }
    assert convert_body(harbour_with(links, added), "a.xlsx").endswith(
        ">\n> - B3 (June, 57), Ann: Why?\n> - B3 (June, 57): \\<b>"
    )


def test_text_box_is_kept():
    box = "<anchor><sp><txBody><p><r><t>Draft figures</t></r></p></txBody></sp></anchor>"
    assert "\n\nDraft figures\n\n" in convert_body(
        harbour_with({DRAWING: ("(?=</wsDr>)", box)}), "a.xlsx"
    )


def test_long_series_is_named_and_not_repeated():
    rows = "".join(f'<row r="{n}"><c r="B{n}"><v>1</v></c></row>' for n in range(20, 200))
    body = harbour_with({SHEET: ("(?=</sheetData>)", rows), CHART_PART: (r"\$B\$3", "$B$1048576")})
    caption = "**Visitors** (boats a day, Boats: 'Harbour''s year'!B2:B1048576)\n\n> **Comments"
    assert caption in convert_body(body, "a.xlsx")


def test_ranges_of_a_chart_count_toward_the_size_limit():
    far = '<row r="999"><c><v>1</v></c></row>'
    series = "<ser><val><f>'Harbour''s year'!A1:XFD999</f></val></ser>" * 9
    body = harbour_with({SHEET: ("(?=</sheetData>)", far), CHART_PART: ("(?=<ser>)", series)})
    with pytest.raises(TooLarge, match="--max-archive-mb"):
        convert(body, "a.xlsx", max_archive_mb=5)


def test_waterfall_chart_keeps_its_data():
    chart = (
        '<a><chartData><data id="0"><strDim><lvl><pt idx="0">May</pt></lvl></strDim>'
        '<numDim><lvl formatCode="0%"><pt idx="0">0.5</pt></lvl></numDim></data></chartData>'
        '<chart><series><tx><txData><v>Busy</v></txData></tx><dataId val="0"/></series></chart></a>'
    )
    body = harbour_with({}, {CHART_PART: chart})
    assert "|  | Busy |\n| --- | --- |\n| May | 50% |" in convert_body(body, "a.xlsx")
