"""The pulpie engine: map the encoder's labels from its copy of a page back to our blocks."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal

import numpy as np
from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.arrays import Floats
from pulpie_cli.extract.encoder.labels import Labeller
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.prediction import Prediction, Scorer
from pulpie_cli.html.blocks import HtmlBlock, HtmlLayout
from pulpie_cli.html.nodes import ancestors, text_length
from pulpie_cli.text.html_tags import name_set

_NUMBER_ATTRIBUTE = "data-pulpie-mark"
_ITEM_ATTRIBUTE = "_item_id"
_BARE_TEXT_TAG = "cc-alg-uc-text"  # `simplify` wraps text with no element of its own in this.
_COMPARED_CHARS = 12  # Only the starts are compared, since the two copies may cut text differently.
_MAX_COMPARED_TEXTS = 500  # This keeps the work linear.
_LOOSE_TAGS = name_set("-text a b big code em font i small span strong tt u")
_MIN_LOOSE_CHARS = 100  # A skip link is no reason to change what the encoder reads.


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
        labelled = self.labeller.label(_wrap_loose_text(number_elements(tree), tree))
        labels = _LabelMap(labelled.html, labelled.labels)
        return lambda layout: Prediction(labels.scores(layout))


def number_elements(tree: LexborHTMLParser) -> str:
    """Number the elements, and return the page's HTML. The encoder never sees the numbers."""
    for element in tree.css(f"[{_ITEM_ATTRIBUTE}]"):
        del element.attrs[_ITEM_ATTRIBUTE]
    for number, element in enumerate(tree.css("*")):
        element.attrs[_NUMBER_ATTRIBUTE] = str(number)
    return tree.html or ""


def _wrap_loose_text(html: str, tree: LexborHTMLParser) -> str:
    """Put the body's content in a `div` if it has text of its own, which the library would skip."""
    if tree.body is None:
        return html
    loose = (node for node in tree.body.iter(include_text=True) if node.tag in _LOOSE_TAGS)
    if sum(map(text_length, loose)) < _MIN_LOOSE_CHARS:
        return html
    before, content, after = html.rpartition(tree.body.inner_html or "")
    return f"{before}<div>{content}</div>{after}"


class _LabelMap:
    """The encoder's labels, by the numbers of our elements."""

    def __init__(self, html: str, labels: Mapping[str, str]) -> None:
        self.is_main: dict[str, bool] = {}
        """The label of each element that is inside one labelled item."""
        self.descendants: defaultdict[str, list[_LabelledText]] = defaultdict(list)
        """The labelled items inside each element."""
        self.bare_texts: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        """The label of each text node whose element is in no one item, by its element and text."""
        copy = LexborHTMLParser(html)
        # Of all that the encoder is not shown, only navigation is known not to be content.
        self.is_main.update((_number_of(nav), False) for nav in copy.css("nav"))
        for item in copy.css(f"[{_ITEM_ATTRIBUTE}]"):
            is_main = labels.get(item.attrs.sget(_ITEM_ATTRIBUTE)) == "main"
            item_text = _LabelledText(_remove_whitespace(item.text()), is_main)
            numbers = _ancestor_numbers(item)
            elements = item.css(f"[{_NUMBER_ATTRIBUTE}]")
            self.is_main.update((_number_of(each), is_main) for each in elements)
            if item.tag == _BARE_TEXT_TAG and numbers:
                texts = (
                    each.text_lexbor() for each in item.iter(include_text=True) if each.is_text_node
                )
                self.bare_texts[numbers[0]].update(
                    (_remove_whitespace(text), is_main) for text in texts
                )
            for ancestor in numbers:
                self.descendants[ancestor].append(item_text)

    def scores(self, layout: HtmlLayout) -> Floats:
        return np.array([self._score(block) for block in layout.blocks], np.float32)

    def _score(self, block: HtmlBlock) -> float:
        """Return the share of the block's text that is main, or NaN if the encoder saw none."""
        texts = [text for node in block.nodes for text in self._labelled_texts(node)]
        return _main_share(texts) if texts else np.nan

    def _labelled_texts(self, node: LexborNode) -> list[_LabelledText]:
        """Return the parts of a text node or an element that the encoder labelled."""
        own_number = _number_of(node)
        if texts := self.descendants.get(own_number):
            return texts
        text = _remove_whitespace(node.text_lexbor())
        for number in filter(None, map(_number_of, chain([node], ancestors(node)))):
            is_main = self.is_main.get(number)
            if is_main is None and number in self.bare_texts:
                is_main = _look_up_text(text, self.bare_texts[number])
            if is_main is not None:
                return [_LabelledText(text, is_main)]
        return []


def _number_of(node: LexborNode) -> str:
    return node.attrs.sget(_NUMBER_ATTRIBUTE) if node.is_element_node else ""


def _ancestor_numbers(node: LexborNode) -> list[str]:
    return list(filter(None, map(_number_of, ancestors(node))))


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())


def _look_up_text(text: str, labels: Mapping[str, bool]) -> bool | None:
    """Return the label of this text, else of one that overlaps it, else None."""
    if text in labels or not text:
        return labels.get(text)
    start = text[:_COMPARED_CHARS]
    others = filter(None, islice(labels, _MAX_COMPARED_TEXTS))
    return next((labels[o] for o in others if start in o or o[:_COMPARED_CHARS] in text), None)


def _main_share(texts: list[_LabelledText]) -> float:
    return sum(each.size for each in texts if each.is_main) / sum(each.size for each in texts)
