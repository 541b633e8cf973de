"""Making each code block a `pre` that holds just its code and names its language."""

import re

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.code_frames import (
    BOX_TAGS,
    remove_dark_copies,
    remove_gutter,
    remove_line_numbers,
    remove_prompt,
    remove_toolbar,
    uncode_file_name,
)
from pulpie_cli.html.clean.code_text import code_text
from pulpie_cli.html.clean.languages import language_of
from pulpie_cli.html.clean.survey import Survey, Trait
from pulpie_cli.html.nodes import (
    attribute,
    classes,
    create_element,
    detach,
    find_tag,
    is_leaf,
    limit_nesting,
    next_sibling,
    previous_sibling,
    remove_children,
    tag_ids,
)

_KEEPS_SPACE = re.compile(r"white-?space\s*[:-]\s*(?:pre|break-spaces)")
_MONOSPACE = re.compile(r"monospace|font-mono|courier|consolas|menlo", re.IGNORECASE)
_AS_BLOCK = re.compile(r"\b(?:block|grid|pre|hljs|language-)")
_NO_MARGIN = re.compile(r"margin\s*:\s*0(?![.\d])")
_PRE = tag_ids("pre")
_BREAKS = tag_ids("br div")
_LINES_INSIDE = """br, div.line, .cm-line, .view-line, .crayon-line, .CodeMirror-line, td.blob-code,
    td.hljs-ln-code, .RktBlk tr"""
_PROSE_INSIDE = "p, h1, h2, h3, h4, ul"
_LONGEST_HEADER = 80
_FEWEST_LINES = 3  # Two may be a command and its output.


def flatten(blocks: list[LexborNode]) -> list[LexborNode]:
    """Leave just the code in each `pre`, and return those that were not inside another."""
    languages: dict[int, str] = {}
    blocks = [each for block in blocks for each in _with_alternatives(block)]
    for block in blocks:
        if block.parent is not None:
            _flatten(block, language_of(block, languages))
    for run in _runs_of_lines([block for block in blocks if block.parent is not None]):
        code = "\n".join(line.text_lexbor().strip("\n") for line in run)
        for line in run[1:]:
            detach(line)
        remove_children(run[0])
        run[0].insert_child(code)
    return [block for block in blocks if block.parent is not None]


def _with_alternatives(block: LexborNode) -> list[LexborNode]:
    """Node's docs put a switch and two versions in one `pre`. Each gets its own."""
    switch = block.first_child
    if switch is None or switch.tag != "input":
        return [block]
    blocks = [block]
    versions = [
        child for child in block.iter() if child.tag == "code" and not find_tag(child, _PRE)
    ]
    for version in versions[1:]:
        blocks[-1].insert_after(create_element(block, "pre", version))
        blocks += filter(None, [blocks[-1].next])
        detach(version)
    return blocks


def _runs_of_lines(blocks: list[LexborNode]) -> list[list[LexborNode]]:
    """Some editors give each line of a listing a `pre` of its own."""
    runs: list[list[LexborNode]] = []
    for block in blocks:
        if "\n" in block.text_lexbor().strip("\n"):
            continue
        last, previous = runs[-1][-1] if runs else None, previous_sibling(block)
        is_next = last and previous and last.mem_id == previous.mem_id
        if last and is_next and _language(last) == _language(block):
            runs[-1].append(block)
        else:
            runs.append([block])
    return [run for run in runs if len(run) >= _FEWEST_LINES and any(map(_is_mid_listing, run))]


def _is_mid_listing(line: LexborNode) -> bool:
    """A series of separate commands has no indented line, and has gaps."""
    is_indented = line.text_lexbor().startswith(("  ", "\t", "\xa0"))
    return is_indented or _NO_MARGIN.search(attribute(line, "style")) is not None


def _language(block: LexborNode) -> str:
    return attribute(block, "data-language")


