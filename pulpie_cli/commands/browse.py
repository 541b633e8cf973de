"""browse: going from page to page."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from pulpie_cli.core.document import Document, Resource, Url
from pulpie_cli.core.errors import Protected
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library.body import Body, body_of
from pulpie_cli.library.destination import Destination
from pulpie_cli.library.single import Outcome, save_single
from pulpie_cli.readers.registry import read
from pulpie_cli.sources.inputs import Input, as_source, load
from pulpie_cli.sources.url import complete, obtain
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.page_keys import normalize_url


@dataclass(frozen=True, slots=True)
class Visit:
    source: str
    title: str
    body: Body
    """With its anchors, as it would be saved."""
    warnings: tuple[str, ...]


class Session:
    """Only the first page may be a file, and only its origin is sent headers and cookies."""

    def __init__(
        self, fetch: FetchOptions, extract: ExtractOptions, directory: Path | None = None
    ) -> None:
        self._fetcher, self._extract, self._directory = Fetcher(fetch), extract, directory
        self._read = partial(read, options=extract, fetch=fetch)

    def start(self, given: Input) -> Visit:
        source = as_source(given)
        if isinstance(source, Url):
            self._fetcher.trust(source.address)
            return self.visit(source)
        loaded = load(source, self._fetcher.options, None)
        return _visit(*complete(loaded, self._fetcher, self._extract, self._read))

    def visit(self, url: Url) -> Visit:
        return _visit(*obtain(url.address, self._fetcher, self._extract, self._read))

    def save(self, visit: Visit) -> tuple[Path, Outcome]:
        """Keep the page as it was seen, without fetching it again."""
        source = normalize_url(visit.source) or visit.source
        path, status, _ = save_single(source, visit.title, visit.body, Destination(self._directory))
        if status == "skipped":
            raise Protected(f"{path} was edited.", remedy="Replace it with `pulpie save --force`.")
        return path, status

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._fetcher.close()


def _visit(resource: Resource, document: Document) -> Visit:
    return Visit(document.source, document.title, body_of(document, resource), document.warnings)
