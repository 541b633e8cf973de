"""Clean interactive controls: buttons, form fields, permalink marks and tab sets."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.index import ElementIndex, Trait
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    child_elements,
    classes,
    create_element,
    detach,
    find_tag,
    first_content_child,
    is_leaf,
    leading_elements,
    next_sibling,
    normalized_text,
    previous_sibling,
    remove_children,
    short_text,
    tag_ids,
)
from pulpie_cli.text.html_tags import HEADING_LEVELS, name_set
from pulpie_cli.text.marks import BLANK

# The private-use characters are the glyphs of icon fonts.
_PERMALINK_MARKS = re.compile(f"[{BLANK}¶§#🔗⚓∞◆↩↵↑⤴^\ufe0e\ufe0f\ue000-\uf8ff]+")
_PERMALINK_CLASSES = name_set(
    """headerlink hash-link header-anchor heading-anchor anchor-link anchorjs-link permalink anchor
    sl-anchor-link heading-link header-link copiable-link tsd-anchor-icon"""
)
_PERMALINK_TEXT = re.compile(
    r"\W{1,2}"
    r"|(?:perma(?:nent )?|direct |copy |anchor |heading )?(?:link|anchor)(?: (?:to|for) .*)?",
    re.IGNORECASE,
)
_TO_TOP = re.compile(r"^top$|to[-_]?top", re.IGNORECASE)
_ALSO_OPERATORS = ("#", "^", "§", "¶", "∞", "↑")
_TEXT_TAGS = name_set("td th li dt p h1 h2 h3 h4 h5 h6")
_UI_COMMAND = re.compile(r"copy|(show|read|see|view) (more|less|all)|more|close", re.IGNORECASE)
_LINK = tag_ids("a")
_CODE = tag_ids("code")
_SUBHEADINGS = tag_ids("h2 h3 h4 h5 h6")
_MAX_BUTTON_NODES = 40
_MAX_BUTTON_WRAPPERS = 2
_MAX_TASK_WRAPPERS = 3
_MIN_QUESTION_WORDS = 3
_QUESTION = re.compile(r"accordion|faq|question|collaps", re.IGNORECASE)

_ENDPOINT = re.compile(r"(?i:get|post|put|patch|delete|del|head|options) ?(?:/|https?://)")
_STATUS = re.compile(r"(?:[1-5]XX|20[0-7]|30[1-8]|4[0-2]\d|50[0-4])(?!\S)")
_IDENTIFIER = re.compile(r"[a-z_$][\w$.\[\]-]*|X(?:-\w+)+", re.ASCII)
_COMPOUND_NAME = re.compile(r"[a-z]_[a-z]|[a-z]{2}[A-Z][a-z]")
_FIELD_MARKUP = re.compile(r"<code|(?:property|prop|param|field)-name")

_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
_NAMED_BY_ICON = name_set("label button td th")
_MAX_GLYPHS = 5
_MAX_ICON_WRAPPERS = 3

_PANEL_REFERENCES = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_TITLE_TAGS = ("div", *HEADING_LEVELS)
_PANEL_TAGS = name_set("div section pre figure")
_MAX_CONTROLS_BESIDE_TABS = 2
_MAX_CONTROL_CHARS = 20
_MAX_TAB_WRAPPERS = 4
_MAX_LABEL_NODES = 30
_MAX_LABEL_CHARS = 100


def clean_controls(index: ElementIndex) -> None:
    """Remove permalink marks, buttons and form fields, but keep any content that they hold.

    Each `q` gets its quotation marks too.
    """
    for link in index.nodes[Trait.LOCAL_LINK]:
        if _is_permalink_mark(link) or _is_arrow_to_top(link):
            remove_children(link)  # Its id and its target still name the heading.
    for button in index.nodes[Trait.BUTTON]:
        if _is_api_button(button):
            for part in child_elements(button):
                part.insert_after(" ")
        elif not _is_content_button(button):
            detach(button)
    for form in index.nodes[Trait.FORM]:
        _convert_parameter_form(form)
    for field in index.nodes[Trait.INPUT]:
        _clean_field(field)
    for quotation in index.nodes[Trait.QUOTATION]:  # A browser supplies these marks.
        quotation.insert_before("“")
        quotation.insert_after("”")


def _is_permalink_mark(link: LexborNode) -> bool:
    text = link.text_lexbor().strip()
    if _PERMALINK_TEXT.fullmatch(text) and not _PERMALINK_CLASSES.isdisjoint(classes(link)):
        return find_tag(link, _CODE) is None
    if not _PERMALINK_MARKS.fullmatch(text) or find_tag(link, _CODE) is not None:
        return False
    return not (text in _ALSO_OPERATORS and _is_part_of_text(link))


def _is_arrow_to_top(link: LexborNode) -> bool:
    """Return whether a link is only a picture, in a box that is named for the top of the page."""
    picture, box = link.first_child, link.parent
    if picture is None or picture.next is not None or picture.tag != "img" or box is None:
        return False
    return attribute(link, "href").startswith("#") and bool(_TO_TOP.search(attribute(box, "class")))


def _is_part_of_text(link: LexborNode) -> bool:
    """Return whether the link is a word of a sentence, or all of a cell, item or heading."""
    sides = previous_sibling(link), next_sibling(link)
    if all(side is None for side in sides):
        return link.parent is not None and link.parent.tag in _TEXT_TAGS
    return all(side is not None and side.is_text_node for side in sides)


def _is_content_button(button: LexborNode) -> bool:
    """Return whether a button is a heading's text, a question, an image or a word in a sentence."""
    text = short_text(button, _MAX_BUTTON_NODES)
    if text is None:
        return True
    if not text:
        return button.css_first("img[alt]:not([alt=''])") is not None
    if _is_linked_summary(button):
        return True
    for outer in ancestors(button, _MAX_BUTTON_WRAPPERS):
        if outer.tag in HEADING_LEVELS or outer.tag in ("dt", "th"):
            return short_text(outer, _MAX_BUTTON_NODES) == text
    if (
        find_tag(button, _SUBHEADINGS) is not None
        or text.endswith("?")
        or expands_text_panel(button)
    ):
        return True
    if _QUESTION.search(attribute(button, "class")):
        return len(text.split()) >= _MIN_QUESTION_WORDS
    in_text = [
        side is not None and side.is_text_node
        for side in (previous_sibling(button), next_sibling(button))
    ]
    in_paragraph = button.parent is not None and button.parent.tag == "p"
    return all(in_text) or (in_paragraph and any(in_text) and not _UI_COMMAND.match(text))


