"""Reduce a parsed page to what a reader can see, before its content is extracted."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.html.clean import (
    code,
    controls,
    diagrams,
    formulas,
    hidden,
    lists,
    notes,
    semantics,
)
from pulpie_cli.html.clean.index import index_elements
from pulpie_cli.html.css.visibility import mark_hidden
from pulpie_cli.html.parse import finish_loading


def clean_fragment(tree: LexborHTMLParser) -> None:
    """Clean HTML that a reader composed, or that was taken out of its page."""
    finish_loading(tree)
    mark_hidden(tree, is_fragment=True)
    clean_page(tree)


def clean_page(tree: LexborHTMLParser) -> list[LexborNode]:
    """Remove what a reader never sees, and rewrite the rest as plain elements, in place.

    The page must have been through `finish_loading` and `mark_hidden`. Afterwards a `pre` holds
    only its code, each tab's panel follows its label, and a formula is one element of TeX. Return
    the hidden elements that were removed.
    """
    if tree.body is None:
        return []
    diagrams.convert_diagrams(tree)
    struck = semantics.find_struck_by_style_sheet(tree)
    # Most of a page's elements are inside these two, so they go before the page is indexed.
    hidden.remove_svgs(tree.tags("svg"))
    blocks = code.flatten_blocks(tree.tags("pre"))
    index = index_elements(tree.body)
    formulas.convert_marked_formulas(index)
    hidden.remove_non_content(index)
    controls.name_icons(index)
    controls.expand_tabs(index)
    code.clean_code(blocks, index)
    controls.clean_controls(index)
    removed = hidden.remove_hidden(index)
    formulas.convert_text_formulas(tree.body)
    # These parse parts of the page again, which leaves the index without the nodes in them.
    lists.mark_tasks(index)
    semantics.strike_out(index, struck)
    notes.move_inline_notes(index)
    semantics.restore_semantics(index)
    lists.nest_flat_lists(index)
    return removed
