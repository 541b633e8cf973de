"""Rules for bulleted, numbered, task and definition lists."""

import re
from collections.abc import Iterator
from itertools import dropwhile, groupby, takewhile
from string import ascii_lowercase

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import (
    attribute,
    child_elements,
    classes,
    leading_elements,
    normalized_text,
)
from pulpie_cli.html.render.headings import write_as_heading
from pulpie_cli.html.render.inline import skip_element, unwrap_element, write_label
from pulpie_cli.html.render.writer import (
    BlockKind,
    MarkdownWriter,
    RenderedBlock,
    indent_continuation,
    join_blocks,
)
from pulpie_cli.text.fences import FENCE_LINE
from pulpie_cli.text.html_tags import HEADING_LEVELS, name_set
from pulpie_cli.text.marks import CODE, HEADING

_NUMBER = re.compile(r"\s*(\d{1,8})\s*")  # CommonMark takes nine digits.
_FIRST_MARKER = re.compile(r"\d*(.)")
# Only these may follow a paragraph with no blank line between.
_INTERRUPTING = ("- ", "* ", "1. ", "1) ")
_OPENS_BLOCK = re.compile(rf"\$\$|[>|{HEADING}]|[-*] |\d+[.)] |\[\^\w+\]:")
_MAX_NODES_BEFORE_HEADING = 10

# In a style, or as the class that Sphinx and Asciidoctor give.
_LIST_STYLE = re.compile(r"(lower|upper)-?(alpha|latin|roman)")
_ROMAN_NUMERALS = (
    ("c", 100),
    ("xc", 90),
    ("l", 50),
    ("xl", 40),
    ("x", 10),
    ("ix", 9),
    ("v", 5),
    ("iv", 4),
    ("i", 1),
)
_MAX_ROMAN = 399

_SIGNATURE_CLASSES = name_set("sig sig-object def-line")  # Sphinx, Texinfo
# Older versions of the two put these on the `dl` itself.
_API_CLASSES = name_set(
    "class function method attribute data exception classmethod staticmethod def"
)
_NAME_CLASSES = name_set("sig-prename sig-name descclassname descname")
_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)+")
_MAX_NODES_BEFORE_TERM = 8


