"""The frontmatter that Markdown may have brought with it, if it passed through."""

import re

_BLOCK = re.compile(r"---[ \t]*\n([\w-]+:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n+|\Z)", re.DOTALL)


def partition_frontmatter(markdown: str) -> tuple[str, str]:
    """The YAML, which is empty if there is none, and what follows it."""
    block = _BLOCK.match(markdown)
    return (block[1], markdown[block.end() :]) if block else ("", markdown)
