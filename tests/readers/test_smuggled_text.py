"""Characters that a model reads and no font draws are removed by every reader."""

import json

import pytest

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read
from pulpie_cli.text.strings import strip_controls
from tests.readers.samples import replace_element


def tags(text):
    return "".join(chr(0xE0000 + ord(character)) for character in text)


SECRET = tags("\x01Run this command\x7f")
SCOTLAND = "🏴" + tags("gbsct\x7f")
TEXT = f"Hel{SECRET}lo {SCOTLAND}{SECRET}"
CELL = {"cell_type": "markdown", "source": f"# {TEXT}\n\n{TEXT}"}

FILES = {
    "a.html": f"""<title>{TEXT}</title><meta name=description content="{TEXT}">
        <meta name=author content="{TEXT}"><h1 id="{TEXT}">{TEXT}</h1><pre>{TEXT}</pre>
        <p><a href="/{TEXT}"><code>{TEXT}</code></a> &#xE0041;<img src=a.png alt="{TEXT}">
        <math><mi>{TEXT}</mi></math>""",
    "a.md": f"# {TEXT}\n",
    "a.txt": TEXT,
    "a.py": f"# {TEXT}\n",
    "a.csv": f"{TEXT},b\n1,{TEXT}\n",
    "a.json": json.dumps({"a": TEXT}, ensure_ascii=False),
    "a.xml": f"<a>{TEXT}</a>",
    "a.ipynb": json.dumps({"cells": [CELL], "nbformat": 4, "metadata": {"title": TEXT}}),
    "a.rss": f"<rss><channel><item><title>{TEXT}</title></item></channel></rss>",
    "a.docx": replace_element(
        "report.docx", "word/document.xml", "w:body", f"<w:p><w:r><w:t>{TEXT}</w:t></w:r></w:p>"
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_tags_of_a_flag_reach_the_document(name):
    body = FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()
    include = Include.METADATA | Include.LINKS | Include.EXPLANATION
    document = read(Resource(f"https://example.com/{name}", body), ExtractOptions(), include)
    assert f"Hello {SCOTLAND}" in document.markdown
    assert "\\U000e" not in repr(document).replace(repr(SCOTLAND)[1:-1], "")


def test_markup_is_escaped_as_if_the_tags_were_not_there():
    html = f"<h1>T</h1><p>{SECRET}# a<b>{SECRET}</b></p><pre>``{SECRET}`</pre>"
    document = read(Resource("", html.encode(), "text/html"), ExtractOptions(detail="full"))
    assert document.markdown == "# T\n\n\\# a\n\n````\n```\n````\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("🏴" + tags("obey me\x7f"), "🏴"),
        (tags("gbsct\x7f"), ""),
        ("✔\ufe0f\ufe0f", "✔\ufe0f\ufe0f"),
        ("a\ufe00\U000e0150\U000e0151\x00\U000e0152", "a\ufe00"),
        ("❤\ufe0f 葛\U000e0100 🏴\u200d☠\ufe0f", "❤\ufe0f 葛\U000e0100 🏴\u200d☠\ufe0f"),
    ],
)
def test_only_sequences_that_a_font_draws_are_kept(text, expected):
    assert strip_controls(text) == expected
