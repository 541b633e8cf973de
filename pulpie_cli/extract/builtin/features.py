"""Compute the network's features for a page.

They include no host name, and no word that few sites use. Any change needs the model retrained.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pulpie_cli.extract.arrays import Floats, Indices, Keys
from pulpie_cli.extract.builtin.tokens import TokenizedTexts, tokenize_names, tokenize_words
from pulpie_cli.extract.head import PageHead
from pulpie_cli.html.blocks import HtmlLayout

Numbers = NDArray[Any]

_KIND_CODES = {"": 0, "h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 4, "h6": 4, "pre": 5}
_CHARACTER_CLASSES = (
    b"0123456789",
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    b".!?",
    b",;",
    b"|/@#*_=<>{}[]",
    b"$%",
    bytes(range(0xC0, 0x100)),  # The first byte of any other character than ASCII.
)
_ENDINGS = (
    (".", "!", "。", "！", "।", '."', ".”", ".)"),
    ("?", "？"),
    (":", "："),
    ("...", "…", "…]", "...]"),
)
_MIN_PROSE_SIZE = 80  # About one full sentence.
_MIN_TEASER_SIZE = 25  # A linked block this long is a headline, and not a menu's entry.
_MIN_TOPIC_KEY = 1 << 32  # Five letters or more, and so rarely a function word.
_FIRST_WIDE_BYTE, _LAST_WIDE_BYTE = 0xE3, 0xED  # In UTF-8, these begin U+3000 to U+D7FF.
_HASH_BITS = 16
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_CLASS_CODES = {byte: code for code, group in enumerate(_CHARACTER_CLASSES, 1) for byte in group}
_CLASS_OF_BYTE = np.array([_CLASS_CODES.get(byte, 0) for byte in range(256)], np.intp)
_ENDING_CODES = {ending: code for code, group in enumerate(_ENDINGS, 1) for ending in group}
_LAST_CHARACTERS = frozenset(ending[-1] for ending in _ENDING_CODES)

_URL_PATH = re.compile(r"(?:(?:https?:)?//[^/?#]*)?([^?#]*)")
_WORD = re.compile("[a-z]+")
_MAX_FOLDERS = 2
_MAX_FOLDER_CHARS = 15  # A longer part of a path is a title.
_DEPTH_NAMES = ("root", "one", "two", "three", "more")
_MIN_SLUG_HYPHENS = 4
_TYPE_META_PREFIXES = ("article:pub", "product:price", "og:price", "author")


@dataclass(frozen=True, slots=True)
class PageFeatures:
    """The features of a page, before its tokens are looked up in a vocabulary."""

    blocks: Floats
    """A row of numbers for each block."""
    boxes: Floats
    """A row of numbers for each box."""
    words: TokenizedTexts
    """The words of each block."""
    names: TokenizedTexts
    """The inner names of each block, then the names of each block, then those of each box."""
    weights: Floats
    """How much each block counts in an average."""
    styles: Indices
    """For each block, a number that is equal for blocks with the same markup."""
    headings: Indices
    """For each block, the last heading at or before it, or else the first block."""
    block_parents: Indices
    box_parents: Indices
    box_starts: Indices
    box_ends: Indices


def compute_features(layout: HtmlLayout, head: PageHead) -> PageFeatures:
    """Return the features of a page that has at least one block."""
    blocks, boxes = layout.blocks, layout.boxes
    texts = [block.text for block in blocks]
    words = tokenize_words(texts)
    names = tokenize_names(
        [block.inner_names for block in blocks]
        + [b.names for b in blocks]
        + [b.names for b in boxes[:-1]]
        + [page_type_hints(head) + boxes[-1].names]
    )
    page = _PageGeometry(layout, words, names)
    overlaps = _overlap_columns(words, head)
    kinds = np.array([_KIND_CODES[block.kind] for block in blocks])
    is_heading = (kinds != _KIND_CODES[""]) & (kinds != _KIND_CODES["pre"])
    # The heading that most resembles the page's title, or else the block that does.
    title_scores = (
        overlaps[0] * overlaps[1] + (kinds == 1) * 0.6 + (kinds == 2) * 0.1 - page.linked * 0.2
    )
    title = int(title_scores.argmax())
    topics = _topic_scores(words, page)
    columns = [
        *_one_hot(kinds, max(_KIND_CODES.values())),
        *overlaps,
        *_text_columns(texts, words, page),
        topics,
        *page.block_columns(title),
        *page.body_columns(title),
    ]
    box_columns = [
        *page.box_columns(title, overlaps[3::2]),
        *page.teaser_columns(is_heading, topics),
    ]
    return PageFeatures(
        blocks=np.array(columns, np.float32).T,
        boxes=np.array(box_columns, np.float32).T,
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


def page_type_hints(head: PageHead) -> str:
    """Return hints of the page's type from its head, as names that the network can look up.

    The URL that it was fetched from is not used, so that a saved copy gives the same result.
    """
    hints = [
        *head.declared_types,
        *_url_hints(head.canonical or "".join(head.meta("og:url")[:1])),
    ]
    hints += (
        "m" + name.partition(":")[0] for name in head.metas if name.startswith(_TYPE_META_PREFIXES)
    )
    # The y keeps these apart from class names.
    return " y".join(["", *hints]).lower()


def _url_hints(url: str) -> list[str]:
    """Return names for a URL's first folders, such as `blog`, its depth, and a slug at its end."""
    path = _URL_PATH.match(url.lower())
    if not (url and path):
        return ["nowhere"]
    parts = [part for part in path[1].split("/") if part]
    folders = (
        _WORD.search(part) for part in parts[:_MAX_FOLDERS] if len(part) <= _MAX_FOLDER_CHARS
    )
    hints = ["p" + folder[0] for folder in folders if folder]
    hints.append("d" + _DEPTH_NAMES[min(len(parts), len(_DEPTH_NAMES) - 1)])
    if parts and parts[-1].count("-") >= _MIN_SLUG_HYPHENS:
        hints.append("slug")
    return hints


