"""Read the indexes of folders. Each is updated first, and rebuilt if it proves corrupt."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from pulpie_cli.core.errors import LibraryError
from pulpie_cli.search.features import PassageFeatures
from pulpie_cli.search.index import store
from pulpie_cli.search.terms import WILDCARD

T = TypeVar("T")
PageFilter = Callable[[Path, str, str], bool]
"""Tells whether to search a page, given its folder, its path below that, and its URL."""

# SQLite scores at most this many rows for one expression, at 1 to 2 µs each.
MAX_SCORED_ROWS = 4000
# Its BM25 ignores link density and release notes, so it selects this many times the rows wanted.
_OVERFETCH_FACTOR = 4

# bm25() is negative and the lowest is best, so a factor under 1 demotes a passage.
_SELECT_TOP_MATCHES = f"""
    SELECT id FROM (
        SELECT * FROM (
            SELECT rowid AS id,
                bm25(passages_fts, {", ".join(map(str, store.FTS_WEIGHTS.values()))}) AS cost
            FROM passages_fts WHERE passages_fts MATCH ? {{page_filter}} LIMIT ?
        ) ORDER BY cost LIMIT ?
    ) JOIN passages USING (id)
    ORDER BY cost * (1 - link_density) * (1 - is_release_notes / 3.0) LIMIT ?"""
_COUNT_PASSAGES = """
    SELECT coalesce(
        (SELECT passages FROM common WHERE term = ?),
        (SELECT count(*) FROM passages_fts WHERE passages_fts MATCH ?))"""
_FROM_INCLUDED_PASSAGES = (
    "FROM pages CROSS JOIN passages ON page = pages.id WHERE includes(path, source)"
)
_SELECT_PASSAGES = f"""
    SELECT path, line, title, heading, source, anchor, text, passages.hash,
        {", ".join(PassageFeatures._fields)}
    FROM passages JOIN pages ON pages.id = page WHERE passages.id IN {store.JSON_ARRAY_PARAMETER}"""


class IndexedPassage(NamedTuple):
    """A passage as the index stores it."""

    folder: Path
    file: str
    """The page's path, relative to `folder`."""
    line: int
    title: str
    heading: str
    source: str
    anchor: str
    text: str
    hash: bytes
    features: PassageFeatures

    @property
    def location(self) -> tuple[Path, str, int, bytes]:
        """A key that identifies the passage and sorts in page order."""
        return self.folder, self.file, self.line, self.hash

    @property
    def is_intact(self) -> bool:
        """Whether it matches its hash. SQLite checks no content, and a hit must be a true quote."""
        is_release_notes = bool(self.features.is_release_notes)
        return self.hash == store.hash_passage(
            self.title, self.heading, self.text, is_release_notes=is_release_notes
        )


class IndexReader:
    """Reads one folder's index in one transaction, so that it sees no concurrent update.

    With `includes`, it finds only passages of the pages that pass that filter.
    """

    def __init__(
        self, folder: Path, connection: sqlite3.Connection, includes: PageFilter | None
    ) -> None:
        self._folder = folder
        self._connection = connection
        self._is_filtered = includes is not None
        is_included = cache(
            lambda path, url: not includes or includes(folder, os.fsdecode(path), url)
        )
        connection.create_function("includes", 2, is_included)
        connection.execute("BEGIN")
        metadata = store.read_metadata(connection)
        self.size = int(metadata.get("passages", 0))
        self.languages = metadata.get("languages", "").split()
        """Those of its pages, but for English and any that a script implies."""
        self._counts: dict[str, int] = {}

    def list_pages(self) -> list[tuple[Path, str, str]]:
        """Return the folder, path and URL of each page that has text, whatever the filter says."""
        sql = "SELECT path, source FROM pages WHERE id IN (SELECT page FROM passages)"
        return [
            (self._folder, os.fsdecode(path), url) for path, url in self._connection.execute(sql)
        ]

    def count_passages(self, term: str) -> int:
        """Return how many passages hold a term: an estimate, for a common one in a large index."""
        if term not in self._counts:
            row = self._connection.execute(_COUNT_PASSAGES, [term, quote_term(term)]).fetchone()
            self._counts[term] = int(row[0])
        return self._counts[term]

    def top_matches(self, expression: str, limit: int) -> list[int]:
        """Return the ids of the passages that best match an FTS5 expression."""
        page_filter = f"AND +rowid IN (SELECT passages.id {_FROM_INCLUDED_PASSAGES})"
        sql = _SELECT_TOP_MATCHES.format(page_filter=page_filter if self._is_filtered else "")
        limits = (max(MAX_SCORED_ROWS, limit), _OVERFETCH_FACTOR * limit, limit)
        return [id for (id,) in self._connection.execute(sql, [expression, *limits])]

    def load_passages(self, ids: Iterable[int]) -> list[IndexedPassage]:
        """Return the passages with these ids, and raise a database error if one is corrupt."""
        rows = self._connection.execute(_SELECT_PASSAGES, [json.dumps(list(ids))])
        split = -len(PassageFeatures._fields)
        passages = [
            IndexedPassage._make(
                [self._folder, os.fsdecode(row[0]), *row[1:split], PassageFeatures(*row[split:])]
            )
            for row in rows
        ]
        if not all(passage.is_intact for passage in passages):
            raise sqlite3.DatabaseError("a passage is damaged")
        return passages

    def terms_starting_with(self, letter: str) -> list[str]:
        self._connection.execute(store.CREATE_VOCABULARY)
        sql = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
        return [term for (term,) in self._connection.execute(sql, [letter, chr(ord(letter) + 1)])]

    def sample_texts(self, term: str, limit: int) -> list[str]:
        """Return the headings and text of some passages that hold a term."""
        matching = "SELECT rowid FROM passages_fts WHERE passages_fts MATCH ? LIMIT ?"
        sql = f"SELECT heading || ' ' || text FROM passages WHERE id IN ({matching})"
        return [text for (text,) in self._connection.execute(sql, [quote_term(term), limit])]

    def passage_ids(self) -> list[int]:
        """Return the id of every passage that passes the filter."""
        sql = f"SELECT passages.id {_FROM_INCLUDED_PASSAGES}"
        return [id for (id,) in self._connection.execute(sql)]


