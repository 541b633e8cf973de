"""One run of inline content: collected as text and marks, then finished as Markdown."""

import re
from collections.abc import Iterator

from pulpie_cli.markdown import marks
from pulpie_cli.markdown.delimiters import SPELLINGS, spell_emphasis
from pulpie_cli.markdown.escaping import escape, escape_start
from pulpie_cli.markdown.marks import BLANK, BREAK, CODE, CODE_SPAN, LINK, LITERAL, Style

HARD_BREAK = "\\\n"

_UNSEEN = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\ufeff]")
# Some scripts part their words with this. Within ASCII it only lets a long name wrap.
_WRAP_POINT = re.compile("\u200b(?:(?<=[ -~]\u200b)|(?=[ -~]))")
_PADDING = frozenset(BLANK + "\x7f\xad" + "".join(map(chr, [*range(0x20), *range(0x80, 0xA0)])))
_EDGES = " \u3000\u200b" + BREAK
_ANY_MARK = re.compile(f"[{marks.ANY}]")
_IN_CODE = re.compile(f"{CODE.open}([^{CODE.close}]*){CODE.close}")
_BETWEEN_MARKS = re.compile(f"[^{marks.ANY}]+")
_HTML_SPACE = re.compile(r"[ \t\n\r\f]+")
_BACKTICKS = re.compile("`+")
_GAP = f"[ \u3000{BREAK}]"
_GAP_AFTER_OPENING = re.compile(f"[{marks.OPENING}]+{_GAP}[ \u3000{BREAK}{marks.OPENING}]*")
_GAP_BEFORE_CLOSING = re.compile(f"[{marks.CLOSING}]+{_GAP}[ \u3000{BREAK}{marks.CLOSING}]*")
_SEAMS = tuple(style.close + style.open for style in SPELLINGS)
_FIXED = {
    BREAK: HARD_BREAK,
    LINK.open: "[",
    marks.SUPERSCRIPT.open: "<sup>",
    marks.SUPERSCRIPT.close: "</sup>",
    marks.SUBSCRIPT.open: "<sub>",
    marks.SUBSCRIPT.close: "</sub>",
}


class Line:
    """The inline content since the last block ended. Spans that are open carry over to the next."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.spans: dict[Style, tuple[int, str]] = {}
        """Each open span, outermost first: where in `pieces` it starts, and a link's target."""
        self._literals: list[str] = []
        # What the line has, so that the work for all else is skipped.
        self._styles: set[Style] = set()
        self._is_padded = False

    def open(self, style: Style, target: str = "") -> None:
        self.spans[style] = (len(self.pieces), target)
        self.pieces.append(style.open)

    def close(self, style: Style) -> None:
        start, target = self.spans.pop(style)
        inside = "".join(self.pieces[start + 1 :])
        if not inside or inside[0] in _PADDING or inside[-1] in _PADDING:
            if not _has_content(inside):
                self.pieces[start] = ""
                return
            self._is_padded = True
        self._styles.add(style)
        self.pieces.append(style.close)
        if style is LINK:
            self._literals.append(f"]({target})")

    def literal(self, markdown: str) -> None:
        """Add Markdown that needs no more escaping."""
        self.pieces.append(LITERAL)
        self._literals.append(markdown)

    def ends_with_break(self) -> bool:
        for piece in reversed(self.pieces):
            if piece and not piece.isspace():
                return piece == BREAK
        return False

    def take(self, *, starts_block: bool) -> str:
        """Finish the line and start an empty one. Its breaks are written as HARD_BREAK."""
        carried = list(self.spans.items())
        for style, _ in reversed(carried):
            self.close(style)
        markdown = self._finish("".join(self.pieces), starts_block)
        self.pieces.clear()
        self._literals.clear()
        self._styles.clear()
        self._is_padded = False
        for style, (_, target) in carried:
            self.open(style, target)
        return markdown

    def _finish(self, text: str, starts_block: bool) -> str:
        if text.isspace():
            return ""
        text = _UNSEEN.sub("", text)
        if "\u200b" in text:
            text = _WRAP_POINT.sub("", text)
        has_emphasis = not self._styles.isdisjoint(SPELLINGS)
        spans: list[str] = []
        if CODE in self._styles:
            text = _set_code_aside(_join_seams(text) if has_emphasis else text, spans)
        text = _collapse(text)
        if self._is_padded:
            text = _gaps_outside(text)
        if BREAK in text:
            text = BREAK.join(filter(None, map(str.strip, text.split(BREAK))))
        text = text.strip(_EDGES) if _has_content(text) else ""
        text = spell_emphasis(escape(_join_seams(text))) if has_emphasis else escape(text)
        if starts_block and (BREAK in text or not text[:1].isalpha()):
            text = BREAK.join(map(escape_start, text.split(BREAK)))
        return text if text.isascii() else _fill(text, iter(self._literals), iter(spans))


def code_span(text: str) -> str:
    if "`" not in text:
        padded = text[0] == text[-1] == " " and text.strip()
        return f"` {text} `" if padded else f"`{text}`"
    fence = "`" * (longest_backticks(text) + 1)
    space = " " if text[0] in "` " or text[-1] in "` " else ""
    return f"{fence}{space}{text}{space}{fence}"


def longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)


def _has_content(text: str) -> bool:
    return not all(map(_PADDING.__contains__, text))


def _collapse(text: str) -> str:
    """Fold white space, as a browser does. Ideographic spaces are punctuation, and stay."""
    if "\u3000" in text:
        return "\u3000".join(" ".join(part.split()) for part in text.split("\u3000"))
    return " ".join(text.split())


def _join_seams(text: str) -> str:
    """`**a****b**` is `**ab**`."""
    for seam in _SEAMS:
        text = text.replace(seam, "")
    return text


def _set_code_aside(text: str, spans: list[str]) -> str:
    """Move each piece of code to `spans`. A link or a break inside one parts it into several."""

    def set_aside(code: str) -> str:
        if not code.isprintable() or "  " in code:
            code = _HTML_SPACE.sub(" ", code)
        if not (bare := code.strip(" ")):
            return code
        spans.append(code_span(bare.replace("\xa0", " ")))
        return code.replace(bare, CODE_SPAN)

    def in_parts(code: str) -> str:
        if code.isascii():
            return set_aside(code)
        return _BETWEEN_MARKS.sub(lambda part: set_aside(part[0]), code)

    return _IN_CODE.sub(lambda code: in_parts(code[1]), text.replace(CODE.close + CODE.open, ""))


def _gaps_outside(text: str) -> str:
    """Move the space at either end of a span to its outside."""
    text, moved = _GAP_AFTER_OPENING.subn(_gap_first, text)
    backwards, moved_back = _GAP_BEFORE_CLOSING.subn(_gap_first, text[::-1])
    return _collapse(backwards[::-1]) if moved or moved_back else text


def _gap_first(match: re.Match[str]) -> str:
    return "".join(sorted(match[0], key=lambda character: character not in BLANK))


def _fill(text: str, literals: Iterator[str], spans: Iterator[str]) -> str:
    def markup(match: re.Match[str]) -> str:
        mark = match[0]
        return next(spans) if mark == CODE_SPAN else _FIXED.get(mark) or next(literals)

    return _ANY_MARK.sub(markup, text)