def _is_api_button(button: LexborNode) -> bool:
    """Return whether a button shows an endpoint, a status code or a field's name."""
    if not short_text(button, _MAX_BUTTON_NODES):
        return False
    text = " ".join(button.text(separator=" ").split())
    if _ENDPOINT.match(text):
        return True
    attributes = button.attributes
    if "aria-haspopup" in attributes:
        return False
    expands = "aria-expanded" in attributes or "expand" in attribute(button, "aria-label")
    if _STATUS.match(text):
        return (
            expands
            or button.css_first("p, code, strong, [class*=status], [class*=code]") is not None
        )
    if expands and _IDENTIFIER.fullmatch(text) and _is_in_first_cell(button):
        return True
    if is_leaf(button):
        return False
    return _FIELD_MARKUP.search(button.inner_html or "") is not None


def _is_in_first_cell(button: LexborNode) -> bool:
    cells = (outer for outer in ancestors(button, _MAX_BUTTON_WRAPPERS) if outer.tag == "td")
    return any(previous_sibling(cell) is None for cell in cells)


def _convert_parameter_form(form: LexborNode) -> None:
    """Make plain content of a form that documents an API's parameters, with their names as code."""
    labels = [(label, short_text(label, _MAX_LABEL_NODES) or "") for label in form.css("label")]
    names = [(label, text) for label, text in labels if _IDENTIFIER.fullmatch(text)]
    is_named = "param" in f"{attribute(form, 'class')} {attribute(form, 'name')}".lower()
    if not (any(_COMPOUND_NAME.search(text) for _, text in names) or (names and is_named)):
        return
    if 2 * len(names) > len(labels):
        for label, text in names:
            label.insert_before(create_element(label, "code", text))
            label.insert_before(" ")
            detach(label)
        form.unwrap()


