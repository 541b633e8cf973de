"""Definition lists: a heading for each term that can be linked to, else a list of bold terms."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import (
    attribute,
    child_elements,
    classes,
    leading_elements,
    normalized_text,
)
from pulpie_cli.html.render.headings import write_heading
from pulpie_cli.html.render.lists import add_list, item_text
from pulpie_cli.html.render.text import label, nothing
from pulpie_cli.html.render.writer import Writer
from pulpie_cli.text.html_tags import name_set
from pulpie_cli.text.marks import CODE

_SIGNATURES = name_set("sig sig-object def-line")  # Sphinx, Texinfo
# On the list itself, in their older versions.
_API_KINDS = name_set("class function method attribute data exception classmethod staticmethod def")
_NAME_PARTS = name_set("sig-prename sig-name descclassname descname")
_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)+")
_NODES_BEFORE_TERM = 8


def definition_list(node: LexborNode, writer: Writer) -> bool:
    if not writer.can_nest:
        return False
    parts = list(_parts(node))
    terms = [part for part in parts if part.tag == "dt"]
    if not terms or terms[0].mem_id in writer.overrides:  # The latter are footnotes.
        return False
    is_api = not _API_KINDS.isdisjoint(classes(node))
    if is_api or any(map(_is_signature, terms)) or all(map(_is_target, terms)):
        _write_sections(parts, writer, is_api)
    else:
        _write_items(parts, writer)
    return True


def _parts(node: LexborNode) -> Iterator[LexborNode]:
    """HTML allows a `div` around each group of terms and descriptions."""
    for child in node.iter(include_text=True, skip_empty=True):
        if child.tag == "div" and any(inner.tag in ("dt", "dd") for inner in child.iter()):
            yield from child.iter(include_text=True, skip_empty=True)
        else:
            yield child


def _is_signature(term: LexborNode) -> bool:
    return not _SIGNATURES.isdisjoint(classes(term))


def _is_target(term: LexborNode) -> bool:
    return bool(term.id) or any(
        inner.tag in ("a", "span") and (inner.id or attribute(inner, "name"))
        for inner in leading_elements(term, _NODES_BEFORE_TERM)
    )


def _write_sections(parts: list[LexborNode], writer: Writer, is_api: bool) -> None:
    level = writer.section_level
    for part in parts:
        writer.section_level = level + 1
        if part.tag != "dt":
            writer.element(part)
            writer.end_line()
        elif is_api or _is_signature(part):
            _write_signature(part, writer)
        else:
            write_heading(part, writer, level + 1, defines=True)
    writer.section_level = level


def _write_signature(term: LexborNode, writer: Writer) -> None:
    parts = child_elements(term)
    _qualify(term, parts)
    sources = [part for part in parts[-2:] if part.text_lexbor() == "[source]"]
    writer.overrides.update({link.mem_id: nothing for link in sources})
    write_heading(term, writer, writer.section_level, style=CODE, defines=True)
    for link in sources:  # After the heading, as they are no part of the signature.
        del writer.overrides[link.mem_id]
        writer.element(link)
        writer.end_line()


def _qualify(term: LexborNode, parts: list[LexborNode]) -> None:
    """Sphinx shows a method as `join()`, and has `asyncio.Queue.join` only in its id."""
    full_name = (term.id or "").removeprefix("c.")  # The C domain's prefix is no part of a name.
    if not _DOTTED_NAME.fullmatch(full_name):
        return
    shown = list(takewhile(_is_name, dropwhile(lambda part: not _is_name(part), parts)))
    short_name = "".join(map(normalized_text, shown))
    if short_name and full_name.endswith(f".{short_name}"):
        shown[0].insert_before(full_name.removesuffix(short_name))


def _is_name(part: LexborNode) -> bool:
    return not _NAME_PARTS.isdisjoint(classes(part))


def _write_items(parts: list[LexborNode], writer: Writer) -> None:
    items: list[str] = []
    outer = writer.in_list, writer.is_nested
    writer.in_list, writer.is_nested = False, True
    mark, is_described = writer.mark(), False
    for part in parts:
        if part.tag == "dt" and is_described:
            items.append(item_text(writer.cut(mark)))
        is_described = part.tag == "dd" or (is_described and part.tag != "dt")
        if part.tag != "dt" or not label(part, writer):
            writer.element(part)
        writer.end_line()
    items.append(item_text(writer.cut(mark)))
    writer.in_list, writer.is_nested = outer
    add_list(writer, items, apart=False)
