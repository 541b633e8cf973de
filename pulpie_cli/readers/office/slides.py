"""Write a slide of any format: its title, its shapes, its notes and its comments."""

from dataclasses import dataclass
from html import escape

from pulpie_cli.readers.common.compose import TITLE_TAG
from pulpie_cli.readers.office.blocks import is_placeholder_title


@dataclass(frozen=True, slots=True, kw_only=True)
class SlideContent:
    """The parts of one slide. All that are text are HTML, but for `anchor`."""

    anchor: str
    """The id by which links refer to it."""
    title: str
    body: str
    notes: str
    comments: str
    is_cover: bool
    is_hidden: bool

    def render(self, number: int) -> str:
        has_title = not is_placeholder_title(self.title)
        heading = self.title if has_title else f"Slide {number}"
        heading = f'<a id="{escape(self.anchor)}"></a>{heading}{" (hidden)" * self.is_hidden}'
        is_document_title = number == 1 and self.is_cover and has_title
        opening = f"{TITLE_TAG}{heading}</h1>" if is_document_title else f"<h2>{heading}</h2>"
        notes = self.notes and f"<blockquote><p><b>Notes</b></p>{self.notes}</blockquote>"
        return opening + self.body + notes + self.comments
