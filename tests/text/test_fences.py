import pytest
from markdown_it import MarkdownIt

from pulpie_cli.text import fences

PARSER = MarkdownIt("commonmark")


@pytest.mark.parametrize("code", ["x", "a ` b", "```\nx\n```", "`````", "~~~"])
def test_fenced_code_parses_back_to_the_same_code(code):
    markdown = fences.fence_code(code, "md")
    [token] = PARSER.parse(markdown)
    assert (token.info, token.content) == ("md", f"{code}\n")
    assert fences.unwrap_fence(f"\n{markdown}\n") == f"{code}\n"


BLOCKS = {
    "backticks": ("a\n```py\nx\n```\nb", "a\n\nb"),
    "tildes": ("a\n~~~\n```\n~~~\nb", "a\n\nb"),
    "a shorter fence closes nothing": ("````\n```\nx\n````\nb", "\nb"),
    "a fence with a language closes nothing": ("```\n```py\n```\nb", "\nb"),
    "in a list in a quote": ("> - ```\n>   x\n>   ```\nb", "\nb"),
    "CRLF line ends": ("```\r\nx\r\n```\r\nb", "\nb"),
    "never closed": ("a\n```\nx", "a\n"),
    "a code span is no fence": ("```a``` b\nc", "```a``` b\nc"),
}


@pytest.mark.parametrize("case", BLOCKS)
def test_code_blocks_are_stripped(case):
    markdown, expected = BLOCKS[case]
    assert fences.strip_fenced_blocks(markdown) == expected


@pytest.mark.parametrize("text", ["x", "```\nx", "```\nx\n```\ny", "```\nx\n```\n```\ny\n```"])
def test_only_one_whole_block_is_unwrapped(text):
    assert fences.unwrap_fence(text) == text


@pytest.mark.parametrize(("markdown", "expected"), [("a\n~~~\n# b", "a\n"), ("a", "a")])
def test_text_before_the_first_fence(markdown, expected):
    assert fences.text_before_fence(markdown) == expected


def test_a_closing_fence_stays_in_its_list_and_quote():
    assert fences.closing_fence("> 1. ~~~~py\n", "~~~~") == ">    ~~~~"


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [("```\nx\n```", False), ("```\n```\n", False), ("x", False), ("```\nx", True), ("```", True)],
)
def test_an_unclosed_fence_is_recognised(markdown, expected):
    assert fences.is_unclosed_fence(PARSER.parse(markdown)[-1]) == expected
