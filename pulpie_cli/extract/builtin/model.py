"""The builtin model: two vocabularies and a network, stored in one .npz file.

Each block starts from its own features. In each round, every box averages its blocks and reads its
first one. Every block then reads its boxes, its neighbours, the heading above it and the blocks
with the same markup. A box's blocks are adjacent, so each average is a difference of prefix sums.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from pulpie_cli.extract.arrays import Indices, Keys
from pulpie_cli.extract.builtin.features import PageFeatures, compute_features
from pulpie_cli.extract.builtin.tokens import TokenizedTexts
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.prediction import Prediction
from pulpie_cli.html.blocks import HtmlLayout

Array = Any
"""A numpy array, or in training a torch tensor."""

ROUNDS = 2
PAGE_TYPES = ("article", "collection", "documentation", "forum", "listing", "product", "service")

_WINDOW_BLOCKS = 6  # On each side of a block.
_MAX_WORDS = 32  # Of each block. The rest says little more about its role.
_MAX_NAMES = 40
# With more rows, the rounding error of float32 prefix sums would swamp their differences.
_MAX_FLOAT32_ROWS = 4000
_ROWS_PER_SLICE = 256  # All the rows of a long page would not fit in the CPU cache.


class BuiltinModel:
    """The trained network with its vocabularies."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._words, self._names = arrays["words.keys"], arrays["names.keys"]
        self._network = BlockNetwork(arrays)

    @classmethod
    def load(cls, file: Path) -> Self:
        """Load the arrays that `python -m training` wrote."""
        with np.load(file, allow_pickle=False) as arrays:
            return cls(dict(arrays))

    def predict(self, layout: HtmlLayout, head: PageHead) -> Prediction:
        """Score the blocks, and predict the page type."""
        inputs = build_inputs(compute_features(layout, head), self._words, self._names)
        outputs = self._network.forward(inputs)
        page_types = self._network.softmax(outputs.page_types[-1])[0]
        return Prediction(
            (1 + np.tanh(outputs.blocks / 2)) / 2,  # A sigmoid that cannot overflow.
            dict(zip(PAGE_TYPES, page_types.tolist(), strict=True)),
        )


class TokenBags(NamedTuple):
    """Bags of tokens. Bag i holds the vocabulary entries `rows[bounds[i]:bounds[i + 1]]`."""

    rows: Array
    bounds: Array


class NetworkInputs(NamedTuple):
    """`PageFeatures` with its tokens looked up, and the indexes that the network needs."""

    blocks: Array
    boxes: Array
    words: TokenBags
    names: TokenBags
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
    style_starts: Array
    style_ends: Array
    styles: Array
    headings: Array
    previous: Array
    following: Array
    window_starts: Array
    window_ends: Array
    roots: Array
    """The outermost box of each page. Training joins several pages."""


def build_inputs(features: PageFeatures, words: Keys, names: Keys) -> NetworkInputs:
    """Return the network's inputs. `words` and `names` are the vocabularies, sorted."""
    count = len(features.blocks)
    indexes, style_bounds = np.arange(count), _offsets(np.bincount(features.styles))
    by_start = np.argsort(features.box_starts, kind="stable")
    return NetworkInputs(
        blocks=features.blocks,
        boxes=features.boxes,
        words=_look_up_tokens(features.words, words, _MAX_WORDS),
        names=_look_up_tokens(features.names, names, _MAX_NAMES),
        weights=features.weights[:, None],
        block_parents=features.block_parents,
        box_parents=features.box_parents,
        box_starts=features.box_starts,
        box_ends=features.box_ends,
        by_start=by_start,
        opened=np.searchsorted(features.box_starts[by_start], indexes, side="right"),
        closed=np.searchsorted(features.box_ends, indexes, side="right"),
        by_style=np.argsort(features.styles, kind="stable"),
        style_starts=style_bounds[:-1],
        style_ends=style_bounds[1:],
        styles=features.styles,
        headings=features.headings,
        previous=np.maximum(indexes - 1, 0),
        following=np.minimum(indexes + 1, count - 1),
        window_starts=np.maximum(indexes - _WINDOW_BLOCKS, 0),
        window_ends=np.minimum(indexes + 1 + _WINDOW_BLOCKS, count),
        roots=np.array([len(features.boxes) - 1]),
    )


def _offsets(counts: Indices) -> Indices:
    return np.concatenate([[0], counts.cumsum()])


def _look_up_tokens(tokens: TokenizedTexts, vocabulary: Keys, limit: int) -> TokenBags:
    """Look up the first `limit` tokens of each text, and skip those not in the vocabulary."""
    counts = np.minimum(np.diff(tokens.bounds), limit)
    bounds = _offsets(counts)
    keys = tokens.keys[np.arange(bounds[-1]) + np.repeat(tokens.bounds[:-1] - bounds[:-1], counts)]
    rows = np.searchsorted(vocabulary[:-1], keys)
    known = vocabulary[rows] == keys
    return TokenBags(rows[known], _offsets(known)[bounds])


class NetworkOutputs(NamedTuple):
    """The logits for one page."""

    blocks: Array
    """The logit that each block is content."""
    page_types: list[Array]
    """For each round, the logits of PAGE_TYPES. Replies are content in a forum, not on a blog."""


