"""Parsing HTML as a browser does, within the limit on nesting."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.errors import TooLarge

# The parser's time is quadratic in depth: up to this many tags it needs under two seconds.
_TAGS_PARSED_UNCHECKED = 30_000
# Comments and raw text, whose tags do not count, then the tags that the parser is slow on.
_NESTING = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)"
    r"|<(/?)(div|section|article|main|aside|blockquote|[uod]l|table|details|center|li|d[dt]|t[dhr])[\s>]",
    re.IGNORECASE | re.DOTALL,
)
# An item or a cell closes whatever was left open in the one before.
_HOLDERS = {"li": "ul", "dd": "dl", "dt": "dl", "td": "table", "th": "table", "tr": "table"}


def parse(html: str, *, max_nesting: int, name: str) -> LexborHTMLParser:
    """The tree of `html`. `name` is what an error calls the page."""
    if html.count("<") <= _TAGS_PARSED_UNCHECKED or not _tags_nest_deeper(html, max_nesting):
        tree = LexborHTMLParser(html)
        if not _tree_nests_deeper(tree, max_nesting):
            return tree
    raise TooLarge(
        f"{name} nests its elements more than {max_nesting:,} deep.",
        remedy="Allow more with --max-nesting.",
    )


def _tags_nest_deeper(html: str, limit: int) -> bool:
    """An estimate that errs on the shallow side."""
    open_tags: list[str] = []
    open_counts: Counter[str] = Counter()
    for _, closes, written in _NESTING.findall(html):
        tag = written.lower().replace("ol", "ul")
        holder = _HOLDERS.get(tag, tag)
        if tag == holder and tag and not closes:
            open_tags.append(tag)
            open_counts[tag] += 1
            if len(open_tags) > limit:
                return True
        elif open_counts[holder]:
            while open_tags[-1] != holder:
                open_counts[open_tags.pop()] -= 1
            if tag == holder:
                open_counts[open_tags.pop()] -= 1
    return False


def _tree_nests_deeper(tree: LexborHTMLParser, limit: int) -> bool:
    # In document order an element is at most one deeper than the one before, so most can be
    # stepped over.
    elements = tree.body.css("*") if tree.body else []
    depths = {element.mem_id: 0 for element in elements[:1]}
    index = limit + 1
    while index < len(elements):
        depth = _depth(elements[index], depths)
        if depth > limit:
            return True
        index += limit - depth + 1
    return False


def _depth(element: LexborNode, known: dict[int, int]) -> int:
    path = []
    node: LexborNode | None = element
    while node is not None and node.mem_id not in known:
        path.append(node.mem_id)
        node = node.parent
    above = known[node.mem_id] if node is not None else 0
    known.update((key, above + steps) for steps, key in enumerate(reversed(path), 1))
    return above + len(path)
