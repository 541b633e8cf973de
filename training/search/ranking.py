"""Fit the weights that rank passages for a query in English, and print them.

    python -m training.search.ranking LIBRARY bench/queries.jsonl bench/queries_tuning.jsonl

LIBRARY is from bench/search_library.py. Sentences get one set of weights, and phrases of keywords
another. The fit makes the answers likely under a softmax over each query's candidates. Never give
it bench/queries_test.jsonl, which is for the final score.
"""

import argparse
import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.score import is_answer
from pulpie_cli.search.index.reader import IndexReader, read_indexes
from pulpie_cli.search.keywords import find_candidates
from pulpie_cli.search.query import parse_query
from pulpie_cli.search.signals import KEYWORD_WEIGHTS, MeaningSignals, RankingSignals

RIDGE = 20
NEWTON_STEPS = 8
STEP_SIZE = 0.7
TOP = 5


class RankingExample(NamedTuple):
    """One query's candidates: a row of signals for each, and which of them answer it."""

    corpus: str
    is_sentence: bool
    signals: NDArray[np.float64]
    answers: NDArray[np.bool_]


def make_example(query: dict[str, Any], indexes: Sequence[IndexReader]) -> RankingExample:
    passages, ranker = find_candidates(indexes, parse_query(query["query"]), TOP)
    features = [passage.features for passage in passages]
    _, best = ranker.gather_signals(features, [passage.file for passage in passages])
    answers = [is_answer(query, passages[index].source, passages[index].text) for index in best]
    signals = np.array(list(best.values()))
    return RankingExample(query["corpus"], ranker.query.is_sentence, signals, np.array(answers))


def fit_weights(examples: Sequence[RankingExample]) -> NDArray[np.float64]:
    """Take Newton steps. A penalty holds the weights near those for a query of keywords."""
    centered = np.concatenate([signals - signals.mean(axis=0) for *_, signals, _ in examples])
    penalty = RIDGE * np.diag(centered.var(axis=0))
    weights = prior = np.array([*KEYWORD_WEIGHTS, *[0] * len(MeaningSignals._fields)], float)
    for _ in range(NEWTON_STEPS):
        gradient, hessian = penalty @ (weights - prior), penalty.copy()
        for *_, signals, answers in examples:
            odds = np.exp(signals @ weights)
            shares, wanted = odds / odds.sum(), odds * answers / odds[answers].sum()
            gradient += (shares - wanted) @ signals
            hessian += np.cov(signals.T, aweights=shares, ddof=0)
        weights = weights - STEP_SIZE * np.linalg.solve(hessian, gradient)
    return weights


def count_answered(examples: Sequence[RankingExample]) -> int:
    """Count the queries with an answer at the top, by weights fitted to the other manuals."""
    answered = 0
    for corpus in {example.corpus for example in examples}:
        weights = fit_weights([each for each in examples if each.corpus != corpus])
        for *_, signals, answers in (each for each in examples if each.corpus == corpus):
            answered += answers[np.argsort(-signals @ weights)[:TOP]].any()
    return answered


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("library", type=Path)
    parser.add_argument("queries", type=Path, nargs="+")
    args = parser.parse_args()
    examples = []
    for line in (line for file in args.queries for line in file.read_bytes().splitlines()):
        query = json.loads(line)
        folder = args.library.resolve() / query["corpus"]
        examples.append(read_indexes([folder], None, lambda *_: None, partial(make_example, query)))
    for is_sentence in (True, False):
        asked = [each for each in examples if len(each.answers) and each.is_sentence == is_sentence]
        answerable = [each for each in asked if each.answers.any()]
        print(
            f"Of {len(asked)} {'sentences' if is_sentence else 'phrases'}, {len(answerable)} have "
            f"an answer to rank. In cross-validation by manual, "
            f"{count_answered(answerable)} have it in the top {TOP}."
        )
        weights = fit_weights(answerable).round(2).tolist()
        split = len(RankingSignals._fields)
        print(
            RankingSignals._make(weights[:split]), MeaningSignals._make(weights[split:]), sep="\n"
        )


if __name__ == "__main__":
    main()
