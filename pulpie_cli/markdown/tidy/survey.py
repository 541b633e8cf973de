"""The one walk over a page that finds all there is to tidy.

A CSS query costs as much for each selector in it as a tenth of this walk, and there would be more
than a hundred.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from selectolax.lexbor import LexborNode

from pulpie_cli.markdown.tags import names


class Trait(Enum):
    """Why an element needs a closer look."""

    BUTTON = auto()
    CODE_BLOCK = auto()
    CODE_HOLDER = auto()
    FORMULA = auto()
    FURNITURE = auto()
    HIDDEN = auto()
    HIDDEN_BY_CLASS = auto()
    INPUT = auto()
    LOCAL_LINK = auto()
    NOSCRIPT = auto()
    QUOTATION = auto()
    STYLED = auto()
    TAB_LIST = auto()


_UNSEEN_TAGS = names(
    "style template svg select textarea datalist canvas link meta title noembed noframes map"
)
_NOT_ENTERED = names("pre math mjx-container iframe")

_BY_TAG = {
    "button": Trait.BUTTON,
    "code": Trait.CODE_HOLDER,
    "dialog": Trait.HIDDEN,
    "input": Trait.INPUT,
    "math": Trait.FORMULA,
    "mjx-container": Trait.FORMULA,
    "noscript": Trait.NOSCRIPT,
    "pre": Trait.CODE_BLOCK,
    "q": Trait.QUOTATION,
}

_CLASSES = {
    Trait.CODE_HOLDER: """fragment cm-content CodeMirror-code view-lines syntaxhighlighter
        crayon-pre urvanov-syntax-highlighter-pre w3-code js-file-line-container
        code-block codeblock""",
    Trait.FORMULA: """katex math arithmatex mwe-math-element latex ql-img-inline-formula
        formulaInl formulaDsp math-inline math-display stemblock""",
    Trait.FURNITURE: """
        sr-only sr-only-focusable screen-reader-text screen-reader-only screenreader-only
        visually-hidden visuallyhidden visually-hidden-focusable element-invisible show-for-sr
        a11y-hidden assistive-text u-sr-only u-visually-hidden govuk-visually-hidden usa-sr-only
        a-offscreen-text skip-link skip-to-content
        material-icons material-icons-outlined material-symbols-outlined material-symbols-rounded
        copybtn copybutton copy-button copy-btn copy-code-button clipboard-button btn-copy
        line-numbers-wrapper linenodiv crayon-nums crayon-toolbar mw-editsection
        MathJax_Preview twoslash-popup-container hideme""",
    Trait.HIDDEN_BY_CLASS: "hidden d-none is-hidden hide u-hidden",
    Trait.TAB_LIST: """tabs tabbed-labels nav-tabs tab-nav tabs-nav tab-list tablist tab-buttons
        tab-headers tab-header code-tabs-nav vp-tabs-nav vp-code-tabs-nav""",
}
_BY_CLASS = {name: trait for trait, text in _CLASSES.items() for name in text.split()}
_TELLING_CLASSES = frozenset(_BY_CLASS)


@dataclass(slots=True)
class Survey:
    nodes: defaultdict[Trait, list[LexborNode]] = field(default_factory=lambda: defaultdict(list))
    """In page order."""
    by_id: dict[str, LexborNode] = field(default_factory=dict)
    revealed: set[int] = field(default_factory=set)
    """The `mem_id` of each element that is hidden only until a reader asks for it."""


def survey(body: LexborNode) -> Survey:
    """List the elements with each trait, and remove those that are never content."""
    found = Survey()
    resume: list[LexborNode] = []
    node = body.first_child
    while node is not None or resume:
        if node is None:
            node = resume.pop()
        following = node.next
        if node.is_element_node and _look_at(node, found) and (child := node.first_child):
            if following is not None:
                resume.append(following)
            following = child
        node = following
    return found


def _look_at(node: LexborNode, found: Survey) -> bool:
    """Note the element's traits; True if its children need a look too."""
    tag = node.tag or ""
    if tag == "script" and (node.attributes.get("type") or "").startswith("math/"):
        found.nodes[Trait.FORMULA].append(node)
        return False
    if tag in _UNSEEN_TAGS or tag == "script":
        node.decompose(recursive=False)
        return False
    if tag in _BY_TAG:
        found.nodes[_BY_TAG[tag]].append(node)
    if attributes := node.attributes:
        _note_attributes(node, attributes, found)
    return tag not in _NOT_ENTERED


def _note_attributes(node: LexborNode, attributes: Mapping[str, str | None], found: Survey) -> None:
    nodes = found.nodes
    if (given := attributes.get("class")) and not _TELLING_CLASSES.isdisjoint(given.split()):
        for trait in {_BY_CLASS[name] for name in given.split() if name in _BY_CLASS}:
            nodes[trait].append(node)
    if "href" in attributes and "#" in (attributes["href"] or ""):
        nodes[Trait.LOCAL_LINK].append(node)
    if "id" in attributes:
        found.by_id.setdefault(attributes["id"] or "", node)
    if "style" in attributes:
        nodes[Trait.STYLED].append(node)
    if "hidden" in attributes:
        nodes[Trait.HIDDEN].append(node)
    if "role" in attributes and attributes["role"] == "tablist":
        nodes[Trait.TAB_LIST].append(node)
