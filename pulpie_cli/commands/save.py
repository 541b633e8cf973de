"""save: a page as a file in the library."""

import json
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pulpie_cli.commands.batch_run import Batch
from pulpie_cli.core.document import Document, LocalFile, Resource
from pulpie_cli.core.errors import BadInput, PulpieError, UnsupportedType
from pulpie_cli.core.settings import named_folder
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library import frontmatter
from pulpie_cli.library.body import Body, body_of
from pulpie_cli.library.destination import Destination
from pulpie_cli.library.single import Outcome, Saver
from pulpie_cli.pipeline.checkpoint import Ledger, keeping
from pulpie_cli.pipeline.convert import Converter
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.pipeline.outcomes import Failed, Miss
from pulpie_cli.search.outline import outline
from pulpie_cli.sources.inputs import Input
from pulpie_cli.sources.items import Item, OneOrMany, item_of
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.page_keys import normalize_url


@dataclass(frozen=True, slots=True)
class Saved:
    """A page's file, and what became of it."""

    input: str
    path: Path
    source: str
    title: str
    outline: tuple[str, ...]
    status: Outcome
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
) -> Saved:
    """Keep a URL, a file or content as Markdown, in `directory` or else in the global library.

    `url` is the address that a file or content came from. A file that pulpie did not write is
    never replaced, and one that was edited only with `force`.
    """
    saver = Saver(_destination(directory, filename, force))
    with Converter(fetch or FetchOptions(), extract or ExtractOptions()) as converter:
        saved = _put(converter.convert(item_of(source, url), _prepared), saver)
    saver.link_back()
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
) -> Generator[Saved | Miss, None, None]:
    """Save each source as `save` does, and yield in input order. One failure stops no other.

    A source may also be an InputList, a folder or a WARC file. If a run over those is cut short,
    the same call goes on with what is left, and tries again what failed.
    """
    batch = Batch.of(sources, url, bulk, fetch, extract)
    to, is_many = _destination(directory, filename, force), batch.is_many
    if (filename is not None and is_many) or (url is not None and not batch.has_one_address):
        raise BadInput("--filename and --url describe one page.", remedy="Give only one source.")
    saver = Saver(replace(to, mirrors=url) if is_many else to)
    with keeping(to.root, batch.call(force), restart=batch.bulk.restart) as ledger:
        ledger.announce()
        # Written here, in order, so that timing never decides which page gets a name.
        for page in batch.results(partial(_prepared_if_new, to.root), ledger, avoid=[to.root]):
            result = page if isinstance(page, Miss) else _attempt(page, saver)
            if is_many and isinstance(page, _Page) and isinstance(result, Saved):
                _put_off(page, result, saver, ledger)
            if not isinstance(result, Failed):
                ledger.mark(result.input)
            yield result
        if is_many:
            _link_forward(saver, ledger)
        saver.link_back()


class _Page(NamedTuple):
    input: str
    source: str
    title: str
    body: Body
    outline: tuple[str, ...]
    place: tuple[str, ...]
    warnings: tuple[str, ...]


def _destination(directory: Path | str | None, filename: str | None, force: bool) -> Destination:
    return Destination(None if directory is None else named_folder(directory), filename, force)


def _prepared(item: Item, resource: Resource, document: Document) -> _Page:
    source, body = normalize_url(document.source) or document.source, body_of(document, resource)
    headings = outline(body.text)
    return _Page(item.input, source, document.title, body, headings, item.place, document.warnings)


def _prepared_if_new(root: Path, item: Item, resource: Resource, document: Document) -> _Page:
    """A folder that is saved into itself holds the pages of the last run."""
    if item.was_found and document.is_foreign and isinstance(item.source, LocalFile):
        is_inside = item.source.path.resolve().is_relative_to(root.resolve())
        if is_inside and frontmatter.is_ours(frontmatter.split(document.markdown).fields):
            raise UnsupportedType("It is a saved page.", remedy="Save it to another folder.")
    return _prepared(item, resource, document)


def _attempt(page: _Page, saver: Saver) -> Saved | Failed:
    try:
        return _put(page, saver)
    except PulpieError as error:
        return Failed(page.input, str(error))


def _put(page: _Page, saver: Saver) -> Saved:
    path, status, reason = saver.save(page.source, page.title, page.body, place=page.place)
    warnings = (*page.warnings, *filter(None, [reason]))
    return Saved(page.input, path, page.source, page.title, page.outline, status, warnings)


def _put_off(page: _Page, saved: Saved, saver: Saver, ledger: Ledger) -> None:
    """Keep a page until the run's end, since it may link to pages that come after it."""
    if saved.status != "skipped" and (page.place or normalize_url(page.source)):
        linked = saver.count_links(page.source, page.body, page.place)
        note = page.source, page.title, page.body, page.place, linked
        ledger.put_off(saved.path, json.dumps(note).encode())


def _link_forward(saver: Saver, ledger: Ledger) -> None:
    for note in ledger.put_off_notes():
        source, title, parts, folders, linked = json.loads(note)
        body, place = Body._make(parts), tuple(folders)
        if saver.count_links(source, body, place) > linked:
            with suppress(PulpieError):
                saver.save(source, title, body, place=place)
