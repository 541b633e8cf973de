import io
import random
import re
from collections import Counter

import pytest
from rich.console import Console

from pulpie_cli.cli.terminal.markdown import TerminalRenderer, render_page
from pulpie_cli.text.blocks import markdown_to_text, parse_markdown
from tests.formats.samples import random_markdown

CASES = {
    "Rich's own markup is text": ("[link] [/b] :smile:", "[link] [/b] :smile:"),
    "a repeated URL keeps its number": (
        "[a](/x) [b](/y) [c](/x)",
        "a[1] b[2] c[1]\n\n[1] /x\n[2] /y",
    ),
    "list items have a hanging indent": (
        "9. one two three four five six\n10. x",
        " 9. one two three four\n    five six\n10. x",
    ),
    "long code is continued": (
        "```\n" + "x" * 25 + "\n\n y\n```",
        f"  {'x' * 22}\n↪ xxx\n  \n   y",
    ),
    "digits are raised": ("x<sup>2</sup> H<sub>2</sub>O", "x² H₂O"),
    "a table is drawn": (
        "| a | b |\n|-|-:|\n| 漢 | 123 |",
        "┌────┬─────┐\n│ a  │   b │\n├────┼─────┤\n│ 漢 │ 123 │\n└────┴─────┘",
    ),
    "a table that is too wide is stacked": (
        "| a | b |\n|-|-|\n| first-value | second-value |",
        f"┌{'─' * 23}\n│ a: first-value\n│ b: second-value\n└{'─' * 23}",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_layout(case):
    markdown, expected = CASES[case]
    assert "\n".join(line.plain for line in render_page(markdown, 24)) == expected


def test_any_page_fits_and_loses_nothing():
    for seed in range(300):
        rng = random.Random(seed)
        markdown, width = random_markdown(rng), rng.randint(12, 60)
        lines = list(TerminalRenderer(width).render(parse_markdown(markdown)))
        assert all(line.cell_len <= width for line in lines), seed
        shown = Counter("".join(line.plain for line in lines))
        assert not Counter(filter(str.isalpha, markdown_to_text(markdown))) - shown, seed


def test_a_page_cannot_inject_escape_sequences():
    console = Console(file=io.StringIO(), force_terminal=True, color_system="standard")
    for seed in range(300):
        for line in render_page(random_markdown(random.Random(seed)), 40, clickable=True):
            console.print(line, soft_wrap=True)
    allowed = re.compile(r"\x1b\[[\d;]*m|\x1b\]8;[\w=-]*;[!-~]*\x1b\\")
    written = console.file.getvalue()
    assert "\x1b]8;" in written
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", allowed.sub("", written))


@pytest.mark.parametrize("width", [14, 60], ids=["stacked", "grid"])
def test_an_anchor_leads_to_the_line_of_its_item_or_row(width):
    page = (
        '- one\n- <a id="two"></a>two\n\n'
        '| key | value |\n|-|-|\n| first | alpha |\n| <a id="row"></a>row | omega |'
    )
    renderer = TerminalRenderer(width)
    lines = [line.plain for line in renderer.render(parse_markdown(page))]
    assert lines[:2] == ["• one", "• two"]
    assert renderer.anchor_lines["two"] == 1
    from_row = "".join(lines[renderer.anchor_lines["row"] :])
    assert "omega" in from_row and "alpha" not in from_row
