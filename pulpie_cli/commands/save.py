"""save: keep a page as a file in the library."""

import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pulpie_cli.commands.batch import Batch
from pulpie_cli.core.document import Include, LocalFile
from pulpie_cli.core.errors import BadInput, Interstitial, PulpieError, UnsupportedType
from pulpie_cli.core.settings import parse_directory
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library import frontmatter
from pulpie_cli.library.layouts import LayoutStore
from pulpie_cli.library.links import PathHint
from pulpie_cli.library.safeguards import OutageDetector, PageChange, outage_error
from pulpie_cli.library.saver import Destination, PageSaver, SaveStatus
from pulpie_cli.library.writer import NewPage
from pulpie_cli.pipeline.body import Body
from pulpie_cli.pipeline.checkpoint import Checkpoint, open_checkpoint
from pulpie_cli.pipeline.convert import convert
from pulpie_cli.pipeline.items import Conversion, Failed, Item, Unconverted
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.pipeline.runtime import RunLimits, Runtime
from pulpie_cli.search.outline import list_headings
from pulpie_cli.sources.inputs import Input, OneOrMany, as_inputs, make_item
from pulpie_cli.sources.interstitials import summarize
from pulpie_cli.sources.local import LocalItem
from pulpie_cli.sources.recheck import Recheck
from pulpie_cli.sources.url import UrlItem
from pulpie_cli.text.frontmatter import parse_frontmatter
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.page_keys import normalize_url
from pulpie_cli.web.query_parameters import (
    credential_parameters,
    redact,
    redact_credentials,
    site_tokens,
)

if TYPE_CHECKING:
    from pulpie_cli.pipeline.isolation import Isolation

INCLUDE_FOR_SAVING = Include.BODY | Include.LINKS
"""The same for every command that saves, so that they share the conversion cache."""


@dataclass(frozen=True, slots=True)
class Saved:
    """A page's file, and what became of it."""

    input: str
    path: Path
    source: str
    title: str
    outline: tuple[str, ...]
    status: SaveStatus
    """`skipped` if the file was edited."""
    warnings: tuple[str, ...]


def save(
    source: Input,
    *,
    directory: Path | str | None = None,
    filename: str | None = None,
    url: str | None = None,
    force: bool = False,
    fetch: FetchOptions | None = None,
    extract: ExtractOptions | None = None,
    cancel: threading.Event | None = None,
    isolation: "Isolation | None" = None,
) -> Saved:
    """Save a URL, a file or content as Markdown, in `directory` or else in the global library.

    `url` is the address that a file or content came from. A file that pulpie did not write is
    never replaced. Only `force` replaces one that was edited, or saves what looks like a login or
    maintenance page. Setting `cancel` stops the work, and raises Cancelled.
    """
    destination = _make_destination(directory, filename, force)
    saver = PageSaver(destination)
    fetch, extract = fetch or FetchOptions(), extract or ExtractOptions()
    item = make_item(source, url, force=force)
    with Runtime(
        fetch, extract, INCLUDE_FOR_SAVING, control=RunLimits(cancel, isolation)
    ) as runtime:
        runtime.find_layouts = _layouts_in(destination).find
        conversion = runtime.executor.call(partial(convert, item, runtime))
        saved = _save(_prepare(item, conversion), saver)
    saver.relink_earlier_pages()
    return saved


def save_many(
    sources: OneOrMany,
    *,
    directory: Path | str | None = None,
    filename: str | None = None,
    url: str | None = None,
    force: bool = False,
    bulk: BulkOptions | None = None,
    fetch: FetchOptions | None = None,
    extract: ExtractOptions | None = None,
) -> Generator[Saved | Unconverted, None, None]:
    """Save each source as `save` does, and yield in input order. One failure stops no other.

    A source may also be an InputList, a folder or a WARC file. If a run over those is interrupted,
    the same call resumes it, and retries what failed.
    """
    options = bulk or BulkOptions(), fetch or FetchOptions(), extract or ExtractOptions()
    yield from save_to(_make_destination(directory, filename, force), sources, url, options)


def save_to(
    destination: Destination,
    sources: OneOrMany,
    url: str | None,
    options: tuple[BulkOptions, FetchOptions, ExtractOptions],
) -> Generator[Saved | Unconverted, None, None]:
    """Do the work of `save_many`."""
    inputs, filename, force = as_inputs(sources), destination.filename, destination.force
    find_layouts = _layouts_in(destination).find
    batch = Batch(inputs, url, *options, INCLUDE_FOR_SAVING, force=force, find_layouts=find_layouts)
    is_many = batch.is_many
    is_one_page_or_folder = isinstance(inputs, Sequence) and len(inputs) == 1
    if (filename is not None and is_many) or (url is not None and not is_one_page_or_folder):
        raise BadInput("--filename and --url describe one page.", remedy="Give only one source.")
    saver = PageSaver(replace(destination, mirrored_url=url) if is_many else destination)
    root = destination.root
    with open_checkpoint(
        root, batch.run_key(force, destination.dry_run), restart=batch.bulk.restart
    ) as checkpoint:
        checkpoint.log_resuming()
        # Pages are written here, in order, so that timing never decides which gets a name.
        prepared = batch.run(partial(_prepare_unless_saved, root), checkpoint, excluded=[root])
        for version, result in _save_in_order(prepared, saver, checkpoint if is_many else None):
            if not isinstance(result, Failed):
                checkpoint.mark_done(result.input, version=version)
            yield result
        if is_many:
            _relink_deferred(saver, checkpoint)
        saver.relink_earlier_pages()


