"""get: convert a page to Markdown."""

import os
import threading
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pulpie_cli.commands.batch import Batch
from pulpie_cli.commands.result_writer import PartialFile, ResultWriter
from pulpie_cli.core.document import Include, LocalFile, Metadata
from pulpie_cli.core.errors import BadInput
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.registry import create_formatter
from pulpie_cli.formats.window import Window
from pulpie_cli.pipeline.checkpoint import Checkpoint, open_checkpoint
from pulpie_cli.pipeline.convert import convert
from pulpie_cli.pipeline.items import Conversion, Failed, Item, Unconverted
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.pipeline.runtime import RunLimits, Runtime
from pulpie_cli.search.excerpts import select_excerpt
from pulpie_cli.sources.inputs import Input, Inputs, OneOrMany, as_inputs, as_location, make_item
from pulpie_cli.sources.lists import InputList
from pulpie_cli.web.options import FetchOptions

if TYPE_CHECKING:
    from pulpie_cli.pipeline.isolation import Isolation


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
    cancel: threading.Event | None = None,
    isolation: "Isolation | None" = None,
) -> Page:
    """Convert a URL, a file or content to Markdown.

    `url` is the address that a file or content came from; its links are resolved against it.
    Without `metadata`, only the keys that cost no time are there. Setting `cancel` stops the work,
    and raises Cancelled.
    """
    fetch, extract = fetch or FetchOptions(), extract or ExtractOptions()
    item, include = make_item(source, url, force=_is_raw(extract)), include_flags(metadata, explain)
    with Runtime(fetch, extract, include, control=RunLimits(cancel, isolation)) as runtime:
        conversion = runtime.executor.call(partial(convert, item, runtime))
    return make_page(window or Window(), item, conversion)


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
    cancel: threading.Event | None = None,
    isolation: "Isolation | None" = None,
) -> Generator[Page | Unconverted, None, None]:
    """Convert each source as `get` does, and yield in input order. One failure stops no other.

    A source may also be an InputList, a folder or a WARC file.
    """
    batch = _make_batch(sources, url, bulk, fetch, extract, include_flags(metadata, explain))
    batch = replace(batch, control=RunLimits(cancel, isolation))
    with closing(Checkpoint()) as checkpoint:
        yield from batch.run(partial(make_page, window or Window()), checkpoint)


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
) -> Generator[Page | Unconverted, None, None]:
    """Convert as `get_many` does, and write the pages to `file`, which appears at the end.

    If a run over a list, a folder or a WARC file is interrupted, the same call resumes it. It
    yields the earlier run's failures again, but not its pages.
    """
    if str(file).endswith(("/", os.sep)):  # Path would drop the slash.
        raise BadInput(
            f"{file} names a folder.", remedy="Give -o a file, or use pulpie save -d for a folder."
        )
    file, format = Path(file), format or FormatOptions()
    include = include_flags(format.needs_metadata, explain)
    batch = _make_batch(sources, url, bulk, fetch, extract, include)
    _refuse_to_replace_input(file, batch.inputs)
    formatter = create_formatter(format, window, many=batch.is_many, detail=batch.extract.detail)
    run_key = batch.run_key(format, window)
    with open_checkpoint(file, run_key, restart=batch.bulk.restart) as checkpoint:
        output, is_finished = PartialFile(file, checkpoint), False
        try:
            writer = ResultWriter(formatter, output.write, has_begun=output.size > 0)
            checkpoint.log_resuming()
            yield from checkpoint.failures()
            finish = partial(make_page, formatter.page_window)
            for result in batch.run(finish, checkpoint, excluded=[file, output.path]):
                writer.write(result)
                error = result.error if isinstance(result, Failed) else None
                checkpoint.mark_done(result.input, error=error, output_bytes=output.size)
                yield result
            if writer.close():
                output.publish()
            is_finished = True
        finally:
            output.close(is_finished=is_finished)


def include_flags(metadata: bool, explain: bool) -> Include:
    include = Include.METADATA if metadata else Include.NOTHING
    return include | Include.EXPLANATION if explain else include


def make_page(window: Window, item: Item, conversion: Conversion) -> Page:
    """Make the result for a converted item, with the part of it that `window` selects."""
    document = conversion.document
    excerpt = select_excerpt(document.markdown, window)
    return Page(
        input=item.id,
        source=document.source,
        title=document.title,
        markdown=excerpt.markdown,
        engine=document.engine,
        metadata=document.metadata,
        warnings=document.warnings,
        next_offset=excerpt.next_offset,
        total_chars=excerpt.total_chars,
        omitted=excerpt.omitted,
        explanation=document.explanation
        and (*document.explanation, *_explain_layouts(document.source)),
    )


def _explain_layouts(url: str) -> list[str]:
    """Describe what the crawls of the project and the global library have learned of a page."""
    from pulpie_cli.library.layouts import LayoutStore, describe_layouts
    from pulpie_cli.library.project import project_folders

    folders = []
    with suppress(BadInput):
        folders = project_folders(Path.cwd())
    crawls = LayoutStore(folders, includes_library=True).find_crawls(url)
    return [line for folder, layouts in crawls for line in describe_layouts(folder, layouts)]


def _make_batch(
    sources: OneOrMany,
    url: str | None,
    bulk: BulkOptions | None,
    fetch: FetchOptions | None,
    extract: ExtractOptions | None,
    include: Include,
) -> Batch:
    extract = extract or ExtractOptions()
    options = bulk or BulkOptions(), fetch or FetchOptions(), extract
    return Batch(as_inputs(sources), url, *options, include, force=_is_raw(extract))


def _is_raw(extract: ExtractOptions) -> bool:
    """Tell whether the response itself is wanted, even if it is a login or challenge page."""
    return extract.detail == "raw"


def _refuse_to_replace_input(file: Path, sources: Inputs) -> None:
    # To look through an iterator would use it up.
    for given in sources if isinstance(sources, Sequence) and file.is_file() else ():
        source = given if isinstance(given, InputList) else as_location(given)
        with suppress(OSError, ValueError):
            if isinstance(source, InputList | LocalFile) and file.samefile(source.path):
                raise BadInput(f"-o {file} would replace the input.", remedy="Give another name.")
