"""The builtin engine. It imports numpy and loads its weights only when a page needs scoring."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.prediction import Prediction, Scorer
from pulpie_cli.html.blocks import HtmlLayout

if TYPE_CHECKING:
    from pulpie_cli.extract.builtin.model import BuiltinModel

BUNDLED_WEIGHTS = Path(__file__).with_name("weights.npz")


class BuiltinEngine:
    """An `Engine` that runs the small bundled network."""

    name: Literal["builtin"] = "builtin"

    def __init__(self, weights: Path = BUNDLED_WEIGHTS) -> None:
        self._weights = weights

    @cached_property
    def _model(self) -> "BuiltinModel":
        from pulpie_cli.extract.builtin.model import BuiltinModel

        return BuiltinModel.load(self._weights)

    def prepare(self, tree: LexborHTMLParser, head: PageHead) -> Scorer:
        """Return a scorer for the page. This engine needs nothing from the original tree."""
        return lambda layout: self.predict(layout, head)

    def predict(self, layout: HtmlLayout, head: PageHead) -> Prediction:
        """Score the blocks, and predict the page type."""
        return self._model.predict(layout, head)
