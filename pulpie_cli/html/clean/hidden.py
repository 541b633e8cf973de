"""Remove hidden elements, except those that a reader can reveal, such as accordion panels."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.controls import expands_text_panel
from pulpie_cli.html.clean.index import ElementIndex, Trait
from pulpie_cli.html.css.visibility import ILLEGIBLE, SHOWN_WHEN_WIDE
from pulpie_cli.html.images import icon_symbol, image_urls, is_tracker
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
    text_length,
)
from pulpie_cli.text.html_tags import HEADING_LEVELS

_COLLAPSIBLE = re.compile(
    r"accordion|collaps|faq|answer|spoiler|tab[-_]*(?:pane|content|item|body|block)|tabpanel"
    r"|until-found|disclosure|expand|read-?more|toggle[-_]*content",
    re.IGNORECASE,
)
_NAVIGATION = re.compile(r"nav|menu|dropdown", re.IGNORECASE)
_PANEL_TAGS = frozenset({"div", "dd", "ul", "ol", "dl", "table", "section"})
_SCRIPTED_CONTROL = '[onclick], a[href^="javascript:"]'
_EXPANDS = re.compile(r"toggle|show|expand|collapse|fold", re.IGNORECASE)
_MAX_MENU_DEPTH = 4
_INVISIBLE = re.compile(r"visibility\s*:\s*hidden")
_CONTENT_NAME = re.compile(r"content|article|post|entry", re.IGNORECASE)
_MIN_PAGE_CHARS = 200  # A page that shows fewer is waiting for a script.
# A hidden element is taken for the page if it has this many times the visible text.
_MIN_HIDDEN_RATIO = 2
_MIN_HIDDEN_RATIO_WITHOUT_MAIN = 20  # With no title or `main` in it, it may be a long notice.
_MAX_CELL_WRAPPERS = 3
_MAX_ICON_CELL_NODES = 20
_MAX_QUESTION_NODES = 20
_MAX_NODES_BEFORE_SAMPLE = 40


def remove_svgs(svgs: list[LexborNode]) -> None:
    """Remove inline SVG. An icon that is all of a table cell leaves its name behind."""
    for svg in svgs:
        if _fills_cell(svg) and (name := _icon_name(svg)):
            svg.insert_before(name)
        detach(svg)


def _icon_name(svg: LexborNode) -> str:
    title = first_content_child(svg)
    name = normalized_text(title) if title is not None and title.tag == "title" else ""
    return attribute(svg, "aria-label") or name or icon_symbol(svg)


def remove_non_content(index: ElementIndex) -> None:
    """Remove scripts, styles, text for screen readers and all else that is never content."""
    for trait in (Trait.SCRIPT, Trait.NEVER_CONTENT):
        for node in index.nodes[trait]:
            detach(node)
    for node in index.nodes[Trait.SCREEN_READER_ONLY]:
        if _fills_cell(node):
            index.revealed.add(node.mem_id)
        else:
            detach(node)


def _fills_cell(node: LexborNode) -> bool:
    """Return whether the node is all of a table cell, where the label of an icon is the data."""
    cell = next((outer for outer in ancestors(node, _MAX_CELL_WRAPPERS) if outer.tag == "td"), None)
    text = None if cell is None else short_text(cell, _MAX_ICON_CELL_NODES)
    return text is not None and text == normalized_text(node)


def remove_hidden(index: ElementIndex) -> list[LexborNode]:
    """Remove the elements that stay hidden from a reader, and return them."""
    nodes = index.nodes
    hidden = [
        *(node for node in nodes[Trait.HIDDEN] if not _is_open_dialog(node)),
        *(node for node in nodes[Trait.MODAL] if attribute(node, "aria-hidden") == "true"),
        *(
            node
            for node in nodes[Trait.HIDDEN_BY_CLASS]
            if not SHOWN_WHEN_WIDE.search(attribute(node, "class"))
        ),
    ]
    hidden = [
        node
        for node in hidden
        if node.mem_id not in index.revealed and not _is_collapsed_panel(node)
    ]
    images = {
        node.mem_id for node in limit_nesting(nodes[Trait.NOSCRIPT]) if _unwrap_noscript_image(node)
    }
    hidden += [node for node in nodes[Trait.NOSCRIPT] if node.mem_id not in images]
    page = _find_hidden_page(index.body, hidden)
    for node in hidden:
        if node.mem_id not in page:
            detach(node)
        elif node.tag == "noscript":
            node.unwrap()
    return [node for node in hidden if node.mem_id not in page]


def _is_open_dialog(node: LexborNode) -> bool:
    return node.tag == "dialog" and "open" in node.attributes


def _is_collapsed_panel(node: LexborNode) -> bool:
    """Return whether this is a closed panel of an accordion or of a tab set."""
    attributes = node.attributes
    names = " ".join(attributes.get(name) or "" for name in ("class", "id", "role", "hidden"))
    if "modal" in names or attributes.get("hidden") == ILLEGIBLE:
        return False
    if "aria-labelledby" in attributes and attributes.get("role", node.tag) in ("region", "div"):
        return True
    # Slate has a `pre` for each language.
    if node.id == "more" or (node.tag == "pre" and "tab-" in names):
        return True
    if _COLLAPSIBLE.search(names) and not _NAVIGATION.search(names):
        return True
    previous = previous_sibling(node)
    if previous is None or not previous.is_element_node:
        return False
    return _is_toggle_for(previous, node) or _is_alternative_sample(node, previous)


def _is_toggle_for(control: LexborNode, node: LexborNode) -> bool:
    """Return whether `control` is a button, question or heading that expands the node."""
    link = control.css_first(_SCRIPTED_CONTROL) if node.tag in _PANEL_TAGS else None
    if link is not None and _EXPANDS.search(attribute(link, "onclick") + attribute(link, "href")):
        return not any(_is_navigation(part) for part in (node, *ancestors(node, _MAX_MENU_DEPTH)))
    if node.tag not in ("div", "dd") or control.tag == "p":
        return False
    if control.tag == "button" and expands_text_panel(control):
        return True
    if control.tag in HEADING_LEVELS and control.css_first("[aria-expanded]") is not None:
        return True
    return (short_text(control, _MAX_QUESTION_NODES) or "").rstrip(" +").endswith(("?", "？"))


def _is_navigation(node: LexborNode) -> bool:
    return bool(
        _NAVIGATION.search(f"{node.tag} {attribute(node, 'class')} {attribute(node, 'id')}")
    )


def _is_alternative_sample(node: LexborNode, previous: LexborNode) -> bool:
    """Return whether the two hold different code samples, as tabs without tab markup do."""
    if previous.tag != node.tag or (code := _find_sample(node)) is None:
        return False
    other = _find_sample(previous)
    return other is not None and normalized_text(other) != normalized_text(code)


def _find_sample(box: LexborNode) -> LexborNode | None:
    inside = islice(box.traverse(), _MAX_NODES_BEFORE_SAMPLE)
    return next((inner for inner in inside if inner.tag == "pre"), None)


def _unwrap_noscript_image(noscript: LexborNode) -> bool:
    """Replace a lazy-loaded image with the copy in a `noscript`. Return False if it holds none."""
    image = noscript.css_first("img")
    if image is None or is_tracker(image) or normalized_text(noscript):
        return False
    for neighbour in filter(None, (previous_sibling(noscript), next_sibling(noscript))):
        lazy_image = neighbour.css_first("img") if neighbour.tag in ("img", "picture") else None
        if lazy_image is None:
            continue
        urls = [url for url in image_urls(lazy_image) if url and not url.startswith("data:")]
        has_same_alt = attribute(lazy_image, "alt") == attribute(image, "alt")
        if has_same_alt or not urls or attribute(image, "src") in urls:
            detach(neighbour)
            break
    noscript.unwrap()
    return True


def _find_hidden_page(body: LexborNode, hidden: list[LexborNode]) -> set[int]:
    """Return the `mem_id`s of the elements that hide the whole page until a script runs."""
    outermost = _outermost(hidden, {node.mem_id for node in hidden})
    sizes = [text_length(node) for node in outermost]
    largest = max(sizes, default=0)
    if not largest:
        return set()
    wrapper = outermost[sizes.index(largest)]
    # In UTF-8, a script that says as much in fewer characters takes more bytes for each.
    if len("".join(wrapper.text_lexbor().split()).encode()) < _MIN_PAGE_CHARS:
        return set()
    titles = wrapper.css("h1")
    main = titles[0] if titles else wrapper.css_first("main, article")
    if not titles or len(titles) < len(body.css("h1")):
        visible = text_length(body) - sum(sizes)
        is_plainly_page = main is not None or visible < _MIN_PAGE_CHARS or _awaits_script(wrapper)
        min_ratio = _MIN_HIDDEN_RATIO if is_plainly_page else _MIN_HIDDEN_RATIO_WITHOUT_MAIN
        if largest < visible * min_ratio:
            return set()
    return {node.mem_id for node in (wrapper, *ancestors(main or wrapper))}


def _awaits_script(node: LexborNode) -> bool:
    """Return whether an element is named as content, and keeps its room while it is invisible."""
    is_invisible = _INVISIBLE.search(attribute(node, "style")) is not None
    is_content = _CONTENT_NAME.search(f"{node.id} {attribute(node, 'class')}") is not None
    return is_invisible and is_content and bool(node.parser.tags("script"))


def _outermost(nodes: list[LexborNode], ids: set[int]) -> list[LexborNode]:
    """Return the nodes that are still in the page and inside none of the others."""
    is_top_level: dict[int, bool] = {}
    outermost = {}
    for node in nodes:
        path = []
        ancestor: LexborNode | None = node.parent
        while ancestor is not None and ancestor.mem_id not in is_top_level:
            if ancestor.mem_id in ids or ancestor.tag == "body":
                is_top_level[ancestor.mem_id] = ancestor.tag == "body"
            else:
                path.append(ancestor.mem_id)
                ancestor = ancestor.parent
        top_level = ancestor is not None and is_top_level[ancestor.mem_id]
        is_top_level.update(dict.fromkeys(path, top_level))
        if top_level:
            outermost[node.mem_id] = node
    return list(outermost.values())
