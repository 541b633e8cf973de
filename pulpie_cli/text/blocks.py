"""Markdown as a tree of blocks."""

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


Style = Literal["bold", "italic", "strike", "sup", "sub", "code"]
Kind = Literal["text", "break", "image", "formula", "note"]

_STYLE_OF_TAG: dict[str, Style] = {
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
_HTML = re.compile(
    r"""<!--.*?--> | <!doctype[^<>]*+> | <(script|style)[\s>].*?</\1>
      | (?P<unclosed><(?:!--|(?:script|style)[\s>]).*)
      | <(?P<closes>/?)(?P<tag>[a-z][\w-]*+)(?P<attributes>(?:="[^"<]*+"|[^<>])*+)>""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""\s([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_BLANKS = re.compile(r"[ \t\n]+")
_EXPONENT = re.compile(r"[+\-−]?(?:\d+|\d*[a-z])(?:[+\-−]\d+)?")


class InlineSpan(NamedTuple):
    text: str
    """An image's description, a formula's TeX or a footnote's label; a newline for a break."""
    kind: Kind = "text"
    styles: frozenset[Style] = frozenset()
    link: str = ""
    source: str = ""
    """An image's address."""

    @property
    def plain(self) -> str:
        """What it says with no styles to show it."""
        if self.kind == "formula":
            return f"${self.text}$"
        return f"[{self.text}]" if self.kind == "note" else self.text

    @property
    def is_exponent(self) -> bool:
        """Such a span needs a mark: ten to the third would read as 103."""
        return "sup" in self.styles and _EXPONENT.fullmatch(self.text) is not None


def group_by_link(spans: Iterable[InlineSpan]) -> Iterator[tuple[str, Iterator[InlineSpan]]]:
    """Each link with its spans, and between them the spans of no link."""
    return groupby(spans, key=lambda span: span.link)


class Line:
    """Gathers spans. Entities are decoded here, so here their control characters are removed."""

    def __init__(self, *, keeps_spaces: bool = False) -> None:
        self._keeps_spaces = keeps_spaces
        self.ids: list[str] = []
        """Of the anchors in it."""
        self._spans: list[InlineSpan] = []
        self._open: Counter[Style] = Counter()
        self._link = ""

    @property
    def spans(self) -> list[InlineSpan]:
        shown = [at for at, span in enumerate(self._spans) if span.source or span.text.strip()]
        return self._spans[shown[0] : shown[-1] + 1] if shown else []

    def read(self, tokens: Iterable[Token]) -> None:
        for token in tokens:
            if token.type == "html_inline":
                self.read_html(token.content)
            elif token.nesting:
                self._tag(token.tag, token.nesting < 0, {"href": str(token.attrs.get("href", ""))})
            elif token.type == "image":
                described = "".join(child.content for child in token.children or ())
                self._add(described, "image", source=str(token.attrs["src"]))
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
        done = 0
        for found in _HTML.finditer(markup):
            self._add_html_text(markup[done : found.start()])
            done = found.end()
            if found["unclosed"]:
                self._add(found[0].rstrip())
            elif found["tag"]:
                pairs = _ATTRIBUTE.findall(found["attributes"])
                attributes = {key.lower(): html.unescape("".join(rest)) for key, *rest in pairs}
                if not self._tag(found["tag"].lower(), bool(found["closes"]), attributes):
                    self._add(found[0])  # As in `List<T>`, it is likelier text than markup.
        self._add_html_text(markup[done:])

    def _tag(self, tag: str, closes: bool, attributes: dict[str, str]) -> bool:
        """Act on a tag, if it is a known one."""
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
            markup = _BLANKS.sub(" ", markup.lstrip() if self._is_at_start else markup)
        self._add(html.unescape(markup))

    def _add(self, text: str, kind: Kind = "text", *, source: str = "") -> None:
        if (text := strip_controls(text)) or source:
            styles = frozenset(style for style, depth in self._open.items() if depth)
            self._spans.append(InlineSpan(text, kind, styles, self._link, strip_controls(source)))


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
    """None for bullets."""


class Table(NamedTuple):
    header: list[list[InlineSpan]]
    """Empty if all its cells are."""
    rows: list[list[list[InlineSpan]]]
    alignments: list[str]
    """For each column: left, center, right, or empty."""


class Footnote(NamedTuple):
    label: str
    blocks: "list[MarkdownBlock]"


class ThematicBreak(NamedTuple):
    pass


class AnchorTarget(NamedTuple):
    """An id that leads to the next block."""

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


def parse_markdown(markdown: str) -> list[MarkdownBlock]:
    """Frontmatter becomes a block of code. No text in the tree has a control character."""
    yaml, body = partition_frontmatter(strip_controls(markdown))
    return [
        *([CodeBlock(yaml, "yaml")] if yaml else []),
        *_blocks(iter(extended_parser().parse(body))),
    ]


def _blocks(tokens: Iterator[Token]) -> list[MarkdownBlock]:
    """Takes tokens up to the end of the enclosing block."""
    blocks: list[MarkdownBlock] = []
    for token in _inside(tokens):
        if token.type == "html_block" and _PREFORMATTED.match(token.content):
            line = Line(keeps_spaces=True)
            line.read_html(token.content)
            blocks.append(CodeBlock("".join(span.text for span in line.spans).strip("\n"), ""))
        elif token.type in ("heading_open", "paragraph_open", "html_block"):
            line = _line(token, tokens)
            blocks += map(AnchorTarget, line.ids)
            if token.type == "heading_open":
                blocks.append(Heading(int(token.tag[1]), line.spans))
            elif spans := line.spans:
                blocks.append(Paragraph(spans))
        else:
            blocks.append(_block(token, tokens))
    return blocks


def _block(token: Token, tokens: Iterator[Token]) -> MarkdownBlock:
    match token.type:
        case "blockquote_open":
            return BlockQuote(_blocks(tokens))
        case "bullet_list_open" | "ordered_list_open":
            start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
            return ListBlock([_blocks(tokens) for _ in _inside(tokens)], start)
        case "footnote_reference_open":
            return Footnote(token.meta["label"], _blocks(tokens))
        case "table_open":
            return _table(tokens)
        case "math_block":
            return MathBlock(token.content.strip())
        case "hr":
            return ThematicBreak()
    return CodeBlock(token.content.removesuffix("\n"), "".join(token.info.split()[:1]))


def _inside(tokens: Iterator[Token]) -> Iterator[Token]:
    """The first token of each child. The caller takes the rest of it before asking for the next."""
    for token in tokens:
        if token.nesting < 0:
            return
        yield token


def _line(opening: Token, tokens: Iterator[Token]) -> Line:
    line = Line()
    if opening.type == "html_block":
        line.read_html(opening.content)
    else:
        for inline in _inside(tokens):
            line.read(inline.children or ())
    return line


def _table(tokens: Iterator[Token]) -> Table:
    rows = [
        [(cell, _line(cell, tokens).spans) for cell in _inside(tokens)]
        for _group in _inside(tokens)
        for _row in _inside(tokens)
    ]
    alignments = [str(cell.attrs.get("style", "")).partition(":")[2] for cell, _ in rows[0]]
    header, *body = ([spans for _, spans in row] for row in rows)
    return Table(header if any(header) else [], body, alignments)


def markdown_to_text(markdown: str) -> str:
    """What a reader sees, less the images. Lists keep their markers; tabs part a table's cells."""
    text = _joined(parse_markdown(markdown))
    return text and f"{text}\n"


def _words(spans: Iterable[InlineSpan]) -> str:
    return "".join(map(_said, spans)).strip()


def _said(span: InlineSpan) -> str:
    if span.kind == "image":
        return span.text if span.link else ""
    return f"^{span.text}" if span.is_exponent else span.plain


def _joined(children: list[MarkdownBlock], gap: str = "\n\n") -> str:
    return gap.join(filter(None, map(_text, children)))


def _text(block: MarkdownBlock) -> str:
    match block:
        case Heading(_, spans) | Paragraph(spans):
            return _words(spans)
        case CodeBlock(text) | MathBlock(text):
            return text
        case BlockQuote(children):
            return _joined(children)
        case Footnote(label, children):
            return f"[{label}] {_joined(children)}"
        case ListBlock(items, start):
            texts = enumerate((_joined(item, "\n") for item in items), start or 0)
            return "\n".join(
                _hanging("- " if start is None else f"{number}. ", text)
                for number, text in texts
                if text
            )
        case Table(header, rows):
            return "\n".join("\t".join(map(_cell, row)) for row in [header, *rows] if row)
    return ""


def _hanging(marker: str, text: str) -> str:
    first, newline, rest = text.partition("\n")
    return marker + first + newline + indent(rest, " " * len(marker))


def _cell(spans: list[InlineSpan]) -> str:
    return _words(spans).replace("\n", " ").replace("\t", " ")
