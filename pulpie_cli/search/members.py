"""Find a member that has no heading under its class: in the declaration, or in a base."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pulpie_cli.search.definitions import Definition, Fit, NameFinder, defined_names, find_mentions
from pulpie_cli.search.identifiers import name_parts
from pulpie_cli.search.index.reader import IndexedPassage
from pulpie_cli.search.snippets import strip_link_targets

# Each class costs two searches, and few hierarchies are larger.
_MAX_CLASSES = 10
_MAX_CLASSES_OF_ONE_NAME = 3
_MAX_POSSIBLE_BASES = 3
_BASES_WITHOUT_MEMBERS = ("object", "ABC", "Generic", "Protocol")

_NAME = r"[A-Za-z_$][\w$]*+(?:\.[A-Za-z_$][\w$]*+)*+"
_MARKED_NAME = re.compile(rf"[`{{<]({_NAME})[`}}>]")
# What docs generators and authors write. A sentence that ends in a colon goes on in a list.
_STATED_BASES = re.compile(
    r"(?:\b(?:[Ss]ubclass of|[Ii]nherits|[Dd]erive[ds] from|Extends|Bases|has the members of)\b"
    r"(?:[^\n.]|\.\w|\n(?!\n|- )){0,400}+(?:(?<=:)\n(?:\n- .*)++)?"
    r"|\b[Aa]n? `[^`\n]++` subclass\b)"
)
_OPENING_CODE = re.compile(r"(?:[^\n]*+\n\n){0,2}```.*?```", re.DOTALL)
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*+>|\[[^\[\]]*+\]")
_MAX_TYPE_DEPTH = 4


class MemberLookup(NamedTuple):
    """What a class and its bases have of a member."""

    definitions: Sequence[Definition] = ()
    is_inherited: bool = False
    possible_bases: Sequence[str] = ()
    """If none has it, the classes from which it may still be inherited."""


def find_member(finder: NameFinder, name: str, known: Sequence[Definition]) -> MemberLookup:
    """Look for the member of a name `Class.member` in that class, then in its nearest bases.

    A class that has one of the `known` definitions is passed over.
    """
    *owners, member = name_parts(name)
    defining = {each.name.rpartition(".")[0] for each in known}
    named = _best(finder.define(".".join(owners)))[:_MAX_CLASSES_OF_ONE_NAME]
    named = [each for each in named if each.name not in defining]
    if declared := _find_declared(finder, named, member):
        return MemberLookup(declared)
    classes, seen, undocumented = deque(named), set[str](), []
    while classes:
        derived = classes.popleft()
        for base in _stated_bases(derived):
            if base in seen or base in _BASES_WITHOUT_MEMBERS or len(seen) == _MAX_CLASSES:
                continue
            seen.add(base)
            described = _define_near(finder, base, derived, base)[:1]
            inherited = _define_near(finder, f"{base}.{member}", derived, base)
            if inherited := inherited or _find_declared(finder, described, member):
                return MemberLookup(inherited, is_inherited=True)
            classes += described
            undocumented += [] if described or base == owners[-1] else [base]
    possible = undocumented if seen or known else _find_siblings(finder, named, member)
    return MemberLookup(possible_bases=possible[:_MAX_POSSIBLE_BASES])


def _find_declared(finder: NameFinder, classes: list[Definition], member: str) -> list[Definition]:
    """Find a member in the section of its class: in full, or as a line of its declaration."""
    line = re.compile(rf"^ +(?:[a-z]+ )*{re.escape(member)}(?:\??[(<:]| = )", re.MULTILINE)
    found = []
    for owner in classes:
        name, section = f"{owner.name}.{member}", owner.result.passage
        for result in finder.search(".".join(name_parts(name)[-2:])):
            passage = result.passage
            if (passage.location[:2], passage.heading) != (section.location[:2], section.heading):
                continue
            if line.search(_declaration(passage)) or find_mentions(name, [result]):
                found.append(owner._replace(name=name, result=result))
    return found


def _declaration(passage: IndexedPassage) -> str:
    """Return the code that a passage opens with. Later code is an example."""
    opening = _OPENING_CODE.match(passage.text)
    return opening[0] if opening else ""


def _find_siblings(finder: NameFinder, classes: list[Definition], member: str) -> list[str]:
    """Return the classes of the same package that have a member, for docs that name no bases."""
    packages = {name_parts(each.name)[0] for each in classes if _is_class(name_parts(each.name))}
    results = (
        each for package in sorted(packages) for each in finder.search(f"{package}.{member}")
    )
    defined = (name_parts(each) for _, passage in results for each in defined_names(passage))
    owners = (parts[:-1] for parts in defined if parts[-1] == member and parts[0] in packages)
    return list(dict.fromkeys(".".join(owner) for owner in owners if _is_class(owner)))


def _is_class(parts: list[str]) -> bool:
    return len(parts) > 1 and parts[-1][:1].isupper()


def _best(definitions: list[Definition]) -> list[Definition]:
    """Drop the other spellings of a name, if the pages have it as it is written."""
    return [each for each in definitions if each.fit > Fit.RESPELLED] or definitions


def _define_near(finder: NameFinder, name: str, derived: Definition, base: str) -> list[Definition]:
    """Return the definitions of a name. A base without its package is in the same manual."""

    def is_near(found: Definition) -> bool:
        if f"{found.name}.".startswith(f"{derived.name}."):  # A class may have its base's name.
            return False
        is_in_manual = _manual_of(found.result.passage) == _manual_of(derived.result.passage)
        return is_in_manual or ("." in base and found.name == name)

    return [each for each in _best(finder.define(name)) if each.fit > Fit.ALIASED and is_near(each)]


def _manual_of(passage: IndexedPassage) -> tuple[object, str]:
    return passage.folder, passage.source.replace("://", ":").partition("/")[0]


def _stated_bases(definition: Definition) -> Iterator[str]:
    """Yield the bases in a class's declaration, then those in its description."""
    text = strip_link_targets(definition.result.passage.text)
    code = text.replace("=>", "")
    for _ in range(_MAX_TYPE_DEPTH):
        code = _TYPE_ARGUMENTS.sub("", code)
    own_name = re.escape(name_parts(definition.name)[-1])
    declaration = rf"\b(?:class|interface) {own_name}(?:\(([^()]*)\):|\s+extends ([^{{`]*))"
    for match in re.finditer(declaration, code):
        listed = (each.strip() for each in (match[1] or match[2] or "").split(","))
        yield from (name[0] for each in listed if (name := re.match(rf"{_NAME}(?!=)", each)))
    for statement in _STATED_BASES.findall(text):
        yield from _MARKED_NAME.findall(statement)
