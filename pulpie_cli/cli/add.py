"""The `pulpie add` command."""

from contextlib import ExitStack, closing
from dataclasses import fields
from pathlib import Path
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.crawl import QuietFlag, print_messages
from pulpie_cli.cli.parameters import GlobalFlag, JsonFlag
from pulpie_cli.commands.add import Added, NotAdded, add
from pulpie_cli.core.settings import parse_directory
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "pulpie add",
    "pulpie add flask pypi:httpx@0.28.1 npm:zod@4",
    "pulpie add git+https://github.com/vitejs/vite@v6.0.0#docs",
    "pulpie add https://docs.example.com/guide/ ./handbook manual.zip",
)
COMMON_FLAGS = ("--name", "--directory", "--global", "--agents", "--dry-run", "--json", "--quiet")


def command(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="A package, a git repository, a URL, a folder or an archive.",
        ),
    ] = None,
    *,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Give the source this name.")
    ] = None,
    directory: Annotated[
        Path | None,
        typer.Option(
            "--directory",
            "-d",
            metavar="DIR",
            parser=parse_directory,
            help="Save it in this folder. Default: docs/reference/NAME.",
        ),
    ] = None,
    is_global: GlobalFlag = False,
    agents: Annotated[
        bool, typer.Option("--agents", help="List the sources in AGENTS.md, for coding agents.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would be added, and write nothing.")
    ] = False,
    json: JsonFlag = False,
    quiet: QuietFlag = False,
    fetch: FetchOptions,
) -> None:
    """Save the docs of a project's dependencies, at their locked versions.

    With no SOURCE, it takes each direct dependency of the project here. Each source is listed in
    pulpie.yaml, for pulpie sync. One that fails stops no other, and makes the exit status 2.
    """
    has_failed = False
    with ExitStack() as bars:
        update: output.ProgressCallback | None = None

        def show_progress(done: int, total: int) -> None:
            nonlocal update
            update = update or bars.enter_context(output.progress("Adding"))
            update(done, total)

        results = add(
            sources or (),
            name=name,
            directory=directory,
            is_global=is_global,
            dry_run=dry_run,
            agents=agents,
            fetch=fetch,
            progress=show_progress,
        )
        with closing(results):
            for result in results:
                bars.close()  # Each source has a bar of its own, which its result replaces.
                update = None
                _print_result(result, json=json, quiet=quiet, dry_run=dry_run)
                has_failed |= isinstance(result, NotAdded) or bool(result.summary.errors)
    if has_failed:
        raise typer.Exit(output.EXIT_ERROR)


def _print_result(result: Added | NotAdded, *, json: bool, quiet: bool, dry_run: bool) -> None:
    if isinstance(result, NotAdded):
        output.info(f"error: {result.name}: {result.error}")
    else:
        print_messages(result.summary, quiet=quiet)
    if json:
        keys = (field.name for field in fields(result) if field.name != "summary")
        output.report_json({key: getattr(result, key) for key in keys})
    elif isinstance(result, Added) and not quiet:
        output.report(f"{result}{', would go' if dry_run else ','} in {result.directory}\n")
