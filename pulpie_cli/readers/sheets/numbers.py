"""A number as its cell shows it, by a format code such as `#,##0.00;[Red](#,##0.00)`."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

from pulpie_cli.readers.sheets.dates import DATE_FIELD, date_shown

# The codes that files refer to by number alone. Those that follow the viewer's locale are ISO here.
BUILT_IN = {
    **dict(enumerate(["General", "0", "0.00", "#,##0", "#,##0.00"])),
    **dict.fromkeys((5, 6, 42), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00;($#,##0.00)"),
    **dict(enumerate(["0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", "yyyy-mm-dd"], 9)),
    **dict(enumerate(["d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM"], 15)),
    **dict(enumerate(["h:mm", "h:mm:ss", "yyyy-mm-dd h:mm"], 20)),
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"], 45)),
}

_LONGEST_CODE = 255
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)
_TOKEN = re.compile(
    rf'"[^"]*"?|[\\_*].|general|e[+-]|{DATE_FIELD.pattern}|\[[^\]]*\]|.', re.I | re.S
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_PADDING = {"0": "0", "#": "", "?": ""}
_FRACTION = re.compile(r"(?:([#0?,]+)[^#0?/]+)?[#0?]+/([1-9]\d{0,5}|[#0?]{1,5})")


class _Section(NamedTuple):
    tokens: list[str]
    condition: tuple[str, float] | None
    is_date: bool


@lru_cache(maxsize=4096)  # A column repeats its values.
def shown(stored: str | float, code: str, *, from_1904: bool = False) -> str:
    """What is not a number is left as it was stored."""
    try:
        value = float(stored)
    except ValueError:
        return str(stored)
    if code == "General" or not math.isfinite(value):
        return _general(value)
    section, is_signed = _section_for(value, _sections(code[:_LONGEST_CODE]))
    if section.is_date:
        texts = [(token, _literal(token)) for token in section.tokens]
        return date_shown(value, texts, from_1904=from_1904) or _general(value)
    text = _number(Decimal(f"{abs(value):.15g}"), section.tokens).strip()
    return f"-{text}" if is_signed and value < 0 and re.search("[1-9]", text) else text


def _general(value: float) -> str:
    """A spreadsheet keeps 15 digits, so that 0.1 + 0.2 is 0.3."""
    text = f"{value + 0:.15G}"
    return f"{Decimal(text):f}" if "E-0" in text else text


@lru_cache(maxsize=512)
def _sections(code: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    if len(groups) > 1 and "@" in groups[-1]:
        groups.pop()
    sections = []
    for tokens in groups[:3]:
        match = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        condition = (match[1], float(match[2])) if match else None
        sections.append(_Section(tokens, condition, any(map(DATE_FIELD.fullmatch, tokens))))
    return sections


def _section_for(value: float, sections: list[_Section]) -> tuple[_Section, bool]:
    """Also whether it needs a minus sign: a section for negative numbers writes its own."""
    usual = [[], [(">=", 0.0)], [(">", 0.0), ("<", 0.0)]][len(sections) - 1]
    for section, default in zip(sections, usual, strict=False):
        comparison, bound = section.condition or default
        if _COMPARISONS[comparison](value, bound):
            return section, not (comparison in ("<", "<=") and bound <= 0)
    return sections[-1], len(sections) != 2 or sections[0].condition is not None


def _literal(token: str) -> str:
    if token.startswith("[$"):  # A currency, then a locale.
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token.strip('"'), "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _number(value: Decimal, tokens: list[str]) -> str:
    value = value.scaleb(2 * tokens.count("%"))
    if _PADDING.keys().isdisjoint(tokens):
        general = _general(float(value))
        return "".join(general if t.lower() in ("general", "@") else _literal(t) for t in tokens)
    # With one character for each token, a match's places are places among the tokens.
    outline = "".join(token if len(token) == 1 else "'" for token in tokens)
    if fraction := _FRACTION.search(outline):
        before, after = tokens[: fraction.start()], tokens[fraction.end() :]
        written = _fraction(value, fraction[2], is_mixed=bool(fraction[1]))
        return "".join([*map(_literal, before), written, *map(_literal, after)])
    for place, token in enumerate(tokens):
        if token.lower() in ("e+", "e-"):
            return _scientific(value, tokens[:place], token, tokens[place + 1 :])
    return _decimal(value, tokens)


def _fraction(value: Decimal, denominator: str, *, is_mixed: bool) -> str:
    if denominator[0] in _PADDING:
        above, below = (
            Fraction(value).limit_denominator(10 ** len(denominator) - 1).as_integer_ratio()
        )
    else:
        above, below = round(value * int(denominator)), int(denominator)
    if not is_mixed:
        return f"{above}/{below}"
    whole, above = divmod(above, below)
    return f"{whole or ''} {above}/{below}" if above else str(whole)


def _scientific(value: Decimal, mantissa: list[str], mark: str, power: list[str]) -> str:
    whole, decimals = _around_point(mantissa)
    step = max(_places(whole), 1)
    exponent = value.adjusted() // step * step if value else 0
    if _rounded(value.scaleb(-exponent), _places(decimals)) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else mark[1].strip("-")
    scaled = _decimal(value.scaleb(-exponent), mantissa)
    return f"{scaled}{mark[0]}{sign}{_decimal(Decimal(abs(exponent)), power)}"


def _decimal(value: Decimal, tokens: list[str]) -> str:
    """A comma between digits groups thousands, and each one after them divides by a thousand."""
    places = [place for place, token in enumerate(tokens) if token in _PADDING] or [0]
    is_grouped = "," in tokens[places[0] : places[-1]]
    value = value.scaleb(-3 * tokens[places[-1] :].count(","))
    whole, decimals = _around_point([token for token in tokens if token != ","])
    before, _, after = f"{_rounded(value, _places(decimals)):f}".partition(".")
    digits = list(before.lstrip("0").rjust(whole.count("0"), "0"))
    for place in range(len(digits) - 3, 0, -3) if is_grouped else ():
        digits[place] = f",{digits[place]}"
    pieces, left = [], _places(whole)
    for token in reversed(whole):
        if token not in _PADDING:
            pieces.append(_literal(token))
        elif (left := left - 1) and digits:
            pieces.append(digits.pop())
        else:  # The first place takes all the digits that are left.
            pieces.append("".join(digits))
    start = "".join(reversed(pieces)) + ("" if _places(whole) else "".join(digits))
    rest = iter(after.rstrip("0"))
    end = "".join(next(rest, _PADDING[t]) if t in _PADDING else _literal(t) for t in decimals)
    return f"{start}{'.' if end[:1].isdigit() else ''}{end}"


def _around_point(tokens: list[str]) -> tuple[list[str], list[str]]:
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point + 1 :]


def _places(tokens: list[str]) -> int:
    return sum(token in _PADDING for token in tokens)


def _rounded(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), context=_EXACT)
