"""Tell a real change to a page from noise, such as a session id, a random id or a page's age."""

import re
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from operator import eq
from time import sleep

from pulpie_cli.text.fences import spans_outside_fences

_TOKEN = re.compile(r"""[^\s()\[\]<>"'?&=#/|]++|.""")
_CLOCK_TIME = re.compile(r"\d:\d\d:\d\d|\b1\d{9}\b")
# Two requests within one second would show the same time.
_CLOCK_TICK_SECONDS = 1.0

_DATE_PART = re.compile(
    r"[\s/]|[\d:,.+-]+[TZ]?[\d:.+Z-]*|([AP]M|UTC|GMT|Mon|Tue|Wed|Thu|Fri|Sat|Sun"
    r"|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*[,.]?"
)

# An age changes too slowly for a second request to show it, so it is known by its wording.
_UNIT = (
    r"(?:se[ckg][a-z]*|min[a-zû]*|h(?:our|eure|ora|r)s?|or[ae]|uur|godzin\w*|stunden?|days?|tag(?:en)?"
    r"|jours?|d[ií]as?|giorn[oi]|dag(?:en)?|dni|weeks?|weken|wochen?|sema(?:ine|na)s?|settiman[ae]"
    r"|months?|monat(?:en)?|mois|m[eê]s(?:es|[ei])?|maand(?:en)?|years?|jahr(?:en)?|an(?:s|n[oi]|os?)?"
    r"|años?|jaar|(?:секунд|минут|час|д[ен]|недел|месяц|год|лет)\w*|[smhdwy]|mo)"
)
_SPAN = rf"(?:\d+ ?|(?:an?|one|few|eine[mr]|une?|un[ao]|uma?) ){_UNIT}\b"
_SPANS = rf"{_SPAN}(?:,? (?:and )?{_SPAN})?"
_AGE = re.compile(
    rf"\b(?:(?:about|over|almost|less than|a) )*{_SPANS} (?:ago|fa|geleden|temu|назад|atrás)\b"
    rf"|\b(?:vor|il y a|hace|há) {_SPANS}"
    r"|\d+ ?(?:秒|分钟|分鐘|分|小时|小時|時間|天|日|周|週間|个月|か月|年|분|시간|일) ?[前전]"
    r"|\b(?:just now|today|yesterday|last (?:week|month|year))\b",
    re.IGNORECASE,
)
# An age counts only in a stamp: by itself, or beside one of these near the start of a sentence.
_STAMP_WORD = re.compile(
    r"\A\W*(?:\w+\W+){0,2}(?:updat|edited|modifi|post|publi|creat|generated|built|asked|answered"
    r"|commented|aktualisiert|geändert|bearbeitet|veröffentlicht|mis à jour|actualiza|atualiza"
    r"|aggiorna|bijgewerkt|zaktualizowano|обновл|измен|опублик)"
    r"|last (?:updat|edited|modified|changed)|更新|编辑|編集|发布|投稿|수정|업데이트",
    re.IGNORECASE,
)
_MAX_STAMP_CHARS = 100
_MAX_CHARS_AFTER_AGE = 30  # Enough for an author's name.
# A stamp, or a rotating tip or quote, is short.
_MAX_LINE_CHARS = 400
_SENTENCE = re.compile(r"[^.!?。|]+")
_LINK_DESTINATION = re.compile(r"\]\([^)\s]*+\)")
_IMAGE_VERSION = re.compile(
    r"(\.(?:png|jpe?g|gif|svg|webp|avif)\?(?:(?:v|t|ts|ver|cb|_)=)?)[\w.-]++(?=\))", re.IGNORECASE
)


