"""Reduce each code block to a `pre` that holds only its code and names its language.

This also removes what surrounds a block: line numbers, a toolbar, or a copy for another theme.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.diffs import move_signs_to_info
from pulpie_cli.html.clean.highlighters import (
    KNOWN_LANGUAGES,
    detect_language,
    evident_language,
    language_synonyms,
    read_code,
)
from pulpie_cli.html.clean.index import ElementIndex, Trait
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    child_elements,
    classes,
    create_element,
    detach,
    find_tag,
    is_leaf,
    leading_elements,
    limit_nesting,
    next_sibling,
    normalized_text,
    previous_sibling,
    remove_children,
    short_text,
    tag_ids,
)
from pulpie_cli.text.html_tags import CODE_CHANGES_ATTRIBUTE, CODE_IDS_ATTRIBUTE, name_set

_PRESERVES_WHITESPACE = re.compile(r"white-?space\s*[:-]\s*(?:pre|break-spaces)")
_MONOSPACE = re.compile(r"monospace|font-mono|courier|consolas|menlo", re.IGNORECASE)
_SHOWN_AS_BLOCK = re.compile(r"\b(?:block|grid|pre|hljs|language-)")
_JAVADOC_CELL = re.compile(r"col-(?:first|second|constructor-name)\b")
_NO_MARGIN = re.compile(r"margin\s*:\s*0(?![.\d])")
_PRE = tag_ids("pre")
_BREAKS = tag_ids("br div")
_LINE_SELECTOR = """br, div.line, .cm-line, .view-line, .crayon-line, .CodeMirror-line,
    td.blob-code, td.hljs-ln-code, .RktBlk tr"""
_PROSE_SELECTOR = "p, h1, h2, h3, h4, ul"
_MAX_HEADER_CHARS = 80
_HEADER_NAME = re.compile(r"lang|label|title|header|caption|file-?name|toolbar", re.IGNORECASE)
_MAX_TREE_WRAPPERS = 60  # Three for each level.
_MIN_SPLIT_LINES = 3  # Two may be a command and its output.

_BOX_TAGS = name_set("div figure span header figcaption")

_MAX_WRAPPERS = 3
_GUTTER_TAGS = name_set("td div span pre ul ol code")
_GUTTER_NAME = re.compile(r"gutter|line-?n|\bgl\b|^lines$", re.IGNORECASE)
_LINE_NUMBER = re.compile(r"\d{1,9}")
_MAX_NODES_PER_NUMBER = 6
_CELLS_IN_NUMBERED_ROW = 2
_TOOLBAR_WORDS = name_set("copy copied copied! code to clipboard")
_MAX_TOOLBAR_NODES = 30
_CELL_PROMPT = re.compile(r"(?:In|Out)? ?\[[\d ]*\]:")
_MAX_THEME_WRAPPERS = 2
_DARK = re.compile(r"dark(?!:hidden)")


def flatten_blocks(blocks: list[LexborNode]) -> list[LexborNode]:
    """Reduce each `pre` to the text of its code, and return those that were not inside another."""
    language_cache: dict[int, str] = {}
    blocks = [each for block in blocks for each in _split_alternatives(block)]
    for block in blocks:
        if block.parent is not None:
            _flatten_block(block, detect_language(block, language_cache))
    for run in _find_split_listings([block for block in blocks if block.parent is not None]):
        code = "\n".join(line.text_lexbor().strip("\n") for line in run)
        _merge_ids(run)
        for line in run[1:]:
            detach(line)
        remove_children(run[0])
        run[0].insert_child(code)
    return [block for block in blocks if block.parent is not None]


def _flatten_block(block: LexborNode, language: str) -> None:
    has_markup = not is_leaf(block)
    if has_markup:
        _remove_line_numbers(block)
        _record_ids(block)
    content, label = _split_header(block) if has_markup else (block, "")
    code, is_diff = read_code(content)
    if is_diff and language == "diff":
        code, block.attrs[CODE_CHANGES_ATTRIBUTE] = move_signs_to_info(code)
    if has_markup:
        for inner in block.css("pre")[1:]:
            detach(inner)
    remove_children(block)
    block.insert_child(code)
    block.attrs["data-language"] = (
        "diff" if is_diff else language or label or evident_language(code)
    )


def _record_ids(block: LexborNode) -> None:
    """Keep the ids inside a block on the block itself, so that links to them still lead there."""
    inside = (node for node in block.css("[id], a[name]") if node.mem_id != block.mem_id)
    if names := [node.id or attribute(node, "name") for node in inside]:
        block.attrs[CODE_IDS_ATTRIBUTE] = "\n".join(names)


def _merge_ids(lines: list[LexborNode]) -> None:
    """Give the first line of a split listing the ids of the others."""
    names = (name for line in lines for name in (line.id, attribute(line, CODE_IDS_ATTRIBUTE)))
    if merged := "\n".join(filter(None, names)):
        lines[0].attrs[CODE_IDS_ATTRIBUTE] = merged


def _split_header(block: LexborNode) -> tuple[LexborNode, str]:
    """Return the part of a `pre` that is below its title bar, and the language that the bar names.

    Without a bar, that is the block itself.
    """
    first = block.first_child
    if first is None or first.tag not in _BOX_TAGS:
        return block, ""
    if first.tag == "span" and not _HEADER_NAME.search(attribute(first, "class")):
        return block, ""
    inner = block.css("code, .cm-content")
    if len(inner) > 1 and "cm-content" in classes(inner[0]):
        inner = inner[:1]
    if len(inner) != 1 or _is_in_sentence(inner[0]):
        return block, _remove_language_bar(block)
    header = block.text(separator=" ").replace(inner[0].text(separator=" "), "", 1)
    if len(block.text_lexbor().strip()) - len(inner[0].text_lexbor().strip()) > _MAX_HEADER_CHARS:
        return block, ""
    return inner[0], _named_language(set(header.lower().split()))


def _remove_language_bar(block: LexborNode) -> str:
    """Remove a bar of buttons and a language's name from the top of a `pre`. Return the name."""
    for bar in leading_elements(block, _MAX_TOOLBAR_NODES):
        language = _named_language(_toolbar_words(bar))
        if language and (_HEADER_NAME.search(attribute(bar, "class")) or bar.css_first("button")):
            is_all = short_text(block, _MAX_TOOLBAR_NODES) == normalized_text(bar)
            if not is_all:
                detach(bar)
                return language
    return ""


