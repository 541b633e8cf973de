"""Bringing an index up to date, one process at a time. Stopping it part-way loses nothing."""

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
from pulpie_cli.search.fields import Fields, readable
from pulpie_cli.search.index import rows, store
from pulpie_cli.search.index.rows import Link, Row
from pulpie_cli.search.index.stamps import Stamps
from pulpie_cli.search.terms import terms

_log = logging.getLogger(__name__)

_PAGES_A_COMMIT = 100
_THREADS_A_CORE = 2
_MOST_LABELS = 8
# In a smaller index any term is counted in a millisecond or two.
_LARGE_PASSAGES = 50_000
_COMMON_SHARE = 0.05
# Counting reads the whole index, so it waits until that has grown or shrunk by this share.
_RECOUNT_SHARE = 0.02
_PAGE = {"path": bytes, "stamp": bytes, "hash": bytes, "title": str, "source": str, "site": str}
_PLACE = {"page": int, "hash": bytes, "line": int, "anchor": str, "fragments": str, "heading": str}
_NEW_PAGE = f"INSERT INTO pages ({', '.join(_PAGE)}) VALUES ({', '.join('?' * len(_PAGE))})"
_NEW_LINK = "INSERT INTO links (page, target, fragment, label) VALUES (?, ?, ?, ?)"
_PAGE_AT = "(SELECT id FROM pages WHERE path = ?)"
# A passage enters the full-text index once `cited` is known, which is null until then.
_COLUMNS = ", ".join(store.SEARCHED)
_SOME = f"id, {_COLUMNS} FROM passages WHERE {{which}} AND cited IS NOT NULL"
_INDEX = f"INSERT INTO passages_fts (rowid, {_COLUMNS}) SELECT {_SOME}"
_UNINDEX = f"INSERT INTO passages_fts (passages_fts, rowid, {_COLUMNS}) SELECT 'delete', {_SOME}"
_TARGETS_PEND = f"INSERT OR IGNORE INTO pending SELECT target FROM links WHERE page = {_PAGE_AT}"


def update(folder: Path, file: Path, progress: store.Progress, *, made_after: float) -> None:
    with _lock(file):
        if not store.is_usable(store.state_of(file), made_after):
            store.remove(file)
            _remove_orphans(file)
        with closing(store.connect(file)) as connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            writer = _Writer(Database(connection, execute_plugins=False), folder)
            if not store.state(connection):
                writer.create()
            writer.update(progress)


def _lock(file: Path) -> FileLock:
    lock = FileLock(file.with_suffix(".lock"))
    try:
        lock.acquire(timeout=1)
    except Timeout:
        _log.info("Waiting for another pulpie, which is indexing this folder.")
    else:
        lock.release()
    return lock


def _remove_orphans(beside: Path) -> None:
    """Remove the indexes of folders that have been moved or deleted."""
    for file in beside.parent.glob(f"*{beside.suffix}"):
        with (
            suppress(sqlite3.Error, OSError, ValueError),
            FileLock(file.with_suffix(".lock"), timeout=0),
        ):
            folder = bytes.fromhex(store.state_of(file).get("folder", ""))
            if not Path(os.fsdecode(folder)).exists():
                store.remove(file)


