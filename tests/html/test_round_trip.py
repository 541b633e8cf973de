"""Render generated pages, parse them back with markdown-it-py, and compare the two trees."""

import random
from html import escape

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.html.helpers import PARSER, render_body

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


class PageGenerator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def repeat(self, make, max_count):
        return "".join(make() for _ in range(self.random.randint(1, max_count)))

    def text(self):
        return escape(self.repeat(lambda: self.random.choice(WORDS), 4))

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

        # The renderer separates two links that touch, on purpose.
        return self.repeat(part, 4).replace("</a><a ", "</a> <a ")

    def row(self, cell):
        return "<tr>" + "".join(f"<{cell}>{self.inline(2)}c</{cell}>" for _ in range(2))

    def blocks(self, depth=3):
        def block():
            tag = self.random.choice(["p", "p", "pre", "h2", "table", "ul", "ol", "blockquote"])
            if tag == "pre":
                return f"<pre>c{self.repeat(self.text, 4)}c</pre>"
            if tag == "h2":
                return f"<h2>c{self.inline(2)}</h2>"
            if tag == "table":
                return f"<table>{self.row('th')}{self.row('td')}</table>"
            if tag == "p" or not depth:
                return f"<p>{self.inline()}</p>"
            if tag == "blockquote":
                return f"<blockquote>{self.blocks(depth - 1)}</blockquote>"
            return f"<{tag}>{self.repeat(lambda: f'<li>c{self.blocks(depth - 1)}</li>', 3)}</{tag}>"

        return self.repeat(block, 3)


def walk_content(node, containers=(), styles=frozenset()):
    """Yield each character, image and code block, with the blocks and styles that it is in."""
    gap = [(" ", (), ())] * (node.tag not in ("-text", "img", "a", "span", *STYLES))
    yield from gap
    if node.is_text_node:
        yield from ((character, containers, styles) for character in node.text_content)
    elif node.tag in ("img", "pre"):
        yield (
            (node.tag, node.attributes.get("src"), node.text().removesuffix("\n")),
            containers,
            styles,
        )
    else:
        containers = (
            (*containers, (node.tag, node.mem_id)) if node.tag in CONTAINERS else containers
        )
        styles = styles | {STYLES.get(node.tag) or node.attributes.get("href")} - {None}
        for child in node.iter(include_text=True):
            yield from walk_content(child, containers, styles)
    yield from gap


def visible_content(html):
    """Return the page's content, with white space collapsed and blocks numbered in order."""
    found, numbers = [], {}
    for piece, containers, styles in walk_content(
        LexborHTMLParser(f"<!doctype html><body>{html}").body
    ):
        if piece not in (" ", "\n"):
            path = [(tag, numbers.setdefault(key, len(numbers))) for tag, key in containers]
            found.append((piece, path, styles))
        elif found and found[-1] != " ":
            found.append(" ")
    return found


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_the_markdown_parses_back_to_what_the_page_showed(first_seed):
    for seed in range(first_seed, first_seed + 100):
        html = PageGenerator(seed).blocks()
        assert visible_content(PARSER.render(render_body(html))) == visible_content(html), (
            f"seed {seed}"
        )