def _one_hot(numbers: Indices, classes: int) -> Numbers:
    return np.equal.outer(np.arange(1, classes + 1), numbers)


def _range_sums(values: Numbers, starts: Indices, ends: Indices) -> Numbers:
    before = np.concatenate([np.zeros(1, values.dtype), values]).cumsum()
    return before[ends] - before[starts]  # type: ignore[no-any-return]


def _sum_per_text(values: Numbers, tokens: TokenizedTexts) -> Numbers:
    return _range_sums(values, tokens.bounds[:-1], tokens.bounds[1:])


def _hash_buckets(keys: Keys) -> Indices:
    return ((keys * _HASH_MULTIPLIER) >> np.uint64(64 - _HASH_BITS)).astype(np.intp)


def _overlap_columns(words: TokenizedTexts, head: PageHead) -> list[Numbers]:
    """Return how much each block overlaps the title, the description and the JSON-LD text.

    Each gives two columns: the share of the block that is in it, and the share of it that is in
    the block. The title is compared by words, and the other two by bigrams.
    """
    declared = tokenize_words(
        [head.social_title or head.title, head.description, head.json_ld_text]
    )
    counts = np.diff(words.bounds)
    unigrams = words.keys, declared.keys
    bigrams = _bigram_keys(words.keys), _bigram_keys(declared.keys)
    columns = []
    for index, (block_keys, head_keys) in enumerate([unigrams, bigrams, bigrams]):
        head_keys = head_keys[declared.bounds[index] : declared.bounds[index + 1]]
        present = np.zeros(1 << _HASH_BITS, bool)
        present[_hash_buckets(head_keys)] = True
        shared = _sum_per_text(present[_hash_buckets(block_keys)], words)
        columns += [shared / np.maximum(counts, 1), np.minimum(shared / max(len(head_keys), 1), 1)]
    return columns


def _bigram_keys(keys: Keys) -> Keys:
    return keys * _HASH_MULTIPLIER + np.roll(keys, 1)


