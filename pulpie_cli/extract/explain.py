"""Saying how a page's content was chosen, in terms that --select and --drop take."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from textwrap import shorten
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.content import Extraction, RemovalReason, Selection
from pulpie_cli.extract.locator import Locator
from pulpie_cli.html.nodes import ancestors, remove_children
from pulpie_cli.html.parse import finish_loading
from pulpie_cli.text.strings import counted, one_line

_CAUSES = {
    RemovalReason.OUTSIDE: "outside the content",
    RemovalReason.DROP: "by --drop",
    RemovalReason.RECIPE: "by the recipe",
    RemovalReason.MENU: "a menu",
    RemovalReason.HIDDEN: "hidden",
    RemovalReason.ENGINE: "by the engine",
}
_MOST_KEPT = 12
_MOST_DROPPED = 24
_SHOWN_CHARS = 50


class _Part(NamedTuple):
    place: int
    node: LexborNode
    words: list[str]
    cause: str


class Explainer:
    """Make one before extraction: it keeps a copy of the page that selectors will see."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        finish_loading(tree)
        self._copy = tree.clone()
        assert tree.body is not None and self._copy.body is not None
        pairs = zip(tree.body.traverse(), self._copy.body.traverse(), strict=True)
        self._twins = {node.mem_id: (place, twin) for place, (node, twin) in enumerate(pairs)}
        self._locate = Locator(self._copy.body)
        for unseen in self._copy.css("script, style"):
            remove_children(unseen)

    def explain(self, done: Extraction, engine: str | None, has_comments: bool) -> tuple[str, ...]:
        around, kept = _kept(done.selection) if done.selection else (None, done.roots)
        dropped = [
            part for cause, nodes in done.removed.items() for part in self._parts(nodes, cause)
        ]
        gone = {part.node.mem_id for part in dropped}
        dropped = [p for p in dropped if gone.isdisjoint(n.mem_id for n in ancestors(p.node))]
        return (
            f"Recipe: {done.recipe.name if done.recipe else 'none'}",
            f"Engine: {_role(engine, done)}",
            *(
                f"Content: within {self._locate(p.node)}"
                for p in self._parts([around] if around else [])
            ),
            *self._listed("Kept", list(self._parts(kept)), _MOST_KEPT),
            *(["Kept: readers' comments, which --no-comments leaves out"] if has_comments else []),
            *self._listed("Dropped", dropped, _MOST_DROPPED),
        )

    def _parts(
        self, nodes: Iterable[LexborNode], cause: RemovalReason | None = None
    ) -> Iterator[_Part]:
        """Loose text, and what tidying made, have no selector."""
        for key in dict.fromkeys(node.mem_id for node in nodes if node.is_element_node):
            if key in self._twins:
                place, twin = self._twins[key]
                if words := twin.text(separator=" ").split():
                    yield _Part(place, twin, words, f", {_CAUSES[cause]}" if cause else "")

    def _listed(self, verb: str, parts: list[_Part], most: int) -> Iterator[str]:
        """The largest parts, in the order of the page."""
        parts.sort(key=lambda part: -len(part.words))
        for part in sorted(parts[:most], key=lambda part: part.place):
            start = one_line(
                " ".join(word[: _SHOWN_CHARS // 2] for word in part.words[:_SHOWN_CHARS])
            )
            size, shown = (
                counted(len(part.words), "word"),
                shorten(start, _SHOWN_CHARS, placeholder="…"),
            )
            yield f"{verb}: {self._locate(part.node)}  ({size}{part.cause}) “{shown}”"
        if rest := parts[most:]:
            size = counted(sum(len(part.words) for part in rest), "word")
            yield f"…and {counted(len(rest), 'smaller part')}, of {size}"


def _role(engine: str | None, done: Extraction) -> str:
    if engine is None:
        return "none, as there is nothing to choose"
    if done.is_too_long:
        return f"{engine}, not asked: the page has too many blocks"
    if done.roots:
        namer = "the recipe" if done.recipe else "--select"
        return f"{engine}, not asked: {namer} names the content"
    return engine


def _kept(choice: Selection) -> tuple[LexborNode, Sequence[LexborNode]]:
    """The smallest box around all that is kept, and the largest parts that are kept whole."""
    blocks, boxes, kept = choice.layout.blocks, choice.layout.boxes, choice.kept
    kept_before = [0, *accumulate(kept)]
    counts = [kept_before[box.end] - kept_before[box.start] for box in boxes]
    # All of the content as one part would leave nothing to name in --drop.
    is_whole = [
        box.end - box.start == count < kept_before[-1]
        for count, box in zip(counts, boxes, strict=True)
    ]
    parts = [
        box.node
        for box, whole in zip(boxes, is_whole, strict=True)
        if whole and not is_whole[box.parent]
    ]
    for block, keep in zip(blocks, kept, strict=True):
        if keep and not is_whole[block.parent]:
            parts += block.nodes
    return boxes[counts.index(kept_before[-1])].node, parts
