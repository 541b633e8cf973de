"""markdown-it, made safe for any depth of nesting."""

from markdown_it import MarkdownIt, rules_block

# A list takes two levels and a quotation one. Our renderer nests no deeper than about 40.
_DEEPEST = 60
# At this level markdown-it drops the rest of the page. One more list must still fit.
_MAX_NESTING = _DEEPEST + 2


def commonmark() -> MarkdownIt:
    """A new parser, with GitHub's tables and strikethrough."""
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING})
    parser.block.ruler.before("table", "too_deep", _too_deep)
    return parser.enable(["table", "strikethrough"])


def _too_deep(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """What would nest any deeper is a paragraph, with its markers as text."""
    return state.level >= _DEEPEST and rules_block.paragraph(state, start, end, silent)
