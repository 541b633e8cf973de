"""Read the examples that the word vectors are fine-tuned on. Models wrote all of them.

pairs.tsv has needs that developers often have: two questions about each in everyday words, and a
heading and a sentence in a manual's. queries.tsv has two queries each for passages of real manuals,
none of which the benchmark searches. A phrase identifies the passage in its page.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pulpie_cli.search.features import PassageFeatures, strip_markup
from pulpie_cli.search.index.reader import IndexedPassage, IndexReader, read_indexes


class QuestionPair(NamedTuple):
    """Two wordings of one need, and what a manual would say about it."""

    questions: tuple[str, str]
    answer: str


class LabelledManual(NamedTuple):
    """A manual's passages in order, and queries with the index of the passage that answers each."""

    passages: list[PassageFeatures]
    queries: list[tuple[str, int]]


def read_pairs() -> list[QuestionPair]:
    """Return the pairs, with those of one topic together."""
    return [
        QuestionPair((row["question"], row["other_question"]), f"{row['heading']} {row['text']}")
        for row in _read_table("pairs.tsv")
    ]


def read_manuals(library: Path) -> list[LabelledManual]:
    """Return the manuals that have queries, without any query whose passage is no longer found."""
    rows = defaultdict(list)
    for row in _read_table("queries.tsv"):
        rows[row["manual"]].append(row)
    return [_label_manual((library / name).resolve(), rows[name]) for name in rows]


def _read_table(name: str) -> Iterator[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def _label_manual(folder: Path, rows: Sequence[dict[str, str]]) -> LabelledManual:
    passages = read_indexes([folder], None, lambda *_: None, _load_all_passages)
    pages = defaultdict(list)
    for index, passage in enumerate(passages):
        words = " ".join(re.findall(r"\w+", f"{passage.heading} {strip_markup(passage.text)}"))
        pages[passage.file].append((index, words))
    queries = []
    for row in rows:
        found = [index for index, words in pages[row["page"]] if row["phrase"] in words]
        queries += [(row[key], index) for index in found[:1] for key in ("question", "other_query")]
    return LabelledManual([passage.features for passage in passages], queries)


def _load_all_passages(indexes: Sequence[IndexReader]) -> list[IndexedPassage]:
    (index,) = indexes
    return sorted(index.load_passages(index.passage_ids()), key=lambda passage: passage.location)
