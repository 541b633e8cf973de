"""Move each footnote that is stored inside its sentence to after its paragraph."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.index import ElementIndex, Trait
from pulpie_cli.html.nodes import (
    ancestors,
    create_element,
    detach,
    normalized_text,
    previous_sibling,
)
from pulpie_cli.text.html_tags import BLOCK_TAGS, name_set

_MARK = re.compile(r"[\[(]?(\d{1,4}|[*†‡]{1,3})[\])]?")
_MIN_NOTE_CHARS = 8  # A shorter one is the reference to a note that is elsewhere.
_MAX_NODES_BEFORE_TEXT = 12
_MAX_WRAPPERS = 12
_PARTS = name_set("li dt dd td th tr thead tbody tfoot caption")  # A note cannot follow these.


def move_inline_notes(index: ElementIndex) -> None:
    """Leave a reference in the place of each note, in the markup that the renderer knows."""
    notes = [note for note in index.nodes[Trait.INLINE_NOTE] if _is_inline_note(note)]
    # Backwards, so that the notes of one paragraph end up in order.
    for number, note in reversed(list(enumerate(notes, 1))):
        blocks = (outer for outer in ancestors(note, _MAX_WRAPPERS) if outer.tag in BLOCK_TAGS)
        block = next((outer for outer in blocks if outer.tag not in _PARTS), None)
        if block is None or block.parent is None or block.tag == "body":
            continue
        name, mark = note.id or f"inline-note-{number}", _remove_marks(note) or str(number)
        definition = note.parser.create_node("div")
        definition.inner_html = _strip_brackets(note.inner_html or "")
        definition.attrs["id"], definition.attrs["class"] = name, "footnote"
        block.insert_after(definition)
        link = create_element(note, "a", mark)
        link.attrs["href"] = f"#{name}"
        note.insert_before(create_element(note, "sup", link))
        detach(note)


def _is_inline_note(note: LexborNode) -> bool:
    if note.tag not in ("span", "d-footnote") or previous_sibling(note) is None:
        return False
    return len(normalized_text(note)) >= _MIN_NOTE_CHARS


def _remove_marks(note: LexborNode) -> str:
    """Remove the note's own number, which may stand before its text several times. Return it."""
    mark = ""
    for node in list(islice(note.traverse(include_text=True), _MAX_NODES_BEFORE_TEXT)):
        if not (text := (node.text_content or "").strip()):
            continue
        match = _MARK.fullmatch(text)
        if match is None or mark not in ("", match[1]):
            break
        mark = match[1]
        detach(node)
    return mark


def _strip_brackets(html: str) -> str:
    """Remove the brackets and breaks that AsciiDoc puts around a note."""
    bare = html.strip().removeprefix("<br>").removesuffix("<br>")
    return bare[1:-1] if bare.startswith("[") and bare.endswith("]") else html
