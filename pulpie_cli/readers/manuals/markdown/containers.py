"""Parse the admonitions, tabs and other containers that generators add to Markdown.

Each becomes the HTML that a site has for it, so that one renderer decides how it is written.
"""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock

from pulpie_cli.text.html_tags import BLOCK_TAGS

_INTERRUPTS = {"alt": ["paragraph", "reference", "blockquote", "list"]}
_FENCED = re.compile(r"(:{3,}+|/{3,}+) *+\{?([\w-]*+)\}?(.*)")
_INDENTED = re.compile(r"""(!!!|\?\?\?\+?|===[!+]{0,2}) *+([\w -]*+)(?:["'](.*)["']|(.*))""")
_TAB = re.compile(r"={2,3} +(\S.*)")
_OPTION = re.compile(r"[\w-]+:(?: |$)")
_TITLE = re.compile(r"""\[(.*)\](?:\{.*\})?|\{.*?title=["']([^"']*).*\}|\{.*\}|\|? *(.*)""")
_ALERT = re.compile(r"\[!([A-Za-z]+)\][+-]?[ \t]*(.*)\n?")
_TAG_START = re.compile(r"</?([a-zA-Z][a-zA-Z0-9]*+)(?![^\s/>])")
_RAW_START = re.compile(r"<(?:!--|(?:script|style|pre|textarea)(?![^\s>]))")
_BODY_INDENT = 4
_MAX_LEVEL = 40

# These show their title, if they have one, and then their content.
_PANELS = frozenset({"tab", "tab-item", "details", "collapse", "spoiler", "dropdown"})
# These only arrange or style their content.
_WRAPPERS = frozenset(
    {"tabs", "tab-set", "code-group", "raw", "v-pre", "html", "div", "define", "steps", "center"}
    | {"correct", "incorrect", "img-container", "grid", "caption", "figure-caption"}
    | {"table-caption", "container"}
)
_KIND_TITLES = {"seealso": "See also", "admonition": "Note", "api": "API"}


class _OpenContainer(NamedTuple):
    marker: str
    kind: str
    closing_html: str


def add_container_rules(parser: MarkdownIt) -> None:
    """Teach `parser` the containers, and that Markdown goes on inside HTML elements."""
    ruler = parser.block.ruler
    ruler.before("table", "fenced_container", _fenced_rule, _INTERRUPTS)  # type: ignore[arg-type]
    ruler.before("table", "indented_container", _indented_rule, _INTERRUPTS)  # type: ignore[arg-type]
    ruler.at("html_block", _html_rule, _INTERRUPTS)  # type: ignore[arg-type]


def label_alert(inline: str) -> tuple[str, str]:
    """Return the title that a quote such as `> [!NOTE] Text` stands for, or "", and the text."""
    alert = _ALERT.match(inline)
    if alert is None or inline.startswith(("(", "["), alert.end(1) + 1):
        return "", inline
    return alert[1].title(), inline[alert.start(2) :].lstrip()


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _push_html(state: StateBlock, html: str) -> None:
    state.push("html_block", "", 0).content = html


def _open(state: StateBlock, kind: str, title: str | None) -> str:
    """Push the start of a container, and return its end. A `title` of None is the kind's own."""
    is_callout = kind not in _PANELS and kind not in _WRAPPERS
    if kind.startswith("version"):  # As in `/// version-added | 2.9`.
        title = f"{kind.removeprefix('version').strip('-').title()} in {title or 'this version'}"
    elif title is None:
        title = _KIND_TITLES.get(kind, kind.replace("-", " ").capitalize()) if is_callout else ""
    elif kind in ("warning", "danger", "caution", "deprecated") and kind not in title.lower():
        title = f"{kind.title()}: {title}".rstrip(": ")  # The site says so by colour alone.
    _push_html(state, "<blockquote>" if is_callout else "<div>")
    if title and kind not in _WRAPPERS:
        _push_html(state, "<p>")
        state.push("strong_open", "strong", 1)
        token = state.push("inline", "", 0)
        token.content, token.children = title, []
        state.push("strong_close", "strong", -1)
        _push_html(state, "</p>")
    return "</blockquote>" if is_callout else "</div>"


