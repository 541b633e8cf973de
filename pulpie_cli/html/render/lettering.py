"""The letters and Roman numerals with which a list may count its items."""

import re
from string import ascii_lowercase

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import attribute

# In a style, or as the class that Sphinx and Asciidoctor give.
_NAMED = re.compile(r"(lower|upper)-?(alpha|latin|roman)")
_NUMERALS = (
    ("c", 100),
    ("xc", 90),
    ("l", 50),
    ("xl", 40),
    ("x", 10),
    ("ix", 9),
    ("v", 5),
    ("iv", 4),
    ("i", 1),
)
_LARGEST_ROMAN = 399


def lettering_of(ordered: LexborNode) -> str:
    """`a`, `A`, `i` or `I`, as in HTML's `type`; empty for numbers."""
    if named := _NAMED.search(f"{attribute(ordered, 'style')} {attribute(ordered, 'class')}"):
        first = "i" if named[2] == "roman" else "a"
        return first.upper() if named[1] == "upper" else first
    given = attribute(ordered, "type")
    return given if given in ("a", "A", "i", "I") else ""


def letters(number: int, style: str) -> str:
    text, rest = "", number
    if style in "aA":
        while rest > 0:
            rest, letter = divmod(rest - 1, len(ascii_lowercase))
            text = ascii_lowercase[letter] + text
    elif number <= _LARGEST_ROMAN:
        for numeral, value in _NUMERALS:
            times, rest = divmod(rest, value)
            text += numeral * times
    return (text.upper() if style.isupper() else text) or f"({number})"
