"""The library routes. Each `path` is relative to the library, with forward slashes."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeVar

from starlette.responses import Response

from pulpie_cli.commands.cat import Reading, find_saved_page, select_reading
from pulpie_cli.commands.grep import DEFAULT_LIMIT, Hit, Place, grep
from pulpie_cli.commands.ls import Listed, SiteSummary, ls, summarize_by_site
from pulpie_cli.commands.name_check import MissingName
from pulpie_cli.commands.rm import Removed, list_remaining_shares, rm
from pulpie_cli.commands.save import Saved, save
from pulpie_cli.commands.share_store import ShareSummary
from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.core.options import Options, option, override_options
from pulpie_cli.formats.window import Window
from pulpie_cli.library.bundle import Bundle
from pulpie_cli.library.pages import read_head
from pulpie_cli.library.saver import Destination, PageSaver
from pulpie_cli.search.outline import list_headings
from pulpie_cli.server.conversions import HeldConversion
from pulpie_cli.server.errors import RequestRejected, hide_server_paths
from pulpie_cli.server.operations import Operation, ParsedRequest, json_response
from pulpie_cli.server.parameters import (
    CONVERSION_PARAMETERS,
    override_fetch_options,
    parameters_of,
)
from pulpie_cli.server.routes.conversions import CONVERSION_ID_PARAMETER, find_requested_conversion
from pulpie_cli.server.routes.convert import SOURCE_PARAMETERS, parse_source
from pulpie_cli.server.service import Service

ResultWithPath = TypeVar("ResultWithPath", Hit, Listed, Place, Reading, Removed, Saved)

_MAX_HITS = 100
_MAX_LISTED_PAGES = 1000
_SOURCE_HELP = "Only pages of this source, as NAME or NAME@VERSION."


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchQuery(Options):
    """The parameters of GET /api/search."""

    q: str = option("", 'Keywords, an API name or a "quoted phrase".')
    site: str = option("", "Only pages from this host or its subdomains.")
    source: tuple[str, ...] = option((), _SOURCE_HELP)
    limit: int = option(DEFAULT_LIMIT, f"Maximum number of passages, up to {_MAX_HITS}.", minimum=1)
    semantic: bool = option(False, "Match by meaning too.")


@dataclass(frozen=True, slots=True, kw_only=True)
class ListQuery(Options):
    """The parameters of GET /api/library."""

    q: str = option("", "Words of the title, URL or file name.")
    site: str = option("", "Only pages from this host or its subdomains.")
    source: tuple[str, ...] = option((), _SOURCE_HELP)
    order: Literal["path", "site"] = option("path", "By path, or by source in each site's order.")
    limit: int = option(100, f"Maximum number of pages, up to {_MAX_LISTED_PAGES}.", minimum=1)
    offset: int = option(0, "Pages to skip.", minimum=0)


@dataclass(frozen=True, slots=True, kw_only=True)
class SaveQuery(Options):
    """The parameter of POST /api/library that goes with a held conversion."""

    dry_run: bool = option(False, "With conversion, say what would change, and write nothing.")


@dataclass(frozen=True, slots=True, kw_only=True)
class RemoveQuery(Options):
    """The parameters of DELETE /api/library/PATH."""

    end_shares: bool = option(False, "Also end the share links that show the page.")


@dataclass(frozen=True, slots=True)
class Hits:
    """Search results, and a corrected spelling of the query if there is one."""

    hits: list[Hit]
    suggestion: str | None
    missing: MissingName | None
    """Set when the query is a name that no page has. The hits then have only parts of it."""
    caution: str | None
    """Set when the pages lack a word, or have a name only in another form, release or version."""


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
        source=query.source,
        limit=min(query.limit, _MAX_HITS),
        semantic=query.semantic,
    )
    hits = [
        replace(hit, also_in=tuple(_with_relative_path(place, request) for place in hit.also_in))
        for hit in results.hits
    ]
    hits, missing = [_with_relative_path(hit, request) for hit in hits], results.missing
    if missing:
        missing = replace(missing, searched=tuple(map(hide_server_paths, missing.searched)))
    return json_response(Hits(hits, results.suggestion, missing, results.caution))


def list_library(request: ParsedRequest) -> Response:
    """List saved pages."""
    query = override_options(ListQuery(), request.values)
    root = request.service.library.to_read()
    pages = ls(query.q, directory=root, site=query.site or None, source=query.source)
    if query.order == "site":
        pages = _sort_in_site_order(pages, root)
    shown = pages[query.offset :][: min(query.limit, _MAX_LISTED_PAGES)]
    return json_response(
        Listing(
            [_with_relative_path(page, request) for page in shown],
            len(pages),
            summarize_by_site(pages),
        )
    )


def _sort_in_site_order(pages: list[Listed], root: Path) -> list[Listed]:
    """Sort by source, with added ones first, and each source's pages as its navigation has them."""
    positions = {root / name: index for index, name in enumerate(Bundle(root).sorted_names())}
    return sorted(
        pages,
        key=lambda page: (
            not page.match,
            not page.source_name,
            page.source_name,
            page.version,
            positions.get(page.path, len(positions)),
        ),
    )


