"""get: a page as Markdown."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pulpie_cli.commands.batch_run import Batch
from pulpie_cli.commands.output import Draft, Writer
from pulpie_cli.core.document import Document, Include, LocalFile, Metadata, Resource
from pulpie_cli.core.errors import BadInput
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.table import format_for
from pulpie_cli.formats.window import Window
from pulpie_cli.pipeline.checkpoint import Ledger, keeping
from pulpie_cli.pipeline.convert import Converter
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.pipeline.outcomes import Failed, Miss
from pulpie_cli.search.excerpts import excerpt_of
from pulpie_cli.sources.inputs import Input, as_source
from pulpie_cli.sources.items import Inputs, Item, OneOrMany, item_of
from pulpie_cli.sources.lists import InputList
from pulpie_cli.web.options import FetchOptions


@dataclass(frozen=True, slots=True)
class Page:
    """A source as Markdown, or the part of it that was asked for."""

    input: str
    source: str
    title: str
    markdown: str
    engine: str | None
    """The engine in charge of finding the content; None for all but web pages."""
    metadata: Metadata
    warnings: tuple[str, ...]
    next_offset: int | None
    """The `offset` that gives the rest; None when there is no more."""
    total_chars: int
    omitted: tuple[str, ...]
    """The headings that a query left out."""
    explanation: tuple[str, ...] = ()
    """When asked for: how the content was chosen, and what was dropped."""


def get(
    source: Input,
    *,
    url: str | None = None,
    metadata: bool = True,
    explain: bool = False,
    fetch: FetchOptions | None = None,
    extract: ExtractOptions | None = None,
    window: Window | None = None,
) -> Page:
    """Convert a URL, a file or content to Markdown.

    `url` is the address that a file or content came from; its links are resolved against it.
    Without `metadata`, only the keys that cost no time are there.
    """
    item, also = item_of(source, url), asked(metadata, explain)
    with Converter(fetch or FetchOptions(), extract or ExtractOptions(), also) as converter:
        return converter.convert(item, partial(page_of, window or Window()))


def get_many(
    sources: OneOrMany,
    *,
    url: str | None = None,
    metadata: bool = True,
    explain: bool = False,
    bulk: BulkOptions | None = None,
    fetch: FetchOptions | None = None,
    extract: ExtractOptions | None = None,
    window: Window | None = None,
) -> Generator[Page | Miss, None, None]:
    """Convert each source as `get` does, and yield in input order. One failure stops no other.

    A source may also be an InputList, a folder or a WARC file.
    """
    batch = Batch.of(sources, url, bulk, fetch, extract, asked(metadata, explain))
    with closing(Ledger()) as ledger:
        yield from batch.results(partial(page_of, window or Window()), ledger)


def get_into(
    sources: OneOrMany,
    file: Path | str,
    *,
    url: str | None = None,
    explain: bool = False,
    format: FormatOptions | None = None,
    bulk: BulkOptions | None = None,
    fetch: FetchOptions | None = None,
    extract: ExtractOptions | None = None,
    window: Window | None = None,
) -> Generator[Page | Miss, None, None]:
    """As `get_many`, and write the pages to `file`, which appears when the iterator ends.

    If a run over a list, a folder or a WARC file is cut short, the same call goes on with it. It
    yields the earlier run's failures again, but not its pages.
    """
    file, format = Path(file), format or FormatOptions()
    batch = Batch.of(sources, url, bulk, fetch, extract, asked(format.needs_metadata, explain))
    _refuse_to_replace(file, batch.inputs)
    form = format_for(format, window, many=batch.is_many, detail=batch.extract.detail)
    call = batch.call(format, window)
    with keeping(file, call, restart=batch.bulk.restart) as ledger:
        draft, is_finished = Draft(file, ledger, can_resume=call is not None), False
        try:
            writer = Writer(form, draft.write, begun=draft.size > 0)
            ledger.announce()
            yield from ledger.failures()
            make = partial(page_of, form.page_window)
            for result in batch.results(make, ledger, avoid=[file, draft.path]):
                writer.put(result)
                error = result.error if isinstance(result, Failed) else None
                ledger.mark(result.input, error=error, written=draft.size)
                yield result
            if writer.close():
                draft.publish()
            is_finished = True
        finally:
            draft.close(is_finished=is_finished)


def asked(metadata: bool, explain: bool) -> Include:
    also = Include.METADATA if metadata else Include.NOTHING
    return also | Include.EXPLANATION if explain else also


def page_of(window: Window, item: Item, _: Resource, document: Document) -> Page:
    excerpt = excerpt_of(document.markdown, window)
    return Page(
        input=item.input,
        source=document.source,
        title=document.title,
        markdown=excerpt.markdown,
        engine=document.engine,
        metadata=document.metadata,
        warnings=document.warnings,
        next_offset=excerpt.next_offset,
        total_chars=excerpt.total_chars,
        omitted=excerpt.omitted,
        explanation=document.explanation,
    )


def _refuse_to_replace(file: Path, sources: Inputs) -> None:
    # To look through an iterator would use it up.
    for given in sources if isinstance(sources, Sequence) and file.is_file() else ():
        source = given if isinstance(given, InputList) else as_source(given)
        with suppress(OSError, ValueError):
            if isinstance(source, InputList | LocalFile) and file.samefile(source.path):
                raise BadInput(f"-o {file} would replace the input.", remedy="Give another name.")
