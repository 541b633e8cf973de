"""Move word vectors so that each query is nearer to its answer than to other texts."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy, embedding_bag, normalize

from pulpie_cli.search.terms import tokenize
from training.search.examples import LabelledManual, QuestionPair

# With more, it ranks worse on manuals that it has not seen.
EPOCHS = 3
LEARNING_RATE = 7e-4
LENGTH_LEARNING_RATE = 3e-3
ADAM_EPSILON = 1e-4
QUERIES_PER_BATCH = 64
LOGIT_SCALE = 18
LEAD_SHARE = 0.375
RANDOM_NEGATIVES = 384
# The texts around an answer are on its topic, and so are the hardest to tell from it.
NEARBY_PASSAGES = 3
NEARBY_PAIRS = 60
NEGATIVES_PER_PAIR = 12


class ContrastiveBatch(NamedTuple):
    """Queries and texts, as strings of terms. `answers` has the index of each query's text."""

    queries: list[str]
    texts: list[str]
    leads: list[str]
    """The heading and start of each text."""
    answers: list[int]


def fine_tune(
    vectors: NDArray[np.floating],
    to_bag: Callable[[str], list[int]],
    manuals: Sequence[LabelledManual],
    pairs: Sequence[QuestionPair],
) -> NDArray[np.float32]:
    """Return better vectors. `to_bag` gives the rows of those that a string of terms has."""
    directions = torch.tensor(vectors, dtype=torch.float32, requires_grad=True)
    log_lengths = torch.zeros(len(vectors), 1, requires_grad=True)
    groups = [{"params": directions}, {"params": log_lengths, "lr": LENGTH_LEARNING_RATE}]
    optimizer = torch.optim.Adam(groups, lr=LEARNING_RATE, eps=ADAM_EPSILON)
    rng, to_bag = random.Random(0), cache(to_bag)

    def embed(texts: Sequence[str], weights: torch.Tensor) -> torch.Tensor:
        bags = list(map(to_bag, texts))
        offsets = torch.tensor([0, *accumulate(map(len, bags[:-1]))])
        return normalize(embedding_bag(torch.tensor([*chain(*bags)]), weights, offsets, mode="sum"))

    for _ in range(EPOCHS):
        batches = [batch for manual in manuals for batch in manual_batches(manual, rng)]
        batches += pair_batches(pairs, rng)
        rng.shuffle(batches)
        for *texts, answers in batches:
            weights = directions * log_lengths.exp()
            queries, wholes, leads = (embed(each, weights) for each in texts)
            cosines = queries @ wholes.lerp(leads, LEAD_SHARE).T
            optimizer.zero_grad()
            cross_entropy(LOGIT_SCALE * cosines, torch.tensor(answers)).backward()
            optimizer.step()
    return (directions * log_lengths.exp()).detach().numpy()


def manual_batches(manual: LabelledManual, rng: random.Random) -> Iterator[ContrastiveBatch]:
    wholes = [each.name + each.context + each.body for each in manual.passages]
    leads = [each.name + each.lead for each in manual.passages]
    shuffled = rng.sample(manual.queries, len(manual.queries))
    for start in range(0, len(shuffled), QUERIES_PER_BATCH):
        queries, answers = zip(*shuffled[start : start + QUERIES_PER_BATCH], strict=True)
        chosen = add_negatives(answers, answers, NEARBY_PASSAGES, len(wholes), rng)
        yield ContrastiveBatch(
            list(map(tokenize, queries)),
            [wholes[index] for index in chosen],
            [leads[index] for index in chosen],
            list(map(chosen.index, answers)),
        )


def pair_batches(pairs: Sequence[QuestionPair], rng: random.Random) -> Iterator[ContrastiveBatch]:
    answer_terms = [tokenize(pair.answer) for pair in pairs]
    shuffled, size = rng.sample(range(len(pairs)), len(pairs)), QUERIES_PER_BATCH // 2
    for start in range(0, len(shuffled), size):
        answers = shuffled[start : start + size]
        chosen = add_negatives(answers, answers * NEGATIVES_PER_PAIR, NEARBY_PAIRS, len(pairs), rng)
        texts = [answer_terms[index] for index in chosen]
        questions = [tokenize(question) for index in answers for question in pairs[index].questions]
        positions = [chosen.index(index) for index in answers for _ in pairs[index].questions]
        yield ContrastiveBatch(questions, texts, texts, positions)


def add_negatives(
    answers: Sequence[int], centers: Sequence[int], reach: int, total: int, rng: random.Random
) -> list[int]:
    """Return the answers, an index within `reach` of each of `centers`, and some at random."""
    nearby = [(index + rng.choice((-1, 1)) * rng.randint(1, reach)) % total for index in centers]
    others = rng.sample(range(total), min(total, RANDOM_NEGATIVES))
    return list(dict.fromkeys([*answers, *nearby, *others]))
