"""What HTML's elements are, as far as the flow of text goes."""

import re
from collections.abc import Iterable
from html import escape

# Writing a parsed element as HTML again.

# A script can make names that would end a tag.
_NAME = re.compile(r"""[^\s"'<>/=]+""")


def format_start_tag(name: str, attributes: Iterable[tuple[str, str | None]]) -> str:
    written = (f' {key}="{escape(value or "")}"' for key, value in attributes if is_valid_name(key))
    return f"<{name}{''.join(written)}>"


def is_valid_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def name_set(text: str) -> frozenset[str]:
    """A set of tag or class names, written with spaces between them."""
    return frozenset(text.split())


HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}

BLOCK_TAGS = name_set(
    """address article aside blockquote body caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li
    listing main menu nav ol p plaintext pre search section summary table tbody td tfoot th thead
    tr ul xmp"""
)
"""Elements that start and end a line of text."""

VERBATIM_ATTRIBUTE = "data-pulpie-verbatim"
"""The attribute of a `pre` that holds a file's own text."""
TEX_TAG = "tex-math"
"""The element in which `tidy` leaves a formula: TeX between its dollar signs."""
