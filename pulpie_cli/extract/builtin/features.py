"""What the network is told about a page. It sees no host, and no word that few sites use."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pulpie_cli.extract.arrays import Floats, Indices, Keys
from pulpie_cli.extract.builtin.signs import page_type_hints
from pulpie_cli.extract.builtin.tokens import TokenizedTexts, tokenize_names, tokenize_words
from pulpie_cli.extract.head import PageHead
from pulpie_cli.html.blocks import HtmlLayout

Numbers = NDArray[Any]

_KINDS = {"": 0, "h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 4, "h6": 4, "pre": 5}
_CHARACTER_CLASSES = (
    b"0123456789",
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    b".!?",
    b",;",
    b"|/@#*_=<>{}[]",
    b"$%",
)
_ENDINGS = (
    (".", "!", "。", "！", "।", '."', ".”", ".)"),
    ("?", "？"),
    (":", "："),
    ("...", "…", "…]", "...]"),
)
_PROSE_BYTES = 80  # about one full sentence
_TOPIC_KEY = 1 << 32  # a key this large has five letters or more, so it is rarely a function word
_SLOT_BITS = 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _class_of_byte() -> Indices:
    table = np.zeros(256, np.intp)
    for number, members in enumerate(_CHARACTER_CLASSES, 1):
        table[list(members)] = number
    return table


def _ending_numbers() -> dict[str, int]:
    return {ending: number for number, group in enumerate(_ENDINGS, 1) for ending in group}


_CLASS_OF_BYTE = _class_of_byte()
_ENDING_NUMBERS = _ending_numbers()


@dataclass(frozen=True, slots=True)
class Features:
    blocks: Floats
    boxes: Floats
    words: TokenizedTexts
    """A text for each block."""
    names: TokenizedTexts
    """A text for each block's inner names, then for each block's own, then for each box's."""
    weights: Floats
    """How much each block counts in an average."""
    styles: Indices
    """The same number for blocks that are marked up alike."""
    headings: Indices
    """For each block, the last heading at or before it; else the first block."""
    block_parents: Indices
    box_parents: Indices
    box_starts: Indices
    box_ends: Indices


def compute_features(layout: HtmlLayout, head: PageHead) -> Features:
    blocks, boxes = layout.blocks, layout.boxes
    texts = [block.text for block in blocks]
    words = tokenize_words(texts)
    names = tokenize_names(
        [block.inner_names for block in blocks]
        + [b.names for b in blocks]
        + [b.names for b in boxes[:-1]]
        + [page_type_hints(head) + boxes[-1].names]
    )
    page = _Page(layout, words, names)
    in_head = _overlaps(words, head)
    kinds = np.array([_KINDS[block.kind] for block in blocks])
    is_heading = (kinds != _KINDS[""]) & (kinds != _KINDS["pre"])
    # The heading that most resembles the page's title, else the block that does.
    likeness = in_head[0] * in_head[1] + (kinds == 1) * 0.6 + (kinds == 2) * 0.1 - page.linked * 0.2
    title = int(likeness.argmax())
    columns = [
        *_one_hot(kinds, max(_KINDS.values())),
        *in_head,
        *_text_columns(texts, words, page),
        *page.block_columns(title),
    ]
    return Features(
        blocks=np.array(columns, np.float32).T,
        boxes=np.array(page.box_columns(title, in_head[3::2]), np.float32).T,
        words=words,
        names=names,
        weights=np.sqrt(page.sizes + 4, dtype=np.float32),
        styles=page.styles,
        headings=np.maximum.accumulate(np.arange(len(blocks)) * is_heading),
        block_parents=page.block_parents,
        box_parents=page.box_parents,
        box_starts=page.starts,
        box_ends=page.ends,
    )


def _one_hot(numbers: Indices, most: int) -> Numbers:
    return np.equal.outer(np.arange(1, most + 1), numbers)


def _sums(values: Numbers, starts: Indices, ends: Indices) -> Numbers:
    before = np.concatenate([np.zeros(1, values.dtype), values]).cumsum()
    return before[ends] - before[starts]  # type: ignore[no-any-return]


def _per_text(values: Numbers, tokens: TokenizedTexts) -> Numbers:
    return _sums(values, tokens.bounds[:-1], tokens.bounds[1:])


def _slots(keys: Keys) -> Indices:
    return ((keys * _MIXER) >> np.uint64(64 - _SLOT_BITS)).astype(np.intp)


def _overlaps(words: TokenizedTexts, head: PageHead) -> list[Numbers]:
    """For the title, description and summary: the share of a block in it, and of it in a block.

    The longer two are compared by pairs of words.
    """
    said = tokenize_words([head.social_title or head.title, head.description, head.json_ld_text])
    counts = np.diff(words.bounds)
    singles, pairs = (words.keys, said.keys), (_paired(words.keys), _paired(said.keys))
    columns = []
    for index, (ours, theirs) in enumerate([singles, pairs, pairs]):
        theirs = theirs[said.bounds[index] : said.bounds[index + 1]]
        present = np.zeros(1 << _SLOT_BITS, bool)
        present[_slots(theirs)] = True
        shared = _per_text(present[_slots(ours)], words)
        columns += [shared / np.maximum(counts, 1), np.minimum(shared / max(len(theirs), 1), 1)]
    return columns


def _paired(keys: Keys) -> Keys:
    return keys * _MIXER + np.roll(keys, 1)


