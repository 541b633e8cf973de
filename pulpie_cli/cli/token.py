"""The `pulpie token` command."""

from dataclasses import dataclass
from typing import Annotated, Literal

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import JsonFlag
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.server_database import database_file
from pulpie_cli.formats.json import to_json_line
from pulpie_cli.server.tokens import TokenStore

EXAMPLES = ("pulpie token add laptop", "pulpie token ls", "pulpie token rm laptop")


@dataclass(frozen=True, slots=True)
class AddedToken:
    """The JSON result of `token add`."""

    name: str
    token: str


@dataclass(frozen=True, slots=True)
class RevokedToken:
    """The JSON result of `token rm`."""

    name: str


def command(
    action: Annotated[
        Literal["add", "ls", "rm"],
        typer.Argument(help="Create a token, list the tokens, or revoke one."),
    ],
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The token's name.")] = None,
    *,
    json: JsonFlag = False,
) -> None:
    """Add, list or revoke the access tokens of pulpie serve."""
    tokens = TokenStore(database_file())
    if action == "ls":
        listed = [token for token in tokens.list_all() if name in (None, token.name)]
        for token in listed:
            output.write(to_json_line(token) if json else f"{token.name}\t{token.created}\n")
        if not listed:
            problem = "No such token" if name else "No tokens"
            output.info(f"{problem}. Create one with: pulpie token add NAME")
    elif name is None:
        raise BadInput("The token needs a name.", remedy=f"Run: pulpie token {action} NAME")
    elif action == "add":
        secret = tokens.add(name)
        output.write(to_json_line(AddedToken(name, secret)) if json else f"{secret}\n")
        output.info("Copy this token now. It cannot be shown again, since only its hash is stored.")
    else:
        tokens.remove(name)
        output.write(to_json_line(RevokedToken(name)) if json else f"revoked {name}\n")
