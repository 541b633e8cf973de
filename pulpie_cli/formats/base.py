"""What every format is."""

from collections.abc import Iterable, Iterator
from typing import ClassVar, Protocol

from pulpie_cli.core.document import Metadata
from pulpie_cli.extract.options import Detail
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.window import Window

NOT_MARKDOWN: tuple[Detail, ...] = ("minimal", "raw")


class Converted(Protocol):
    """What a format reads of a page."""

    @property
    def input(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def markdown(self) -> str: ...
    @property
    def metadata(self) -> Metadata: ...


class Format:
    """An output is the opening, each page's text with separators between, and the closing.

    No page's text depends on another's. So pages stream, workers can write them, and a run can
    go on with an earlier run's file once the closing is taken off.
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
        """What to cut each page to before it is given to `text`."""
        return self.window

    @property
    def opening(self) -> str:
        return ""

    def text(self, page: Converted) -> str:
        raise NotImplementedError

    @property
    def closing(self) -> str:
        return ""

    def whole(self, pages: Iterable[Converted]) -> Iterator[str]:
        """A complete output, piece by piece."""
        yield self.opening
        for number, page in enumerate(pages):
            yield (self.separator if number else "") + self.text(page)
        yield self.closing
