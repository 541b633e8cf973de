"""Following a run over many inputs: its progress, what it passed over, and its exit status."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.progress import progress
from pulpie_cli.pipeline.outcomes import Failed, Miss, Skipped
from pulpie_cli.sources.inputs import Input
from pulpie_cli.sources.items import count, holds_many
from pulpie_cli.sources.lists import InputList

Result = TypeVar("Result")


def tallied(
    results: Iterable[Result | Miss],
    given: Sequence[Input | InputList],
    verb: str,
    *,
    prints_results: bool = True,
) -> Iterator[Result | Miss]:
    """Pass the results on, and report each miss. At the end, exit if any input failed."""
    is_bulk = any(map(holds_many, given))
    # Results that scroll past are progress enough, and would tear the bar.
    has_bar = (is_bulk or len(given) > 1) and not (prints_results and sys.stdout.isatty())
    total = count(given) if has_bar and sys.stderr.isatty() else None
    tally: Counter[str] = Counter()
    with progress("Pages") as update:
        for result in results:
            if isinstance(result, Failed):
                output.complain(result.error)
                kind = "failed"
            elif isinstance(result, Skipped):
                output.note(f"skipped: {result.input}: {result.reason}")
                kind = "skipped"
            else:  # A save passes over a file that was edited.
                kind = "skipped" if getattr(result, "status", None) == "skipped" else verb
            tally[kind] += 1
            if has_bar:
                update(tally.total(), total)
            yield result
    if is_bulk:
        counts = [f"{tally[kind]:,} {kind}" for kind in (verb, "skipped", "failed") if tally[kind]]
        output.note(", ".join(counts) or f"0 {verb}")
    if tally["failed"]:
        raise typer.Exit(output.EXIT_ERROR)
