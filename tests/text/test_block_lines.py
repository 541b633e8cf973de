"""The block scanner finds the same blocks as markdown-it."""

import random
from pathlib import Path

import pytest

from pulpie_cli.text.block_lines import scan_blocks
from pulpie_cli.text.parser import create_parser

KINDS = {
    "blockquote_open": "quote",
    "bullet_list_open": "list",
    "ordered_list_open": "list",
    "list_item_open": "item",
    "heading_open": "heading",
    "hr": "rule",
    "fence": "fence",
    "code_block": "code",
    "html_block": "html",
    "table_open": "table",
    "paragraph_open": "paragraph",
}
PARSER = create_parser().disable(["inline", "text_join"])
MARGINS = ["", "", "", "", "  ", "> ", "- ", "1. ", "2. ", "> - "]
LINES = [
    *("", "", "", "text", "# Title", "## Closed ##", "#none", "```", "~~~~", "```py", "---", "==="),
    *("***", "<div>", "<!--", "-->", "<pre>", "</pre>", '<a id="x"></a>'),
]


def parsed(markdown):
    tokens = PARSER.parse(markdown)
    return [
        (KINDS[token.type], token.level, token.map[0])
        + ((token.map[1],) if token.type == "table_open" else ())
        + ((tokens[index + 1].content.split(),) if token.type == "heading_open" else ())
        for index, token in enumerate(tokens)
        if token.type in KINDS
    ]


def scanned(markdown):
    return [
        (block.kind, block.level, block.first)
        + ((block.stop,) if block.kind == "table" else ())
        + ((block.text.split(),) if block.kind == "heading" else ())
        for block in scan_blocks(markdown)
    ]


CASES = {
    "a table after a paragraph": "Text\n| a | b |\n| --- | :-: |\n| 1 | 2 |\nrow\n\nAfter",
    "a table in an item": "- text\n\n  a | b\n  --|--\n  1 | 2\n- next",
    "too few delimiters": "a | b\n|---|\n",
    "indented code": "    # code\n\n    more\n# Title",
    "tabs": "-\tone\n\n\t# Title\n\n\t\tcode",
    "a fence that its item ends": "- ```\n  # code\n# Title",
    "a longer fence": "````\n```\n# code\n````\n# Title",
    "an empty item": "-\n\n  text\n-\n  text",
    "a lone tag": "<Tab name='a'>\n# html\n\n# Title\ntext\n<Tab>\n# Title",
    "other line ends": "Title\r\n===\r\n\r- a\r- b",
    "markers past the depth limit": "> " * 100 + "# text",
}


@pytest.mark.parametrize("case", CASES)
def test_blocks_are_the_parsers(case):
    assert scanned(CASES[case]) == parsed(CASES[case])


def test_blocks_of_random_pages_are_the_parsers():
    rng = random.Random(0)
    for _ in range(600):
        page = "".join(f"{rng.choice(MARGINS)}{rng.choice(LINES)}\n" for _ in range(6))
        assert scanned(page) == parsed(page), page


def test_blocks_of_the_readme_are_the_parsers():
    page = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    assert scanned(page) == parsed(page)
