"""The parser of all our Markdown, less the stock rules that lose text or take quadratic time."""

import re
from functools import cache

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline

# Stricter than the plugin's rule, so that two prices never swallow the code or link between them.
_FORMULA = re.compile(r"\$(?![\s\d,.]+[\s/-])((?:(?!\]\(\w+:)[^$`\n])++)(?<![\s\\])\$(?!\w)")
# The plugin's rule takes quadratic time over a run of `[^`.
_REFERENCE = re.compile(r"\[\^([^\s\[\]]++)\]")
_MDX_COMPONENT = re.compile(r"</?[A-Z][a-z]")


@cache
def extended_parser() -> MarkdownIt:
    # Slow to import, and `create_parser` does not need them.
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    made = create_parser()
    footnote_plugin(made, inline=False, move_to_end=False)
    dollarmath_plugin(made, allow_labels=False, allow_blank_lines=False)
    made.inline.ruler.at("math_inline", _formula)
    made.inline.ruler.at("footnote_ref", _reference)
    # `alt` names the blocks that a rule may interrupt. These are markdown-it's own lists.
    made.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    made.block.ruler.at("html_block", _html, {"alt": ["paragraph", "reference", "blockquote"]})
    return made


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The cells that a row has beyond the header's stay, in its last."""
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


def _html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A tag such as `<CodeGroup>` holds Markdown, whose code must keep its lines."""
    if _MDX_COMPONENT.match(state.src, state.bMarks[start] + state.tShift[start]):
        return False
    return rules_block.html_block(state, start, end, silent)


def _formula(state: StateInline, silent: bool) -> bool:
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    if found is None or state.src[state.pos - 1 : state.pos].isalnum():
        return False
    if not silent:
        state.push("math_inline", "", 0).content = found[1]
    state.pos = found.end()
    return True


def _reference(state: StateInline, silent: bool) -> bool:
    found = _REFERENCE.match(state.src, state.pos, state.posMax)
    if found is None or f":{found[1]}" not in state.env.get("footnotes", {}).get("refs", ()):
        return False
    if not silent:
        state.push("footnote_ref", "", 0).content = found[1]
    state.pos = found.end()
    return True


# A list takes two levels and a quotation one. Our renderer nests no deeper than about 40.
_DEEPEST = 60
# At this level markdown-it drops the rest of the page. One more list must still fit.
_MAX_NESTING = _DEEPEST + 2


def create_parser() -> MarkdownIt:
    """A new parser, with GitHub's tables and strikethrough."""
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING})
    parser.block.ruler.before("table", "too_deep", _too_deep)
    return parser.enable(["table", "strikethrough"])


def _too_deep(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """What would nest any deeper is a paragraph, with its markers as text."""
    return state.level >= _DEEPEST and rules_block.paragraph(state, start, end, silent)
