"""Reading one folder's index."""

import json
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pulpie_cli.library.pages import is_within
from pulpie_cli.search.fields import Fields
from pulpie_cli.search.index import store

# SQLite scores at most this many rows for one expression, at about 2 µs each.
MOST_SCORED = 6000
# It knows nothing of a passage's shape, so it offers this many times what is wanted.
_SURPLUS = 4

# A cost is below zero, so links and release notes are put back by making it smaller.
_BEST = f"""
    SELECT id FROM (
        SELECT * FROM (
            SELECT rowid AS id, bm25(passages_fts, {", ".join(map(str, store.SEARCHED.values()))})
            AS cost FROM passages_fts WHERE passages_fts MATCH ? {{site}} LIMIT ?
        ) ORDER BY cost LIMIT ?
    ) JOIN passages USING (id) ORDER BY cost * (1 - links) * (1 - is_history / 3.0) LIMIT ?"""
_COUNT = """
    SELECT coalesce(
        (SELECT passages FROM common WHERE term = ?),
        (SELECT count(*) FROM passages_fts WHERE passages_fts MATCH ?))"""
_OF_SITE = "FROM pages CROSS JOIN passages ON page = pages.id WHERE within(site)"
_LOAD = f"""
    SELECT path, line, title, heading, source, anchor, text, passages.hash,
        {", ".join(Fields._fields)}
    FROM passages JOIN pages ON pages.id = page WHERE passages.id IN {store.LISTED}"""


class Candidate(NamedTuple):
    folder: Path
    file: str
    """Its path below `folder`."""
    line: int
    title: str
    heading: str
    source: str
    anchor: str
    text: str
    hash: bytes
    fields: Fields

    @property
    def place(self) -> tuple[Path, str, int, bytes]:
        return self.folder, self.file, self.line, self.hash

    @property
    def is_intact(self) -> bool:
        """SQLite checks no content, and a hit is taken for the page's own words."""
        return self.hash == store.passage_hash(
            self.title, self.heading, self.text, is_history=bool(self.fields.is_history)
        )


class Index:
    """One state of an index, however it is changed meanwhile, limited to a site if one is given."""

    def __init__(self, folder: Path, connection: sqlite3.Connection, site: str | None) -> None:
        self._folder = folder
        self._connection = connection
        self._site = site
        connection.create_function("within", 1, lambda host: not site or is_within(host, site))
        connection.execute("BEGIN")
        self.size = int(store.state(connection).get("passages", 0))

    def count(self, term: str) -> int:
        """How many passages hold a term; roughly, for a common term of a large index."""
        return int(self._connection.execute(_COUNT, [term, f'"{term}"']).fetchone()[0])

    def best(self, expression: str, wanted: int) -> list[int]:
        """The likeliest passages among those that match an FTS5 expression."""
        sql = _BEST.format(
            site=f"AND +rowid IN (SELECT passages.id {_OF_SITE})" if self._site else ""
        )
        limits = (max(MOST_SCORED, wanted), _SURPLUS * wanted, wanted)
        return [passage for (passage,) in self._connection.execute(sql, [expression, *limits])]

    def load(self, passages: Iterable[int]) -> list[Candidate]:
        found = self._connection.execute(_LOAD, [json.dumps(list(passages))])
        split = len(Fields._fields)
        candidates = [
            Candidate._make(
                [self._folder, os.fsdecode(row[0]), *row[1:-split], Fields(*row[-split:])]
            )
            for row in found
        ]
        if not all(candidate.is_intact for candidate in candidates):
            raise sqlite3.DatabaseError("a passage is damaged")
        return candidates

    def terms(self, initial: str) -> list[str]:
        """Each term that starts with a letter."""
        self._connection.execute(store.VOCABULARY)
        listing = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
        return [
            term for (term,) in self._connection.execute(listing, [initial, chr(ord(initial) + 1)])
        ]

    def texts(self, term: str, most: int) -> list[str]:
        """The headings and text of some passages that hold a term."""
        some = "SELECT rowid FROM passages_fts WHERE passages_fts MATCH ? LIMIT ?"
        listing = f"SELECT heading || ' ' || text FROM passages WHERE id IN ({some})"
        return [text for (text,) in self._connection.execute(listing, [f'"{term}"', most])]

    def hashes(self) -> list[tuple[int, bytes]]:
        """The id and the hash of each passage."""
        return self._connection.execute(f"SELECT passages.id, passages.hash {_OF_SITE}").fetchall()