def _named_language(words: set[str]) -> str:
    """Return the language that a toolbar's words name, if they say nothing else."""
    rest = words - _TOOLBAR_WORDS
    return rest.pop() if len(rest) == 1 and rest <= KNOWN_LANGUAGES else ""


def _split_alternatives(block: LexborNode) -> list[LexborNode]:
    """Split a `pre` that holds a toggle and two versions of its code, as in Node's docs."""
    switch = block.first_child
    if switch is None or switch.tag != "input":
        return [block]
    blocks = [block]
    versions = [
        child for child in block.iter() if child.tag == "code" and not find_tag(child, _PRE)
    ]
    for version in versions:
        if "hidden" in version.attrs:
            del version.attrs["hidden"]
    for version in versions[1:]:
        blocks[-1].insert_after(create_element(block, "pre", version))
        blocks += filter(None, [blocks[-1].next])
        detach(version)
    return blocks


def _find_split_listings(blocks: list[LexborNode]) -> list[list[LexborNode]]:
    """Return the runs of blocks that are one listing, since some editors give each line a `pre`."""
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
    return [run for run in runs if len(run) >= _MIN_SPLIT_LINES and any(map(_is_mid_listing, run))]


def _is_mid_listing(line: LexborNode) -> bool:
    """Return whether a line is indented or has no margin, unlike a command that stands alone."""
    is_indented = line.text_lexbor().startswith(("  ", "\t", "\xa0"))
    return is_indented or _NO_MARGIN.search(attribute(line, "style")) is not None


def _language(block: LexborNode) -> str:
    return attribute(block, "data-language")


def clean_code(blocks: list[LexborNode], index: ElementIndex) -> None:
    """Remove what surrounds the flattened `blocks`, and wrap any other code in a `pre`."""
    for prompt in index.nodes[Trait.CELL_PROMPT]:
        _remove_cell_prompt(prompt)
    for box in index.nodes[Trait.FILE_NAME]:
        _convert_file_name(box)
    for block in blocks:
        _remove_gutter(block)
        block.attrs["data-language"] = _remove_toolbar(block, _language(block))
    _remove_dark_copies(blocks)
    language_cache: dict[int, str] = {}
    for container in index.nodes[Trait.CODE_CONTAINER]:
        if _is_block_container(container) or _is_bare_listing(container, language_cache):
            _convert_to_pre(container, language_cache)
    preformatted = [
        node
        for node in index.nodes[Trait.INLINE_STYLE]
        if _PRESERVES_WHITESPACE.search(attribute(node, "style"))
    ]
    for node in (*limit_nesting(preformatted), *index.nodes[Trait.PRESERVES_WHITESPACE]):
        if node.tag != "pre":
            _preserve_newlines(node, language_cache)


