"""Restore the nesting and the check marks of lists that rich-text editors store in attributes."""

import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.index import TASK_LIST_CLASSES, ElementIndex, Trait
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    child_elements,
    classes,
    detach,
    has_descendant,
    limit_nesting,
    next_sibling,
    normalized_text,
    previous_sibling,
)
from pulpie_cli.text.html_tags import BLOCK_TAGS, name_set

_LIST_TAGS = ("ul", "ol")
# Quill, Draft.js, Google Docs and Word. Each counts from its own base.
_LEVEL_NAME = re.compile(r"(?:ql-indent-|Default-depth|lst-kix_\w+-|mso-list:\s*l\d+ level)(\d)")
_LEVEL_ATTRIBUTES = ("aria-level", "data-aria-level", "data-indent", "data-stringify-indent")
_WORD_MARKER = 'span[style*="mso-list:Ignore" i], span[style*="mso-list: Ignore" i]'
_ORDINAL = re.compile(r"\(?(?:(?P<number>\d{1,8})|(?P<letter>[a-zA-Z])|[ivxIVX]+|[\d.]+\d)[.)]")

_STATE_ATTRIBUTES = ("data-checked", "aria-checked", "data-task-state", "data-list", "data-task")
_STATES = {
    **dict.fromkeys(("true", "done", "checked", "x"), True),
    **dict.fromkeys(("false", "todo", "unchecked", " "), False),
}
_DONE_CLASSES = name_set(
    "checked is-checked done is-done completed checkbox-on fa-check-square-o fa-check-square"
)
_OPEN_CLASSES = name_set("unchecked checkbox-off fa-square-o")
_MAX_NODES_BEFORE_STATE = 6
_MAX_NODES_BEFORE_TEXT = 40


class _FlatItem(NamedTuple):
    """An item of a list that has no nesting in its markup."""

    level: int
    tag: str
    """`ul` or `ol`."""
    attributes: str
    """Those for its list, if it is the first item."""
    html: str


# Tasks


def mark_tasks(index: ElementIndex) -> None:
    """Start each task whose state is only in its attributes with a ticked or an empty box."""
    lists = [*index.nodes[Trait.TASK_LIST], *_find_editor_lists(index)]
    for box in {node.mem_id: node for node in lists}.values():
        items = [child for child in box.iter() if child.tag == "li"]
        shared = _STATES.get(attribute(box, "data-checked"))
        states = [_read_state(item) if shared is None else shared for item in items]
        # Where only a finished task is marked, the others are open.
        are_tasks = "inline-task-list" in classes(box) or (
            any(states) and not TASK_LIST_CLASSES.isdisjoint(classes(box))
        )
        for item, state in zip(items, states, strict=True):
            if (are_tasks or state is not None) and item.css_first("input") is None:
                _insert_box(item, "☑ " if state else "☐ ")


def _read_state(item: LexborNode) -> bool | None:
    """Return whether a task is done, or None if its markup does not say."""
    for node in islice(item.traverse(), _MAX_NODES_BEFORE_STATE):
        if node.tag in _LIST_TAGS:
            break
        for name in _STATE_ATTRIBUTES:
            if (state := _STATES.get(attribute(node, name).lower())) is not None:
                return state
        if not _DONE_CLASSES.isdisjoint(names := classes(node)):
            return True
        if not _OPEN_CLASSES.isdisjoint(names):
            return False
    return None


def _insert_box(item: LexborNode, box: str) -> None:
    """Put the box at the start of the item's first line, outside any emphasis."""
    inside = islice(item.traverse(include_text=True), _MAX_NODES_BEFORE_TEXT)
    start = next((node for node in inside if (node.text_content or "").strip()), None)
    if start is None or start.text_lexbor().lstrip().startswith(("☑", "☐", "✓")):
        return
    for outer in ancestors(start):
        if outer.tag in BLOCK_TAGS:
            break
        start = outer
    start.insert_before(box)


# Nesting


