"""Removing what is hidden for good, and keeping what is hidden only until it is wanted."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.controls import unfolds_prose
from pulpie_cli.html.clean.styles import is_hidden_by_style
from pulpie_cli.html.clean.survey import Survey, Trait
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    detach,
    first_content_child,
    limit_nesting,
    next_sibling,
    normalized_text,
    previous_sibling,
    short_text,
)
from pulpie_cli.html.render.media import is_tracker, sources, tick_of
from pulpie_cli.text.html_tags import HEADING_LEVELS

# Utility classes that undo `hidden` on a wide screen.
_SHOWN_WHEN_WIDE = re.compile(
    r"(?:^|\s)(?:(?:sm|md|lg|\d?xl):|d-(?:sm|md|lg|xx?l)-)(?:block|flex|grid|inline|table|contents)"
)
_FOLDED = re.compile(
    r"accordion|collaps|faq|answer|spoiler|tab[-_]*(?:pane|content|item|body|block)|tabpanel"
    r"|until-found|disclosure|expand|read-?more|toggle[-_]*content",
    re.IGNORECASE,
)
_NAVIGATION = re.compile(r"nav|menu|dropdown", re.IGNORECASE)
_SHORTEST_PAGE = 200  # Characters. A page that shows fewer is waiting for a script.
_TIMES_THE_VISIBLE = 2
_TIMES_WITH_NO_HEART = 20  # With no title or main element in it, a hidden box may be a long notice.
_CELL_WRAPPERS = 3
_NODES_IN_TICK = 20
_NODES_IN_QUESTION = 20
_NODES_BEFORE_SAMPLE = 40


def remove_unseen(found: Survey) -> None:
    """Remove what is never content, whatever is around it."""
    for trait in (Trait.SCRIPT, Trait.UNSEEN):
        for node in found.nodes[trait]:
            detach(node)
    for node in found.nodes[Trait.SPOKEN]:
        if not _fills_cell(node):
            detach(node)


def remove_drawings(drawings: list[LexborNode]) -> None:
    for drawing in drawings:
        title = first_content_child(drawing)
        name = normalized_text(title) if title is not None and title.tag == "title" else ""
        name = attribute(drawing, "aria-label") or name or tick_of(drawing)
        if name and _fills_cell(drawing):
            drawing.insert_before(name)
        detach(drawing)


def _fills_cell(node: LexborNode) -> bool:
    """In a table of ticks and crosses, the words for a screen reader are the data."""
    cell = next((outer for outer in ancestors(node, _CELL_WRAPPERS) if outer.tag == "td"), None)
    text = None if cell is None else short_text(cell, _NODES_IN_TICK)
    return text is not None and text == normalized_text(node)


def remove(found: Survey) -> list[LexborNode]:
    """Remove what is hidden for good, and return it."""
    nodes = found.nodes
    hidden = [
        *(node for node in nodes[Trait.HIDDEN] if not _is_open_dialog(node)),
        *(node for node in nodes[Trait.MODAL] if attribute(node, "aria-hidden") == "true"),
        *(node for node in nodes[Trait.STYLED] if is_hidden_by_style(node)),
        *(
            node
            for node in nodes[Trait.HIDDEN_BY_CLASS]
            if not _SHOWN_WHEN_WIDE.search(attribute(node, "class"))
        ),
    ]
    hidden = [node for node in hidden if node.mem_id not in found.revealed and not _is_folded(node)]
    images = {node.mem_id for node in limit_nesting(nodes[Trait.NOSCRIPT]) if _replaces_image(node)}
    hidden += [node for node in nodes[Trait.NOSCRIPT] if node.mem_id not in images]
    page = _whole_page(found.body, hidden)
    for node in hidden:
        if node.mem_id not in page:
            detach(node)
        elif node.tag == "noscript":
            node.unwrap()
    return [node for node in hidden if node.mem_id not in page]


def _is_open_dialog(node: LexborNode) -> bool:
    return node.tag == "dialog" and "open" in node.attributes


def _is_folded(node: LexborNode) -> bool:
    """Whether this is a closed panel of an accordion or of a set of tabs."""
    attributes = node.attributes
    names = " ".join(attributes.get(name) or "" for name in ("class", "id", "role", "hidden"))
    if "modal" in names:
        return False
    if "aria-labelledby" in attributes and attributes.get("role", node.tag) in ("region", "div"):
        return True
    # Slate has a `pre` for each language.
    if node.id == "more" or (node.tag == "pre" and "tab-" in names):
        return True
    if _FOLDED.search(names) and not _NAVIGATION.search(names):
        return True
    previous = previous_sibling(node)
    if previous is None or not previous.is_element_node:
        return False
    return _opens(previous, node) or _is_other_sample(node, previous)


def _opens(control: LexborNode, node: LexborNode) -> bool:
    """Whether `control` is a question or a heading that unfolds the node."""
    if node.tag not in ("div", "dd") or control.tag == "p":
        return False
    if control.tag == "button" and unfolds_prose(control):
        return True
    if control.tag in HEADING_LEVELS and control.css_first("[aria-expanded]") is not None:
        return True
    return (short_text(control, _NODES_IN_QUESTION) or "").rstrip(" +").endswith(("?", "？"))


def _is_other_sample(node: LexborNode, previous: LexborNode) -> bool:
    """Tabs with no markup to say so: one code sample beside a different one."""
    if previous.tag != node.tag or (code := _sample(node)) is None:
        return False
    other = _sample(previous)
    return other is not None and normalized_text(other) != normalized_text(code)


def _sample(box: LexborNode) -> LexborNode | None:
    inside = islice(box.traverse(), _NODES_BEFORE_SAMPLE)
    return next((inner for inner in inside if inner.tag == "pre"), None)


def _replaces_image(noscript: LexborNode) -> bool:
    """Put the image that a `noscript` holds in the place of its lazy twin."""
    image = noscript.css_first("img")
    if image is None or is_tracker(image) or normalized_text(noscript):
        return False
    for neighbour in filter(None, (previous_sibling(noscript), next_sibling(noscript))):
        twin = neighbour.css_first("img") if neighbour.tag in ("img", "picture") else None
        if twin is None:
            continue
        addresses = [url for url in sources(twin) if url and not url.startswith("data:")]
        is_alike = attribute(twin, "alt") == attribute(image, "alt")
        if is_alike or not addresses or attribute(image, "src") in addresses:
            detach(neighbour)
            break
    noscript.unwrap()
    return True


def _whole_page(body: LexborNode, hidden: list[LexborNode]) -> set[int]:
    """The hidden elements around the page's text, if that waits for a script."""
    outermost = _outermost(hidden, {node.mem_id for node in hidden})
    sizes = [_size(node) for node in outermost]
    largest = max(sizes, default=0)
    if largest < _SHORTEST_PAGE:
        return set()
    wrapper = outermost[sizes.index(largest)]
    titles = wrapper.css("h1")
    heart = titles[0] if titles else wrapper.css_first("main, article")
    if not titles or len(titles) < len(body.css("h1")):
        visible = _size(body) - sum(sizes)
        is_plainly_page = heart is not None or visible < _SHORTEST_PAGE
        if largest < visible * (_TIMES_THE_VISIBLE if is_plainly_page else _TIMES_WITH_NO_HEART):
            return set()
    return {node.mem_id for node in (wrapper, *ancestors(heart or wrapper))}


def _outermost(nodes: list[LexborNode], ids: set[int]) -> list[LexborNode]:
    """Those that are still in the page and inside none of the others."""
    is_clear: dict[int, bool] = {}
    outermost = {}
    for node in nodes:
        path = []
        above: LexborNode | None = node.parent
        while above is not None and above.mem_id not in is_clear:
            if above.mem_id in ids or above.tag == "body":
                is_clear[above.mem_id] = above.tag == "body"
            else:
                path.append(above.mem_id)
                above = above.parent
        clear = above is not None and is_clear[above.mem_id]
        is_clear.update(dict.fromkeys(path, clear))
        if clear:
            outermost[node.mem_id] = node
    return list(outermost.values())


def _size(node: LexborNode) -> int:
    return len("".join(node.text_lexbor().split()))
