"""Bringing an index up to date, one process at a time. Stopping it part-way loses nothing."""

import logging
import os
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlite_utils import Database

from pulpie_cli.library.index import rows, store
from pulpie_cli.library.index.pages import read_page
from pulpie_cli.library.index.rows import Row
from pulpie_cli.library.index.stamps import Stamps
from pulpie_cli.sections.fields import Fields, readable
from pulpie_cli.sections.terms import terms

logger = logging.getLogger(__name__)

_PAGES_A_COMMIT = 100
_MOST_LABELS = 8
_PAGE = {"path": bytes, "stamp": bytes, "hash": bytes, "title": str, "source": str, "site": str}
_PLACE = {"page": int, "hash": bytes, "line": int, "anchor": str, "fragments": str, "heading": str}
_PAGE_AT = "(SELECT id FROM pages WHERE path = ?)"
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
        logger.info("Waiting for another pulpie, which is indexing this folder.")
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
        passages.enable_fts(store.SEARCHED, tokenize="ascii", create_triggers=True)
        links = db.table("links").create(
            {"page": int, "target": bytes, "fragment": str, "label": str}
        )
        links.create_index(["page"]).create_index(["target"])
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
        for done in range(0, len(changed), _PAGES_A_COMMIT):
            with self._db.atomic():
                for path, stamp in changed[done : done + _PAGES_A_COMMIT]:
                    self._put(path, stamp)
            progress(min(done + _PAGES_A_COMMIT, len(changed)), len(changed))
        self._finish_pending()
        with self._db.atomic():
            settled = all(stamp for _, stamp in changed)
            (total,) = self._db.execute("SELECT count(*) FROM passages").fetchone()
            self._say(digest=found.digest() if settled else "", passages=str(total))

    def _say(self, **facts: str) -> None:
        records = [{"key": key, "value": value} for key, value in facts.items()]
        self._db.table("state").insert_all(records, replace=True)

    def _insert(self, table: str, records: Iterable[Row]) -> None:
        self._db.table(table).insert_all(records)

    def _put(self, path: bytes, stamp: bytes) -> None:
        page = read_page(self._folder / os.fsdecode(path))
        content = (
            rows.digest(page.title, page.source, str(page.body_line), page.body) if page else b""
        )
        same = "UPDATE pages SET stamp = ? WHERE path = ? AND hash = ?"
        if self._db.execute(same, [stamp, path, content]).rowcount:
            return
        self._forget(path)
        record: Row = {"path": path, "stamp": stamp, "hash": content}
        if page is None or page.is_table_of_contents:
            self._insert("pages", [record])
            return
        record |= {"title": page.title, "source": page.source, "site": page.site}
        owner = {"page": self._db.table("pages").insert(record).last_pk}
        self._insert("passages", (row | owner for row in rows.passage_rows(page)))
        self._insert("links", (row | owner for row in rows.link_rows(page, os.fsdecode(path))))
        self._db.execute("INSERT OR IGNORE INTO pending VALUES (?)", [path])
        self._db.execute(_TARGETS_PEND, [path])

    def _forget(self, path: bytes) -> None:
        self._db.execute(_TARGETS_PEND, [path])
        for table in ("links", "passages"):
            self._db.execute(f"DELETE FROM {table} WHERE page = {_PAGE_AT}", [path])
        self._db.execute("DELETE FROM pages WHERE path = ?", [path])

    def _finish_pending(self) -> None:
        some = f"SELECT path FROM pending LIMIT {_PAGES_A_COMMIT}"
        while paths := self._db.execute(some).fetchall():
            with self._db.atomic():
                for (path,) in paths:
                    self._cite(path)
                    self._db.execute("DELETE FROM pending WHERE path = ?", [path])

    def _cite(self, path: bytes) -> None:
        """Give each passage of a page the texts of the links that lead to it."""
        labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
        links = "SELECT fragment, label, count(*) FROM links WHERE target = ? GROUP BY 1, 2"
        for fragment, label, count in self._db.execute(links, [path]):
            labels[fragment][label] = count
        passages = f"SELECT id, fragments, cited, citations FROM passages WHERE page = {_PAGE_AT}"
        for passage, fragments, *before in self._db.execute(passages, [path]).fetchall():
            counts = sum((labels[each] for each in set(fragments.split("\n"))), Counter[str]())
            commonest = sorted(counts, key=lambda label: (-counts[label], label))[:_MOST_LABELS]
            after = [terms(readable("\n\n".join(commonest))) if counts else "", counts.total()]
            if after != before:
                change = "UPDATE passages SET cited = ?, citations = ? WHERE id = ?"
                self._db.execute(change, [*after, passage])
