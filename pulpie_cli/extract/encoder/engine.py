"""The pulpie engine: map the encoder's labels from its copy of a page back to our blocks."""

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
from pulpie_cli.html.nodes import ancestors

_NUMBER_ATTRIBUTE = "data-pulpie-mark"
_ITEM_ATTRIBUTE = "_item_id"
_BARE_TEXT_TAG = "cc-alg-uc-text"  # `simplify` wraps text with no element of its own in this.
_COMPARED_CHARS = 12  # Only the starts are compared, since the two copies may cut text differently.


@dataclass(frozen=True, slots=True)
class _LabelledText:
    """Some text that the encoder labelled."""

    text: str
    is_main: bool

    @property
    def size(self) -> int:
        """The weight of the text. It is never zero, so that an image counts too."""
        return len(self.text) + 1


class PulpieEngine:
    """An `Engine` that scores blocks by the labels of the Pulpie encoder."""

    name: Literal["pulpie"] = "pulpie"

    def __init__(self, labeller: Labeller) -> None:
        self.labeller = labeller

    @property
    def runs_on(self) -> str:
        """The device and the precision, for the server's status."""
        return f"{self.labeller.device}, {self.labeller.dtype}"

    def prepare(self, tree: LexborHTMLParser, head: PageHead) -> Scorer:
        """Label the page as it was served, as the pulpie library does."""
        labelled = self.labeller.label(number_elements(tree))
        labels = _LabelMap(labelled.html, labelled.labels)
        return lambda layout: Prediction(labels.scores(layout))


def number_elements(tree: LexborHTMLParser) -> str:
    """Number the elements, and return the page's HTML. The encoder never sees the numbers."""
    for element in tree.css(f"[{_ITEM_ATTRIBUTE}]"):
        del element.attrs[_ITEM_ATTRIBUTE]
    for number, element in enumerate(tree.css("*")):
        element.attrs[_NUMBER_ATTRIBUTE] = str(number)
    return tree.html or ""


class _LabelMap:
    """The encoder's labels, by the numbers of our elements."""

    def __init__(self, html: str, labels: Mapping[str, str]) -> None:
        self.is_main: dict[str, bool] = {}
        """The label of each element that is inside one labelled item."""
        self.descendants: defaultdict[str, list[_LabelledText]] = defaultdict(list)
        """The labelled items inside each element."""
        self.bare_texts: defaultdict[str, list[_LabelledText]] = defaultdict(list)
        """Those of them that are the element's own text."""
        copy = LexborHTMLParser(html)
        # Of all that the encoder is not shown, only navigation is known not to be content.
        self.is_main.update((_number_of(nav), False) for nav in copy.css("nav"))
        for item in copy.css(f"[{_ITEM_ATTRIBUTE}]"):
            is_main = labels.get(item.attrs.sget(_ITEM_ATTRIBUTE)) == "main"
            item_text = _LabelledText(_remove_whitespace(item.text()), is_main)
            numbers = _ancestor_numbers(item)
            if item.tag != _BARE_TEXT_TAG:
                elements = item.css(f"[{_NUMBER_ATTRIBUTE}]")
                self.is_main.update((_number_of(each), is_main) for each in elements)
            elif numbers:
                self.bare_texts[numbers[0]].append(item_text)
            for ancestor in numbers:
                self.descendants[ancestor].append(item_text)

    def scores(self, layout: HtmlLayout) -> Floats:
        return np.array([self._score(block) for block in layout.blocks], np.float32)

    def _score(self, block: HtmlBlock) -> float:
        """Return the share of the block's text that is main, or NaN if the encoder saw none."""
        node = block.nodes[0]
        own_number = _number_of(node)
        if texts := self.descendants.get(own_number):
            return _main_share(texts)
        text = _remove_whitespace(block.text)
        for number in filter(None, [own_number, *_ancestor_numbers(node)]):
            if number in self.is_main:
                return float(self.is_main[number])
            bare_texts = self.bare_texts.get(number, [])
            if texts := [each for each in bare_texts if _overlaps(each.text, text)]:
                return _main_share(texts)
        return np.nan


def _number_of(node: LexborNode) -> str:
    return node.attrs.sget(_NUMBER_ATTRIBUTE) if node.is_element_node else ""


def _ancestor_numbers(node: LexborNode) -> list[str]:
    return list(filter(None, map(_number_of, ancestors(node))))


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())


def _overlaps(one: str, other: str) -> bool:
    if not (one and other):
        return one == other
    return one[:_COMPARED_CHARS] in other or other[:_COMPARED_CHARS] in one


def _main_share(texts: list[_LabelledText]) -> float:
    return sum(each.size for each in texts if each.is_main) / sum(each.size for each in texts)
