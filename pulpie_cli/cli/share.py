"""The `pulpie share` command."""

from typing import Annotated, Literal

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import JsonFlag
from pulpie_cli.commands.share_store import ShareStore, ShareSummary
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.server_database import database_file
from pulpie_cli.formats.json import to_json_line
from pulpie_cli.text.strings import one_line

EXAMPLES = ("pulpie share ls", "pulpie share rm LINK")


def command(
    action: Annotated[
        Literal["ls", "rm"], typer.Argument(help="List the live links, or end those named.")
    ],
    links: Annotated[
        list[str] | None, typer.Argument(metavar="[LINK]...", help="A link's URL, /s/ID or ID.")
    ] = None,
    *,
    json: JsonFlag = False,
) -> None:
    """List or end the share links of pulpie serve."""
    if action == "rm" and not links:
        raise BadInput("No link was named.", remedy="Give one that `pulpie share ls` lists.")
    store = ShareStore(database_file())
    live = {link.id: link for link in store.list_live()}
    ids = dict.fromkeys(map(_parse_id, links)) if links else live
    if unknown := [id for id in ids if id not in live]:
        raise BadInput(f"No live link has the id {unknown[0]!r}.", remedy="See: pulpie share ls")
    for id in ids:
        if action == "rm":
            store.remove(id)
        line = f"ended /s/{id}\n" if action == "rm" else _format_row(live[id])
        output.write(to_json_line(live[id]) if json else line)
    if not ids:
        output.info("Nothing is shared.")


def _parse_id(link: str) -> str:
    return link.strip().partition("#")[0].partition("?")[0].rpartition("/")[2]


def _format_row(link: ShareSummary) -> str:
    cells = f"/s/{link.id}", link.expires, link.title, link.source
    return "\t".join(map(one_line, cells)) + "\n"
