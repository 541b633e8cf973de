"""Which words of a page's blocks are in its main text.

The main text is given as prose, not as places in the page, so the two are aligned: the longest
shared runs of words first, each word used once. That tells a heading from its twin in a menu.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from pulpie_cli.html.blocks import HtmlBlock

_SEED = 3  # words that a shared run must have
_MOST_PLACES = 30  # a seed that the page has more often than this places nothing
_USUAL_SHARE = 0.3  # of the main text, in blocks of one style
_STRAY_SHARE = 0.02  # of the main text, which chance may match after its end


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def matched_words(texts: Sequence[str], main_text: str) -> np.ndarray:
    """For each text, how many of its words are in the main text."""
    blocks = [words(text) for text in texts]
    bounds = [0, *accumulate(map(len, blocks))]
    page = [word for block in blocks for word in block]
    wanted = words(main_text)
    owner = np.repeat(np.arange(len(blocks)), np.diff(bounds))
    taken, place_of = np.zeros(len(page), bool), np.full(len(wanted), -1)
    for length, here, there in sorted(
        _shared_runs(page, wanted), key=lambda run: (-run[0], run[1])
    ):
        free = ~taken[here : here + length] & (place_of[there : there + length] < 0)
        # A few words out of a long block are a common phrase, not a quotation.
        if free.sum() >= min(max(_SEED, len(blocks[owner[here + length // 2]]) // 4), 8):
            offsets = np.flatnonzero(free)
            taken[here + offsets] = True
            place_of[there + offsets] = here + offsets
    _place_short_lines(blocks, bounds, main_text, taken, place_of)
    return np.bincount(owner, taken, len(blocks))


def trusted(matched: np.ndarray, styles: np.ndarray, blocks: Sequence[HtmlBlock]) -> np.ndarray:
    """Whether each block's label can be learnt from.

    Many main texts leave out code, or stop partway through a long thread. A model that learnt
    that would do the same to its users.
    """
    is_code = np.array([block.kind == "pre" for block in blocks])
    is_usual = (np.bincount(styles, matched) > _USUAL_SHARE * matched.sum())[styles]
    is_later = matched[::-1].cumsum()[::-1] <= _STRAY_SHARE * matched.sum()
    return (matched > 0) | ~(is_code | (is_usual & is_later))


def _shared_runs(page: list[str], wanted: list[str]) -> list[tuple[int, int, int]]:
    """(length, place in the page, place in the main text) of each run that cannot be longer."""
    places = defaultdict(list)
    for here in range(len(page) - _SEED + 1):
        places[tuple(page[here : here + _SEED])].append(here)
    runs, reached = [], {}
    for there in range(len(wanted) - _SEED + 1):
        for here in places.get(tuple(wanted[there : there + _SEED]), [])[:_MOST_PLACES]:
            if reached.get(here - there, 0) > there:
                continue
            length, most = _SEED, min(len(page) - here, len(wanted) - there)
            while length < most and page[here + length] == wanted[there + length]:
                length += 1
            reached[here - there] = there + length
            runs.append((length, here, there))
    return runs


def _place_short_lines(
    blocks: list[list[str]],
    bounds: list[int],
    main_text: str,
    taken: np.ndarray,
    place_of: np.ndarray,
) -> None:
    """Give each phrase that is still unplaced to the equal block nearest to its neighbours."""
    equal = defaultdict(list)
    for block, start in zip(blocks, bounds, strict=False):
        equal[tuple(block)].append(start)
    placed = np.flatnonzero(place_of >= 0)
    there = 0
    for phrase in map(words, re.split(r"[\n|:]| [-–—] ", main_text)):
        size = len(phrase)
        free = [start for start in equal[tuple(phrase)] if not taken[start : start + size].any()]
        if size and free and len(placed) and (place_of[there : there + size] < 0).all():
            near = place_of[placed[abs(placed - there).argmin()]]
            start = min(free, key=lambda start: abs(start - near))
            taken[start : start + size] = True
        there += size
