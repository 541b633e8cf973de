"""Links."""

import re

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import first_content_child, is_leaf, tag_ids
from pulpie_cli.html.render.text import part_from_neighbour
from pulpie_cli.html.render.writer import Writer
from pulpie_cli.text.html_tags import BLOCK_TAGS, HEADING_LEVELS
from pulpie_cli.text.links import destination
from pulpie_cli.text.marks import CODE, LINK

# Readers decode escapes and punycode in the text of an autolink, so those take the long form.
_SHOWN_AS_IS = re.compile(r"https?://(?!.*xn--)[!#$&-;=?-Z_a-z~]+")
_LONGEST_REPEATED = 2000  # A link around blocks is written again in each of them.
_BLOCKS = tag_ids(" ".join(BLOCK_TAGS))


def link(node: LexborNode, writer: Writer) -> bool:
    if writer.line.pieces:
        part_from_neighbour(node, writer)
    href = node.attributes.get("href")
    if writer.shape.no_links or not href or href == "#" or not (url := writer.resolve(href)):
        return False
    if (
        href[0] == "#"
        and (inner := first_content_child(node)) is not None
        and inner.tag in HEADING_LEVELS
    ):
        return False  # A permalink around its heading.
    if len(url) > _LONGEST_REPEATED and writer.holds(node, _BLOCKS):
        return False
    spans = writer.line.spans
    if _is_own_text(node, url) and LINK not in spans and CODE not in spans:
        writer.line.literal(f"<{url}>")
        return True
    return writer.span(node, LINK, destination(url))


def _is_own_text(node: LexborNode, url: str) -> bool:
    return is_leaf(node) and node.text_lexbor() == url and bool(_SHOWN_AS_IS.fullmatch(url))
