"""The base class of the output formats, and the helpers that they share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, Protocol

from pulpie_cli.core.document import Metadata
from pulpie_cli.extract.options import Detail
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.window import Window

NON_MARKDOWN_DETAILS: tuple[Detail, ...] = ("minimal", "raw")

_TEXT_FILE_URL = re.compile(r"[^?#]*\.txt(?:[?#]|$)", re.IGNORECASE)


class ConvertedPage(Protocol):
    """The attributes of a converted page that a formatter reads."""

    @property
    def input(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def markdown(self) -> str: ...
    @property
    def engine(self) -> str | None: ...
    @property
    def metadata(self) -> Metadata: ...


class Formatter:
    """Writes pages in one output format: an opening, the pages with separators, and a closing.

    No page's text depends on another's. So pages can be streamed, workers can format them, and a
    run can resume an earlier run's file once the closing is removed.
    """

    media_type: ClassVar[str]
    separator: ClassVar[str] = ""

    def __init__(
        self, options: FormatOptions, window: Window, *, many: bool, detail: Detail
    ) -> None:
        self.options = options
        self.window = window
        self.many = many
        self.detail = detail

    @property
    def page_window(self) -> Window:
        """The window to cut each page to before it is formatted."""
        return self.window

    @property
    def opening(self) -> str:
        """The text before the first page."""
        return ""

    def format_page(self, page: ConvertedPage) -> str:
        """Format one page."""
        raise NotImplementedError

    @property
    def closing(self) -> str:
        """The text after the last page."""
        return ""

    def format_pages(self, pages: Iterable[ConvertedPage]) -> Iterator[str]:
        """Yield a complete output, piece by piece."""
        yield self.opening
        for index, page in enumerate(pages):
            yield (self.separator if index else "") + self.format_page(page)
        yield self.closing


def is_markdown(page: ConvertedPage, detail: Detail) -> bool:
    """Return whether `page.markdown` is Markdown, and not plain text or HTML to leave as it is."""
    # An llms.txt is Markdown, and starts with its title.
    is_text_file = _TEXT_FILE_URL.match(page.source) and not page.markdown.startswith("# ")
    return detail not in NON_MARKDOWN_DETAILS and not is_text_file


def page_fields(page: ConvertedPage, keys: Sequence[str] = ()) -> Metadata:
    """Return the page's title, source and metadata, or just `keys`, without the empty values."""
    fields = {"title": page.title, "source": page.source, **page.metadata}
    return select_fields({k: v for k, v in fields.items() if v not in ("", ())}, keys)


def select_fields(metadata: Metadata, keys: Sequence[str]) -> Metadata:
    """Return the entries of `metadata` for `keys`, in that order. With no keys, return them all."""
    return {key: metadata[key] for key in keys if key in metadata} if keys else metadata


def field_to_strings(value: object) -> list[str]:
    """Return a metadata value as strings: one for each item of a tuple, otherwise just one."""
    if isinstance(value, bool):
        return [str(value).lower()]
    return list(value) if isinstance(value, tuple) else [str(value)]
