"""Rewrite the Google, NumPy and Sphinx sections of a docstring as bold labels and lists.

The result is in the docstring's own markup, since these are written alike in reST and Markdown.
"""

import ast
import re
import textwrap
import warnings
from dataclasses import dataclass, field

_PARAMETERS = "Parameters"
_ALIASES = {
    **dict.fromkeys(("Args", "Arguments", "Params", "Parameter"), _PARAMETERS),
    **dict.fromkeys(("Keyword Args", "Kwargs"), "Keyword Arguments"),
    "Other Args": "Other Parameters",
    "Return": "Returns",
    "Yield": "Yields",
    "Raise": "Raises",
    "Exceptions": "Raises",
    "Warn": "Warns",
}
_NAMED_LISTS = frozenset(
    {_PARAMETERS, "Keyword Arguments", "Other Parameters", "Type Parameters", "Attributes"}
    | {"Methods", "Functions", "Classes", "Modules", "See Also"}
)
_TYPED_LISTS = frozenset({"Returns", "Yields", "Receives", "Raises", "Warns"})
_ADMONITIONS = frozenset(
    {"Note", "Warning", "Warnings", "Tip", "Hint", "Important", "Caution", "Danger", "Attention"}
    | {"Todo", "Deprecated"}
)
_PROSE = frozenset({"Example", "Examples", "Notes", "References", "Usage"})
_TITLES = _NAMED_LISTS | _TYPED_LISTS | _ADMONITIONS | _PROSE

_GOOGLE_HEADER = re.compile(r"\**([A-Z][a-z]+(?: [A-Za-z]+)?)(?::\**|\*\*:)(?: +(\S.*))?")
_UNDERLINE = re.compile(r"-{3,}|={3,}")
_NAMES = r"(?:\\?\*){0,2}[\w.]+(?:, ?(?:\\?\*){0,2}[\w.]+)*"
_GOOGLE_ENTRY = re.compile(rf"(?:[-*] )?[`*]*?({_NAMES})[`*]* ?(?:\((.*?)\))? ?:(?: +(.*)|$)")
_GOOGLE_TYPE = re.compile(
    r"((?:[\w.`~:\]]|\[[^\]]*+| \| | or |(?<=\]), [^\]]*+){0,200}[\w`\]]):(?: +(.*)|$)"
)
_NUMPY_ENTRY = re.compile(r"(.+?)(?: +:(?: +(.*))?|: +(.*)|:)?")
_FIELD = re.compile(r":([a-z]+)(?: +([^:`]*(?::[\w:]+:`[^`]*`[^:`]*)?))?:(?: +(.*)|$)")
_FIELD_TITLES = {
    **dict.fromkeys(("param", "parameter", "arg", "argument", "type"), _PARAMETERS),
    **dict.fromkeys(("key", "keyword", "kwarg", "kwtype", "paramtype"), "Keyword Arguments"),
    **dict.fromkeys(("var", "ivar", "cvar", "vartype"), "Attributes"),
    **dict.fromkeys(("return", "returns", "rtype"), "Returns"),
    **dict.fromkeys(("yield", "yields", "ytype"), "Yields"),
    **dict.fromkeys(("raise", "raises", "except", "exception"), "Raises"),
    "meta": "",
}
_TYPE_FIELDS = frozenset({"type", "kwtype", "paramtype", "vartype", "rtype", "ytype"})
_FENCE = re.compile(r"\s*```++[^`]*$")
_CALL_OR_ASSIGNMENT = re.compile(r"\w\(|\w = ")
_STARTS_BLOCK = re.compile(r"[-*+] |\d+[.)] |\.\. |>>>|```|::$|\| |\+-|==")


@dataclass(slots=True)
class _SectionEntry:
    name: str = ""
    type: str = ""
    lines: list[str] = field(default_factory=list)


def expand_sections(docstring: str, *, is_rst: bool = True) -> str:
    """Return a dedented docstring with its sections and its `:param:` fields as plain markup."""
    lines, output = docstring.expandtabs().split("\n"), []
    index, in_fence = 0, False
    while index < len(lines):
        line = lines[index]
        in_fence ^= bool(_FENCE.match(line))
        found = None
        if line[:1].strip() and not in_fence:
            found = (
                _read_numpy(lines, index, is_rst=is_rst)
                or _read_google(lines, index, is_rst=is_rst)
                or _read_fields(lines, index)
            )
        if found:
            output += ["", found[0], ""]
            index = found[1]
        else:
            output.append(line)
            index += 1
    return "\n".join(output).strip("\n")


def format_list(title: str, entries: list[tuple[str, str, str]]) -> str:
    """Return a section that lists each name with its type and description."""
    return _format_list(
        title, [_SectionEntry(name, kind, text.split("\n")) for name, kind, text in entries]
    )


