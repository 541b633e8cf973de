"""Read enough CSS to tell which elements are hidden."""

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
_ZERO_HEIGHT = re.compile(r"(?:^|[;\s])(?:max-)?height\s*:\s*[01](?:px)?\s*(?:;|!|$)")
_PADDED = re.compile(r"padding-(?:bottom|top)\s*:\s*[\d.]+%")  # A box with a fixed aspect ratio.
_INVISIBLE = re.compile(r"(?:^|[;\s])(?:opacity|font-size)\s*:\s*0(?:px)?\s*(?:;|!|$)")
_ANIMATED = re.compile(r"transform|transition|animation")
_MAX_SHEET_CHARS = 2000  # A longer one is a theme, whose rules undo one another.
_SIMPLE_RULE = re.compile(r"\s*([.#][\w-]+(?:\s*,\s*[.#][\w-]+)*)\s*\{([^{]*)")


def is_hidden_by_style(node: LexborNode) -> bool:
    """Return whether the element's `style` attribute hides it."""
    style = attribute(node, "style")
    if _is_hiding_style(style):
        return True
    # A box with a class, or with children, may fade in or give them a size of their own.
    is_bare = _INVISIBLE.search(style) and len(node.attributes) == 1 and not child_elements(node)
    return bool(is_bare) and not _ANIMATED.search(style)


def find_hiding_selectors(tree: LexborHTMLParser) -> set[str]:
    """Return each `.class` or `#id` that a small style sheet hides and mentions nowhere else."""
    found: set[str] = set()
    for node in tree.tags("style"):
        sheet = node.text_lexbor()
        is_conditional = "@" in sheet or attribute(node, "media") not in ("", "all", "screen")
        in_noscript = node.parent is not None and node.parent.tag == "noscript"
        if len(sheet) > _MAX_SHEET_CHARS or is_conditional or in_noscript:
            continue
        for rule in filter(None, map(_SIMPLE_RULE.match, sheet.split("}"))):
            if _is_hiding_style(rule[2]):
                selectors = map(str.strip, rule[1].split(","))
                found.update(name for name in selectors if sheet.count(name) == 1)
    return found


def _is_hiding_style(style: str) -> bool:
    is_collapsed = (
        _CLIPPED.search(style) and _ZERO_HEIGHT.search(style) and not _PADDED.search(style)
    )
    return bool(is_collapsed or _HIDING.search(style))