def _is_block_container(container: LexborNode) -> bool:
    """Return whether an element other than a `pre` shows a block of code."""
    if container.tag != "code":
        has_more = container.css_first(f"{_PROSE_SELECTOR}, pre:not(.CodeMirror-line)") is not None
        return not has_more and container.css_first(_LINE_SELECTOR) is not None
    if "\n" not in container.text_lexbor() and find_tag(container, _BREAKS) is None:
        return False
    markup = (container.inner_html or "").strip()
    has_breaks = "<br" in markup or "<div" in markup
    if not (has_breaks or "\n" in markup) or "<pre" in markup or _is_in_sentence(container):
        return False
    parent = container.parent
    if parent is None or parent.tag in ("th", "dt", "a", "code"):
        return False
    if _JAVADOC_CELL.match(attribute(parent, "class")):  # Its newlines only wrap a signature.
        return False
    is_set_apart = parent.tag != "td" and (has_breaks or parent.tag in _BOX_TAGS)
    return is_set_apart or _SHOWN_AS_BLOCK.search(_style_and_class(container)) is not None


def _is_bare_listing(container: LexborNode, language_cache: dict[int, str]) -> bool:
    """Return whether this is plain text that names its language, for a script to highlight."""
    if container.tag != "div" or not is_leaf(container) or not container.text_lexbor().strip():
        return False
    return bool(_container_language(container, language_cache))


def _container_language(container: LexborNode, language_cache: dict[int, str]) -> str:
    if "mermaid" in classes(container):
        return "mermaid"
    return detect_language(container, language_cache)


def _convert_to_pre(container: LexborNode, language_cache: dict[int, str]) -> None:
    if container.parent is None:
        return
    has_lines = container.css_first(f"{_LINE_SELECTOR}, div > div") is not None
    is_preformatted = _PRESERVES_WHITESPACE.search(_style_and_class(container)) is not None
    keeps_newlines = is_preformatted or not has_lines
    _indent_tree_view(container)
    _remove_number_gaps(container)
    code, is_diff = read_code(container, keeps_newlines=keeps_newlines)
    block = create_element(container, "pre", code)
    language = _remove_toolbar(container, _container_language(container, language_cache))
    block.attrs["data-language"] = "diff" if is_diff else language
    for inner in container.css("code"):  # So that they are not made blocks too.
        if inner.mem_id != container.mem_id:
            detach(inner)
    remove_children(container)
    container.insert_child(block)  # The container stays, with whatever hides or names it.
    if container.tag in ("table", "code"):
        container.unwrap()


def _remove_number_gaps(container: LexborNode) -> None:
    """Remove the no-break space that older versions of Doxygen put after each line number."""
    for number in container.css("div.line > span.lineno"):
        if (gap := number.next) and gap.is_text_node and gap.text_lexbor().startswith("\xa0"):
            gap.insert_before(gap.text_lexbor()[1:])
            detach(gap)


def _indent_tree_view(container: LexborNode) -> None:
    """Indent the lines of a JSON viewer, which shows each level as a nested list."""
    for line in container.css("ul.collapsible > li > div"):
        depth = sum(outer.tag == "li" for outer in ancestors(line, _MAX_TREE_WRAPPERS))
        if (first := line.first_child) is not None:
            first.insert_before("  " * depth)
        if (item := line.parent) is not None and item.next is None and depth > 1:
            next(ancestors(item)).insert_after("  " * (depth - 1))  # Before the closing bracket.


def _preserve_newlines(node: LexborNode, language_cache: dict[int, str]) -> None:
    """Make an element that preserves newlines a code block if monospaced, else text with breaks."""
    if node.tag == "div" and _MONOSPACE.search(_style_and_class(node)):
        if node.css_first(f"{_PROSE_SELECTOR}, pre") is None:
            _convert_to_pre(node, language_cache)
        return
    for child in list(node.iter(include_text=True)):
        first, *rest = (child.text_content or "").split("\n")
        if rest:
            child.insert_before(first)
            for line in rest:
                child.insert_before(node.parser.create_node("br"))
                child.insert_before(line)
            detach(child)


def _style_and_class(node: LexborNode) -> str:
    return f"{attribute(node, 'style')} {attribute(node, 'class')}"


def _is_in_sentence(node: LexborNode) -> bool:
    siblings = previous_sibling(node), next_sibling(node)
    return any(sibling is not None and sibling.is_text_node for sibling in siblings)


# Line numbers, toolbars and duplicates