def quote_term(term: str) -> str:
    """Return a term, a prefix or a phrase as FTS5 writes it."""
    return f'"{term[:-1]}"*' if term.endswith(WILDCARD) else f'"{term}"'


def read_indexes(
    folders: Sequence[Path],
    includes: PageFilter | None,
    progress: store.Progress,
    read: Callable[[Sequence[IndexReader]], T],
) -> T:
    """Call `read` with the up-to-date index of each folder, and return its result.

    If an index proves corrupt, they are all rebuilt and `read` is called once more.
    """

    def attempt(*, created_after: float) -> T:
        existing = [folder for folder in folders if folder.is_dir()]
        with ExitStack() as stack:
            connections = {
                folder: stack.enter_context(closing(_open_index(folder, progress, created_after)))
                for folder in existing
            }
            return read([IndexReader(folder, connections[folder], includes) for folder in existing])

    started = time.time()
    try:
        try:
            return attempt(created_after=0)
        except store.DATABASE_ERRORS as error:
            if not store.is_corruption_error(error):
                raise
            if store.is_corrupt(store.vectors_file()):
                store.delete_database(store.vectors_file())
            # An index that another process has rebuilt meanwhile is kept.
            return attempt(created_after=started)
    except (*store.DATABASE_ERRORS, OSError) as error:
        raise LibraryError(
            f"Cannot use the search index in {store.index_dir()}: {error}.",
            remedy="Make room or allow writing there, or set PULPIE_HOME to another folder.",
        ) from error


def _open_index(folder: Path, progress: store.Progress, created_after: float) -> sqlite3.Connection:
    """Open a folder's index, and update it first if it is stale."""
    file = store.index_file(folder)
    try:
        if _is_stale(store.read_file_metadata(file), folder, created_after):
            from pulpie_cli.search.index.writer import update_index  # Slow to import.

            update_index(folder, file, progress, created_after=created_after)
        return store.connect(file)
    except (sqlite3.Error, OSError) as error:
        if store.is_corruption_error(error):
            raise
    return _open_without_writing(folder, file, progress, created_after)


def _open_without_writing(
    folder: Path, file: Path, progress: store.Progress, created_after: float
) -> sqlite3.Connection:
    """Open an index in a cache that is read-only or full. A stale one is updated in memory.

    A file in the temporary folder would keep the text of pages after they are removed.
    """
    copy = store.connect_in_memory()
    with suppress(*store.DATABASE_ERRORS), closing(store.connect_read_only(file)) as stored:
        metadata = store.read_metadata(stored)
        if not _is_stale(metadata, folder, created_after):
            copy.close()
            return store.connect_read_only(file)
        if not store.needs_rebuild(metadata, created_after):
            stored.backup(copy)

    from pulpie_cli.search.index.writer import update_database  # Slow to import.

    update_database(folder, copy, progress)
    return copy


def _is_stale(metadata: dict[str, str], folder: Path, created_after: float) -> bool:
    return (
        store.needs_rebuild(metadata, created_after)
        or metadata.get("checksum") != store.FolderSnapshot(folder).checksum()
    )
