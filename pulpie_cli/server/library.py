"""The library over HTTP. A `path` here is relative to it, with forward slashes."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from starlette.responses import Response

from pulpie_cli.commands.cat import Reading, cat
from pulpie_cli.commands.grep import DEFAULT_LIMIT, Hit, grep
from pulpie_cli.commands.ls import Listed, SiteSummary, by_site, ls
from pulpie_cli.commands.rm import Removed, rm
from pulpie_cli.commands.save import Saved, save
from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.core.options import Options, option
from pulpie_cli.formats.window import Window
from pulpie_cli.server.convert import SOURCE, source_of
from pulpie_cli.server.endpoints import Call, Endpoint, json_reply
from pulpie_cli.server.failures import Denied
from pulpie_cli.server.parameters import READING, fetch_options, parameters_of, varied

Located = TypeVar("Located", Hit, Listed, Reading, Removed, Saved)

_MOST_HITS = 100
_MOST_LISTED = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Search(Options):
    q: str = option("", 'Keywords, an API name or a "quoted phrase".')
    site: str = option("", "Only pages from this host or its subdomains.")
    limit: int = option(DEFAULT_LIMIT, f"Most passages, up to {_MOST_HITS}.", minimum=1)
    semantic: bool = option(False, "Match by meaning too.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Browse(Options):
    q: str = option("", "Words of the title, URL or file name.")
    site: str = option("", "Only pages from this host or its subdomains.")
    limit: int = option(100, f"Most pages, up to {_MOST_LISTED}.", minimum=1)
    offset: int = option(0, "Pages to pass over.", minimum=0)


@dataclass(frozen=True, slots=True)
class Hits:
    hits: list[Hit]
    suggestion: str | None


@dataclass(frozen=True, slots=True)
class Listing:
    pages: list[Listed]
    total: int
    sites: list[SiteSummary]


def search_library(call: Call) -> Response:
    """Find the passages of saved pages that best answer a query."""
    asked = varied(Search(), call.values)
    found = grep(
        asked.q,
        directory=call.service.library.to_read(),
        site=asked.site or None,
        limit=min(asked.limit, _MOST_HITS),
        semantic=asked.semantic,
    )
    return json_reply(Hits([_relative(hit, call) for hit in found.hits], found.suggestion))


def list_library(call: Call) -> Response:
    """List saved pages, by path."""
    asked = varied(Browse(), call.values)
    pages = ls(asked.q, directory=call.service.library.to_read(), site=asked.site or None)
    shown = pages[asked.offset :][: min(asked.limit, _MOST_LISTED)]
    return json_reply(Listing([_relative(one, call) for one in shown], len(pages), by_site(pages)))


def save_page(call: Call) -> Response:
    """Keep a URL or an upload in the library, or refresh it there."""
    source, base_url = source_of(call.values, call.upload)
    saved = save(
        source,
        url=base_url,
        fetch=fetch_options(call.service.fetch, call.values),
        extract=varied(call.service.extract, call.values),
    )
    return json_reply(_relative(saved, call), 201 if saved.status == "added" else 200)


def read_saved(call: Call) -> Response:
    """Read a saved page."""
    window = varied(Window(), call.values)
    reading = cat(_asked_for(call), directory=call.service.library.to_read(), window=window)
    return json_reply(_relative(reading, call))


def remove_saved(call: Call) -> Response:
    """Remove a saved page, if pulpie wrote it and nobody has edited it."""
    (removed,) = rm(_asked_for(call), directory=call.service.library.to_read())
    return json_reply(_relative(removed, call))


def _asked_for(call: Call) -> Path:
    name = call.request.path_params["path"]
    try:
        return call.service.library.find(name)
    except (BadInput, LibraryError) as error:
        raise Denied(404, f"No saved page is {name}.", remedy="See /api/library.") from error


def _relative(result: Located, call: Call) -> Located:
    below = result.path.resolve().relative_to(call.service.library.root)
    return replace(result, path=below.as_posix())  # type: ignore[arg-type]


_ONE = "/api/library/{path:path}"
ENDPOINTS = (
    Endpoint("GET", "/api/search", search_library, Hits, parameters_of(Search), required=("q",)),
    Endpoint("GET", "/api/library", list_library, Listing, parameters_of(Browse)),
    Endpoint(
        "POST",
        "/api/library",
        save_page,
        Saved,
        SOURCE | READING,
        takes_upload=True,
        statuses=(200, 201),
    ),
    Endpoint("GET", _ONE, read_saved, Reading, parameters_of(Window)),
    Endpoint("DELETE", _ONE, remove_saved, Removed),
)
