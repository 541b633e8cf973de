"""Choose the blocks to keep from an engine's scores, by the same rules for every engine."""

from itertools import accumulate

import numpy as np

from pulpie_cli.extract.arrays import Floats, Mask
from pulpie_cli.extract.boilerplate import is_banner, is_main, is_site_chrome, variant_classes
from pulpie_cli.extract.gaps import fill_gaps, has_code, restore_prose
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Prediction
from pulpie_cli.extract.sections import complete_lists, drop_site_banner, keep_sections
from pulpie_cli.extract.title import find_title_block
from pulpie_cli.html.blocks import HtmlBlock, HtmlBox, HtmlLayout

_PRECISION_THRESHOLD = 0.75
_RECALL_THRESHOLD = 0.1
_MIN_ARTICLE_PROBABILITY = 0.5
# For links and short lines. A doubtful one is mostly a teaser in an article, but an item in a
# listing. Prose keeps the usual threshold, since a lost paragraph does more harm than a teaser.
_ARTICLE_THRESHOLD = 0.7
_MIN_PROSE_CHARS = 80
# Shares of the page's unlinked text. A selection below the first is widened to the second.
_MIN_KEPT_SHARE = 0.04
_WIDENED_SHARE = 0.25
_WIDENED_WARNING = (
    "Little of the page looked like content, so more of it was kept. "
    "Name the content with --select if the result is wrong."
)
_MAX_BANNER_CHARS = 400
_MIN_DUPLICATE_CHARS = 40  # A label or a price may repeat by chance.


def select_blocks(
    layout: HtmlLayout, prediction: Prediction, head: PageHead, options: ExtractOptions
) -> tuple[list[bool], tuple[str, ...]]:
    """Return whether to keep each block, and any warnings."""
    blocks, scores = layout.blocks, prediction.scores
    is_article = prediction.page_types.get("article", 0) >= _MIN_ARTICLE_PROBABILITY
    is_article = is_article and not has_code(blocks)  # A manual may read like an article.
    sizes = np.array([len(block.text) for block in blocks], np.float32)
    unlinked = sizes - np.array([block.link_chars for block in blocks], np.float32)
    scored = ~np.isnan(scores) & (sizes > 0)
    scores = np.where(scored, scores, 0)
    accepted = scored & (scores >= _choose_threshold(scores, sizes, options))
    if is_article and not options.recall:
        is_prose = (unlinked >= _MIN_PROSE_CHARS) & (unlinked >= sizes / 2)
        accepted &= is_prose | (scores >= min(_ARTICLE_THRESHOLD, scores.max()))
    warnings: tuple[str, ...] = ()
    if sizes[accepted].sum() < _MIN_KEPT_SHARE * unlinked.sum():
        accepted, warnings = accepted | _top_scoring(scores, unlinked), (_WIDENED_WARNING,)
    elif not accepted.any():
        return [True] * len(blocks), ()
    kept = accepted.tolist()
    if (title := find_title_block(blocks, kept, head)) is not None:
        kept[title] = True
    if not options.recall:
        _drop_banners(layout, kept)
    if any(kept) and not options.precision:
        restore_prose(layout, kept, scores.tolist() if is_article and not options.recall else None)
        keep_sections(layout, kept)
    fill_gaps(layout, kept, (scored | accepted).tolist())
    complete_lists(layout, kept)
    drop_site_banner(layout, kept, head)
    if options.detail == "structured":
        _keep_all_but_site_chrome(layout, kept)
    if not options.recall:
        _drop_duplicates(layout, kept)
    # A linked h1 above the title is the site's logo.
    for index, block in enumerate(blocks[: title or 0]):
        kept[index] &= not (block.kind == "h1" and block.link_chars)
    return kept, warnings


def _choose_threshold(scores: Floats, sizes: Floats, options: ExtractOptions) -> float:
    """Return the lowest score to keep.

    The default is half of the best expected F1, since a block that scores above that raises it.
    """
    if options.precision:
        return min(_PRECISION_THRESHOLD, float(scores.max())) or 1
    order = np.argsort(-scores)
    expected = (scores * sizes)[order].cumsum()
    balanced = float((expected / (sizes[order].cumsum() + expected[-1] + 1)).max())
    return (min(balanced, _RECALL_THRESHOLD) if options.recall else balanced) or 1


