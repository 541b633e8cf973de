"""Train the static word vectors that search ships with, and replace them.

    python -m training.search.word_vectors LIBRARY

LIBRARY is from `bench/search_library.py --training`. The vectors are distilled from a language
model on a sample of its sentences, and then fine-tuned on model-written queries. Needs the model
extra, and about 25 CPU minutes on a processor with bfloat16 instructions.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from pulpie_cli.search.features import strip_markup
from pulpie_cli.search.terms import tokenize, word_term
from pulpie_cli.search.word_vectors import BUNDLED_VECTORS, QUANTIZATION_SCALE
from pulpie_cli.text.fences import strip_fenced_blocks
from training.search.distillation import distil
from training.search.examples import read_manuals, read_pairs
from training.search.fine_tuning import fine_tune

SENTENCES_PER_MANUAL = 2500
SENTENCE_CHARS = range(25, 160)
MIN_LETTER_SHARE = 0.72
# A word has a vector if this many pages use it, or this many examples. The second brings the
# everyday words that only questions use.
MIN_PAGES = 10
MIN_EXAMPLES = 2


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


def common_words(texts: Iterable[str], min_texts: int) -> set[str]:
    counts = Counter(word for text in texts for word in set(re.findall("[a-z]{2,}", text.lower())))
    return {word for word, count in counts.items() if count >= min_texts}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("library", type=Path)
    library = parser.parse_args().library
    prose = [list(read_prose(folder)) for folder in sorted(library.iterdir())]
    manuals, pairs = read_manuals(library), read_pairs()
    examples = [query for manual in manuals for query, _ in manual.queries]
    examples += [text for pair in pairs for text in (*pair.questions, pair.answer)]
    technical = common_words(chain(*prose), MIN_PAGES)
    # The stems that manuals use come first, since only they are offered as related words.
    words_by_stem = defaultdict(list)
    for word in (*sorted(technical), *sorted(common_words(examples, MIN_EXAMPLES) - technical)):
        words_by_stem[word_term(word)].append(word)
    rows = {stem: row for row, stem in enumerate(words_by_stem)}

    def to_bag(terms: str) -> list[int]:
        return sorted(rows[term] for term in rows.keys() & terms.split())

    sentences = [*chain(*map(sample_sentences, prose)), *examples]
    print(f"{len(rows):,} stems, {len(sentences):,} sentences, of which {len(examples):,} examples")
    bags = [to_bag(tokenize(sentence)) for sentence in sentences]
    vectors = distil(list(words_by_stem.values()), sentences, bags)
    vectors = fine_tune(vectors, to_bag, manuals, pairs)
    np.savez(
        BUNDLED_VECTORS,
        stems=np.frombuffer(" ".join(rows).encode(), np.uint8),
        vectors=(vectors * QUANTIZATION_SCALE).round().clip(-127, 127).astype(np.int8, order="C"),
        technical=len(set(map(word_term, technical))),
    )


if __name__ == "__main__":
    main()
