"""Join several pages into one input for the network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from pulpie_cli.extract.builtin.model import NetworkInputs, TokenBags

# The fields that hold indexes, by the field whose rows they count.
_INDEX_FIELDS = {
    "blocks": (
        *("box_starts", "box_ends", "by_style", "style_starts", "style_ends", "headings"),
        *("previous", "following", "window_starts", "window_ends"),
    ),
    "boxes": ("block_parents", "box_parents", "by_start", "opened", "closed", "roots"),
    "style_starts": ("styles",),
}


class Batch(NamedTuple):
    """Pages end to end, as tensors. Rows of numbers have a second axis, for the models."""

    inputs: NetworkInputs
    block_pages: torch.Tensor
    """The page of each block."""
    box_pages: torch.Tensor


def join_pages(pages: Sequence[NetworkInputs], device: str) -> Batch:
    """Return the batch of these pages."""

    def tensor(parts: Sequence[np.ndarray]) -> torch.Tensor:
        return torch.from_numpy(np.concatenate(parts)).to(device)

    def join_bags(bags: Sequence[TokenBags]) -> TokenBags:
        sizes = tensor([[0], *(np.diff(each.bounds) for each in bags)])
        rows = tensor([each.rows[each.bounds[0] : each.bounds[-1]] for each in bags])
        return TokenBags(rows, sizes.cumsum(0))

    def page_numbers(field: str) -> torch.Tensor:
        return tensor([np.full(len(getattr(page, field)), n) for n, page in enumerate(pages)])

    fields = {
        name: tensor([getattr(page, name) for page in pages])[:, None]
        for name in ("blocks", "boxes", "weights")
    }
    for counted, names in _INDEX_FIELDS.items():
        offsets = np.cumsum([0, *(len(getattr(page, counted)) for page in pages[:-1])])
        for name in names:
            pairs = zip(pages, offsets, strict=True)
            fields[name] = tensor([getattr(page, name) + offset for page, offset in pairs])
    names = [bags for kind in zip(*map(_split_names, pages), strict=True) for bags in kind]
    inputs = NetworkInputs(
        words=join_bags([page.words for page in pages]), names=join_bags(names), **fields
    )
    return Batch(inputs, page_numbers("blocks"), page_numbers("boxes"))


def _split_names(page: NetworkInputs) -> list[TokenBags]:
    """Return the inner names of the blocks, their own names, and the names of the boxes."""
    count, (rows, bounds) = len(page.blocks), page.names
    parts = bounds[: count + 1], bounds[count : 2 * count + 1], bounds[2 * count :]
    return [TokenBags(rows, part) for part in parts]
