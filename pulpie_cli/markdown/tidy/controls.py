"""Buttons, form fields and permalink marks: things to press, not to read."""

import re

from selectolax.lexbor import LexborNode

from pulpie_cli.markdown.marks import BLANK
from pulpie_cli.markdown.nodes import after, ancestors, attribute, before, classes, find, short_text
from pulpie_cli.markdown.tags import HEADING_LEVELS, names, tag_ids
from pulpie_cli.markdown.tidy.edits import detach, empty
from pulpie_cli.markdown.tidy.survey import Survey, Trait
from pulpie_cli.text import strip_controls

# The private-use characters are the glyphs of icon fonts.
_MARKS = re.compile(f"[{BLANK}¶§#🔗⚓∞◆↩↵↑⤴^\ufe0e\ufe0f\ue000-\uf8ff]+")
_PERMALINK_CLASSES = names(
    """headerlink hash-link header-anchor heading-anchor anchor-link anchorjs-link permalink anchor
    sl-anchor-link heading-link header-link copiable-link tsd-anchor-icon"""
)
_PERMALINK_TEXT = re.compile(
    r"\W{1,2}"
    r"|(?:perma(?:nent )?|direct |copy |anchor |heading )?(?:link|anchor)(?: (?:to|for) .*)?",
    re.IGNORECASE,
)
_CODE = tag_ids("code")
_SUBHEADINGS = tag_ids("h2 h3 h4 h5 h6")
_NODES_IN_BUTTON = 40
_WORDS_IN_QUESTION = 3
_QUESTION = re.compile(r"accordion|faq|question|collaps", re.IGNORECASE)


def remove(found: Survey) -> None:
    for link in found.nodes[Trait.LOCAL_LINK]:
        if _is_permalink_mark(link):
            empty(link)  # Its id and its target still name the heading.
    for button in found.nodes[Trait.BUTTON]:
        if not _is_content(button):
            detach(button)
    for field in found.nodes[Trait.INPUT]:
        if not _is_task_box(field):
            detach(field)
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
    if _MARKS.fullmatch(text):
        return find(link, _CODE) is None
    is_hint = _PERMALINK_TEXT.fullmatch(text) is not None
    return is_hint and not _PERMALINK_CLASSES.isdisjoint(classes(link))


def _is_content(button: LexborNode) -> bool:
    """Some buttons are a heading's text, a question, a picture or a word in a sentence."""
    text = short_text(button, _NODES_IN_BUTTON)
    if text is None:
        return True
    if not text:
        return button.css_first("img[alt]:not([alt=''])") is not None
    for outer in ancestors(button, 2):
        if outer.tag in HEADING_LEVELS or outer.tag == "dt":
            return short_text(outer, _NODES_IN_BUTTON) == text
    if find(button, _SUBHEADINGS) is not None or text.endswith("?"):
        return True
    if _QUESTION.search(attribute(button, "class")):
        return len(text.split()) >= _WORDS_IN_QUESTION
    return all(side is not None and side.is_text_node for side in (before(button), after(button)))


def _is_task_box(field: LexborNode) -> bool:
    if attribute(field, "type") != "checkbox" or before(field) is not None:
        return False
    item = next((outer for outer in ancestors(field, 3) if outer.tag == "li"), None)
    return item is not None and (
        "disabled" in field.attributes or "task" in attribute(item, "class")
    )
