import csv
import io
import random

import pytest

from pulpie_cli import get
from pulpie_cli.core.errors import TooLarge
from pulpie_cli.readers.office.grid import SheetGrid
from pulpie_cli.readers.office.number_formats import format_value
from tests.readers.samples import FOLDER, convert, convert_body, replace_element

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
def test_each_sheet_becomes_a_table_of_displayed_values(name):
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
def test_number_format_is_applied(value, code, expected):
    assert format_value(value, code) == expected


def test_1904_date_system():
    assert format_value(0, "yyyy-mm-dd", from_1904=True) == "1904-01-01"


def test_random_format_codes_never_raise():
    rng = random.Random(1)
    pieces = [*'0#?,.;%/ "\\_*@[]ymdhs-1', "E+", "[h]", "AM/PM", "[<5]", "General", ".0"]
    for _ in range(2000):
        code = "".join(rng.choices(pieces, k=rng.randint(0, 8)))
        value = rng.choice([0, -1, 1]) * 10 ** rng.uniform(-300, 300)
        assert len(format_value(rng.choice([value, rng.uniform(-9, 9e4)]), code)) < 1000


def xlsx_with_rows(rows):
    return replace_element("ledger.xlsx", "xl/worksheets/sheet3.xml", "sheetData", rows)


def test_uncached_formula_and_cells_without_references():
    rows = (
        "<row><c t='inlineStr'><is><t>a_x0009_b</t><rPh><t>no</t></rPh></is></c>"
        "<c><v>1</v></c></row>"
        "<row><c t='e'><v>#N/A</v></c><c><f>B1*2</f><v/></c></row>"
    )
    assert "| a b | 1 |\n| --- | --- |\n| #N/A | =B1*2 |" in convert_body(
        xlsx_with_rows(rows), "a.xlsx"
    )


def test_empty_rows_and_columns_are_omitted():
    rows = "".join(
        f'<row r="{row}"><c r="A{row}"><v>1</v></c><c r="XFD{row}"><v>2</v></c></row>'
        for row in (1, 1048576)
    )
    assert "| 1 | 2 |\n| --- | --- |\n| 1 | 2 |" in convert_body(xlsx_with_rows(rows), "a.xlsx")


def test_sparse_sheet_is_refused_if_its_table_is_too_large():
    with pytest.raises(TooLarge, match="--max-archive-mb"):
        convert("".join(f"{',' * n}x\n" for n in range(500)), "a.csv", max_archive_mb=10)


@pytest.mark.parametrize(
    ("name", "body"),
    [("a.csv", "1,2\n" * 3000), ("a.xlsx", xlsx_with_rows("<row><c><v>1</v></c></row>" * 5000))],
    ids=["CSV", "XLSX"],
)
def test_too_many_cells_are_refused_before_any_is_stored(name, body, monkeypatch):
    monkeypatch.delattr(SheetGrid, "put")
    with pytest.raises(TooLarge, match="--max-archive-mb"):
        convert(body, name, max_archive_mb=1)


def ods_with_repeated_cell(content):
    cell = f'<table:table-cell table:number-columns-repeated="16000">{content}</table:table-cell>'
    rows = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    last = "<table:table-row><table:table-cell><text:p>a</text:p></table:table-cell>"
    table = f"<table:table>{rows}{last}</table:table-row></table:table>"
    return replace_element("libreoffice/ledger.ods", "content.xml", "office:spreadsheet", table)


def test_repeated_cells_count_toward_the_limit_unless_empty():
    assert convert_body(ods_with_repeated_cell(""), "a.ods") == "| a |\n| --- |"
    with pytest.raises(TooLarge):
        convert(ods_with_repeated_cell("<text:p>x</text:p>"), "a.ods", max_archive_mb=1)


TABLE = "| name | sum |\n| --- | --- |\n| Café crème | 1,5 |"
CSV_CASES = {
    "commas": ('name,sum\nCafé crème,"1,5"\n', TABLE),
    "semicolons": ("name;sum\r\nCafé crème;1,5\r\n", TABLE),
    "tabs in UTF-16": ("name\tsum\nCafé crème\t1,5\n".encode("utf-16"), TABLE),
    "pipes in Windows-1252": ("name|sum\rCafé crème|1,5".encode("cp1252"), TABLE),
    "Excel's hint": ("\ufeffsep=:\nname:sum\nCafé crème:1,5\n", TABLE),
    "spaces and empty rows": ('\nname, sum,\n,,\nCafé crème , "1,5",\n', TABLE),
    "pasted with a fence and colour codes": (
        "```csv\nname;sum\n\x1b[32mCafé crème\x1b[0m;1,5\n```\n",
        TABLE,
    ),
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


@pytest.mark.parametrize("case", CSV_CASES)
def test_csv_dialects_are_detected(case):
    text, expected = CSV_CASES[case]
    assert convert_body(text, "a.csv") == expected


def test_unclosed_quote_is_kept_as_text_with_a_warning():
    page = convert('a,b\n"1,2\n3,4\n', "a.csv")
    assert page.markdown.endswith('| "1 | 2 |\n| 3 | 4 |\n')
    assert "never closes" in page.warnings[0]


def test_random_csv_round_trips():
    rng = random.Random(2)
    words = ["a", "b c", "1,5", "x;y", 'say "no"', "é", "p|q"]
    for _ in range(40):
        width = rng.randint(2, 5)
        rows = [["head"] * width, *(rng.choices(words, k=width) for _ in range(4))]
        file = io.StringIO()
        csv.writer(file, delimiter=rng.choice(",;\t|")).writerows(rows)
        header, _, *lines = convert_body(file.getvalue(), "a.csv").splitlines()
        assert [line[2:-2].replace("\\|", "|").split(" | ") for line in (header, *lines)] == rows


def test_html_in_a_cell_is_text_and_exempt_from_the_nesting_limit():
    cell = "<div>" * 50
    assert convert_body(f"a,b\n1,{cell}\n", "a.csv", max_nesting=2).count("div>") == 50
