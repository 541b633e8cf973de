"""The `pulpie` command."""

import gc
import importlib
import logging
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from pulpie_cli.cli import output, process
from pulpie_cli.cli.habits import RELATED_COMMANDS, translate_arguments
from pulpie_cli.cli.help import PlainHelpCommand, PlainHelpGroup, format_epilog, format_short_help
from pulpie_cli.cli.parameters import expand_option_groups
from pulpie_cli.core.errors import BadInput, PulpieError, internal_error
from pulpie_cli.version import __version__

# Each is a module of this package, with a function `command` and its `EXAMPLES`. A module whose
# options do not all fit on one screen also has `COMMON_FLAGS`: those that `-h` shows.
COMMANDS = (
    "add",
    "get",
    "save",
    "crawl",
    "sync",
    "ls",
    "grep",
    "cat",
    "rm",
    "browse",
    "mcp",
    "serve",
    "share",
    "token",
    "status",
    "stop",
)

EXAMPLES = (
    "pulpie add",
    "pulpie get https://docs.python.org/3/library/queue.html",
)


def main() -> None:
    """Run the command that the arguments name, and exit with its status."""
    process.prepare()
    logger = logging.getLogger("pulpie_cli")
    logger.handlers, logger.propagate = [output.StderrLogHandler()], False
    logger.setLevel(logging.INFO)
    try:
        status = _run()
    except KeyboardInterrupt:
        status = output.EXIT_INTERRUPTED
    if status == output.EXIT_INTERRUPTED:
        process.schedule_forced_exit(status)
    sys.exit(status)


def _run() -> int | None:
    """Run the command, print any error, and return the exit status."""
    arguments = translate_arguments(sys.argv[1:])
    # Importing only the command that runs keeps start-up short.
    requested = [name for name in arguments[:1] if name in COMMANDS]
    try:
        app = build_app(requested or COMMANDS)
        gc.freeze()  # What is imported so far is never garbage.
        return _invoke(app, arguments)
    except typer.TyperException as error:
        output.error(_usage_error(error, requested))
    except PulpieError as error:
        output.error(error)
    except OSError as error:  # such as a deleted working folder
        output.redirect_to_null(sys.stdout)
        output.error(_os_error(error))
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        output.error(internal_error(error, "this command"))
    return output.EXIT_ERROR


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """Return the Typer app, with the named commands."""
    app = typer.Typer(name="pulpie", add_completion=False, pretty_exceptions_enable=False)
    app.callback(cls=PlainHelpGroup, epilog=format_epilog(EXAMPLES), invoke_without_command=True)(
        _root
    )
    for name in names:
        module = importlib.import_module(f"{__package__}.{name}")
        register = app.command(
            name,
            cls=PlainHelpCommand,
            epilog=format_epilog(module.EXAMPLES),
            context_settings={"obj": getattr(module, "COMMON_FLAGS", None)},
        )
        register(expand_option_groups(module.command))
    return app


def _print_version(is_given: bool) -> None:
    if is_given:
        output.write(f"pulpie {__version__}\n")
        raise typer.Exit


def _root(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Convert web pages and documents to Markdown, and keep a searchable library.

    The commands that fetch pages retry temporary failures (--retries), and run JavaScript on pages
    that need it (--render). To resume an interrupted crawl or batch, run the same command again.
    """
    if context.invoked_subcommand is None:
        output.report(format_short_help(context))
        raise typer.Exit(output.EXIT_ERROR)


def _invoke(app: typer.Typer, arguments: list[str]) -> int | None:
    """Run the app, and return its exit status.

    Typer and Rich turn any broken pipe into exit status 1, which here would mean no match, so the
    original error is raised instead. `output` handles a closed stdout before they see it.
    """
    try:
        status: int | None = app(
            arguments, prog_name="pulpie", standalone_mode=False, windows_expand_args=False
        )
    except SystemExit as system_exit:
        if isinstance(system_exit.__context__, BrokenPipeError):
            raise system_exit.__context__ from None
        raise
    return status


def _usage_error(error: typer.TyperException, command: list[str]) -> BadInput:
    cause = error.format_message()
    if cause.startswith("Got unexpected extra argument"):
        # Typer's message quotes the arguments, which may be the rest of a header or a cookie.
        cause = "There are too many arguments; a value with spaces needs quotes."
    if meant := next((RELATED_COMMANDS.get(name) for name in sys.argv[1:2]), None):
        return BadInput(f"There is no command {sys.argv[1]}.", remedy=f"Use pulpie {meant}.")
    remedy = f"See {' '.join(['pulpie', *command])} --help."
    if command == ["grep"] and cause.startswith("No such option"):
        remedy = f"Put -- before a query that starts with a hyphen. {remedy}"
    return BadInput(cause if cause.endswith((".", "?")) else f"{cause}.", remedy=remedy)


def _os_error(error: OSError) -> BadInput:
    return BadInput(
        f"Cannot use {error.filename or 'a file or the working folder'}: {error.strerror}.",
        remedy="Check that it exists, its permissions and the free space on the disk.",
    )
