import pytest

from pulpie_cli import get
from tests.readers.samples import (
    FOLDER,
    convert,
    convert_body,
    read_parts,
    replace_element,
    sample,
    zip_parts,
)

REPORT = r"""# Queue report

user1

## Findings

Queues are **fast**, *fair* and ~~free~~ cheap.[^1] Call `put()` as the [manual](https://example.com/manual?a=1&b=2) says, or skip to [the method](#method).

- Workers
  - Four by day
  - Two by night
- Brokers

1. Measure

   Twice, if in doubt.

2. Compare
   1. With last year
   2. With the plan

| Queue | Depth |
| --- | --- |
| mail | 12 |
| a\|b | 3 |

## Method

> Waiting is work.

```
def wait(queue):

    return queue.get() < 3
```

### Formula

The wait is $\frac{a}{b^{2}}$ for H<sub>2</sub>O and x<sup>2</sup>.[^2]

$$
\sum_{i=1}^{n} \sqrt{x_{i}}
$$

[^1]: See the [prices](https://example.com/prices).

[^2]: On average.
"""  # noqa: E501
MATHML_CHANGES = {r"\sum_{i=1}^{n} ": "∑_{i=1}^{n}"}
# LibreOffice itself drops the bookmark, and gives the second paragraph a bullet.
LIBREOFFICE_CHANGES = {"[the method](#method)": "the method", "   Twice": "- Twice"}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("report.docx", {}),
        ("report.odt", MATHML_CHANGES),
        ("libreoffice/report.docx", LIBREOFFICE_CHANGES),
        ("libreoffice/report.odt", LIBREOFFICE_CHANGES | MATHML_CHANGES),
    ],
)
def test_report_converts_to_its_markdown_source(name, changes):
    expected = REPORT
    for old, new in changes.items():
        expected = expected.replace(old, new)
    page = get(FOLDER / name)
    assert page.markdown == expected
    assert (page.title, page.metadata["author"]) == ("Queue report", "user1")


@pytest.mark.parametrize("name", ["review.docx", "review.odt"])
def test_tracked_changes_text_boxes_numbering_and_merged_cells(name):
    assert convert_body(sample(f"libreoffice/{name}"), name).split("\n\n") == [
        "## I Terms",
        "Pay within thirty days.[^1]",
        "Text in a box.",
        "1. Sign",
        "Then, a week later:",
        "2. Send",
        "## II Prices",
        "### II.1 By region",
        "| Region | Low | High |\n| --- | --- | --- |\n| North | 1 | 2<br>or 3 |\n"
        "| North | on request |  |",
        "[^1]: Working days only.",
    ]


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{result}{end}"


def equation(content):
    return paragraph(f"<m:oMath>{content}</m:oMath>")


