"""Cut a page's tree down to its main content."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.core.document import SiteLayout
from pulpie_cli.core.errors import BadInput
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.layout.apply import LEARNED, find_boilerplate, find_layout
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Engine, Prediction
from pulpie_cli.extract.recipes import Recipe, find_recipe
from pulpie_cli.html import selectors
from pulpie_cli.html.blocks import HtmlLayout, build_layout
from pulpie_cli.html.clean import clean_page
from pulpie_cli.html.css.visibility import mark_hidden
from pulpie_cli.html.nodes import ancestors, detach, remove_children
from pulpie_cli.html.parse import finish_loading

# Scoring takes about 7 KB of memory a block, and a page this long is nearly all content.
_MAX_BLOCKS = 50_000
_TOO_MANY_BLOCKS = (
    f"The page has over {_MAX_BLOCKS:,} blocks, so all of it was kept. Use --select to keep less."
)
_MIN_MENU_LINKS = 30
_MAX_MENU_CANDIDATES = 30


class RemovalReason(Enum):
    """Why a part of the page was removed."""

    OUTSIDE = auto()
    DROP = auto()
    RECIPE = auto()
    MENU = auto()
    HIDDEN = auto()
    ENGINE = auto()


class Selection(NamedTuple):
    """The blocks that an engine scored, and which of them were kept."""

    layout: HtmlLayout
    kept: list[bool]
    prediction: Prediction


@dataclass(slots=True)
class Extraction:
    """A record of how a page's content was found, for its metadata and for --explain."""

    recipe: Recipe | None = None
    site_layout: SiteLayout | None = None
    roots: Sequence[LexborNode] = ()
    """The elements that were kept whole, if no engine was used."""
    selection: Selection | None = None
    """The blocks that were kept, if an engine was used."""
    removed: dict[RemovalReason, Sequence[LexborNode]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    is_too_long: bool = False
    """Whether the whole page was kept because it has too many blocks to score."""

    @property
    def recipe_name(self) -> str:
        """The name of what found the content in place of an engine, or of what cleaned it."""
        if self.site_layout and self.site_layout.content:
            return LEARNED
        return self.recipe.name if self.recipe else ""


def extract_content(
    tree: LexborHTMLParser,
    head: PageHead,
    engine: Engine | None,
    options: ExtractOptions,
    layouts: Sequence[SiteLayout] = (),
) -> Extraction:
    """Remove everything but the content from `tree`, which must have a body.

    The content is what --select matches, or else what a recipe or one of the site's `layouts`
    matches, or else what the engine finds. With no engine, the whole page is content.
    """
    body = tree.body
    assert body is not None
    selectors.validate(options.drop, "--drop")
    finish_loading(tree)
    recipe, site_layout, roots = None, None, find_selected(tree, options.select)
    if not roots and engine is not None and not options.no_recipes:
        recipe, roots = find_recipe(tree, head.url, head.generator)
        if recipe and roots:
            site_layout = next((known for known in layouts if known.recipe == recipe.name), None)
        else:
            site_layout, roots = find_layout(tree, layouts)
    dropped = selectors.find(tree, options.drop)
    dropped_by_recipe = selectors.find(tree, recipe.drop if recipe else ())
    dropped_by_recipe += find_boilerplate(tree, site_layout)
    result = Extraction(recipe, site_layout)
    result.removed = {RemovalReason.DROP: dropped, RemovalReason.RECIPE: dropped_by_recipe}
    if roots or engine is None:
        result.roots = roots or [body]
        mark_hidden(tree)
        result.removed[RemovalReason.OUTSIDE] = selectors.keep_only(body, result.roots)
        remove_nodes(dropped + dropped_by_recipe)
        result.removed[RemovalReason.HIDDEN] = clean_page(tree)
        return result
    from pulpie_cli.extract.selection import select_blocks  # Imports numpy.

    score = engine.prepare(tree, head)
    mark_hidden(tree)
    result.removed[RemovalReason.MENU] = menus = find_large_menus(body)
    remove_nodes(dropped + dropped_by_recipe + menus)
    result.removed[RemovalReason.HIDDEN] = clean_page(tree)
    layout = build_layout(body)
    if len(layout.blocks) > _MAX_BLOCKS:
        result.roots, result.warnings, result.is_too_long = [body], (_TOO_MANY_BLOCKS,), True
    elif layout.blocks:
        prediction = score(layout)
        kept, result.warnings = select_blocks(layout, prediction, head, options)
        result.selection = Selection(layout, kept, prediction)
        result.removed[RemovalReason.ENGINE] = prune_blocks(layout, kept)
    return result


def find_selected(tree: LexborHTMLParser, select: Sequence[str]) -> list[LexborNode]:
    """Return what --select matches. Raise BadInput if it is given and matches nothing."""
    selectors.validate(select, "--select")
    roots = selectors.find(tree, select)
    if select and not roots:
        raise BadInput(
            f"--select {', '.join(select)!r} matches nothing.",
            remedy="Without it, --explain lists selectors that do.",
        )
    return roots


def find_large_menus(body: LexborNode) -> list[LexborNode]:
    """Return each `nav` or `header` with many links that is above the title and outside `main`.

    Such menus can be most of a page, so it saves time not to score them.
    """
    candidates = body.css("nav, header, h1")[:_MAX_MENU_CANDIDATES]
    title = next((index for index, node in enumerate(candidates) if node.tag == "h1"), None)
    if title is None:
        return []
    title_ancestors = {ancestor.mem_id for ancestor in ancestors(candidates[title])}
    menus: dict[int, LexborNode] = {}
    for node in candidates[:title]:
        if node.mem_id in title_ancestors or any(
            each.mem_id in menus or each.tag in ("main", "article") for each in ancestors(node)
        ):
            continue
        if len(node.css("a")) >= _MIN_MENU_LINKS:
            menus[node.mem_id] = node
    # Docs often show their contents twice, and an engine recognizes the second copy by the first.
    return list(menus.values()) if menus and body.css_first("pre") is None else []


def prune_blocks(layout: HtmlLayout, kept: Sequence[bool]) -> list[LexborNode]:
    """Remove the blocks that are not kept, and return the outermost nodes that were removed."""
    kept_before = [0, *accumulate(kept)]
    has_kept = [kept_before[box.end] > kept_before[box.start] for box in layout.boxes]
    has_kept[-1] = True  # The body itself stays.
    removed = [
        box.node
        for index, box in enumerate(layout.boxes)
        if not has_kept[index] and has_kept[box.parent]
    ]
    for block, keep in zip(layout.blocks, kept, strict=True):
        if not keep and has_kept[block.parent]:
            removed += block.nodes
    remove_nodes(removed)
    return removed


def remove_nodes(nodes: Sequence[LexborNode]) -> None:
    """Detach the nodes from their tree. The body is emptied instead."""
    for node in nodes:
        if node.tag == "body":
            remove_children(node)
        else:
            detach(node)
