"""Making each code block a `pre` that holds just its code and names its language."""

import re
from itertools import pairwise

from selectolax.lexbor import LexborNode

from pulpie_cli.markdown.nodes import after, ancestors, attribute, before, classes, short_text
from pulpie_cli.markdown.tags import names
from pulpie_cli.markdown.tidy.code_text import code_text
from pulpie_cli.markdown.tidy.edits import detach, empty, new
from pulpie_cli.markdown.tidy.languages import KNOWN, language_of
from pulpie_cli.markdown.tidy.survey import Survey, Trait

_KEEPS_SPACE = re.compile(r"white-?space\s*[:-]\s*(?:pre|break-spaces)")
_MONOSPACE = re.compile(r"monospace|font-mono|courier|consolas|menlo", re.IGNORECASE)
_AS_BLOCK = re.compile(r"display\s*:\s*(?:block|grid)|(?:^|\s)block(?:\s|$)")
_LINES_INSIDE = "br, div.line, .cm-line, .view-line, .crayon-line, .CodeMirror-line, td.blob-code"
_PROSE_INSIDE = "p, h1, h2, h3, h4, ul"
_BOX_TAGS = names("div figure span header figcaption")
_TOOLBAR_WORDS = names("copy copied copied! code to clipboard")
_GUTTER_TAGS = names("td div span pre ul ol code")
_GUTTER_NAME = re.compile(r"gutter|line-?n|\bgl\b", re.IGNORECASE)
_LINE_NUMBER = re.compile(r"\d{1,9}")
_NODES_A_NUMBER = 6
_NODES_IN_TOOLBAR = 30
_WRAPPERS_TRIED = 3
_LONGEST_HEADER = 80


def flatten(blocks: list[LexborNode]) -> list[LexborNode]:
    """Leave just the code in each `pre`, and return those that were not inside another."""
    for block in blocks:
        if block.parent is not None:
            _flatten(block)
    return [block for block in blocks if block.parent is not None]


def normalise(blocks: list[LexborNode], found: Survey) -> None:
    """Clear away what surrounds the blocks, and make blocks of code that is not in a `pre`."""
    for block in blocks:
        _remove_gutter(block)
        block.attrs["data-language"] = _remove_toolbar(block, attribute(block, "data-language"))
    for first, second in pairwise(blocks):
        if second.text_lexbor() == first.text_lexbor() and _is_dark(first) != _is_dark(second):
            detach(first if _is_dark(first) else second)
    for holder in found.nodes[Trait.CODE_HOLDER]:
        if _holds_block(holder):
            _replace(holder)
    for styled in found.nodes[Trait.STYLED]:
        if styled.tag != "pre" and _KEEPS_SPACE.search(style := attribute(styled, "style")):
            _keep_lines(styled, style)


def _flatten(block: LexborNode) -> None:
    language = language_of(block)
    code = code_text(_without_header(block))
    for inner in block.css("pre")[1:]:
        detach(inner)
    empty(block)
    block.insert_child(code)
    block.attrs["data-language"] = language or ("pycon" if code.startswith(">>> ") else "")


def _without_header(block: LexborNode) -> LexborNode:
    """Some pages put a title bar inside the `pre`, before its one `code`."""
    if block.first_child is None or block.first_child.tag != "div":
        return block
    inner = block.css("code")
    if len(inner) != 1 or _is_in_sentence(inner[0]):
        return block
    rest = len(block.text_lexbor().strip()) - len(inner[0].text_lexbor().strip())
    return inner[0] if rest <= _LONGEST_HEADER else block


def _is_dark(block: LexborNode) -> bool:
    """A page may hold each block twice, once for either colour scheme."""
    return any(
        "dark"
        in f"{attribute(node, 'class')} {attribute(node, 'data-theme')}".replace("dark:hidden", "")
        for node in (block, *ancestors(block, 2))
    )


def _is_in_sentence(node: LexborNode) -> bool:
    return any(side is not None and side.is_text_node for side in (before(node), after(node)))


def _remove_gutter(block: LexborNode) -> None:
    """Remove the box beside the block that counts its lines."""
    lines = block.text_lexbor().strip("\n").count("\n") + 1
    for box in (block, *ancestors(block, _WRAPPERS_TRIED)):
        for side in (before(box), after(box)):
            if side is not None and side.is_element_node and _counts(side, lines):
                detach(side)
                return


