"""Generated pages are rendered, parsed back by markdown-it-py, and compared with themselves."""

import random
from html import escape

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.html.helpers import READER, body_of

TOKENS = r"""
    a b word x_y __init__ 1 2. 3) 警告 ： “ ” é € 😀 a@b.c http://e.com
    * ** _ ` `` ``` ~ ~~ ~~~ \ \* # ## > - + --- === | :-: ! [ ] ( ) ]( [x] [a]: [^1]
    < <b> </b> <!-- & &amp; &#35; $ . , ' " :
"""
WORDS = [*TOKENS.split(), *[" "] * 25, "\n"]
STYLES = {"b": "strong", "strong": "strong", "i": "em", "em": "em", "s": "s", "del": "s"}
STYLES |= {"sup": "sup", "sub": "sub", "code": "code"}
CONTAINERS = ("ul", "ol", "li", "blockquote", "h2", "table", "tr", "th", "td")
TARGETS = [
    "https://e.com/a",
    "https://e.com/a_(b)",
    "https://e.com/a)*b*",
    "https://e.com/?a&copy;",
]


class Pages:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def some(self, make, most):
        return "".join(make() for _ in range(self.random.randint(1, most)))

    def text(self):
        return escape(self.some(lambda: self.random.choice(WORDS), 4))

    def inline(self, depth=3, inside=()):
        def part():
            tag = self.random.choice([*STYLES, "a", "span", "br", "img", *[""] * 8])
            if not tag or not depth or (tag == "a" and "a" in inside):
                return self.text()
            if tag == "br":
                return "<br>"
            if tag == "img":
                return f'<img src="https://e.com/i.png" alt="{self.text()}">'
            if tag == "code":
                return f"<code>{self.text()}</code>"
            href = f' href="{escape(self.random.choice(TARGETS))}"' if tag == "a" else ""
            return f"<{tag}{href}>{self.inline(depth - 1, (*inside, tag))}</{tag}>"

        # The renderer parts two links that touch, on purpose.
        return self.some(part, 4).replace("</a><a ", "</a> <a ")

    def row(self, cell):
        return "<tr>" + "".join(f"<{cell}>{self.inline(2)}c</{cell}>" for _ in range(2))

    def blocks(self, depth=3):
        def block():
            tag = self.random.choice(["p", "p", "pre", "h2", "table", "ul", "ol", "blockquote"])
            if tag == "pre":
                return f"<pre>c{self.some(self.text, 4)}c</pre>"
            if tag == "h2":
                return f"<h2>c{self.inline(2)}</h2>"
            if tag == "table":
                return f"<table>{self.row('th')}{self.row('td')}</table>"
            if tag == "p" or not depth:
                return f"<p>{self.inline()}</p>"
            if tag == "blockquote":
                return f"<blockquote>{self.blocks(depth - 1)}</blockquote>"
            return f"<{tag}>{self.some(lambda: f'<li>c{self.blocks(depth - 1)}</li>', 3)}</{tag}>"

        return self.some(block, 3)


def pieces(node, place=(), styles=frozenset()):
    """Each character, image and code block, with the blocks and the styles that it is in."""
    gap = [(" ", (), ())] * (node.tag not in ("-text", "img", "a", "span", *STYLES))
    yield from gap
    if node.is_text_node:
        yield from ((character, place, styles) for character in node.text_content)
    elif node.tag in ("img", "pre"):
        yield (node.tag, node.attributes.get("src"), node.text().removesuffix("\n")), place, styles
    else:
        place = (*place, (node.tag, node.mem_id)) if node.tag in CONTAINERS else place
        styles = styles | {STYLES.get(node.tag) or node.attributes.get("href")} - {None}
        for child in node.iter(include_text=True):
            yield from pieces(child, place, styles)
    yield from gap


def shown(html):
    """The page's pieces, with white space folded and blocks numbered in order."""
    found, numbers = [], {}
    for piece, place, styles in pieces(LexborHTMLParser(f"<!doctype html><body>{html}").body):
        if piece not in (" ", "\n"):
            path = [(tag, numbers.setdefault(key, len(numbers))) for tag, key in place]
            found.append((piece, path, styles))
        elif found and found[-1] != " ":
            found.append(" ")
    return found


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_a_reader_parses_what_the_page_showed(first_seed):
    for seed in range(first_seed, first_seed + 100):
        html = Pages(seed).blocks()
        assert shown(READER.render(body_of(html))) == shown(html), f"seed {seed}"
