"""Embedded files, forms and drop caps in word processors' documents."""

import pytest

from pulpie_cli import get
from pulpie_cli.core.errors import TooLarge
from tests.readers.samples import FOLDER, convert, convert_body, replace_element, sample
from tests.readers.test_mhtml import mhtml, part
from tests.readers.test_office import paragraph, run

CHUNK = '<w:altChunk r:id="part"/>'


def docx(xml, parts=None):
    return replace_element("report.docx", "word/document.xml", "w:body", xml, parts)


def related(**targets):
    links = (f'<r Id="part" Type="{kind}" Target="{name}"/>' for kind, name in targets.items())
    return f"<a>{''.join(links)}</a>"


def with_chunk(name, body, xml=None):
    parts = {"word/_rels/document.xml.rels": related(aFChunk=name), f"word/{name}": body}
    return docx(xml or paragraph(run("Before")) + CHUNK + paragraph(run("After")), parts)


CHUNKS = {
    "page.html": ("<h2>Café</h2><ul><li><b>a</b></ul>", "## Café\n\n- **a**"),
    "styled.htm": ("<style>.x, p {display: none}</style><div class=x>a</div><div>b", "b"),
    "unclosed.html": ("<table><tr><td><b>a<!--", "**a**"),
    "image.html": ('<img src="data:image/png;base64,AA" alt="A map">', "*A map*"),
    "page.mht": (mhtml(part("<p>Café</p>", charset="windows-1252")), "Café"),
    "notes.txt": ("a <b>\r\n*c*".encode("utf-16"), "a \\<b>\n\n\\*c\\*"),
    "afchunk.dat": ("<html><p>a</p></html>", "a"),
    "inner.docx": (with_chunk("a.txt", "a", paragraph(run("b", "<w:b/>")) + CHUNK), "**b**\n\na"),
}


@pytest.mark.parametrize("name", CHUNKS)
def test_embedded_file_is_read_in_place(name):
    body, expected = CHUNKS[name]
    assert convert_body(with_chunk(name, body), "a.docx") == f"Before\n\n{expected}\n\nAfter"


def test_embedded_page_can_give_the_title():
    page = convert(with_chunk("a.html", "<h1>Fees</h1><h2>May</h2>", CHUNK), "a.docx")
    assert page.markdown == "# Fees\n\n## May\n"


def test_footnotes_of_embedded_documents_are_numbered_in_one_series():
    markdown = convert(with_chunk("b.docx", sample("report.docx"), CHUNK * 2), "a.docx").markdown
    assert [markdown.count(f"[^{n}]") for n in range(1, 6)] == [2, 2, 2, 2, 0]
    assert markdown.endswith("[^4]: On average.\n")


def test_embedded_rtf_gives_a_warning():
    page = convert(with_chunk("a.rtf", r"{\rtf1 a}"), "a.docx")
    assert page.warnings[0].startswith("Text that is embedded in another format is left out.")


def test_embedded_documents_share_the_size_limit():
    inner = with_chunk("a.txt", "a", CHUNK * 20)
    with pytest.raises(TooLarge, match="--max-archive-mb"):
        convert(with_chunk("b.docx", inner, CHUNK * 20), "a.docx", max_archive_mb=5)


def drop_down(settings, result=""):
    entries = '<w:listEntry w:val="Yes"/><w:listEntry w:val="&lt;No"/>'
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList>{settings}{entries}</w:ddList>'
        '</w:ffData></w:fldChar></w:r><w:r><w:fldChar w:fldCharType="separate"/></w:r>'
        f'{result}<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def control(properties, content=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def bound(path):
    return f'<w:dataBinding w:xpath="{path}" w:storeItemID="{{a1}}"/>'


