"""Find a date in text, in the formats that pages use."""

import re
from datetime import UTC, date, datetime

# English, German, French, Spanish, Italian, Portuguese, Dutch, Swedish, Polish and Russian.
_MONTH_NAMES = (
    "january jan januar janvier janv enero ene gennaio gen janeiro januari stycznia января",
    "february feb februar février févr febrero febbraio fevereiro fev februari lutego февраля",
    "march mar märz mars marzo março maart marca марта",
    "april apr avril avr abril abr aprile kwietnia апреля",
    "may mai mayo maggio maio mei maj maja мая",
    "june jun juni juin junio giugno junho czerwca июня",
    "july jul juli juillet juil julio luglio julho lipca июля",
    "august aug août agosto ago augustus augusti sierpnia августа",
    "september sep sept septembre septiembre settembre setembro września сентября",
    "october oct oktober okt octobre octubre ottobre outubro października октября",
    "november nov novembre noviembre novembro listopada ноября",
    "december dec dezember dez décembre déc diciembre dic dicembre dezembro grudnia декабря",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_MONTH_NAME = r"(?P<month>[^\W\d]{3,12})\.?"
_HAS_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE_PATTERNS = (
    re.compile(rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)"),
    re.compile(rf"\b{_MONTH_NAME} {_DAY} ?[, ] ?{_YEAR}(?!\d)"),
    re.compile(rf"{_DAY}[ -](?:de |of )?{_MONTH_NAME},?[ -](?:de )?{_YEAR}(?!\d)"),
    re.compile(rf"(?<![\d.])(?P<day>\d\d?)(?P<sep>[-/.])(?P<month>\d\d?)(?P=sep){_YEAR}(?!\d)"),
    re.compile(rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:t|$)"),
)
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
_MIN_YEAR = 1971  # An unset date is often written as the start of 1970.
_MONTHS_IN_YEAR = 12


def find_date(text: str, *, month_first: bool = False) -> str:
    """Return the first date in `text` as YYYY-MM-DD, in its own time zone, or "" if it has none.

    With `month_first`, 03/04/2020 is in March.
    """
    if timestamp := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(timestamp[1]), UTC).date().isoformat()
    if not _HAS_YEAR.search(text):
        return ""
    text = text.lower()
    matches = [match for pattern in _DATE_PATTERNS for match in pattern.finditer(text)]
    matches.sort(key=re.Match.start)
    return next(filter(None, (_to_iso_date(match, month_first) for match in matches)), "")


def _to_iso_date(match: re.Match[str], month_first: bool) -> str:
    year, day = int(match["year"]), int(match["day"])
    month = int(match["month"]) if match["month"].isdecimal() else _MONTHS.get(match["month"], 0)
    if separator := match.groupdict().get("sep"):
        is_american = month_first and separator != "." and day <= _MONTHS_IN_YEAR
        if is_american or month > _MONTHS_IN_YEAR:
            month, day = day, month
    try:
        return date(year, month, day).isoformat() if year >= _MIN_YEAR else ""
    except ValueError:
        return ""