def name_icons(index: ElementIndex) -> None:
    """Remove the glyphs of icon fonts. One that is all of a label or a cell becomes its title."""
    if not _PRIVATE_USE.search(index.body.text_lexbor()):
        return
    for node in list(index.body.traverse(include_text=True)):
        text = (node.text_content or "").strip()
        if not text or len(text) > _MAX_GLYPHS or _PRIVATE_USE.sub("", text).strip():
            continue
        owners = list(ancestors(node, _MAX_ICON_WRAPPERS))
        if not owners[0].attributes or owners[0].tag in ("pre", "code", "a"):
            continue  # Nothing gives it an icon font, or it is a permalink's mark.
        owners = [owner for owner in owners if short_text(owner, _MAX_LABEL_NODES) == text]
        if any(o.tag in _NAMED_BY_ICON or attribute(o, "role") == "tab" for o in owners):
            names = (attribute(owner, name) for owner in owners for name in ("aria-label", "title"))
            node.insert_before(next(filter(None, names), ""))
        detach(node)


def _is_linked_summary(button: LexborNode) -> bool:
    """Return whether a button is a collapsed item's summary with a link, as in Swagger UI."""
    attributes = button.attributes
    is_expandable = "aria-expanded" in attributes and "aria-haspopup" not in attributes
    return is_expandable and find_tag(button, _LINK) is not None


def expands_text_panel(button: LexborNode) -> bool:
    """Return whether a button expands the panel after it, and that panel is text and not a menu."""
    panel = next_sibling(button) if "aria-expanded" in button.attributes else None
    if panel is None or not panel.is_element_node or "aria-haspopup" in button.attributes:
        return False
    return any(inner.tag in ("p", "pre") for inner in leading_elements(panel, _MAX_BUTTON_NODES))


def _clean_field(field: LexborNode) -> None:
    """Replace a read-only field with its text as code, and remove any other field.

    A checkbox stays if it belongs to a task list, or is disabled and in a table cell.
    """
    attributes, cell = field.attributes, field.parent
    is_textarea = field.tag == "textarea"
    is_shown = "readonly" in attributes or (is_textarea and "code" in classes(field))
    if is_shown and attributes.get("type", "text") in ("text", "url"):
        text = field.text() if is_textarea else attribute(field, "value")
        if text and "style" not in attributes and "hidden" not in attributes:
            field.insert_before(create_element(field, "pre" if is_textarea else "code", text))
    in_cell = cell is not None and cell.tag == "td" and "disabled" in attributes
    if not (_is_task_checkbox(field) or (in_cell and attributes.get("type") == "checkbox")):
        detach(field)


def _is_task_checkbox(field: LexborNode) -> bool:
    if attribute(field, "type") != "checkbox" or previous_sibling(field) is not None:
        return False
    wrappers = ancestors(field, _MAX_TASK_WRAPPERS)
    item = next((wrapper for wrapper in wrappers if wrapper.tag == "li"), None)
    if item is None:
        return False
    is_named = any("task" in attribute(node, "class") for node in (item, *ancestors(item, 1)))
    return is_named or "disabled" in field.attributes


# Tab sets


def expand_tabs(index: ElementIndex) -> None:
    """Show every panel of each tab set, with its tab's label above it."""
    tab_lists = {node.mem_id: node for node in index.nodes[Trait.TAB_LIST]}
    by_id = {node.id: node for node in reversed(index.body.css("[id]"))} if tab_lists else {}
    for tab_list in tab_lists.values():
        tabs = _find_tabs(tab_list)
        panels = tabs and (
            _find_referenced_panels(tabs, by_id) or _find_following_panels(tab_list, len(tabs))
        )
        for tab, panel in zip(tabs, panels, strict=False):
            index.revealed.add(panel.mem_id)
            _insert_label(panel, tab)
            detach(tab)
    radios = [field for field in index.nodes[Trait.INPUT] if attribute(field, "type") == "radio"]
    seen: set[int] = set()
    for radio in radios:
        if radio.mem_id not in seen:
            _expand_radio_tabs(radio, index, seen)


def _expand_radio_tabs(first: LexborNode, index: ElementIndex, seen: set[int]) -> None:
    """Label the panels that follow a run of radio buttons with labels, and add those to `seen`."""
    labels: list[LexborNode] = []
    radio: LexborNode | None = first
    while radio is not None and attribute(radio, "type") == "radio":
        seen.add(radio.mem_id)
        if (label := next_sibling(radio)) is None or label.tag != "label":
            return
        labels.append(label)
        radio = next_sibling(label)
    panels = _next_elements(labels[-1], len(labels))
    if len(panels) < len(labels) or any(panel.tag not in ("div", "section") for panel in panels):
        return
    named = panels if len(labels) == 1 else [first, *panels]
    is_named = any("tab" in attribute(node, "class") for node in named)
    if is_named or (len(labels) > 1 and all(map(_opens_with_listing, panels))):
        for label, panel in zip(labels, panels, strict=True):
            index.revealed.add(panel.mem_id)
            _insert_label(panel, label)
            detach(label)


