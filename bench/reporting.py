"""A benchmark's command line, and its tables, which are written as Markdown."""

import argparse
import inspect
import tempfile
from collections.abc import Callable
from pathlib import Path


def parser_for(usage: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=usage, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def run_one_of(usage: str | None, *benchmarks: Callable[..., None]) -> None:
    """Each function is a subcommand. It takes a scratch folder, then the command's arguments."""
    parser = parser_for(usage)
    commands = parser.add_subparsers(required=True)
    for benchmark in benchmarks:
        command = commands.add_parser(benchmark.__name__)
        command.set_defaults(benchmark=benchmark)
        _, *parameters = inspect.signature(benchmark).parameters.values()
        for each in parameters:
            optional = {} if each.default is each.empty else {"nargs": "?", "default": each.default}
            command.add_argument(each.name, type=each.annotation, **optional)
    arguments = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as scratch:
        arguments.pop("benchmark")(Path(scratch), **arguments)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells: object) -> None:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)
