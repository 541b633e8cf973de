import csv
import io
import random

import pytest

from pulpie_cli import get
from pulpie_cli.core.errors import TooLarge
from pulpie_cli.readers.office.grid import SheetGrid
from pulpie_cli.readers.office.number_formats import format_value
from tests.documents.files import FOLDER, body_of, page_of, with_inside

LEDGER = r"""## Sales

Sales by region

| Region | Day | Share | Sum | Time | Count | Note |
| --- | --- | --- | --- | --- | --- | --- |
| North | 2024-02-29 | 12.5% | $1,234.50 | 36:00 | 42 | [a\|b](https://example.com/north) |
| North | 2024-12-01 | 100.0% | ($0.13) | 6:00 | 0.3 | two<br>lines |

## Far (hidden)

| Key | Value |
| --- | --- |
| last | TRUE |
"""


@pytest.mark.parametrize(
    "name", ["ledger.xlsx", *(f"libreoffice/ledger.{suffix}" for suffix in ("xlsx", "xls", "ods"))]
)
def test_each_sheet_is_a_table_as_shown(name):
    title = "ledger.xls" if name.endswith(".xls") else "Ledger"
    assert get(FOLDER / name).markdown == f"# {title}\n\n{LEDGER}"


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (1234567890123, "General", "1234567890123"),
        (0.00001, "General", "0.00001"),
        (2.675, "0.00", "2.68"),
        (-0.004, "0.00", "0.00"),
        (999.995, "#,##0.00", "1,000.00"),
        (0.5, "#.##", ".5"),
        (42, "00000", "00042"),
        (0.256, "0%", "26%"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-1234.5, "[$£-809]#,##0", "-£1,235"),
        (-5, "#,##0_);[Red](#,##0)", "(5)"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (2500000, '0.0,,"M"', "2.5M"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (999.995, "0.00E+00", "1.00E+03"),
        (0.000256, "##0.0E+0", "256.0E-6"),
        (1.75, "# ?/?", "1 3/4"),
        (0.5, "# ?/8", "4/8"),
        (7, '0 "days"', "7 days"),
        (7, ";;;", ""),
        (45351.75, "dddd, mmmm d, yyyy", "Thursday, February 29, 2024"),
        (45351.75, "dd.mm.yy hh:mm", "29.02.24 18:00"),
        (45351, 'yyyy"年"m"月"d"日"', "2024年2月29日"),
        (45351, "[$-409]d-mmm-yy;@", "29-Feb-24"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
        (61.5 / 86400, "mm:ss.0", "01:01.5"),
        (-1.5, "[h]:mm", "-36:00"),
        (1e12, "yyyy", "1000000000000"),
    ],
)
def test_a_number_is_shown_by_its_format(value, code, expected):
    assert format_value(value, code) == expected


def test_a_mac_workbook_counts_days_from_1904():
    assert format_value(0, "yyyy-mm-dd", from_1904=True) == "1904-01-01"


def test_no_format_code_can_fail():
    chance = random.Random(1)
    pieces = [*'0#?,.;%/ "\\_*@[]ymdhs-1', "E+", "[h]", "AM/PM", "[<5]", "General", ".0"]
    for _ in range(2000):
        code = "".join(chance.choices(pieces, k=chance.randint(0, 8)))
        value = chance.choice([0, -1, 1]) * 10 ** chance.uniform(-300, 300)
        assert len(format_value(chance.choice([value, chance.uniform(-9, 9e4)]), code)) < 1000


def sheet(rows):
    return with_inside("ledger.xlsx", "xl/worksheets/sheet3.xml", "sheetData", rows)


def test_a_formula_with_no_result_and_cells_with_no_place():
    rows = (
        "<row><c t='inlineStr'><is><t>a_x0009_b</t><rPh><t>no</t></rPh></is></c>"
        "<c><v>1</v></c></row>"
        "<row><c t='e'><v>#N/A</v></c><c><f>B1*2</f><v/></c></row>"
    )
    assert "| a b | 1 |\n| --- | --- |\n| #N/A | =B1*2 |" in body_of(sheet(rows), "a.xlsx")


def test_the_far_corners_of_a_sheet_make_a_small_table():
    rows = "".join(
        f'<row r="{row}"><c r="A{row}"><v>1</v></c><c r="XFD{row}"><v>2</v></c></row>'
        for row in (1, 1048576)
    )
    assert "| 1 | 2 |\n| --- | --- |\n| 1 | 2 |" in body_of(sheet(rows), "a.xlsx")


def test_a_diagonal_of_cells_is_refused_before_its_table_is_made():
    with pytest.raises(TooLarge, match="--max-archive-mb"):
        page_of("".join(f"{',' * n}x\n" for n in range(500)), "a.csv", max_archive_mb=10)


@pytest.mark.parametrize(
    ("name", "body"),
    [("a.csv", "1,2\n" * 3000), ("a.xlsx", sheet("<row><c><v>1</v></c></row>" * 5000))],
    ids=["CSV", "XLSX"],
)
def test_too_many_cells_are_refused_before_any_is_kept(name, body, monkeypatch):
    monkeypatch.delattr(SheetGrid, "put")
    with pytest.raises(TooLarge, match="--max-archive-mb"):
        page_of(body, name, max_archive_mb=1)


def repeated(content):
    cell = f'<table:table-cell table:number-columns-repeated="16000">{content}</table:table-cell>'
    rows = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    last = "<table:table-row><table:table-cell><text:p>a</text:p></table:table-cell>"
    table = f"<table:table>{rows}{last}</table:table-row></table:table>"
    return with_inside("libreoffice/ledger.ods", "content.xml", "office:spreadsheet", table)


def test_repeated_cells_cost_nothing_if_empty_and_are_bounded_if_not():
    assert body_of(repeated(""), "a.ods") == "| a |\n| --- |"
    with pytest.raises(TooLarge):
        page_of(repeated("<text:p>x</text:p>"), "a.ods", max_archive_mb=1)


TABLE = "| name | sum |\n| --- | --- |\n| Café crème | 1,5 |"
DELIMITED = {
    "commas": ('name,sum\nCafé crème,"1,5"\n', TABLE),
    "semicolons": ("name;sum\r\nCafé crème;1,5\r\n", TABLE),
    "tabs in UTF-16": ("name\tsum\nCafé crème\t1,5\n".encode("utf-16"), TABLE),
    "bars in Windows-1252": ("name|sum\rCafé crème|1,5".encode("cp1252"), TABLE),
    "Excel's hint": ("\ufeffsep=:\nname:sum\nCafé crème:1,5\n", TABLE),
    "spaces and empty rows": ('\nname, sum,\n,,\nCafé crème , "1,5",\n', TABLE),
    "pasted": ("```csv\nname;sum\n\x1b[32mCafé crème\x1b[0m;1,5\n```\n", TABLE),
    "a title above": ("Prices;\n\nname;sum\nCafé crème;1,5\n", f"Prices\n\n{TABLE}"),
    "one column": ("name\na\nb\nc\nd, e\n", "| name |\n| --- |\n| a |\n| b |\n| c |\n| d, e |"),
    "only a header": ("a,,b\n", "| a | b |\n| --- | --- |"),
    "an empty corner": (",b\n1,2\n", "|  | b |\n| --- | --- |\n| 1 | 2 |"),
    "a long row": (
        "a,b\n1,2\n1,2,3\n",
        "| a | b |  |\n| --- | --- | --- |\n| 1 | 2 |  |\n| 1 | 2 | 3 |",
    ),
    "TSV with no quoting": (
        'a\tb\n"Big" one\t"x\n3\t4"\n',
        '| a | b |\n| --- | --- |\n| "Big" one | "x |\n| 3 | 4" |',
    ),
    "TSV as Excel quotes it": ('a\tb\n"5"""\t1\n', '| a | b |\n| --- | --- |\n| 5" | 1 |'),
    "values stay as typed": ("a,b\n007,<i>\n", "| a | b |\n| --- | --- |\n| 007 | \\<i> |"),
}


@pytest.mark.parametrize("case", DELIMITED)
def test_delimited_text(case):
    text, expected = DELIMITED[case]
    assert body_of(text, "a.csv") == expected


def test_a_quote_that_never_closes_swallows_nothing():
    page = page_of('a,b\n"1,2\n3,4\n', "a.csv")
    assert page.markdown.endswith('| "1 | 2 |\n| 3 | 4 |\n')
    assert "never closes" in page.warnings[0]


def test_any_written_table_comes_back():
    chance = random.Random(2)
    words = ["a", "b c", "1,5", "x;y", 'say "no"', "é", "p|q"]
    for _ in range(40):
        width = chance.randint(2, 5)
        rows = [["head"] * width, *(chance.choices(words, k=width) for _ in range(4))]
        file = io.StringIO()
        csv.writer(file, delimiter=chance.choice(",;\t|")).writerows(rows)
        header, _, *lines = body_of(file.getvalue(), "a.csv").splitlines()
        assert [line[2:-2].replace("\\|", "|").split(" | ") for line in (header, *lines)] == rows


def test_markup_in_a_cell_is_text_and_so_needs_no_limit_on_nesting():
    cell = "<div>" * 50
    assert body_of(f"a,b\n1,{cell}\n", "a.csv", max_nesting=2).count("div>") == 50
