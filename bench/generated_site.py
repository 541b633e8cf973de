"""A docs site of any size, the same on every run."""

import random

from serving import Pages

CHILDREN_A_PAGE = 10
WORDS = ("queue", "worker", "signal", "buffer", "socket", "thread", "cache", "index", "parser")


def address(number: int) -> str:
    return f"/docs/part{number % 50}/page{number}.html" if number else "/docs/"


def generated(count: int) -> Pages:
    """A tree of pages of about 4 KB, each with a menu, prose, code and cross-references."""

    def page(path: str) -> bytes | None:
        digits = path.rpartition("/page")[2].removesuffix(".html")
        number = int(digits) if digits.isdigit() else 0
        if path != address(number) or number >= count:
            return None
        chance = random.Random(number)
        first = number * CHILDREN_A_PAGE + 1
        menu = [*range(20), *range(first, min(first + CHILDREN_A_PAGE, count))]
        items = "".join(f'<li><a href="{address(each)}">Page {each}</a></li>' for each in menu)
        sections = "".join(
            f"<h2>Step {step}</h2><p>{' '.join(chance.choices(WORDS, k=70))}. "
            f'See <a href="{address(chance.randrange(count))}">another page</a>.</p>'
            f'<pre><code class="language-python">run({number}, {step})</code></pre>'
            for step in range(4)
        )
        return (
            f"<!doctype html><title>Page {number}</title><nav><ul>{items}</ul></nav>"
            f"<main><h1>Page {number}</h1>{sections}</main>"
        ).encode()

    return page
