"""Cutting a page to a window, by offset or by query."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from pulpie_cli.formats.window import Excerpt, Window
from pulpie_cli.search.excerpts import select_excerpt

PARSER = MarkdownIt("commonmark").enable("table")


def read_in_pieces(markdown, **limits):
    pieces, offset = [], 0
    while offset is not None:
        excerpt = select_excerpt(markdown, Window(offset=offset, **limits))
        pieces.append(excerpt.markdown)
        offset = excerpt.next_offset
    return pieces


CUTS = {
    "between blocks": ("one one one\n\ntwo two\ntwo\n", 22, ["one one one\n\n", "two two\ntwo\n"]),
    "a heading stays with its text and its anchor": (
        'The first block.\n\n<a id="b"></a>\n## B\n\nThe second block.\n',
        45,
        ["The first block.\n\n", '<a id="b"></a>\n## B\n\nThe second block.\n'],
    ),
    "a long list between items": ("- a\n  a\n- b\n  b\n", 14, ["- a\n  a\n", "- b\n  b\n"]),
    "a long line between words": ("alpha beta gamma", 12, ["alpha beta ", "gamma"]),
    "a long word anywhere": ("abcdef", 4, ["abcd", "ef"]),
    "a fence is reopened": (
        "```py\nfirst = 1\nsecond = 2\nthird = 3\n```\n",
        32,
        ["```py\nfirst = 1\nsecond = 2\n```\n", "```py\nthird = 3\n```\n"],
    ),
    "a quoted fence is closed inside its quote": (
        "> ~~~\n> first = 1\n> second = 2\n> ~~~\n",
        28,
        ["> ~~~\n> first = 1\n> ~~~\n", "> ~~~\n> second = 2\n> ~~~\n"],
    ),
    "a table repeats its header": (
        "| a |\n| - |\n| one one |\n| two two |\n",
        30,
        ["| a |\n| - |\n| one one |\n", "| a |\n| - |\n| two two |\n"],
    ),
    "CRLF is kept": ("one one\r\n\r\ntwo two\r\n", 14, ["one one\r\n\r\n", "two two\r\n"]),
}


@pytest.mark.parametrize("case", CUTS)
def test_each_piece_is_valid_markdown_within_the_limit(case):
    markdown, limit, expected = CUTS[case]
    assert read_in_pieces(markdown, max_chars=limit) == expected


def test_no_limit_leaves_the_text_alone():
    assert select_excerpt("a\r\n\n\n```", Window()) == Excerpt("a\r\n\n\n```", None, 8)


def test_an_offset_past_the_end_gives_nothing():
    assert select_excerpt("text\n", Window(offset=99)) == Excerpt("", None, 5)


def test_tokens_are_counted_by_bytes():
    assert read_in_pieces("漢字漢字漢字漢字", max_tokens=3) == ["漢字漢字", "漢字漢字"]


def generated_page(rng):
    numbers = iter(range(10**6))

    def lines(shape):
        return "".join(shape.format(next(numbers)) for _ in range(rng.randint(1, 25)))

    makers = (
        lambda: f"## h{next(numbers)}\n",
        lambda: lines("p{} ") + "\n",
        lambda: lines("- p{}\n"),
        lambda: "````py\n" + lines("c{}\n") + "````\n",
        lambda: "| head |\n| --- |\n" + lines("| t{} |\n"),
    )
    return "\n".join(rng.choice(makers)() for _ in range(12))


def words_by_kind(markdown):
    tokens = PARSER.parse(markdown)
    return [
        (word, token.info if token.type == "fence" else tokens[index - 1].tag)
        for index, token in enumerate(tokens)
        for word in re.findall(r"[a-z]\d+", token.content)
    ]


@pytest.mark.parametrize("seed", range(40))
def test_pieces_fit_and_parse_to_the_same_content(seed):
    rng = random.Random(seed)
    page, limit = generated_page(rng), rng.randint(40, 400)
    pieces = read_in_pieces(page, max_chars=limit)
    assert max(map(len, pieces)) <= limit
    assert [word for piece in pieces for word in words_by_kind(piece)] == words_by_kind(page)


@pytest.mark.parametrize("seed", range(60))
def test_any_text_can_be_read_through_at_any_limit(seed):
    rng = random.Random(seed)
    bits = ["```", "\n", "\n", "\n", "\r", "| a |\n|-|\n", "> ", "- ", "# ", "word ", "é", "    "]
    page, limit = "".join(rng.choices(bits, k=40)), rng.randint(1, 40)
    pieces = read_in_pieces(page, max_chars=limit)
    assert max(map(len, pieces)) <= limit
    assert sum(piece.count("é") for piece in pieces) >= page.count("é")


MANUAL = f"""\
# Manual

Welcome.

## Install

Run the installer.

## Caching

### Expiry

{"Unrelated filler text. " * 7}

Cached replies expire after an hour.

## Proxies

A proxy may keep its own cache of replies, which expire too.
"""


def test_a_query_keeps_its_answers_in_page_order_under_their_headings():
    excerpt = select_excerpt(MANUAL, Window(query="cached replies expire", max_tokens=60))
    assert excerpt.markdown.startswith("# Manual\n\n## Caching\n\n### Expiry\n\n[…]\n\n")
    assert excerpt.markdown.endswith(
        "\n\nCached replies expire after an hour.\n\n"
        "## Proxies\n\nA proxy may keep its own cache of replies, which expire too.\n"
    )
    assert excerpt.omitted == ("## Install",)


@pytest.mark.parametrize("tokens", [1, 5, 20, 50, 150])
def test_a_query_never_exceeds_its_budget(tokens):
    assert (
        0
        < len(select_excerpt(MANUAL, Window(query="filler", max_tokens=tokens)).markdown.encode())
        <= 4 * tokens
    )


@pytest.mark.parametrize("tokens", [12, 25, 40, 100])
def test_a_small_budget_still_holds_the_answer_and_names_the_rest(tokens):
    rows = "".join(f"| r{number} | v |\n" for number in range(900))
    page = f"# Title\n\n## Before\n\nText.\n\n## The rows\n\n| a | b |\n| --- | --- |\n{rows}"
    excerpt = select_excerpt(page, Window(query="r500", max_tokens=tokens))
    assert "| r500 | v |" in excerpt.markdown
    assert excerpt.omitted == ("## Before",)


def test_a_query_with_no_answer_says_so_and_gives_the_start(caplog):
    excerpt = select_excerpt(MANUAL, Window(query="zebra", max_chars=30))
    assert (excerpt.markdown, excerpt.next_offset) == ("# Manual\n\nWelcome.\n\n", 20)
    assert "No section has the words" in caplog.text


def test_the_list_of_omitted_headings_is_bounded():
    page = "".join(f"## Part {number}\n\nText.\n\n" for number in range(500)) + "## Zebra\n\nYes.\n"
    omitted = select_excerpt(page, Window(query="zebra")).omitted
    assert omitted[-2:] == ("## Part 59", "and 440 more")
