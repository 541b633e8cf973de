"""Describe how a page's content was chosen, with selectors that --select and --drop accept."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from textwrap import shorten
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.content import Extraction, RemovalReason, Selection
from pulpie_cli.html.nodes import ancestors, child_elements, remove_children
from pulpie_cli.html.parse import finish_loading
from pulpie_cli.text.strings import format_count, one_line

_REASON_TEXTS = {
    RemovalReason.OUTSIDE: "outside the content",
    RemovalReason.DROP: "by --drop",
    RemovalReason.RECIPE: "by the recipe",
    RemovalReason.MENU: "a menu",
    RemovalReason.HIDDEN: "hidden",
    RemovalReason.ENGINE: "by the engine",
}
_MAX_KEPT_LINES = 12
_MAX_DROPPED_LINES = 24
_PREVIEW_CHARS = 50
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,60}")  # Needs no escaping in CSS or a shell.
_MAX_CLASSES_TRIED = 8


class _PagePart(NamedTuple):
    """An element of the original page that was kept or dropped."""

    position: int
    node: LexborNode
    words: list[str]
    reason: RemovalReason | None


class Explainer:
    """Writes the output of --explain. Create it before extraction, since it copies the page."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        finish_loading(tree)
        assert tree.body is not None
        # Only the body, since selectolax cannot clone a doctype that has just a SYSTEM identifier.
        original = tree.body.clone()
        pairs = zip(tree.body.traverse(), original.traverse(), strict=True)
        self._originals = {node.mem_id: (index, copy) for index, (node, copy) in enumerate(pairs)}
        self._selectors = _SelectorBuilder(original)
        for node in original.css("script, style"):
            remove_children(node)

    def explain(
        self, extraction: Extraction, engine: str | None, has_comments: bool
    ) -> tuple[str, ...]:
        """Return the lines of the explanation."""
        selection, recipe = extraction.selection, extraction.recipe_name
        container, kept = _find_kept_nodes(selection) if selection else (None, extraction.roots)
        containers = self._find_parts([container] if container else [])
        return (
            f"Recipe: {recipe or 'none'}",
            f"Engine: {_describe_engine(engine, extraction)}",
            *(f"Content: within {self._selectors.build(part.node)}" for part in containers),
            *self._list_parts("Kept", list(self._find_parts(kept)), _MAX_KEPT_LINES),
            *(["Kept: readers' comments, which --no-comments leaves out"] if has_comments else []),
            *self._list_parts("Dropped", self._find_dropped(extraction), _MAX_DROPPED_LINES),
        )

    def _find_dropped(self, extraction: Extraction) -> list[_PagePart]:
        """Return the removed parts that are not inside another one."""
        parts = [
            part
            for reason, nodes in extraction.removed.items()
            for part in self._find_parts(nodes, reason)
        ]
        ids = {part.node.mem_id for part in parts}
        return [part for part in parts if ids.isdisjoint(n.mem_id for n in ancestors(part.node))]

    def _find_parts(
        self, nodes: Iterable[LexborNode], reason: RemovalReason | None = None
    ) -> Iterator[_PagePart]:
        """Yield the original of each element that has text.

        Text nodes, and elements that cleaning created, are skipped because they have no selector.
        """
        for mem_id in dict.fromkeys(node.mem_id for node in nodes if node.is_element_node):
            if mem_id in self._originals:
                position, original = self._originals[mem_id]
                if words := original.text(separator=" ").split():
                    yield _PagePart(position, original, words, reason)

    def _list_parts(self, verb: str, parts: list[_PagePart], limit: int) -> Iterator[str]:
        """Yield a line for each of the largest parts, in page order, and one for the rest."""
        parts.sort(key=lambda part: -len(part.words))
        for part in sorted(parts[:limit], key=lambda part: part.position):
            selector, size = self._selectors.build(part.node), format_count(len(part.words), "word")
            reason = f", {_REASON_TEXTS[part.reason]}" if part.reason else ""
            yield f"{verb}: {selector}  ({size}{reason}) “{_preview(part.words)}”"
        if rest := parts[limit:]:
            size = format_count(sum(len(part.words) for part in rest), "word")
            yield f"…and {format_count(len(rest), 'smaller part')}, of {size}"


