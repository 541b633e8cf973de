"""JSON, XML, source code and notebooks."""

import json
import random

import pytest

from pulpie_cli import Content, get
from tests.readers.samples import convert, convert_body

ENTITIES = '<!DOCTYPE a [<!ENTITY x "long"><!ENTITY y SYSTEM "other.txt">]><a b="&x;">&x;&y;</a>'
CODE_BLOCK_CASES = {
    "source": ("a.py", "if a < b:\r\n\tpass\r\n", "```python\nif a < b:\n\tpass\n```"),
    "a fence inside": ("a.rs", "// ```\n", "````rust\n// ```\n````"),
    "a well-known file name": ("Makefile", "all:\n", "```makefile\nall:\n```"),
    "a script with no suffix": ("run", "#!/bin/sh\nls\n", "```bash\n#!/bin/sh\nls\n```"),
    "JSON on several lines keeps its layout": (
        "a.json",
        '{ "a":\n 1 }',
        '```json\n{ "a":\n 1 }\n```',
    ),
    "JSON on one line": (
        "a.json",
        '{"a,":[1.10,1e999],"a,":{}}',
        '```json\n{\n  "a,": [\n    1.10,\n    1e999\n  ],\n  "a,": {}\n}\n```',
    ),
    "escaped letters": (
        "a.json",
        r'"\u00e9\ud83d\ude00 \\u00e9 \u0022 \u202e"',
        "```json\n" + r'"é😀 \\u00e9 \u0022 \u202e"' + "\n```",
    ),
    "JSON Lines": ("a.jsonl", '{"a":1}\n{"a":2}\n', '```jsonl\n{"a":1}\n{"a":2}\n```'),
    "XML on one line": (
        "a.xml",
        "<a><b>x<i>y</i></b><c/></a>",
        "```xml\n<a>\n  <b>x<i>y</i></b>\n  <c/>\n</a>\n```",
    ),
    "XML in the encoding that it declares": (
        "a.xml",
        '<?xml version="1.0" encoding="koi8-r"?>\n<a>да</a>'.encode("koi8-r"),
        '```xml\n<?xml version="1.0" encoding="koi8-r"?>\n<a>да</a>\n```',
    ),
    "an empty element": (
        "a.xml",
        '<a b=">"/><!-- c -->',
        '```xml\n<a b=">"/><!-- c -->\n```',
    ),
    "entities never expand": ("a.xml", ENTITIES, f"```xml\n{ENTITIES}\n```"),
}


@pytest.mark.parametrize("case", CODE_BLOCK_CASES)
def test_data_and_source_files_become_code_blocks(case):
    name, text, expected = CODE_BLOCK_CASES[case]
    assert convert(text, name).markdown == f"# {name}\n\n{expected}\n"


@pytest.mark.parametrize(("name", "text"), [("a.json", "{\n// why {\n}"), ("a.xml", "<a>\n&</a>")])
def test_invalid_json_or_xml_is_kept_with_a_warning(name, text):
    page = convert(text, name)
    assert text in page.markdown
    assert page.warnings[0].startswith("Line 2 ")


def test_json_lines_with_an_invalid_line_is_still_json_lines():
    text = '{"a": 1}\n{"a": 2,}'
    assert convert_body(text, "a.jsonl") == f"```jsonl\n{text}\n```"


def test_indenting_json_changes_no_value():
    rng = random.Random(3)

    def value(depth):
        text = "".join(rng.choices('a ,:"\\{}[]\n', k=4))
        inner = [value(depth - 1) for _ in range(rng.randrange(3) if depth else 0)]
        return rng.choice([text, 1.5, None, inner, inner, dict.fromkeys([text], inner)])

    for _ in range(50):
        data = [value(4)]
        assert (
            convert_body(json.dumps(data), "a.json")
            == f"```json\n{json.dumps(data, indent=2)}\n```"
        )


def test_markdown_title_has_no_markup():
    assert convert("# [Lib](https://example.com) ![build](b.svg) #\n", "a.md").title == "Lib"


def test_unclosed_fence_ends_with_its_notebook_cell():
    texts = ["# **Bold** [study](a) ![badge](b)", "~~~\nopen", 'A<img src="data:image/png,AA">']
    cells = [{"cell_type": "markdown", "source": text} for text in texts]
    page = convert(json.dumps({"cells": cells}), "a.ipynb")
    assert page.title == "Bold study"
    assert page.markdown == f"{texts[0]}\n\n~~~\nopen\n~~~\n\nA\n"


def test_notebook_cells_and_outputs_are_converted():
    table = "<style>a{}</style><table><tr><th>n</th><th>m</th></tr><tr><td>1</td><td>2</td></table>"
    outputs = [
        {"text": ["10%\r100%\n", "\x1b[31mdone\x1b[0m\n"]},
        {"data": {"text/plain": "n m", "text/html": [table]}},
        {"data": {"text/plain": "<Figure size 640x480 with 1 Axes>", "image/png": "AAAA"}},
        {"ename": "KeyError", "evalue": "'a'", "traceback": []},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Study\n", "$a_1$ ![plot](attachment:a.png)"]},
        {"cell_type": "code", "source": "# no heading\nx", "outputs": outputs},
        {"cell_type": "code", "source": []},
        {"cell_type": "markdown", "source": "More\n====\n## Inside\n```\n# code\n```"},
    ]
    notebook = {"cells": cells, "metadata": {"kernelspec": {"language": "R"}}, "nbformat": 4}
    page = convert(json.dumps(notebook), "download")
    assert page.title == "Study"
    assert page.markdown.split("\n\n") == [
        "# Study",
        "$a_1$ plot",
        "```r\n# no heading\nx\n```",
        "```output\n100%\ndone\n```",
        "| n | m |\n| --- | --- |\n| 1 | 2 |",
        "```output\nKeyError: 'a'\n```",
        "## More\n### Inside\n```\n# code\n```\n",
    ]


def test_no_break_space_in_source_code_is_kept():
    page = get(Content('unit = "1\xa0kg"\n'.encode(), name="units.py"))
    assert '```python\nunit = "1\xa0kg"\n```' in page.markdown
