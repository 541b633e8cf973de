"""Collect one run of inline content as text and marks, then finish it as Markdown."""

import re

from pulpie_cli.text import marks
from pulpie_cli.text.escaping import escape, escape_block_start
from pulpie_cli.text.fences import code_span
from pulpie_cli.text.marks import (
    BLANK,
    BREAK,
    CODE,
    CODE_SPAN,
    EMPHASIS_MARKUP,
    LINK,
    LITERAL,
    MarkPair,
    resolve_emphasis,
)
from pulpie_cli.text.strings import SMUGGLING_CHARACTERS, strip_smuggled_text

HARD_BREAK = "\\\n"

_INVISIBLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\ufeff]")
# Invisible characters, and white space other than spaces and newlines. Most lines have neither.
_UNUSUAL = re.compile(
    "[\x00-\t\x0b-\x1f\x7f-\xa0\xad\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff"
    f"{SMUGGLING_CHARACTERS}]"
)
# Some scripts separate words with a zero-width space. Beside ASCII it only lets a long name wrap.
_WRAP_HINT = re.compile("\u200b(?:(?<=[ -~]\u200b)|(?=[ -~]))")
_CONTROL_CODES = (*range(0x20), *range(0x7F, 0xA0), *range(0xE0000, 0xE0080))
_PADDING = frozenset(BLANK + "\xad" + "".join(map(chr, _CONTROL_CODES)))
_EDGES = " \u3000\u200b" + BREAK
_IN_CODE = re.compile(f"{CODE.open}([^{CODE.close}]*){CODE.close}")
_BETWEEN_MARKS = re.compile(f"[^{marks.ANY}]+")
_HTML_SPACE = re.compile(r"[ \t\n\r\f]+")
_GAPS = f" \u3000{BREAK}"
_GAP_AFTER_OPENING, _GAP_BEFORE_CLOSING = (
    re.compile(f"[{side}][{side}]*[{_GAPS}][{_GAPS}{side}]*")
    for side in (marks.OPENING, marks.CLOSING)
)
_ADJACENT_MARKS = tuple(style.close + style.open for style in EMPHASIS_MARKUP)
_FIXED_MARKUP = {
    LINK: ("[", LITERAL),
    marks.SUPERSCRIPT: ("<sup>", "</sup>"),
    marks.SUBSCRIPT: ("<sub>", "</sub>"),
}


