"""A date, a time or a duration as its cell shows it. The file holds a count of days."""

import re
from datetime import datetime, timedelta

DATE_FIELD = re.compile(r"am/pm|a/p|\[(?:h+|m+|s+)\]|y+|m+|d+|h+|s+(?:\.0{1,3})?|n{2,4}", re.I)

_DAY = 86_400
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
# Excel counts a 29 February 1900, which never was.
_FIRST_TRUE_DAY = 61
# In English whatever the machine's locale, so that output does not depend on it.
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def date_shown(days: float, tokens: list[tuple[str, str]], *, from_1904: bool) -> str:
    """`tokens` are a format's, each with its text as a literal. Nothing if out of range."""
    fields = [token.lower() for token, _ in tokens if DATE_FIELD.fullmatch(token)]
    has_minus = days < 0 and not any(field[0] in "yd" for field in fields)
    epoch = datetime(1899, 12, 31 if 0 <= days < _FIRST_TRUE_DAY else 30)
    try:
        elapsed = timedelta(seconds=round((-days if has_minus else days) * _DAY, _decimals(fields)))
        moment = (datetime(1904, 1, 1) if from_1904 else epoch) + elapsed
    except OverflowError:
        return ""
    texts = (_field(fields, index, moment, elapsed) for index in range(len(fields)))
    written = "".join(next(texts) if DATE_FIELD.fullmatch(each) else text for each, text in tokens)
    return f"-{written}" if has_minus else written


def _decimals(fields: list[str]) -> int:
    return max(len(field.partition(".")[2]) for field in fields)


def _field(fields: list[str], index: int, moment: datetime, elapsed: timedelta) -> str:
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
        is_month = field[0] == "m"
        name = (
            _MONTHS.split()[moment.month - 1] if is_month else _WEEKDAYS.split()[moment.weekday()]
        )
        return name[: {"mmm": 3, "ddd": 3, "mmmmm": 1}.get(field)]
    number = {"d": moment.day, "m": moment.month, "h": moment.hour, "s": moment.second}[field[0]]
    if field[0] == "m" and _is_minutes(fields, index):
        number = moment.minute
    elif field[0] == "h" and ("am/pm" in fields or "a/p" in fields):
        number = number % 12 or 12
    fraction = f".{moment.microsecond:06}"[: len(zeros) + 1] if zeros else ""
    return str(number).zfill(min(len(field), 2)) + fraction


def _is_minutes(fields: list[str], index: int) -> bool:
    """`m` is minutes after hours or before seconds, and else months."""
    before, after = fields[index - 1] if index else "", "".join(fields[index + 1 : index + 2])
    return before.lstrip("[").startswith("h") or after.lstrip("[").startswith("s")