def is_python(text: str) -> bool:
    """Tell whether a text is Python with a call or an assignment, which prose never parses as."""
    if not _CALL_OR_ASSIGNMENT.search(text):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _canonical_title(text: str) -> str:
    title = text.strip().title()
    title = _ALIASES.get(title, title)
    return title if title in _TITLES else ""


def _is_numpy_header(lines: list[str], index: int) -> bool:
    underline = lines[index + 1].rstrip() if index + 1 < len(lines) else ""
    return bool(lines[index][:1].isalpha() and _UNDERLINE.fullmatch(underline))


def _read_numpy(lines: list[str], start: int, *, is_rst: bool) -> tuple[str, int] | None:
    """Return the section that starts at a line, and the line after it."""
    title = _is_numpy_header(lines, start) and _canonical_title(lines[start].rstrip(": "))
    if not title:
        return None
    if title in _PROSE:
        return f"**{title}**", start + 2
    end = start + 2
    while end < len(lines) and not _is_numpy_header(lines, end):
        if title not in _ADMONITIONS and lines[end].startswith((".. ", ">>>")):
            break
        end += 1
    body = _dedent(lines[start + 2 : end])
    if title in _ADMONITIONS:
        return _format_admonition(title, body, is_rst=is_rst), end
    entries = [_numpy_entry(title, first, rest) for first, rest in _split_entries(body)]
    if title == "See Also" and is_rst:  # As references, which a manual makes links of.
        for entry in entries:
            entry.type = re.sub(r"[\w.]+", r":py:obj:`\g<0>`", entry.type)
    return _format_list(title, entries), end


def _numpy_entry(title: str, first: str, rest: list[str]) -> _SectionEntry:
    match = _NUMPY_ENTRY.fullmatch(first.rstrip())
    name, detail = (match[1], match[2] or match[3] or "") if match else (first, "")
    is_name = re.fullmatch(_NAMES, name)
    if title == "See Also":
        return (
            _SectionEntry("", name, [detail, *rest])
            if is_name
            else _SectionEntry(lines=[first, *rest])
        )
    if title in _TYPED_LISTS and not detail:
        return _SectionEntry("", name, rest) if rest or is_name else _SectionEntry(lines=[first])
    if not is_name and not detail:
        return _SectionEntry(lines=[first, *rest])
    return _SectionEntry(name, detail, rest)


def _read_google(lines: list[str], start: int, *, is_rst: bool) -> tuple[str, int] | None:
    header = _GOOGLE_HEADER.fullmatch(lines[start].rstrip())
    title = header and _canonical_title(header[1])
    if not header or not title or (header[2] and title not in _TYPED_LISTS):
        return None
    end = _end_of_indented(lines, start + 1)
    body = _dedent(lines[start + 1 : end])
    if header[2]:
        body = [header[2], *body]
    elif not body and title in _NAMED_LISTS and not lines[start].startswith("*"):
        # `Args:` on the first line leaves its entries with no indentation.
        while end < len(lines) and lines[end].strip() and not _is_google_header(lines[end]):
            end += 1
        body = lines[start + 1 : end]
    if not body:
        return None
    if title in _ADMONITIONS:
        return _format_admonition(title, body, is_rst=is_rst), end
    if title in _PROSE:
        return "\n".join([f"**{title}**", "", *_as_example(body, title, is_rst=is_rst)]), end
    return _format_list(title, _google_entries(title, body)), end


def _is_google_header(line: str) -> bool:
    header = _GOOGLE_HEADER.fullmatch(line.rstrip())
    return bool(header and _canonical_title(header[1]))


def _as_example(body: list[str], title: str, *, is_rst: bool) -> list[str]:
    """Return the body of a section, as a code block if it is an example that is all Python."""
    if title in ("Notes", "References") or not is_python("\n".join(body)):
        return body
    return [".. code:: python", "", *_indent(body, 3)] if is_rst else ["```python", *body, "```"]


def _google_entries(title: str, body: list[str]) -> list[_SectionEntry]:
    if title in ("Returns", "Yields", "Receives"):
        typed = _GOOGLE_TYPE.fullmatch(body[0].rstrip())
        if typed is None:
            return [_SectionEntry(lines=_unwrap(body[0], body[1:]))]
        return [_SectionEntry("", typed[1], _unwrap(typed[2] or "", body[1:]))]
    entries: list[_SectionEntry] = []
    for first, rest in _split_entries(body):
        is_typed = title in _TYPED_LISTS or title == "See Also"
        match = (_GOOGLE_TYPE if is_typed else _GOOGLE_ENTRY).fullmatch(first.rstrip())
        if match and is_typed:
            entries.append(_SectionEntry("", match[1], [match[2] or "", *rest]))
        elif match:
            entries.append(_SectionEntry(match[1], match[2] or "", [match[3] or "", *rest]))
        elif entries and not first.startswith(("- ", "* ")):
            entries[-1].lines += [first, *rest]
        else:
            entries.append(_SectionEntry(lines=[re.sub(r"^[-*] ", "", first), *rest]))
    return entries


