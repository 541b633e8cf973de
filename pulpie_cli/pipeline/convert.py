"""From an item to its result: fetched on the caller's thread, and read on any core."""

from collections.abc import Callable
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self, TypeVar

from pulpie_cli.core.document import Document, Include, Resource, Url
from pulpie_cli.core.errors import BadInput, UnsupportedType
from pulpie_cli.extract.engines import running_engine, threads_for
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import type_of_header
from pulpie_cli.readers.registry import format_of, read
from pulpie_cli.sources.inputs import load
from pulpie_cli.sources.items import Item
from pulpie_cli.sources.url import complete, obtain
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions

if TYPE_CHECKING:
    from pulpie_cli.core.pool import LazyPool
    from pulpie_cli.pipeline.isolation import Isolation

Result = TypeVar("Result")
Make = Callable[[Item, Resource, Document], Result]
"""Turns a Document into a command's result. It may run in another process, so it must pickle."""

ISOLATION: "ContextVar[Isolation | None]" = ContextVar("isolation", default=None)
"""Set by a server for the length of one request."""

_LEAST_DEFAULT_JOBS = 8
_JOBS_A_CORE = 2  # so that a core has its next page at hand
# Every copy of a site has these beside its pages.
_ASSETS = {
    "text/x-css": "a style sheet",
    "text/x-javascript": "a script",
    "image/svg+xml": "a drawing",
}


def default_jobs(extract: ExtractOptions) -> int:
    from pulpie_cli.core.pool import available_cores

    return max(_LEAST_DEFAULT_JOBS, _JOBS_A_CORE * available_cores(), threads_for(extract))


class Converter:
    """Converts for up to `jobs` threads at once. Pages for the same host take turns."""

    def __init__(
        self,
        fetch: FetchOptions,
        extract: ExtractOptions,
        also: Include = Include.NOTHING,
        *,
        jobs: int = 1,
        delay: float = 0,
    ) -> None:
        self._extract, self._delay = extract, delay
        self._read = partial(read, options=extract, also=also, fetch=fetch)
        self._isolation = ISOLATION.get()
        turn = self._isolation.browser_turns if self._isolation else nullcontext()
        self._fetcher = Fetcher(fetch, browser_turn=turn)
        self._pool: LazyPool | None = None
        # A model is held once, and batches its callers' pages.
        if jobs > 1 and running_engine(extract) == "builtin":
            from pulpie_cli.core import pool

            self._pool = pool.LazyPool(min(jobs, pool.available_cores()))

    def expect(self, pages: int) -> None:
        if self._pool:
            self._pool.expect(pages)

    def convert(self, item: Item, make: Make[Result]) -> Result:
        finish = partial(self._finish, item, make)
        if not isinstance(item.source, Url):
            screen = self._refuse_unwanted if item.was_found else None
            resource = load(item.source, self._fetcher.options, item.url, screen)
            resource = replace(resource, warnings=item.warnings)
            return complete(resource, self._fetcher, self._extract, finish)[1]
        if not (url := item.source.address):
            raise BadInput("The source is an empty string.", remedy="Give a URL or a path.")
        self._fetcher.trust(url)
        if self._delay:
            self._fetcher.pace(url, self._delay)
        return obtain(url, self._fetcher, self._extract, finish)[1]

    def _refuse_unwanted(self, resource: Resource) -> None:
        """Raise UnsupportedType for what is to be skipped in a folder or an archive."""
        _refuse_asset(resource)
        format_of(resource, self._extract)

    def _finish(self, item: Item, make: Make[Result], resource: Resource) -> Result:
        work = partial(_read_and_make, item, make, resource, self._read)
        if self._isolation and self._isolation.takes(resource):
            return self._isolation.run(work, item.input)
        if self._pool is None or self._awaits_endpoint(resource):
            return work()
        return self._pool.run(work, size=len(resource.body), name=item.input)

    def _awaits_endpoint(self, resource: Resource) -> bool:
        """That needs no core, and would keep a worker from other pages."""
        has_endpoint = self._extract.caption_url or self._extract.transcript_url
        return bool(has_endpoint) and media_type(resource).startswith(("image", "audio", "video"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._fetcher.close()
        if self._pool:
            self._pool.close()


def _read_and_make(
    item: Item, make: Make[Result], resource: Resource, read: Callable[[Resource], Document]
) -> Result:
    return make(item, resource, read(resource))


def _refuse_asset(resource: Resource) -> None:
    told = type_of_header(resource.content_type)
    if told in _ASSETS and media_type(resource) != "text/html":
        raise UnsupportedType(
            f"{name_of(resource)} is {_ASSETS[told]}, not a page.", remedy="Name it to convert it."
        )
