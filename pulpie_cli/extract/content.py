"""Cutting a page's tree down to its content."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.core.errors import BadInput
from pulpie_cli.extract.engines import Engine
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.menus import find_large_menus
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Prediction
from pulpie_cli.extract.recipes import Recipe, find_recipe
from pulpie_cli.html import selectors
from pulpie_cli.html.blocks import HtmlLayout, build_layout
from pulpie_cli.html.clean import clean_page
from pulpie_cli.html.nodes import detach, remove_children
from pulpie_cli.html.parse import finish_loading

# Judging takes some 7 KB a block, and on such a page all but a sliver is content.
_MAX_BLOCKS = 50_000
_TOO_MANY_BLOCKS = (
    f"The page has over {_MAX_BLOCKS:,} blocks, so all of it was kept. "
    "Name the content with --select to have less."
)


class RemovalReason(Enum):
    """Why a part of the page was removed."""

    OUTSIDE = auto()
    DROP = auto()
    RECIPE = auto()
    MENU = auto()
    HIDDEN = auto()
    ENGINE = auto()


class Selection(NamedTuple):
    """What an engine made of the page."""

    layout: HtmlLayout
    kept: list[bool]
    prediction: Prediction


@dataclass(slots=True)
class Extraction:
    recipe: Recipe | None = None
    roots: Sequence[LexborNode] = ()
    """What was kept whole, if the engine was not asked."""
    selection: Selection | None = None
    removed: dict[RemovalReason, Sequence[LexborNode]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    is_too_long: bool = False
    """Whether all was kept because the engine could not be asked."""


def extract_content(
    tree: LexborHTMLParser, head: PageHead, engine: Engine | None, options: ExtractOptions
) -> Extraction:
    """Remove from `tree` all that is not content.

    --select, else a recipe's content root, leaves the engine nothing to decide. With no engine,
    the whole page is content.
    """
    body = tree.body
    assert body is not None
    selectors.validate(options.drop, "--drop")
    if options.select or options.drop:
        finish_loading(tree)
    recipe, roots = None, find_selected(tree, options.select)
    if not roots and engine is not None and not options.no_recipes:
        recipe, roots = find_recipe(tree, head.url, head.generator)
    unwanted = {
        RemovalReason.DROP: selectors.find(tree, options.drop),
        RemovalReason.RECIPE: selectors.find(tree, recipe.drop if recipe else ()),
    }
    done = Extraction(recipe, removed=dict(unwanted))
    if roots or engine is None:
        done.roots = roots or [body]
        done.removed[RemovalReason.OUTSIDE] = selectors.keep_only(body, done.roots)
        done.removed[RemovalReason.HIDDEN] = _clear(tree, *unwanted.values())
        return done
    from pulpie_cli.extract.selection import select_blocks

    judge = engine.prepare(tree, head)
    unwanted[RemovalReason.MENU] = done.removed[RemovalReason.MENU] = find_large_menus(body)
    done.removed[RemovalReason.HIDDEN] = _clear(tree, *unwanted.values())
    layout = build_layout(body)
    if len(layout.blocks) > _MAX_BLOCKS:
        done.roots, done.warnings, done.is_too_long = [body], (_TOO_MANY_BLOCKS,), True
    elif layout.blocks:
        opinion = judge(layout)
        kept, done.warnings = select_blocks(layout, opinion.scores, head, options)
        done.selection = Selection(layout, kept, opinion)
        done.removed[RemovalReason.ENGINE] = prune_blocks(layout, kept)
    return done


def find_selected(tree: LexborHTMLParser, select: Sequence[str]) -> list[LexborNode]:
    """What --select matches, which must be something."""
    selectors.validate(select, "--select")
    roots = selectors.find(tree, select)
    if select and not roots:
        raise BadInput(
            f"--select {', '.join(select)!r} matches nothing.",
            remedy="Without it, --explain lists selectors that do.",
        )
    return roots


def _clear(tree: LexborHTMLParser, *unwanted: Sequence[LexborNode]) -> list[LexborNode]:
    """Remove these nodes and tidy the rest. The result is what was hidden."""
    for nodes in unwanted:
        remove_nodes(nodes)
    return clean_page(tree)


def remove_nodes(nodes: Sequence[LexborNode]) -> None:
    for node in nodes:
        if node.tag == "body":
            remove_children(node)
        else:
            detach(node)


def prune_blocks(layout: HtmlLayout, kept: Sequence[bool]) -> list[LexborNode]:
    """Remove and return the blocks that are not kept, each in the largest box with none kept."""
    kept_before = [0, *accumulate(kept)]
    survives = [kept_before[box.end] > kept_before[box.start] for box in layout.boxes]
    survives[-1] = True
    dead = [
        box.node
        for box, alive in zip(layout.boxes, survives, strict=True)
        if not alive and survives[box.parent]
    ]
    for block, keep in zip(layout.blocks, kept, strict=True):
        if not keep and survives[block.parent]:
            dead += block.nodes
    remove_nodes(dead)
    return dead
