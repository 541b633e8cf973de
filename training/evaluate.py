"""Scoring a model through the whole pipeline, on what a Markdown reader would see."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import mean

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.core.document import Include
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Engine
from pulpie_cli.readers import html
from training.wcxb import Page, word_f1

_READER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def visible_text(markdown: str) -> str:
    return LexborHTMLParser(_READER.render(markdown).replace("<br>", " ")).text()


def score(page: Page, engine: Engine) -> float:
    """Word F1. A page that is refused counts as empty."""
    try:
        markdown = html.read(page.resource(), ExtractOptions(), Include.NOTHING, engine).markdown
    except PulpieError:
        markdown = ""
    return word_f1(visible_text(markdown), page.main_text)


def table(scores: Mapping[Page, float]) -> str:
    by_kind = defaultdict(list)
    for page, value in scores.items():
        by_kind[page.kind].append(value)
    rows = [*sorted(by_kind.items()), ("all", list(scores.values()))]
    return "\n".join(f"{kind:14} {len(values):5} {mean(values):.4f}" for kind, values in rows)
