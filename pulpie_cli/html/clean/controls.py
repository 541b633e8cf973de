"""Buttons, form fields and permalink marks: things to press, not to read."""

import re

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.survey import Survey, Trait
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    classes,
    create_element,
    detach,
    find_tag,
    leading_elements,
    next_sibling,
    previous_sibling,
    remove_children,
    short_text,
    tag_ids,
)
from pulpie_cli.text.html_tags import HEADING_LEVELS, name_set
from pulpie_cli.text.marks import BLANK
from pulpie_cli.text.strings import strip_controls

# The private-use characters are the glyphs of icon fonts.
_MARKS = re.compile(f"[{BLANK}¶§#🔗⚓∞◆↩↵↑⤴^\ufe0e\ufe0f\ue000-\uf8ff]+")
_PERMALINK_CLASSES = name_set(
    """headerlink hash-link header-anchor heading-anchor anchor-link anchorjs-link permalink anchor
    sl-anchor-link heading-link header-link copiable-link tsd-anchor-icon"""
)
_PERMALINK_TEXT = re.compile(
    r"\W{1,2}"
    r"|(?:perma(?:nent )?|direct |copy |anchor |heading )?(?:link|anchor)(?: (?:to|for) .*)?",
    re.IGNORECASE,
)
_ALSO_OPERATORS = ("#", "^", "§", "¶", "∞", "↑")
_SAYING_TAGS = name_set("td th li dt p h1 h2 h3 h4 h5 h6")
_COMMAND = re.compile(r"copy|(show|read|see|view) (more|less|all)|more|close", re.IGNORECASE)
_LINK = tag_ids("a")
_CODE = tag_ids("code")
_SUBHEADINGS = tag_ids("h2 h3 h4 h5 h6")
_NODES_IN_BUTTON = 40
_BUTTON_WRAPPERS = 2
_TASK_WRAPPERS = 3
_WORDS_IN_QUESTION = 3
_QUESTION = re.compile(r"accordion|faq|question|collaps", re.IGNORECASE)


def remove(found: Survey) -> None:
    for link in found.nodes[Trait.LOCAL_LINK]:
        if _is_permalink_mark(link):
            remove_children(link)  # Its id and its target still name the heading.
    for button in found.nodes[Trait.BUTTON]:
        if not _is_content(button):
            detach(button)
    for field in found.nodes[Trait.INPUT]:
        _read_field(field)
    for disguised in found.nodes[Trait.EMAIL]:
        disguised.replace_with(disguised_email(disguised))
    for quotation in found.nodes[Trait.QUOTATION]:  # A browser supplies these marks.
        quotation.insert_before("“")
        quotation.insert_after("”")


def disguised_email(node: LexborNode) -> str:
    """Cloudflare scrambles all that looks like an address, even `tool@1.2`; a script undoes it."""
    try:
        key, *scrambled = bytes.fromhex(attribute(node, "data-cfemail"))
    except ValueError:
        return node.text()
    return strip_controls(bytes(byte ^ key for byte in scrambled).decode(errors="replace"))


def _is_permalink_mark(link: LexborNode) -> bool:
    text = link.text_lexbor().strip()
    if _PERMALINK_TEXT.fullmatch(text) and not _PERMALINK_CLASSES.isdisjoint(classes(link)):
        return find_tag(link, _CODE) is None
    if not _MARKS.fullmatch(text) or find_tag(link, _CODE) is not None:
        return False
    return not (text in _ALSO_OPERATORS and _is_said(link))


def _is_said(link: LexborNode) -> bool:
    """Whether the link is a word of a sentence, or all that a cell, an item or a heading says."""
    sides = previous_sibling(link), next_sibling(link)
    if all(side is None for side in sides):
        return link.parent is not None and link.parent.tag in _SAYING_TAGS
    return all(side is not None and side.is_text_node for side in sides)


def _is_content(button: LexborNode) -> bool:
    """Some buttons are a heading's text, a question, a picture or a word in a sentence."""
    text = short_text(button, _NODES_IN_BUTTON)
    if text is None:
        return True
    if not text:
        return button.css_first("img[alt]:not([alt=''])") is not None
    if _sums_up_item(button):
        return True
    for outer in ancestors(button, _BUTTON_WRAPPERS):
        if outer.tag in HEADING_LEVELS or outer.tag in ("dt", "th"):
            return short_text(outer, _NODES_IN_BUTTON) == text
    if find_tag(button, _SUBHEADINGS) is not None or text.endswith("?") or unfolds_prose(button):
        return True
    if _QUESTION.search(attribute(button, "class")):
        return len(text.split()) >= _WORDS_IN_QUESTION
    in_text = [
        side is not None and side.is_text_node
        for side in (previous_sibling(button), next_sibling(button))
    ]
    in_paragraph = button.parent is not None and button.parent.tag == "p"
    return all(in_text) or (in_paragraph and any(in_text) and not _COMMAND.match(text))


def _sums_up_item(button: LexborNode) -> bool:
    """A folded item's summary may hold a link, as an operation's does in Swagger UI."""
    attributes = button.attributes
    is_fold = "aria-expanded" in attributes and "aria-haspopup" not in attributes
    return is_fold and find_tag(button, _LINK) is not None


def unfolds_prose(button: LexborNode) -> bool:
    """Whether a button opens the panel after it, and that holds text and is no menu."""
    panel = next_sibling(button) if "aria-expanded" in button.attributes else None
    if panel is None or not panel.is_element_node or "aria-haspopup" in button.attributes:
        return False
    return any(inner.tag in ("p", "pre") for inner in leading_elements(panel, _NODES_IN_BUTTON))


def _read_field(field: LexborNode) -> None:
    """A field that cannot be edited is there to be copied, and a lone box in a cell is data."""
    attributes, cell = field.attributes, field.parent
    is_area = field.tag == "textarea"
    is_shown = "readonly" in attributes or (is_area and "code" in classes(field))
    if is_shown and attributes.get("type", "text") in ("text", "url"):
        text = field.text() if is_area else attribute(field, "value")
        if text and "style" not in attributes and "hidden" not in attributes:
            field.insert_before(create_element(field, "pre" if is_area else "code", text))
    in_cell = cell is not None and cell.tag == "td" and "disabled" in attributes
    if not (_is_task_box(field) or (in_cell and attributes.get("type") == "checkbox")):
        detach(field)


def _is_task_box(field: LexborNode) -> bool:
    if attribute(field, "type") != "checkbox" or previous_sibling(field) is not None:
        return False
    item = next((outer for outer in ancestors(field, _TASK_WRAPPERS) if outer.tag == "li"), None)
    if item is None:
        return False
    is_named = any("task" in attribute(node, "class") for node in (item, *ancestors(item, 1)))
    return is_named or "disabled" in field.attributes
