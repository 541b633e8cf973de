"""Rules for inline content: emphasis, breaks, links, images and embedded media."""

import re
from functools import lru_cache, partial
from itertools import islice

from selectolax.lexbor import LexborNode

from pulpie_cli.html.images import image_urls, is_tracker
from pulpie_cli.html.nodes import (
    attribute,
    first_content_child,
    is_leaf,
    next_sibling,
    normalized_text,
    short_text,
    tag_ids,
)
from pulpie_cli.html.render.writer import BlockKind, MarkdownWriter
from pulpie_cli.text.escaping import escape_label
from pulpie_cli.text.html_tags import BLOCK_TAGS, HEADING_LEVELS
from pulpie_cli.text.links import format_destination
from pulpie_cli.text.marks import (
    BREAK,
    CODE,
    EMPHASIS,
    LINK,
    STRIKE,
    STRONG,
    SUBSCRIPT,
    SUPERSCRIPT,
)
from pulpie_cli.text.strings import one_line

# Editors such as Google Docs wrap whole documents in a <b> that is not bold.
_NOT_BOLD = re.compile(r"font-weight\s*:\s*(?:normal|400)")
_INLINE_CONTAINERS = tag_ids("a span label time")
_HEADINGS = tag_ids(" ".join(HEADING_LEVELS))
_WORDS_TOUCH = re.compile(r"[a-z][A-Z\d$€£]|\d[A-Z$€£]")
_ITEM_CLASS = re.compile(r"\b(?:item|tag|chip|pill)\b")
_SPACED_ROW = re.compile(r"(?:^|\s)(?:gap|space-x|justify-between)\b")  # Tailwind, Bootstrap
_MAX_NODES_BEFORE_TEXT = 5
# What highlighters and docs generators call a `span` of code.
_CODE_CLASS = re.compile(
    r"(?:^|\s)(?:code|codeph|inline-?[cC]ode|code-inline|mw-geshi|geshi(?:filter)?|mw-highlight|hljs"
    r"|monospaced?|lstinline|ltx_font_typewriter|docutils literal"
    r"|source-(?:c|cpp|java|javascript|python|bash|php|lua|sql))(?:\s|$)"
)
_CLASS_CACHE_SIZE = 512

# Parsers decode escapes and punycode in the text of an autolink, so those take the long form.
_SAFE_AUTOLINK = re.compile(r"https?://(?!.*xn--)[!#$&-;=?-Z_a-z~]+")
_MAX_REPEATED_URL_CHARS = 2000  # A link around blocks is written again in each of them.
_BLOCKS = tag_ids(" ".join(BLOCK_TAGS))

_EMOJI = re.compile(r"emoji|wp-smiley|emoticon")
_MIN_DATA_URL_CHARS = 500  # Shorter ones are placeholders.


def write_strong(node: LexborNode, writer: MarkdownWriter) -> bool:
    if CODE in writer.line.spans or _NOT_BOLD.search(node.attributes.get("style") or ""):
        return False
    return writer.write_span(node, STRONG)


def write_emphasis(node: LexborNode, writer: MarkdownWriter) -> bool:
    return CODE not in writer.line.spans and writer.write_span(node, EMPHASIS)


def write_strikethrough(node: LexborNode, writer: MarkdownWriter) -> bool:
    return writer.write_span(node, STRIKE)


def write_superscript(node: LexborNode, writer: MarkdownWriter) -> bool:
    return writer.write_span(node, SUPERSCRIPT)


def write_subscript(node: LexborNode, writer: MarkdownWriter) -> bool:
    return writer.write_span(node, SUBSCRIPT)


