"""Compare English words and texts by meaning, with the word vectors that ship with pulpie.

training/search/word_vectors.py makes them. A text is a string of terms. Its vector is the sum of
theirs, and the less a word says, the shorter its vector is.
"""

from collections.abc import Sequence
from functools import cache
from itertools import islice, repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BUNDLED_VECTORS = Path(__file__).with_name("word_vectors.npz")
# Fits the components, nearly all of which are under 0.6, into signed bytes.
QUANTIZATION_SCALE = 200

_MAX_RELATED_WORDS = 6
# Below this cosine, neighbours are mostly of the same topic and not of the same meaning.
_MIN_RELATED_COSINE = 0.5
_MAX_TOPIC_STEMS = 15

Vectors = NDArray[np.float32]


class WordVectors:
    """A vector for each of some stems."""

    def __init__(self, file: Path) -> None:
        with np.load(file) as arrays:
            self._stems: list[str] = arrays["stems"].tobytes().decode().split()
            self._vectors: Vectors = arrays["vectors"].astype(np.float32)
            # The first rows are of the words that manuals use.
            self._technical = int(arrays["technical"])
        self._rows = {stem: row for row, stem in enumerate(self._stems)}
        self._lengths = _lengths(self._vectors)

    def __contains__(self, stem: str) -> bool:
        return stem in self._rows

    def related(self, stems: Sequence[str]) -> list[dict[str, float]]:
        """Return for each stem those that manuals use for much the same thing, with the cosines."""
        nearest = self._nearest_stems(stems, 1 + _MAX_RELATED_WORDS)
        return [
            {
                other: cosine
                for other, cosine in others.items()
                if other != stem and cosine >= _MIN_RELATED_COSINE
            }
            for stem, others in zip(stems, nearest, strict=True)
        ]

    def topic_stems(self, text: str) -> list[str]:
        """Return the stems that manuals use and that are nearest to a whole text, nearest first."""
        return list(self._nearest_stems([text], _MAX_TOPIC_STEMS)[0])

    def cosines(self, query: str, texts: Sequence[str]) -> list[float]:
        """Return how near each text is to the query."""
        distinct = list(dict.fromkeys(texts))
        embeddings = self._embed([query, *distinct])
        cosines = dict(zip(distinct, (embeddings[1:] @ embeddings[0]).tolist(), strict=True))
        return [cosines[text] for text in texts]

    def nearest_texts(self, query: str, groups: Sequence[Sequence[str]]) -> list[str]:
        """Return the text of each group that is nearest to the query.

        It takes a text's words to be orthogonal, so that no vectors have to be added up.
        """
        texts = [text.split() or [""] for group in groups for text in group]
        terms = [term for text in texts for term in text]
        rows = np.fromiter(map(self._rows.get, terms, repeat(-1)), int, len(terms))
        starts = np.cumsum([0, *map(len, texts)])[:-1]
        products = np.append(self._vectors @ self._embed([query])[0], 0)[rows]
        squares = np.append(self._lengths**2, 1)[rows]
        cosines = np.add.reduceat(products, starts) / np.sqrt(np.add.reduceat(squares, starts))
        each = iter(cosines.tolist())
        return [max(zip(islice(each, len(group)), group, strict=True))[1] for group in groups]

    def _nearest_stems(self, texts: Sequence[str], limit: int) -> list[dict[str, float]]:
        products = self._embed(texts) @ self._vectors[: self._technical].T
        nearest = []
        for cosines in products / self._lengths[: self._technical]:
            rows = np.argpartition(-cosines, limit)[:limit]
            ranked = sorted(zip(cosines[rows].tolist(), rows, strict=True), reverse=True)
            nearest.append({self._stems[row]: cosine for cosine, row in ranked})
        return nearest

    def _embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text, or zeros if it has no known word."""
        rows, sums = self._rows, np.zeros((len(texts), self._vectors.shape[1]), np.float32)
        for text, total in zip(texts, sums, strict=True):
            known = [rows[stem] for stem in rows.keys() & text.split()]
            np.add.reduce(self._vectors.take(known, axis=0), out=total)
        unit: Vectors = sums / _lengths(sums)[:, None]
        return unit


def _lengths(vectors: Vectors) -> Vectors:
    """Return the length of each vector, or 1 for one of zeros."""
    lengths: Vectors = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1)
    return lengths


@cache
def bundled_vectors() -> WordVectors:
    """Return the vectors that ship with pulpie."""
    return WordVectors(BUNDLED_VECTORS)
