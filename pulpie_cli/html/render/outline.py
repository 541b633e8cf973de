"""Lower the headings whose tags give them a higher rank than their place in the page does."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import ancestors, normalized_text
from pulpie_cli.html.render.writer import RenderedHeading

_SECTION_TAGS = ("article", "section")
_MAX_WRAPPERS = 4  # Between a section and its heading.
_MAX_LEVEL = 6


class _Scope(NamedTuple):
    """The smallest element that holds a heading and an earlier one."""

    box: LexborNode
    opener: int
    """The index of the first heading in it."""


def nest_headings(headings: list[RenderedHeading]) -> None:
    """Put each heading below the one that opens its entry, by changing its `level`.

    A "Types" `h3` in the entry of a function with an `h4` would otherwise end that function's
    section, and so would each `h1` on a page that gives one to every nested `section`.
    """
    levels = [heading.level for heading in headings]
    if not any(a > b or b == 1 for a, b in pairwise(levels)):
        return
    scopes = _find_scopes(headings)
    outranking = {i: scope for i, scope in scopes.items() if levels[i] < levels[scope.opener]}
    boxes_by_text = defaultdict(set)
    for index, scope in outranking.items():
        boxes_by_text[normalized_text(headings[index].node)].add(scope.box.mem_id)
    box_shifts: dict[int, int] = {}
    for index, (box, opener) in scopes.items():
        heading, top = headings[index], headings[opener]
        if heading.is_nested:  # In a quote or a list, it ends no section.
            continue
        if index in outranking:
            is_label = len(boxes_by_text[normalized_text(heading.node)]) > 1
            is_inner = is_label or _is_entry(box, top, levels[opener - 1])
        else:
            is_inner = levels[index] == levels[opener] == 1 and _is_subsection(heading, top, box)
        shift = max(box_shifts.get(box.mem_id, 0), top.level - levels[opener])
        if is_inner:
            shift = max(shift, top.level + 1 - levels[index])
            if index in outranking:
                box_shifts[box.mem_id] = shift
        heading.level = min(levels[index] + shift, _MAX_LEVEL)


def _find_scopes(headings: list[RenderedHeading]) -> dict[int, _Scope]:
    """Return the scope of each heading, by its index, except where that holds the first heading."""
    openers: dict[int, int] = {}
    scopes = {}
    for index, heading in enumerate(headings):
        for box in ancestors(heading.node):
            if (opener := openers.setdefault(box.mem_id, index)) != index:
                if opener:
                    scopes[index] = _Scope(box, opener)
                break
    return scopes


def _is_entry(box: LexborNode, top: RenderedHeading, previous_level: int) -> bool:
    """Return whether a box is one entry of a section, and not the page's whole article."""
    return box.tag in _SECTION_TAGS and bool(top.node.id) and previous_level > 1


def _is_subsection(heading: RenderedHeading, top: RenderedHeading, box: LexborNode) -> bool:
    """Return whether `top` heads the `section` that is `box`, and `heading` one inside it."""
    inner, outer = _section_id(heading.node), _section_id(top.node)
    return outer == box.mem_id and inner not in (None, outer)


def _section_id(node: LexborNode) -> int | None:
    boxes = ancestors(node, _MAX_WRAPPERS)
    return next((box.mem_id for box in boxes if box.tag == "section"), None)
