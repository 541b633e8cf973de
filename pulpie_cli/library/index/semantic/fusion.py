"""Candidates by keyword and by vector, scored by both; the cross-encoder then judges the best."""

import heapq
from collections.abc import Sequence
from contextlib import closing
from functools import cache

from pulpie_cli.library.index import store
from pulpie_cli.library.index.keywords import Scored, best_first
from pulpie_cli.library.index.reader import Index
from pulpie_cli.library.index.semantic.chunks import chunks
from pulpie_cli.library.index.semantic.encoder import Encoder
from pulpie_cli.library.index.semantic.judge import Judge
from pulpie_cli.library.index.semantic.vectors import Likeness, Vectors
from pulpie_cli.sections.ranking import Ranker

_NEAREST = 60
_JUDGED = 20
# What a unit of cosine, and a unit of the judge's logit, is worth in keyword score.
_COSINE_WEIGHT = 20.0
_VERDICT_WEIGHT = 0.5


def fuse(
    indexes: Sequence[Index],
    ranker: Ranker,
    found: Sequence[Scored],
    limit: int,
    progress: store.Progress,
) -> list[Scored]:
    """`found` is what the keywords found."""
    encoder, judge = _models()
    asked = encoder(ranker.query.text)
    candidates = {each.passage.place: each.passage for each in found}
    likeness: dict[bytes, Likeness] = {}
    with closing(store.connect(store.vectors_file())) as connection:
        vectors = Vectors(connection, encoder)
        for index in indexes:
            passages = {digest: passage for passage, digest in index.hashes()}
            likeness |= vectors.likeness(index, passages, asked, progress)
            nearest = heapq.nlargest(max(limit, _NEAREST), passages, key=likeness.__getitem__)
            candidates |= {
                each.place: each for each in index.load(map(passages.__getitem__, nearest))
            }
    fused = best_first(
        Scored(ranker.score(each.fields) + _COSINE_WEIGHT * likeness[each.hash].cosine, each)
        for each in candidates.values()
        if ranker.has_phrases(each.fields)
    )
    verdicts = [
        judge(ranker.query.text, chunks(passage)[likeness[passage.hash].chunk])
        for _, passage in fused[:_JUDGED]
    ]
    # Counted from the worst verdict, so that no judged passage falls below one that was not.
    judged = (
        Scored(score + _VERDICT_WEIGHT * (verdict - min(verdicts)), passage)
        for (score, passage), verdict in zip(fused, verdicts, strict=False)
    )
    return best_first(judged) + fused[_JUDGED:]


@cache
def _models() -> tuple[Encoder, Judge]:
    return Encoder(), Judge()
