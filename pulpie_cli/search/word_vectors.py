"""Compare English words and texts by meaning, with the word vectors that ship with pulpie.

training/word_vectors.py distils them from MiniLM. A text's vector is the sum of its words', and
the less a word says, the shorter its vector is.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BUNDLED_VECTORS = Path(__file__).with_name("word_vectors.npz")
# Fits the components, nearly all of which are under 0.6, into signed bytes.
QUANTIZATION_SCALE = 200

_MAX_RELATED_WORDS = 6
# Below this cosine, neighbours are mostly of the same topic and not of the same meaning.
_MIN_RELATED_COSINE = 0.55

Vectors = NDArray[np.float32]


class WordVectors:
    """A vector for each of some stems."""

    def __init__(self, file: Path) -> None:
        with np.load(file) as arrays:
            self._stems: list[str] = arrays["stems"].tobytes().decode().split()
            self._vectors: Vectors = arrays["vectors"].astype(np.float32)
            # The first rows are of the words that manuals use.
            self._technical = _normalize(self._vectors[: int(arrays["technical"])])
        self._rows = {stem: row for row, stem in enumerate(self._stems)}

    def __contains__(self, stem: str) -> bool:
        return stem in self._rows

    def related(self, stem: str) -> dict[str, float]:
        """Return the stems that manuals use for much the same thing, each with its cosine."""
        if stem not in self:
            return {}
        cosines = self._technical @ self._embed([[stem]])[0]
        near = np.flatnonzero(cosines >= _MIN_RELATED_COSINE)
        nearest = sorted(near, key=lambda row: -cosines[row])
        others = [row for row in nearest if self._stems[row] != stem][:_MAX_RELATED_WORDS]
        return {self._stems[row]: float(cosines[row]) for row in others}

    def cosines(self, query: str, texts: Sequence[str]) -> list[float]:
        """Return how near each text is to the query. All are terms with spaces between them."""
        embeddings = self._embed([text.split() for text in (query, *texts)])
        cosines: list[float] = (embeddings[1:] @ embeddings[0]).tolist()
        return cosines

    def _embed(self, texts: Sequence[Iterable[str]]) -> Vectors:
        """Return a unit vector for each text, or zeros if it has no known word."""
        rows, sums = self._rows, np.zeros((len(texts), self._vectors.shape[1]), np.float32)
        for text, total in zip(texts, sums, strict=True):
            known = [rows[stem] for stem in rows.keys() & text]
            np.add.reduce(self._vectors.take(known, axis=0), out=total)
        return _normalize(sums)


def _normalize(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    unit: Vectors = vectors / lengths.clip(min=1)[:, None]
    return unit


@cache
def bundled_vectors() -> WordVectors:
    """Return the vectors that ship with pulpie."""
    return WordVectors(BUNDLED_VECTORS)
