import csv
import io
import json
import random
import re
from dataclasses import dataclass, field

import pytest
import yaml
from lxml import etree

from pulpie_cli.core.errors import BadInput
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.registry import FORMATTERS, create_formatter
from pulpie_cli.text.blocks import markdown_to_text
from tests.formats.samples import random_markdown
from tests.loopback import page

TEI = {"t": "http://www.tei-c.org/ns/1.0"}
METADATA = {"author": "user1; user2", "published": "2024-05-06", "keywords": ("a", "b"), "words": 7}


@dataclass
class Page:
    markdown: str = "# Title\n\nText.\n"
    title: str = "Title"
    metadata: dict = field(default_factory=lambda: METADATA)
    source: str = "https://example.com/a"
    input: str = "a"
    engine: str | None = None


def format_pages(name, *pages, detail="readable", **options):
    formatter = create_formatter(
        FormatOptions(format=name, **options), many=len(pages) > 1, detail=detail
    )
    return "".join(formatter.format_pages(pages))


def parse_output(name, *pages):
    return etree.fromstring(format_pages(name, *pages).encode())


TEXT_CASES = {
    "markup is removed": ("# A *b* `c*`\n\n[d](https://e.com) \\_f\\_ &amp;", "A b c*\n\nd _f_ &"),
    "code stays as it is": ("```py\n# a\n  *b*\n```", "# a\n  *b*"),
    "lists keep their markers": ("3. a\n   - b\n4. c", "3. a\n   - b\n4. c"),
    "tabs separate cells": ("| a | b |\n|-|-|\n| 1<br>2 | x\\|y |", "a\tb\n1 2\tx|y"),
    "an empty header is removed": ("|  |  |\n|-|-|\n| 1 | 2 |", "1\t2"),
    "a linked image is its description": ("![a](a.png)\n\n[![b](b.png)](https://e.com)", "b"),
    "footnotes stay": ("a[^1]\n\n[^1]: note", "a[1]\n\n[1] note"),
    "formulas stay": ("$a_1*b*c\\,d$\n\n$$\nx \\\\\n- y\n$$", "$a_1*b*c\\,d$\n\nx \\\\\n- y"),
    "prices are not a formula": ("$5 for *a* or US$ `b$`", "$5 for a or US$ b$"),
    "an exponent gets a caret": ("10<sup>3</sup> H<sub>2</sub>O", "10^3 H2O"),
    "HTML gives its text": ("<div><p>a &lt;</p><script>x</script><p>b</p></div>", "a <\nb"),
    "an unknown tag is text": ("a List<T> b<!-- c -->", "a List<T> b"),
    "a run of note marks is text": ("[^1]: a\n\n" + "[^" * 300, "[1] a\n\n" + "[^" * 300),
    "a letter can be an exponent": ("2<sup>n-1</sup> 1<sup>st</sup>", "2^n-1 1st"),
    "cells beyond the header stay": ("| a | b |\n|-|-|\n| 1 | `x|y` | z |", "a\tb\n1\tx|y | z"),
    "an unclosed comment is text": ("<!-- a\n\nb", "<!-- a\n\nb"),
    "an unclosed script is text": ("a <script> b", "a <script> b"),
    "an attribute may hold a bracket": ('<p title="a>b">c</p>', "c"),
    "pre keeps its spaces": ("<pre>\na\n  <b>b</b> &lt;\n</pre>", "a\n  b <"),
    "a component holds Markdown": ("<Tab>\n```\na\n b\n```\n</Tab>", "<Tab>\n\na\n b\n\n</Tab>"),
    "deeply nested emphasis": ("*" * 3000 + "a" + "*" * 3000, "a"),
}


@pytest.mark.parametrize("case", TEXT_CASES)
def test_markdown_is_converted_to_plain_text(case):
    markdown, expected = TEXT_CASES[case]
    assert markdown_to_text(markdown) == expected + "\n"


@pytest.mark.parametrize("name", ["text", "xml", "tei"])
@pytest.mark.parametrize("marker", ["- ", "> ", "> 1. ", "[^1]: "])
def test_deep_nesting_loses_no_text(name, marker):
    nested = "".join(f"{marker * depth}step{depth}\n\n" for depth in range(0, 140, 7))
    output = format_pages(name, Page(nested + "end\n"))
    assert re.findall(r"step\d+|end\b(?!=)", output) == [*re.findall(r"step\d+", nested), "end"]


