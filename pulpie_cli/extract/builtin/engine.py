"""The builtin engine. Pages that a recipe settles never make it import numpy."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.prediction import Prediction, Scorer
from pulpie_cli.html.blocks import HtmlLayout

if TYPE_CHECKING:
    from pulpie_cli.extract.builtin.model import Model

BUNDLED_WEIGHTS = Path(__file__).with_name("weights.npz")


class BuiltinEngine:
    name: Literal["builtin"] = "builtin"

    def __init__(self, weights: Path = BUNDLED_WEIGHTS) -> None:
        self._weights = weights

    @cached_property
    def _model(self) -> "Model":
        from pulpie_cli.extract.builtin.model import Model

        return Model.load(self._weights)

    def prepare(self, tree: LexborHTMLParser, head: PageHead) -> Scorer:
        return lambda layout: self.predict(layout, head)

    def predict(self, layout: HtmlLayout, head: PageHead) -> Prediction:
        return self._model.predict(layout, head)
