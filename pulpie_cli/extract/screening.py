"""Telling, in one quick pass over its tags, that a page cannot cost the parser much.

`excess` follows a page tag by tag, which takes longer than parsing it. This spares most pages that.
"""

import re
from collections import Counter

from pulpie_cli.markdown.tags import names

FORMATTING = names("a b big code em font i nobr s small strike strong tt u")
"""The elements that the parser opens again in each later block, if they are left open."""
MERGED = names("html head body")
"""The elements that take the attributes of every tag of their name."""
MOST_ALIKE = 3  # The parser forgets a fourth identical formatting element.
MOST_NAMES = 5_000  # Real pages have a few hundred.
MOST_COPIED_BYTES = 100_000_000
FEW_ATTRIBUTES = 16

# Patterns for the parts of markup. A comment's starts after its `<`.
COMMENT = r"!--(?:-?>|[^-]*+(?:-(?!-!?>)[^-]*+)*+)|[!?][^>]*+|/(?![a-zA-Z])[^>]*+"
RAW_TEXT_TAGS = "script|style|textarea|title|xmp|noembed|noframes"
TAG_NAME = r"[a-zA-Z][^\s/>]*+"
ATTRIBUTES = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))*+"""
ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""", re.ASCII)

_BYTES_AN_ELEMENT = 200
_BYTES_AN_ATTRIBUTE = 150
# Up to these, the parser needs a few seconds at worst.
_MOST_TAGS = 20_000
_MOST_STYLE_BYTES = 600_000_000
_CHARS_UNCOUNTED = 50_000
_SHORT_LINK = 200
# Nesting may take a step for each pair of tags. This keeps that in proportion to the page.
_STEPS_A_CHAR = 500

_NEVER_PLAIN = "|".join(sorted(FORMATTING - {"a"} | MERGED))
_PLAIN_TAG = (
    rf"(?!{RAW_TEXT_TAGS}|(?:{_NEVER_PLAIN}) )[a-z][a-z1-6-]*+"
    r'(?:>|(?: [a-zA-Z0-9:_-]++="[^"]{0,1000}+"){1,4}+ ?/?>)'
)
# Passes over all that is plain, and takes the name and the attributes of the next other tag.
_NEXT_ODD_TAG = re.compile(
    rf"(?:[^<]*+<(?:/[a-z1-6]++>|{_PLAIN_TAG}|{COMMENT}|(?![a-zA-Z/])))*+[^<]*+"
    rf"(?:<(?i:({RAW_TEXT_TAGS})(?=[\s/>])({ATTRIBUTES})[^<]*+(?:<(?!/\1[\s/>])[^<]*+)*+)"
    rf"|</?({TAG_NAME})({ATTRIBUTES}))?",
    re.ASCII,
)


def is_harmless(html: str, tags: int) -> bool:
    """Whether the page is cheap however its elements nest. `tags` is how many `<` it has."""
    if tags > _MOST_TAGS or tags**2 > _STEPS_A_CHAR * len(html):
        return False
    written: list[str] = []
    style_bytes = link_bytes = 0  # What might be left open. Of links, only one can be.
    for (_, of_raw_text, tag, attributes), count in Counter(_NEXT_ODD_TAG.findall(html)).items():
        written.append(attributes or of_raw_text)
        if tag in ("a", "A"):
            if len(attributes) > _SHORT_LINK:
                link_bytes = max(link_bytes, bytes_in_tree(attributes))
        elif tag.lower() in FORMATTING:
            if len(ATTRIBUTE.findall(attributes)) > FEW_ATTRIBUTES:
                return False
            style_bytes += min(count, MOST_ALIKE) * bytes_in_tree(attributes)
    if style_bytes * tags > _MOST_STYLE_BYTES or link_bytes * tags > MOST_COPIED_BYTES:
        return False
    joined = "> ".join(written)
    return len(joined) <= _CHARS_UNCOUNTED or len(set(ATTRIBUTE.findall(joined))) <= MOST_NAMES


def bytes_in_tree(attributes: str) -> int:
    """The memory of an element whose tag has these attributes."""
    count = len(ATTRIBUTE.findall(attributes))
    return _BYTES_AN_ELEMENT + count * _BYTES_AN_ATTRIBUTE + len(attributes)
