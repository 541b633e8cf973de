"""Write a listing whose changes are shown only by colour as a unified diff."""

import re
from collections.abc import Iterable

REMOVED, ADDED = "-", "+"

_NAMES = {
    REMOVED: "del|deleted|deletion|remove|removed|minus",
    ADDED: "ins|inserted|insertion|add|added|addition|plus",
}
# As in `diff remove`, `ec-line del`, `diff-add-line` and `blob-code-deletion`.
_CHANGE_CLASSES = {
    sign: re.compile(rf"(?<![a-z])(?:{names})(?![a-z])", re.IGNORECASE)
    for sign, names in _NAMES.items()
}
_LINE_OR_DIFF = re.compile("diff|line|blob-code|highlight", re.IGNORECASE)
_CHANGE_TAGS = {"del": REMOVED, "s": REMOVED, "strike": REMOVED, "ins": ADDED}
_WHOLE_CLASSES = {"del": REMOVED, "removed": REMOVED, "ins": ADDED, "added": ADDED}


def change_sign(tag: str | None, hints: str) -> str:
    """Return REMOVED or ADDED if an element's tag, classes or style mark it so, or else ""."""
    if tag in _CHANGE_TAGS:
        return _CHANGE_TAGS[tag]
    if "line-through" in hints:
        return REMOVED
    if tag in ("pre", "code") or not _LINE_OR_DIFF.search(hints):
        return _WHOLE_CLASSES.get(hints.strip(), "")
    return next((sign for sign, names in _CHANGE_CLASSES.items() if names.search(hints)), "")


def format_diff(pieces: Iterable[tuple[str, str]]) -> str | None:
    """Return a diff of code that is given as pieces of text, each with its sign or "".

    Return None if nothing is removed, or if the removed lines show their signs already.
    """
    lines: list[list[tuple[str, str]]] = [[]]
    for text, sign in pieces:
        first, *rest = text.split("\n")
        lines[-1].append((first, sign))
        lines += ([(part, sign)] for part in rest)
    while lines and not any(text for text, _ in lines[-1]):
        lines.pop()
    written: list[str] = []
    needs_signs = False
    for line in lines:
        signs = {sign for text, sign in line if text.strip()}
        old = "".join(text for text, sign in line if sign != ADDED)
        new = "".join(text for text, sign in line if sign != REMOVED)
        if signs <= {""}:
            written.append(f" {new}" if new.strip() else "")
            continue
        if old.strip():
            written.append(REMOVED + old)
        if new.strip():
            written.append(ADDED + new)
        needs_signs |= REMOVED in signs and (not old.startswith(REMOVED) or old.startswith("--"))
    return "\n".join(written) if needs_signs else None


def move_signs_to_info(diff: str) -> tuple[str, str]:
    """Return a diff without its signs, and their line numbers as `del={1} ins={2,3}`.

    That is how Expressive Code marks lines in a fence's info string.
    """
    lines = diff.lstrip("\n").split("\n")
    numbers = {
        name: ",".join(str(number) for number, line in enumerate(lines, 1) if line[:1] == sign)
        for name, sign in (("del", REMOVED), ("ins", ADDED))
    }
    info = " ".join(f"{name}={{{text}}}" for name, text in numbers.items() if text)
    return "\n".join(line[1:] for line in lines), info
