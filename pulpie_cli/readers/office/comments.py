"""Write the comments on a sheet or a slide."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from pulpie_cli.readers.common.budget import CELL_BYTES, SizeBudget
from pulpie_cli.readers.common.naming import is_placeholder


class ReviewComment(NamedTuple):
    """A comment, or a reply to one."""

    author: str
    text: str
    subject: str = ""
    """HTML that says what it is about, such as a cell."""


def render_comments(comments: Iterable[ReviewComment], budget: SizeBudget) -> str:
    """Return the comments as a quoted list, so that they are not taken for the author's text."""
    items = []
    for author, text, subject in comments:
        if text.strip():
            name = "" if is_placeholder(author) else escape(author.strip())
            label = ", ".join(filter(None, (subject, name)))
            html = escape(text.strip()).replace("\n", "<br>")
            items.append(f"<li>{label}: {html}" if label else f"<li>{html}")
            budget.spend(CELL_BYTES + len(items[-1]))  # A name is stored once, but repeated.
    return (
        f"<blockquote><p><b>Comments</b></p><ul>{''.join(items)}</ul></blockquote>" if items else ""
    )
