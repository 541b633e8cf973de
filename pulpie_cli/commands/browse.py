"""browse: go from page to page."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pulpie_cli.commands.save import INCLUDE_FOR_SAVING, prepare_page
from pulpie_cli.core.document import Url
from pulpie_cli.core.errors import Protected
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library.saver import Destination, PageSaver, SaveStatus
from pulpie_cli.library.writer import NewPage
from pulpie_cli.pipeline.body import Body
from pulpie_cli.pipeline.convert import convert
from pulpie_cli.pipeline.items import Item
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.inputs import Input, display_name, make_item
from pulpie_cli.sources.url import UrlItem
from pulpie_cli.web.options import FetchOptions


@dataclass(frozen=True, slots=True)
class BrowsedPage:
    """A page as it would be saved, with its anchors."""

    source: str
    title: str
    body: Body
    warnings: tuple[str, ...]
    to_save: NewPage


class BrowseSession:
    """Only the first page may be a file, and only its origin is sent headers and cookies."""

    def __init__(
        self, fetch: FetchOptions, extract: ExtractOptions, directory: Path | None = None
    ) -> None:
        self._runtime = Runtime(fetch, extract, INCLUDE_FOR_SAVING)
        self._directory = directory

    def start(self, given: Input) -> BrowsedPage:
        return self._open(make_item(given))

    def visit(self, url: Url) -> BrowsedPage:
        return self._open(UrlItem(id=display_name(url), url=url.address, is_trusted=False))

    def save(self, page: BrowsedPage) -> tuple[Path, SaveStatus]:
        """Save the page as it was seen, without fetching it again."""
        saver = PageSaver(Destination(self._directory))
        path, status, _ = saver.save(page.to_save)
        if status == "skipped":
            raise Protected(f"{path} was edited.", remedy="Replace it with `pulpie save --force`.")
        saver.relink_earlier_pages()
        return path, status

    def _open(self, item: Item) -> BrowsedPage:
        conversion = convert(item, self._runtime)
        page, document = prepare_page(item, conversion), conversion.document
        return BrowsedPage(document.source, page.title, page.body, document.warnings, page)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runtime.close()
