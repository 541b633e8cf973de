"""Detect a page that has no content, or none until its scripts run."""

import re
from enum import Enum, auto
from itertools import chain, islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import EmptyPage
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html import selectors
from pulpie_cli.html.parse import parse_page

# Where front-end frameworks put the page that they build.
_MOUNTS = frozenset(
    {"root", "app", "app-root", "app-mount", "react-root", "react-app", "swagger-ui", "redoc"}
    | {"__next", "__nuxt", "___gatsby", "q-app"}
)
# A mount is a child of the body, or in a wrapper among this many first elements.
_FIRST_ELEMENTS = 30
# A page that waits for its scripts says at most a sentence or two.
_MAX_PLACEHOLDER_CHARS = 300
_MAX_CHARS_BESIDE_NOTICE = 40
_NOTICE = re.compile(
    r"[^.!]*\b(?:(?:enable|requires?|needs?|turn on|work properly without)\b.{0,30}\bjavascript"
    r"|javascript (?:is|must be) (?:required|disabled|enabled|not))\b[^.!]*"
    r"|\b(?:loading|please wait)(?:[\w ]{0,20}(?:\.\.\.|…)|\W*$)",
    re.IGNORECASE,
)


class Scripting(Enum):
    """How likely a page is to be built by its scripts."""

    NONE = auto()
    SOME = auto()
    EMPTY_MOUNT = auto()
    """It has the empty element that a front-end framework renders into."""


def classify_scripting(tree: LexborHTMLParser) -> Scripting:
    """Classify a page's use of scripts. Call it before extraction, which removes them."""
    if tree.body is None or tree.css_first("script") is None:
        return Scripting.NONE
    nodes = chain(tree.body.iter(), islice(tree.body.traverse(), _FIRST_ELEMENTS))
    # Comments are among them, and reading the id of one crashes the parser's binding.
    elements = (node for node in nodes if node.is_element_node)
    mounts = (node for node in elements if node.id in _MOUNTS or node.tag in _MOUNTS)
    is_waiting = any(
        next(mount.iter(include_text=True, skip_empty=True), None) is None for mount in mounts
    )
    return Scripting.EMPTY_MOUNT if is_waiting else Scripting.SOME


def is_blank(content: LexborNode, scripting: Scripting) -> bool:
    """Tell whether `content` is empty, or only a placeholder such as "Loading…"."""
    text = ""
    for node in content.traverse(include_text=True, skip_empty=True):
        if node.is_text_node:
            text = " ".join(f"{text} {node.text_content}".split())
            if len(text) > _MAX_PLACEHOLDER_CHARS:
                return False
    if scripting is Scripting.NONE:
        return not text and content.css_first("img") is None
    if not text or (scripting is Scripting.EMPTY_MOUNT and content.css_first("h1, h2") is None):
        return True
    rest, notices = _NOTICE.subn("", text)
    return notices > 0 and len(rest) <= _MAX_CHARS_BESIDE_NOTICE


def empty_page_error(name: str, scripting: Scripting, links: tuple[str, ...]) -> EmptyPage:
    """Make the error for a blank page."""
    if scripting is Scripting.NONE:
        return EmptyPage(
            f"{name} has no content.", remedy="Check that it is the page you meant.", links=links
        )
    return EmptyPage(
        f"{name} is empty until its JavaScript runs.",
        remedy="Run its scripts with --render.",
        links=links,
        needs_javascript=True,
    )


def check_selection_needs_no_scripts(page: Resource, name: str, options: ExtractOptions) -> None:
    """Raise EmptyPage if --select would find nothing in the page until its scripts have run."""
    tree = parse_page(page.text(), max_nesting=options.max_nesting, name=name)
    scripting = classify_scripting(tree)
    if tree.body and scripting is not Scripting.NONE:
        selectors.validate(options.select, "--select")
        if any(node.text(strip=True) for node in selectors.find(tree, options.select)):
            return
        tree.body.strip_tags(["script", "style", "noscript"])
        if is_blank(tree.body, scripting):
            raise empty_page_error(name, scripting, ())
