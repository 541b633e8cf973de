"""The library routes. Each `path` is relative to the library, with forward slashes."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from starlette.responses import Response

from pulpie_cli.commands.cat import Reading, cat
from pulpie_cli.commands.grep import DEFAULT_LIMIT, Hit, Place, grep
from pulpie_cli.commands.ls import Listed, SiteSummary, ls, summarize_by_site
from pulpie_cli.commands.rm import Removed, rm
from pulpie_cli.commands.save import Saved, save
from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.core.options import Options, option, override_options
from pulpie_cli.formats.window import Window
from pulpie_cli.server.errors import RequestRejected
from pulpie_cli.server.operations import Operation, ParsedRequest, json_response
from pulpie_cli.server.parameters import (
    CONVERSION_PARAMETERS,
    override_fetch_options,
    parameters_of,
)
from pulpie_cli.server.routes.convert import SOURCE_PARAMETERS, parse_source

ResultWithPath = TypeVar("ResultWithPath", Hit, Listed, Place, Reading, Removed, Saved)

_MAX_HITS = 100
_MAX_LISTED_PAGES = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchQuery(Options):
    """The parameters of GET /api/search."""

    q: str = option("", 'Keywords, an API name or a "quoted phrase".')
    site: str = option("", "Only pages from this host or its subdomains.")
    limit: int = option(DEFAULT_LIMIT, f"Maximum number of passages, up to {_MAX_HITS}.", minimum=1)
    semantic: bool = option(False, "Match by meaning too.")


@dataclass(frozen=True, slots=True, kw_only=True)
class ListQuery(Options):
    """The parameters of GET /api/library."""

    q: str = option("", "Words of the title, URL or file name.")
    site: str = option("", "Only pages from this host or its subdomains.")
    limit: int = option(100, f"Maximum number of pages, up to {_MAX_LISTED_PAGES}.", minimum=1)
    offset: int = option(0, "Pages to skip.", minimum=0)


@dataclass(frozen=True, slots=True)
class Hits:
    """Search results, and a corrected spelling of the query if there is one."""

    hits: list[Hit]
    suggestion: str | None


@dataclass(frozen=True, slots=True)
class Listing:
    """A range of the saved pages that match, with the total and a summary by site."""

    pages: list[Listed]
    total: int
    sites: list[SiteSummary]


def search_library(request: ParsedRequest) -> Response:
    """Find the passages of saved pages that best answer a query."""
    query = override_options(SearchQuery(), request.values)
    results = grep(
        query.q,
        directory=request.service.library.to_read(),
        site=query.site or None,
        limit=min(query.limit, _MAX_HITS),
        semantic=query.semantic,
    )
    hits = [
        replace(hit, also_in=tuple(_with_relative_path(place, request) for place in hit.also_in))
        for hit in results.hits
    ]
    return json_response(
        Hits([_with_relative_path(hit, request) for hit in hits], results.suggestion)
    )


def list_library(request: ParsedRequest) -> Response:
    """List saved pages, by path."""
    query = override_options(ListQuery(), request.values)
    pages = ls(query.q, directory=request.service.library.to_read(), site=query.site or None)
    shown = pages[query.offset :][: min(query.limit, _MAX_LISTED_PAGES)]
    return json_response(
        Listing(
            [_with_relative_path(page, request) for page in shown],
            len(pages),
            summarize_by_site(pages),
        )
    )


def save_page(request: ParsedRequest) -> Response:
    """Save a URL or an upload in the library, or refresh it there."""
    source, base_url = parse_source(request.values, request.upload)
    saved = save(
        source,
        url=base_url,
        fetch=override_fetch_options(request.service.fetch, request.values),
        extract=override_options(request.service.extract, request.values),
        isolation=request.service.isolation,
    )
    return json_response(
        _with_relative_path(saved, request), 201 if saved.status == "added" else 200
    )


def read_saved(request: ParsedRequest) -> Response:
    """Read a saved page."""
    window = override_options(Window(), request.values)
    page = cat(
        _find_requested_page(request), directory=request.service.library.to_read(), window=window
    )
    return json_response(_with_relative_path(page, request))


def remove_saved(request: ParsedRequest) -> Response:
    """Remove a saved page, if pulpie wrote it and nobody has edited it."""
    (removed,) = rm(_find_requested_page(request), directory=request.service.library.to_read())
    return json_response(_with_relative_path(removed, request))


def _find_requested_page(request: ParsedRequest) -> Path:
    name = request.http.path_params["path"]
    try:
        return request.service.library.find(name)
    except (BadInput, LibraryError) as error:
        raise RequestRejected(
            404, f"No saved page is {name}.", remedy="See /api/library."
        ) from error


def _with_relative_path(result: ResultWithPath, request: ParsedRequest) -> ResultWithPath:
    relative = result.path.resolve().relative_to(request.service.library.root)
    return replace(result, path=relative.as_posix())  # type: ignore[arg-type]


_PAGE_PATH = "/api/library/{path:path}"
OPERATIONS = (
    Operation(
        "GET", "/api/search", search_library, Hits, parameters_of(SearchQuery), required=("q",)
    ),
    Operation("GET", "/api/library", list_library, Listing, parameters_of(ListQuery)),
    Operation(
        "POST",
        "/api/library",
        save_page,
        Saved,
        SOURCE_PARAMETERS | CONVERSION_PARAMETERS,
        accepts_upload=True,
        statuses=(200, 201),
    ),
    Operation("GET", _PAGE_PATH, read_saved, Reading, parameters_of(Window)),
    Operation("DELETE", _PAGE_PATH, remove_saved, Removed),
)
