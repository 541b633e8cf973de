"""The `pulpie` command."""

import gc
import importlib
import logging
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from pulpie_cli.cli import output, process
from pulpie_cli.cli.parameters import expand_option_groups
from pulpie_cli.core.errors import BadInput, PulpieError, internal_error
from pulpie_cli.version import __version__

# Each is a module of this package with a function `command` and its `EXAMPLES`.
COMMANDS = (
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
    "token",
    "status",
    "stop",
)

_HELP_FLAGS = ["-h", "--help"]

EXAMPLES = (
    "pulpie get https://docs.python.org/3/library/queue.html",
    "pulpie crawl https://docs.python.org/3/tutorial/",
    'pulpie grep "list comprehension"',
)


def _show_version(asked: bool) -> None:
    if asked:
        output.write(f"pulpie {__version__}\n")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Turn web pages into faithful Markdown, and keep them as a searchable library."""


def _epilog(examples: Iterable[str]) -> str:
    return "\n\n".join(["Examples:", *examples])


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """The Typer app, with the named commands."""
    app = typer.Typer(
        name="pulpie",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": _HELP_FLAGS},
    )
    app.callback(epilog=_epilog(EXAMPLES))(_root)
    for name in names:
        module = importlib.import_module(f"{__package__}.{name}")
        app.command(name, epilog=_epilog(module.EXAMPLES))(expand_option_groups(module.command))
    return app


def _usage_error(error: typer.TyperException, named: list[str]) -> BadInput:
    cause = error.format_message()
    if cause.startswith("Got unexpected extra argument"):
        # It would quote them, and they may be the rest of a header or a cookie.
        cause = "There are too many arguments; a value with spaces needs quotes."
    return BadInput(
        cause if cause.endswith((".", "?")) else f"{cause}.",
        remedy=f"See {' '.join(['pulpie', *named])} --help.",
    )


def _os_error(error: OSError) -> BadInput:
    return BadInput(
        f"Cannot use {error.filename or 'a file or the working folder'}: {error.strerror}.",
        remedy="Check that it exists, its permissions and the free space on the disk.",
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
    # Importing only the command that runs keeps start-up short.
    named = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        app = build_app(named or COMMANDS)
        gc.freeze()  # What is imported so far is never garbage.
        return _call(app)
    except typer.TyperException as error:
        # With no arguments, the help has been shown.
        if sys.argv[1:]:
            output.error(_usage_error(error, named))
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


def _call(app: typer.Typer) -> int | None:
    """On any broken pipe Typer and Rich exit with 1, which here would mean no match."""
    try:
        status: int | None = app(
            prog_name="pulpie", standalone_mode=False, windows_expand_args=False
        )
    except (SystemExit, OSError) as ending:
        # They do not know Windows' error for it, and let that through.
        error = ending.__context__ if isinstance(ending, SystemExit) else ending
        if not (isinstance(error, OSError) and error.errno in output.BROKEN_PIPE_ERRNOS):
            raise
        if sys.argv[1:] and set(_HELP_FLAGS).isdisjoint(sys.argv):
            raise error from None
        output.redirect_to_null(sys.stdout)
        return 0 if sys.argv[1:] else output.EXIT_ERROR
    return status
