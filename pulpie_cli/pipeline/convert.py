"""Convert an item to a Document: load it, read it, run its scripts if need be, and check it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.errors import EmptyPage, PulpieError, UnsupportedType, internal_error
from pulpie_cli.extract.empty_pages import check_selection_needs_no_scripts
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.body import Body, body_from_document
from pulpie_cli.pipeline.items import (
    Conversion,
    Failed,
    Item,
    NeedsJavaScript,
    Skipped,
    Unconverted,
)
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.registry import read
from pulpie_cli.web.options import FetchOptions

T = TypeVar("T")


def convert(item: Item, runtime: Runtime) -> Conversion:
    """Convert one item. Every command and front end gets its Documents from here."""
    resource = item.load(runtime)
    result = read_with_cache(item, resource, runtime)
    if isinstance(result, NeedsJavaScript) and not resource.is_rendered:
        resource = item.render(resource, result, runtime)
        result = read_with_cache(item, resource, runtime)
    if isinstance(result, NeedsJavaScript):
        hint = "Give it time with --wait, or check that it needs no login."
        raise EmptyPage(
            f"{name_of(resource)} is empty even after its JavaScript has run.",
            remedy=resource.warnings[-1] if resource.warnings else hint,
            links=result.links,
        )
    item.check(result)
    return result


def convert_all(
    items: Iterable[Item | Unconverted], runtime: Runtime, finish: Callable[[Item, Conversion], T]
) -> Iterator[T | Unconverted]:
    """Convert items in parallel, and yield what `finish` makes of each, in input order.

    One failure stops no other item.
    """

    def attempt(item: Item | Unconverted) -> T | Unconverted:
        if not isinstance(item, Item):
            return item
        try:
            return finish(item, convert(item, runtime))
        except PulpieError as error:
            if item.is_discovered and isinstance(error, UnsupportedType | EmptyPage):
                return Skipped(item.id, error.cause)
            return Failed(item.id, str(error))
        except Exception as error:  # noqa: BLE001 - a bug on one page must not end a million
            return Failed(item.id, str(internal_error(error, item.id)))

    def size_of(item: Item | Unconverted) -> int:
        return item.bytes_in_memory if isinstance(item, Item) else 0

    return runtime.executor.map(attempt, items, size_of=size_of)


def read_with_cache(
    item: Item, resource: Resource, runtime: Runtime
) -> Conversion | NeedsJavaScript:
    """Read a loaded resource, unless the cache has what the same bytes gave before."""
    resource = replace(resource, layouts=runtime.find_layouts(resource.url))
    # A remote model may answer differently each time. Only a saved page is to stay as it is.
    may_vary = runtime.is_read_by_endpoint(resource) and Include.BODY not in runtime.include
    key = runtime.cache.key_for(resource) if item.is_cacheable and not may_vary else None
    if key and (cached := runtime.cache.get(key)):
        return Conversion(resource, *cached, runtime)
    task = partial(_read, resource, runtime.extract, runtime.include, runtime.fetch)
    result = runtime.run_reader(task, resource, item.id)
    if isinstance(result, NeedsJavaScript):
        return result
    if key:
        runtime.cache.put(key, *result)
    return Conversion(resource, *result, runtime)


def is_web_page(resource: Resource) -> bool:
    """Tell whether this is a site's own HTML, with boilerplate and perhaps scripts."""
    return not resource.is_all_content and media_type(resource) == "text/html"


def _read(
    resource: Resource, extract: ExtractOptions, include: Include, fetch: FetchOptions
) -> tuple[Document, Body] | NeedsJavaScript:
    """Do the part of a conversion that needs only the CPU. It may run in a worker process."""
    try:
        if extract.select and not resource.is_rendered and is_web_page(resource):
            check_selection_needs_no_scripts(resource, name_of(resource), extract)
        document = read(resource, extract, include, fetch)
    except EmptyPage as empty:
        if not empty.needs_javascript:
            raise
        return NeedsJavaScript(empty.cause, empty.links)
    if Include.BODY not in include:
        return document, Body([], [])
    return replace(document, markdown="", anchors=()), body_from_document(document, resource)
