"""Select an entry that has no heading: by its anchor, or by the term that it defines."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pulpie_cli.text.anchors import ANCHOR_LINE, LEADING_ANCHOR
from pulpie_cli.text.layout import Layout, LayoutAnchor, is_lead_in, plain_text

if TYPE_CHECKING:
    from markdown_it.token import Token

_MARGIN = re.compile(r"[ >]*")
_TABLE_HEADER_LINES = 2
# Bold type, italics or code, perhaps a link, or several of them with commas or line breaks between.
_TERM = r"\[?(?:(?:\*\*?)(?:\\[*\n]|[^*\n])++(?:\*\*?)|`[^`\n]++`)(?:\]\([^()\n]*+\))?"
_LEADING_TERMS = re.compile(rf'(?:<a id="[^"\n]*+"></a>\s*+)*+({_TERM}(?:(?:, |\\\n){_TERM})*+)')
_TERM_NAME = re.compile(r"(?:^|, )\**([\w$.-]+)")
# As in "If *cwd* is given".
_EARLY_ITALICS = re.compile(r'(?:<a id="[^"\n]*+"></a>\s*+)*+(?:\w++ ){0,2}\*(\w++)\*')
_PARAGRAPH_TOKENS = 3


def find_terms(layout: Layout, name: str, span: range) -> list[LayoutAnchor]:
    """Return the list items, rows and paragraphs of a span that define `name`, as a parameter's do.

    A paragraph counts only if no item or row does, since a sentence too may start with a name.
    """
    tokens = layout.tokens
    items, paragraphs, sentences = [], [], []
    for position, token in enumerate(tokens):
        if token.type != "inline" or layout.line_start(_lines_of(token).start) not in span:
            continue
        if name in _defined_terms(token.content):
            first = _first_term(tokens, position)
            if tokens[first - 2].type in ("list_item_open", "tr_open"):
                items.append(first)
            elif token.content.startswith(("*", "<a ")):
                paragraphs.append(position)
        elif (italics := _EARLY_ITALICS.match(token.content)) and italics[1] == name:
            sentences.append(position)
    return [
        LayoutAnchor(name, layout.line_start(_lines_of(tokens[position]).start), position)
        for position in dict.fromkeys(items or paragraphs or sentences)
    ]


def _first_term(tokens: "list[Token]", position: int) -> int:
    """Go back over the paragraphs that are only a term, since terms in a row share their text."""
    while position > _PARAGRAPH_TOKENS and tokens[position - 2].type == "paragraph_close":
        if not _LEADING_TERMS.fullmatch(tokens[position - _PARAGRAPH_TOKENS].content):
            break
        position -= _PARAGRAPH_TOKENS
    return position


def _defined_terms(inline: str) -> list[str]:
    terms = _LEADING_TERMS.match(inline)
    return (
        _TERM_NAME.findall(plain_text(terms[1].replace("\\\n", ", ")).replace("[no-]", ""))
        if terms
        else []
    )


def select_entry(layout: Layout, anchor: LayoutAnchor) -> str:
    """Return the entry that an anchor of the layout leads to.

    That is a table's row under its header, or a list item, or else the anchor's block and those
    after it, up to the next that starts with an anchor, or a heading or a thematic break.
    """
    tokens = layout.tokens
    *outer, block = _enclosing_blocks(tokens, anchor.position)
    line = _lines_of(tokens[anchor.position]).start
    if table := next((tokens[at] for at in outer if tokens[at].type == "table_open"), None):
        lines = _lines_of(table)
        if line == lines.start:
            return _outdent(layout.join_lines(lines.start, lines.stop))
        header = layout.join_lines(lines.start, lines.start + _TABLE_HEADER_LINES)
        return _outdent(header + layout.join_lines(line, line + 1))
    if outer and outer[-1] == block - 1:  # It opens a list item or a quote, and so names that.
        lines = _lines_of(tokens[outer[-1]])
        return _outdent(layout.join_lines(lines.start, lines.stop))
    return _outdent(layout.join_lines(line, _find_stop_line(tokens, block)))


def _enclosing_blocks(tokens: "list[Token]", position: int) -> list[int]:
    """Return the positions of the blocks around an inline token, outermost first."""
    opened: list[int] = []
    for index, token in enumerate(tokens[:position]):
        if token.nesting > 0:
            opened.append(index)
        elif token.nesting < 0:
            opened.pop()
    return opened


def _find_stop_line(tokens: "list[Token]", first: int) -> int:
    """Return the line at which an entry that starts with the paragraph at `first` stops."""
    stop, awaits_text = 0, True
    # In a list of terms without anchors, the next term starts the next entry.
    is_bare_term = tokens[first + 1].content.startswith("*")
    parameter = _EARLY_ITALICS.match(tokens[first + 1].content)
    for index in _following_blocks(tokens, first):
        token = tokens[index]
        text = tokens[index + 1].content if token.type == "paragraph_open" else ""
        is_anchor_line = ANCHOR_LINE.fullmatch(text + "\n")
        starts_entry = is_anchor_line or LEADING_ANCHOR.match(text) or token.type == "hr"
        starts_entry = starts_entry or (is_bare_term and text.startswith("*") and index > first)
        if parameter and (other := _EARLY_ITALICS.match(text)) and other[1] != parameter[1]:
            break
        if token.type == "heading_open" or (starts_entry and not awaits_text):
            break
        stop = _lines_of(token).stop
        awaits_text = awaits_text and not is_bare_term and (token.type == "hr" or is_lead_in(text))
    return stop


def _following_blocks(tokens: "list[Token]", first: int) -> Iterator[int]:
    """Yield the position of a block, and those of the later ones in the same container."""
    level = tokens[first].level
    for index in range(first, len(tokens)):
        if tokens[index].level < level:
            return
        if tokens[index].level == level and tokens[index].nesting >= 0:
            yield index


def _lines_of(token: "Token") -> range:
    return range(*token.map or (0, 0))


def _outdent(text: str) -> str:
    """Take text out of the lists and quotes around it, where it could read as indented code."""
    margin = _MARGIN.match(text)
    width = margin.end() if margin else 0
    return re.sub(rf"(?m)^[ >]{{0,{width}}}", "", text).rstrip() + "\n"
