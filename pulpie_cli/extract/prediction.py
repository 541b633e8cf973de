"""The interface of an extraction engine, and the prediction that it makes for a page."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.extract.head import PageHead
from pulpie_cli.html.blocks import HtmlLayout

if TYPE_CHECKING:
    from pulpie_cli.extract.arrays import Floats


class Prediction(NamedTuple):
    """An engine's output for one page."""

    scores: "Floats"
    """The probability that each block is content, or NaN for a block that was not scored."""
    page_types: Mapping[str, float] = {}
    """The probability of each page type, if the engine predicts that."""


Scorer = Callable[[HtmlLayout], Prediction]


class Engine(Protocol):
    """A model that scores the blocks of a page. It does not change what they contain."""

    @property
    def name(self) -> Literal["builtin", "pulpie"]: ...

    def prepare(self, tree: LexborHTMLParser, head: PageHead) -> Scorer:
        """Read the page as it was served, and return a scorer for its blocks after cleaning."""