def save_page(request: ParsedRequest) -> Response:
    """Save a URL, an upload or a held conversion in the library, or refresh it there."""
    service, dry_run = request.service, request.values.get("dry_run", False)
    if held := find_requested_conversion(request, "dry_run"):
        saved = _save_conversion(held, service, dry_run=dry_run)
    elif dry_run:
        raise BadInput("dry_run is for a conversion.", remedy="Make one with /api/conversions.")
    else:
        source, base_url = parse_source(request.values, request.upload)
        saved = save(
            source,
            url=base_url,
            fetch=override_fetch_options(service.fetch, request.values),
            extract=override_options(service.extract, request.values),
            isolation=service.isolation,
        )
    saved = replace(saved, warnings=tuple(map(hide_server_paths, saved.warnings)))
    is_created = saved.status == "added" and not dry_run
    return json_response(_with_relative_path(saved, request), 201 if is_created else 200)


def _save_conversion(held: HeldConversion, service: Service, *, dry_run: bool) -> Saved:
    if held.query.get("detail", service.extract.detail) == "raw":
        raise BadInput(
            "At the detail raw, this is the page's source, and the library keeps Markdown.",
            remedy="Convert it at another detail to save it, or download it.",
        )
    saver, page = PageSaver(Destination(dry_run=dry_run)), held.to_save
    path, status, skip_reason = saver.save(page)
    saver.relink_earlier_pages()
    warnings = (*held.page.warnings, *filter(None, [skip_reason]))
    outline = list_headings(page.body.text)
    return Saved(held.page.input, path, page.source, page.title, outline, status, warnings)


def read_saved(request: ParsedRequest) -> Response:
    """Read a saved page. The header Pulpie-Body-Line is the line on which its text starts."""
    file = find_saved_file(request.service, request.http.path_params["path"])
    target = find_saved_page(file, request.service.library.root, anywhere=False)
    page = select_reading(target, "", override_options(Window(), request.values), outline=False)
    response = json_response(_with_relative_path(page, request))
    response.headers["Pulpie-Body-Line"] = str(target.page.body_line)
    return response


def remove_saved(request: ParsedRequest) -> Response:
    """Remove a saved page, unless it was edited. The header Pulpie-Shares names links that stay."""
    service = request.service
    file = find_saved_file(service, request.http.path_params["path"])
    # These are read first, so that the page stays if its links cannot be ended.
    to_end = list_shares_of(service, file) if request.values.get("end_shares") else []
    (removed,) = rm(file, directory=service.library.root)
    for link in to_end:
        service.shares.remove(link.id)
    response = json_response(_with_relative_path(removed, request))
    if remaining := list_remaining_shares([removed]):
        response.headers["Pulpie-Shares"] = ", ".join(link.id for link in remaining)
    return response


def find_saved_file(service: Service, name: str) -> Path:
    """Return the file of a saved page, or raise a 404."""
    try:
        return service.library.find(name)
    except (BadInput, LibraryError) as error:
        raise RequestRejected(
            404, f"No saved page is {name}.", remedy="Look for it in the library's list."
        ) from error


def list_shares_of(service: Service, file: Path) -> list[ShareSummary]:
    """Return the live links that show a saved page, or the URL that it is from."""
    head = read_head(file)
    return service.shares.list_showing([service.relative_path(file)], [head.source] if head else [])


def _with_relative_path(result: ResultWithPath, request: ParsedRequest) -> ResultWithPath:
    return replace(result, path=request.service.relative_path(result.path))  # type: ignore[arg-type]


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
        SOURCE_PARAMETERS
        | CONVERSION_PARAMETERS
        | CONVERSION_ID_PARAMETER
        | parameters_of(SaveQuery),
        accepts_upload=True,
        statuses=(200, 201),
    ),
    Operation("GET", _PAGE_PATH, read_saved, Reading, parameters_of(Window)),
    Operation("DELETE", _PAGE_PATH, remove_saved, Removed, parameters_of(RemoveQuery)),
)
