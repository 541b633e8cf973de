"""Configure markdown-it, replacing the stock rules that lose text or take quadratic time."""

import re
from functools import cache

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline

# Stricter than the plugin's rule, so that two prices never swallow the code or link between them.
_INLINE_MATH = re.compile(r"\$(?![\s\d,.]+[\s/-])((?:(?!\]\(\w+:)[^$`\n])++)(?<![\s\\])\$(?!\w)")
# The plugin's rule takes quadratic time over a run of `[^`.
_FOOTNOTE_REFERENCE = re.compile(r"\[\^([^\s\[\]]++)\]")
_MDX_COMPONENT = re.compile(r"</?[A-Z][a-z]")

# A list takes two levels and a quotation one. Our renderer nests no deeper than about 40.
_MAX_DEPTH = 60
# At this level markdown-it drops the rest of the page. One more list must still fit.
_MAX_NESTING = _MAX_DEPTH + 2


def create_parser() -> MarkdownIt:
    """Return a new CommonMark parser with GFM tables and strikethrough, safe at any depth."""
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING})
    parser.block.ruler.before("table", "too_deep", _depth_limit_rule)
    return parser.enable(["table", "strikethrough"])


@cache
def extended_parser() -> MarkdownIt:
    """Return the shared parser that also reads footnotes, formulas and MDX components."""
    return create_extended_parser()


def create_extended_parser() -> MarkdownIt:
    """Return a new parser like `extended_parser`, for a caller that adds rules of its own."""
    # Slow to import, and `create_parser` does not need them.
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    parser = create_parser()
    footnote_plugin(parser, inline=False, move_to_end=False)
    dollarmath_plugin(parser, allow_labels=False, allow_blank_lines=False)
    parser.inline.ruler.at("math_inline", _inline_math_rule)
    parser.inline.ruler.at("footnote_ref", _footnote_reference_rule)
    # `alt` names the blocks that a rule may interrupt. These are markdown-it's own lists.
    parser.block.ruler.at("table", _table_rule, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.at(
        "html_block", _html_block_rule, {"alt": ["paragraph", "reference", "blockquote"]}
    )
    return parser


def _depth_limit_rule(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse what would nest too deep as a paragraph, with its markers as text."""
    return state.level >= _MAX_DEPTH and rules_block.paragraph(state, start, end, silent)


def _table_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a table, keeping a row's extra cells in its last one, which GFM would drop."""
    first = len(state.tokens)
    if not rules_block.table(state, start, end, silent):
        return False
    cells = [token for token in state.tokens[first:] if token.type == "inline"]
    rows = [token.map[0] for token in state.tokens[first:] if token.tag == "tr" and token.map]
    for number, line in enumerate(rows, 1):
        columns = len(cells) // len(rows)
        written = escapedSplit(getLine(state, line).strip().removeprefix("|"))
        if any(cell.strip() for cell in written[columns:]):
            last = "|".join(written[columns - 1 :])
            cells[number * columns - 1].content = last.removesuffix("|").strip()
    return True


def _html_block_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse an HTML block, unless it is an MDX tag such as `<CodeGroup>`, which holds Markdown."""
    if _MDX_COMPONENT.match(state.src, state.bMarks[start] + state.tShift[start]):
        return False
    return rules_block.html_block(state, start, end, silent)


def _inline_math_rule(state: StateInline, silent: bool) -> bool:
    match = _INLINE_MATH.match(state.src, state.pos, state.posMax)
    if match is None or state.src[state.pos - 1 : state.pos].isalnum():
        return False
    if not silent:
        state.push("math_inline", "", 0).content = match[1]
    state.pos = match.end()
    return True


def _footnote_reference_rule(state: StateInline, silent: bool) -> bool:
    match = _FOOTNOTE_REFERENCE.match(state.src, state.pos, state.posMax)
    if match is None or f":{match[1]}" not in state.env.get("footnotes", {}).get("refs", ()):
        return False
    if not silent:
        state.push("footnote_ref", "", 0).content = match[1]
    state.pos = match.end()
    return True