X = "<m:e><m:r><m:t>x</m:t></m:r></m:e>"
MONOSPACED = '<w:rFonts w:ascii="Consolas"/>'
HEADING = paragraph(run("a"), '<w:outlineLvl w:val="0"/>')
ROW = f"<w:tr><w:tc>{HEADING}</w:tc><w:tc>{paragraph(run('b'))}</w:tc></w:tr>"
DOCX_CASES = {
    "text of one point": (
        '<w:p><w:r><w:t>a</w:t></w:r><w:r><w:rPr><w:sz w:val="2"/></w:rPr><w:t>b</w:t></w:r></w:p>',
        "a",
    ),
    "runs of one style join": (paragraph(run("a", "<w:b/>") + run("b", "<w:b/>")), "**ab**"),
    "a toggle that is off": (paragraph(run("a", '<w:b w:val="0"/>')), "a"),
    "markup stays text": (paragraph(run("&lt;b&gt;*a*")), r"\<b>\*a\*"),
    "a link as a field": (
        paragraph(field('HYPERLINK "https://example.com/" \\l "a"', run("here"))),
        "[here](https://example.com/#a)",
    ),
    "a cross-reference leads to its target's section": (
        paragraph(run("Why"), '<w:outlineLvl w:val="1"/>')
        + paragraph('<w:bookmarkStart w:name="_Ref1"/>' + run("So."))
        + paragraph(field("REF _Ref1 \\h", run("See"))),
        "## Why\n\nSo.\n\n[See](#why)",
    ),
    "other fields are their result": (paragraph(field("DATE", run("Monday"))), "Monday"),
    "a deleted paragraph mark": (
        paragraph(run("one"), "<w:rPr><w:del/></w:rPr>") + paragraph(run("self")),
        "oneself",
    ),
    "moved text is written once": (
        paragraph(f"<w:moveFrom>{run('a')}</w:moveFrom>{run('b')}<w:moveTo>{run('a')}</w:moveTo>"),
        "ba",
    ),
    "a content control": (
        f"<w:sdt><w:sdtContent>{paragraph(run('a'))}</w:sdtContent></w:sdt>",
        "a",
    ),
    "lines in a monospaced font": (
        paragraph(run("if a:", MONOSPACED)) + paragraph(run("  b", MONOSPACED)),
        "```\nif a:\n  b\n```",
    ),
    "a table of one cell is just its text": (
        f"<w:tbl><w:tr><w:tc>{paragraph(run('a'))}</w:tc></w:tr></w:tbl>",
        "a",
    ),
    "characters of symbol fonts": (
        paragraph(
            '<w:r><w:sym w:font="Symbol" w:char="F0B3"/><w:symEx w:char="1F600"/></w:r>'
            + run("5 m", '<w:rFonts w:ascii="Symbol"/>')
            + '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/><w:sym w:char="F021"/></w:r>'
        ),
        "≥😀5 μ✓",
    ),
    "a check box of a form": (
        paragraph(
            '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:checked/>'
            "</w:checkBox></w:ffData></w:fldChar></w:r>"
        ),
        "☒",
    ),
    "a heading in a cell leaves the table a table": (
        f"<w:tbl>{ROW}{ROW}</w:tbl>",
        "| **a** | b |\n| --- | --- |\n| **a** | b |",
    ),
    "an image becomes its alt text": (
        paragraph('<w:r><w:drawing><wp:docPr descr="A queue"/></w:drawing></w:r>'),
        "*A queue*",
    ),
    "brackets": (equation(f"<m:d>{X}</m:d>"), r"$\left(x\right)$"),
    "a matrix": (
        equation(f"<m:m><m:mr>{X}{X}</m:mr><m:mr>{X}{X}</m:mr></m:m>"),
        r"$\begin{matrix}x & x \\ x & x\end{matrix}$",
    ),
    "an integral and an accent": (
        equation(f"<m:nary><m:e><m:acc>{X}</m:acc></m:e></m:nary>"),
        r"$\int \hat{x}$",
    ),
}


@pytest.mark.parametrize("case", DOCX_CASES)
def test_docx_markup_is_converted(case):
    xml, expected = DOCX_CASES[case]
    document = replace_element("report.docx", "word/document.xml", "w:body", xml)
    assert convert_body(document, "a.docx") == expected


def test_strict_ooxml_gives_the_same_markdown():
    usual, strict = b"schemas.openxmlformats.org/%s/2006/", b"purl.oclc.org/ooxml/%s/"
    parts = read_parts("report.docx")
    for area in (b"wordprocessingml", b"officeDocument"):
        parts = {name: xml.replace(usual % area, strict % area) for name, xml in parts.items()}
    assert convert(zip_parts(parts), "a.docx").markdown == REPORT


def test_no_links_applies_to_documents():
    assert "the manual says" in convert(sample("report.docx"), "a.docx", no_links=True).markdown


def test_internal_links_stay_relative_when_the_file_has_a_url():
    page = get(FOLDER / "report.docx", url="https://example.com/a (1).docx")
    assert page.markdown == REPORT


DECK = """# Queue review

Second quarter

## Plan

- Add workers
  - [Four by day](https://example.com/workers)

> **Notes**
>
> Ask about the budget.

## Figures

| Queue | Depth |
| --- | --- |
| mail | 12 |
| mail | 15 |

|  | Busy |
| --- | --- |
| May | 50% |
| June | 75% |

## Slide 4

Upper box

Lower box
"""


