"""Spans as styled text, with a number after each link."""

from collections.abc import Iterable
from urllib.parse import quote

from rich.style import Style
from rich.text import Text

from pulpie_cli.text.blocks import InlineSpan, group_by_link

# Only the terminal's own sixteen colours, which suit its background.
_STYLES = {
    "bold": Style(bold=True),
    "italic": Style(italic=True),
    "strike": Style(strike=True),
    "code": Style(color="yellow"),
}
_LINK = Style(color="cyan", underline=True)
_NUMBER = Style(color="cyan", dim=True)
_ASIDE = Style(color="magenta")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LOWERED = str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋")
_CLICKABLE = ("http://", "https://", "mailto:")
_IN_URLS = "%/:?#[]@!$&'()*+,;="


class Links:
    """Numbers each address from 1, in the order that they are met."""

    def __init__(self, *, clickable: bool = False) -> None:
        self._numbers: dict[str, int] = {}
        self._clickable = clickable

    @property
    def addresses(self) -> list[str]:
        return list(self._numbers)

    def text(self, spans: Iterable[InlineSpan]) -> Text:
        text = Text()
        for link, run in group_by_link(spans):
            for span in run:
                start = len(text)
                _append(text, span)
                if link:
                    text.stylize(self._style(link), start)
                elif span.source.startswith(_CLICKABLE):
                    text.stylize(self._style(span.source) + _ASIDE, start)
            if link:
                number = self._numbers.setdefault(quote(link, _IN_URLS), len(self._numbers) + 1)
                text.append(f"[{number}]", _NUMBER)
        return text

    def _style(self, address: str) -> Style:
        if self._clickable and address.startswith(_CLICKABLE):
            return _LINK.update_link(quote(address, _IN_URLS))
        return _LINK


def _append(text: Text, span: InlineSpan) -> None:
    if span.kind == "image":
        text.append(f"[image: {span.text}]" if span.text.strip() else "[image]", _ASIDE)
    elif span.kind == "note":
        text.append(f"[^{span.text}]", _ASIDE)
    elif span.kind == "formula":
        text.append(span.plain, _ASIDE)
    else:
        styles = [_STYLES[name] for name in span.styles if name in _STYLES]
        text.append(_shifted(span), Style.combine(styles) if styles else None)


def _shifted(span: InlineSpan) -> str:
    """Terminals cannot raise or lower text, but Unicode has such digits."""
    for style, digits in (("sup", _RAISED), ("sub", _LOWERED)):
        if style in span.styles and all(ord(character) in digits for character in span.text):
            return span.text.translate(digits)
    return f"^{span.text}" if span.is_exponent else span.text
