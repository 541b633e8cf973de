"""A line of Markdown as a flat run of styled texts, however its markup nests or fails to."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from markdown_it.token import Token

from pulpie_cli.text.html_tags import BLOCK_TAGS
from pulpie_cli.text.strings import strip_controls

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


class Span(NamedTuple):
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


def by_link(spans: Iterable[Span]) -> Iterator[tuple[str, Iterator[Span]]]:
    """Each link with its spans, and between them the spans of no link."""
    return groupby(spans, key=lambda span: span.link)


class Line:
    """Gathers spans. Entities are decoded here, so here their control characters are removed."""

    def __init__(self, *, keeps_spaces: bool = False) -> None:
        self._keeps_spaces = keeps_spaces
        self.ids: list[str] = []
        """Of the anchors in it."""
        self._spans: list[Span] = []
        self._open: Counter[Style] = Counter()
        self._link = ""

    @property
    def spans(self) -> list[Span]:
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
            self._spans.append(Span(text, kind, styles, self._link, strip_controls(source)))
