"""Write a tree as Markdown."""

from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pulpie_cli.document import Anchor
from pulpie_cli.markdown.tags import BLOCK_TAGS, HEADING_LEVELS
from pulpie_cli.text import one_line


@dataclass(frozen=True, slots=True)
class Rendered:
    markdown: str
    title: str
    anchors: tuple[Anchor, ...]


def render(root: LexborNode, *, base_url: str, title: str) -> Rendered:
    """Write everything under `root`."""
    blocks = [f"# {title}"]
    for node in root.traverse(include_text=True):
        if node.tag in BLOCK_TAGS:
            blocks.append("## " if node.tag in HEADING_LEVELS else "")
        blocks[-1] += node.text_content or ""
    return Rendered("\n\n".join(filter(None, map(one_line, blocks))) + "\n", title, ())
