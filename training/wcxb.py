"""Load the Web Content Extraction Benchmark (Murrough Foley, CC BY 4.0) as training examples."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.builtin.features import PageFeatures, compute_features
from pulpie_cli.extract.content import Selection, extract_content
from pulpie_cli.extract.head import PageHead, read_head
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Engine, Prediction
from pulpie_cli.html.parse import parse_page
from training.labels import count_matched_words, find_reliable_labels, split_words


@dataclass(frozen=True)
class WcxbPage:
    """A page of the benchmark, with its labels."""

    file: Path
    site: str
    page_type: str
    main_text: str

    def fold(self, folds: int) -> int:
        """Return the page's cross-validation fold. All pages of a site are in one fold."""
        return zlib.crc32(self.site.encode()) % folds

    def resource(self) -> Resource:
        return Resource("", self.file.read_bytes(), "text/html")


@dataclass(frozen=True)
class TrainingExample:
    """A page's features, and a label for each of its blocks."""

    page: WcxbPage
    features: PageFeatures
    sizes: np.ndarray
    """The number of words in each block."""
    matched: np.ndarray
    """How many of them are in the main text."""
    is_reliable: np.ndarray
    """Whether each block's label is fit to train on."""
    main_words: int
    """The number of words in the main text."""


def load_pages(folder: Path) -> list[WcxbPage]:
    """Return the pages of the benchmark in `folder`, which holds html/ and ground-truth/."""
    pages = []
    for file in sorted((folder / "html").glob("*.html")):
        truth = json.loads((folder / "ground-truth" / f"{file.stem}.json").read_bytes())
        page_type = truth["_internal"].get("page_type", "article")
        page_type = (
            page_type.get("primary", "article") if isinstance(page_type, dict) else page_type
        )
        main_text = truth["ground_truth"].get("main_content") or ""
        pages.append(
            WcxbPage(
                file, _site_of(truth["url"]), page_type.replace("category", "collection"), main_text
            )
        )
    return pages


def _site_of(url: str) -> str:
    """Return the host without its subdomains, which often share its templates."""
    labels = (urlsplit(url).hostname or "").split(".")
    has_second_level = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if has_second_level else -2 :])


def run_engine(
    page: WcxbPage, engine: Engine, options: ExtractOptions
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


def build_example(page: WcxbPage) -> TrainingExample | None:
    """Return the example for a page, or None if it has no blocks."""
    selection, head = run_engine(page, _KeepAllEngine(), ExtractOptions(no_recipes=True))
    if selection is None:
        return None
    layout = selection.layout
    texts = [block.text for block in layout.blocks]
    features, matched = compute_features(layout, head), count_matched_words(texts, page.main_text)
    return TrainingExample(
        page,
        features,
        sizes=np.array([len(split_words(text)) for text in texts], np.float32),
        matched=matched.astype(np.float32),
        is_reliable=find_reliable_labels(matched, features.styles, layout.blocks),
        main_words=len(split_words(page.main_text)),
    )
