"""A page's features as the arrays that the network indexes."""

from typing import Any, NamedTuple

import numpy as np

from pulpie_cli.extract.arrays import Indices, Keys
from pulpie_cli.extract.builtin.features import Features
from pulpie_cli.extract.builtin.tokens import TokenizedTexts

Array = Any
"""A numpy array, or in training a torch tensor."""

_WORDS_READ = 32  # of each block; the rest says little more about its role
_NAMES_READ = 40


class Bags(NamedTuple):
    """Bag i holds the vocabulary entries rows[bounds[i]:bounds[i + 1]]."""

    rows: Array
    bounds: Array


class Inputs(NamedTuple):
    blocks: Array
    boxes: Array
    words: Bags
    names: Bags
    weights: Array
    block_parents: Array
    box_parents: Array
    box_starts: Array
    box_ends: Array
    by_start: Array
    """The boxes in the order that they open. They close in the order that they are listed."""
    opened: Array
    """For each block, how many boxes open at or before it."""
    closed: Array
    """For each block, how many boxes close before it."""
    by_style: Array
    """The blocks, with those of one style together."""
    style_bounds: Array
    styles: Array
    headings: Array


def build_inputs(features: Features, words: Keys, names: Keys) -> Inputs:
    """`words` and `names` are the vocabularies, sorted."""
    places = np.arange(len(features.blocks))
    by_start = np.argsort(features.box_starts, kind="stable")
    return Inputs(
        blocks=features.blocks,
        boxes=features.boxes,
        words=_bags(features.words, words, _WORDS_READ),
        names=_bags(features.names, names, _NAMES_READ),
        weights=features.weights[:, None],
        block_parents=features.block_parents,
        box_parents=features.box_parents,
        box_starts=features.box_starts,
        box_ends=features.box_ends,
        by_start=by_start,
        opened=np.searchsorted(features.box_starts[by_start], places, side="right"),
        closed=np.searchsorted(features.box_ends, places, side="right"),
        by_style=np.argsort(features.styles, kind="stable"),
        style_bounds=_bounds(np.bincount(features.styles)),
        styles=features.styles,
        headings=features.headings,
    )


def _bounds(counts: Indices) -> Indices:
    return np.concatenate([[0], counts.cumsum()])


def _bags(tokens: TokenizedTexts, vocabulary: Keys, most: int) -> Bags:
    counts = np.minimum(np.diff(tokens.bounds), most)
    bounds = _bounds(counts)
    keys = tokens.keys[np.arange(bounds[-1]) + np.repeat(tokens.bounds[:-1] - bounds[:-1], counts)]
    rows = np.searchsorted(vocabulary[:-1], keys)
    known = vocabulary[rows] == keys
    return Bags(rows[known], _bounds(known)[bounds])
