"""Score an engine through the whole conversion, on the text that its Markdown shows."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from statistics import mean

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.core.document import Include
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Engine
from pulpie_cli.readers import html
from training.labels import split_words
from training.wcxb import WcxbPage

_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def visible_text(markdown: str) -> str:
    """Return the text that `markdown` shows when it is rendered."""
    return LexborHTMLParser(_MARKDOWN.render(markdown).replace("<br>", " ")).text()


def score_page(page: WcxbPage, engine: Engine) -> float:
    """Return the word F1 of the page's conversion. A page that fails counts as empty."""
    try:
        markdown = html.read(page.resource(), ExtractOptions(), Include.NOTHING, engine).markdown
    except PulpieError:
        markdown = ""
    return word_f1(visible_text(markdown), page.main_text)


def word_f1(found: str, expected: str) -> float:
    """Return the F1 of the words in `found`, as a multiset, against those in `expected`."""
    found_words, expected_words = Counter(split_words(found)), Counter(split_words(expected))
    if not expected_words:
        return float(not found_words)
    shared = (found_words & expected_words).total()
    return 2 * shared / (found_words.total() + expected_words.total())


def format_scores(scores: Mapping[WcxbPage, float]) -> str:
    """Return a table of the count and mean score of each page type."""
    by_type = defaultdict(list)
    for page, value in scores.items():
        by_type[page.page_type].append(value)
    rows = [*sorted(by_type.items()), ("all", list(scores.values()))]
    return "\n".join(f"{name:14} {len(values):5} {mean(values):.4f}" for name, values in rows)