def differs_only_in_noise(
    saved: str, fetched: str, fetch_again: Callable[[], str | None], *, trusts_wording: bool = True
) -> bool:
    """Tell whether `fetched` says the same as the `saved` Markdown.

    Whatever differs between two requests made just now is noise. `fetch_again` makes the second,
    and is called only if noise could explain the difference. If it `trusts_wording`, a page's age
    and the version in an image's URL are noise too.
    """
    if saved.count("\n") != fetched.count("\n"):
        return False
    split = _comparable_lines if trusts_wording else partial(str.split, sep="\n")
    old, new = split(saved), split(fetched)
    changed = [number for number, line in enumerate(new) if line != old[number]]
    if not changed:
        return True
    if any(old[number].count(".md") != new[number].count(".md") for number in changed):
        return False  # A link has become relative or absolute, as a page has come or gone.
    if all(_CLOCK_TIME.search(old[number]) for number in changed):
        sleep(_CLOCK_TICK_SECONDS)
    again = split(fetch_again() or "")
    return len(again) == len(new) and all(
        _is_noise(old[number], new[number], again[number]) for number in changed
    )


def _is_noise(old: str, new: str, again: str) -> bool:
    """Tell whether a line differs from the `old` one only where it differs between requests."""
    if new == again:
        return False
    old_tokens, tokens, other_tokens = (_TOKEN.findall(line) for line in (old, new, again))
    if len(old_tokens) == len(tokens) == len(other_tokens):
        noisy = {at for at, token in enumerate(tokens) if token != other_tokens[at]}
        for clock in [at for at in noisy if _CLOCK_TIME.search(tokens[at])]:
            noisy.update(_date_around(clock, tokens))
        if all(token == old_tokens[at] or at in noisy for at, token in enumerate(tokens)):
            return True
    # Where the noise varies in length, the old line must have what stands before and after it.
    start = _count_equal(tokens, other_tokens)
    end = _count_equal(tokens[start:][::-1], other_tokens[start:][::-1])
    middle = tokens[start : len(tokens) - end]
    is_all_noise = 2 * sum(token not in other_tokens for token in middle) >= len(
        "".join(middle).split()
    )
    has_same_ends = old.startswith("".join(tokens[:start])) and old.endswith(
        "".join(tokens[len(tokens) - end :])
    )
    return max(len(old), len(new)) <= _MAX_LINE_CHARS and is_all_noise and has_same_ends


def _count_equal(tokens: list[str], others: list[str]) -> int:
    """Count the tokens at the start that are the same in both lists."""
    return sum(takewhile(bool, map(eq, tokens, others)))


def _date_around(clock: int, tokens: list[str]) -> range:
    """Return the positions of a running clock and the date beside it, which is noise too."""
    start = end = clock
    while start > 0 and _DATE_PART.fullmatch(tokens[start - 1]):
        start -= 1
    while end + 1 < len(tokens) and _DATE_PART.fullmatch(tokens[end + 1]):
        end += 1
    return range(start, end + 1)


def _comparable_lines(markdown: str) -> list[str]:
    """Split Markdown into lines, with ages and the versions of images masked outside code."""
    pieces, done = [], 0
    for start, end in spans_outside_fences(markdown):
        lines = _IMAGE_VERSION.sub(r"\1", markdown[start:end]).split("\n")
        pieces += [markdown[done:start], "\n".join(map(_mask_ages, lines))]
        done = end
    return "".join(pieces).split("\n")


def _mask_ages(line: str) -> str:
    if len(line) > _MAX_LINE_CHARS or not _AGE.search(line):
        return line
    return _SENTENCE.sub(lambda sentence: _mask_stamp(sentence[0]), line)


def _mask_stamp(sentence: str) -> str:
    """Mask the age in "Updated 5 minutes ago", but not one that the text talks about."""
    text = _LINK_DESTINATION.sub("]", sentence)
    if not (age := _AGE.search(text)) or "`" in text or len(text) > _MAX_STAMP_CHARS:
        return sentence
    before, after = text[: age.start()], text[age.end() :]
    is_alone = not any(map(str.isalnum, before + after))
    is_stamp = _STAMP_WORD.search(text) and (len(after) <= _MAX_CHARS_AFTER_AGE)
    return _AGE.sub("\0", sentence) if is_alone or is_stamp else sentence
