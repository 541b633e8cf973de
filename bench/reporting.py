"""Parse a benchmark's command line, and print its tables as Markdown."""

import argparse
import inspect
import tempfile
from collections.abc import Callable
from pathlib import Path


def parser_for(usage: str | None) -> argparse.ArgumentParser:
    """Return an argument parser whose help shows `usage` as written."""
    return argparse.ArgumentParser(
        description=usage, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def run_subcommand(usage: str | None, *benchmarks: Callable[..., None]) -> None:
    """Run the benchmark that the command line names.

    Each function is a subcommand. It takes a scratch folder, then the command's arguments.
    """
    parser = parser_for(usage)
    commands = parser.add_subparsers(required=True)
    for benchmark in benchmarks:
        command = commands.add_parser(benchmark.__name__)
        command.set_defaults(benchmark=benchmark)
        _, *parameters = inspect.signature(benchmark).parameters.values()
        for parameter in parameters:
            optional = (
                {}
                if parameter.default is parameter.empty
                else {"nargs": "?", "default": parameter.default}
            )
            command.add_argument(parameter.name, type=parameter.annotation, **optional)
    arguments = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as scratch:
        arguments.pop("benchmark")(Path(scratch), **arguments)


def header(*cells: str) -> None:
    """Print the header of a Markdown table."""
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells: object) -> None:
    """Print one row of a Markdown table, with floats to three decimals."""
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)