def write_label(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a line that names what follows, such as a `summary`, in bold unless it is a heading."""
    if STRONG in writer.line.spans or writer.contains(node, _HEADINGS):
        return False
    return write_bold_line(node, writer)


def write_bold_line(node: LexborNode, writer: MarkdownWriter) -> bool:
    if not writer.write_span(node, STRONG):
        return False
    writer.end_line()
    return True


def write_ruby_text(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a reading in parentheses after its base, as a browser without ruby support does."""
    if reading := normalized_text(node):
        writer.line.pieces.append(f"({reading})")
    return True


def write_line_break(_: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a hard break. The second of two in a row ends the paragraph."""
    if writer.line.ends_with_break():
        writer.end_line()
    else:
        writer.line.pieces.append(BREAK)
    return True


def write_thematic_break(_: LexborNode, writer: MarkdownWriter) -> bool:
    if not writer.inline_only:
        writer.add_block(BlockKind.RULE, "---")
    return True


def unwrap_element(_node: LexborNode, _writer: MarkdownWriter) -> bool:
    """Write only the children, with no markup for the element itself."""
    return False


def skip_element(_node: LexborNode, _writer: MarkdownWriter) -> bool:
    """Write nothing for the element or its children."""
    return True


def write_inline_container(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a `span` or the like as code or as a paragraph, if its attributes make it so."""
    attributes = node.attributes
    names = attributes.get("class") or ""
    if names and _is_code_class(names) and writer.write_span(node, CODE):
        return True
    is_block = "block" in names and "block" in names.split() and "inline" not in names
    if not (is_block or attributes.get("data-as") == "p") or CODE in writer.line.spans:
        _separate_from_previous(node, writer)
        return False
    if not writer.can_recurse:
        return False
    # A link stays one link.
    is_in_link = LINK in writer.line.spans
    separate = partial(writer.line.pieces.append, " ") if is_in_link else writer.end_line
    separate()
    writer.write_children(node)
    separate()
    return True


@lru_cache(_CLASS_CACHE_SIZE)
def _is_code_class(names: str) -> bool:
    return _CODE_CLASS.search(names) is not None


def write_custom_element(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Put a space between two touching custom elements of one tag, such as cards or tabs."""
    previous = node.prev
    if previous is not None and previous.tag_id == node.tag_id and CODE not in writer.line.spans:
        writer.line.pieces.append(" ")
    return False


def _separate_from_previous(node: LexborNode, writer: MarkdownWriter) -> None:
    """Add a space between elements that only CSS sets apart, such as tags, prices and captions."""
    pieces = writer.line.pieces
    if not pieces or pieces[-1][-1:] == " " or CODE in writer.line.spans:
        return
    if (previous := node.prev) is None or previous.tag_id not in _INLINE_CONTAINERS:
        return
    is_in_row = (row := node.parent) is not None and _has_gaps(row, writer.spaced_rows)
    last_character = "".join(pieces[-2:]).rstrip(LINK.close)[-1:]
    if is_in_row or _are_separate_words(previous, node, last_character):
        pieces.append(" ")


def _are_separate_words(first: LexborNode, second: LexborNode, last_character: str) -> bool:
    if first.tag == second.tag == "a":
        targets = attribute(first, "href"), attribute(second, "href")
        if all(targets) and targets[0] != targets[1]:
            return True
    class_attributes = attribute(first, "class"), attribute(second, "class")
    if not all(class_attributes):
        return False
    if all(map(_ITEM_CLASS.search, class_attributes)):  # A counter has an item for each digit.
        return short_text(first, _MAX_NODES_BEFORE_TEXT) != last_character
    return _WORDS_TOUCH.match(last_character + _first_character(second)) is not None


def _has_gaps(row: LexborNode, cache: dict[int, bool]) -> bool:
    if row.mem_id not in cache:
        cache[row.mem_id] = _SPACED_ROW.search(attribute(row, "class")) is not None
    return cache[row.mem_id]


def _first_character(node: LexborNode) -> str:
    inside = islice(node.traverse(include_text=True), _MAX_NODES_BEFORE_TEXT)
    return next((inner.text_lexbor()[:1] for inner in inside if inner.is_text_node), "")


# Links and media


def write_link(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a link, or only its text if it leads nowhere or links are filtered out."""
    if writer.line.pieces:
        _separate_from_previous(node, writer)
    href = node.attributes.get("href")
    if not href or href == "#" or writer.output_filter.no_links:
        return False
    if not (url := writer.resolve(href)) or (href[0] == "#" and _wraps_heading(node)):
        return False
    if len(url) > _MAX_REPEATED_URL_CHARS and writer.contains(node, _BLOCKS):
        return False
    spans = writer.line.spans
    if _is_autolink(node, url) and LINK not in spans and CODE not in spans:
        writer.line.add_literal(f"<{url}>")
        return True
    return writer.write_span(node, LINK, format_destination(url))


def _wraps_heading(link: LexborNode) -> bool:
    """Return whether the link is around a heading, as a permalink may be."""
    inner = first_content_child(link)
    return inner is not None and inner.tag in HEADING_LEVELS


def _is_autolink(node: LexborNode, url: str) -> bool:
    return is_leaf(node) and node.text_lexbor() == url and bool(_SAFE_AUTOLINK.fullmatch(url))


def write_image(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write an image. An emoji, or an image in a `data:` URL, is written as its alt text."""
    attributes = node.attributes
    alt = one_line(attributes.get("alt") or "")
    if alt and _EMOJI.search(attributes.get("class") or ""):
        writer.line.pieces.append(alt)
    elif writer.output_filter.no_images or is_tracker(node):
        pass
    elif url := next(filter(None, map(writer.resolve, image_urls(node))), ""):
        writer.line.add_literal(f"![{escape_label(alt)}]({format_destination(url)})")
    elif len(attributes.get("src") or "") >= _MIN_DATA_URL_CHARS and not _is_preview(node):
        writer.line.pieces.append(f" {alt} ")
    return True


def _is_preview(node: LexborNode) -> bool:
    """Return whether this is a blurred copy that shows until the next image has loaded."""
    following = next_sibling(node)
    if following is None or following.tag not in ("img", "picture"):
        return False
    full_image = following.css_first("img")
    return full_image is not None and attribute(full_image, "alt") == attribute(node, "alt")


def write_embed(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a link to a video, an audio file or a frame, which Markdown cannot show.

    A frame without a title is left out, since it is usually an advertisement or a tracker.
    """
    source = node.css_first("[src]")
    url = writer.resolve(attribute(source, "src")) if source is not None else ""
    name = one_line(attribute(node, "title") or attribute(node, "aria-label"))
    if node.tag != "iframe":
        name = name or (node.tag or "").title()
    if url and name and LINK not in writer.line.spans and not is_tracker(node):
        if writer.output_filter.no_links:
            writer.line.pieces.append(f" {name} ")
        else:
            writer.line.add_literal(f"[{escape_label(name)}]({format_destination(url)})")
    return True