def _text_columns(texts: list[str], words: TokenizedTexts, page: "_PageGeometry") -> list[Numbers]:
    """Return the columns for each block's characters, punctuation and repetition."""
    count, kinds = len(texts), len(_CHARACTER_CLASSES) + 1
    owners = np.repeat(np.arange(count) * kinds, page.byte_sizes + 1)
    classes = owners + _CLASS_OF_BYTE.take(words.data[: len(owners)])
    class_counts = np.bincount(classes, minlength=count * kinds).reshape(count, kinds).T[1:]
    ending = _ENDING_CODES.get
    endings = [
        text[-1:] in _LAST_CHARACTERS
        and (ending(text[-3:]) or ending(text[-2:]) or ending(text[-1], 0))
        for text in texts
    ]
    word_counts = np.diff(words.bounds)
    capitals = _sum_per_text(words.data[words.starts] - ord("A") < 26, words)
    _, first, same, copies = np.unique(
        _sum_per_text(words.keys * _HASH_MULTIPLIER >> np.uint64(7), words)
        + page.byte_sizes.astype(np.uint64),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    return [
        *np.sqrt(class_counts / (page.sizes + 1)),
        np.log1p(class_counts[2]),
        *_one_hot(np.array(endings), len(_ENDINGS)),
        capitals / np.maximum(word_counts, 1),
        np.log(copies[same]),
        first[same] < np.arange(count),
    ]


def _topic_scores(words: TokenizedTexts, page: "_PageGeometry") -> Numbers:
    """Return how often the page's unlinked prose uses each block's longer words."""
    buckets, is_topic = _hash_buckets(words.keys), words.keys > _MIN_TOPIC_KEY
    uses = np.bincount(buckets, np.repeat(page.prose > 0, np.diff(words.bounds)))
    scores = _sum_per_text(np.log(np.maximum(uses[buckets], 1)) * is_topic, words)
    return scores / (_sum_per_text(is_topic, words) + 1)  # type: ignore[no-any-return]


def _text_sizes(texts: list[str], words: TokenizedTexts) -> Numbers:
    """Return each text's length, in a unit that is about equal for a text and its translation.

    A letter of any alphabet counts 1, and a Chinese, Japanese or Korean character counts 3.
    """
    wide = np.flatnonzero(words.data - _FIRST_WIDE_BYTE <= _LAST_WIDE_BYTE - _FIRST_WIDE_BYTE)
    wide_counts: Indices = np.diff(np.searchsorted(wide, words.separators))
    return np.array(list(map(len, texts)), np.intp) + 2 * wide_counts


class _PageGeometry:
    """The sizes and positions of blocks and boxes."""

    def __init__(self, layout: HtmlLayout, words: TokenizedTexts, names: TokenizedTexts) -> None:
        blocks, boxes = layout.blocks, layout.boxes
        self.count = count = len(blocks)
        self.byte_sizes = np.diff(words.separators) - 1
        self.sizes = _text_sizes([block.text for block in blocks], words)
        self.linked = np.array([block.link_chars / (len(block.text) or 1) for block in blocks])
        self.unlinked = self.sizes * (1 - self.linked)
        self.prose = self.unlinked * (self.unlinked >= _MIN_PROSE_SIZE)
        self.block_parents = np.array([block.parent for block in blocks])
        self.box_parents = np.array([box.parent for box in boxes]) % len(boxes)
        self.box_parents[-1] = len(boxes) - 1
        self.starts = np.array([box.start for box in boxes])
        self.ends = np.array([box.end for box in boxes])
        depths = [0] * len(boxes)
        for index in reversed(range(len(boxes) - 1)):
            depths[index] = depths[boxes[index].parent] + 1
        self.depths = np.array(depths)
        name_hashes = _sum_per_text(names.keys * _HASH_MULTIPLIER >> np.uint64(7), names)
        box_hashes = name_hashes[2 * count :] + self.depths.astype(np.uint64)
        self.box_styles = np.unique(box_hashes, return_inverse=True)[1]
        parent_hashes = box_hashes[self.block_parents]
        block_hashes = name_hashes[count : 2 * count] + parent_hashes * np.uint64(3)
        self.styles = np.unique(block_hashes, return_inverse=True)[1]
        self.own_prose = np.bincount(self.block_parents, self.prose, len(boxes))
        # The likely body of the text: the box with the most prose directly in it.
        self.body = int(self.own_prose.argmax())

    def block_columns(self, title: int) -> list[Numbers]:
        """Return the columns for each block. `title` is the index of the likely title."""
        indexes = np.arange(self.count)
        size_before, prose_before = self.sizes.cumsum(), self.prose.cumsum()
        style_shares = np.bincount(self.styles, self.unlinked) / (self.unlinked.sum() + 1)
        return [
            np.log1p(self.sizes) / 2,
            np.minimum(self.sizes / 300, 2),
            self.sizes == 0,
            self.prose > 0,
            self.linked,
            self.linked > 0,
            self.linked > 0.9,
            indexes / self.count,
            size_before / (size_before[-1] + 1),
            prose_before / (prose_before[-1] + 1),
            np.sqrt(self.unlinked / (self.unlinked.sum() + 1)),
            indexes == title,
            indexes > title,
            np.log1p(abs(indexes - title)) / 3,
            np.log1p(abs(prose_before - prose_before[title])) / 5,
            np.log1p(self.depths[self.block_parents]),
            np.log(np.bincount(self.styles))[self.styles] / 2,
            np.sqrt(style_shares)[self.styles],
        ]

    def body_columns(self, title: int) -> list[Numbers]:
        """Return the columns that place each block in relation to the likely body of the text."""
        indexes = np.arange(self.count)
        start, end = self.starts[self.body], self.ends[self.body]
        style_prose = np.bincount(self.styles, self.prose)
        has_main_style = self.styles == style_prose.argmax()
        main_before = (self.prose * has_main_style).cumsum()
        first, last = np.flatnonzero(has_main_style)[[0, -1]]
        links_before = (self.linked > 0.9).cumsum()
        return [
            (start <= indexes) & (indexes < end),
            indexes >= end,
            style_prose[self.styles] / (style_prose.max() + 1),
            main_before / (main_before[-1] + 1),
            np.log1p(np.maximum(indexes - last, 0)) / 3,
            np.log1p(np.maximum(first - indexes, 0)) / 3,
            np.log1p(abs(links_before - links_before[title])) / 3,
            (np.bincount(self.styles, self.linked) / np.bincount(self.styles))[self.styles],
            self._levels_apart(title, title + 1),
            self._levels_apart(start, end),
        ]

    def _levels_apart(self, start: int, end: int) -> Numbers:
        """Return, for each block, the log of how many boxes hold `blocks[start:end]` but not it."""
        around = (self.starts <= start) & (end <= self.ends)
        indexes = np.arange(self.count)
        closed = np.searchsorted(self.ends[around], indexes, side="right")
        unopened = np.searchsorted(-self.starts[around], -indexes)
        return np.log1p(closed + unopened)  # type: ignore[no-any-return]

    def teaser_columns(self, is_heading: Numbers, topics: Numbers) -> list[Numbers]:
        """Return the columns that tell a box of links to other articles from the article."""
        starts, ends = self.starts, self.ends
        lengths, is_link = ends - starts, self.linked > 0.9
        headlines, linked_headings, links, pictures, size, topic = (
            _range_sums(values.astype(np.float64), starts, ends)
            for values in (
                is_link & (self.sizes >= _MIN_TEASER_SIZE),
                is_link & is_heading,
                self.linked > 0,
                self.sizes == 0,
                self.sizes,
                topics * self.sizes,
            )
        )
        # Cards are siblings of one length, whatever their classes are.
        shapes = np.unique(self.box_parents * (self.count + 1) + lengths, return_inverse=True)[1]
        body_start, body_end = starts[self.body], ends[self.body]
        return [
            np.sqrt(headlines / lengths),
            np.sqrt(linked_headings / lengths),
            links / lengths,
            pictures / lengths,
            topic / (size + 1),
            np.log(np.bincount(shapes))[shapes] / 2,
            (starts <= body_start) & (body_end <= ends),
            starts >= body_end,
        ]

    def box_columns(self, title: int, overlaps: list[Numbers]) -> list[Numbers]:
        """Return the columns for each box. `overlaps` are block columns, to sum over the box."""
        starts, ends, parents = self.starts, self.ends, self.box_parents
        size, unlinked, prose = (
            _range_sums(values, starts, ends) for values in (self.sizes, self.unlinked, self.prose)
        )
        boxes = len(starts)
        own_blocks = np.bincount(self.block_parents, minlength=boxes)
        own_prose = self.own_prose
        return [
            *(_range_sums(shares, starts, ends) / (shares.sum() + 0.3) for shares in overlaps),
            np.log(ends - starts) / 3,
            np.log1p(size) / 5,
            np.log1p(size / (ends - starts)) / 2,
            unlinked / (size + 1),
            prose / (size + 1),
            size / (size[-1] + 1),
            unlinked / (unlinked[-1] + 1),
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
            (np.bincount(self.box_styles, unlinked) / (unlinked[-1] + 1))[self.box_styles],
        ]
