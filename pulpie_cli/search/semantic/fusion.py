"""Candidates by keyword and by vector, scored by both."""

import heapq
from collections.abc import Sequence
from contextlib import closing
from functools import cache

from pulpie_cli.search.index import store
from pulpie_cli.search.index.keywords import Scored, best_first
from pulpie_cli.search.index.reader import Index
from pulpie_cli.search.ranking import Ranker
from pulpie_cli.search.semantic.encoder import Encoder
from pulpie_cli.search.semantic.vectors import Vectors

_NEAREST = 60
# What a unit of cosine is worth in keyword score.
_COSINE_WEIGHT = 25.0
# A query of fewer words is likely a name, which the keywords find better.
_FULL_WEIGHT_WORDS = 3


def fuse(
    indexes: Sequence[Index],
    ranker: Ranker,
    found: Sequence[Scored],
    limit: int,
    progress: store.Progress,
) -> list[Scored]:
    """`found` is what the keywords found."""
    encoder = _encoder()
    asked = encoder(ranker.query.text)
    candidates = {each.passage.place: each.passage for each in found}
    likeness: dict[bytes, float] = {}
    with closing(store.connect(store.vectors_file())) as connection:
        vectors = Vectors(connection, encoder)
        for index in indexes:
            passages = {digest: passage for passage, digest in index.hashes()}
            likeness |= vectors.likeness(index, passages, asked, progress)
            nearest = heapq.nlargest(max(limit, _NEAREST), passages, key=likeness.__getitem__)
            candidates |= {
                each.place: each for each in index.load(map(passages.__getitem__, nearest))
            }
    weight = _COSINE_WEIGHT * min(1, len(ranker.query.words) / _FULL_WEIGHT_WORDS)
    return best_first(
        Scored(ranker.score(each.fields) + weight * likeness[each.hash], each)
        for each in candidates.values()
        if ranker.has_phrases(each.fields)
    )


@cache
def _encoder() -> Encoder:
    return Encoder()
