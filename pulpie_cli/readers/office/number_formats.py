"""Format a number or a date as its cell shows it, by a code such as `#,##0.00;(#,##0.00)`."""

import math
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

# The codes that files refer to by id. Dates that would follow the viewer's locale are ISO 8601.
BUILT_IN_FORMATS = {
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

_MAX_CODE_LENGTH = 255
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)
_DATE_FIELD = re.compile(r"am/pm|a/p|\[(?:h+|m+|s+)\]|y+|m+|d+|h+|s+(?:\.0{1,3})?|n{2,4}", re.I)
_TOKEN = re.compile(
    rf'"[^"]*"?|[\\_*].|general|e[+-]|{_DATE_FIELD.pattern}|\[[^\]]*\]|.', re.I | re.S
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_DIGIT_PADDING = {"0": "0", "#": "", "?": ""}
_FRACTION = re.compile(r"(?:([#0?,]+)[^#0?/]+)?[#0?]+/([1-9]\d{0,5}|[#0?]{1,5})")

_SECONDS_PER_DAY = 86_400
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
# Excel wrongly counts a 29 February 1900, so earlier dates have another epoch.
_MARCH_1_1900 = 61
# In English whatever the machine's locale, so that output does not depend on it.
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


class _FormatSection(NamedTuple):
    """One of the parts of a code that semicolons separate."""

    tokens: list[str]
    condition: tuple[str, float] | None
    is_date: bool


@lru_cache(maxsize=4096)  # A column repeats its values.
def format_value(stored: str | float, code: str, *, from_1904: bool = False) -> str:
    """Format a stored value by a format code. A value that is not a number is returned as it is."""
    try:
        value = float(stored)
    except ValueError:
        return str(stored)
    if code == "General" or not math.isfinite(value):
        return _format_general(value)
    section, is_signed = _choose_section(value, _parse_sections(code[:_MAX_CODE_LENGTH]))
    if section.is_date:
        texts = [(token, _literal_text(token)) for token in section.tokens]
        return _format_date(value, texts, from_1904=from_1904) or _format_general(value)
    text = _format_number(Decimal(f"{abs(value):.15g}"), section.tokens).strip()
    return f"-{text}" if is_signed and value < 0 and re.search("[1-9]", text) else text


def _format_general(value: float) -> str:
    """Format a number to a spreadsheet's 15 digits, so that 0.1 + 0.2 is 0.3."""
    text = f"{value + 0:.15G}"
    return f"{Decimal(text):f}" if "E-0" in text else text


@lru_cache(maxsize=512)
def _parse_sections(code: str) -> list[_FormatSection]:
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
        sections.append(_FormatSection(tokens, condition, any(map(_DATE_FIELD.fullmatch, tokens))))
    return sections


def _choose_section(value: float, sections: list[_FormatSection]) -> tuple[_FormatSection, bool]:
    """Return the section for a value, and whether a minus sign must be added.

    A section for negative numbers writes its own sign.
    """
    defaults = [[], [(">=", 0.0)], [(">", 0.0), ("<", 0.0)]][len(sections) - 1]
    for section, default in zip(sections, defaults, strict=False):
        comparison, bound = section.condition or default
        if _COMPARISONS[comparison](value, bound):
            return section, not (comparison in ("<", "<=") and bound <= 0)
    return sections[-1], len(sections) != 2 or sections[0].condition is not None


def _literal_text(token: str) -> str:
    """Return what a token prints when it is not a placeholder."""
    if token.startswith("[$"):  # A currency, then a locale.
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token.strip('"'), "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _format_number(value: Decimal, tokens: list[str]) -> str:
    value = value.scaleb(2 * tokens.count("%"))
    if _DIGIT_PADDING.keys().isdisjoint(tokens):
        general = _format_general(float(value))
        return "".join(
            general if t.lower() in ("general", "@") else _literal_text(t) for t in tokens
        )
    # With one character for each token, an offset in a match is an index into the tokens.
    skeleton = "".join(token if len(token) == 1 else "'" for token in tokens)
    if fraction := _FRACTION.search(skeleton):
        before, after = tokens[: fraction.start()], tokens[fraction.end() :]
        text = _format_fraction(value, fraction[2], is_mixed=bool(fraction[1]))
        return "".join([*map(_literal_text, before), text, *map(_literal_text, after)])
    for index, token in enumerate(tokens):
        if token.lower() in ("e+", "e-"):
            return _format_scientific(value, tokens[:index], token, tokens[index + 1 :])
    return _format_decimal(value, tokens)


def _format_fraction(value: Decimal, denominator_code: str, *, is_mixed: bool) -> str:
    """Format a fraction. `denominator_code` is a number, or placeholders for its digits."""
    if denominator_code[0] in _DIGIT_PADDING:
        nearest = Fraction(value).limit_denominator(10 ** len(denominator_code) - 1)
        numerator, denominator = nearest.as_integer_ratio()
    else:
        denominator = int(denominator_code)
        numerator = round(value * denominator)
    if not is_mixed:
        return f"{numerator}/{denominator}"
    whole, numerator = divmod(numerator, denominator)
    return f"{whole or ''} {numerator}/{denominator}" if numerator else str(whole)


def _format_scientific(value: Decimal, mantissa: list[str], mark: str, power: list[str]) -> str:
    whole, decimals = _split_at_point(mantissa)
    step = max(_count_placeholders(whole), 1)
    exponent = value.adjusted() // step * step if value else 0
    if _round_half_up(value.scaleb(-exponent), _count_placeholders(decimals)) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else mark[1].strip("-")
    scaled = _format_decimal(value.scaleb(-exponent), mantissa)
    return f"{scaled}{mark[0]}{sign}{_format_decimal(Decimal(abs(exponent)), power)}"


def _format_decimal(value: Decimal, tokens: list[str]) -> str:
    """Fill a section's digit placeholders.

    A comma between digits groups thousands, and each one after them divides by a thousand.
    """
    places = [index for index, token in enumerate(tokens) if token in _DIGIT_PADDING] or [0]
    is_grouped = "," in tokens[places[0] : places[-1]]
    value = value.scaleb(-3 * tokens[places[-1] :].count(","))
    whole, decimals = _split_at_point([token for token in tokens if token != ","])
    before, _, after = f"{_round_half_up(value, _count_placeholders(decimals)):f}".partition(".")
    digits = list(before.lstrip("0").rjust(whole.count("0"), "0"))
    for index in range(len(digits) - 3, 0, -3) if is_grouped else ():
        digits[index] = f",{digits[index]}"
    pieces, left = [], _count_placeholders(whole)
    for token in reversed(whole):
        if token not in _DIGIT_PADDING:
            pieces.append(_literal_text(token))
        elif (left := left - 1) and digits:
            pieces.append(digits.pop())
        else:  # The first place takes all the digits that are left.
            pieces.append("".join(digits))
    start = "".join(reversed(pieces)) + ("" if _count_placeholders(whole) else "".join(digits))
    rest = iter(after.rstrip("0"))
    end = "".join(
        next(rest, _DIGIT_PADDING[t]) if t in _DIGIT_PADDING else _literal_text(t) for t in decimals
    )
    return f"{start}{'.' if end[:1].isdigit() else ''}{end}"


def _split_at_point(tokens: list[str]) -> tuple[list[str], list[str]]:
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point + 1 :]


