"""What `get` and `save` share: reading the list of inputs, and reporting on their results."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import expand_wildcards
from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import BadInput
from pulpie_cli.pipeline.items import Failed, Skipped, Unconverted
from pulpie_cli.sources.inputs import Input, count_items, is_collection
from pulpie_cli.sources.lists import InputList
from pulpie_cli.web.limits import max_read_bytes, read_at_most
from pulpie_cli.web.options import FetchOptions

T = TypeVar("T")

Sources = Annotated[
    list[str] | None,
    typer.Argument(metavar="SOURCE...", help="A URL, file, folder or WARC file, or - for stdin."),
]
InputLists = Annotated[
    list[Path] | None,
    typer.Option(
        "--input-list",
        "-i",
        metavar="LIST",
        help="Read sources from a file, one per line. Repeatable.",
    ),
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--url", metavar="URL", help="Base URL: where a file, a folder or stdin came from."
    ),
]


def collect_inputs(
    sources: list[str] | None, list_files: list[Path] | None, fetch: FetchOptions
) -> list[Input | InputList]:
    """Return the sources, with the content of stdin in place of `-`, followed by the lists."""
    sources = expand_wildcards(sources or ())
    input_lists = [InputList(path) for path in list_files or ()]
    if not (sources or input_lists):
        raise BadInput("No source was given.", remedy="Give a URL or a file, or a list with -i.")
    if sources.count("-") + sum(input_list.is_stdin for input_list in input_lists) > 1:
        raise BadInput("Standard input can be read only once.", remedy="Remove the extra -.")
    inputs = [_read_stdin(fetch) if source == "-" else source for source in sources]
    return [*inputs, *input_lists]


def _read_stdin(fetch: FetchOptions) -> Content:
    return Content(read_at_most(sys.stdin.buffer.read, max_read_bytes(fetch)))


def track_results(
    results: Iterable[T | Unconverted],
    inputs: Sequence[Input | InputList],
    success_label: str,
    *,
    prints_results: bool = True,
) -> Iterator[T | Unconverted]:
    """Yield the results, showing progress and reporting each failed or skipped input.

    At the end, print the totals of a bulk run, and exit with an error if any input failed.
    """
    is_bulk = any(map(is_collection, inputs))
    # Results that scroll past show progress already, and would garble the bar.
    has_bar = (is_bulk or len(inputs) > 1) and not (prints_results and sys.stdout.isatty())
    total = count_items(inputs) if has_bar and sys.stderr.isatty() else None
    counts: Counter[str] = Counter()
    with output.progress("Pages") as update:
        for result in results:
            if isinstance(result, Failed):
                output.error(result.error)
                counts["failed"] += 1
            elif isinstance(result, Skipped):
                output.info(f"skipped: {result.input}: {result.reason}")
                counts["skipped"] += 1
            elif getattr(result, "status", None) == "skipped":  # `save` skips an edited file.
                counts["skipped"] += 1
            else:
                counts[success_label] += 1
            if has_bar:
                update(counts.total(), total)
            yield result
    if is_bulk:
        labels = (success_label, "skipped", "failed")
        totals = [f"{counts[label]:,} {label}" for label in labels if counts[label]]
        output.info(", ".join(totals) or f"0 {success_label}")
    if counts["failed"]:
        raise typer.Exit(output.EXIT_ERROR)
