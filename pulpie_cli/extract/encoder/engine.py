"""Carrying the encoder's labels from its copy of a page back to our tree."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.arrays import Floats
from pulpie_cli.extract.encoder.labels import Labeller
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.prediction import Prediction, Scorer
from pulpie_cli.html.blocks import HtmlBlock, HtmlLayout

_MARK = "data-pulpie-mark"
_ITEM = "_item_id"
_LOOSE_TEXT = "cc-alg-uc-text"  # simplify wraps text that has no element of its own in this
_COMPARED_CHARS = 12  # Only the starts are compared, since the two copies may cut text differently.


@dataclass(frozen=True, slots=True)
class _Piece:
    """Some text that the encoder labelled."""

    text: str
    is_main: bool

    @property
    def size(self) -> int:
        """Never nought, so that an image counts too."""
        return len(self.text) + 1


class PulpieEngine:
    name: Literal["pulpie"] = "pulpie"

    def __init__(self, labeller: Labeller) -> None:
        self.labeller = labeller

    @property
    def runs_on(self) -> str:
        return f"{self.labeller.device}, {self.labeller.dtype}"

    def prepare(self, tree: LexborHTMLParser, head: PageHead) -> Scorer:
        labelled = self.labeller.label(number_elements(tree))
        labels = _Labels(labelled.html, labelled.labels)
        return lambda layout: Prediction(labels.scores(layout))


def number_elements(tree: LexborHTMLParser) -> str:
    """Number the elements and give the page's HTML. The encoder never sees the numbers."""
    for element in tree.css(f"[{_ITEM}]"):
        del element.attrs[_ITEM]
    for number, element in enumerate(tree.css("*")):
        element.attrs[_MARK] = str(number)
    return tree.html or ""


class _Labels:
    """The labels by the marks of our elements.

    `whole` has the elements that lie in one labelled block, `inside` the blocks that an element
    holds, and `loose` those of them that are its own bare text.
    """

    def __init__(self, mapped: str, labels: Mapping[str, str]) -> None:
        self.whole: dict[str, bool] = {}
        self.inside: defaultdict[str, list[_Piece]] = defaultdict(list)
        self.loose: defaultdict[str, list[_Piece]] = defaultdict(list)
        copy = LexborHTMLParser(mapped)
        # Of all that the encoder is not shown, only navigation is known not to be content.
        self.whole.update((_mark_of(nav), False) for nav in copy.css("nav"))
        for item in copy.css(f"[{_ITEM}]"):
            piece = _Piece(_squeezed(item.text()), labels.get(item.attrs.sget(_ITEM)) == "main")
            marks = _marks_above(item)
            if item.tag != _LOOSE_TEXT:
                self.whole.update(
                    (_mark_of(each), piece.is_main) for each in item.css(f"[{_MARK}]")
                )
            elif marks:
                self.loose[marks[0]].append(piece)
            for above in marks:
                self.inside[above].append(piece)

    def scores(self, layout: HtmlLayout) -> Floats:
        return np.array([self._score(block) for block in layout.blocks], np.float32)

    def _score(self, block: HtmlBlock) -> float:
        """The share of the block's labelled text that is main; NaN if the encoder saw none."""
        node = block.nodes[0]
        own = _mark_of(node)
        if pieces := self.inside.get(own):
            return _main_share(pieces)
        text = _squeezed(block.text)
        for holder in filter(None, [own, *_marks_above(node)]):
            if holder in self.whole:
                return float(self.whole[holder])
            loose = self.loose.get(holder, [])
            if pieces := [each for each in loose if _overlap(each.text, text)]:
                return _main_share(pieces)
        return np.nan


def _mark_of(node: LexborNode) -> str:
    return node.attrs.sget(_MARK) if node.is_element_node else ""


def _marks_above(node: LexborNode) -> list[str]:
    marks = []
    above = node.parent
    while above is not None:
        if mark := _mark_of(above):
            marks.append(mark)
        above = above.parent
    return marks


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _overlap(one: str, other: str) -> bool:
    if not (one and other):
        return one == other
    return one[:_COMPARED_CHARS] in other or other[:_COMPARED_CHARS] in one


def _main_share(pieces: list[_Piece]) -> float:
    return sum(each.size for each in pieces if each.is_main) / sum(each.size for each in pieces)
