"""Apply a learned layout to one page."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.core.document import SiteLayout
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.title import declared_title
from pulpie_cli.html import selectors

LEARNED = "learned"
"""The name of a learned layout, where results name a recipe."""

# A part that is named only by its position is dropped only while it is as short as boilerplate is.
MAX_POSITIONAL_CHARS = 500
_MAX_TITLE_HEADINGS = 3
_WORD = re.compile(r"\w+")


def find_layout(
    tree: LexborHTMLParser, layouts: Sequence[SiteLayout]
) -> tuple[SiteLayout | None, list[LexborNode]]:
    """Return the first layout that fits the page, with the content root if it names one."""
    for layout in layouts:
        if layout.content and (not layout.detect or tree.css_first(layout.detect)):
            roots = tree.css(layout.content)
            if len(roots) == 1 and _fits(layout, roots[0], tree):
                return layout, roots
    return next((layout for layout in layouts if not (layout.content or layout.recipe)), None), []


def _fits(layout: SiteLayout, root: LexborNode, tree: LexborHTMLParser) -> bool:
    if root.tag != "body":
        return _holds_content(root, tree)
    # Every page has a body, and a new design may keep one name, such as the footer's.
    named = [selector for selector in layout.drop if ":" not in selector]
    return 2 * sum(tree.css_first(selector) is not None for selector in named) >= len(named)


def _holds_content(root: LexborNode, tree: LexborHTMLParser) -> bool:
    """Tell whether a root has the page's code and most of its paragraphs.

    If not, the page is of another template that uses the same name for something else.
    """
    if len(root.css("pre")) < len(tree.css("pre")):
        return False
    inside, everywhere = root.css("p"), tree.css("p")
    if 2 * len(inside) >= len(everywhere):
        return bool(root.text(strip=True))
    chars_inside = len(root.text(strip=True))
    own = {paragraph.mem_id for paragraph in inside}
    outside = (p for p in everywhere if p.mem_id not in own and not p.css_first("a"))
    return (
        chars_inside >= sum(len(paragraph.text(strip=True)) for paragraph in outside) / 2
        and chars_inside > 0
    )


def find_boilerplate(tree: LexborHTMLParser, layout: SiteLayout | None) -> list[LexborNode]:
    """Return what a layout drops from a page, but never anything that holds code."""
    found = []
    for selector in layout.drop if layout else ():
        for node in selectors.find(tree, [selector]):
            is_too_long = ":" in selector and len(node.text(strip=True)) > MAX_POSITIONAL_CHARS
            if not is_too_long and not node.css_first("pre"):
                found.append(node)
    return found


def set_title(tree: LexborHTMLParser, head: PageHead, layout: SiteLayout) -> str:
    """Return the page's own title, and put it above the content if no first heading has it."""
    assert tree.body is not None
    title = head.title.removeprefix(layout.title_prefix).removesuffix(layout.title_suffix)
    if title == head.title:
        title = declared_title(head)
    if layout.title not in ("", "title") and (heading := tree.body.css_first(layout.title)):
        title = " ".join(heading.text().split()) or title
    headings = tree.body.css("h1, h2, h3")[:_MAX_TITLE_HEADINGS]
    first_h1 = tree.body.css_first("h1")
    if title and headings and not first_h1 and _says(headings[0], title):
        return " ".join(headings[0].text().split())  # So that the heading is not said twice.
    if not (layout.title and title and first_h1) or _says(first_h1, title):
        return title
    # The h1 is the site's name, or the first section's, and would be taken for the title.
    if own := next((heading for heading in headings if _says(heading, title, exactly=True)), None):
        own.decompose()
    heading = tree.create_node("h1")
    heading.insert_child(title)
    first = tree.body.first_child
    assert first is not None
    first.insert_before(heading)
    return title


def _says(heading: LexborNode, title: str, *, exactly: bool = False) -> bool:
    words, title_words = (set(_WORD.findall(text.casefold())) for text in (heading.text(), title))
    if exactly:
        return words == title_words
    return 2 * len(words & title_words) > len(words | title_words) or title_words <= words
