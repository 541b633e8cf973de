"""Sets of HTML tag names, and the formatting of start tags."""

import re
from collections.abc import Iterable
from html import escape

# A script can create names that would end a tag.
_NAME = re.compile(r"""[^\s"'<>/=]+""")


def name_set(text: str) -> frozenset[str]:
    """Return the set of the space-separated names in `text`."""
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
"""Marks a `pre` that holds the text of a file, whose no-break spaces are kept."""
CODE_IDS_ATTRIBUTE = "data-pulpie-ids"
"""Holds the ids that were inside a `pre` before it was flattened, one on each line."""
CODE_CHANGES_ATTRIBUTE = "data-pulpie-changes"
"""The numbers of the lines that a diff in a `pre` removes and adds."""
TEX_TAG = "tex-math"
"""The element in which `clean_page` leaves a formula: TeX between its dollar signs."""


def format_start_tag(name: str, attributes: Iterable[tuple[str, str | None]]) -> str:
    """Return a start tag, without any attribute whose name is not valid."""
    formatted = (
        f' {key}="{escape(value or "")}"' for key, value in attributes if is_valid_name(key)
    )
    return f"<{name}{''.join(formatted)}>"


def is_valid_name(text: str) -> bool:
    """Return whether `text` can be written as a tag or attribute name."""
    return _NAME.fullmatch(text) is not None
