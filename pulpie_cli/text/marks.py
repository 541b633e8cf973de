"""Stand-ins for markup, while a line is still raw text.

What a character needs escaping from, and whether `**` would parse, depend on the whole line. So a
line is collected as page text with these marks in it, and turned into Markdown at its end. The
marks are lone surrogates, which no decoded page can hold.
"""

from typing import NamedTuple


class Style(NamedTuple):
    """A kind of span, as the marks around its text."""

    open: str
    close: str


STRONG = Style("\ud800", "\ud810")
EMPHASIS = Style("\ud801", "\ud811")
STRIKE = Style("\ud802", "\ud812")
LINK = Style("\ud803", "\ud813")
SUPERSCRIPT = Style("\ud804", "\ud814")
SUBSCRIPT = Style("\ud805", "\ud815")
CODE = Style("\ud806", "\ud816")

BREAK = "\ud820"
LITERAL = "\ud821"
"""Finished Markdown, such as an image, which is kept beside the line."""
CODE_SPAN = "\ud822"
"""A finished code span."""
HEADING = "\ud823"
"""The hashes of a heading, which are counted once the page's title is known."""

# For use inside the brackets of a regular expression.
OPENING = "\ud800-\ud80f"
CLOSING = "\ud810-\ud81f"
ANY = "\ud800-\ud82f"

_SPACES = " \t\n\r\f\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
BLANK = _SPACES + "\u200b\u200c\u200d\u2060\ufeff" + BREAK
"""Characters that alone make no content."""