def _top_scoring(scores: Floats, unlinked: Floats) -> Mask:
    """Return the best blocks that hold `_WIDENED_SHARE` of the unlinked text, ties included."""
    order = np.argsort(-scores)
    last = np.searchsorted(unlinked[order].cumsum(), _WIDENED_SHARE * unlinked.sum())
    return (scores >= scores[order[last]]) & (unlinked > 0)  # type: ignore[no-any-return]


def _drop_banners(layout: HtmlLayout, kept: list[bool]) -> None:
    """Drop each small part that is clearly named as an advert or the like, except its code."""
    blocks = layout.blocks
    kept_before = [0, *accumulate(_kept_sizes(layout, kept))]
    max_size = min(_MAX_BANNER_CHARS, kept_before[-1] / 2)
    parts = [(index, index + 1, block.names) for index, block in enumerate(blocks) if kept[index]]
    parts += [(box.start, box.end, box.names) for box in layout.boxes]
    for start, end, names in parts:
        if 0 < kept_before[end] - kept_before[start] < max_size and is_banner(names):
            kept[start:end] = [kept[i] and blocks[i].kind == "pre" for i in range(start, end)]


def _keep_all_but_site_chrome(layout: HtmlLayout, kept: list[bool]) -> None:
    """Keep every card, figure and table too: all but what the site puts around the page."""
    boxes = layout.boxes
    kept_before = [0, *accumulate(kept)]
    in_chrome, in_main = [False] * len(boxes), [False] * len(boxes)
    for index in reversed(range(len(boxes) - 1)):
        box = boxes[index]
        has_kept = kept_before[box.end] > kept_before[box.start]
        is_chrome = not has_kept and is_site_chrome(box.names, in_main[box.parent])
        in_chrome[index] = in_chrome[box.parent] or is_chrome
        in_main[index] = in_main[box.parent] or is_main(box.names)
    for index, block in enumerate(layout.blocks):
        if not (in_chrome[block.parent] or is_site_chrome(block.names, in_main[block.parent])):
            kept[index] = True


def _drop_duplicates(layout: HtmlLayout, kept: list[bool]) -> None:
    """Drop each part that only repeats text, for another screen size or in a carousel."""
    duplicates = _find_duplicates(layout, kept)
    if not duplicates:
        return
    sizes = _kept_sizes(layout, kept)
    kept_before = [0, *accumulate(sizes)]
    duplicate_before = [0, *accumulate(size * (i in duplicates) for i, size in enumerate(sizes))]
    parts = [(box.start, box.end, box.node) for box in layout.boxes]
    parts += [(index, index + 1, layout.blocks[index].nodes[0]) for index in duplicates]
    for start, end, node in parts:
        size = kept_before[end] - kept_before[start]
        is_duplicate = size == duplicate_before[end] - duplicate_before[start]
        # A list with gaps is misleading.
        if is_duplicate and size > _MIN_DUPLICATE_CHARS and node.tag != "li":
            kept[start:end] = [False] * (end - start)


def _find_duplicates(layout: HtmlLayout, kept: list[bool]) -> set[int]:
    """Return the blocks that repeat one in another variant of the page, except code and tables."""
    blocks, boxes = layout.blocks, layout.boxes
    first_by_text: dict[str, int] = {}
    repeats = [
        (first, index)
        for index, block in enumerate(blocks)
        if kept[index] and block.text and block.kind != "pre"
        if (first := first_by_text.setdefault(block.text, index)) != index
    ]
    if not repeats:
        return set()
    variants, in_table = [0] * len(boxes), [False] * len(boxes)
    for index in reversed(range(len(boxes) - 1)):
        box = boxes[index]
        variants[index] = _variant_key(box, variants[box.parent])
        in_table[index] = box.table is not None or in_table[box.parent]

    def variant_of(block: HtmlBlock) -> int:
        return _variant_key(block, variants[block.parent])

    return {
        index
        for first, index in repeats
        if not in_table[blocks[index].parent]
        and variant_of(blocks[first]) != variant_of(blocks[index])
    }


def _variant_key(part: HtmlBlock | HtmlBox, parent_key: int) -> int:
    """Return a key that is equal for parts that are shown on the same screens."""
    classes = variant_classes(part.names)
    return hash((parent_key, classes)) if classes else parent_key


def _kept_sizes(layout: HtmlLayout, kept: list[bool]) -> list[int]:
    return [len(block.text) * keep for block, keep in zip(layout.blocks, kept, strict=True)]
