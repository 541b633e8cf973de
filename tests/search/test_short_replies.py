"""Fitting hits into a short reply."""

import random

import pytest

from mcp_adapter.replies import format_hits
from pulpie_cli.commands.grep import grep
from pulpie_cli.search.query import parse_query
from pulpie_cli.search.snippets import strip_link_targets, summarize_passage

FILLER = "This sentence is about something else. " * 40

LINKS = {
    'See [`f()`](api.md#f "F") and ![a chart](c.png).': "See `f()` and a chart.",
    "[![badge](b.svg)](https://example.com/a_(b))": "badge",
    '| <a id="x"></a>cell |': "| cell |",
    "`table[i](x)` and ``a`[b](c)``": None,
    "```\nhandlers[name](event)\n```": None,
    r"\[not](a link)": None,
}


@pytest.mark.parametrize("markdown", LINKS)
def test_link_targets_go_and_code_stays(markdown):
    assert strip_link_targets(markdown) == (LINKS[markdown] or markdown)


def test_a_line_has_the_lead_and_the_sentence_that_matches():
    text = f"## F\n\n```\nf(x)\n```\n\nIt opens a connection to the host. {FILLER}Set a timeout."
    assert summarize_passage(text, parse_query("timeout"), 100) == (
        "… It opens a connection to the host. … Set a timeout."
    )


@pytest.fixture
def found(write_page, folder):
    write_page("best", f"# Timeouts\n\nA [timeout](x.md) ends a wait. {FILLER}Last words.")
    for number in range(9):
        write_page(
            number, f"# Page {number}\n\n{FILLER}Mind the timeout of {number}. {FILLER}"[:2700]
        )
    return grep("timeout", directory=folder)


def test_the_best_hit_is_whole_and_the_rest_are_lines(found):
    reply = format_hits(found, 6000)
    assert f"A timeout ends a wait. {FILLER}Last words." in reply
    assert reply.count("=== ") == 1
    for hit in found.hits[1:]:
        (line,) = (
            line for line in reply.splitlines() if line.startswith(f"{hit.path}:{hit.line}: ")
        )
        assert f"Mind the timeout of {hit.path.stem}." in line
    assert "(x.md)" in found.hits[0].text


def test_a_reply_keeps_to_any_budget_and_a_large_one_has_every_hit_whole(found):
    for budget in [*random.Random(0).sample(range(500, 20000), 15), 500, 700, 1000]:
        reply = format_hits(found, budget)
        assert len(reply) <= budget
        assert f"{found.hits[0].path}:8" in reply
    assert format_hits(found, 40_000).count("=== ") == 8


def test_equal_passages_are_one_hit_that_names_its_other_places(write_page, folder):
    first, second = (write_page(name, f"# Page\n\n[Apples]({name}.md).") for name in "ab")
    other = write_page("c", f"# Other\n\n{FILLER}Apples.")
    assert [hit.path for hit in grep("apples", directory=folder, limit=2).hits] == [first, other]
    reply = format_hits(grep("apples", directory=folder), 6000)
    assert reply.count(str(second)) == reply.count(f"Also in: {second}:8\n") == 1


def test_one_page_leaves_room_for_others(write_page, folder):
    write_page("a", "".join(f"# Apples {number}\n\nApples.\n\n" for number in range(20)))
    other = write_page("b", f"# Other\n\n{FILLER}Apples.")
    hits = grep("apples", directory=folder).hits
    assert (len(hits), hits[-1].path) == (8, other)


def test_a_line_leads_with_prose_and_not_a_row_or_parameter():
    passage = (
        "| v2 | It changed. The option may now be a string too. |\n\n"
        "- `path`: a file. It has to exist before the call.\n\nRemoves a file from the disk."
    )
    assert summarize_passage(passage, parse_query("x"), 70) == "… Removes a file from the disk."
