"""The network, written once for numpy and for training in torch.

Each block starts from its own features. In each round, every box averages the blocks in it and
looks at the first. Every block then looks at its boxes, its neighbours, the heading above it and
the blocks that are marked up like it.
A box's blocks are adjacent, so each of these averages is a difference of two running totals.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pulpie_cli.extract.builtin.inputs import Array, Bags, Inputs

ROUNDS = 2
NEARBY = 6  # blocks on each side
PAGE_TYPES = ("article", "collection", "documentation", "forum", "listing", "product", "service")
# Past this many rows, running totals in single precision would swamp their differences.
_MOST_ROWS_IN_SINGLE = 4000
_ROWS_AT_A_TIME = 256  # A long page's parts, joined, would not fit in the cache.


class Outputs(NamedTuple):
    blocks: Array
    """The logit that each block is content."""
    page_types: list[Array]
    """For each round, the logits of PAGE_TYPES. Replies are content in a forum, not on a blog."""


class BlockNetwork:
    """The few operations that differ in torch are methods, which training overrides."""

    def __init__(self, parameters: Mapping[str, Array]) -> None:
        self.parameters = parameters

    def run(self, page: Inputs) -> Outputs:
        count = len(page.blocks)
        words, names = self.embed("words", page.words), self.embed("names", page.names)
        inner_names, own_names, box_names = (
            names[:count],
            names[count : 2 * count],
            names[2 * count :],
        )
        blocks = self.layer(
            "blocks", [self.standard("blocks", page.blocks), words, inner_names, own_names]
        )
        boxes = self.layer("boxes", [self.standard("boxes", page.boxes), box_names])
        places = self.places(count)
        previous, following = (places - 1).clip(min=0), (places + 1).clip(max=count - 1)
        earlier, later = (places - NEARBY).clip(min=0), (places + 1 + NEARBY).clip(max=count)
        style_starts, style_ends = page.style_bounds[:-1], page.style_bounds[1:]
        mass, style_mass = self.totals(page.weights), self.totals(page.weights[page.by_style])
        page_types = []
        for number in range(ROUNDS):
            weighted = blocks * page.weights
            totals = self.totals(weighted)
            inside = self.means(totals, mass, page.box_starts, page.box_ends)
            page_types.append(self.linear(f"type{number}", self.join([inside[-1:], boxes[-1:]])[0]))
            page_type = self.softmax(page_types[-1])
            around, first = self.take(inside, page.box_parents), self.take(blocks, page.box_starts)
            boxes = boxes + self.layer(f"boxes{number}", [boxes, inside, around, first], page_type)
            ancestors = self.take(self.totals(self.take(boxes, page.by_start)), page.opened)
            ancestors = ancestors - self.take(self.totals(boxes), page.closed)
            style_totals = self.totals(self.take(weighted, page.by_style))
            styles = self.means(style_totals, style_mass, style_starts, style_ends)
            context = [
                blocks,
                self.take(blocks, previous),
                self.take(blocks, following),
                self.means(totals, mass, earlier, places),
                self.means(totals, mass, places + 1, later),
                self.take(styles, page.styles),
                self.take(blocks, page.headings),
                self.take(boxes, page.block_parents),
                ancestors / (ancestors + 4) * 2,  # bounded, however deep the page is
            ]
            blocks = blocks + self.layer(f"blocks{number}", context, page_type)
        return Outputs(self.linear("output", blocks)[:, 0], page_types)

    def standard(self, name: str, features: Array) -> Array:
        return (features - self.parameters[f"{name}.mean"]) * self.parameters[f"{name}.scale"]

    def layer(self, name: str, parts: Sequence[Array], page_type: Array = None) -> Array:
        summed = self.linear_of_parts(name, parts)
        if page_type is not None:
            summed = summed + self.linear(f"{name}.type", page_type)
        return self.activate(summed)

    def linear(self, name: str, values: Array) -> Array:
        return values @ self.parameters[f"{name}.weights"] + self.parameters[f"{name}.bias"]

    def means(self, totals: Array, mass: Array, starts: Array, ends: Array) -> Array:
        sums = self.take(totals, ends) - self.take(totals, starts)
        return sums / (mass[ends] - mass[starts] + 1)

    def linear_of_parts(self, name: str, parts: Sequence[Array]) -> Array:
        starts = range(0, len(parts[0]), _ROWS_AT_A_TIME)
        slabs = ([part[start : start + _ROWS_AT_A_TIME] for part in parts] for start in starts)
        return np.concatenate([self.linear(name, self.join(slab)) for slab in slabs])

    def embed(self, name: str, bags: Bags) -> Array:
        table, sizes = self.parameters[name], np.diff(bags.bounds)
        filled = np.flatnonzero(sizes)
        sums = np.zeros((len(sizes), table.shape[1]), np.float32)
        if len(filled):
            sums[filled] = np.add.reduceat(table.take(bags.rows, axis=0), bags.bounds[filled])
        return sums / np.sqrt(np.maximum(sizes, 1), dtype=np.float32)[:, None]

    def totals(self, values: Array) -> Array:
        """Row i is the sum of the rows before i."""
        precision = np.float32 if len(values) <= _MOST_ROWS_IN_SINGLE else np.float64
        totals = np.zeros((len(values) + 1, values.shape[1]), precision)
        np.cumsum(values, axis=0, dtype=precision, out=totals[1:])
        return totals

    def softmax(self, logits: Array) -> Array:
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()

    def take(self, values: Array, rows: Array) -> Array:
        return values.take(rows, axis=0)

    def join(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def activate(self, values: Array) -> Array:
        return np.maximum(values, 0, out=values)

    def places(self, count: int) -> Array:
        return np.arange(count)
