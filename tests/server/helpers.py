"""An MCP client for a running server, and helpers that create and age share links."""

import sqlite3
from contextlib import closing, contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client

from pulpie_cli.core.server_database import database_file

HOUR, DAY = 3600, 86_400


def sql(statement, *values):
    with closing(sqlite3.connect(database_file())) as database, database:
        return database.execute(statement, values).fetchall()


def advance_time(seconds):
    changes = (f"{name} = {name} - {seconds}" for name in ("expires", "refresh_after", "fetched"))
    sql(f"UPDATE shares SET {', '.join(changes)}")


def create_share(server, **request):
    link = server.post("/api/shares", **request).json()
    assert link["url"] == f"{server.origin}/s/{link['id']}" and len(link["id"]) >= 22
    return f"/s/{link['id']}"


@contextmanager
def mcp_client(server, **options):
    def call(tool, *, fails=False, **arguments):
        result = portal.call(partial(client.call_tool, tool, arguments))
        assert result.is_error == fails, (arguments, result.content)
        return result.content[0].text

    with start_blocking_portal() as portal:  # noqa: SIM117
        with portal.wrap_async_context_manager(Client(f"{server.origin}/mcp", **options)) as client:
            yield call
