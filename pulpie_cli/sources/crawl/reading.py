"""The part of a visit that needs only the processor, and may run in another process."""

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.errors import EmptyPage
from pulpie_cli.core.files import digest
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library.body import Body, body_of, is_plain_text
from pulpie_cli.pipeline.cache import Reading, Store
from pulpie_cli.pipeline.interstitials import MAX_CHARS
from pulpie_cli.readers.common.empty_pages import Shell
from pulpie_cli.readers.registry import read
from pulpie_cli.sources.crawl.navigation import declared_next
from pulpie_cli.sources.crawl.routes import routes_in
from pulpie_cli.web.options import FetchOptions


def read_into(
    store: Store,
    name: str,
    key: str,
    resource: Resource,
    options: ExtractOptions,
    fetch: FetchOptions,
) -> Reading:
    try:
        document = read(resource, options, Include.LINKS, fetch)
    except EmptyPage as empty:
        why, is_shell = (empty.cause, empty.remedy), isinstance(empty, Shell)
        links = (*routes_in(resource), *empty.links)
        reading, body = Reading(links=links, empty=why, is_shell=is_shell), Body([], [])
    else:
        body = body_of(document, resource)
        reading = reading_of(document, body, resource)
    store.put(name, key, reading, body)
    return reading


def reading_of(document: Document, body: Body, resource: Resource) -> Reading:
    text = body.text
    links = document.links
    if document.is_foreign and not links:
        links = tuple(url for url in body.urls if url and url not in body.images)
    return Reading(
        title=document.title,
        links=(*routes_in(resource), *links),
        following=declared_next(resource),
        language=str(document.metadata.get("language", "")),
        signature=digest(text.replace(resource.url, "")),
        chars=len(text),
        brief=text if len(text) <= MAX_CHARS else "",
        images=tuple(body.images),
        warnings=document.warnings,
        is_plain_text=document.is_foreign and is_plain_text(resource),
        is_feed=document.engine is None and document.metadata.get("page_type") == "feed",
        lacks=" ".join(resource.warnings),
    )
