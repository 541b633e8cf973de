"""The types of a parsed page, and CSS lookups that tolerate a missing element.

Packages other than `html` and `extract` use these types in place of the parser's own.
"""

import re
from typing import TypeAlias

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.text.strings import one_line

Tree: TypeAlias = LexborHTMLParser
Node: TypeAlias = LexborNode

_INTEGER = re.compile(r"-?\d{1,9}")


def select_text(scope: Node | Tree, selector: str) -> str:
    """Return the text of the first match on one line, or "" if nothing matches."""
    node = scope.css_first(selector)
    return one_line(node.text()) if node else ""


def select_html(scope: Node | Tree, selector: str) -> str:
    """Return the inner HTML of the first match, or "" if nothing matches."""
    node = scope.css_first(selector)
    return (node.inner_html or "") if node else ""


def select_attribute(scope: Node | Tree, selector: str, name: str) -> str:
    """Return an attribute of the first match, or "" if either is missing."""
    node = scope.css_first(selector)
    return node.attrs.sget(name) if node else ""


def first_integer(text: str) -> int | None:
    """Return the first integer in `text`, such as 12 for "12 points"."""
    match = _INTEGER.search(text)
    return int(match[0]) if match else None