def _text_columns(texts: list[str], words: TokenizedTexts, page: "_Page") -> list[Numbers]:
    count, kinds = len(texts), len(_CHARACTER_CLASSES) + 1
    owners = np.repeat(np.arange(count) * kinds, page.sizes + 1)
    classes = owners + _CLASS_OF_BYTE.take(words.data[: len(owners)])
    tallies = np.bincount(classes, minlength=count * kinds).reshape(count, kinds).T[1:]
    ending = _ENDING_NUMBERS.get
    endings = [ending(text[-3:]) or ending(text[-2:]) or ending(text[-1:], 0) for text in texts]
    word_counts = np.diff(words.bounds)
    capitals = _per_text(words.data[words.starts] - ord("A") < 26, words)
    # How often the page's unlinked prose uses this block's longer words.
    slots, is_topic = _slots(words.keys), words.keys > _TOPIC_KEY
    uses = np.bincount(slots, np.repeat(page.prose > 0, word_counts))
    echo = _per_text(np.log(np.maximum(uses, 1))[slots] * is_topic, words)
    _, first, same, copies = np.unique(
        _per_text(words.keys * _MIXER >> np.uint64(7), words) + page.sizes.astype(np.uint64),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    return [
        *np.sqrt(tallies / (page.sizes + 1)),
        np.log1p(tallies[2]),
        *_one_hot(np.array(endings), len(_ENDINGS)),
        capitals / np.maximum(word_counts, 1),
        echo / (_per_text(is_topic, words) + 1),
        np.log(copies[same]),
        first[same] < np.arange(count),
    ]


class _Page:
    """Sizes and places of blocks and boxes. Sizes are in bytes, which suits every script."""

    def __init__(self, layout: HtmlLayout, words: TokenizedTexts, names: TokenizedTexts) -> None:
        blocks, boxes = layout.blocks, layout.boxes
        self.count = count = len(blocks)
        self.sizes = np.diff(words.gaps) - 1
        self.linked = np.array([block.link_chars / (len(block.text) or 1) for block in blocks])
        self.plain = self.sizes * (1 - self.linked)
        self.prose = self.plain * (self.plain >= _PROSE_BYTES)
        self.block_parents = np.array([block.parent for block in blocks])
        self.box_parents = np.array([box.parent for box in boxes]) % len(boxes)
        self.box_parents[-1] = len(boxes) - 1
        self.starts = np.array([box.start for box in boxes])
        self.ends = np.array([box.end for box in boxes])
        depths = [0] * len(boxes)
        for index in reversed(range(len(boxes) - 1)):
            depths[index] = depths[boxes[index].parent] + 1
        self.depths = np.array(depths)
        marks = _per_text(names.keys * _MIXER >> np.uint64(7), names)
        box_marks = marks[2 * count :] + self.depths.astype(np.uint64)
        self.box_styles = np.unique(box_marks, return_inverse=True)[1]
        block_marks = marks[count : 2 * count] + box_marks[self.block_parents] * np.uint64(3)
        self.styles = np.unique(block_marks, return_inverse=True)[1]

    def block_columns(self, title: int) -> list[Numbers]:
        places = np.arange(self.count)
        size_before, prose_before = self.sizes.cumsum(), self.prose.cumsum()
        return [
            np.log1p(self.sizes) / 2,
            np.minimum(self.sizes / 300, 2),
            self.sizes == 0,
            self.prose > 0,
            self.linked,
            self.linked > 0,
            self.linked > 0.9,
            places / self.count,
            size_before / (size_before[-1] + 1),
            prose_before / (prose_before[-1] + 1),
            np.sqrt(self.plain / (self.plain.sum() + 1)),
            places == title,
            places > title,
            np.log1p(abs(places - title)) / 3,
            np.log1p(abs(prose_before - prose_before[title])) / 5,
            np.log1p(self.depths[self.block_parents]),
            np.log(np.bincount(self.styles))[self.styles] / 2,
            np.sqrt(np.bincount(self.styles, self.plain) / (self.plain.sum() + 1))[self.styles],
        ]

    def box_columns(self, title: int, summarised: list[Numbers]) -> list[Numbers]:
        starts, ends, parents = self.starts, self.ends, self.box_parents
        size, plain, prose = (
            _sums(values, starts, ends) for values in (self.sizes, self.plain, self.prose)
        )
        boxes = len(starts)
        own_blocks = np.bincount(self.block_parents, minlength=boxes)
        own_prose = np.bincount(self.block_parents, self.prose, boxes)
        return [
            *(_sums(shares, starts, ends) / (shares.sum() + 0.3) for shares in summarised),
            np.log(ends - starts) / 3,
            np.log1p(size) / 5,
            np.log1p(size / (ends - starts)) / 2,
            plain / (size + 1),
            prose / (size + 1),
            size / (size[-1] + 1),
            plain / (plain[-1] + 1),
            prose / (prose[-1] + 1),
            np.sqrt(prose / (prose[-1] + 1)),
            own_prose / (prose[-1] + 1),
            own_prose / (own_prose.max() + 1),
            size / (size[parents] + 1),
            prose / (prose[parents] + 1),
            starts / self.count,
            ends / self.count,
            starts == starts[parents],
            ends == ends[parents],
            (starts <= title) & (title < ends),
            starts > title,
            np.log1p(abs(starts - title)) / 3,
            np.log1p(self.depths),
            np.log1p(own_blocks) / 2,
            np.log1p(np.bincount(parents, minlength=boxes)) / 2,
            np.log(np.bincount(self.box_styles))[self.box_styles] / 2,
            (np.bincount(self.box_styles, plain) / (plain[-1] + 1))[self.box_styles],
        ]
