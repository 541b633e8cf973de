"""Score an engine through the whole conversion, by the measure of each data set."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.core.document import Include
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.builtin.engine import BuiltinEngine
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Engine
from pulpie_cli.readers import html
from pulpie_cli.text.blocks import markdown_to_text
from pulpie_cli.text.strings import one_line
from training.datasets import LabelledPage
from training.labels import split_words

_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


class Score(NamedTuple):
    """An F1 as a fraction. The F1 of several pages is that of the sums."""

    numerator: float
    denominator: float


def visible_text(markdown: str) -> str:
    """Return the text that `markdown` shows when it is rendered."""
    return LexborHTMLParser(_MARKDOWN.render(markdown).replace("<br>", " ")).text()


def score_page(page: LabelledPage, engine: Engine) -> Score:
    """Convert the page, and score the result. A page that fails counts as empty."""
    # As in trafilatura's own evaluation, whose labels count comments as boilerplate.
    options = ExtractOptions(no_comments=page.has_snippets, no_images=page.has_snippets)
    try:
        markdown = html.read(page.resource(), options, Include.NOTHING, engine).markdown
    except PulpieError:
        markdown = ""
    return score_text(page, (markdown_to_text if page.has_snippets else visible_text)(markdown))


def score_text(page: LabelledPage, text: str) -> Score:
    """Score the text of a page. Snippets are counted over all pages, and word F1 is averaged."""
    if not page.has_snippets:
        return Score(word_f1(text, page.main_text), 1)
    text = one_line(text)
    right, wrong = (
        sum(one_line(snippet) in text for snippet in snippets)
        for snippets in (page.wanted, page.unwanted)
    )
    return Score(2 * right, right + wrong + len(page.wanted))


def word_f1(found: str, expected: str) -> float:
    """Return the F1 of the words in `found`, as a multiset, against those in `expected`."""
    found_words, expected_words = Counter(split_words(found)), Counter(split_words(expected))
    if not expected_words:
        return float(not found_words)
    shared = (found_words & expected_words).total()
    return 2 * shared / (found_words.total() + expected_words.total())


def format_scores(scores: Mapping[LabelledPage, Score]) -> str:
    """Return a Markdown table of the F1 of each data set, and of each page type in WCXB."""
    groups = defaultdict(list)
    for page, score in scores.items():
        groups[page.dataset].append(score)
        if page.dataset == "wcxb":
            groups[f"wcxb, {page.page_type}"].append(score)
    rows = ["| Set | Pages | F1 |", "| --- | --- | --- |"]
    for name, group in sorted(groups.items()):
        total = Score(*map(sum, zip(*group, strict=True)))
        rows.append(f"| {name} | {len(group)} | {total.numerator / total.denominator:.4f} |")
    return "\n".join(rows)


def load_fold_engines(folder: Path) -> list[BuiltinEngine]:
    """Return the engine of each fold, from the folder that `python -m training --keep` wrote."""
    folds = len(list(folder.glob("[0-9]*.npz")))
    if folds < 2:
        raise SystemExit(f"{folder} does not hold a model for each fold")
    return [BuiltinEngine(folder / f"{fold}.npz") for fold in range(folds)]


def cross_validate(pages: Sequence[LabelledPage], models: Path) -> dict[LabelledPage, Score]:
    """Score each page with the model in `models` that did not see its site."""
    engines = load_fold_engines(models)
    return {page: score_page(page, engines[page.fold(len(engines))]) for page in pages}