def _count_placeholders(tokens: list[str]) -> int:
    return sum(token in _DIGIT_PADDING for token in tokens)


def _round_half_up(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), context=_EXACT)


def _format_date(days: float, tokens: list[tuple[str, str]], *, from_1904: bool) -> str:
    """Format a count of days as a date, a time or a duration. Return nothing if out of range.

    `tokens` are those of the format, each paired with its literal text.
    """
    fields = [token.lower() for token, _ in tokens if _DATE_FIELD.fullmatch(token)]
    has_minus = days < 0 and not any(field[0] in "yd" for field in fields)
    epoch = datetime(1899, 12, 31 if 0 <= days < _MARCH_1_1900 else 30)
    seconds = (-days if has_minus else days) * _SECONDS_PER_DAY
    try:
        elapsed = timedelta(seconds=round(seconds, _count_second_decimals(fields)))
        moment = (datetime(1904, 1, 1) if from_1904 else epoch) + elapsed
    except OverflowError:
        return ""
    texts = (_format_date_field(fields, index, moment, elapsed) for index in range(len(fields)))
    result = "".join(
        next(texts) if _DATE_FIELD.fullmatch(token) else text for token, text in tokens
    )
    return f"-{result}" if has_minus else result


def _count_second_decimals(fields: list[str]) -> int:
    return max(len(field.partition(".")[2]) for field in fields)


def _format_date_field(fields: list[str], index: int, moment: datetime, elapsed: timedelta) -> str:
    field, _, zeros = fields[index].partition(".")
    if field.startswith("["):
        return str(int(elapsed.total_seconds()) // _SECONDS_IN[field[1]]).zfill(len(field) - 2)
    if "/" in field:
        return field.upper().split("/")[moment.hour >= 12]
    if field[0] == "y":
        return str(moment.year) if len(field) > 2 else f"{moment.year % 100:02}"
    if field[0] == "n":  # LibreOffice's weekday.
        field = f"d{'d' * len(field)}"
    if len(field) > 2 and field[0] in "md":
        month, weekday = _MONTHS.split()[moment.month - 1], _WEEKDAYS.split()[moment.weekday()]
        name = month if field[0] == "m" else weekday
        return name[: {"mmm": 3, "ddd": 3, "mmmmm": 1}.get(field)]
    number = {"d": moment.day, "m": moment.month, "h": moment.hour, "s": moment.second}[field[0]]
    if field[0] == "m" and _is_minutes(fields, index):
        number = moment.minute
    elif field[0] == "h" and ("am/pm" in fields or "a/p" in fields):
        number = number % 12 or 12
    fraction = f".{moment.microsecond:06}"[: len(zeros) + 1] if zeros else ""
    return str(number).zfill(min(len(field), 2)) + fraction


def _is_minutes(fields: list[str], index: int) -> bool:
    """Return whether an `m` field means minutes, as it does after hours or before seconds."""
    before, after = fields[index - 1] if index else "", "".join(fields[index + 1 : index + 2])
    return before.lstrip("[").startswith("h") or after.lstrip("[").startswith("s")