def write_list(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a `ul` or an `ol`."""
    if not writer.can_nest:
        return False
    items = [child for child in node.iter() if child.tag == "li"]
    return _write_items(node, items, writer)


def write_role_list(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write an element with `role="list"` as a list."""
    items = [child for child in node.iter() if attribute(child, "role") == "listitem"]
    if not items or not writer.can_nest:
        return False
    writer.overrides.update({child.mem_id: write_item for child in items})
    return _write_items(node, items, writer)


def _write_items(node: LexborNode, items: list[LexborNode], writer: MarkdownWriter) -> bool:
    if node.tag != "ol" and items and all(map(_opens_with_heading, items)):
        # These are sections, and the page shows no bullets.
        writer.overrides.update({section.mem_id: unwrap_element for section in items})
        return False
    blocks = _attach_sublists(writer.render_blocks(node, is_list=True))
    is_ordered = node.tag == "ol"
    if is_ordered:
        blocks = list(_number_items(blocks, node))
    else:
        blocks = [RenderedBlock(kind, text) for kind, text, _ in blocks]
    if is_ordered and (style := _letter_style(node)):
        # Markdown has no such lists, and the text may refer to an item by its letter.
        blocks = [_prefix_letters(block, style) for block in blocks]
    for _, group in groupby(enumerate(blocks), lambda pair: _run_key(*pair)):
        run = [block for _, block in group]
        if run[0].kind is BlockKind.ITEM:
            _add_list(writer, [block.text for block in run], run[0].number)
        else:
            writer.blocks += run
    return True


def write_item(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a list item. Outside a list, it becomes a bulleted list of its own."""
    if not writer.can_nest:
        return False
    text = _join_item(writer.render_blocks(node))
    if writer.in_list:
        writer.blocks.append(RenderedBlock(BlockKind.ITEM, text, _number_attribute(node, "value")))
    else:
        _add_list(writer, [text], keep_apart=False)
    return True


def write_checkbox(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a checkbox as a symbol. `clean_page` leaves only those in task lists and cells."""
    if attribute(node, "type") == "checkbox":
        writer.line.pieces.append("☑ " if "checked" in node.attributes else "☐ ")
    return True


def _join_item(blocks: list[RenderedBlock]) -> str:
    """Join the blocks of one item, and turn a leading checkbox into a task marker."""
    if len(blocks) == 2 and [b.kind for b in blocks] == [BlockKind.PARAGRAPH, BlockKind.LIST]:
        text = _append_sublist(blocks[0].text, blocks[1])
    else:
        text = join_blocks(blocks)
    if text.startswith(("☑ ", "☐ ")):
        return ("[x]" if text[0] == "☑" else "[ ]") + text[1:]
    return text


def _add_list(
    writer: MarkdownWriter, items: list[str], start: int | None = None, *, keep_apart: bool = True
) -> None:
    """Write a list, numbered from `start` or else with bullets."""
    usual, other = "-*" if start is None else ".)"
    # Two lists in a row would read as one, unless their markers differ.
    previous = writer.blocks[-1] if writer.blocks else None
    match = (
        _FIRST_MARKER.match(previous.text) if previous and previous.kind is BlockKind.LIST else None
    )
    sign = other if keep_apart and match and match[1] == usual else usual
    written = []
    for index, text in enumerate(filter(None, items)):
        marker = f"{'' if start is None else start + index}{sign} "
        written.append(marker + indent_continuation(text, " " * len(marker)))
    if written:
        is_loose = any("\n\n" in text for text in items)
        writer.add_block(BlockKind.LIST, ("\n\n" if is_loose else "\n").join(written))


def _opens_with_heading(node: LexborNode) -> bool:
    return any(
        inner.tag in HEADING_LEVELS for inner in leading_elements(node, _MAX_NODES_BEFORE_HEADING)
    )


def _number_attribute(node: LexborNode, name: str) -> int | None:
    match = _NUMBER.fullmatch(node.attributes.get(name) or "")
    return int(match[1]) if match else None


def _number_items(blocks: list[RenderedBlock], node: LexborNode) -> Iterator[RenderedBlock]:
    """Give each item the number that the page shows. An empty one takes a number too."""
    step = -1 if "reversed" in node.attributes else 1
    number = _number_attribute(node, "start")
    if number is None:
        number = sum(block.kind is BlockKind.ITEM for block in blocks) if step < 0 else 1
    for block in blocks:
        if block.kind is BlockKind.ITEM:
            number = max(number, 0) if block.number is None else block.number
            block, number = block._replace(number=number), number + step
        if block.text:
            yield block


def _prefix_letters(block: RenderedBlock, style: str) -> RenderedBlock:
    if block.number is None:
        return block
    opens_block = _OPENS_BLOCK.match(block.text) or FENCE_LINE.match(block.text)
    gap = "\n\n" if opens_block else " "
    return RenderedBlock(
        BlockKind.ITEM, f"{_format_letters(block.number, style)}.{gap}{block.text}"
    )


def _run_key(position: int, block: RenderedBlock) -> tuple[BlockKind, int | None]:
    """Group consecutive items. Markdown counts up from the first, so a jump starts a new list."""
    return block.kind, None if block.number is None else block.number - position


def _attach_sublists(blocks: list[RenderedBlock]) -> list[RenderedBlock]:
    """Move a list that is directly in a list, as editors write it, into the item before it."""
    attached: list[RenderedBlock] = []
    for block in blocks:
        if block.kind is BlockKind.LIST and attached and attached[-1].kind is BlockKind.ITEM:
            text = _append_sublist(attached[-1].text, block).lstrip()
            attached[-1] = attached[-1]._replace(text=text)
        else:
            attached.append(block)
    return attached


def _append_sublist(text: str, sublist: RenderedBlock) -> str:
    return text + ("\n" if sublist.text.startswith(_INTERRUPTING) else "\n\n") + sublist.text


# Lists that count with letters or Roman numerals


def _letter_style(node: LexborNode) -> str:
    """Return `a`, `A`, `i` or `I`, as in HTML's `type`, or an empty string for numbers."""
    if named := _LIST_STYLE.search(f"{attribute(node, 'style')} {attribute(node, 'class')}"):
        first = "i" if named[2] == "roman" else "a"
        return first.upper() if named[1] == "upper" else first
    list_type = attribute(node, "type")
    return list_type if list_type in ("a", "A", "i", "I") else ""


def _format_letters(number: int, style: str) -> str:
    """Return `number` in the letters of `style`, or in parentheses if they cannot express it."""
    text, rest = "", number
    if style in "aA":
        while rest > 0:
            rest, letter = divmod(rest - 1, len(ascii_lowercase))
            text = ascii_lowercase[letter] + text
    elif number <= _MAX_ROMAN:
        for numeral, value in _ROMAN_NUMERALS:
            times, rest = divmod(rest, value)
            text += numeral * times
    return (text.upper() if style.isupper() else text) or f"({number})"


# Definition lists


def write_definition_list(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a `dl` as headings if its terms can be linked to, else as a list of bold terms."""
    if not writer.can_nest:
        return False
    parts = list(_definition_parts(node))
    terms = [part for part in parts if part.tag == "dt"]
    if not terms or terms[0].mem_id in writer.overrides:  # A term with an override is a footnote's.
        return False
    is_api = not _API_CLASSES.isdisjoint(classes(node))
    if is_api or any(map(_is_signature, terms)) or all(map(_has_anchor, terms)):
        _write_terms_as_headings(parts, writer, is_api)
    else:
        _write_terms_as_items(parts, writer)
    return True


def _definition_parts(node: LexborNode) -> Iterator[LexborNode]:
    """Yield the terms and descriptions, also from the `div` that HTML allows around a group."""
    for child in node.iter(include_text=True, skip_empty=True):
        if child.tag == "div" and any(inner.tag in ("dt", "dd") for inner in child.iter()):
            yield from child.iter(include_text=True, skip_empty=True)
        else:
            yield child


def _is_signature(term: LexborNode) -> bool:
    return not _SIGNATURE_CLASSES.isdisjoint(classes(term))


def _has_anchor(term: LexborNode) -> bool:
    return bool(term.id) or any(
        inner.tag in ("a", "span") and (inner.id or attribute(inner, "name"))
        for inner in leading_elements(term, _MAX_NODES_BEFORE_TERM)
    )


def _write_terms_as_headings(parts: list[LexborNode], writer: MarkdownWriter, is_api: bool) -> None:
    level = writer.section_level
    for part in parts:
        writer.section_level = level + 1
        if part.tag != "dt":
            writer.write_node(part)
            writer.end_line()
        elif is_api or _is_signature(part):
            _write_signature(part, writer)
        else:
            write_as_heading(part, writer, level + 1, is_definition=True)
    writer.section_level = level


def _write_signature(term: LexborNode, writer: MarkdownWriter) -> None:
    parts = child_elements(term)
    _qualify_name(term, parts)
    source_links = [part for part in parts[-2:] if part.text_lexbor() == "[source]"]
    writer.overrides.update({link.mem_id: skip_element for link in source_links})
    write_as_heading(term, writer, writer.section_level, style=CODE, is_definition=True)
    for link in source_links:  # After the heading, as they are not part of the signature.
        del writer.overrides[link.mem_id]
        writer.write_node(link)
        writer.end_line()


def _qualify_name(term: LexborNode, parts: list[LexborNode]) -> None:
    """Complete a name from its id: Sphinx shows `join()` for the id `asyncio.Queue.join`."""
    full_name = (term.id or "").removeprefix("c.")  # The C domain's prefix is not part of a name.
    if not _DOTTED_NAME.fullmatch(full_name):
        return
    shown = list(takewhile(_is_name_part, dropwhile(lambda part: not _is_name_part(part), parts)))
    short_name = "".join(map(normalized_text, shown))
    before = "".join(map(normalized_text, takewhile(lambda p: not _is_name_part(p), parts)))
    if before.endswith("."):  # It shows its class already, as a link.
        return
    if short_name and full_name.endswith(f".{short_name}"):
        shown[0].insert_before(full_name.removesuffix(short_name))


def _is_name_part(part: LexborNode) -> bool:
    return not _NAME_CLASSES.isdisjoint(classes(part))


def _is_outline_part(part: LexborNode) -> bool:
    """Tell whether a term is a link, or a description only a list, as in DocBook's contents."""
    if part.tag == "dd":
        return [child.tag for child in part.iter(include_text=True, skip_empty=True)] == ["dl"]
    leading = leading_elements(part, _MAX_NODES_BEFORE_TERM) if part.tag == "dt" else ()
    return any(attribute(inner, "href") for inner in leading)


def _write_terms_as_items(parts: list[LexborNode], writer: MarkdownWriter) -> None:
    items: list[str] = []
    is_outline = all(map(_is_outline_part, parts))
    outer = writer.in_list, writer.is_nested
    writer.in_list, writer.is_nested = False, True
    mark, is_described = writer.mark(), False
    for part in parts:
        if part.tag == "dt" and is_described:
            items.append(_join_item(writer.take_blocks(mark)))
        is_described = is_outline or part.tag == "dd" or (is_described and part.tag != "dt")
        if is_outline and part.tag == "dt":
            writer.write_children(part)
        elif part.tag != "dt" or not write_label(part, writer):
            writer.write_node(part)
        writer.end_line()
    items.append(_join_item(writer.take_blocks(mark)))
    writer.in_list, writer.is_nested = outer
    _add_list(writer, items, keep_apart=False)
