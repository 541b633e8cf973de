"""The `pulpie stop` command."""

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import JsonFlag
from pulpie_cli.commands.stop import stop

EXAMPLES = ("pulpie stop", "PULPIE_URL=http://127.0.0.1:8080 pulpie stop")


def command(*, json: JsonFlag = False) -> None:
    """Stop the server or shared backend.

    This asks the pulpie server at PULPIE_URL to exit. It never stops another program.
    """
    result = stop()
    if json:
        output.write_json(result)
    elif result.was_running:
        output.write(f"Stopped the backend at {result.url}.\n")
    else:
        output.write(f"The backend is not running at {result.url}.\n")
