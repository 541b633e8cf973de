"""Write headings with their anchors, choose the page's title, and assign the final levels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from pulpie_cli.core.document import Anchor
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    detach,
    is_leaf,
    limit_nesting,
    previous_sibling,
    short_text,
    tag_ids,
)
from pulpie_cli.html.render.anchors import AnchorTracker, add_marks, split_marks, strip_marks
from pulpie_cli.html.render.inline import skip_element, unwrap_element, write_bold_line
from pulpie_cli.html.render.writer import (
    BlockKind,
    MarkdownWriter,
    RenderedBlock,
    RenderedHeading,
    join_blocks,
)
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.html_tags import HEADING_LEVELS
from pulpie_cli.text.marks import BLANK, HEADING, MarkPair, is_all_bold
from pulpie_cli.text.strings import one_line

_CLOSING_HASHES = re.compile(r"(?<![^ ])#+$")
_LINK = tag_ids("a")
_PERMALINK_SIGNS = ("#", "¶", "§", "🔗")
_PERMALINK_SELECTOR = "span:is([aria-hidden], [class*=anchor], [class*=hash], [class*=link])"
_CONTENTS_BACKLINK = "toc-backref"  # docutils links each heading to its line in the contents.
_MAX_WRAPPERS = 6  # DocBook has four between a section and its heading.
_MAX_ANCHORS = 8
_MAX_ANCHOR_NODES = 4
_NOT_SECTIONS = ("body", "main", "html")
_NOT_IN_HEADINGS = ("pre", "table", "ul", "ol", "p")

_UNTITLED = "Untitled"
_MAX_LEVEL = 6
_MAX_CHARS_ABOVE_TITLE = 300  # Room for a date, a byline and a category.
_MAX_TITLE_CANDIDATES = 3
_LINK_DESTINATION = re.compile(r"\]\([^()]*\)")
_FIRST_SECTION = re.compile(r"1\.0?\s")
_NOT_WORD = re.compile(r"\W+")


def write_heading(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write `h1` to `h6` as a heading, or as a bold line inside a heading or a table cell."""
    if writer.inline_only:
        return write_bold_line(node, writer)
    if _is_unclosed(node):
        return False
    level = HEADING_LEVELS[node.tag or ""]
    if write_as_heading(node, writer, level):
        writer.section_level = level
    return True


def write_as_heading(
    node: LexborNode,
    writer: MarkdownWriter,
    level: int,
    *,
    style: MarkPair | None = None,
    is_definition: bool = False,
) -> bool:
    """Write any element as a heading, and record its ids. Return False if it is empty."""
    inside = [
        inner
        for inner in node.traverse()
        if inner.tag_id in _LINK or (inner.is_element_node and inner.id)
    ]
    ids = dict.fromkeys(filter(None, (*map(_anchor_name, inside), *_ids_around(node))))
    text = node.text_lexbor().strip()
    if text.startswith(_PERMALINK_SIGNS) or text.endswith(_PERMALINK_SIGNS):
        _remove_permalink_signs(node)
        text = node.text_lexbor().strip()
    for link in limit_nesting([inner for inner in inside if inner.tag_id in _LINK]):
        page, _, fragment = attribute(link, "href").partition("#")
        if not (page or fragment) or link.text_lexbor().strip() not in ("", text):
            continue
        is_local = not page or writer.resolve(page) == writer.resolve.page
        if is_local and (not fragment or attribute(link, "class") == _CONTENTS_BACKLINK):
            writer.overrides[link.mem_id] = unwrap_element
        elif is_local and (not ids or unquote(fragment) in ids):
            ids[unquote(fragment)] = None
            is_icon = text and not link.text_lexbor().strip()
            writer.overrides[link.mem_id] = skip_element if is_icon else unwrap_element
    markdown, marked_ids = split_marks(writer.render_inline(node, " ", style))
    if not markdown:
        return False
    if is_all_bold(markdown):
        markdown = markdown[2:-2]
    line = f"{HEADING} {_escape_closing_hashes(markdown)}"
    writer.add_block(BlockKind.HEADING, add_marks(line, marked_ids))
    names = [name for name in dict.fromkeys(map(one_line, ids)) if name]
    writer.headings.append(RenderedHeading(level, node, names, is_definition, writer.is_nested))
    return True


def _escape_closing_hashes(markdown: str) -> str:
    """Escape hashes at the end of a heading, which would read as its closing sequence."""
    return _CLOSING_HASHES.sub(r"\\\g<0>", markdown) if markdown.endswith("#") else markdown


def _remove_permalink_signs(node: LexborNode) -> None:
    """Remove a permalink's sign that is a `span` beside the text, with the link around both."""
    for inner in node.css(_PERMALINK_SELECTOR):
        if is_leaf(inner) and inner.text_lexbor().strip() in _PERMALINK_SIGNS:
            detach(inner)


