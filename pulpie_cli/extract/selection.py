"""From an engine's scores to the blocks that are kept, by the same rules for every engine."""

import numpy as np

from pulpie_cli.extract.arrays import Floats, Mask
from pulpie_cli.extract.copies import drop_copies
from pulpie_cli.extract.flow import drop_interruptions, keep_all_but_frame, restore_flow
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.mend import mend
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.title import find_title_block
from pulpie_cli.html.blocks import HtmlLayout

_PRECISION_THRESHOLD = 0.75
_RECALL_THRESHOLD = 0.1
_SLIVER_SHARE = 0.04  # of the page's unlinked text
_WIDENED_SHARE = 0.25
_SLIVER_WARNING = (
    "Little of the page looked like content, so more of it was kept. "
    "Name the content with --select if the result is wrong."
)


def select_blocks(
    layout: HtmlLayout, scores: Floats, head: PageHead, options: ExtractOptions
) -> tuple[list[bool], tuple[str, ...]]:
    """Whether to keep each block, and any warnings."""
    blocks = layout.blocks
    sizes = np.array([len(block.text) for block in blocks], np.float32)
    unlinked = sizes - np.array([block.link_chars for block in blocks], np.float32)
    judged = ~np.isnan(scores) & (sizes > 0)
    scores = np.where(judged, scores, 0)
    kept = judged & (scores >= _threshold(scores, sizes, options))
    warnings: tuple[str, ...] = ()
    if sizes[kept].sum() < _SLIVER_SHARE * unlinked.sum():
        kept, warnings = kept | _likeliest(scores, unlinked), (_SLIVER_WARNING,)
    elif not kept.any():
        return [True] * len(blocks), ()
    chosen = kept.tolist()
    if (title := find_title_block(blocks, chosen, head)) is not None:
        chosen[title] = True
    if not options.recall:
        drop_interruptions(layout, chosen)
    if any(chosen) and not options.precision:
        restore_flow(layout, chosen)
    mend(layout, chosen, (judged | kept).tolist())
    if options.detail == "structured":
        keep_all_but_frame(layout, chosen)
    if not options.recall:
        drop_copies(layout, chosen)
    # A linked h1 above the title is the site's logo.
    for index, block in enumerate(blocks[: title or 0]):
        chosen[index] &= not (block.kind == "h1" and block.link_chars)
    return chosen, warnings


def _threshold(scores: Floats, sizes: Floats, options: ExtractOptions) -> float:
    """Half the best F1 that the scores promise: a block above that raises the expected F1."""
    order = np.argsort(-scores)
    right = (scores * sizes)[order].cumsum()
    balanced = float((right / (sizes[order].cumsum() + right[-1] + 1)).max())
    if options.precision:
        return min(_PRECISION_THRESHOLD, float(scores.max())) or 1
    return (min(balanced, _RECALL_THRESHOLD) if options.recall else balanced) or 1


def _likeliest(scores: Floats, unlinked: Floats) -> Mask:
    """The best-scored blocks of unlinked text that make up a fair share of it, ties included."""
    order = np.argsort(-scores)
    enough = np.searchsorted(unlinked[order].cumsum(), _WIDENED_SHARE * unlinked.sum())
    return (scores >= scores[order[enough]]) & (unlinked > 0)  # type: ignore[no-any-return]