class BlockNetwork:
    """The network in numpy. Training overrides the few methods that differ in torch."""

    def __init__(self, parameters: Mapping[str, Array]) -> None:
        self.parameters = parameters

    def forward(self, page: NetworkInputs) -> NetworkOutputs:
        """Run the network on one page."""
        count = len(page.blocks)
        words, names = self.embed("words", page.words), self.embed("names", page.names)
        inner_names, own_names = names[:count], names[count : 2 * count]
        box_names = names[2 * count :]
        blocks = self.layer(
            "blocks", [self.standardize("blocks", page.blocks), words, inner_names, own_names]
        )
        boxes = self.layer("boxes", [self.standardize("boxes", page.boxes), box_names])
        indexes = self.arange(count)
        weight_sums, style_weight_sums = (
            self.prefix_sums(page.weights),
            self.prefix_sums(page.weights[page.by_style]),
        )
        page_types = []
        for number in range(ROUNDS):
            weighted = blocks * page.weights
            totals = self.prefix_sums(weighted)
            inside = self.range_means(totals, weight_sums, page.box_starts, page.box_ends)
            roots = self.concat([self.take(inside, page.roots), self.take(boxes, page.roots)])
            page_types.append(self.linear(f"type{number}", roots))
            page_type = self.softmax(page_types[-1])
            parents, first = self.take(inside, page.box_parents), self.take(blocks, page.box_starts)
            boxes = boxes + self.layer(f"boxes{number}", [boxes, inside, parents, first], page_type)
            ancestors = self.take(self.prefix_sums(self.take(boxes, page.by_start)), page.opened)
            ancestors = ancestors - self.take(self.prefix_sums(boxes), page.closed)
            style_totals = self.prefix_sums(self.take(weighted, page.by_style))
            styles = self.range_means(
                style_totals, style_weight_sums, page.style_starts, page.style_ends
            )
            context = [
                blocks,
                self.take(blocks, page.previous),
                self.take(blocks, page.following),
                self.range_means(totals, weight_sums, page.window_starts, indexes),
                self.range_means(totals, weight_sums, indexes + 1, page.window_ends),
                self.take(styles, page.styles),
                self.take(blocks, page.headings),
                self.take(boxes, page.block_parents),
                ancestors / (ancestors + 4) * 2,  # Bounded, however deep the page is.
            ]
            blocks = blocks + self.layer(f"blocks{number}", context, page_type)
        return NetworkOutputs(self.linear("output", blocks)[..., 0], page_types)

    def standardize(self, name: str, features: Array) -> Array:
        return (features - self.parameters[f"{name}.mean"]) * self.parameters[f"{name}.scale"]

    def layer(self, name: str, parts: Sequence[Array], page_type: Array = None) -> Array:
        """Apply a hidden layer to `parts` side by side, with a bias that depends on `page_type`."""
        summed = self.linear_of_parts(name, parts)
        if page_type is not None:
            summed = summed + self.linear(f"{name}.type", page_type)
        return self.activate(summed)

    def linear(self, name: str, values: Array) -> Array:
        return values @ self.parameters[f"{name}.weights"] + self.parameters[f"{name}.bias"]

    def range_means(self, totals: Array, weight_sums: Array, starts: Array, ends: Array) -> Array:
        """Return the weighted mean of each range of rows, from prefix sums."""
        sums = self.take(totals, ends) - self.take(totals, starts)
        return sums / (weight_sums[ends] - weight_sums[starts] + 1)

    def linear_of_parts(self, name: str, parts: Sequence[Array]) -> Array:
        """Apply `linear` to `parts` side by side."""
        starts = range(0, len(parts[0]), _ROWS_PER_SLICE)
        slices = ([part[start : start + _ROWS_PER_SLICE] for part in parts] for start in starts)
        return np.concatenate([self.linear(name, self.concat(rows)) for rows in slices])

    def embed(self, name: str, bags: TokenBags) -> Array:
        """Return the sum of each bag's embeddings, divided by the square root of its size."""
        table, sizes = self.parameters[name], np.diff(bags.bounds)
        filled = np.flatnonzero(sizes)
        sums = np.zeros((len(sizes), table.shape[1]), np.float32)
        if len(filled):
            sums[filled] = np.add.reduceat(table.take(bags.rows, axis=0), bags.bounds[filled])
        return sums / np.sqrt(np.maximum(sizes, 1), dtype=np.float32)[:, None]

    def prefix_sums(self, values: Array) -> Array:
        """Return an array whose row i is the sum of the rows before i."""
        precision = np.float32 if len(values) <= _MAX_FLOAT32_ROWS else np.float64
        totals = np.zeros((len(values) + 1, values.shape[1]), precision)
        totals[1:] = values
        # numpy sums one column at a time. As complex numbers, it sums two in the same time.
        columns = (
            totals if values.shape[1] % 2 else totals.view(np.result_type(precision, np.complex64))
        )
        columns.cumsum(axis=0, out=columns)
        return totals

    def softmax(self, logits: Array) -> Array:
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()

    def take(self, values: Array, rows: Array) -> Array:
        return values.take(rows, axis=0)

    def concat(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def activate(self, values: Array) -> Array:
        return np.maximum(values, 0, out=values)

    def arange(self, count: int) -> Array:
        return np.arange(count)