def _opens_with_listing(panel: LexborNode) -> bool:
    return any(inner.tag == "pre" for inner in leading_elements(panel, _MAX_LABEL_NODES))


def _find_tabs(tab_list: LexborNode) -> list[LexborNode]:
    """Return the tabs of a list, or none if it is something else, such as the set's wrapper."""
    children = [child for child in child_elements(tab_list) if child.tag != "input"]
    if any(short_text(child, _MAX_LABEL_NODES * _MAX_LABEL_NODES) is None for child in children):
        return []
    tabs = tab_list.css("[role=tab]")
    if not tabs and len(children) == 1 and children[0].tag in ("ul", "div"):
        children = child_elements(children[0])
    if not tabs and all(map(_is_tab, children)):
        tabs = children
    texts = (short_text(tab, _MAX_LABEL_NODES) for tab in tabs)
    return tabs if all(text is not None and len(text) <= _MAX_LABEL_CHARS for text in texts) else []


def _is_tab(node: LexborNode) -> bool:
    link = node.css_first("a[href]")
    if link is not None:
        return attribute(link, "href").startswith(("#", "javascript:"))
    return node.tag in ("label", "button", "li", "a") or "label" in attribute(node, "class")


def _find_referenced_panels(
    tabs: list[LexborNode], by_id: dict[str | None, LexborNode]
) -> list[LexborNode]:
    """Return the panel that each tab names by id, or none unless every tab has its own."""
    panels: dict[int, LexborNode] = {}
    for tab in tabs:
        control = tab.css_first("a, button") or tab
        ids = (attribute(node, name) for node in (tab, control) for name in _PANEL_REFERENCES)
        panel = next(filter(None, (by_id.get(i.lstrip("#")) for i in ids if i.strip("#"))), None)
        if panel is None or panel.mem_id in panels or panel.mem_id == tab.mem_id:
            return []
        panels[panel.mem_id] = panel
    return list(panels.values())


def _find_following_panels(tab_list: LexborNode, count: int) -> list[LexborNode]:
    """Return `count` elements of one tag that follow the list, directly or inside a wrapper."""
    for start in (tab_list, *ancestors(tab_list, _MAX_TAB_WRAPPERS)):
        following = _next_elements(start, count + _MAX_CONTROLS_BESIDE_TABS)
        groups = [following, *_child_groups(following[:1])]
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


def _child_groups(boxes: list[LexborNode]) -> Iterator[list[LexborNode]]:
    """Yield the children of a single element, then their children while there is only one."""
    for _ in range(_MAX_TAB_WRAPPERS):
        if len(boxes) != 1:
            return
        boxes = child_elements(boxes[0])
        yield boxes


def _is_control(node: LexborNode) -> bool:
    text = short_text(node, _MAX_LABEL_NODES)
    return text is not None and len(text) <= _MAX_CONTROL_CHARS and node.css_first("pre") is None


def _next_elements(node: LexborNode, limit: int) -> list[LexborNode]:
    found: list[LexborNode] = []
    sibling = next_sibling(node)
    while sibling is not None and len(found) < limit:
        if sibling.is_element_node:
            found.append(sibling)
        sibling = next_sibling(sibling)
    return found


def _icon_name(tab: LexborNode) -> str:
    """Return the name of a tab that shows only a picture."""
    inside = islice(tab.traverse(), _MAX_LABEL_NODES)
    names = (attribute(node, name) for node in inside for name in ("aria-label", "title", "alt"))
    return next(filter(None, names), "")


def _insert_label(panel: LexborNode, tab: LexborNode) -> None:
    text, first = normalized_text(tab) or _icon_name(tab), first_content_child(panel)
    if not text or first is None:
        return
    if first.tag in _TITLE_TAGS and short_text(first, _MAX_LABEL_NODES) == text:
        if first.tag in HEADING_LEVELS and "hidden" not in first.attrs:
            return
        if next_sibling(first) is not None:
            detach(first)  # The label again, for printing.
    panel.insert_before(create_element(panel, "p", create_element(panel, "strong", text)))
