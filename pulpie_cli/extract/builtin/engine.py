"""The builtin engine. Pages that a recipe settles never make it import numpy."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.extract.head import Head
from pulpie_cli.extract.prediction import Judge, Opinion
from pulpie_cli.html.blocks import HtmlLayout

if TYPE_CHECKING:
    from pulpie_cli.extract.builtin.model import Model

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.npz")


class BuiltinEngine:
    name: Literal["builtin"] = "builtin"

    def __init__(self, weights: Path = SHIPPED_WEIGHTS) -> None:
        self._weights = weights

    @cached_property
    def _model(self) -> "Model":
        from pulpie_cli.extract.builtin.model import Model

        return Model.load(self._weights)

    def study(self, tree: LexborHTMLParser, head: Head) -> Judge:
        return lambda layout: self.judge(layout, head)

    def judge(self, layout: HtmlLayout, head: Head) -> Opinion:
        return self._model.judge(layout, head)
