import pytest
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.extract.content import find_large_menus

LINKS = '<a href="/">link</a>' * 30
CASES = {
    "a menu above the title": (f"<nav>{LINKS}</nav><h1>a</h1>", ["nav"]),
    "only the outer of two": (f"<header><nav>{LINKS}</nav></header><h1>a</h1>", ["header"]),
    "a small one": ('<nav><a href="/">link</a></nav><h1>a</h1>', []),
    "a table of contents": (f"<h1>a</h1><nav>{LINKS}</nav>", []),
    "one in the content": (f"<main><nav>{LINKS}</nav><h1>a</h1></main>", []),
    "a header that holds the title": (f"<header>{LINKS}<h1>a</h1></header>", []),
    "a page with code": (f"<nav>{LINKS}</nav><h1>a</h1><pre>b</pre>", []),
    "a page with no title": (f"<nav>{LINKS}</nav>", []),
}


@pytest.mark.parametrize("case", CASES)
def test_only_a_sites_own_menus_go_unjudged(case):
    html, expected = CASES[case]
    assert [node.tag for node in find_large_menus(LexborHTMLParser(html).body)] == expected
