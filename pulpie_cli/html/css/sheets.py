"""Parse a style sheet into rules, and mark those that do not always apply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pulpie_cli.html.css.values import COMMENT, UNKNOWN, Declarations, parse_declarations

_TEXT_AND_BRACE = re.compile(r"""((?:[^{}"']++|"[^"\n]*+"|'[^'\n]*+'|["'])*+)([{}]|\Z)""")
_ALWAYS = re.compile(r"@layer\b.*|(?:@media\s+)?(?:only\s+)?(?:screen|all)\b[\s,a-z]*|", re.DOTALL)
_NEVER = re.compile(r"(?:@media\s+)?(?:only\s+)?print\s*|@(?:[\w-]*keyframes|font-face|page)\b.*")

_BRACKETED = r"\\.|\((?:[^()]++|\([^()]*+\))*+\)|\[[^\[\]]*+\]"
_SELECTOR = re.compile(rf"(?:{_BRACKETED}|[^,])++")
_STEP = re.compile(rf"([>+~]?)\s*+((?:{_BRACKETED}|[^\s>+~])++)")
_NAME = re.compile(r"[.#](?:[\w-]|\\.)+")
_ARGUMENTS = re.compile(r"\([^()]*+\)|\[[^\[\]]*+\]")
_TAG = re.compile(r"[\w-]*")
_TAGS_AND_CLASSES = re.compile(r"([.#:\[]|(?<![^\s>+~]))[\w\\-]")
_PSEUDO_ELEMENT = re.compile(r"::|:(?:before|after|first-l)")
# Pseudo-classes depend on the reader, or can take quadratic time to match, as `~` can.
_CONDITIONAL = re.compile(r"(?<!\\):(?!root|(?:first|last|only)-child)|~(?!=)|&")


@dataclass(frozen=True, slots=True)
class Rule:
    """One selector of a style sheet, with its declarations."""

    selector: str
    declarations: Declarations
    is_conditional: bool
    """Whether it depends on the screen or on what the reader does."""

    @property
    def steps(self) -> list[tuple[str, str]]:
        """Each compound selector, after its combinator. That of a descendant is empty."""
        return _STEP.findall(self.selector)

    @property
    def keys(self) -> list[str]:
        """The `.class` and `#id` names of the elements that it styles, else their tag, else ""."""
        subject = _ARGUMENTS.sub("", self.steps[-1][1])
        return find_names(subject) or _TAG.findall(subject.lower())[:1]

    @property
    def specificity(self) -> tuple[int, int, int]:
        kinds = _TAGS_AND_CLASSES.findall(self.selector)
        ids, tags = kinds.count("#"), kinds.count("")
        return ids, len(kinds) - ids - tags, tags


def find_names(selector: str) -> list[str]:
    """Return each `.class` and `#id` in a selector."""
    return [name.replace("\\", "") for name in _NAME.findall(selector)]


def parse_sheet(sheet: str, media: str) -> Iterator[Rule]:
    """Yield the rules that bear on what a screen shows, in order."""
    # For each open block: the selectors it styles, and whether it applies always, never or maybe.
    blocks = [("", _applies(media))]
    for text, brace in _TEXT_AND_BRACE.findall(COMMENT.sub("", sheet).replace("<!--", "")):
        selectors, applies = blocks[-1]
        declarations, _, prelude = text.rpartition(";") if brace == "{" else (text, "", "")
        if selectors and applies is not False and declarations:
            yield from _split_rule(selectors, parse_declarations(declarations), not applies)
        if brace != "{":
            del blocks[max(len(blocks) - 1, 1) :]
        elif (prelude := prelude.strip()).startswith("@"):
            blocks.append((selectors, _both(applies, _applies(prelude))))
        elif selectors:  # A nested rule is not resolved, but it may undo another.
            blocks.append((selectors if "&" in prelude else prelude, _both(applies, None)))
        else:
            blocks.append((prelude, applies))


def _applies(condition: str) -> bool | None:
    """Return whether an at-rule or `media` attribute holds on screens, or None if on some."""
    condition = condition.lower()
    return True if _ALWAYS.fullmatch(condition) else False if _NEVER.fullmatch(condition) else None


def _both(outer: bool | None, inner: bool | None) -> bool | None:
    return False if False in (outer, inner) else outer and inner


def _split_rule(selectors: str, declarations: Declarations, is_conditional: bool) -> Iterator[Rule]:
    if not any(declarations):
        return
    for selector in map(str.strip, _SELECTOR.findall(selectors)):
        if not _STEP.search(selector):
            continue
        if not _PSEUDO_ELEMENT.search(selector):
            yield Rule(
                selector, declarations, is_conditional or bool(_CONDITIONAL.search(selector))
            )
        elif any(name.startswith("background") for style in declarations for name in style):
            # It may be drawn behind the element's text.
            yield Rule(selector, Declarations({}, {"background-image": UNKNOWN}), True)
