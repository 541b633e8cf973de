"""Looking things up in a page whose parts may be missing."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.text.strings import one_line

Scope = LexborNode | LexborHTMLParser

_NUMBER = re.compile(r"-?\d{1,9}")


def text_of(scope: Scope, selector: str) -> str:
    node = scope.css_first(selector)
    return one_line(node.text()) if node else ""


def html_of(scope: Scope, selector: str) -> str:
    node = scope.css_first(selector)
    return (node.inner_html or "") if node else ""


def attribute_of(scope: Scope, selector: str, name: str) -> str:
    node = scope.css_first(selector)
    return node.attrs.sget(name) if node else ""


def number_in(text: str) -> int | None:
    found = _NUMBER.search(text)
    return int(found[0]) if found else None
