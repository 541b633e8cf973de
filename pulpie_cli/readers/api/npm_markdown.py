"""Write the declarations of one TypeScript or JavaScript name as Markdown."""

import re
import textwrap
from collections.abc import Iterator

from pulpie_cli.readers.api.jsdoc import is_hidden, jsdoc_to_markdown
from pulpie_cli.readers.api.npm_symbols import Declaration
from pulpie_cli.readers.api.pages import MAX_OVERLOADS, format_heading
from pulpie_cli.text.fences import fence_code

# A longer type is what the compiler inferred, or a generated table.
_MAX_DECLARATION_CHARS = 6000
_MAX_BLOCK_CHARS = 20_000
_PRIVATE_NAME = re.compile(r"_(?!default$)\w")


def render_declarations(
    name: str, declarations: list[Declaration], level: int, *, note: str = ""
) -> str:
    """Return a section with each declaration and its comment, then one for each member."""
    return "\n\n".join(filter(None, _render(name, declarations, level, note)))


def _render(name: str, declarations: list[Declaration], level: int, note: str) -> Iterator[str]:
    yield format_heading(name, level)
    yield note
    sections: dict[str, list[Declaration]] = {}
    for owner in declarations:
        for member in filter(is_public, owner.members):
            if member.name and (member.doc or _is_method(member, owner)):
                sections[member.name] = []
    for owner in declarations:
        for member in filter(is_public, owner.members):
            sections.get(member.name, []).append(member)
    yield from _render_overloads(declarations, sections)
    for member_name, members in sections.items():
        yield format_heading(f"{name}.{member_name}", level + 1)
        yield from _render_overloads(members, {})


def _is_method(member: Declaration, owner: Declaration) -> bool:
    return member.kind == "function" and owner.kind in ("class", "function")


def is_public(declaration: Declaration) -> bool:
    is_marked_private = _PRIVATE_NAME.match(declaration.name) and not declaration.doc
    return not is_marked_private and not is_hidden(declaration.doc)


def _render_overloads(
    declarations: list[Declaration], sections: dict[str, list[Declaration]]
) -> Iterator[str]:
    """Yield a code block for each run of declarations that share a comment, and that comment."""
    runs: list[tuple[list[str], str]] = []
    functions = [each for each in declarations if each.kind == "function"]
    omitted = set(functions[MAX_OVERLOADS:])
    for declaration in (each for each in declarations if each not in omitted):
        if not runs or declaration.doc not in ("", runs[-1][1]):
            runs.append(([], declaration.doc))
        code = _format_code(declaration, sections)
        if code and code not in runs[-1][0]:
            runs[-1][0].append(code)
        # Call signatures have no name for a heading.
        runs += [([each.text], each.doc) for each in _documented_calls(declaration)]
    if omitted:
        runs[-1][0].append(f"// and {len(omitted)} more overloads")
    for lines, doc in runs:
        language = "ts" if declarations[0].scope.file.endswith("ts") else "js"
        yield fence_code("\n".join(lines), language) if lines else ""
        yield jsdoc_to_markdown(doc)


def _documented_calls(owner: Declaration) -> list[Declaration]:
    calls = [each for each in owner.members if not each.name and each.doc and is_public(each)]
    return calls[:MAX_OVERLOADS]


def _format_code(declaration: Declaration, sections: dict[str, list[Declaration]]) -> str:
    """Return a declaration with those of its members that have no section."""
    text = _shorten(declaration.text, _MAX_DECLARATION_CHARS)
    members = [
        _shorten(member.text, _MAX_DECLARATION_CHARS) + ";"
        for member in declaration.members
        if is_public(member) and member.name not in sections and not member.doc
    ]
    body = _shorten(textwrap.indent("\n".join(members), "    "), _MAX_BLOCK_CHARS)
    if body:
        return f"{text} {{\n{body}\n}}"
    return f"{text} {{ … }}" if text.endswith(("=", ":")) else text


def _shorten(code: str, limit: int) -> str:
    if len(code) <= limit:
        return code
    kept = code[:limit].rpartition("\n")[0] or code[:limit]
    return f"{kept}\n// … {len(code) - len(kept):,} more characters"
