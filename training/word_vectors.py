"""Distil MiniLM into the static word vectors that search ships with.

    python -m training.word_vectors FOLDER...

Each FOLDER is one manual, as Markdown. MiniLM embeds a sample of their sentences, and a ridge
regression finds the vector of each stem such that their sums come closest to those embeddings. A
stem that few sentences have stays near MiniLM's embedding of the word alone. Needs the semantic
extra, and about five CPU minutes.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from pulpie_cli.search.features import strip_markup
from pulpie_cli.search.semantic import EmbeddingModel, load_model_file
from pulpie_cli.search.terms import tokenize, word_term
from pulpie_cli.search.word_vectors import BUNDLED_VECTORS, QUANTIZATION_SCALE
from pulpie_cli.text.fences import strip_fenced_blocks

Matrix = NDArray[np.floating]

# 64 dimensions ranked worse, and 192 or all 384 no better.
DIMENSIONS = 128
SENTENCES_PER_MANUAL = 7000
SENTENCE_CHARS = range(25, 160)
MIN_LETTER_SHARE = 0.72
# A word has a vector if this many pages use it, or if it is this early in MiniLM's vocabulary,
# which is in order of frequency. The second brings the everyday words that only questions use.
MIN_PAGES = 8
MAX_TOKEN_ID = 12_000
PRIOR_LENGTH = 0.7
RIDGE = 0.5
ITERATIONS = 12


def read_prose(folder: Path) -> Iterator[str]:
    for file in sorted(folder.rglob("*.md")):
        yield re.sub(r"[`*|>]", "", strip_markup(strip_fenced_blocks(file.read_text("utf-8"))))


def sample_sentences(pages: Sequence[str]) -> list[str]:
    pieces = {piece.strip() for page in pages for piece in re.split(r"(?<=[.?!])\s+|\n+", page)}
    sentences = sorted(
        piece
        for piece in pieces
        if len(piece) in SENTENCE_CHARS
        and sum(map(str.isalpha, piece)) > MIN_LETTER_SHARE * len(piece)
    )
    return random.Random(0).sample(sentences, min(len(sentences), SENTENCES_PER_MANUAL))


def group_words(page_counts: Counter[str]) -> dict[str, list[str]]:
    """Return the words of each stem that gets a vector."""
    tokens = load_model_file("tokenizer.json", Tokenizer.from_file).get_vocab()
    everyday = {word for word, id in tokens.items() if id < MAX_TOKEN_ID}
    groups = defaultdict(list)
    for word in sorted({*page_counts, *everyday}):
        if re.fullmatch("[a-z]{2,}", word) and (word in everyday or page_counts[word] >= MIN_PAGES):
            groups[word_term(word)].append(word)
    return groups


def fit_ridge(bags: Sequence[set[int]], targets: Matrix, prior: Matrix) -> Matrix:
    """Solve for the vectors by conjugate gradients, one dimension at a time."""
    rows = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    columns = np.array([column for bag in bags for column in bag])
    values = np.bincount(rows)[rows] ** -0.5
    diagonal = np.bincount(columns, values**2, len(prior)) + RIDGE

    def forward(weights: Matrix) -> Matrix:
        return np.bincount(rows, values * weights[columns], len(bags))

    def backward(errors: Matrix) -> Matrix:
        return np.bincount(columns, values * errors[rows], len(prior))

    def solve(target: Matrix, weights: Matrix) -> Matrix:
        residual = backward(target - forward(weights))
        direction = residual / diagonal
        for _ in range(ITERATIONS):
            size = residual @ (residual / diagonal)
            change = backward(forward(direction)) + RIDGE * direction
            step = size / (direction @ change)
            weights, residual = weights + step * direction, residual - step * change
            direction = residual / diagonal + residual @ (residual / diagonal) / size * direction
        return weights

    return np.array(list(map(solve, targets.T.copy(), prior.T.copy()))).T


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    page_counts, sentences = Counter[str](), []
    for folder in parser.parse_args().folders:
        pages = list(read_prose(folder))
        sentences += sample_sentences(pages)
        for page in pages:
            page_counts.update(set(re.findall("[a-z]{2,}", page.lower())))
    groups, model = group_words(page_counts), EmbeddingModel()
    # The stems that manuals use come first, since only they are offered as related words.
    pages_of = {stem: sum(page_counts[word] for word in words) for stem, words in groups.items()}
    stems = sorted(groups, key=lambda stem: -pages_of[stem])
    prior = np.array([np.mean(list(map(model.embed, groups[stem])), axis=0) for stem in stems])
    prior -= prior.mean(axis=0)
    prior *= PRIOR_LENGTH / np.linalg.norm(prior, axis=1, keepdims=True)
    targets = np.array(list(map(model.embed, sentences)))
    targets -= targets.mean(axis=0)
    axes = np.linalg.eigh(targets.T @ targets)[1][:, : -DIMENSIONS - 1 : -1]
    row_of = {stem: row for row, stem in enumerate(stems)}
    bags = [{row_of[term] for term in tokenize(s).split() if term in row_of} for s in sentences]
    vectors = fit_ridge(bags, targets @ axes, prior @ axes)
    np.savez(
        BUNDLED_VECTORS,
        stems=np.frombuffer(" ".join(stems).encode(), np.uint8),
        vectors=(vectors * QUANTIZATION_SCALE).round().clip(-127, 127).astype(np.int8, order="C"),
        technical=sum(count >= MIN_PAGES for count in pages_of.values()),
    )
    print(f"{len(stems):,} stems from {len(sentences):,} sentences")


if __name__ == "__main__":
    main()