NOT_MARKDOWN = "__init__ and <b>\n    # a *remark*"


@pytest.mark.parametrize(
    ("detail", "source", "start", "text_start"),
    [
        ("minimal", "https://example.com/a", "# Title\n\n", "Title\n\n"),
        ("raw", "https://example.com/a", "", ""),
        ("readable", "file:///notes.TXT", "", ""),
    ],
)
def test_plain_text_and_html_are_not_parsed_as_markdown(detail, source, start, text_start):
    one = Page(f"{start}{NOT_MARKDOWN}\n", source=source)
    assert format_pages("text", one, detail=detail) == f"{text_start}{NOT_MARKDOWN}\n"
    for name in ("xml", "tei"):
        assert NOT_MARKDOWN in etree.XML(format_pages(name, one, detail=detail).encode()).itertext()


def test_llms_txt_is_parsed_as_markdown():
    assert (
        format_pages("text", Page("# A\n\n*b*", source="https://example.com/llms.txt"))
        == "A\n\nb\n"
    )


@pytest.mark.parametrize(
    "title",
    ["no", "1.10", "a: b # c", "\"'\\", "a\n---\nb", "*x &y !z", "é😀\u2028\ufffe", "x " * 99],
)
def test_frontmatter_is_valid_yaml_for_any_title(title):
    metadata = {"keywords": (title, "b"), "confidence": 1e-07, "render_recommended": False}
    text = format_pages("markdown", Page(title=title, metadata=metadata), frontmatter=True)
    block, body = text.removeprefix("---\n").split("\n---\n\n")
    assert body == Page.markdown
    expected = {"title": title, "source": Page.source, **metadata, "keywords": [title, "b"]}
    assert yaml.safe_load(block) == expected


def test_fields_select_and_order_keys_and_replace_existing_frontmatter():
    own = Page("---\nlayout: post\n---\n\n# A\n")
    assert format_pages("markdown", own) == own.markdown
    assert format_pages("markdown", own, fields=["words, sku", "title"]) == (
        '---\nwords: 7\ntitle: "Title"\n---\n\n# A\n'
    )
    assert json.loads(format_pages("json", own, fields="words"))["metadata"] == {"words": 7}
    assert format_pages("csv", Page("a"), fields="keywords,sku,words") == (
        'source,keywords,sku,words,markdown\n"https://example.com/a","a; b","",7,"a"\n'
    )


def test_fields_separated_by_spaces_are_an_error():
    with pytest.raises(BadInput, match="commas"):
        FormatOptions(fields="title author")


def test_misspelt_field_gets_a_warning(caplog):
    FormatOptions(fields="titel,pages")
    assert caplog.messages == ["--fields has titel. Did you mean title?"]


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t", " =", "\n=", "\r=", "\x00=", "＝"])
def test_csv_cells_are_escaped_against_formula_injection(start):
    text = f'{start}SUM(1,"2")'
    one = Page(text, text, {"author": text, "keywords": (text,)}, text)
    (row,) = csv.DictReader(io.StringIO(format_pages("csv", one)))
    cells = [cell for cell in row.values() if cell]
    assert len(cells) == 5
    assert all(cell.startswith("'") and cell.endswith('SUM(1,"2")') for cell in cells)


def test_xml_keeps_the_structure():
    markdown = (
        "# A\n\n[b **c**](https://e.com/?x&y)[^1]\n\n2. d\n\n```c\n<e> ]]>\n```\n\n"
        "| f |\n|-|\n| ![g](h.png) |\n\n[^1]: i\n"
    )
    content = etree.tostring(parse_output("xml", Page(markdown)).find("page/content"), encoding=str)
    assert content.replace("\n", "") == (
        '<content><heading level="1">A</heading>'
        '<p><link href="https://e.com/?x&amp;y">b <bold>c</bold></link><noteref label="1"/></p>'
        '<list start="2"><item><p>d</p></item></list><pre language="c">&lt;e&gt; ]]&gt;</pre>'
        "<table><header><cell>f</cell></header>"
        '<row><cell><image src="h.png" alt="g"/></cell></row></table>'
        '<note label="1"><p>i</p></note></content>'
    )


