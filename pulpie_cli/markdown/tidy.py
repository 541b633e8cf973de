"""Leave in the tree what a reader of the page can see."""

from selectolax.lexbor import LexborHTMLParser


def tidy(tree: LexborHTMLParser) -> None:
    """Remove what a reader never sees."""
    for node in tree.css(
        "script, style, template, svg, noscript, button, select, textarea, input, [hidden]"
    ):
        if node.tag not in ("html", "body"):
            node.decompose(recursive=False)