class _Writer:
    def __init__(self, db: Database, folder: Path) -> None:
        self._db = db
        self._folder = folder

    def create(self) -> None:
        db = self._db
        db.enable_wal()  # so that a long search does not hold up an update
        db.table("pages").create({"id": int, **_PAGE}, pk="id").create_index(["path"], unique=True)
        passages = db.table("passages")
        columns = {"id": int, **_PLACE, **Fields.__annotations__, "text": str}
        # Numbers first: SQLite can then read them without passing over the texts.
        passages.create(dict(sorted(columns.items(), key=lambda each: each[1] is str)), pk="id")
        passages.create_index(["page", "hash"])
        # No triggers: they would index a passage twice, before and after its links are known.
        passages.enable_fts(store.SEARCHED, tokenize="ascii")
        links = db.table("links").create(
            {"page": int, "target": bytes, "fragment": str, "label": str}
        )
        links.create_index(["page"]).create_index(["target"])
        db.table("common").create({"term": str, "passages": int}, pk="term")
        # Pages whose passages wait to be told what links to them.
        db.table("pending").create({"path": bytes}, pk="path")
        with db.atomic():
            db.table("state").create({"key": str, "value": str}, pk="key")
            folder = os.fsencode(self._folder).hex()  # a path need not be text
            self._say(version=store.VERSION, made=str(time.time()), folder=folder)

    def update(self, progress: store.Progress) -> None:
        now = time.time()
        found = Stamps(self._folder)
        known = dict(self._db.execute("SELECT path, stamp FROM pages"))
        changed = [
            (path, stamp)
            for path, stamp in found.trusted(now)
            if known.pop(path, None) != stamp or not stamp
        ]
        with self._db.atomic():
            self._say(digest="")
            for path in known:
                self._forget(path)
        # The pool closes first, which frees any thread that waits for a worker.
        with (
            ThreadPoolExecutor(_THREADS_A_CORE * default_pool_size()) as threads,
            LazyPool(default_pool_size()) as pool,
        ):
            for done in range(0, len(changed), _PAGES_A_COMMIT):
                with self._db.atomic():
                    self._put(changed[done : done + _PAGES_A_COMMIT], threads, pool)
                progress(min(done + _PAGES_A_COMMIT, len(changed)), len(changed))
        self._finish_pending()
        with self._db.atomic():
            settled = all(stamp for _, stamp in changed)
            (total,) = self._db.execute("SELECT count(*) FROM passages").fetchone()
            self._count_common_terms(total)
            self._say(digest=found.digest() if settled else "", passages=str(total))

    def _say(self, **facts: str) -> None:
        records = [{"key": key, "value": value} for key, value in facts.items()]
        self._db.table("state").insert_all(records, replace=True)

    def _put(self, files: Iterable[tuple[bytes, bytes]], threads: Executor, pool: LazyPool) -> None:
        """Pages are taken apart on every core, and written here in order."""

        def take_apart(path: bytes, page: SavedPage) -> tuple[list[Row], list[Link]]:
            return pool.run(rows.of_page, page, os.fsdecode(path), size=len(page.body))

        new = {path: page for path, stamp in files if (page := self._renew(path, stamp))}
        pool.expect(len(new))
        taken_apart = threads.map(take_apart, new, new.values())
        for path, (passages, links) in zip(new, taken_apart, strict=True):
            (page,) = self._db.execute(f"SELECT {_PAGE_AT}", [path]).fetchone()
            unsearched = {"page": page, "cited": None}
            self._db.table("passages").insert_all(row | unsearched for row in passages)
            self._db.conn.executemany(_NEW_LINK, ((page, *link) for link in links))
            self._db.execute("INSERT OR IGNORE INTO pending VALUES (?)", [path])
            self._db.execute(_TARGETS_PEND, [path])

    def _renew(self, path: bytes, stamp: bytes) -> SavedPage | None:
        """Record a file's stamp. If its content is new too, forget the old and give the page."""
        page = read_page(self._folder / os.fsdecode(path))
        if page and page.is_table_of_contents:
            page = None
        facts = (page.title, page.source, page.site) if page else ("", "", "")
        content = store.digest(*facts, str(page.body_line), page.body) if page else b""
        same = "UPDATE pages SET stamp = ? WHERE path = ? AND hash = ?"
        if self._db.execute(same, [stamp, path, content]).rowcount:
            return None
        self._forget(path)
        self._db.execute(_NEW_PAGE, [path, stamp, content, *facts])
        return page

    def _forget(self, path: bytes) -> None:
        self._db.execute(_TARGETS_PEND, [path])
        self._db.execute(_UNINDEX.format(which=f"page = {_PAGE_AT}"), [path])
        for table in ("links", "passages"):
            self._db.execute(f"DELETE FROM {table} WHERE page = {_PAGE_AT}", [path])
        self._db.execute("DELETE FROM pages WHERE path = ?", [path])

    def _finish_pending(self) -> None:
        some = f"SELECT path FROM pending LIMIT {_PAGES_A_COMMIT}"
        while paths := self._db.execute(some).fetchall():
            with self._db.atomic():
                changes = [change for (path,) in paths for change in self._citations(path)]
                ids = [json.dumps([passage for *_, passage in changes])]
                self._db.execute(_UNINDEX.format(which=f"id IN {store.LISTED}"), ids)
                cite = "UPDATE passages SET cited = ?, citations = ? WHERE id = ?"
                self._db.conn.executemany(cite, changes)
                self._db.execute(_INDEX.format(which=f"id IN {store.LISTED}"), ids)
                self._db.conn.executemany("DELETE FROM pending WHERE path = ?", paths)

    def _citations(self, path: bytes) -> Iterator[tuple[str, int, int]]:
        """The terms and number of the links to each passage of a page, and its id, if changed."""
        labels: defaultdict[str, dict[str, int]] = defaultdict(dict)
        links = "SELECT fragment, label, count(*) FROM links WHERE target = ? GROUP BY 1, 2"
        for fragment, label, count in self._db.execute(links, [path]):
            labels[fragment][label] = count
        passages = f"SELECT id, fragments, cited, citations FROM passages WHERE page = {_PAGE_AT}"
        for passage, fragments, *before in self._db.execute(passages, [path]):
            counts = Counter[str]()
            for fragment in fragments.split("\n"):
                counts.update(labels[fragment])
            commonest = sorted(counts, key=lambda label: (-counts[label], label))[:_MOST_LABELS]
            cited = terms(readable("\n\n".join(commonest))) if counts else ""
            if [cited, counts.total()] != before:
                yield cited, counts.total(), passage

    def _count_common_terms(self, total: int) -> None:
        """Count ahead the terms that would take a search long to count."""
        counted = int(store.state(self._db.conn).get("counted", 0))
        if abs(total - counted) > _RECOUNT_SHARE * counted:
            self._db.execute("DELETE FROM common")
            if total >= _LARGE_PASSAGES:
                self._db.execute(store.VOCABULARY)
                common = "INSERT INTO common SELECT term, doc FROM vocabulary WHERE doc > ?"
                self._db.execute(common, [total * _COMMON_SHARE])
            self._say(counted=str(total))
