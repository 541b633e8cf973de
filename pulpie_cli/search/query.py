"""What a search asks for. Any text is a valid query."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise

from pulpie_cli.search.terms import UNSPACED, WORD, fold, forms, qualified, symbols, whole_term

# What search knows of English: the words that say little, and those that stand for each other.

_STOP = """
    a about an and any are as at be been being but by can could d did didn do does doesn don for
    from had has have how i if in into is isn it its just ll m me my of on or our out re s should
    so some t than that the their them then there these they this those though to too up us ve
    want was way we were what when where which who why will with won would you your
"""
STOP_WORDS = frozenset(_STOP.split())

# Everyday words and the words that manuals use for the same thing, a group a line.
_ALIKE = """
    folder directory dir
    subfolder subdirectory recursive
    delete remove drop erase
    kill terminate cancel abort stop
    pause sleep suspend wait
    start launch spawn begin
    run execute invoke
    exit quit terminate
    create make generate
    change modify alter update
    add append insert
    merge combine join concatenate
    convert turn cast transform
    copy clone duplicate
    save store persist
    load read import
    print display show output
    find search locate
    check test verify determine
    allow permit enable
    prevent avoid disallow
    disable suppress silence ignore
    undo rollback revert
    replace substitute
    strip trim remove
    sort order
    raise increase
    reduce decrease shrink smaller
    limit maximum max restrict
    minimum min
    fast faster quick speed performance
    slow performance
    big large huge
    error exception failure
    argument parameter
    setting option parameter
    config configuration
    permission privilege access
    login authentication auth
    machine host computer
    dict dictionary mapping
    string str text
    integer int
    boolean bool
    regex regexp
    database db
    environment env
    id identifier
    temp temporary
    async asynchronous
    concurrent parallel simultaneous
    image picture photo
    url link address
    fallback default
    difference compare versus
"""


def alike(term: str) -> list[str]:
    """The terms that may stand for a term."""
    return list(
        dict.fromkeys(e for group in _groups() if term in group for e in group if e != term)
    )


@cache
def _groups() -> list[list[str]]:
    return [list(map(whole_term, line.split())) for line in _ALIKE.splitlines()]


_QUOTED = re.compile(r'(?<!\S)["“]([^"“”]+)["”](?!\w)')
_VERSION = re.compile(r"\d\.\d")
_PART_WEIGHT = 0.4
# Words past this many are ignored, which bounds the time that a pasted page takes.
_MOST_WORDS = 48


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    weights: dict[str, float]
    """Each term that counts, and how much. Two characters of CJK make one term."""
    stand_ins: dict[str, list[str]]
    """The terms that may take a term's place, for less."""
    words: tuple[tuple[str, ...], ...]
    """For each word that a full match needs, the terms of which any will do."""
    spellings: tuple[str, ...]
    """The symbols that a full match needs too, since C is not `c++`."""
    pairs: tuple[tuple[str, str], ...]
    """Neighbouring terms, stop words included."""
    phrases: tuple[str, ...]
    """Runs of terms that were quoted, and so must be there."""

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(chain(self.weights, *self.stand_ins.values())))

    @property
    def names_version(self) -> bool:
        return bool(_VERSION.search(self.text))


def parse(text: str) -> Query:
    folded = fold(" ".join(text.split()[:_MOST_WORDS]))
    written = WORD.findall(folded)[:_MOST_WORDS]
    marks = (symbols(_as_code(folded)) + qualified(folded))[:_MOST_WORDS]
    weights = dict.fromkeys(marks, 1.0)
    words = []
    for word in _telling(written, folded):
        parts, whole = forms(word) if " " not in word else (word, "")
        words.append((whole, parts) if whole else (parts,))
        weights[whole or parts] = 1.0
        for part in parts.split() if whole else ():
            weights.setdefault(part, _PART_WEIGHT)
    quoted = _QUOTED.findall(folded)
    runs = filter(None, (_run(WORD.findall(each)) for each in quoted))
    return Query(
        text=text,
        weights=weights,
        stand_ins={term: alike(term) for term in weights if weights[term] == 1 and len(words) > 1},
        words=tuple(words) or tuple((mark,) for mark in marks),
        spellings=_spellings(folded),
        pairs=tuple(dict.fromkeys(_pair(*each) for each in pairwise(written))),
        phrases=(*runs, *_spellings(" ".join(quoted))),
    )


def _as_code(text: str) -> str:
    return " ".join(f"`{chunk}`" for chunk in text.split())


def _spellings(text: str) -> tuple[str, ...]:
    """The symbols, less any lone mark, which may be only punctuation."""
    return tuple(each for each in symbols(_as_code(text)) if len(each) > 1)


def _pair(first: str, second: str) -> tuple[str, str]:
    return forms(first)[0].rpartition(" ")[2], forms(second)[0].partition(" ")[0]


def _run(words: list[str]) -> str:
    return " ".join(forms(word)[0] for word in words)


def _telling(written: list[str], text: str) -> list[str]:
    """The words less the stop words, with each run of CJK as its overlapping pairs."""
    pairs = [f"{a} {b}" for a, b in pairwise(written) if _is_unspaced(a, b, text)]
    paired = set(" ".join(pairs).split())
    words = [word for word in written if word not in paired]
    telling = pairs + [word for word in words if not _is_stop_word(word, text)]
    return telling or words


def _is_unspaced(first: str, second: str, text: str) -> bool:
    return bool(UNSPACED.match(first) and UNSPACED.match(second)) and first + second in text


def _is_stop_word(word: str, text: str) -> bool:
    """Not when it is written as code: the ON of `DISTINCT ON`, the re of `re.sub`."""
    if word.lower() not in STOP_WORDS or (len(word) > 1 and word.isupper()):
        return False
    return not re.search(rf"\b{word}[.(]\w|\w\.{word}\b|\b{word}\(|`{word}`", text)
