"""Store share links, each with the request that made it and its last good conversion."""

import json
import secrets
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pulpie_cli.commands.get import Page
from pulpie_cli.core.server_database import transaction
from pulpie_cli.formats.json import to_json_line
from pulpie_cli.text.strings import timestamp
from pulpie_cli.web.page_keys import source_key

MAX_AGE_SECONDS = 3600
# While a source is down it is fetched this often, however many people read the link.
_RETRY_SECONDS = 60
_ID_BYTES = 16


@dataclass(frozen=True, slots=True)
class NewShare:
    """What a link is to show."""

    query: Mapping[str, Any]
    """The source and options, by which its link is found again."""
    page: Page
    refreshes: bool = False
    """Whether to fetch it again when it is old."""
    is_upload: bool = False
    """Two uploads may have one query, so they have one link only if their text is the same too."""


@dataclass(frozen=True, slots=True)
class Share:
    """A stored share link: the query that made it, and the last good conversion."""

    id: str
    query: Mapping[str, Any]
    expires: float
    fetched: float
    page: Page


@dataclass(frozen=True, slots=True)
class ShareSummary:
    """A live share link, without its text."""

    id: str
    title: str
    source: str
    """The page's URL, or else its file name."""
    path: str
    """The saved page that it was made from, relative to the library; empty for any other."""
    expires: str
    refreshes: bool
    """Whether it follows its source, or else stays as it was shared."""


@dataclass(frozen=True, slots=True)
class ShareStore:
    """The share links in the database at `path`."""

    path: Path

    def put(self, new: NewShare, *, lifetime: float) -> tuple[Share, bool]:
        """Store a link for `lifetime` seconds, and return it and whether it is new.

        A live link to the same page with the same options is renewed, and gets this text.
        """
        now, text = time.time(), _dump_page(new.page)
        self.purge_expired()
        with transaction(self.path) as database:
            database.execute("BEGIN IMMEDIATE")  # Or two requests at once would each make a link.
            candidates = database.execute(
                "SELECT id, query FROM shares WHERE (refresh_after IS NOT NULL) = ?"
                " AND (NOT ? OR json_extract(page, '$.markdown') = json_extract(?, '$.markdown'))",
                [new.refreshes, new.is_upload, text],
            ).fetchall()
            same = next((id for id, stored in candidates if _load_json(stored) == new.query), None)
            id = same or secrets.token_urlsafe(_ID_BYTES)
            refresh_after = now + MAX_AGE_SECONDS if new.refreshes else None
            row = id, json.dumps(new.query), now + lifetime, refresh_after, now, text
            database.execute("INSERT OR REPLACE INTO shares VALUES (?, ?, ?, ?, ?, ?)", row)
        return Share(id, new.query, now + lifetime, now, new.page), same is None

    def find(self, id: str) -> Share | None:
        """Return the link with this id, unless it has expired."""
        with transaction(self.path) as database:
            row = database.execute(
                "SELECT query, expires, fetched, page FROM shares WHERE id = ? AND expires > ?",
                [id, time.time()],
            ).fetchone()
        if row is None:
            return None
        query, expires, fetched, page = row
        return Share(id, _load_json(query), expires, fetched, Page(**_load_json(page)))

    def list_live(self) -> list[ShareSummary]:
        """Return the links that have not expired, the one that was shared last first."""
        with transaction(self.path) as database:
            rows = database.execute(
                "SELECT id, json_extract(page, '$.title', '$.source', '$.input'), query, expires,"
                " refresh_after IS NOT NULL FROM shares WHERE expires > ? ORDER BY expires DESC",
                [time.time()],
            ).fetchall()
        return [_summarize(*row) for row in rows]

    def list_showing(self, paths: Collection[str], sources: Collection[str]) -> list[ShareSummary]:
        """Return the live links that were made from these saved pages, or from their URLs."""
        keys = {source_key(source) for source in sources if "://" in source}
        return [
            link
            for link in self.list_live()
            if link.path in paths or source_key(link.source) in keys
        ]

    def claim_refresh(self, id: str) -> bool:
        """Return whether the caller should fetch the source. One of concurrent callers wins."""
        now = time.time()
        with transaction(self.path) as database:
            claim = "UPDATE shares SET refresh_after = ? WHERE id = ? AND refresh_after < ?"
            return bool(database.execute(claim, [now + _RETRY_SECONDS, id, now]).rowcount)

    def update(self, share: Share, page: Page) -> Share:
        """Store a new conversion for a link."""
        now = time.time()
        with transaction(self.path) as database:
            database.execute(
                "UPDATE shares SET refresh_after = ?, fetched = ?, page = ? WHERE id = ?",
                [now + MAX_AGE_SECONDS, now, _dump_page(page), share.id],
            )
        return Share(share.id, share.query, share.expires, now, page)

    def remove(self, id: str) -> bool:
        """Delete a link, and return whether it existed."""
        with transaction(self.path) as database:
            return bool(database.execute("DELETE FROM shares WHERE id = ?", [id]).rowcount)

    def purge_expired(self) -> None:
        with transaction(self.path) as database:
            database.execute("DELETE FROM shares WHERE expires <= ?", [time.time()])


def _summarize(id: str, names: str, stored: str, expires: float, refreshes: int) -> ShareSummary:
    (title, source, given), query = json.loads(names), _load_json(stored)
    # 0.1.0 shared a saved page as an upload that had the page's path for its name.
    name = query.get("name", "") if query.keys() == {"name"} else ""
    path = query.get("path") or (name if "/" in name and name.endswith(".md") else "")
    return ShareSummary(id, title, source or given, path, timestamp(expires), bool(refreshes))


def _dump_page(page: Page) -> str:
    """Return a page as JSON, with any lone surrogate replaced, since SQLite refuses those."""
    return to_json_line(page).encode(errors="replace").decode()


def _load_json(text: str) -> dict[str, Any]:
    """Parse a JSON object, with tuples for the lists in its values."""
    loaded: dict[str, Any] = json.loads(text, object_hook=_lists_to_tuples)
    return loaded


def _lists_to_tuples(values: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if type(value) is list else value for key, value in values.items()}