def prepare_page(item: Item, conversion: Conversion) -> NewPage:
    """Make the page to save from an item that was converted with INCLUDE_FOR_SAVING."""
    document = conversion.document
    source = normalize_url(document.source) or document.source
    if not isinstance(item, UrlItem):
        return NewPage(redact_credentials(source), document.title, conversion.body)
    secrets = (*credential_parameters(item.url).values(), *credential_parameters(source).values())
    secrets += site_tokens(source, conversion.body.urls)
    return NewPage(
        redact_credentials(source),
        redact(document.title, secrets),
        conversion.body,
        summarize(conversion, has_links=bool(conversion.links)),
        Recheck(item, conversion.runtime),
        secrets,
    )


class _PendingSave(NamedTuple):
    input: str
    version: str
    page: NewPage
    path_hint: PathHint
    outline: tuple[str, ...]
    warnings: tuple[str, ...]


def _make_destination(
    directory: Path | str | None, filename: str | None, force: bool
) -> Destination:
    return Destination(None if directory is None else parse_directory(directory), filename, force)


def _layouts_in(destination: Destination) -> LayoutStore:
    folders = [destination.root] if destination.directory else []
    return LayoutStore(folders, includes_library=not folders)


def _prepare(item: Item, conversion: Conversion) -> _PendingSave:
    page, warnings = prepare_page(item, conversion), conversion.document.warnings
    return _PendingSave(
        item.id, item.version, page, item.path_hint, list_headings(page.body.text), warnings
    )


def _prepare_unless_saved(root: Path, item: Item, conversion: Conversion) -> _PendingSave:
    """Skip the pages of the last run, which a folder holds if it is saved into itself."""
    location = item.location if isinstance(item, LocalItem) and item.is_discovered else None
    if isinstance(location, LocalFile) and conversion.document.is_passthrough:
        is_inside = location.path.resolve().is_relative_to(root.resolve())
        if is_inside and frontmatter.is_ours(parse_frontmatter(conversion.resource.text()).fields):
            raise UnsupportedType("It is a saved page.", remedy="Save it to another folder.")
    return _prepare(item, conversion)


def _save_in_order(
    prepared: Iterable[_PendingSave | Unconverted], saver: PageSaver, checkpoint: Checkpoint | None
) -> Iterator[tuple[str, Saved | Unconverted]]:
    """Save the pages, and yield each input's version and result. A batch gives its `checkpoint`.

    A change that may be part of an outage waits until the others are known, as do later results.
    """
    detector, compared = OutageDetector(), 0
    waiting: list[tuple[str, _PendingSave | Saved | Unconverted]] = []
    for pending in prepared:
        result: _PendingSave | Saved | Unconverted = pending
        if isinstance(pending, _PendingSave):
            try:
                change = saver.compare(pending.page) if checkpoint else None
                compared += change is not None
                if not (change and _is_suspect(pending, change, detector)):
                    result = _try_to_save(pending, saver, checkpoint)
            except PulpieError as error:
                result = Failed(pending.input, str(error))
        version = pending.version if isinstance(pending, _PendingSave) else ""
        if waiting or isinstance(result, _PendingSave):
            waiting.append((version, result))
        else:
            yield version, result
    affected = detector.find_affected(compared, lambda _: False)
    for version, result in waiting:
        if isinstance(result, _PendingSave) and result.input in affected:
            yield version, Failed(result.input, str(outage_error(result.page.source)))
        elif isinstance(result, _PendingSave):
            checked = result._replace(page=replace(result.page, summary=None, recheck=None))
            yield version, _try_to_save(checked, saver, checkpoint)
        else:
            yield version, result


def _is_suspect(pending: _PendingSave, change: PageChange, detector: OutageDetector) -> bool:
    """Tell whether other pages must decide on a change. Raise if it is refused by itself."""
    try:
        change.check(pending.page.source)
    except Interstitial:
        detector.add_refused(pending.input, change)
        raise
    is_doubtful = change.is_shrunk or change.added_lines
    return (
        bool(is_doubtful)
        and not change.is_caused_by_conversion
        and detector.add(pending.input, change)
    )


def _try_to_save(
    pending: _PendingSave, saver: PageSaver, checkpoint: Checkpoint | None
) -> Saved | Failed:
    try:
        saved = _save(pending, saver)
    except PulpieError as error:
        return Failed(pending.input, str(error))
    if checkpoint:
        _defer_relinking(pending, saved, saver, checkpoint)
    return saved


def _save(pending: _PendingSave, saver: PageSaver) -> Saved:
    page = pending.page
    path, status, skip_reason = saver.save(page, pending.path_hint)
    warnings = (*pending.warnings, *filter(None, [skip_reason]))
    return Saved(pending.input, path, page.source, page.title, pending.outline, status, warnings)


def _defer_relinking(
    pending: _PendingSave, saved: Saved, saver: PageSaver, checkpoint: Checkpoint
) -> None:
    """Note a page for the end of the run, since it may link to pages that come after it."""
    page, path_hint = pending.page, pending.path_hint
    if saved.status != "skipped" and (path_hint or normalize_url(page.source)):
        linked = saver.count_saved_links(page, path_hint)
        body = page.body.without_secrets(page.secrets)
        checkpoint.put(str(saved.path), (page.source, page.title, body, path_hint, linked))


def _relink_deferred(saver: PageSaver, checkpoint: Checkpoint) -> None:
    """Save again each page that links to more saved pages than it did when it was written."""
    for source, title, body, folders, linked in checkpoint.values():
        page, path_hint = NewPage(source, title, Body._make(body)), tuple(folders)
        if saver.count_saved_links(page, path_hint) > linked:
            with suppress(PulpieError):
                saver.save(page, path_hint)
