"""The vectors of passages, cached by the passage's hash, so that they outlive any index."""

import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from pulpie_cli.core.pool import available_cores
from pulpie_cli.search.index import store
from pulpie_cli.search.index.reader import Candidate, Index
from pulpie_cli.search.semantic.chunks import chunks
from pulpie_cli.search.semantic.encoder import DIMENSIONS, Encoder

_PASSAGES_A_COMMIT = 64
_PASSAGES_A_READ = 900
# Fits the parts of this model's unit vectors, which stay under 0.3, into signed bytes.
_SCALE = 400


class Vectors:
    """A passage has a row of bytes for each of its chunks."""

    def __init__(self, connection: sqlite3.Connection, encoder: Encoder) -> None:
        self._connection = connection
        self._encoder = encoder
        connection.execute("CREATE TABLE IF NOT EXISTS vectors (hash BLOB PRIMARY KEY, rows BLOB)")

    def likeness(
        self,
        index: Index,
        passages: dict[bytes, int],
        asked: NDArray[np.float32],
        progress: store.Progress,
    ) -> dict[bytes, float]:
        """The cosine of each passage's nearest chunk. `passages` maps hashes to ids."""
        found = dict(self._compare(list(passages), asked))
        missing = [digest for digest in passages if digest not in found]
        self._embed(index, [passages[digest] for digest in missing], progress)
        return found | dict(self._compare(missing, asked))

    def _compare(
        self, hashes: Sequence[bytes], asked: NDArray[np.float32]
    ) -> Iterator[tuple[bytes, float]]:
        for done in range(0, len(hashes), _PASSAGES_A_READ):
            some = hashes[done : done + _PASSAGES_A_READ]
            listing = f"SELECT hash, rows FROM vectors WHERE hash IN ({','.join('?' * len(some))})"
            stored = self._connection.execute(listing, some).fetchall()
            matrix = np.frombuffer(b"".join(rows for _, rows in stored), np.int8)
            cosines = (matrix.reshape(-1, DIMENSIONS) @ asked / _SCALE).tolist()
            start = 0
            for digest, rows in stored:
                stop = start + len(rows) // DIMENSIONS
                yield digest, max(cosines[start:stop])
                start = stop

    def _embed(self, index: Index, passages: Sequence[int], progress: store.Progress) -> None:
        with ThreadPoolExecutor(available_cores()) as pool:
            for done in range(0, len(passages), _PASSAGES_A_COMMIT):
                progress(done, len(passages))
                rows = list(
                    pool.map(self._row, index.load(passages[done : done + _PASSAGES_A_COMMIT]))
                )
                with self._connection:
                    self._connection.execute("BEGIN IMMEDIATE")
                    self._connection.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)

    def _row(self, passage: Candidate) -> tuple[bytes, bytes]:
        scaled = np.array([self._encoder(text) for text in chunks(passage)]) * _SCALE
        return passage.hash, scaled.round().clip(-127, 127).astype(np.int8).tobytes()