def _fenced_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a line such as `::: tip Title` or `/// note | Title`, or the one that closes it."""
    if state.src[state.bMarks[start] + state.tShift[start]] not in ":/=":
        return False
    line = _line(state, start)
    stack: list[_OpenContainer] = state.env.setdefault("containers", [])
    tab = _TAB.fullmatch(line) if stack and stack[-1].kind == "tabs" else None
    match = _FENCED.fullmatch(line)
    if state.is_code_block(start) or not (tab or (match and _is_container(match, stack))):
        return False
    if silent:
        return True
    state.line = start + 1
    if tab:
        _push_html(state, _open(state, "tab", tab[1]))
    elif match and match[2]:
        kind = match[2].lower()
        title = "".join(next(_TITLE.finditer(match[3].strip())).groups(""))
        stack.append(_OpenContainer(match[1], kind, _open(state, kind, title or None)))
        while state.line < end and _is_option(state, start, state.line):
            state.line += 1
    elif stack:
        _push_html(state, stack.pop().closing_html)
    return True


def _is_container(match: re.Match[str], stack: list[_OpenContainer]) -> bool:
    rest = match[3].strip()
    if match[1][0] == ":":
        return bool(match[2] or not rest)
    return not rest or rest[0] == "|" if match[2] else bool(stack) and not rest


def _is_option(state: StateBlock, opening: int, number: int) -> bool:
    """Tell whether a line is part of the YAML directly below a `///` line."""
    is_indented = state.sCount[number] >= state.sCount[opening] + _BODY_INDENT
    is_block = _line(state, opening)[0] == "/" and not state.isEmpty(number)
    return (
        is_block
        and is_indented
        and (number > opening + 1 or bool(_OPTION.match(_line(state, number))))
    )


def _indented_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse `!!! note "Title"`, `??? note` or `=== "Tab"`, and the indented lines below it."""
    if state.src[state.bMarks[start] + state.tShift[start]] not in "!?=":
        return False
    match = _INDENTED.fullmatch(_line(state, start))
    if not match or state.is_code_block(start) or state.level > _MAX_LEVEL:
        return False
    kind, *words = match[2].split() or [""]
    title = match[3] if match[3] is not None else None
    if match[1][0] == "=":
        if kind or title is None:
            return False
        kind = "tab"
    elif not kind and title is None:
        return False
    elif title is None and (words or match[4]) and not {"inline", "end"}.issuperset(words):
        title = (match[2].removeprefix(kind) + match[4]).strip()
    if silent:
        return True
    margin, last = state.sCount[start], start + 1
    indent = margin + _BODY_INDENT
    while last < end and (state.isEmpty(last) or state.sCount[last] > margin + 1):
        indent = indent if state.isEmpty(last) else min(indent, state.sCount[last])
        last += 1
    closing_html = _open(state, kind.lower() or "note", title)
    outer = state.blkIndent, state.lineMax, state.parentType
    state.blkIndent, state.lineMax, state.parentType = indent, last, "container"
    state.level += 1
    state.md.block.tokenize(state, start + 1, last)
    state.level -= 1
    state.blkIndent, state.lineMax, state.parentType = outer
    _push_html(state, closing_html)
    state.line = last
    return True


def _html_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a line that starts with the tag of a block as a paragraph with no `p` around it."""
    position = state.bMarks[start] + state.tShift[start]
    if state.src[position] != "<" or state.is_code_block(start):
        return False
    if _RAW_START.match(state.src, position):
        return rules_block.html_block(state, start, end, silent)
    tag = _TAG_START.match(state.src, position)
    if not tag or tag[1].lower() not in BLOCK_TAGS:
        return False
    if not silent:
        rules_block.paragraph(state, start, end, silent)
        state.tokens[-3].hidden = state.tokens[-1].hidden = True
    return True