UNFILLED = "<w:showingPlcHdr/>"
PROMPT = run("Click here.", '<w:rStyle w:val="PlaceholderText"/>')
CHOICES = '<w:comboBox w:lastValue="n"><w:listItem w:value="n" w:displayText="No"/></w:comboBox>'
FORM_PARTS = {
    "word/_rels/document.xml.rels": related(customXml="data.xml").replace(
        "</a>", '<r Id="g" Type="glossaryDocument" Target="glossary.xml"/></a>'
    ),
    "word/data.xml": '<form><name>Ann</name><name ok="n">Bo</name></form>',
    "word/_rels/data.xml.rels": related(customXmlProps="id.xml"),
    "word/id.xml": '<item itemID="{A1}"/>',
    "word/glossary.xml": '<a><docParts><docPart><docPartPr><name val="p"/></docPartPr>'
    "<t>Your name</t></docPart></docParts></a>",
}
VALUES = {
    "the first entry by default": (drop_down(""), "Yes"),
    "the default entry": (drop_down('<w:default w:val="1"/>'), "\\<No"),
    "the chosen entry": (drop_down('<w:result w:val="0"/><w:default w:val="1"/>'), "Yes"),
    "an entry that is not there": (drop_down('<w:result w:val="7"/>'), ""),
    "a stored result is not doubled": (drop_down("", run("Yes")), "Yes"),
    "a prompt is no value": (control(UNFILLED, PROMPT), ""),
    "nor is that of a list": (control(UNFILLED + CHOICES, run("Choose an item.")), ""),
    "a template's sample text": (control(UNFILLED, run("Ann")), "Ann"),
    "filled by a program that left the mark": (
        control(UNFILLED + '<w:placeholder><w:docPart w:val="p"/></w:placeholder>', PROMPT),
        "Click here.",
    ),
    "a choice with no text": (control(CHOICES), "No"),
    "a check box with no text": (control("<w:checkbox><w:checked/></w:checkbox>"), "☒"),
    "a date with no text": (control('<w:date w:fullDate="2024-02-29T00:00:00Z"/>'), "2024-02-29"),
    "bound data replaces stale text": (
        control(bound("/n:form[1]/n:name[2]") + "<w:text/>", run("Cy")),
        "Bo",
    ),
    "a bound choice": (control(UNFILLED + bound("/form/name[2]/@ok") + CHOICES, PROMPT), "No"),
    "a path that is a query": (control(bound("//name[.='Bo']") + "<w:text/>", run("Cy")), "Cy"),
}


@pytest.mark.parametrize("case", VALUES)
def test_form_shows_its_value(case):
    xml, expected = VALUES[case]
    body = docx(paragraph(run("Answer: ") + xml), FORM_PARTS)
    assert convert_body(body, "a.docx") == f"Answer: {expected}".strip()


FORM = """Berths are let by the year.

Decision: Refused

Insured: ☒

Pier: South

Paid: ☒

**Visitors**

|  | Boats |
| --- | --- |
| May | 41 |
| June | 57 |"""


@pytest.mark.parametrize("name", ["form.odt", "form.docx"])
def test_drop_cap_form_and_chart_from_libreoffice(name):
    # In DOCX, the last check box is an ActiveX control, whose state is binary.
    expected = FORM if name.endswith(".odt") else FORM.replace("Paid: ☒", "Paid:")
    assert convert_body(sample(f"libreoffice/{name}"), name) == expected


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("docx-altchunk.docx", "applies.\n\n## Findings\n\nThe slipway winch needs a new cable.\n"),
        ("docx-dropdown.docx", "applies.\n\nDecision: Refused\n"),
    ],
)
def test_generated_report_is_whole(name, ending):
    assert get(FOLDER / "cases" / name).markdown.endswith(ending)


@pytest.mark.parametrize("place", ["drop", "margin"])
def test_drop_cap_joins_its_word(place):
    xml = paragraph(run("T"), f'<w:framePr w:dropCap="{place}"/>') + paragraph(run("ides turn."))
    assert convert_body(docx(xml), "a.docx") == "Tides turn."


def test_punctuation_is_no_title():
    xml = paragraph(run("."), '<w:pStyle w:val="Title"/>') + paragraph(run("Text"))
    core = {"docProps/core.xml": "<a><title>.</title></a>"}
    assert convert(docx(xml, core), "a.docx").title == "a.docx"
