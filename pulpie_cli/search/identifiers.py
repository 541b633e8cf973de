"""Recognize the names of an API: in a query, in a heading, and in the text of a page."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from pulpie_cli.text.layout import PATH_SEPARATOR

_PART = r"[A-Za-z_$][\w$]*+"
_SEPARATOR = r"(?:\.|::?|#|->)"
_FLAG = r"--[A-Za-z][\w-]*+"
_NAME = re.compile(rf"(?<![\w$-])(?:{_FLAG}|{_PART}(?:{_SEPARATOR}{_PART})*+)", re.ASCII)
_MARK_OF_CODE = re.compile(
    rf"^--|_|{_SEPARATOR}|[a-z\d][A-Z][a-z]|^[a-z]{{2,}}[A-Z]|[A-Z]{{2}}[a-z]{{2}}"
)
_MAX_NAME_CHARS = 120

# "8.14. ", "Class: " and "Static method: ".
_HEADING_LABEL = re.compile(r"(?:(?:[A-Z]|\d+)(?:\.\d+)*\.? )?(?:[A-Z][a-z]+(?: [a-z]+)?: )?")
_END_OF_NAME = re.compile(r"[(<\[=]|\??: | [—–-] ")
# As many as `static async function` has.
_MAX_MODIFIERS = 3
_SIGNATURE = re.compile(r"(?<=[\w>\]])\((?!\)).*|(?<=[a-z]\w): \S*[\[.|].*| = .*")
_MAX_WHOLE_HEADING_CHARS = 32

# With less in common than this, two names are seldom meant for each other.
_MIN_SIMILARITY = 0.6
# Beside a close name, far ones are noise.
_MAX_SIMILARITY_GAP = 0.15
# Enough for `fs.closeSync` to be nearer to `fs.globSync` than `os.O_SYNC` is.
_SAME_OWNER_BONUS = 0.12
_MAX_NEAREST_NAMES = 5


def parse_identifier(query: str) -> str | None:
    """Return the name that a query consists of, if it is spelled as code and not as a word.

    One that ends in a single `_` is only the start of a name.
    """
    written = query.strip().strip("`")
    name = re.sub(r"\([^()]*\)$", "", written.removeprefix("@"))
    if len(name) > _MAX_NAME_CHARS or not _NAME.fullmatch(name) or re.search(r"(?<!_)_$", name):
        return None
    return name if written.endswith("()") or _MARK_OF_CODE.search(name) else None


def find_identifiers(text: str) -> Iterator[str]:
    """Yield each name in plain text that is spelled as code."""
    return (name for name in _NAME.findall(text) if _MARK_OF_CODE.search(name))


def name_parts(name: str) -> list[str]:
    """Split a qualified name."""
    return re.split(_SEPARATOR, name)


def normalize_name(name: str) -> list[str]:
    """Return the parts of a qualified name, without what differs between styles of spelling."""
    parts = name_parts(name.casefold())
    return [part if part[:1] in "_-" else part.replace("_", "") for part in parts]


def mention_pattern(name: str) -> re.Pattern[str]:
    """Return a pattern for the whole name in any style: `readOnly` matches `read_only`."""
    parts = ("_?".join(map(re.escape, part)) for part in normalize_name(name))
    edge = r"[\w-]" if name.startswith("-") else r"\w"
    return re.compile(rf"(?<!{edge}){_SEPARATOR.join(parts)}(?!{edge})", re.IGNORECASE | re.ASCII)


def names_in_heading(heading: str) -> list[str]:
    """Return the names that a heading defines: `fs.rm` for `fs.rm(path)`, or each of its flags."""
    text = _HEADING_LABEL.sub("", heading, count=1)
    if text.startswith("-"):
        return re.findall(r"(?<!\S)--?\w[\w-]*", text)
    declaration = _END_OF_NAME.split(text, maxsplit=1)[0]
    *modifiers, last = declaration.split() or [""]
    is_call = text[len(declaration) :].startswith("(") and not declaration.endswith(" ")
    if len(modifiers) > _MAX_MODIFIERS or not (is_call or all(map(str.islower, modifiers))):
        return []
    name = last.strip("*&@.'\"")
    return [name] if _NAME.fullmatch(name) else []


def shorten_heading_path(path: str) -> str:
    """Leave the parameters and types out of the long signatures in a path of headings."""
    return PATH_SEPARATOR.join(map(shorten_heading, path.split(PATH_SEPARATOR)))


def shorten_heading(heading: str) -> str:
    """Return `f(…)` for a long signature, and any other heading as it is."""
    if len(heading) <= _MAX_WHOLE_HEADING_CHARS or not names_in_heading(heading):
        return heading
    return _SIGNATURE.sub(lambda rest: "(…)" if rest[0][0] == "(" else "", heading, count=1)


def nearest_names(name: str, names: Iterable[str]) -> list[str]:
    """Return the few of `names` that are most like `name`, by their last part above all."""
    wanted = normalize_name(name)
    whole, last = SequenceMatcher(b=".".join(wanted)), SequenceMatcher(b=wanted[-1])
    similarities: dict[str, float] = {}
    for other in dict.fromkeys(names):
        parts = normalize_name(other)
        whole.set_seq1(".".join(parts[-len(wanted) :]))
        last.set_seq1(parts[-1])
        # The quick ratios are upper bounds.
        if (whole.quick_ratio() + last.quick_ratio()) / 2 < _MIN_SIMILARITY:
            continue
        if (similarity := (whole.ratio() + last.ratio()) / 2) >= _MIN_SIMILARITY:
            has_same_owner = len(wanted) > 1 and parts[-2:-1] == wanted[-2:-1]
            similarities[other] = similarity + _SAME_OWNER_BONUS * has_same_owner
    cutoff = max(similarities.values(), default=0) - _MAX_SIMILARITY_GAP
    near = [other for other, similarity in similarities.items() if similarity >= cutoff]
    distinct: dict[tuple[str, ...], str] = {}
    for other in sorted(near, key=lambda other: -similarities[other]):
        parts = normalize_name(other)
        distinct.setdefault(tuple(parts[-max(2, len(wanted)) :]), other)
    return list(distinct.values())[:_MAX_NEAREST_NAMES]
