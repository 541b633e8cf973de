"""Tab sets: every panel is shown, each after its label."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.styles import is_hidden_by_style
from pulpie_cli.html.clean.survey import Survey, Trait
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    child_elements,
    create_element,
    detach,
    first_content_child,
    next_sibling,
    normalized_text,
    short_text,
)
from pulpie_cli.text.html_tags import HEADING_LEVELS, name_set

_PANEL_REFERENCES = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_TITLE_TAGS = ("div", *HEADING_LEVELS)
_PANEL_TAGS = name_set("div section pre figure")
_CONTROLS_BESIDE_TABS = 2
_LONGEST_CONTROL = 20
_WRAPPERS_TRIED = 4
_NODES_IN_LABEL = 30
_LONGEST_LABEL = 100


def unfold(found: Survey) -> None:
    tab_lists = {node.mem_id: node for node in found.nodes[Trait.TAB_LIST]}
    by_id = {node.id: node for node in reversed(found.body.css("[id]"))} if tab_lists else {}
    for tab_list in tab_lists.values():
        tabs = _tabs(tab_list)
        panels = tabs and (_named_panels(tabs, by_id) or _following_panels(tab_list, len(tabs)))
        for tab, panel in zip(tabs, panels, strict=False):
            found.revealed.add(panel.mem_id)
            _label(panel, tab)
            detach(tab)
    # Tabs made of radio buttons have each label before its panel already.
    for field in found.nodes[Trait.INPUT]:
        label = next_sibling(field) if attribute(field, "type") == "radio" else None
        if label is None or label.tag != "label" or (content := next_sibling(label)) is None:
            continue
        if content.tag in ("div", "section") and "tab" in attribute(content, "class"):
            _label(content, label)
            detach(label)


def _tabs(tab_list: LexborNode) -> list[LexborNode]:
    """The list's labels; none if it is something else, such as the box around the whole set."""
    children = [child for child in child_elements(tab_list) if child.tag != "input"]
    if any(short_text(child, _NODES_IN_LABEL * _NODES_IN_LABEL) is None for child in children):
        return []
    tabs = tab_list.css("[role=tab]")
    if not tabs and len(children) == 1 and children[0].tag in ("ul", "div"):
        children = child_elements(children[0])
    if not tabs and all(map(_is_switch, children)):
        tabs = children
    texts = (short_text(tab, _NODES_IN_LABEL) for tab in tabs)
    return tabs if all(text is not None and len(text) <= _LONGEST_LABEL for text in texts) else []


def _is_switch(node: LexborNode) -> bool:
    link = node.css_first("a[href]")
    if link is not None:
        return attribute(link, "href").startswith(("#", "javascript:"))
    return node.tag in ("label", "button", "li", "a") or "label" in attribute(node, "class")


def _named_panels(tabs: list[LexborNode], by_id: dict[str | None, LexborNode]) -> list[LexborNode]:
    panels: dict[int, LexborNode] = {}
    for tab in tabs:
        control = tab.css_first("a, button") or tab
        ids = (attribute(node, name) for node in (tab, control) for name in _PANEL_REFERENCES)
        panel = next(filter(None, (by_id.get(i.lstrip("#")) for i in ids if i.strip("#"))), None)
        if panel is None or panel.mem_id in panels or panel.mem_id == tab.mem_id:
            return []
        panels[panel.mem_id] = panel
    return list(panels.values())


def _following_panels(tab_list: LexborNode, count: int) -> list[LexborNode]:
    """As many like boxes as there are tabs: after the list, or in the box that follows it."""
    for start in (tab_list, *ancestors(tab_list, _WRAPPERS_TRIED)):
        following = _next_elements(start, count + _CONTROLS_BESIDE_TABS)
        groups = [following, *_insides(following[:1])]
        marked = (
            [box for box in group if attribute(box, "role") == "tabpanel"] for group in groups
        )
        for group in (*marked, *groups):
            tags = {box.tag for box in group}
            if len(group) == count and len(tags) == 1 and tags <= _PANEL_TAGS:
                return group
        if not all(map(_is_control, following)):
            break  # The set ends here, and what is further out belongs to the page.
    return []


def _insides(boxes: list[LexborNode]) -> Iterator[list[LexborNode]]:
    """A box's children, then theirs for as long as there is just one."""
    for _ in range(_WRAPPERS_TRIED):
        if len(boxes) != 1:
            return
        boxes = child_elements(boxes[0])
        yield boxes


def _is_control(node: LexborNode) -> bool:
    text = short_text(node, _NODES_IN_LABEL)
    return text is not None and len(text) <= _LONGEST_CONTROL and node.css_first("pre") is None


def _next_elements(node: LexborNode, limit: int) -> list[LexborNode]:
    found: list[LexborNode] = []
    sibling = next_sibling(node)
    while sibling is not None and len(found) < limit:
        if sibling.is_element_node:
            found.append(sibling)
        sibling = next_sibling(sibling)
    return found


def _label(panel: LexborNode, tab: LexborNode) -> None:
    text, first = normalized_text(tab), first_content_child(panel)
    if not text or first is None:
        return
    if first.tag in _TITLE_TAGS and short_text(first, _NODES_IN_LABEL) == text:
        if first.tag in HEADING_LEVELS and not is_hidden_by_style(first):
            return
        if next_sibling(first) is not None:
            detach(first)  # The label again, for printing.
    panel.insert_before(create_element(panel, "p", create_element(panel, "strong", text)))