def _preview(words: list[str]) -> str:
    start = " ".join(word[: _PREVIEW_CHARS // 2] for word in words[:_PREVIEW_CHARS])
    return shorten(one_line(start), _PREVIEW_CHARS, placeholder="…")


def _describe_engine(engine: str | None, extraction: Extraction) -> str:
    if engine is None:
        return "none, as there is nothing to choose"
    if extraction.is_too_long:
        return f"{engine}, not asked: the page has too many blocks"
    if extraction.roots:
        source = "the recipe" if extraction.recipe_name else "--select"
        return f"{engine}, not asked: {source} names the content"
    return engine


def _find_kept_nodes(selection: Selection) -> tuple[LexborNode, Sequence[LexborNode]]:
    """Return the smallest box around all kept blocks, and the largest parts kept whole."""
    blocks, boxes, kept = selection.layout.blocks, selection.layout.boxes, selection.kept
    kept_before = [0, *accumulate(kept)]
    counts = [kept_before[box.end] - kept_before[box.start] for box in boxes]
    # Listing all of the content as one part would leave nothing to name in --drop.
    is_whole = [
        box.end - box.start == count < kept_before[-1]
        for count, box in zip(counts, boxes, strict=True)
    ]
    parts = [
        box.node for index, box in enumerate(boxes) if is_whole[index] and not is_whole[box.parent]
    ]
    for block, keep in zip(blocks, kept, strict=True):
        if keep and not is_whole[block.parent]:
            parts += block.nodes
    return boxes[counts.index(kept_before[-1])].node, parts


class _SelectorBuilder:
    """Writes CSS selectors that each match one element of `body`, which must not change."""

    def __init__(self, body: LexborNode) -> None:
        self._counts = _count_selectors(node for node in body.traverse() if node.is_element_node)

    def build(self, element: LexborNode) -> str:
        """Return the path to `element` from its nearest ancestor that has a unique selector."""
        steps: list[str] = []
        while (parent := element.parent) is not None and element.tag != "body":
            candidates = list(_simple_selectors(element, _MAX_CLASSES_TRIED))
            if unique := _first_unique(candidates, self._counts):
                return " > ".join([unique, *reversed(steps)])
            steps.append(_select_among_siblings(element, parent, candidates))
            element = parent
        return " > ".join(["body", *reversed(steps)])


def _select_among_siblings(element: LexborNode, parent: LexborNode, candidates: list[str]) -> str:
    siblings = child_elements(parent)
    if unique := _first_unique(candidates, _count_selectors(siblings)):
        return unique
    number = [node.mem_id for node in siblings].index(element.mem_id) + 1
    tag = element.tag if element.tag in candidates else ""
    return f"{tag}:nth-child({number})"


def _simple_selectors(element: LexborNode, max_classes: int | None = None) -> Iterator[str]:
    """Yield selectors that match the element, the most specific first."""
    attributes, tag = element.attributes, element.tag or ""
    tag = tag if _PLAIN_NAME.fullmatch(tag) else ""
    if _PLAIN_NAME.fullmatch(name := attributes.get("id") or ""):
        yield f"{tag}#{name}"
    classes = filter(_PLAIN_NAME.fullmatch, (attributes.get("class") or "").split()[:max_classes])
    if tag:
        yield from (f"{tag}.{name}" for name in dict.fromkeys(classes))
        yield tag


def _count_selectors(elements: Iterable[LexborNode]) -> Counter[str]:
    """Count the matches of each selector, in lower case: with no doctype, case is ignored."""
    return Counter(each.lower() for element in elements for each in _simple_selectors(element))


def _first_unique(candidates: list[str], counts: Counter[str]) -> str | None:
    return next((each for each in candidates if counts[each.lower()] == 1), None)
