import json
import random
import re

import pytest
from markdown_it import MarkdownIt

from pulpie_cli.formats.chunks import split_into_chunks
from pulpie_cli.text.strings import estimate_tokens
from tests.loopback import page

PARSER = MarkdownIt().enable("table")


def numbered(pattern, count):
    return "".join(pattern.format(number) for number in range(count))


def test_each_section_is_a_chunk_and_an_empty_one_joins_the_next():
    markdown = "Lead.\n\n# A\n\n## B `c`\n\nOne.\n\n```\n# no\n```\n\n### D\n\nTwo.\n\n## E\n"
    assert list(split_into_chunks(markdown, 100)) == [
        ((), "Lead."),
        (("A", "B c"), "# A\n\n## B `c`\n\nOne.\n\n```\n# no\n```"),
        (("A", "B c", "D"), "### D\n\nTwo."),
        (("A", "E"), "## E"),
    ]


@pytest.mark.parametrize("margin", ["", "    "])
def test_split_code_is_fenced_in_each_chunk(margin):
    code = numbered("if a:\n    b({})\n", 60)
    fenced = "".join(f"{margin}{line}\n" for line in f"```py\n{code}```".split("\n"))
    chunks = list(split_into_chunks(("- a\n  - b\n\n" if margin else "") + fenced, 40))
    blocks = [t for chunk in chunks for t in PARSER.parse(chunk.text) if t.tag == "code"]
    assert len(blocks) > 5
    assert {block.info for block in blocks} == {"py"}
    assert "".join(block.content for block in blocks) == code


def test_split_table_keeps_its_header_and_columns():
    header = "| a | b |\n| --- | --- |\n"
    rows = numbered("| a{0} | b{0} |\n", 40) + f"| a40 | {numbered('b{} ', 90)}|\n"
    chunks = list(split_into_chunks(header + rows, 30))
    assert len(chunks) > 8
    for chunk in chunks:
        assert chunk.text.startswith(header)
        cells = [token.content for token in PARSER.parse(chunk.text) if token.type == "inline"]
        assert "b" not in "".join(cells[::2])
        assert "a" not in "".join(cells[1::2])


@pytest.mark.parametrize("seed", range(40))
def test_chunks_fit_and_lose_nothing(seed):
    rng = random.Random(seed)
    shapes = [
        "## @\n",
        "@ @ @. " * 30,
        "- @\n  - @ @\n" * 9,
        "```\n" + "@\n" * 40 + "```",
        "漢@" * 90,
    ]
    shapes += ["| h | h |\n|-|-|\n" + "| @ | @ |\n" * 20, "> @ @\n>\n> @"]
    marks = iter(range(0x4E00, 0x6000))
    markdown = re.sub("@", lambda _: chr(next(marks)), "\n\n".join(rng.choices(shapes, k=12)))
    budget = rng.choice([1, 5, 20, 100])
    texts = [chunk.text for chunk in split_into_chunks(markdown, budget)]
    assert max(map(estimate_tokens, texts)) <= budget
    words = re.compile("[\u4e00-\u9fff]")
    assert words.findall("".join(texts)) == words.findall(markdown)


def test_max_tokens_limits_each_chunk_and_not_the_page(site, pulpie):
    site.pages["/"] = page("Guide", "<h2>Steps</h2>" + numbered("<p>Do step {} with care.</p>", 50))
    options = ["--format", "chunks", "--max-tokens", 40, "--fields", "language"]
    lines = list(map(json.loads, pulpie("get", site.url(), *options).stdout.splitlines()))
    assert max(line["tokens"] for line in lines) <= 40
    assert lines[-1].pop("text").endswith("Do step 49 with care.")
    assert lines[-1].pop("tokens")
    assert lines[-1] == {
        "input": site.url(),
        "source": site.url(),
        "title": "Guide",
        "heading": "Guide > Steps",
        "index": len(lines) - 1,
        "metadata": {"language": "en"},
    }


def test_heading_after_deep_nesting_is_found():
    markdown = f"# A\n\n{'- ' * 200}deep\n\n## B\n\ntext\n"
    assert list(split_into_chunks(markdown, 500))[-1] == (("A", "B"), "## B\n\ntext")
