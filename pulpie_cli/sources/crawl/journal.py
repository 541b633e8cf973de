"""What a crawl with a time budget has asked so far, so that its next call need not ask again."""

import json
import time
from contextlib import suppress
from typing import Literal, NamedTuple

from pulpie_cli.core.document import PERMANENT_STATUSES
from pulpie_cli.core.errors import LibraryError
from pulpie_cli.core.files import write_atomically
from pulpie_cli.pipeline.cache import Store
from pulpie_cli.sources.crawl.listings import Listing

# After this the answers are too old to stand for the site.
_GOOD_SECONDS = 3600
_FILE_NAME = "journal.json"

Problem = Literal["missing", "outside", "skipped", "unwanted", "failed", "local"]
"""A `local` one is this machine's and not the site's, so it fails the run."""


class Answer(NamedTuple):
    """What asking for one URL gave."""

    source: str
    """Where its redirects led."""
    statuses: tuple[int, ...] = ()
    """Of the redirects."""
    key: str = ""
    """Of its entry in the store; empty if there is a `problem`."""
    hash: str = ""
    """Of the bytes that came."""
    links_key: str = ""
    """Of the entry for its HTML, if its Markdown was taken."""
    problem: Problem | None = None
    cause: str = ""
    remedy: str = ""

    @property
    def is_permanent(self) -> bool:
        """Whether every redirect was, if there were any."""
        return all(status in PERMANENT_STATUSES for status in self.statuses)


class Journal:
    """`call` tells apart calls whose answers might differ."""

    def __init__(self, store: Store, call: str) -> None:
        self.answers: dict[str, Answer] = {}
        self.listing: Listing | None = None
        self.is_resumed = False
        self._file = store.folder / _FILE_NAME
        self._call = call

    def load(self) -> None:
        with suppress(OSError, ValueError, TypeError, AttributeError):
            call, written, listing, answers = json.loads(self._file.read_bytes())
            if call == self._call and time.time() - written < _GOOD_SECONDS:
                self.answers = {url: Answer._make(answer) for url, answer in answers.items()}
                self.listing = listing and Listing._make(listing)
                self.is_resumed = True

    def save(self) -> None:
        record = [self._call, time.time(), self.listing, self.answers.copy()]
        with suppress(LibraryError):
            write_atomically(
                self._file,
                json.dumps(record).encode(),
                temporary_dir=self._file.parent,
                fsync=False,
            )

    def discard(self) -> None:
        with suppress(OSError):
            self._file.unlink()