def _remove_gutter(block: LexborNode) -> None:
    """Remove the column of line numbers beside the block."""
    lines = block.text_lexbor().strip("\n").count("\n") + 1
    for neighbours in _neighbours_by_level(block):
        if gutter := next((node for node in neighbours if _is_gutter(node, lines)), None):
            detach(gutter)
            return


def _remove_cell_prompt(prompt: LexborNode) -> None:
    """Remove a notebook cell's number, such as `In [1]:`."""
    if _CELL_PROMPT.fullmatch(short_text(prompt, _MAX_TOOLBAR_NODES) or ""):
        detach(prompt)


def _convert_file_name(box: LexborNode) -> None:
    """Make a paragraph of the file name that Quarto puts in a `pre` above a block."""
    if box.parent is not None and (name := short_text(box, _MAX_TOOLBAR_NODES)):
        box.insert_before(create_element(box, "p", name))
        detach(box)


def _remove_toolbar(block: LexborNode, language: str) -> str:
    """Remove "Copy" and the language's name from around the block, and return the language."""
    for neighbours in _neighbours_by_level(block):
        for node in neighbours:
            words = _toolbar_words(node)
            rest = words - _TOOLBAR_WORDS
            language = language or _named_language(words)
            is_label = rest <= language_synonyms(language) or "lang" in classes(node)
            if words - {"code"} and is_label:
                detach(node)
        if any(node.tag not in _BOX_TAGS and node.tag != "button" for node in neighbours):
            break  # This is the text around the block, and not its toolbar.
    return language


def _remove_dark_copies(blocks: list[LexborNode]) -> None:
    """Remove the dark one where a page has a block twice, once for each colour scheme."""
    cache: dict[int, bool] = {}
    for first, second in pairwise(blocks):
        if first.text_lexbor() == second.text_lexbor():
            dark = [block for block in (first, second) if _is_dark(block, cache)]
            if len(dark) == 1:
                detach(dark[0])


def _remove_line_numbers(block: LexborNode) -> None:
    """Remove the first cell of each of the block's rows, if those cells are line numbers."""
    rows = [child_elements(row) for row in block.css("tr, .token-line")]
    if not rows or any(len(cells) != _CELLS_IN_NUMBERED_ROW for cells in rows):
        return
    numbers = [short_text(number, _MAX_NODES_PER_NUMBER) or "" for number, _ in rows]
    is_code = "token" in classes(rows[0][0])
    if not is_code and all(map(_LINE_NUMBER.fullmatch, numbers)) and _is_consecutive(numbers):
        for number, _ in rows:
            detach(number)


def _is_consecutive(numbers: list[str]) -> bool:
    return all(int(number) == int(numbers[0]) + step for step, number in enumerate(numbers))


def _neighbours_by_level(block: LexborNode) -> Iterator[list[LexborNode]]:
    """Yield the siblings on either side of the block, then those of each of its wrappers."""
    for box in (block, *ancestors(block, _MAX_WRAPPERS)):
        yield list(filter(None, (previous_sibling(box), next_sibling(box))))


def _is_gutter(node: LexborNode, lines: int) -> bool:
    """Return whether the node holds the line numbers of a block with that many lines."""
    if node.tag not in _GUTTER_TAGS:
        return False
    if not _LINE_NUMBER.match(short_text(node, _MAX_NODES_PER_NUMBER * (lines + 2)) or ""):
        return False
    numbers = node.text(separator=" ").split()
    if not all(map(_LINE_NUMBER.fullmatch, numbers)) or len(numbers) > lines + 1:
        return False
    listing = node.css_first("pre")
    if any(_GUTTER_NAME.search(attribute(box, "class")) for box in (node, listing or node)):
        return True  # It may number only some of the lines.
    if len(numbers) < lines - 1 or not _is_consecutive(numbers):
        return False
    # Output that happens to count, in a block of its own, has the same shape as a gutter.
    return node.tag == "td" if listing is not None else len(numbers) > 1


def _toolbar_words(node: LexborNode) -> set[str]:
    text = short_text(node, _MAX_TOOLBAR_NODES) if node.tag in _BOX_TAGS else None
    if not text or node.css_first("pre, img, a, label") is not None:
        return set()
    return {word.removesuffix("copy") or word for word in text.lower().split()}


def _is_dark(block: LexborNode, cache: dict[int, bool]) -> bool:
    boxes = (block, *ancestors(block, _MAX_THEME_WRAPPERS))
    for box in boxes:
        if box.mem_id not in cache:
            theme = attribute(box, "class") + attribute(box, "data-theme")
            cache[box.mem_id] = _DARK.search(theme) is not None
    return any(cache[box.mem_id] for box in boxes)