def _is_unclosed(node: LexborNode) -> bool:
    """Return whether the heading was never closed, and so holds the blocks that follow it."""
    tags = [child.tag for child in node.iter() if child.tag in _NOT_IN_HEADINGS]
    return tags not in ([], ["p"])


def _ids_around(node: LexborNode) -> Iterator[str]:
    """Yield the ids of the sections that the heading opens, and of the empty anchors before it."""
    inner = node
    for wrapper in ancestors(node, _MAX_WRAPPERS):
        previous, tried = previous_sibling(inner), 0
        while previous is not None and tried < _MAX_ANCHORS and _is_empty(previous):
            yield from map(_anchor_name, previous.traverse())
            previous, tried = previous_sibling(previous), tried + 1
        if previous is not None or wrapper.tag in _NOT_SECTIONS:
            break
        yield _anchor_name(wrapper)
        inner = wrapper


def _is_empty(node: LexborNode) -> bool:
    return node.is_element_node and node.tag != "img" and short_text(node, _MAX_ANCHOR_NODES) == ""


def _anchor_name(node: LexborNode) -> str:
    if not node.is_element_node:
        return ""
    return node.id or (attribute(node, "name") if node.tag == "a" else "")


# The title and the levels


@dataclass(frozen=True, slots=True)
class RenderedPage:
    """A page as Markdown."""

    markdown: str
    title: str
    """The text of the first line's heading."""
    anchors: tuple[Anchor, ...]


def assemble_page(
    blocks: list[RenderedBlock], headings: list[RenderedHeading], title: str, anchors: AnchorTracker
) -> RenderedPage:
    """Join the blocks under one `#` heading: the page's own title if it shows one, else `title`.

    From any other `h1` onwards, the headings are one level lower.
    """
    title = one_line(title) or _UNTITLED
    if found := _find_title_heading(blocks, headings, title):
        top, first_line = headings.pop(found[0]), blocks.pop(found[1]).text.replace(HEADING, "#")
        title, heading_ids = _plain_text(top), {0: top.ids}
    else:
        first_line, heading_ids = f"# {_escape_closing_hashes(escape(title))}", {}

    start, *sections = "\n\n".join(filter(None, (first_line, join_blocks(blocks)))).split(HEADING)
    written = [start]
    line, shift = start.count("\n"), 0
    for heading, section in zip(headings, sections, strict=True):
        shift = shift or heading.level == 1
        written += "#" * min(heading.level + shift, _MAX_LEVEL), section
        heading_ids[line] = heading.ids
        line += section.count("\n")
    markdown, located = anchors.resolve("".join(written) + "\n", heading_ids, title)
    return RenderedPage(markdown, title, located)


def _find_title_heading(
    blocks: list[RenderedBlock], headings: list[RenderedHeading], title: str
) -> tuple[int, int] | None:
    """Return the index of the page's title in `headings` and in `blocks`, if it shows one."""
    candidates = [index for index, heading in enumerate(headings) if not heading.is_nested]
    positions = [index for index, block in enumerate(blocks) if block.kind is BlockKind.HEADING]
    levels = [heading.level for heading in headings]
    for index, position in list(zip(candidates, positions, strict=True))[:_MAX_TITLE_CANDIDATES]:
        heading = headings[index]
        if heading.is_definition or not _plain_text(heading):
            continue
        chars_above = sum(
            len(_LINK_DESTINATION.sub("", strip_marks(text)))
            for kind, text, _ in blocks[:position]
            if kind is not BlockKind.RULE
        )
        if _is_title(heading, title, chars_above, levels):
            return index, position
    return None


def _plain_text(heading: RenderedHeading) -> str:
    pieces = (
        " " if inner.tag in ("br", "div", "p") else inner.text_content or ""
        for inner in heading.node.traverse(include_text=True)
    )
    return one_line("".join(pieces)).strip(BLANK)


def _is_title(heading: RenderedHeading, title: str, chars_above: int, levels: list[int]) -> bool:
    """Return whether a heading is the page's title. `levels` are those of all its headings."""
    words, title_words = _normalize_words(_plain_text(heading)), _normalize_words(title)
    is_alone = levels.count(heading.level) == 1
    if heading.level == 1:
        shared = set(words.split()) & set(title_words.split())
        is_first_section = title != _UNTITLED and _FIRST_SECTION.match(_plain_text(heading))
        return (is_alone and not is_first_section) or 2 * len(shared) >= len(set(words.split()))
    if chars_above > _MAX_CHARS_ABOVE_TITLE or 1 in levels:
        return False
    if words == title_words:
        return True
    is_top = heading.level == min(levels)
    return is_top and (title_words.startswith(words) or (is_alone and not chars_above))


def _normalize_words(text: str) -> str:
    return f" {_NOT_WORD.sub(' ', text.casefold()).strip()} "
