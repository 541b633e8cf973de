"""Erase removed pages from the files of the search index and the embeddings."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from pulpie_cli.core.errors import LibraryError
from pulpie_cli.search.index import store


def purge_from_search(paths: Collection[Path]) -> None:
    """Leave no trace of these pages in any index or embedding. Their paths must be resolved.

    It rewrites each index that may have held one of them, so call it once for all the pages.
    """
    if not paths or not store.index_dir().is_dir():
        return
    try:
        for file in store.index_files():
            _purge_index(file, paths)
        if store.vectors_file().exists():
            _purge_vectors()
    except (sqlite3.Error, OSError) as error:
        raise LibraryError(
            f"The pages are removed, but their text may still be in the search index: {error}.",
            remedy=f"Delete {store.index_dir()}; the next search rebuilds it.",
        ) from error


def _purge_index(file: Path, paths: Collection[Path]) -> None:
    folder = _indexed_folder(file)
    if folder and not any(path.is_relative_to(folder) for path in paths):
        return

    from pulpie_cli.search.index.writer import IndexWriter, index_lock  # Slow to import.

    with index_lock(file):
        # Another process may have been creating it until now.
        folder = _indexed_folder(file)
        if folder is None or store.needs_rebuild(store.read_file_metadata(file), 0):
            store.delete_database(file)
            return
        with _rewriting(file) as connection:
            inside = [path for path in paths if path.is_relative_to(folder)]
            IndexWriter(connection, folder).purge(inside)


def _indexed_folder(file: Path) -> Path | None:
    """Return an index's folder. None if that is unknown, or has been moved with its pages."""
    # Only the first reads the log of a running update, and only the second a read-only cache.
    for connect in (store.connect, store.connect_read_only):
        with suppress(*store.DATABASE_ERRORS), closing(connect(file)) as connection:
            folder = store.folder_of(store.read_metadata(connection))
            return folder if folder.is_absolute() and folder.is_dir() else None
    return None


def _purge_vectors() -> None:
    """Delete the embeddings that no index uses, which include a page's earlier versions."""
    used: set[bytes] = set()
    for file in store.index_files():
        with suppress(*store.DATABASE_ERRORS), closing(store.connect(file)) as index:
            used.update(digest for (digest,) in index.execute("SELECT hash FROM passages"))
    with _rewriting(store.vectors_file()) as connection:
        connection.create_function("is_used", 1, used.__contains__)
        connection.execute("DELETE FROM vectors WHERE NOT is_used(hash)")


@contextmanager
def _rewriting(file: Path) -> Iterator[sqlite3.Connection]:
    """Open a database, and on exit drop the deleted rows that linger in its file and its log.

    One that is corrupt, or has no room for that, is deleted.
    """
    try:
        with closing(store.connect(file)) as connection:
            yield connection
            connection.execute("VACUUM")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except store.DATABASE_ERRORS:
        store.delete_database(file)
