"""The network, written once for numpy and for training in torch.

Each block starts from its own features. In each round, every box averages the blocks in it, and
every block then looks at its boxes, its neighbours and the blocks that are marked up like it.
A box's blocks are adjacent, so each of these averages is a difference of two running totals.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from pulpie_cli.extract.builtin.inputs import Array, Bags, Inputs

ROUNDS = 2
NEARBY = 6  # blocks on each side


class Network:
    """The few operations that differ in torch are methods, which training overrides."""

    def __init__(self, parameters: Mapping[str, Array]) -> None:
        self.parameters = parameters

    def logits(self, page: Inputs) -> Array:
        count = len(page.blocks)
        words, names = self.embed("words", page.words), self.embed("names", page.names)
        blocks = self.layer("blocks", [page.blocks, words, names[:count], names[count : 2 * count]])
        boxes = self.layer("boxes", [page.boxes, names[2 * count :]])
        places = self.places(count)
        previous, following = (places - 1).clip(min=0), (places + 1).clip(max=count - 1)
        earlier, later = (places - NEARBY).clip(min=0), (places + 1 + NEARBY).clip(max=count)
        mass, style_mass = self.totals(page.weights), self.totals(page.weights[page.by_style])
        for number in range(ROUNDS):
            weighted = blocks * page.weights
            totals = self.totals(weighted)
            inside = self.means(totals, mass, page.box_starts, page.box_ends)
            around = self.take(inside, page.box_parents)
            boxes = boxes + self.layer(f"boxes{number}", [boxes, inside, around], inside[-1])
            ancestors = self.take(self.totals(self.take(boxes, page.by_start)), page.opened)
            ancestors = ancestors - self.take(self.totals(boxes), page.closed)
            style_totals = self.totals(self.take(weighted, page.by_style))
            styles = self.means(
                style_totals, style_mass, page.style_bounds[:-1], page.style_bounds[1:]
            )
            context = [
                blocks,
                self.take(blocks, previous),
                self.take(blocks, following),
                self.means(totals, mass, earlier, places),
                self.means(totals, mass, places + 1, later),
                self.take(styles, page.styles),
                self.take(boxes, page.block_parents),
                ancestors / (ancestors + 4) * 2,
            ]
            blocks = blocks + self.layer(f"blocks{number}", context, inside[-1])
        return self.linear("output", blocks)[:, 0]

    def layer(self, name: str, parts: Sequence[Array], page: Array = None) -> Array:
        summed = self.linear(name, self.join(parts))
        if page is not None:
            summed = summed + self.linear(f"{name}.page", page)
        return self.activate(summed)

    def linear(self, name: str, values: Array) -> Array:
        return values @ self.parameters[f"{name}.weights"] + self.parameters[f"{name}.bias"]

    def means(self, totals: Array, mass: Array, starts: Array, ends: Array) -> Array:
        sums = self.take(totals, ends) - self.take(totals, starts)
        return sums / (mass[ends] - mass[starts] + 1)

    def embed(self, name: str, bags: Bags) -> Array:
        table, sizes = self.parameters[name], np.diff(bags.bounds)
        filled = np.flatnonzero(sizes)
        sums = np.zeros((len(sizes), table.shape[1]), np.float32)
        if len(filled):
            sums[filled] = np.add.reduceat(table.take(bags.rows, axis=0), bags.bounds[filled])
        return sums / np.sqrt(np.maximum(sizes, 1), dtype=np.float32)[:, None]

    def totals(self, values: Array) -> Array:
        """Row i is the sum of the rows before i."""
        totals = np.zeros((len(values) + 1, values.shape[1]), np.float32)
        np.cumsum(values, axis=0, out=totals[1:])
        return totals

    def take(self, values: Array, rows: Array) -> Array:
        return values.take(rows, axis=0)

    def join(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, axis=1)

    def activate(self, values: Array) -> Array:
        return np.maximum(values, 0, out=values)

    def places(self, count: int) -> Array:
        return np.arange(count)
