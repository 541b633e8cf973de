"""Reduce a sample page to its texts and the elements that a selector could name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.builtin.engine import BuiltinEngine
from pulpie_cli.extract.content import RemovalReason, extract_content
from pulpie_cli.extract.head import read_head
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.parse import finish_loading, parse_page
from pulpie_cli.text.html_tags import BLOCK_TAGS, HEADING_LEVELS

_UNSEEN_TAGS = frozenset({"script", "style", "template", "noscript", "svg", "select", "button"})
_LANDMARK_TAGS = frozenset({"main", "article", "nav", "header", "footer", "aside", "address"})
# A name that needs no escaping in a selector.
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]{0,60}", re.ASCII)
# A link or a span directly in one of these is a part of the page, and not of a sentence.
_WRAPPER_TAGS = _LANDMARK_TAGS | {"body", "div", "section"}
_SMALL_PRINT_TAGS = frozenset({"font", "small"})
_MAX_CLASSES = 4
# Each table that lays out a page takes four steps, and has a few columns and spacers.
_MAX_PATH_STEPS = 32
_MAX_COLUMNS = 4
_MAX_IMAGE_NAME_CHARS = 30
_DIGITS = re.compile(r"\d+")
_SECTION_NUMBER = re.compile(r"\d+(?:[.-]\d{1,3})+\.?")


@dataclass(slots=True)
class PageText:
    """One text node."""

    text: str
    key: str
    """The text with its numbers masked, so that a footer with a date still repeats."""
    is_link: bool
    context: str
    """The tag of the heading or `pre` that it is in, if any."""
    is_rejected: bool = False
    """Whether the engine left it out."""
    is_gone: bool = False
    """Whether it is hidden, or a recipe left it out, so that no layout needs to."""


@dataclass(slots=True)
class PageElement:
    """An element that holds `texts[start:end]`."""

    tag: str
    names: str
    """Its tag, id, classes and role."""
    selectors: list[str]
    """Each way to name it, best first."""
    start: int
    end: int = 0
    parent: "PageElement | None" = field(default=None, compare=False, repr=False)
    step: str = ""
    """The selector that tells it from its siblings by position, if a cheap one does."""


@dataclass(slots=True)
class PageOutline:
    """What layout learning needs to know of one page."""

    title: str
    recipe: str = ""
    """The name of the recipe that found its content, if one did."""
    texts: list[PageText] = field(default_factory=list)
    elements: list[PageElement] = field(default_factory=list)


def outline_page(page: Resource, options: ExtractOptions) -> PageOutline:
    """Parse a page, and mark what its recipe or the builtin engine would leave out.

    It is always the builtin engine, so that every machine learns the same layout.
    """
    tree = parse_page(page.text(), max_nesting=options.max_nesting, name=page.url)
    head = read_head(tree, page.url)
    outline = PageOutline(head.title)
    if tree.body is None:
        return outline
    finish_loading(tree)
    texts = _walk(tree.body, outline)
    extraction = extract_content(tree, head, BuiltinEngine(), options)
    outline.recipe = extraction.recipe.name if extraction.recipe and extraction.roots else ""
    for reason, nodes in extraction.removed.items():
        is_engine = reason in (RemovalReason.ENGINE, RemovalReason.MENU)
        for text in filter(None, map(texts.get, _text_ids(nodes))):
            text.is_rejected, text.is_gone = True, text.is_gone or not is_engine
    return outline


def _text_ids(nodes: Iterable[LexborNode]) -> Iterator[int]:
    for node in nodes:
        below = node.traverse(include_text=True) if node.first_child else (node,)
        yield from (descendant.mem_id for descendant in below)


def _walk(body: LexborNode, outline: PageOutline) -> dict[int, PageText]:
    """Fill in the outline, and return its texts by the ids of their nodes."""
    texts: dict[int, PageText] = {}
    parent: PageElement | None = PageElement("body", "body", ["body"], 0)
    outline.elements += filter(None, [parent])
    stack: list[tuple[LexborNode, PageElement | None, list[PageElement], bool, str]] = []
    siblings: list[PageElement] = []
    node, is_link, context = body.first_child, False, ""
    while node is not None or stack:
        if node is None:
            _close(parent, siblings, len(outline.texts))
            node, parent, siblings, is_link, context = stack.pop()
        elif node.is_text_node:
            if words := " ".join(node.text_lexbor().split()):
                key = words if _SECTION_NUMBER.fullmatch(words) else _DIGITS.sub("0", words)
                text = texts[node.mem_id] = PageText(words, key, is_link, context)
                outline.texts.append(text)
        elif node.is_element_node and (tag := node.tag or "") not in _UNSEEN_TAGS:
            if tag == "img" and is_link:  # A logo or a button, which repeats as a text does.
                name = (node.attributes.get("src") or "").rpartition("/")[2][:_MAX_IMAGE_NAME_CHARS]
                texts[node.mem_id] = PageText(name, name, True, "")
                outline.texts.append(texts[node.mem_id])
            is_named = tag in BLOCK_TAGS or (parent is not None and parent.tag in _WRAPPER_TAGS)
            element = _describe(node, tag, parent, len(outline.texts)) if is_named else None
            if element:
                outline.elements.append(element)
                siblings.append(element)
            stack.append((node, parent, siblings, is_link, context))
            is_link = is_link or (tag == "a" and "href" in node.attributes)
            context = tag if tag == "pre" or tag in HEADING_LEVELS else context
            node, parent, siblings = node.first_child, element, []
            continue
        node = node.next
    _close(parent, siblings, len(outline.texts))
    return texts


def _describe(node: LexborNode, tag: str, parent: PageElement | None, start: int) -> PageElement:
    attributes = node.attributes
    id_, role = attributes.get("id") or "", attributes.get("role") or ""
    classes = (attributes.get("class") or "").split()
    selectors = [f"{tag}#{id_}"] if _PLAIN_NAME.fullmatch(id_) else []
    selectors += [f"{tag}.{name}" for name in classes[:_MAX_CLASSES] if _PLAIN_NAME.fullmatch(name)]
    selectors += [f"{tag}[role={role}]"] if _PLAIN_NAME.fullmatch(role) else []
    selectors += [tag] if tag in _LANDMARK_TAGS else []
    if parent and parent.tag == "body":  # The same class may mean something else further down.
        selectors += [f"body > {selector}" for selector in selectors]
    return PageElement(tag, " ".join([tag, id_, role, *classes]), selectors, start, parent=parent)


def _close(element: PageElement | None, children: list[PageElement], end: int) -> None:
    """End an element, and name its first and last child of each tag by their position."""
    if element is None:
        return
    element.end = end
    counts, seen = Counter(child.tag for child in children), Counter[str]()
    previous = None
    for child in children:
        tag = child.tag
        seen[tag] += 1
        positions = (("first", 1), ("last", counts[tag]))
        steps = [f"{tag}:{name}-of-type" for name, number in positions if seen[tag] == number]
        if element.selectors and (tag in BLOCK_TAGS or tag in _SMALL_PRINT_TAGS):
            child.selectors += (f"{element.selectors[0]} > {step}" for step in steps)
        if steps:
            child.step = tag if counts[tag] == 1 else steps[0]
        elif previous and previous.tag == tag and previous.step:
            child.step = f"{previous.step} + {tag}" if seen[tag] <= _MAX_COLUMNS else ""
        previous = child


def find_path(element: PageElement) -> str:
    """Return a selector that leads to an element by position, from its nearest named ancestor."""
    steps: list[str] = []
    while element.step and element.parent and len(steps) < _MAX_PATH_STEPS:
        steps.insert(0, element.step)
        element = element.parent
        if element.selectors and ":" not in element.selectors[0]:
            path = " > ".join([element.selectors[0], *steps])
            return path if path.count(">") + path.count("+") <= _MAX_PATH_STEPS else ""
    return ""
