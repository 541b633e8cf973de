"""Turning a parsed page into what its reader can see, before the content is chosen."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.html import parse
from pulpie_cli.html.clean import code, controls, hidden, lookalikes, maths, tabs
from pulpie_cli.html.clean.survey import survey


def clean_page(tree: LexborHTMLParser) -> list[LexborNode]:
    """Remove what a reader never sees, and put what they can see into plain elements.

    Afterwards a `pre` holds only its code, each tab's panel follows its label, and a formula is
    one element of TeX. The result is the hidden elements that were removed.
    """
    if tree.body is None:
        return []
    parse.finish_loading(tree)
    # These two hold most of a page's elements, which the survey need not see.
    hidden.remove_drawings(tree.tags("svg"))
    blocks = code.flatten(tree.tags("pre"))
    found = survey(tree.body)
    maths.read_elements(found)
    hidden.remove_unseen(found)
    tabs.unfold(found)
    code.normalise(blocks, found)
    controls.remove(found)
    removed = hidden.remove(found)
    maths.read_text(tree.body)
    lookalikes.rewrite(found)
    return removed