class LineBuffer:
    """The inline content since the last block ended. Open spans carry over to the next line."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.spans: dict[MarkPair, tuple[int, str]] = {}
        """Each open span, outermost first: where in `pieces` it starts, and a link's target."""
        self._literals: list[str] = []
        # What the line contains, so that finishing it can skip the steps that do not apply.
        self._styles: set[MarkPair] = set()
        self._is_padded = False

    def open(self, style: MarkPair, target: str = "") -> None:
        """Start a span. `target` is the destination, if it is a link."""
        self.spans[style] = (len(self.pieces), target)
        self.pieces.append(style.open)

    def close(self, style: MarkPair) -> None:
        """End a span, and drop its marks if it has no content."""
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

    def add_literal(self, markdown: str) -> None:
        """Add Markdown that needs no more escaping."""
        self.pieces.append(LITERAL)
        self._literals.append(markdown)

    def ends_with_break(self) -> bool:
        for piece in reversed(self.pieces):
            if piece and not piece.isspace():
                return piece == BREAK
        return False

    def take(self, *, starts_block: bool) -> str:
        """Return the line as Markdown, with HARD_BREAK for its breaks, and start an empty one."""
        if not self.spans:
            return self._finish(starts_block)
        carried = list(self.spans.items())
        for style, _ in reversed(carried):
            self.close(style)
        markdown = self._finish(starts_block)
        for style, (_, target) in carried:
            self.open(style, target)
        return markdown

    def _finish(self, starts_block: bool) -> str:
        text = "".join(self.pieces)
        self.pieces.clear()
        if is_unusual := bool(_UNUSUAL.search(text)):
            text = _WRAP_HINT.sub("", strip_smuggled_text(_INVISIBLE.sub("", text)))
        text = text.replace("\n", " ")
        if text.isascii():  # So it has no marks.
            text = text.strip()
            text = escape(" ".join(text.split()) if is_unusual or "  " in text else text)
            return escape_block_start(text) if starts_block and not text[:1].isalpha() else text
        text = self._resolve_marks(text, starts_block, is_unusual)
        self._literals.clear()
        self._styles.clear()
        self._is_padded = False
        return text

    def _resolve_marks(self, text: str, starts_block: bool, is_unusual: bool) -> str:
        styles = self._styles
        has_emphasis = not styles.isdisjoint(EMPHASIS_MARKUP)
        spans: list[str] = []
        if CODE in styles:
            text = _extract_code_spans(_merge_adjacent_spans(text) if has_emphasis else text, spans)
        text = text.strip(" ")
        if is_unusual or "  " in text:
            text = _collapse_whitespace(text)
        if self._is_padded:
            text = _move_gaps_outside(text)
        if BREAK in text:
            text = BREAK.join(filter(None, map(str.strip, text.split(BREAK))))
        text = text.strip(_EDGES)
        if not text or (text[0] in _PADDING and not _has_content(text)):
            return ""
        text = (
            resolve_emphasis(escape(_merge_adjacent_spans(text))) if has_emphasis else escape(text)
        )
        if BREAK in text:
            lines = text.split(BREAK)
            text = HARD_BREAK.join(map(escape_block_start, lines) if starts_block else lines)
        elif starts_block and not text[0].isalpha():
            text = escape_block_start(text)
        for style in styles:
            if style in _FIXED_MARKUP:
                opening, closing = _FIXED_MARKUP[style]
                text = text.replace(style.open, opening).replace(style.close, closing)
        if spans:
            text = _fill_marks(text, CODE_SPAN, spans)
        return _fill_marks(text, LITERAL, self._literals) if self._literals else text


def _has_content(text: str) -> bool:
    return not all(map(_PADDING.__contains__, text))


def _collapse_whitespace(text: str) -> str:
    """Collapse white space as a browser does. Ideographic spaces are punctuation, and stay."""
    if "\u3000" in text:
        return "\u3000".join(" ".join(part.split()) for part in text.split("\u3000"))
    return " ".join(text.split())


def _merge_adjacent_spans(text: str) -> str:
    """Merge touching spans of one style, so that `**a****b**` becomes `**ab**`."""
    for pair in _ADJACENT_MARKS:
        text = text.replace(pair, "")
    return text


def _extract_code_spans(text: str, spans: list[str]) -> str:
    """Move each code span to `spans`, leaving a mark. A link or break splits a span in several."""
    parts = _IN_CODE.split(text.replace(CODE.close + CODE.open, ""))
    for index in range(1, len(parts), 2):
        code = parts[index]
        if code.isascii():
            parts[index] = _extract_code_span(code, spans)
        else:
            parts[index] = _BETWEEN_MARKS.sub(lambda part: _extract_code_span(part[0], spans), code)
    return "".join(parts)


def _extract_code_span(code: str, spans: list[str]) -> str:
    if not code.isprintable() or "  " in code:
        code = _HTML_SPACE.sub(" ", code)
    if not (bare := code.strip(" ")):
        return code
    spans.append(code_span(bare.replace("\xa0", " ")))
    return code.replace(bare, CODE_SPAN)


def _move_gaps_outside(text: str) -> str:
    """Move the space at either end of a span to its outside."""
    text, moved = _GAP_AFTER_OPENING.subn(_move_gap_first, text)
    backwards, moved_back = _GAP_BEFORE_CLOSING.subn(_move_gap_first, text[::-1])
    return _collapse_whitespace(backwards[::-1]) if moved or moved_back else text


def _move_gap_first(match: re.Match[str]) -> str:
    return "".join(sorted(match[0], key=lambda character: character not in BLANK))


def _fill_marks(text: str, mark: str, values: list[str]) -> str:
    """Replace each `mark` with the next of `values`."""
    return text.replace("%", "%%").replace(mark, "%s") % tuple(values)
