"""Update an index, one process at a time. An interrupted update resumes where it stopped.

An update has two passes. The first stores the passages and links of each changed page. The second
gives each passage the text of the links that lead to it, and adds it to the full-text index.
"""

import json
import logging
import os
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlite_utils import Database

from pulpie_cli.core.pool import LazyPool, default_pool_size
from pulpie_cli.library.pages import SavedPage, read_page
from pulpie_cli.search.features import strip_markup, tokenize_texts
from pulpie_cli.search.index import store
from pulpie_cli.search.index.rows import PASSAGE_COLUMNS, PageRows, build_rows

_log = logging.getLogger(__name__)

_PAGES_PER_COMMIT = 100
_THREADS_PER_WORKER = 2
# A worker must start, and fill its own cache of terms, which costs as much as half of this.
_MIN_BYTES_PER_WORKER = 2_000_000
# A passage's row is about as large as SQLite's default page, which then is often half empty.
_PAGE_BYTES = 16_384
_MAX_INLINK_TEXTS = 8
_NO_INLINKS = (" ", 0)
# In a smaller index any term is counted in a millisecond or two.
_MIN_PASSAGES_TO_PRECOUNT = 50_000
_COMMON_TERM_SHARE = 0.05
# Counting reads the whole index, so it waits until that has grown or shrunk by this share.
_RECOUNT_SHARE = 0.02

_PAGE_COLUMNS = {
    "path": bytes,
    "stamp": bytes,
    "hash": bytes,
    "title": str,
    "source": str,
    "language": str,
}
_PASSAGE_COLUMNS = {"page": int, **PASSAGE_COLUMNS}
_LINK_COLUMNS = {"page": int, "target": bytes, "fragment": str, "label": str}

_PAGE_ID = "(SELECT id FROM pages WHERE path = ?)"
_INSERT_PAGE = f"INSERT INTO pages ({', '.join(_PAGE_COLUMNS)}) VALUES (?, ?, ?, ?, ?, '')"
_INSERT_PASSAGE = f"""
    INSERT INTO passages ({", ".join(_PASSAGE_COLUMNS)})
    VALUES ({", ".join("?" * len(_PASSAGE_COLUMNS))})"""
_INSERT_LINK = f"INSERT INTO links ({', '.join(_LINK_COLUMNS)}) VALUES (?, ?, ?, ?)"
_QUEUE_TARGETS = f"INSERT OR IGNORE INTO pending SELECT target FROM links WHERE page = {_PAGE_ID}"
# A passage's `inlink_text` is empty until the second pass adds it to the full-text index.
_FTS_COLUMNS = ", ".join(store.FTS_WEIGHTS)
_FTS_ROWS = f"id, {_FTS_COLUMNS} FROM passages WHERE {{where}} AND inlink_text != ''"
_ADD_TO_FTS = f"INSERT INTO passages_fts (rowid, {_FTS_COLUMNS}) SELECT {_FTS_ROWS}"
_DELETE_FROM_FTS = (
    f"INSERT INTO passages_fts (passages_fts, rowid, {_FTS_COLUMNS}) SELECT 'delete', {_FTS_ROWS}"
)


def update_index(
    folder: Path,
    file: Path,
    progress: store.Progress,
    *,
    created_after: float = 0,
    wait: bool = True,
) -> None:
    """Bring the index in `file` up to date. Rebuild it if it is older than `created_after`.

    Without `wait`, raise TimeoutError if another process is updating it.
    """
    store.make_private_folder(file.parent)
    with index_lock(file) if wait else FileLock(file.with_suffix(".lock"), timeout=0):
        if store.needs_rebuild(store.read_file_metadata(file), created_after):
            store.delete_database(file)
            _delete_orphaned_indexes()
        with closing(store.connect(file)) as connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            update_database(folder, connection, progress)


def update_database(folder: Path, connection: sqlite3.Connection, progress: store.Progress) -> None:
    """Bring an open index up to date, or create it in an empty database."""
    writer = IndexWriter(connection, folder)
    if not store.read_metadata(connection):
        writer.create_schema()
    writer.update(progress)


def index_lock(file: Path) -> FileLock:
    """Return an index's lock, and tell the user if another process is holding it."""
    lock = FileLock(file.with_suffix(".lock"))
    try:
        lock.acquire(timeout=1)
    except Timeout:
        _log.info("Waiting for another pulpie, which is indexing this folder.")
    else:
        lock.release()
    return lock


def _delete_orphaned_indexes() -> None:
    """Delete the indexes of folders that have been moved or deleted."""
    for file in store.index_files():
        with (
            suppress(sqlite3.Error, OSError, ValueError),
            FileLock(file.with_suffix(".lock"), timeout=0),
        ):
            if not store.folder_of(store.read_file_metadata(file)).exists():
                store.delete_database(file)


