"""Finding a day in text, as pages write it."""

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
_NAME = r"(?P<month>[^\W\d]{3,12})\.?"
_HAS_YEAR = re.compile(r"(?:19|20)\d\d")
_FORMS = (
    re.compile(rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)"),
    re.compile(rf"\b{_NAME} {_DAY} ?[, ] ?{_YEAR}(?!\d)"),
    re.compile(rf"{_DAY}[ -](?:de |of )?{_NAME},?[ -](?:de )?{_YEAR}(?!\d)"),
    re.compile(rf"(?<![\d.])(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}(?!\d)"),
    re.compile(rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:t|$)"),
)
_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3})?")
_FIRST_YEAR = 1971  # An unset date is often written as the start of 1970.
_MONTHS_IN_YEAR = 12


def find_date(text: str, *, month_first: bool = False) -> str:
    """The first day in the text, as YYYY-MM-DD, or nothing. The page's time zone is kept.

    With `month_first`, 03/04/2020 is in March.
    """
    if stamp := _TIMESTAMP.fullmatch(text):
        return datetime.fromtimestamp(int(stamp[1]), UTC).date().isoformat()
    if not _HAS_YEAR.search(text):
        return ""
    text = text.lower()
    matches = sorted((m for form in _FORMS for m in form.finditer(text)), key=re.Match.start)
    return next(filter(None, (_day(match, month_first) for match in matches)), "")


def _day(match: re.Match[str], month_first: bool) -> str:
    year, day = int(match["year"]), int(match["day"])
    month = int(match["month"]) if match["month"].isdecimal() else _MONTHS.get(match["month"], 0)
    if mark := match.groupdict().get("mark"):
        is_american = month_first and mark != "." and day <= _MONTHS_IN_YEAR
        if is_american or month > _MONTHS_IN_YEAR:
            month, day = day, month
    try:
        return date(year, month, day).isoformat() if year >= _FIRST_YEAR else ""
    except ValueError:
        return ""
