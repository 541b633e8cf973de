"""What an engine makes of a page."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from pulpie_cli.html.blocks import HtmlLayout

if TYPE_CHECKING:
    from pulpie_cli.extract.arrays import Floats


class Prediction(NamedTuple):
    scores: "Floats"
    """For each block, the chance that it is content, or NaN where the engine cannot say."""
    page_types: Mapping[str, float] = {}
    """The chance of each type of page, if the engine guesses that."""


Scorer = Callable[[HtmlLayout], Prediction]
