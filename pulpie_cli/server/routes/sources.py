"""/api/sources: list the sources of the global library, and add one as `pulpie add` does."""

import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import anyio
from starlette.responses import Response, StreamingResponse

from pulpie_cli.commands.add import NotAdded, add
from pulpie_cli.commands.add_arguments import is_path
from pulpie_cli.commands.ls import SourceSummary, ls, summarize_by_source
from pulpie_cli.core.errors import BadInput, PulpieError, internal_error
from pulpie_cli.core.options import Options, option, override_options
from pulpie_cli.formats.json import to_json_line
from pulpie_cli.library.confinement import PathLimits
from pulpie_cli.server.errors import hide_server_paths
from pulpie_cli.server.operations import JsonObject, Operation, ParsedRequest, json_response
from pulpie_cli.server.parameters import parameters_of
from pulpie_cli.server.service import Service

_JSON_LINES = "application/x-ndjson"
_PROGRESS_SECONDS = 0.25


@dataclass(frozen=True, slots=True, kw_only=True)
class AddQuery(Options):
    """The parameters of POST /api/sources."""

    source: str = option("", "pypi:NAME, npm:NAME, either with @VERSION, or a URL. Never a path.")
    name: str = option("", "What to call it, if not by its own name.")


@dataclass(frozen=True, slots=True)
class SourceListing:
    """The sources that the saved pages are from."""

    sources: list[SourceSummary]


def list_sources(request: ParsedRequest) -> Response:
    """List the library's sources, with their versions. A site stands for pages saved singly."""
    pages = ls(directory=request.service.library.to_read())
    return json_response(SourceListing(summarize_by_source(pages)))


def add_source(request: ParsedRequest) -> Response:
    """Save a package's docs, a repository or a site. JSON lines give progress, then the result."""
    query = override_options(AddQuery(), request.values)
    if is_path(query.source.strip()):
        raise BadInput(
            "A folder or a file of the server cannot be added from here.",
            remedy="Give a package, as in pypi:flask, or a URL that starts with https://.",
        )
    return StreamingResponse(_AddJob(request.service, query).stream(), media_type=_JSON_LINES)


class _AddJob:
    """Runs `add` on a thread for as long as its client listens and the server runs."""

    def __init__(self, service: Service, query: AddQuery) -> None:
        self._service, self._query = service, query
        self._cancel = threading.Event()
        self._progress = {"done": 0, "expected": 0}

    async def stream(self) -> AsyncIterator[bytes]:
        executor = ThreadPoolExecutor(1)
        result: Future[JsonObject] = executor.submit(self._run)
        try:
            while not result.done():
                yield _encode(self._progress)
                await anyio.sleep(_PROGRESS_SECONDS)
                if self._service.stopping.is_set():
                    self._cancel.set()
            yield _encode(result.result())
        finally:
            self._cancel.set()
            executor.shutdown(wait=False)

    def _report(self, done: int, expected: int) -> None:
        self._progress = {"done": done, "expected": expected}

    def _run(self) -> JsonObject:
        service = self._service
        try:
            (added,) = add(
                self._query.source,
                name=self._query.name or None,
                is_global=True,
                fetch=service.fetch,
                progress=self._report,
                cancel=self._cancel,
                isolation=service.isolation,
                limits=PathLimits((), service.library.to_write),
            )
        except Exception as error:  # noqa: BLE001 (the status is sent, so only a line can say it)
            failure = error if isinstance(error, PulpieError) else internal_error(error, "a source")
            added = NotAdded(self._query.name, str(failure))
        if isinstance(added, NotAdded):
            return {"error": hide_server_paths(added.error)}
        return {
            "name": added.name,
            "version": added.version,
            "match": added.match,
            "pages": added.pages,
            "warnings": list(map(hide_server_paths, added.summary.errors + added.summary.warnings)),
        }


def _encode(record: JsonObject) -> bytes:
    return to_json_line(record).encode(errors="replace")


OPERATIONS = (
    Operation("GET", "/api/sources", list_sources, SourceListing),
    Operation(
        "POST",
        "/api/sources",
        add_source,
        [_JSON_LINES],
        parameters_of(AddQuery),
        required=("source",),
    ),
)
