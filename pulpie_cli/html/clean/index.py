"""Index the elements that need cleaning, in a few passes over the page.

A CSS query takes a pass for each selector in it, and there would be more than a hundred. So tags
and classes are each looked up in a table instead.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum, auto

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import limit_nesting, tag_ids
from pulpie_cli.text.html_tags import name_set


class Trait(IntEnum):
    """Why an element needs a closer look."""

    BADGE = auto()
    BUTTON = auto()
    CODE_CONTAINER = auto()
    EDITOR_LIST = auto()
    FILE_NAME = auto()
    FORM = auto()
    FORMULA = auto()
    GRID = auto()
    HEADING = auto()
    HIDDEN = auto()
    HIDDEN_BY_CLASS = auto()
    INLINE_NOTE = auto()
    INPUT = auto()
    LOCAL_LINK = auto()
    MEMBER_LIST = auto()
    MODAL = auto()
    NOSCRIPT = auto()
    OBJECT = auto()
    CELL_PROMPT = auto()
    QUOTATION = auto()
    ROW = auto()
    SCRIPT = auto()
    SIGNATURE = auto()
    PRESERVES_WHITESPACE = auto()
    SCREEN_READER_ONLY = auto()
    INLINE_STYLE = auto()
    STRUCK = auto()
    TAB_LIST = auto()
    TASK_LIST = auto()
    NEVER_CONTENT = auto()


_NodesByTrait = defaultdict[Trait, list[LexborNode]]
"""The elements that have each trait, in document order."""

_TAGS = {
    Trait.BUTTON: "button",
    Trait.CODE_CONTAINER: "code",
    Trait.FORM: "form",
    Trait.FORMULA: "math",
    Trait.HIDDEN: "dialog",
    Trait.INPUT: "input textarea",
    Trait.NOSCRIPT: "noscript",
    Trait.OBJECT: "object embed",
    Trait.QUOTATION: "q",
    Trait.SCRIPT: "script",
    Trait.NEVER_CONTENT: "style template select datalist canvas title noembed noframes",
}
_CUSTOM_TAGS = {"mjx-container": Trait.FORMULA, "d-footnote": Trait.INLINE_NOTE}
_BY_TAG = {number: trait for trait, text in _TAGS.items() for number in tag_ids(text)}

TASK_LIST_CLASSES = name_set(
    "inline-task-list task-list tasklist todo-list to-do-list checklist check-list"
)
_INDENTED = " ".join(
    f"ql-indent-{level} public-DraftStyleDefault-depth{level}" for level in range(1, 10)
)
_CLASSES = {
    Trait.EDITOR_LIST: f"{_INDENTED} li-bullet-0",
    Trait.INLINE_NOTE: """ltx_note footnote inline-footnote footnote-inline inline-note
        modern-footnotes-footnote__note""",
    Trait.ROW: "ltx_tr table-row tableRow divTableRow div-table-row rTableRow",
    Trait.STRUCK: """line-through text-decoration-line-through strike strikethrough strikeout
        strike-through ltx_ulem_sout""",
    Trait.TASK_LIST: " ".join(TASK_LIST_CLASSES),
    Trait.CODE_CONTAINER: """fragment cm-content CodeMirror-code view-lines syntaxhighlighter
        crayon-pre urvanov-syntax-highlighter-pre w3-code js-file-line-container
        hljs-ln tab-size blob-wrapper code-block codeblock mermaid RktBlk""",
    Trait.FORMULA: """katex math arithmatex mwe-math-element latex ql-img-inline-formula
        formulaInl formulaDsp math-inline math-display math-block math-tex math-container
        stemblock""",
    Trait.BADGE: "badge mlabel tsd-tag doc-label classifier stab sidenote marginnote",
    Trait.FILE_NAME: "code-with-filename-file",
    Trait.GRID: "summary-table",
    Trait.HEADING: "headertitle",
    Trait.MEMBER_LIST: "memberdecls",
    Trait.MODAL: "modal",
    Trait.CELL_PROMPT: "prompt input_prompt output_prompt jp-InputPrompt jp-OutputPrompt",
    Trait.SIGNATURE: """member-signature type-signature tsd-signature code-header memproto attr src
        symbol signature""",
    Trait.PRESERVES_WHITESPACE: "whitespace-pre whitespace-pre-line whitespace-pre-wrap",
    Trait.SCREEN_READER_ONLY: """sr-only sr-only-focusable screen-reader-text screen-reader-only
        screenreader-only visually-hidden visuallyhidden visually-hidden-focusable
        element-invisible show-for-sr a11y-hidden assistive-text u-sr-only u-visually-hidden
        tw-sr-only tw:sr-only x:sr-only nx-sr-only _sr-only
        material-icons material-icons-outlined material-symbols-outlined
        material-symbols-rounded""",
    Trait.NEVER_CONTENT: """skip-link skip-to-content mw-editsection MathJax_Preview
        copybtn copybutton copy-button copy-btn copy-code-button clipboard-button btn-copy
        line-numbers-wrapper crayon-nums crayon-toolbar twoslash-popup-container hideme
        js-expandLink enlighter-default tab-nav-hidden""",
    Trait.HIDDEN_BY_CLASS: "hidden d-none is-hidden hide u-hidden w-condition-invisible",
    Trait.TAB_LIST: """tabs tabbed-labels nav-tabs tab-nav tabs-nav tab-list tablist tab-buttons
        tab-headers tab-header code-tabs-nav vp-tabs-nav vp-code-tabs-nav rp-tabs__label
        tabs__nav tabs__list tabs__header""",
}
_BY_CLASS = {name: trait for trait, text in _CLASSES.items() for name in text.split()}
_RELEVANT_CLASSES = frozenset(_BY_CLASS)

_SELECTORS = {
    Trait.EDITOR_LIST: """:is(li, ul, ol):is([data-list], [data-checked], [aria-checked],
        [data-task], [data-task-state], [aria-level], [data-aria-level], [data-indent],
        [class*=lst-kix])""",
    Trait.HIDDEN: "[hidden]",
    Trait.LOCAL_LINK: 'a[href*="#"]',
}
_BY_ROLE = {
    "doc-footnote": Trait.INLINE_NOTE,
    "grid": Trait.GRID,
    "heading": Trait.HEADING,
    "table": Trait.GRID,
    "tablist": Trait.TAB_LIST,
    "tooltip": Trait.NEVER_CONTENT,
}
_RELEVANT_STYLE = re.compile(
    r"white-?space|display\s*:\s*(?:block|flex|table-row)|line-through|mso-list"
)
# An element with one of these traits is searched whole, so deeply nested ones are left out of the
# index. No trait that hides text may be here, or that text would show.
_SEARCHED_TRAITS = (
    Trait.BUTTON,
    Trait.CODE_CONTAINER,
    Trait.FORM,
    Trait.FORMULA,
    Trait.GRID,
    Trait.HEADING,
    Trait.INLINE_NOTE,
    Trait.LOCAL_LINK,
    Trait.MEMBER_LIST,
    Trait.OBJECT,
    Trait.ROW,
    Trait.SIGNATURE,
    Trait.PRESERVES_WHITESPACE,
    Trait.STRUCK,
    Trait.TAB_LIST,
    Trait.TASK_LIST,
)


@dataclass(slots=True)
class ElementIndex:
    """The elements of a page that the cleaning steps act on."""

    body: LexborNode
    nodes: _NodesByTrait = field(default_factory=lambda: defaultdict(list))
    revealed: set[int] = field(default_factory=set)
    """The `mem_id` of each element that is hidden only until a reader asks for it."""


def index_elements(body: LexborNode) -> ElementIndex:
    """Return an index of the elements below `body` that have each trait."""
    index = ElementIndex(body)
    for index_by in (_index_by_class, _index_by_tag, _index_by_attribute):
        for trait, nodes in index_by(body).items():
            index.nodes[trait] += limit_nesting(nodes) if trait in _SEARCHED_TRAITS else nodes
    return index


def _index_by_class(body: LexborNode) -> _NodesByTrait:
    found: _NodesByTrait = defaultdict(list)
    irrelevant: set[str | None] = {None}  # A page repeats a few class attributes many times.
    for node in _select_descendants(body, "[class]"):
        if (class_attribute := node.attrs["class"]) in irrelevant:
            continue
        names = (class_attribute or "").split()
        if _RELEVANT_CLASSES.isdisjoint(names):
            irrelevant.add(class_attribute)
            continue
        for trait in {_BY_CLASS[name] for name in _RELEVANT_CLASSES.intersection(names)}:
            found[trait].append(node)
    return found


def _index_by_tag(body: LexborNode) -> _NodesByTrait:
    found: _NodesByTrait = defaultdict(list)
    # A custom tag has a number of its own in each page.
    traits = _BY_TAG | {
        body.parser.create_node(tag).tag_id: trait for tag, trait in _CUSTOM_TAGS.items()
    }
    for node in body.traverse():
        if node.tag_id in traits:
            found[traits[node.tag_id]].append(node)
    return found


def _index_by_attribute(body: LexborNode) -> _NodesByTrait:
    found = defaultdict(
        list, {trait: _select_descendants(body, css) for trait, css in _SELECTORS.items()}
    )
    for node in _select_descendants(body, "[role]"):
        if (role := node.attrs["role"]) in _BY_ROLE:
            found[_BY_ROLE[role]].append(node)
    found[Trait.INLINE_STYLE] = [
        node
        for node in _select_descendants(body, "[style]")
        if _RELEVANT_STYLE.search((node.attrs["style"] or "").lower())
    ]
    return found


def _select_descendants(body: LexborNode, selector: str) -> list[LexborNode]:
    nodes = body.css(selector)
    return nodes[1:] if nodes and nodes[0].mem_id == body.mem_id else nodes