def _hash_page(page: SavedPage) -> bytes:
    """Hash all that the index stores of a page, which leaves out when it was fetched."""
    details = (page.title, page.source, page.language, *page.tags, str(page.body_line))
    return store.hash_texts(*details, page.body)


def _summarize_inlinks(labels: Iterable[dict[str, int]]) -> tuple[str, int]:
    """Return the terms of the commonest texts of some links, and the number of links."""
    counts: Counter[str] = Counter()
    for each in labels:
        counts.update(each)
    top = sorted(counts, key=lambda label: (-counts[label], label))[:_MAX_INLINK_TEXTS]
    return tokenize_texts([strip_markup("\n\n".join(top))]), counts.total()


class IndexWriter:
    """Writes one folder's index. Paths are relative to the folder, and stored as bytes."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._db = Database(connection, execute_plugins=False)
        self._folder = folder

    def create_schema(self) -> None:
        db = self._db
        db.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
        db.enable_wal()  # so that a long search does not hold up an update
        pages = db.table("pages").create({"id": int, **_PAGE_COLUMNS}, pk="id")
        pages.create_index(["path"], unique=True)
        # Numbers first: SQLite can then read them without passing over the texts.
        columns = dict(sorted(_PASSAGE_COLUMNS.items(), key=lambda column: column[1] is str))
        passages = db.table("passages").create({"id": int, **columns}, pk="id")
        passages.create_index(["page", "hash"])
        # No triggers: they would index a passage twice, before and after its links are known.
        passages.enable_fts(store.FTS_WEIGHTS, tokenize="ascii")
        db.table("links").create(_LINK_COLUMNS).create_index(["page"]).create_index(["target"])
        db.table("common").create({"term": str, "passages": int}, pk="term")
        # The pages that are queued for the second pass.
        db.table("pending").create({"path": bytes}, pk="path")
        with db.atomic():
            db.table("state").create({"key": str, "value": str}, pk="key")
            folder = os.fsencode(self._folder).hex()  # a path need not be text
            self._set_metadata(version=store.INDEX_VERSION, created=str(time.time()), folder=folder)

    def update(self, progress: store.Progress) -> None:
        now = time.time()
        snapshot = store.FolderSnapshot(self._folder)
        indexed = dict(self._db.execute("SELECT path, stamp FROM pages"))
        changed = [
            (path, stamp)
            for path, stamp in snapshot.stamps(now)
            if indexed.pop(path, None) != stamp or not stamp
        ]
        with self._db.atomic():
            self._set_metadata(checksum="")
            for path in indexed:  # Only those that are no longer in the folder remain.
                self._delete_page(path)
        size = snapshot.total_bytes * len(changed) // max(1, len(snapshot))
        workers = max(1, min(default_pool_size(), size // _MIN_BYTES_PER_WORKER))
        # The pool closes first, which frees any thread that waits for a worker.
        with (
            ThreadPoolExecutor(_THREADS_PER_WORKER * workers if workers > 1 else 1) as threads,
            LazyPool(workers) as pool,
        ):
            for done in range(0, len(changed), _PAGES_PER_COMMIT):
                with self._db.atomic():
                    self._store_pages(changed[done : done + _PAGES_PER_COMMIT], threads, pool)
                progress(min(done + _PAGES_PER_COMMIT, len(changed)), len(changed))
        self._index_pending_pages()
        with self._db.atomic():
            (total,) = self._db.execute("SELECT count(*) FROM passages").fetchone()
            self._precount_common_terms(total)
            # With no checksum, the next search looks again at the files that were too new.
            checksum = snapshot.checksum() if all(stamp for _, stamp in changed) else ""
            used = self._db.execute("SELECT DISTINCT language FROM pages ORDER BY 1")
            languages = " ".join(language for (language,) in used)
            self._set_metadata(checksum=checksum, passages=str(total), languages=languages)

    def purge(self, paths: Iterable[Path]) -> None:
        """Delete these pages and any whose file is gone, with every term that only they had."""
        present = {path for path, _ in store.FolderSnapshot(self._folder).stamps(time.time())}
        present -= {os.fsencode(path.relative_to(self._folder).as_posix()) for path in paths}
        with self._db.atomic():
            self._set_metadata(checksum="", counted="0")
            self._db.execute("DELETE FROM common")
            for (path,) in self._db.execute("SELECT path FROM pages").fetchall():
                if path not in present:
                    self._delete_page(path)
        self._index_pending_pages()  # Other pages hold the text of the links from these.
        # FTS5 only marks a row as deleted, until its segments are merged.
        self._db.execute("INSERT INTO passages_fts (passages_fts) VALUES ('optimize')")

    def _set_metadata(self, **values: str) -> None:
        records = [{"key": key, "value": value} for key, value in values.items()]
        self._db.table("state").insert_all(records, replace=True)

    def _store_pages(
        self, files: Iterable[tuple[bytes, bytes]], threads: Executor, pool: LazyPool
    ) -> None:
        """Parse pages in parallel, store their rows in order, and queue the second pass."""

        def parse(path: bytes, page: SavedPage) -> PageRows:
            return pool.run(build_rows, page, os.fsdecode(path), size=len(page.body))

        pages = {path: page for path, stamp in files if (page := self._record_file(path, stamp))}
        pool.expect(len(pages))
        parsed = threads.map(parse, pages, pages.values())
        for path, (language, passages, links) in zip(pages, parsed, strict=True):
            (page_id,) = self._db.execute(f"SELECT {_PAGE_ID}", [path]).fetchone()
            self._db.execute("UPDATE pages SET language = ? WHERE id = ?", [language, page_id])
            self._db.conn.executemany(_INSERT_PASSAGE, ((page_id, *row) for row in passages))
            self._db.conn.executemany(_INSERT_LINK, ((page_id, *link) for link in links))
            self._db.execute("INSERT OR IGNORE INTO pending VALUES (?)", [path])
            self._db.execute(_QUEUE_TARGETS, [path])

    def _record_file(self, path: bytes, stamp: bytes) -> SavedPage | None:
        """Record a file's stamp. If its content changed too, drop its rows and return the page."""
        page = read_page(self._folder / os.fsdecode(path))
        if page and page.is_table_of_contents:
            page = None
        details = (page.title, page.source) if page else ("", "")
        content_hash = _hash_page(page) if page else b""
        restamp = "UPDATE pages SET stamp = ? WHERE path = ? AND hash = ?"
        if self._db.execute(restamp, [stamp, path, content_hash]).rowcount:
            return None
        self._delete_page(path)
        self._db.execute(_INSERT_PAGE, [path, stamp, content_hash, *details])
        return page

    def _delete_page(self, path: bytes) -> None:
        self._db.execute(_QUEUE_TARGETS, [path])
        self._db.execute(_DELETE_FROM_FTS.format(where=f"page = {_PAGE_ID}"), [path])
        for table in ("links", "passages"):
            self._db.execute(f"DELETE FROM {table} WHERE page = {_PAGE_ID}", [path])
        self._db.execute("DELETE FROM pages WHERE path = ?", [path])

    def _index_pending_pages(self) -> None:
        """Run the second pass: update each queued page's inlinks, and its full-text rows."""
        next_batch = f"SELECT path FROM pending LIMIT {_PAGES_PER_COMMIT}"
        set_inlinks = "UPDATE passages SET inlink_text = ?, inlinks = ? WHERE id = ?"
        where = f"id IN {store.JSON_ARRAY_PARAMETER}"
        while paths := self._db.execute(next_batch).fetchall():
            with self._db.atomic():
                changes = [change for (path,) in paths for change in self._changed_inlinks(path)]
                ids = json.dumps([id for *_, id in changes])
                self._db.execute(_DELETE_FROM_FTS.format(where=where), [ids])
                self._db.conn.executemany(set_inlinks, changes)
                self._db.execute(_ADD_TO_FTS.format(where=where), [ids])
                self._db.conn.executemany("DELETE FROM pending WHERE path = ?", paths)

    def _changed_inlinks(self, path: bytes) -> Iterator[tuple[str, int, int]]:
        """Yield the new `inlink_text`, `inlinks` and id of each passage where they changed."""
        labels: defaultdict[str, dict[str, int]] = defaultdict(dict)
        links = "SELECT fragment, label, count(*) FROM links WHERE target = ? GROUP BY 1, 2"
        for fragment, label, count in self._db.execute(links, [path]):
            labels[fragment][label] = count
        sql = f"SELECT id, fragments, inlink_text, inlinks FROM passages WHERE page = {_PAGE_ID}"
        for id, fragments, *stored in self._db.execute(sql, [path]):
            linked = [labels[fragment] for fragment in fragments.split("\n") if fragment in labels]
            inlinks = _summarize_inlinks(linked) if linked else _NO_INLINKS
            if inlinks != tuple(stored):
                yield *inlinks, id

    def _precount_common_terms(self, total: int) -> None:
        """Store the counts of the terms that a search would take long to count."""
        counted = int(store.read_metadata(self._db.conn).get("counted", 0))
        if abs(total - counted) > _RECOUNT_SHARE * counted:
            self._db.execute("DELETE FROM common")
            if total >= _MIN_PASSAGES_TO_PRECOUNT:
                self._db.execute(store.CREATE_VOCABULARY)
                common = "INSERT INTO common SELECT term, doc FROM vocabulary WHERE doc > ?"
                self._db.execute(common, [total * _COMMON_TERM_SHARE])
            self._set_metadata(counted=str(total))
