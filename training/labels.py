"""Label a page's blocks by how many of their words are in its main text.

The main text is given as prose, not as positions in the page, so the two are aligned: the longest
shared runs of words first, each word used once. That tells a heading from its copy in a menu.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from pulpie_cli.html.blocks import HtmlBlock

_MIN_RUN_WORDS = 3
_CERTAIN_RUN_WORDS = 8  # A run this long matches however long its block is.
_MAX_RUN_STARTS = 30  # Occurrences of one phrase in the page that are tried.
_MIN_MAIN_STYLE_SHARE = 0.3  # A style is the main one if it has this much of the main text.
_MAX_STRAY_SHARE = 0.02  # This much of the main text may match by chance after its end.


def split_words(text: str) -> list[str]:
    """Return the words of `text`, in lower case."""
    return re.findall(r"\w+", text.lower())


def count_matched_words(texts: Sequence[str], main_text: str) -> np.ndarray:
    """Return how many words of each text are in the main text."""
    blocks = [split_words(text) for text in texts]
    bounds = [0, *accumulate(map(len, blocks))]
    page = [word for block in blocks for word in block]
    main = split_words(main_text)
    owner = np.repeat(np.arange(len(blocks)), np.diff(bounds))
    is_matched, page_position = np.zeros(len(page), bool), np.full(len(main), -1)
    runs = sorted(_find_shared_runs(page, main), key=lambda run: (-run[0], run[1]))
    for length, page_at, main_at in runs:
        in_page, in_main = slice(page_at, page_at + length), slice(main_at, main_at + length)
        free = ~is_matched[in_page] & (page_position[in_main] < 0)
        # A few words out of a long block are a common phrase, not a quotation.
        block_words = len(blocks[owner[page_at + length // 2]])
        if free.sum() >= min(max(_MIN_RUN_WORDS, block_words // 4), _CERTAIN_RUN_WORDS):
            offsets = np.flatnonzero(free)
            is_matched[page_at + offsets] = True
            page_position[main_at + offsets] = page_at + offsets
    _match_short_lines(blocks, bounds, main_text, is_matched, page_position)
    return np.bincount(owner, is_matched, len(blocks))


def find_reliable_labels(
    matched: np.ndarray, styles: np.ndarray, blocks: Sequence[HtmlBlock]
) -> np.ndarray:
    """Return whether each block's label is fit to train on.

    Many main texts leave out code, or stop partway through a long thread. A model that learnt
    that would do the same to its users.
    """
    is_code = np.array([block.kind == "pre" for block in blocks])
    has_main_style = (np.bincount(styles, matched) > _MIN_MAIN_STYLE_SHARE * matched.sum())[styles]
    is_after_end = matched[::-1].cumsum()[::-1] <= _MAX_STRAY_SHARE * matched.sum()
    return (matched > 0) | ~(is_code | (has_main_style & is_after_end))


def _find_shared_runs(page: list[str], main: list[str]) -> list[tuple[int, int, int]]:
    """Return the length, page position and main-text position of each maximal shared run."""
    starts = defaultdict(list)
    for page_at in range(len(page) - _MIN_RUN_WORDS + 1):
        starts[tuple(page[page_at : page_at + _MIN_RUN_WORDS])].append(page_at)
    runs, reached = [], {}
    for main_at in range(len(main) - _MIN_RUN_WORDS + 1):
        phrase = tuple(main[main_at : main_at + _MIN_RUN_WORDS])
        for page_at in starts.get(phrase, [])[:_MAX_RUN_STARTS]:
            if reached.get(page_at - main_at, 0) > main_at:
                continue
            length, max_length = _MIN_RUN_WORDS, min(len(page) - page_at, len(main) - main_at)
            while length < max_length and page[page_at + length] == main[main_at + length]:
                length += 1
            reached[page_at - main_at] = main_at + length
            runs.append((length, page_at, main_at))
    return runs


def _match_short_lines(
    blocks: list[list[str]],
    bounds: list[int],
    main_text: str,
    is_matched: np.ndarray,
    page_position: np.ndarray,
) -> None:
    """Match each remaining phrase to the identical block that is nearest to its neighbours."""
    starts_by_words = defaultdict(list)
    for block, start in zip(blocks, bounds, strict=False):
        starts_by_words[tuple(block)].append(start)
    matched = np.flatnonzero(page_position >= 0)
    main_at = 0
    for phrase in map(split_words, re.split(r"[\n|:]| [-–—] ", main_text)):
        size = len(phrase)
        free = [
            start
            for start in starts_by_words[tuple(phrase)]
            if not is_matched[start : start + size].any()
        ]
        if size and free and len(matched) and (page_position[main_at : main_at + size] < 0).all():
            neighbour = page_position[matched[abs(matched - main_at).argmin()]]
            start = min(free, key=lambda start: abs(start - neighbour))
            is_matched[start : start + size] = True
        main_at += size


def match_snippets(
    texts: Sequence[str], wanted: Sequence[str], unwanted: Sequence[str]
) -> np.ndarray:
    """Return 1 for each text that holds a wanted snippet, 0 for an unwanted one, and else NaN."""
    # White space is ignored, since the text of a block has a space at each inline tag.
    squeezed = ["".join(text.split()) for text in texts]
    page, ends = "".join(squeezed), np.cumsum([len(text) for text in squeezed])
    labels = np.full(len(texts), np.nan, np.float32)
    for label, snippets in ((0, unwanted), (1, wanted)):
        for snippet in filter(None, ("".join(each.split()) for each in snippets)):
            spans = [
                np.searchsorted(ends, [match.start(), match.end() - 1], side="right")
                for match in re.finditer(re.escape(snippet), page)
            ]
            # Of a wanted snippet's copies, all but one may be in a menu or a teaser.
            for first, last in spans if label == 0 or len(spans) == 1 else ():
                labels[first : last + 1] = label
    return labels


def spread_labels(labels: np.ndarray, styles: np.ndarray) -> np.ndarray:
    """Return the labels from `match_snippets`, extended to the blocks that they imply.

    Those are the blocks between two wanted ones of their style, and the blocks outside the wanted
    ones whose style is only ever unwanted.
    """
    spread, indexes = labels.copy(), np.arange(len(labels))
    wanted = np.flatnonzero(labels == 1)
    if len(wanted):
        is_inside = (wanted[0] <= indexes) & (indexes <= wanted[-1])
        is_wanted, is_unwanted = (np.isin(styles, styles[labels == label]) for label in (1, 0))
        spread[np.isnan(labels) & is_inside & is_wanted & ~is_unwanted] = 1
        spread[np.isnan(labels) & ~is_inside & is_unwanted & ~is_wanted] = 0
    return spread
