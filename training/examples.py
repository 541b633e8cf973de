"""Turn a labelled page into features, and a target for each of its blocks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pulpie_cli.extract.builtin.features import PageFeatures, compute_features
from pulpie_cli.extract.content import Selection, extract_content
from pulpie_cli.extract.head import PageHead, read_head
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Engine, Prediction
from pulpie_cli.html.blocks import HtmlLayout
from pulpie_cli.html.parse import parse_page
from training.datasets import LabelledPage
from training.labels import (
    count_matched_words,
    find_reliable_labels,
    match_snippets,
    split_words,
    spread_labels,
)

_SIZE_EXPONENT = 0.7  # A long block counts for more than a short one, but not in proportion.
_IMPLIED_SHARE = 0.3  # Of a page with snippets, the blocks that they only imply count this much.


class BlockTargets(NamedTuple):
    """What the loss needs to know about each block."""

    content: np.ndarray
    """The share of the block that is content."""
    weights: np.ndarray
    """How much that counts. The weights of a page add up to 1."""
    words: np.ndarray
    """Its words as a share of the main text's, for the F1. Zero if the label is not reliable."""


@dataclass(frozen=True)
class TrainingExample:
    """A page's features and targets."""

    page: LabelledPage
    features: PageFeatures
    targets: BlockTargets


def run_engine(
    page: LabelledPage, engine: Engine, options: ExtractOptions
) -> tuple[Selection | None, PageHead]:
    """Extract the page's content. Return the engine's selection, if it was used, and the head."""
    tree = parse_page(page.resource().text(), max_nesting=options.max_nesting, name=page.file.name)
    head = read_head(tree, "")
    return extract_content(tree, head, engine, options).selection if tree.body else None, head


class _KeepAllEngine:
    """An engine that needs no weights, for getting the blocks that a real one would score."""

    name = "builtin"

    def prepare(self, tree, head):
        return lambda layout: Prediction(np.ones(len(layout.blocks), np.float32))


def build_example(page: LabelledPage) -> TrainingExample | None:
    """Return the example for a page, or None if none of its blocks is content."""
    selection, head = run_engine(page, _KeepAllEngine(), ExtractOptions(no_recipes=True))
    return selection and label_layout(page, selection.layout, head)


def label_layout(page: LabelledPage, layout: HtmlLayout, head: PageHead) -> TrainingExample | None:
    """Return the example for a page's blocks, or None if none of them is content."""
    features = compute_features(layout, head)
    find_targets = _snippet_targets if page.has_snippets else _main_text_targets
    targets = BlockTargets(*np.float32(find_targets(page, layout, features.styles)))
    return TrainingExample(page, features, targets) if targets.content.any() else None


def _main_text_targets(page: LabelledPage, layout: HtmlLayout, styles: np.ndarray) -> BlockTargets:
    texts = [block.text for block in layout.blocks]
    matched = count_matched_words(texts, page.main_text)
    words = np.array([len(split_words(text)) for text in texts])
    words *= find_reliable_labels(matched, styles, layout.blocks)
    return BlockTargets(
        content=matched / np.maximum(words, 1),
        weights=_normalize(words**_SIZE_EXPONENT),
        words=words / max(len(split_words(page.main_text)), 1),
    )


def _snippet_targets(page: LabelledPage, layout: HtmlLayout, styles: np.ndarray) -> BlockTargets:
    texts = [block.text for block in layout.blocks]
    labels = match_snippets(texts, page.wanted, page.unwanted)
    spread = spread_labels(labels, styles)
    sizes = np.array([len(text) for text in texts]) ** _SIZE_EXPONENT
    weights = (1 - _IMPLIED_SHARE) * _normalize(~np.isnan(labels))
    weights += _IMPLIED_SHARE * _normalize(~np.isnan(spread) * sizes)
    return BlockTargets(np.nan_to_num(spread), weights, np.zeros(len(texts)))


def _normalize(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.sum() or 1)