def test_tei_has_a_header_and_nests_its_sections():
    root = parse_output(
        "tei", Page("# A\n\n### B\n\n[b](<https://e.com/a b#c#d>)\n\n## C\n\n> ## D\n")
    )

    def xpath(path):
        return root.xpath(path, namespaces=TEI)

    assert xpath("/t:TEI//t:titleStmt/t:author/text()") == ["user1", "user2"]
    assert xpath("//t:bibl/t:date/@when") == ["2024-05-06"]
    assert xpath("//t:keywords/t:term/text()") == ["a", "b"]
    assert xpath("//t:body/t:div/t:div/t:head/text()") == ["B", "C"]
    assert xpath("//t:quote/t:label/text()") == ["D"]
    assert xpath("//t:ref/@target") == ["https://e.com/a%20b#c%23d"]


def test_tei_has_table_and_formula_elements():
    root = parse_output("tei", Page("| a | b |\n|-|-|\n| $x$ | 2 |\n"))
    rows = root.xpath("//t:table/t:row", namespaces=TEI)
    assert [(row.get("role"), len(row)) for row in rows] == [("label", 2), (None, 2)]
    assert root.xpath("//t:cell/t:formula[@notation='TeX']/text()", namespaces=TEI) == ["x"]


@pytest.mark.parametrize("name", ["xml", "tei"])
def test_xml_is_well_formed_for_any_text(name):
    texts = [random_markdown(random.Random(seed)) for seed in range(150)]
    root = parse_output(
        name, *(Page(text, text, {"author": text, "sku": text}, text) for text in texts)
    )
    assert len(root.xpath("/pages/page | /t:teiCorpus/t:TEI", namespaces=TEI)) == len(texts)


@pytest.mark.parametrize("name", FORMATTERS)
def test_get_writes_several_pages_in_each_format(name, site, pulpie):
    site.pages |= {"/a": page("Apples"), "/b": page("Berries")}
    run = pulpie("get", site.url("/a"), site.url("/gone"), site.url("/b"), "--format", name)
    assert run.returncode == 2
    titles = {
        "markdown": lambda out: [line[2:] for line in out.split("\n") if line.startswith("#")],
        "text": lambda out: out.split("\n\n")[::2],
        "csv": lambda out: [row["title"] for row in csv.DictReader(io.StringIO(out))],
        "xml": lambda out: etree.fromstring(out.encode()).xpath("page/@title"),
        "tei": lambda out: etree.fromstring(out.encode()).xpath("//t:head/text()", namespaces=TEI),
        "json": lambda out: [json.loads(line)["title"] for line in out.splitlines()[::2]],
        "chunks": lambda out: [json.loads(line)["heading"] for line in out.splitlines()],
    }
    assert titles[name](run.stdout) == ["Apples", "Berries"]


LAST_BLOCKS = {
    "```py\ncode\n": "```py\ncode\n```\n",
    "~~~~\n```\ncode\n```": "~~~~\n```\ncode\n```\n~~~~\n",
    "<!-- to do\n\nmore\n": "<!-- to do\n\nmore\n-->\n",
    "<PRE>\ncode\n": "<PRE>\ncode\n</pre>\n",
    "<?php\n": "<?php\n?>\n",
    "No newline": "No newline\n",
    "```\n<!--\n```\n": "```\n<!--\n```\n",
    "- ```\n  code\n": "- ```\n  code\n",
}


@pytest.mark.parametrize("text", LAST_BLOCKS)
def test_a_block_left_open_does_not_swallow_the_next_page(text):
    assert format_pages("markdown", Page(text), Page("Next\n")) == f"{LAST_BLOCKS[text]}\nNext\n"
    assert format_pages("markdown", Page(text)) == text


def test_files_stay_apart_in_one_output(tmp_path, pulpie):
    (tmp_path / "a.md").write_text("# A\n\n```\ncode")
    (tmp_path / "b.md").write_text("# B\n")
    assert pulpie("get", "a.md", "b.md").stdout == "# A\n\n```\ncode\n```\n\n# B\n"