def _read_fields(lines: list[str], start: int) -> tuple[str, int] | None:
    """Return the run of Sphinx fields that starts at a line, and the line after it."""
    sections: dict[str, dict[str, _SectionEntry]] = {}
    index = start
    while index < len(lines):
        match = _FIELD.fullmatch(lines[index].rstrip())
        if not match or match[1] not in _FIELD_TITLES:
            break
        end = index + 1
        # Authors often forget to indent a field's second line.
        while end < len(lines) and lines[end][:1].strip() and not _FIELD.match(lines[end]):
            if _STARTS_BLOCK.match(lines[end]) or _is_google_header(lines[end]):
                break
            end += 1
        hanging, end = lines[index + 1 : end], _end_of_indented(lines, end)
        body = [match[3] or "", *hanging, *_dedent(lines[index + 1 + len(hanging) : end], False)]
        _add_field(sections.setdefault(_FIELD_TITLES[match[1]], {}), match[1], match[2] or "", body)
        index = end
    if index == start:
        return None
    lists = [_format_list(title, list(each.values())) for title, each in sections.items() if title]
    return "\n\n".join(lists), index


def _add_field(entries: dict[str, _SectionEntry], tag: str, argument: str, body: list[str]) -> None:
    if _FIELD_TITLES[tag] == "Raises":
        entries[str(len(entries))] = _SectionEntry("", argument.strip(), body)
        return
    kind, _, name = argument.strip().rpartition(" ")
    entry = entries.setdefault(name.lstrip("\\*"), _SectionEntry(name))
    if tag in _TYPE_FIELDS:
        entry.type = " ".join(" ".join(body).split())
    else:
        entry.type, entry.lines = entry.type or kind, [*entry.lines, *body]


def _end_of_indented(lines: list[str], start: int) -> int:
    end = start
    while end < len(lines) and not lines[end][:1].strip():
        end += 1
    return end


def _split_entries(body: list[str]) -> list[tuple[str, list[str]]]:
    """Return each line at the margin, with the indented lines that follow it."""
    entries, index = [], 0
    while index < len(body):
        end = _end_of_indented(body, index + 1)
        entries.append((body[index].strip(), _dedent(body[index + 1 : end], False)))
        index = end
    return entries


def _unwrap(first: str, rest: list[str]) -> list[str]:
    """Return the lines of a text without the indentation of a hanging paragraph."""
    return [first, *(_dedent(rest, False) if rest and rest[0].strip() else rest)]


def _dedent(lines: list[str], strip_start: bool = True) -> list[str]:
    text = textwrap.dedent("\n".join(lines)).rstrip()
    return (text.lstrip("\n") if strip_start else text).split("\n") if text else []


def _indent(lines: list[str], width: int) -> list[str]:
    return [" " * width + line if line.strip() else "" for line in lines]


def _format_admonition(title: str, body: list[str], *, is_rst: bool) -> str:
    if is_rst:
        return "\n".join([f".. admonition:: {title}", "", *_indent(body, 3)])
    return "\n".join(f"> {line}".rstrip() for line in [f"**{title}**", "", *body])


def _format_list(title: str, entries: list[_SectionEntry]) -> str:
    items = [lines for entry in entries if (lines := _format_entry(entry))]
    if len(items) == 1 and title in _TYPED_LISTS:
        return "\n".join([f"**{title}**", "", *items[0]])
    listed = (line for item in items for line in (f"- {item[0]}", *_indent(item[1:], 2)))
    return "\n".join([f"**{title}**", "", *listed]) if items else ""


def _format_entry(entry: _SectionEntry) -> list[str]:
    name = entry.name.replace("\\", "").replace("`", "")
    # Plain text, such as `list of str`, is set as code, so that `*` and `_` in it are no markup.
    kind = entry.type if "`" in entry.type or not entry.type else f"``{entry.type.strip()}``"
    term = f"``{name}`` ({kind})" if name and kind else f"``{name}``" if name else kind
    text = "\n".join(entry.lines).strip("\n").rstrip()
    lines = text.split("\n") if text else []
    if not term or not lines:
        return lines or ([term] if term else [])
    if _STARTS_BLOCK.match(lines[0]) or lines[0].startswith(" "):
        return [f"{term}:", "", *lines]
    return [f"{term}: {lines[0]}", *lines[1:]]
