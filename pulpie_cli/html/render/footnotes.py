"""Rules that write footnotes as `[^1]` and `[^1]: The note.`, if both are in the content."""

import re
from functools import partial
from itertools import takewhile
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    find_tag,
    leading_elements,
    limit_nesting,
    next_sibling,
    normalized_text,
    previous_sibling,
    short_text,
    tag_ids,
)
from pulpie_cli.html.render.anchors import add_marks, split_marks
from pulpie_cli.html.render.inline import skip_element
from pulpie_cli.html.render.line import HARD_BREAK
from pulpie_cli.html.render.writer import BlockKind, ElementRule, MarkdownWriter
from pulpie_cli.text.html_tags import BLOCK_TAGS

_LABEL = re.compile(r"[\[(]?\s*((?:[a-z]{1,4} )?\d{1,4}|[a-z]{1,3}|[*†‡]{1,3})\s*[\])]?")
_FOOTNOTE_HINT = re.compile(r"footnote|noteref|fnref|_ftn|cite[_-]note")
_MAX_REFERENCE_NODES = 10
_MAX_BACKLINK_CHARS = 10
_NOTE_TAGS = ("li", "aside", "div", "p", "dd", "table")
_SECTION_HEADINGS = tag_ids("h1 h2 h3")
_MAX_WRAPPERS = 3
# A parser without footnotes takes `[^1]: word` for a link definition, and hides it.
_LINK_DEFINITION = re.compile(r"""(?:<[^>]*>|\S+)(?:\s+["'(].*["')])?""", re.DOTALL)


def build_overrides(root: LexborNode) -> dict[int, ElementRule]:
    """Return rules, by `mem_id`, for the references, the notes and their backlinks."""
    local_links = limit_nesting(root.css('a[href^="#"]'))
    references = [(link, label) for link in local_links if (label := _reference_label(link))]
    if not references:
        return {}
    targets = {attribute(node, "name"): node for node in root.css("a[name]")}
    targets |= {node.id or "": node for node in root.css("[id]")}
    rules: dict[int, ElementRule] = {}
    labels: dict[int, str] = {}
    used_labels: set[str] = set()
    fragments = {_fragment(link) for link, _ in references}
    blocks = {name: _block_at(target) for name, target in targets.items() if name in fragments}
    candidates = {block.mem_id: block for block in filter(None, blocks.values())}
    notes = {block.mem_id for block in limit_nesting(list(candidates.values())) if _is_note(block)}
    for link, shown in references:
        note = blocks.get(_fragment(link))
        if link.mem_id in rules or note is None or note.mem_id not in notes:
            continue
        if note.mem_id not in labels:
            label = shown.replace(" ", "-")
            if label in used_labels or not label[-1].isalnum():
                label = f"note_{len(labels) + 1}"
            used_labels.add(label)
            labels[note.mem_id] = label
            rules[note.mem_id] = partial(_write_note, label, shown)
            rules |= dict.fromkeys(_find_backlinks(note, targets), skip_element)
        rules[_reference_element(link).mem_id] = partial(_write_reference, labels[note.mem_id])
    return rules


def _fragment(link: LexborNode) -> str:
    return unquote(attribute(link, "href")[1:])


def _reference_label(link: LexborNode) -> str:
    """Return the label that a link shows if it refers to a note, else an empty string."""
    match = _LABEL.fullmatch(normalized_text(link))
    if not match or short_text(link, _MAX_REFERENCE_NODES) is None:
        return ""
    if any(node is not None and node.tag == "sup" for node in (link.parent, link.first_child)):
        return match[1]
    attribute_values = " ".join(filter(None, link.attributes.values()))
    return match[1] if _FOOTNOTE_HINT.search(attribute_values) else ""


def _reference_element(link: LexborNode) -> LexborNode:
    """Return the `sup` around the link if it adds only brackets, else the link."""
    parent = link.parent
    if parent is None or parent.tag != "sup":
        return link
    return parent if _LABEL.fullmatch(short_text(parent, _MAX_REFERENCE_NODES) or "") else link


def _block_at(target: LexborNode) -> LexborNode | None:
    """Return the block that a link's target is, or is at the start of, if it could be a note."""
    note: LexborNode | None = target
    if target.tag == "dt":
        note = next_sibling(target)
    elif target.tag not in BLOCK_TAGS:
        blocks = (node for node in ancestors(target, _MAX_WRAPPERS) if node.tag in BLOCK_TAGS)
        note = next(blocks, None)
        start = leading_elements(note, _MAX_REFERENCE_NODES) if note is not None else ()
        if all(node.mem_id != target.mem_id for node in start):
            return None
    return note if note is not None and note.tag in _NOTE_TAGS else None


def _is_note(block: LexborNode) -> bool:
    return find_tag(block, _SECTION_HEADINGS) is None


def _find_backlinks(note: LexborNode, targets: dict[str, LexborNode]) -> list[int]:
    """Return the `mem_id`s of the note's own label and of its links back to the text."""
    found = [node.mem_id for node in note.css(".mw-cite-backlink, .backrefs, span.label")]
    for link in limit_nesting(note.css('a[href^="#"]')):
        target = targets.get(_fragment(link))
        if target is None or target.tag not in ("a", "sup") or _block_at(target) is not None:
            continue
        if len(link.text()) <= _MAX_BACKLINK_CHARS:
            found.append(link.mem_id)
    if note.tag == "dd" and (term := previous_sibling(note)) is not None:
        found.append(term.mem_id)
    return found


def _write_reference(label: str, node: LexborNode, writer: MarkdownWriter) -> bool:
    writer.line.add_literal(f"[^{label}]")
    following = node.next
    if following is not None and (following.text_content or "").startswith(("(", ":")):
        writer.line.add_literal("<!-- -->")  # Else it would start a link or a note.
    return True


def _write_note(label: str, shown: str, node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a footnote's definition, without the label `shown` that its text starts with."""
    if not writer.can_nest:
        return False
    blocks = writer.render_blocks(node)
    paragraphs = [
        b.text for b in takewhile(lambda block: block.kind is BlockKind.PARAGRAPH, blocks)
    ]
    text, ids = split_marks(HARD_BREAK.join(paragraphs))
    mark = re.escape(shown)
    own_mark = rf"^(?:<sup>\[?{mark}\]?\s*</sup>|\[{mark}\]|\[\]|{mark}\\[.)]|[.:])(?:\s|\\\n)*"
    text = re.sub(own_mark, "", text)
    guard = " <!-- -->" if _LINK_DEFINITION.fullmatch(text) else ""
    writer.add_block(BlockKind.FOOTNOTE, add_marks(f"[^{label}]: {text}{guard}".rstrip(), ids))
    writer.blocks += blocks[len(paragraphs) :]
    return True
