"""Reading enough CSS to tell what is hidden."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.html.nodes import attribute, child_elements

_HIDING = re.compile(
    r"""(?:^|[;\s])(?:
          display\s*:\s*none | visibility\s*:\s*(?:hidden|collapse)
        | clip\s*:\s*rect\(\s*[01](?:px)?[\s,]+[01](?:px)?[\s,]+[01](?:px)?\b
        | clip-path\s*:\s*inset\(\s*(?:50|100)%
        | (?:left|top|text-indent)\s*:\s*-(?:\d{4,}px|\d{3,}r?em)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_CLIPPED = re.compile(r"overflow\s*:\s*hidden")
_FLAT = re.compile(r"(?:^|[;\s])(?:max-)?height\s*:\s*[01](?:px)?\s*(?:;|!|$)")
_PADDED = re.compile(r"padding-(?:bottom|top)\s*:\s*[\d.]+%")  # A frame that keeps its proportions.
_VANISHING = re.compile(r"(?:^|[;\s])(?:opacity|font-size)\s*:\s*0(?:px)?\s*(?:;|!|$)")
_ANIMATED = re.compile(r"transform|transition|animation")
_LONGEST_SHEET = 2000  # A longer one is a theme, whose rules undo one another.
_SIMPLE_RULE = re.compile(r"\s*([.#][\w-]+(?:\s*,\s*[.#][\w-]+)*)\s*\{([^{]*)")


def is_hidden_by_style(node: LexborNode) -> bool:
    style = attribute(node, "style")
    if _hides(style):
        return True
    # A box with a class, or with children, may fade in or give them a size of their own.
    is_bare = _VANISHING.search(style) and len(node.attributes) == 1 and not child_elements(node)
    return bool(is_bare) and not _ANIMATED.search(style)


def _hides(style: str) -> bool:
    is_flat = _CLIPPED.search(style) and _FLAT.search(style) and not _PADDED.search(style)
    return bool(is_flat or _HIDING.search(style))


def hiding_selectors(tree: LexborHTMLParser) -> set[str]:
    """Each `.class` or `#id` that a small style sheet hides, and mentions nowhere else."""
    found: set[str] = set()
    for node in tree.tags("style"):
        sheet = node.text_lexbor()
        is_conditional = "@" in sheet or attribute(node, "media") not in ("", "all", "screen")
        in_fallback = node.parent is not None and node.parent.tag == "noscript"
        if len(sheet) > _LONGEST_SHEET or is_conditional or in_fallback:
            continue
        for rule in filter(None, map(_SIMPLE_RULE.match, sheet.split("}"))):
            if _hides(rule[2]):
                selectors = map(str.strip, rule[1].split(","))
                found.update(name for name in selectors if sheet.count(name) == 1)
    return found