def nest_flat_lists(index: ElementIndex) -> None:
    """Rebuild each run of lists, or of Word's list paragraphs, whose levels are only styles."""
    seen: set[int] = set()
    for box in _find_editor_lists(index):
        if box.mem_id not in seen and box.parent is not None:
            run = _find_run(box, _is_list)
            seen.update(node.mem_id for node in run)
            if items := _read_lists(run):
                _replace_run(run, items)
    for paragraph in index.nodes[Trait.INLINE_STYLE]:
        if paragraph.parent is not None and _is_word_item(paragraph):
            run = _find_run(paragraph, _is_word_item)
            _replace_run(run, list(map(_read_word_item, run)))


def _find_editor_lists(index: ElementIndex) -> list[LexborNode]:
    boxes = (node.parent if node.tag == "li" else node for node in index.nodes[Trait.EDITOR_LIST])
    return limit_nesting(list({box.mem_id: box for box in boxes if box and _is_list(box)}.values()))


def _is_list(node: LexborNode) -> bool:
    return node.tag in _LIST_TAGS


def _is_word_item(node: LexborNode) -> bool:
    return node.tag == "p" and _LEVEL_NAME.search(attribute(node, "style")) is not None


def _find_run(node: LexborNode, belongs: Callable[[LexborNode], bool]) -> list[LexborNode]:
    """Return the node with the adjacent siblings on both sides that pass the test."""
    while (previous := previous_sibling(node)) is not None and belongs(previous):
        node = previous
    run = [node]
    while (following := next_sibling(run[-1])) is not None and belongs(following):
        run.append(following)
    return run


def _read_lists(run: list[LexborNode]) -> list[_FlatItem]:
    """Return the items of adjacent lists, or none if their markup is right as it is."""
    items = []
    is_mistagged = False
    for box in run:
        children = child_elements(box)
        if any(child.tag != "li" or has_descendant(child, "li") for child in children):
            return []
        attributes = "".join(
            f' {name}="{value}"'
            for name in ("start", "type")
            if (value := attribute(box, name)).isalnum()
        )
        for item in children:
            kind = attribute(item, "data-list")
            tag = ("ol" if kind == "ordered" else "ul") if kind else box.tag or ""
            is_mistagged |= tag != box.tag
            items.append(_FlatItem(_read_level(item, box), tag, attributes, item.html or ""))
            attributes = ""
    return items if is_mistagged or len({item.level for item in items}) > 1 else []


def _read_level(item: LexborNode, box: LexborNode) -> int:
    for node in (item, box):
        if match := _LEVEL_NAME.search(attribute(node, "class")):
            return int(match[1])
        for name in _LEVEL_ATTRIBUTES:
            if len(value := attribute(node, name)) == 1 and value.isdecimal():
                return int(value) - name.endswith("level")
    return 0


def _read_word_item(paragraph: LexborNode) -> _FlatItem:
    level = _LEVEL_NAME.findall(attribute(paragraph, "style"))[0]
    ordinal = None
    if (marker := paragraph.css_first(_WORD_MARKER)) is not None:
        ordinal = _ORDINAL.fullmatch(normalized_text(marker))
        detach(marker)
    attributes = ""
    if ordinal and (letter := ordinal["letter"]):
        attributes = f' type="{letter}"' if letter in "aAiI" else ""
    elif ordinal and ordinal["number"]:
        attributes = f' start="{ordinal["number"]}"'
    html = f"<li>{paragraph.inner_html}</li>"
    return _FlatItem(int(level), "ol" if ordinal else "ul", attributes, html)


def _replace_run(run: list[LexborNode], items: list[_FlatItem]) -> None:
    """Replace the nodes with nested lists. The renderer moves a sublist into the item before it."""
    pieces: list[str] = []
    open_lists: list[_FlatItem] = []
    for item in items:
        while open_lists and (
            open_lists[-1].level > item.level
            or (open_lists[-1].level == item.level and open_lists[-1].tag != item.tag)
        ):
            pieces.append(f"</{open_lists.pop().tag}>")
        if not open_lists or open_lists[-1].level < item.level:
            pieces.append(f"<{item.tag}{item.attributes}>")
            open_lists.append(item)
        pieces.append(item.html)
    holder = run[0].parser.create_node("div")
    holder.inner_html = "".join(pieces)
    for box in child_elements(holder):
        run[0].insert_before(box)
    for node in run:
        detach(node)
