"""Parsing a page that may have declarative shadow DOM."""

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.extract.parse import parse


def parse_page(html: str, *, max_nesting: int, name: str) -> LexborHTMLParser:
    """The tree of `html`, with its shadow roots in the place where a browser shows them."""
    tree = parse(html, max_nesting=max_nesting, name=name)
    # The first test is the quicker.
    if tree.tags("template") and ("shadowroot" in html or "shadowRootMode" in html):
        from pulpie_cli.extract.slots import flattened, with_roots

        html = flattened(parse(with_roots(html), max_nesting=max_nesting, name=name))
        return parse(html, max_nesting=max_nesting, name=name)
    return tree
