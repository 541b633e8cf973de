"""Render Markdown as lines of styled text. A page's text is never parsed as Rich markup."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from urllib.parse import quote

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound
from rich.style import Style
from rich.syntax import Syntax
from rich.text import Text

from pulpie_cli.cli.terminal.layout import draw_table, indent, wrap
from pulpie_cli.text import blocks
from pulpie_cli.text.blocks import InlineSpan, MarkdownBlock, group_by_link, parse_markdown
from pulpie_cli.text.slugs import Slugger

# Longer lines of prose are hard to read. Tables and code use the whole width.
_MAX_PROSE_WIDTH = 100
# Nested blocks are not indented further once their lines are this short.
_MIN_WIDTH = 12
# Lexers are slow, and some take far more than linear time.
_MAX_HIGHLIGHTED_CHARS = 30_000

# Styles use only the terminal's own sixteen colours, which suit its background.
_HEADING_STYLES = {1: "bold magenta", 2: "bold green"}
_INLINE_STYLES = {
    "bold": Style(bold=True),
    "italic": Style(italic=True),
    "strike": Style(strike=True),
    "code": Style(color="yellow"),
}
_LINK_STYLE = Style(color="cyan", underline=True)
_LINK_NUMBER_STYLE = Style(color="cyan", dim=True)
_PLACEHOLDER_STYLE = Style(color="magenta")  # For images, formulas and footnote references.

_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_SUBSCRIPTS = str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋")
_CLICKABLE_SCHEMES = ("http://", "https://", "mailto:")
_URL_SAFE_CHARS = "%/:?#[]@!$&'()*+,;="


def render_page(markdown: str, width: int, *, clickable: bool = False) -> Iterator[Text]:
    """Yield the lines of a page, followed by a numbered list of its links."""
    renderer = TerminalRenderer(width, clickable=clickable)
    yield from renderer.render(parse_markdown(markdown))
    for number, url in enumerate(renderer.links, 1):
        if number == 1:
            yield Text()
        # The terminal wraps a long URL, so that it can still be copied whole.
        yield Text(f"[{number}] {url}", "dim")


class TerminalRenderer:
    """Renders one page at one width. Its attributes are filled in as the lines are consumed.

    With `clickable`, links are also OSC 8 hyperlinks.
    """

    def __init__(self, width: int, *, clickable: bool = False) -> None:
        self.anchor_lines: dict[str, int] = {}
        """The line that each URL fragment points to."""
        self.block_starts: list[int] = []
        """The first line of each block. The number of blocks is the same at every width."""
        self._width = max(width, _MIN_WIDTH)
        self._clickable = clickable
        self._link_numbers: dict[str, int] = {}
        self._slugger = Slugger()
        self._line_count = 0

    @property
    def links(self) -> list[str]:
        """The distinct URLs that the page links to. The text numbers them from 1."""
        return list(self._link_numbers)

    def render(self, page: list[MarkdownBlock]) -> Iterator[Text]:
        """Yield the lines of a parsed page."""
        for line in self._render_blocks(page, self._width):
            self._line_count += 1
            yield line

    def _render_blocks(
        self, children: list[MarkdownBlock], width: int, *, tight: bool = False
    ) -> Iterator[Text]:
        needs_blank_line = False
        for block in children:
            if needs_blank_line and not (tight and isinstance(block, blocks.ListBlock)):
                yield Text()
            needs_blank_line = not isinstance(block, blocks.AnchorTarget)
            self.block_starts.append(self._line_count)
            yield from self._render_block(block, width)

    def _render_block(self, block: MarkdownBlock, width: int) -> Iterator[Text]:
        match block:
            case blocks.AnchorTarget(name):
                self.anchor_lines[name] = self._line_count
            case blocks.Heading():
                yield from self._render_heading(block, width)
            case blocks.Paragraph(spans):
                yield from wrap(self._render_inline(spans), min(width, _MAX_PROSE_WIDTH))
            case blocks.CodeBlock(code, language):
                yield from _render_code(code, language, width)
            case blocks.MathBlock(tex):
                yield from _render_code(tex, "tex", width)
            case blocks.BlockQuote(children):
                bar = Text("▌ ", "blue")
                yield from _render_indented(partial(self._render_blocks, children), width, bar, bar)
            case blocks.Footnote(label, children):
                marker = Text(f"[^{label}] ", "magenta")
                yield from _render_indented(partial(self._render_blocks, children), width, marker)
            case blocks.ListBlock():
                yield from self._render_list(block, width)
            case blocks.Table():
                yield from self._render_table(block, width)
            case blocks.ThematicBreak():
                yield Text("─" * min(width, _MAX_PROSE_WIDTH), "dim")

    def _render_heading(self, heading: blocks.Heading, width: int) -> Iterator[Text]:
        title = "".join(span.plain for span in heading.spans if span.kind != "image")
        self.anchor_lines.setdefault(self._slugger(title), self._line_count)
        # The # marks show the level even without colour, and can be searched for in a pager.
        text = Text.assemble(("#" * heading.level + " ", "dim"), self._render_inline(heading.spans))
        text.stylize_before(_HEADING_STYLES.get(heading.level, "bold"))
        yield from wrap(text, width)

    def _render_table(self, table: blocks.Table, width: int) -> Iterator[Text]:
        ids_by_row = defaultdict(list)
        for row, name in table.anchors:
            ids_by_row[row].append(name)

        def record_anchors(row: int) -> None:
            self.anchor_lines.update(dict.fromkeys(ids_by_row[row], self._line_count))

        record_anchors(0)
        header, *rows = (list(map(self._render_inline, row)) for row in [table.header, *table.rows])
        yield from draw_table(header, rows, table.alignments, width, record_anchors)

    def _render_list(self, block: blocks.ListBlock, width: int) -> Iterator[Text]:
        start = block.start or 0
        number_width = len(str(start + len(block.items) - 1))
        is_loose = any(map(_is_loose_item, block.items))
        for index, item in enumerate(block.items):
            if index and is_loose:
                yield Text()
            marker = "• " if block.start is None else f"{start + index:>{number_width}}. "
            render_item = partial(self._render_blocks, item, tight=not is_loose)
            yield from _render_indented(render_item, width, Text(marker, "blue"))

    def _render_inline(self, spans: Iterable[InlineSpan]) -> Text:
        """Return the spans as styled text, with a number after each link."""
        text = Text()
        for link, linked_spans in group_by_link(spans):
            for span in linked_spans:
                start = len(text)
                _append_span(text, span)
                if link:
                    text.stylize(self._link_style(link), start)
                elif span.source.startswith(_CLICKABLE_SCHEMES):
                    text.stylize(self._link_style(span.source) + _PLACEHOLDER_STYLE, start)
            if link:
                url = quote(link, _URL_SAFE_CHARS)
                number = self._link_numbers.setdefault(url, len(self._link_numbers) + 1)
                text.append(f"[{number}]", _LINK_NUMBER_STYLE)
        return text

    def _link_style(self, url: str) -> Style:
        if self._clickable and url.startswith(_CLICKABLE_SCHEMES):
            return _LINK_STYLE.update_link(quote(url, _URL_SAFE_CHARS))
        return _LINK_STYLE


def _is_loose_item(item: list[MarkdownBlock]) -> bool:
    """Return whether a list item has blank lines inside it."""
    return sum(not isinstance(block, blocks.ListBlock | blocks.AnchorTarget) for block in item) > 1


def _render_indented(
    render: Callable[[int], Iterator[Text]], width: int, first: Text, rest: Text | None = None
) -> Iterator[Text]:
    """Render content beside its prefix or, if that leaves too little width, below it."""
    if width - first.cell_len >= _MIN_WIDTH:
        yield from indent(render(width - first.cell_len), first, rest)
    else:
        yield from wrap(first, width)
        yield from render(width)


def _render_code(code: str, language: str, width: int) -> Iterator[Text]:
    """Yield highlighted code, with an arrow where a long line continues."""
    lexer = _find_lexer(language) if language and len(code) <= _MAX_HIGHLIGHTED_CHARS else None
    text = Syntax("", lexer, theme="ansi_dark").highlight(code) if lexer else Text(f"{code}\n")
    for line in text.split("\n"):
        yield from indent(wrap(line, width - 2), Text("  "), Text("↪ ", "dim"))


@lru_cache
def _find_lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def _append_span(text: Text, span: InlineSpan) -> None:
    if span.kind == "image":
        text.append(f"[image: {span.text}]" if span.text.strip() else "[image]", _PLACEHOLDER_STYLE)
    elif span.kind == "note":
        text.append(f"[^{span.text}]", _PLACEHOLDER_STYLE)
    elif span.kind == "formula":
        text.append(span.plain, _PLACEHOLDER_STYLE)
    else:
        styles = [_INLINE_STYLES[name] for name in span.styles if name in _INLINE_STYLES]
        text.append(_format_text(span), Style.combine(styles) if styles else None)


def _format_text(span: InlineSpan) -> str:
    """Return a span's text, using Unicode's raised and lowered digits where they apply."""
    for style, digits in (("sup", _SUPERSCRIPTS), ("sub", _SUBSCRIPTS)):
        if style in span.styles and all(ord(character) in digits for character in span.text):
            return span.text.translate(digits)
    return f"^{span.text}" if span.is_exponent else span.text
