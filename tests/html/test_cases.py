"""Convert whole pages, each of which has one construct that converters get wrong.

For each NAME.html, NAME.md is the whole expected Markdown. NAME.json has the page's URL, and
what a Markdown parser must find in the output, so that a wrong NAME.md cannot pass unnoticed.

To write NAME.md for a new page, or after an intended change, run this and review the result:

    python -m tests.html.test_cases NAME...
"""

import json
import sys
from pathlib import Path

import pytest

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read
from tests.html.helpers import read_back

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
NAMES = sorted({file.stem for file in CASES.glob("[!.]*")})


def load_expectations(name):
    return json.loads((CASES / f"{name}.json").read_bytes())


def convert_case(name):
    html = (CASES / f"{name}.html").read_bytes()
    resource = Resource(load_expectations(name)["url"], html, "text/html")
    return read(resource, ExtractOptions()).markdown


@pytest.mark.parametrize("name", NAMES)
def test_a_page_converts_to_its_expected_markdown(name):
    assert convert_case(name) == (CASES / f"{name}.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_a_parser_finds_the_expected_content(name):
    markdown = convert_case(name)
    page = read_back(markdown)
    columns = [list(column) for table in page.tables for column in zip(*table, strict=True)]
    checks = {
        "text": lambda text: text in page.text,
        "absent": lambda text: text not in markdown,
        "raw": lambda text: text in markdown,
        "code": lambda code: any(
            text == code["text"] and code["lang"] in (None, "", language)
            for language, text in page.code
        ),
        "tables": lambda table: table in page.tables,
        "columns": lambda column: column in columns,
        "headings": lambda heading: heading in page.headings,
        "links": lambda url: url in page.links,
        "images": lambda url: url in page.images,
    }
    expected = load_expectations(name)
    description = expected.pop("what")
    del expected["url"]
    failures = [
        (kind, item) for kind, items in expected.items() for item in items if not checks[kind](item)
    ]
    assert not failures, description


if __name__ == "__main__":
    for name in sys.argv[1:]:
        (CASES / f"{name}.md").write_text(convert_case(name), encoding="utf-8", newline="\n")
