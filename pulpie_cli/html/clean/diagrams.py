"""Replace each diagram that is drawn as inline SVG with the words on it."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    classes,
    create_element,
    detach,
    first_content_child,
    normalized_text,
    previous_sibling,
)
from pulpie_cli.text.html_tags import name_set

_MIN_WORD_LABELS = 2  # A logo or an icon has one at most.
_MAX_GROUP_DEPTH = 24
_MAX_WRAPPERS = 2
_NOT_DRAWN = name_set("defs symbol mask clipPath pattern text foreignObject")
_HIDING_CLASSES = name_set("hidden d-none sr-only visually-hidden")
_CONTROLS = name_set("a button mjx-container")


def convert_diagrams(tree: LexborHTMLParser) -> None:
    """Put a paragraph of its labels, in the order that they are drawn, before each diagram."""
    if not (tree.tags("text") or tree.tags("foreignObject")):
        return
    diagrams: dict[int, tuple[LexborNode, list[str]]] = {}
    for label in tree.css("svg :is(text, foreignObject)"):
        if (svg := _find_drawing(label)) is not None and (text := _visible_text(label)):
            diagrams.setdefault(svg.mem_id, (svg, []))[1].append(text)
    for svg, labels in diagrams.values():
        words = sum(any(map(str.isalpha, label)) for label in labels)
        if words >= _MIN_WORD_LABELS and not _is_decoration(svg):
            _insert_labels(svg, labels)


def _find_drawing(label: LexborNode) -> LexborNode | None:
    """Return the `svg` that shows a label, or None if the label is not shown."""
    inner = label
    for outer in ancestors(label, _MAX_GROUP_DEPTH):
        is_fallback = outer.tag == "switch" and previous_sibling(inner) is not None
        if is_fallback or _is_hidden(inner) or outer.tag in _NOT_DRAWN:
            return None
        if outer.tag == "svg":
            return outer
        inner = outer
    return None


def _is_hidden(node: LexborNode) -> bool:
    get = node.attributes.get
    return (
        get("hidden", "shown") != "shown"
        or not _HIDING_CLASSES.isdisjoint(classes(node))
        or get("display") == "none"
        or get("visibility") == "hidden"
        or "0" in (get("opacity"), get("font-size"))
    )


def _visible_text(label: LexborNode) -> str:
    for unseen in label.css(":is(title, style, script, [hidden])"):
        detach(unseen)
    return " ".join(label.text(separator=" ").split())


def _is_decoration(svg: LexborNode) -> bool:
    if _is_hidden(svg) or attribute(svg, "aria-hidden") == "true":
        return True
    return any(outer.tag in _CONTROLS for outer in ancestors(svg, _MAX_WRAPPERS))


def _insert_labels(svg: LexborNode, labels: list[str]) -> None:
    first = first_content_child(svg)
    title = normalized_text(first) if first is not None and first.tag == "title" else ""
    name = title or attribute(svg, "aria-label")
    text = f"Diagram{f' ({name})' if name else ''}: {' · '.join(labels)}"
    svg.insert_before(create_element(svg, "p", text))
    if (parent := svg.parent) is not None and parent.tag == "pre":  # Mermaid draws over its source.
        parent.unwrap()