def _counts(node: LexborNode, lines: int) -> bool:
    if (
        node.tag not in _GUTTER_TAGS
        or not (short_text(node, _NODES_A_NUMBER * (lines + 2)) or "")[:1].isdecimal()
    ):
        return False
    numbers = node.text(separator=" ").split()
    if not all(map(_LINE_NUMBER.fullmatch, numbers)) or abs(len(numbers) - lines) > 1:
        return False
    if any(int(number) != int(numbers[0]) + step for step, number in enumerate(numbers)):
        return False
    is_named = _GUTTER_NAME.search(attribute(node, "class")) is not None
    is_cell_of_code = node.tag == "td" and node.css_first("pre") is not None
    # Output that happens to count, in a block of its own, has the same shape as a gutter.
    return is_named or is_cell_of_code or (len(numbers) > 1 and node.css_first("pre") is None)


def _remove_toolbar(block: LexborNode, language: str) -> str:
    """Remove "Copy" and the language's name from around the block, and return the language."""
    for box in (block, *ancestors(block, _WRAPPERS_TRIED - 1)):
        neighbours = [side for side in (before(box), after(box)) if side is not None]
        for side in neighbours:
            is_label = side.tag in _BOX_TAGS and side.css_first("pre, img, a, label") is None
            words = ((is_label and short_text(side, _NODES_IN_TOOLBAR)) or "").lower().split()
            words = [word.removesuffix("copy") or word for word in words]
            named = set(words) - _TOOLBAR_WORDS
            is_language = named == {language} or (
                not language and len(named) == 1 and named <= KNOWN
            )
            if words and words != ["code"] and (not named or is_language or _is_badge(side)):
                language = language or "".join(named & KNOWN)
                detach(side)
        if any(side.tag not in _BOX_TAGS and side.tag != "button" for side in neighbours):
            break
    return language


def _is_badge(node: LexborNode) -> bool:
    return "lang" in classes(node)


def _holds_block(holder: LexborNode) -> bool:
    if holder.tag != "code":
        return (
            holder.css_first(_LINES_INSIDE) is not None
            and holder.css_first(f"{_PROSE_INSIDE}, pre:not(.CodeMirror-line)") is None
        )
    markup = holder.inner_html or ""
    if "\n" not in markup and "<br" not in markup and "<div" not in markup:
        return False
    parent = holder.parent
    if parent is None or parent.tag in ("td", "th", "dt", "a", "code"):
        return False
    if _is_in_sentence(holder):
        return False
    hints = f"{attribute(holder, 'style')} {attribute(holder, 'class')}"
    if holder.css_first("pre") is not None:
        return False
    if holder.css_first("br, div") is not None or _AS_BLOCK.search(hints):
        return True
    is_styled = _KEEPS_SPACE.search(hints) or "language-" in hints or "hljs" in hints
    return "\n" in holder.text_lexbor().strip() and bool(is_styled or parent.tag in _BOX_TAGS)


def _replace(holder: LexborNode) -> None:
    if holder.parent is None:
        return
    has_lines = holder.css_first(f"{_LINES_INSIDE}, div > div") is not None
    keeps_newlines = not has_lines or bool(_KEEPS_SPACE.search(attribute(holder, "style")))
    block = new(holder, "pre", code_text(holder, keeps_newlines=keeps_newlines))
    block.attrs["data-language"] = _remove_toolbar(holder, language_of(holder))
    # The holder stays, with whatever hides or names it, and its insides leave the page.
    for inner in holder.css("code"):
        if inner.mem_id != holder.mem_id:
            detach(inner)
    empty(holder)
    holder.insert_child(block)
    if holder.tag in ("table", "code"):
        holder.unwrap()


def _keep_lines(node: LexborNode, style: str) -> None:
    """An element that keeps its newlines is code if it is monospaced, else text with breaks."""
    if node.tag == "div" and _MONOSPACE.search(f"{style} {attribute(node, 'class')}"):
        if node.css_first(f"{_PROSE_INSIDE}, pre") is None:
            _replace(node)
        return
    for child in list(node.iter(include_text=True)):
        first, *rest = (child.text_content or "").split("\n")
        if rest:
            child.insert_before(first)
            for line in rest:
                child.insert_before(node.parser.create_node("br"))
                child.insert_before(line)
            detach(child)