def test_built_in_list_styles_nest():
    listed = '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    names = {"List Bullet": listed, "List Bullet 2": listed, "List Continue": ""}
    styles = "".join(
        f'<w:style w:styleId="{name}"><w:name w:val="{name}"/>{properties}</w:style>'
        for name, properties in names.items()
    )
    numbering = (
        '<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:numFmt w:val="bullet"/>'
        '<w:lvlText w:val="o"/></w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'
    )
    parts = {
        f"word/{part}.xml": f'<w:{part} xmlns:w="w">{content}</w:{part}>'
        for part, content in (("styles", styles), ("numbering", numbering))
    }
    text = "".join(paragraph(run(name), f'<w:pStyle w:val="{name}"/>') for name in names)
    body = replace_element("report.docx", "word/document.xml", "w:body", text, parts)
    lines = list(filter(None, convert_body(body, "a.docx").splitlines()))
    assert lines == ["- List Bullet", "  - List Bullet 2", "  List Continue"]


def test_clickable_shape_becomes_a_link():
    shape = (
        '<p:sp><p:nvSpPr><p:cNvPr><a:hlinkClick r:id="go"/></p:cNvPr></p:nvSpPr>'
        "<p:txBody><a:p><a:r><a:t>Go</a:t></a:r></a:p></p:txBody></p:sp>"
    )
    link = '<a><Relationship Id="go" Target="https://example.com/" TargetMode="External"/></a>'
    links = {"ppt/slides/_rels/slide4.xml.rels": link}
    deck = replace_element("deck.pptx", "ppt/slides/slide4.xml", "p:spTree", shape, links)
    assert "## Slide 4\n\n[Go](https://example.com/)" in convert_body(deck, "a.pptx")


def test_slides_come_in_order_under_their_titles():
    assert get(FOLDER / "deck.pptx").markdown == DECK
    # LibreOffice gives the chart a title, and drops its number format.
    resaved = DECK.replace("|  |", "**Busy**\n\n|  |").replace("50%", "0.5").replace("75%", "0.75")
    assert get(FOLDER / "libreoffice/deck.pptx").markdown == resaved


def test_smartart_becomes_a_nested_list():
    parts = read_parts("deck.pptx")
    frame = b'<p:graphicFrame><a:graphicData><relIds r:dm="art"/></a:graphicData></p:graphicFrame>'
    link = b'<Relationship Id="art" Type="diagramData" Target="art.xml"/>'
    for name, end, added in [
        ("ppt/slides/slide4.xml", b"</p:spTree>", frame),
        ("ppt/slides/_rels/slide4.xml.rels", b"</Relationships>", link),
    ]:
        parts[name] = parts[name].replace(end, added + end)
    points = "".join(f'<pt modelId="{x}"><p><t>{x}</t></p></pt>' for x in ("Last", "Top", "First"))
    parts["ppt/slides/art.xml"] = (
        f'<data><pt modelId="0"/>{points}<cxn srcId="0" destId="Top"/>'
        '<cxn srcId="Top" destId="Last" srcOrd="1"/><cxn srcId="Top" destId="First"/></data>'
    )
    assert "\n- Top\n  - First\n  - Last\n" in convert(zip_parts(parts), "a.pptx").markdown


def test_odt_rows_in_groups_keep_their_order():
    a, b, c, d = (
        f"<table:table-row>{f'<table:table-cell><text:p>{x}</text:p></table:table-cell>' * 2}"
        "</table:table-row>"
        for x in "abcd"
    )
    inner = f"<table:table-rows>{b}</table:table-rows>"
    rows = f"{a}<table:table-row-group>{inner}{c}</table:table-row-group>{d}"
    body = replace_element(
        "report.odt", "content.xml", "office:text", f"<table:table>{rows}</table:table>"
    )
    assert (
        convert_body(body, "a.odt") == "| a | a |\n| --- | --- |\n| b | b |\n| c | c |\n| d | d |"
    )
