"""Whole pages with one trap each. NAME.json says what must hold for NAME.html."""

import json
from pathlib import Path

import pytest

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read
from tests.html.helpers import read_back

CASES = Path(__file__).parents[1] / "fixtures" / "cases"


@pytest.mark.parametrize("file", sorted(CASES.glob("*.html")), ids=lambda file: file.stem)
def test_page_survives_its_trap(file):
    wanted = json.loads(file.with_suffix(".json").read_bytes())
    resource = Resource(wanted.pop("url"), file.read_bytes(), "text/html")
    markdown = read(resource, ExtractOptions()).markdown
    page = read_back(markdown)
    columns = [list(column) for table in page.tables for column in zip(*table, strict=True)]
    holds = {
        "text": lambda text: text in page.text,
        "absent": lambda text: text not in markdown,
        "raw": lambda text: text in markdown,
        "code": lambda code: (code["lang"] or "", code["text"]) in page.code,
        "tables": lambda table: table in page.tables,
        "columns": lambda column: column in columns,
        "headings": lambda heading: heading in page.headings,
        "links": lambda url: url in page.links,
        "images": lambda url: url in page.images,
    }
    what = wanted.pop("what")
    faults = [
        (key, item) for key, items in wanted.items() for item in items if not holds[key](item)
    ]
    assert not faults, what
