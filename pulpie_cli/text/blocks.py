"""Parse Markdown into a tree of blocks and inline spans, and convert that to plain text."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from textwrap import indent
from typing import Literal, NamedTuple

from markdown_it.token import Token

from pulpie_cli.text.frontmatter import partition_frontmatter
from pulpie_cli.text.html_tags import BLOCK_TAGS
from pulpie_cli.text.parser import extended_parser
from pulpie_cli.text.strings import strip_controls

_PREFORMATTED = re.compile(r"\s*<pre[\s>]", re.IGNORECASE)


SpanStyle = Literal["bold", "italic", "strike", "sup", "sub", "code"]
SpanKind = Literal["text", "break", "image", "formula", "note"]

_STYLE_OF_TAG: dict[str, SpanStyle] = {
    "b": "bold",
    "strong": "bold",
    "i": "italic",
    "em": "italic",
    "s": "strike",
    "del": "strike",
    "sup": "sup",
    "sub": "sub",
    "code": "code",
    "kbd": "code",
}
_UNSTYLED_TAGS = frozenset(
    {"span", "u", "ins", "mark", "small", "abbr", "cite", "font", "picture", "source", "video"}
    | {"html", "head", "meta", "link", "title", "thead", "tbody", "tfoot", "tt", "var", "wbr"}
)
_HTML_MARKUP = re.compile(
    r"""<!--.*?--> | <!doctype[^<>]*+> | <(script|style)[\s>].*?</\1>
      | (?P<unclosed><(?:!--|(?:script|style)[\s>]).*)
      | <(?P<closes>/?)(?P<tag>[a-z][\w-]*+)(?P<attributes>(?:="[^"<]*+"|[^<>])*+)>""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""\s([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_WHITESPACE = re.compile(r"[ \t\n]+")
_EXPONENT = re.compile(r"[+\-−]?(?:\d+|\d*[a-z])(?:[+\-−]\d+)?")


class InlineSpan(NamedTuple):
    """A run of inline content with one set of styles. Nested markup is flattened into these."""

    text: str
    """The text, or else an image's alt text, a formula's TeX, a footnote's label or a newline."""
    kind: SpanKind = "text"
    styles: frozenset[SpanStyle] = frozenset()
    link: str = ""
    source: str = ""
    """An image's URL."""

    @property
    def plain(self) -> str:
        """The span as unstyled text."""
        if self.kind == "formula":
            return f"${self.text}$"
        return f"[{self.text}]" if self.kind == "note" else self.text

    @property
    def is_exponent(self) -> bool:
        """Whether plain text needs a caret before it, so that ten cubed does not read as 103."""
        return "sup" in self.styles and _EXPONENT.fullmatch(self.text) is not None


def group_by_link(spans: Iterable[InlineSpan]) -> Iterator[tuple[str, Iterator[InlineSpan]]]:
    """Group consecutive spans by their link, which is an empty string outside links."""
    return groupby(spans, key=lambda span: span.link)


class Heading(NamedTuple):
    level: int
    spans: list[InlineSpan]


class Paragraph(NamedTuple):
    spans: list[InlineSpan]


class CodeBlock(NamedTuple):
    text: str
    language: str


class MathBlock(NamedTuple):
    tex: str


class BlockQuote(NamedTuple):
    blocks: "list[MarkdownBlock]"


class ListBlock(NamedTuple):
    items: "list[list[MarkdownBlock]]"
    start: int | None
    """The first item's number, or None for a bulleted list."""


class Table(NamedTuple):
    header: list[list[InlineSpan]]
    """The header's cells, or no cells if all of them are empty."""
    rows: list[list[list[InlineSpan]]]
    alignments: list[str]
    """For each column: left, center, right, or empty."""
    anchors: tuple[tuple[int, str], ...] = ()
    """The id of each anchor in a cell, after the number of its row. The header's is 0."""


class Footnote(NamedTuple):
    label: str
    blocks: "list[MarkdownBlock]"


class ThematicBreak(NamedTuple):
    pass


class AnchorTarget(NamedTuple):
    """An id that links to the next block."""

    id: str


MarkdownBlock = (
    Heading
    | Paragraph
    | CodeBlock
    | MathBlock
    | BlockQuote
    | ListBlock
    | Table
    | Footnote
    | ThematicBreak
    | AnchorTarget
)


# Parsing


def parse_markdown(markdown: str) -> list[MarkdownBlock]:
    """Return the blocks of `markdown`, with no control characters. Frontmatter becomes code."""
    yaml, body = partition_frontmatter(strip_controls(markdown))
    return [
        *([CodeBlock(yaml, "yaml")] if yaml else []),
        *_parse_blocks(iter(extended_parser().parse(body))),
    ]


def _parse_blocks(tokens: Iterator[Token]) -> list[MarkdownBlock]:
    """Consume tokens up to the end of the enclosing block, and return the blocks that they make."""
    blocks: list[MarkdownBlock] = []
    for token in _child_tokens(tokens):
        if token.type == "html_block" and _PREFORMATTED.match(token.content):
            collector = _SpanCollector(keeps_spaces=True)
            collector.read_html(token.content)
            blocks.append(CodeBlock("".join(span.text for span in collector.spans).strip("\n"), ""))
        elif token.type in ("heading_open", "paragraph_open", "html_block"):
            collector = _collect_spans(token, tokens)
            blocks += map(AnchorTarget, collector.ids)
            if token.type == "heading_open":
                blocks.append(Heading(int(token.tag[1]), collector.spans))
            elif spans := collector.spans:
                blocks.append(Paragraph(spans))
        else:
            blocks.append(_parse_block(token, tokens))
    return blocks


def _parse_block(token: Token, tokens: Iterator[Token]) -> MarkdownBlock:
    match token.type:
        case "blockquote_open":
            return BlockQuote(_parse_blocks(tokens))
        case "bullet_list_open" | "ordered_list_open":
            start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
            return ListBlock([_parse_blocks(tokens) for _ in _child_tokens(tokens)], start)
        case "footnote_reference_open":
            return Footnote(token.meta["label"], _parse_blocks(tokens))
        case "table_open":
            return _parse_table(tokens)
        case "math_block":
            return MathBlock(token.content.strip())
        case "hr":
            return ThematicBreak()
    return CodeBlock(token.content.removesuffix("\n"), "".join(token.info.split()[:1]))


def _parse_table(tokens: Iterator[Token]) -> Table:
    rows = [
        [(cell, _collect_spans(cell, tokens)) for cell in _child_tokens(tokens)]
        for _group in _child_tokens(tokens)
        for _row in _child_tokens(tokens)
    ]
    alignments = [str(cell.attrs.get("style", "")).partition(":")[2] for cell, _ in rows[0]]
    header, *body = ([content.spans for _, content in row] for row in rows)
    anchors = tuple(
        (number, name) for number, row in enumerate(rows) for _, cell in row for name in cell.ids
    )
    return Table(header if any(header) else [], body, alignments, anchors)


def _child_tokens(tokens: Iterator[Token]) -> Iterator[Token]:
    """Yield the first token of each child. The caller must consume the rest before the next."""
    for token in tokens:
        if token.nesting < 0:
            return
        yield token


def _collect_spans(opening: Token, tokens: Iterator[Token]) -> "_SpanCollector":
    collector = _SpanCollector()
    if opening.type == "html_block":
        collector.read_html(opening.content)
    else:
        for inline in _child_tokens(tokens):
            collector.read(inline.children or ())
    return collector


class _SpanCollector:
    """Collects the spans of one block, even if its inline HTML is badly nested.

    Entities are decoded here, so the control characters that they may stand for are removed here.
    """

    def __init__(self, *, keeps_spaces: bool = False) -> None:
        self._keeps_spaces = keeps_spaces
        self.ids: list[str] = []
        """The ids and names of the anchors that were read."""
        self._spans: list[InlineSpan] = []
        self._open: Counter[SpanStyle] = Counter()
        self._link = ""

    @property
    def spans(self) -> list[InlineSpan]:
        """The spans that were read, without blank ones at either end."""
        shown = [
            index for index, span in enumerate(self._spans) if span.source or span.text.strip()
        ]
        return self._spans[shown[0] : shown[-1] + 1] if shown else []

    def read(self, tokens: Iterable[Token]) -> None:
        for token in tokens:
            if token.type == "html_inline":
                self.read_html(token.content)
            elif token.nesting:
                attributes = {"href": str(token.attrs.get("href", ""))}
                self._handle_tag(token.tag, token.nesting < 0, attributes)
            elif token.type == "image":
                alt_text = "".join(child.content for child in token.children or ())
                self._add(alt_text, "image", source=str(token.attrs["src"]))
            elif token.type == "code_inline":
                self._open["code"] += 1
                self._add(token.content)
                self._open["code"] -= 1
            elif token.type == "footnote_ref":
                self._add(token.content, "note")
            elif token.type == "math_inline":
                self._add(token.content, "formula")
            elif token.type == "hardbreak":
                self._add("\n", "break")
            else:
                self._add("\n" if token.type == "softbreak" else token.content)

    def read_html(self, markup: str) -> None:
        position = 0
        for match in _HTML_MARKUP.finditer(markup):
            self._add_html_text(markup[position : match.start()])
            position = match.end()
            if match["unclosed"]:
                self._add(match[0].rstrip())
            elif match["tag"]:
                pairs = _ATTRIBUTE.findall(match["attributes"])
                attributes = {key.lower(): html.unescape("".join(rest)) for key, *rest in pairs}
                if not self._handle_tag(match["tag"].lower(), bool(match["closes"]), attributes):
                    self._add(match[0])  # As in `List<T>`, it is more likely text than markup.
        self._add_html_text(markup[position:])

    def _handle_tag(self, tag: str, closes: bool, attributes: dict[str, str]) -> bool:
        """Apply an HTML tag. Return False if it is not a known one."""
        if style := _STYLE_OF_TAG.get(tag):
            self._open[style] = max(0, self._open[style] + (-1 if closes else 1))
        elif tag == "a":
            self._link = "" if closes else strip_controls(attributes.get("href", ""))
            self.ids += filter(None, map(attributes.get, ("id", "name")))
        elif tag == "img":
            self._add(attributes.get("alt", ""), "image", source=attributes.get("src", ""))
        elif tag in ("td", "th"):
            self._add_html_text("" if closes else " ")
        elif tag == "br" or (tag in BLOCK_TAGS and not self._is_at_start):
            self._add("\n", "break")
        else:
            return tag in BLOCK_TAGS or tag in _UNSTYLED_TAGS
        return True

    @property
    def _is_at_start(self) -> bool:
        return not self._spans or self._spans[-1].kind == "break"

    def _add_html_text(self, markup: str) -> None:
        if not self._keeps_spaces:
            markup = _WHITESPACE.sub(" ", markup.lstrip() if self._is_at_start else markup)
        self._add(html.unescape(markup))

    def _add(self, text: str, kind: SpanKind = "text", *, source: str = "") -> None:
        if (text := strip_controls(text)) or source:
            styles = frozenset(style for style, depth in self._open.items() if depth)
            self._spans.append(InlineSpan(text, kind, styles, self._link, strip_controls(source)))


# Plain text


def markdown_to_text(markdown: str) -> str:
    """Return the text that a reader sees, without images.

    Lists keep their markers, and tabs separate the cells of a table.
    """
    text = _blocks_to_text(parse_markdown(markdown))
    return text and f"{text}\n"


def _blocks_to_text(children: list[MarkdownBlock], gap: str = "\n\n") -> str:
    return gap.join(filter(None, map(_block_to_text, children)))


def _block_to_text(block: MarkdownBlock) -> str:
    match block:
        case Heading(_, spans) | Paragraph(spans):
            return _spans_to_text(spans)
        case CodeBlock(text) | MathBlock(text):
            return text
        case BlockQuote(children):
            return _blocks_to_text(children)
        case Footnote(label, children):
            return f"[{label}] {_blocks_to_text(children)}"
        case ListBlock(items, start):
            texts = enumerate((_blocks_to_text(item, "\n") for item in items), start or 0)
            return "\n".join(
                _prefix_item("- " if start is None else f"{number}. ", text)
                for number, text in texts
                if text
            )
        case Table(header, rows):
            return "\n".join("\t".join(map(_cell_to_text, row)) for row in [header, *rows] if row)
    return ""


def _prefix_item(marker: str, text: str) -> str:
    first, newline, rest = text.partition("\n")
    return marker + first + newline + indent(rest, " " * len(marker))


def _cell_to_text(spans: list[InlineSpan]) -> str:
    return _spans_to_text(spans).replace("\n", " ").replace("\t", " ")


def _spans_to_text(spans: Iterable[InlineSpan]) -> str:
    return "".join(map(_span_to_text, spans)).strip()


def _span_to_text(span: InlineSpan) -> str:
    if span.kind == "image":
        return span.text if span.link else ""
    return f"^{span.text}" if span.is_exponent else span.plain