def normalise(blocks: list[LexborNode], found: Survey) -> None:
    """Clear away what surrounds the blocks, and make blocks of code that is not in a `pre`."""
    for prompt in found.nodes[Trait.PROMPT]:
        remove_prompt(prompt)
    for box in found.nodes[Trait.FILE_NAME]:
        uncode_file_name(box)
    for block in blocks:
        remove_gutter(block)
        block.attrs["data-language"] = remove_toolbar(block, _language(block))
    remove_dark_copies(blocks)
    languages: dict[int, str] = {}
    for holder in found.nodes[Trait.CODE_HOLDER]:
        if _holds_block(holder) or _is_bare_listing(holder, languages):
            _replace(holder, languages)
    spaced = [n for n in found.nodes[Trait.STYLED] if _KEEPS_SPACE.search(attribute(n, "style"))]
    for node in (*limit_nesting(spaced), *found.nodes[Trait.SPACED]):
        if node.tag != "pre":
            _keep_lines(node, languages)


def _flatten(block: LexborNode, language: str) -> None:
    has_markup = not is_leaf(block)
    if has_markup:
        remove_line_numbers(block)
    code = code_text(_without_header(block))
    if has_markup:
        for inner in block.css("pre")[1:]:
            detach(inner)
    remove_children(block)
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


def _looks(node: LexborNode) -> str:
    return f"{attribute(node, 'style')} {attribute(node, 'class')}"


def _is_in_sentence(node: LexborNode) -> bool:
    return any(
        side is not None and side.is_text_node
        for side in (previous_sibling(node), next_sibling(node))
    )


def _holds_block(holder: LexborNode) -> bool:
    if holder.tag != "code":
        has_more = holder.css_first(f"{_PROSE_INSIDE}, pre:not(.CodeMirror-line)") is not None
        return not has_more and holder.css_first(_LINES_INSIDE) is not None
    if "\n" not in holder.text_lexbor() and find_tag(holder, _BREAKS) is None:
        return False
    markup = (holder.inner_html or "").strip()
    has_breaks = "<br" in markup or "<div" in markup
    if not (has_breaks or "\n" in markup) or "<pre" in markup or _is_in_sentence(holder):
        return False
    parent = holder.parent
    if parent is None or parent.tag in ("th", "dt", "a", "code"):
        return False
    looks_apart = parent.tag != "td" and (has_breaks or parent.tag in BOX_TAGS)
    return looks_apart or _AS_BLOCK.search(_looks(holder)) is not None


def _is_bare_listing(holder: LexborNode, known: dict[int, str]) -> bool:
    """A box of plain text that names its language, for a script to highlight or to draw."""
    if holder.tag != "div" or not is_leaf(holder) or not holder.text_lexbor().strip():
        return False
    return bool(_language_of_holder(holder, known))


def _language_of_holder(holder: LexborNode, known: dict[int, str]) -> str:
    return "mermaid" if "mermaid" in classes(holder) else language_of(holder, known)


def _replace(holder: LexborNode, languages: dict[int, str]) -> None:
    if holder.parent is None:
        return
    has_lines = holder.css_first(f"{_LINES_INSIDE}, div > div") is not None
    keeps_newlines = not has_lines or bool(_KEEPS_SPACE.search(_looks(holder)))
    block = create_element(holder, "pre", code_text(holder, keeps_newlines=keeps_newlines))
    block.attrs["data-language"] = remove_toolbar(holder, _language_of_holder(holder, languages))
    for inner in holder.css("code"):  # So that they are not made blocks too.
        if inner.mem_id != holder.mem_id:
            detach(inner)
    remove_children(holder)
    holder.insert_child(block)  # The holder stays, with whatever hides or names it.
    if holder.tag in ("table", "code"):
        holder.unwrap()


def _keep_lines(node: LexborNode, languages: dict[int, str]) -> None:
    """An element that keeps its newlines is code if it is monospaced, else text with breaks."""
    if node.tag == "div" and _MONOSPACE.search(_looks(node)):
        if node.css_first(f"{_PROSE_INSIDE}, pre") is None:
            _replace(node, languages)
        return
    for child in list(node.iter(include_text=True)):
        first, *rest = (child.text_content or "").split("\n")
        if rest:
            child.insert_before(first)
            for line in rest:
                child.insert_before(node.parser.create_node("br"))
                child.insert_before(line)
            detach(child)
