"""Footnotes, as `[^1]` and `[^1]: The note.`, where both ends are in the content."""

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
from pulpie_cli.html.render.line import HARD_BREAK
from pulpie_cli.html.render.text import nothing
from pulpie_cli.html.render.writer import Kind, Rule, Writer
from pulpie_cli.text.html_tags import BLOCK_TAGS

_LABEL = re.compile(r"[\[(]?\s*((?:[a-z]{1,4} )?\d{1,4}|[a-z]{1,3}|[*†‡]{1,3})\s*[\])]?")
_HINT = re.compile(r"footnote|noteref|fnref|_ftn|cite[_-]note")
_NODES_IN_REFERENCE = 10
_LONGEST_LINK_BACK = 10
_NOTE_TAGS = ("li", "aside", "div", "p", "dd", "table")
_SECTION_HEADINGS = tag_ids("h1 h2 h3")
_WRAPPERS_TRIED = 3
# A reader that lacks footnotes takes `[^1]: word` for a link's definition, and hides it.
_READS_AS_TARGET = re.compile(r"""(?:<[^>]*>|\S+)(?:\s+["'(].*["')])?""", re.DOTALL)


def rules_for(root: LexborNode) -> dict[int, Rule]:
    """Rules, by `mem_id`, for the references, the notes and the links back."""
    local_links = limit_nesting(root.css('a[href^="#"]'))
    references = [(link, label) for link in local_links if (label := _label(link))]
    if not references:
        return {}
    targets = {attribute(node, "name"): node for node in root.css("a[name]")}
    targets |= {node.id or "": node for node in root.css("[id]")}
    rules: dict[int, Rule] = {}
    labels: dict[int, str] = {}
    taken: set[str] = set()
    named = {_fragment(link) for link, _ in references}
    blocks = {name: _block_at(target) for name, target in targets.items() if name in named}
    candidates = {block.mem_id: block for block in filter(None, blocks.values())}
    notes = {block.mem_id for block in limit_nesting(list(candidates.values())) if _is_note(block)}
    for link, shown in references:
        note = blocks.get(_fragment(link))
        if link.mem_id in rules or note is None or note.mem_id not in notes:
            continue
        if note.mem_id not in labels:
            label = shown.replace(" ", "-")
            if label in taken or not label[-1].isalnum():
                label = f"note_{len(labels) + 1}"
            taken.add(label)
            labels[note.mem_id] = label
            rules[note.mem_id] = partial(_write_note, label, shown)
            rules |= dict.fromkeys(_furniture(note, targets), nothing)
        rules[_whole(link).mem_id] = partial(_write_reference, labels[note.mem_id])
    return rules


def _fragment(link: LexborNode) -> str:
    return unquote(attribute(link, "href")[1:])


def _label(link: LexborNode) -> str:
    """The mark that a link shows, if it is a reference to a note."""
    match = _LABEL.fullmatch(normalized_text(link))
    if not match or short_text(link, _NODES_IN_REFERENCE) is None:
        return ""
    if any(node is not None and node.tag == "sup" for node in (link.parent, link.first_child)):
        return match[1]
    return match[1] if _HINT.search(" ".join(filter(None, link.attributes.values()))) else ""


def _whole(link: LexborNode) -> LexborNode:
    """The link, or the `sup` that holds nothing else but brackets."""
    parent = link.parent
    if parent is None or parent.tag != "sup":
        return link
    return parent if _LABEL.fullmatch(short_text(parent, _NODES_IN_REFERENCE) or "") else link


def _block_at(target: LexborNode) -> LexborNode | None:
    """The block that an id names or stands at the start of."""
    note: LexborNode | None = target
    if target.tag == "dt":
        note = next_sibling(target)
    elif target.tag not in BLOCK_TAGS:
        blocks = (node for node in ancestors(target, _WRAPPERS_TRIED) if node.tag in BLOCK_TAGS)
        note = next(blocks, None)
        start = leading_elements(note, _NODES_IN_REFERENCE) if note is not None else ()
        if all(node.mem_id != target.mem_id for node in start):
            return None
    return note if note is not None and note.tag in _NOTE_TAGS else None


def _is_note(block: LexborNode) -> bool:
    return find_tag(block, _SECTION_HEADINGS) is None


def _furniture(note: LexborNode, targets: dict[str, LexborNode]) -> list[int]:
    """The note's links back to the text, and its label."""
    found = [node.mem_id for node in note.css(".mw-cite-backlink, .backrefs, span.label")]
    for link in limit_nesting(note.css('a[href^="#"]')):
        target = targets.get(_fragment(link))
        if target is None or target.tag not in ("a", "sup") or _block_at(target) is not None:
            continue
        if len(link.text()) <= _LONGEST_LINK_BACK:
            found.append(link.mem_id)
    if note.tag == "dd" and (term := previous_sibling(note)) is not None:
        found.append(term.mem_id)
    return found


def _write_reference(label: str, node: LexborNode, writer: Writer) -> bool:
    writer.line.literal(f"[^{label}]")
    following = node.next
    if following is not None and (following.text_content or "").startswith(("(", ":")):
        writer.line.literal("<!-- -->")  # Else it would start a link or a note.
    return True


def _write_note(label: str, shown: str, node: LexborNode, writer: Writer) -> bool:
    if not writer.can_nest:
        return False
    blocks = writer.nested(node)
    paragraphs = [b.text for b in takewhile(lambda block: block.kind is Kind.PARAGRAPH, blocks)]
    mark = re.escape(shown)
    own_mark = rf"^(?:<sup>\[?{mark}\]?\s*</sup>|\[{mark}\]|\[\]|{mark}\\[.)]|[.:])(?:\s|\\\n)*"
    text = re.sub(own_mark, "", HARD_BREAK.join(paragraphs))
    guard = " <!-- -->" if _READS_AS_TARGET.fullmatch(text) else ""
    writer.add(Kind.FOOTNOTE, f"[^{label}]: {text}{guard}".rstrip())
    writer.blocks += blocks[len(paragraphs) :]
    return True
