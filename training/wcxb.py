"""The pages of the Web Content Extraction Benchmark (Murrough Foley, CC BY 4.0) as examples."""

import json
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.builtin.features import Features, compute_features
from pulpie_cli.extract.content import Selection, extract_content
from pulpie_cli.extract.head import PageHead, read_head
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Engine, Prediction
from pulpie_cli.html.parse import parse_page
from training.labels import matched_words, trusted, words


@dataclass(frozen=True)
class Page:
    file: Path
    site: str
    kind: str
    main_text: str

    def fold(self, folds: int) -> int:
        """All pages of a site are in one fold."""
        return zlib.crc32(self.site.encode()) % folds

    def resource(self) -> Resource:
        return Resource("", self.file.read_bytes(), "text/html")


@dataclass(frozen=True)
class Example:
    page: Page
    features: Features
    sizes: np.ndarray
    """Words in each block."""
    matched: np.ndarray
    """How many of them are in the main text."""
    trusted: np.ndarray
    wanted: int
    """Words in the main text."""


def pages_in(folder: Path) -> list[Page]:
    pages = []
    for file in sorted((folder / "html").glob("*.html")):
        truth = json.loads((folder / "ground-truth" / f"{file.stem}.json").read_bytes())
        kind = truth["_internal"].get("page_type", "article")
        kind = kind.get("primary", "article") if isinstance(kind, dict) else kind
        main_text = truth["ground_truth"].get("main_content") or ""
        pages.append(
            Page(file, _site(truth["url"]), kind.replace("category", "collection"), main_text)
        )
    return pages


def _site(url: str) -> str:
    """A host less its subdomains, which often share its templates."""
    labels = (urlsplit(url).hostname or "").split(".")
    has_second_level = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if has_second_level else -2 :])


def choice_on(
    page: Page, engine: Engine, options: ExtractOptions
) -> tuple[Selection | None, PageHead]:
    """The page's blocks as an engine is given them, if it is asked."""
    tree = parse_page(page.resource().text(), max_nesting=options.max_nesting, name=page.file.name)
    head = read_head(tree, "")
    return extract_content(tree, head, engine, options).selection if tree.body else None, head


class _Untrained:
    name = "builtin"

    def prepare(self, tree, head):
        return lambda layout: Prediction(np.ones(len(layout.blocks), np.float32))


def example_of(page: Page) -> Example | None:
    """None for a page with no blocks."""
    choice, head = choice_on(page, _Untrained(), ExtractOptions(no_recipes=True))
    if choice is None:
        return None
    layout = choice.layout
    texts = [block.text for block in layout.blocks]
    features, matched = compute_features(layout, head), matched_words(texts, page.main_text)
    return Example(
        page,
        features,
        sizes=np.array([len(words(text)) for text in texts], np.float32),
        matched=matched.astype(np.float32),
        trusted=trusted(matched, features.styles, layout.blocks),
        wanted=len(words(page.main_text)),
    )


def word_f1(found: str, wanted: str) -> float:
    ours, theirs = Counter(words(found)), Counter(words(wanted))
    if not theirs:
        return float(not ours)
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())
