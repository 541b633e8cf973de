"""Rewrite Confluence's storage format, in which its API gives a page, as plain HTML."""

import re
from collections.abc import Callable
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.html.nodes import attribute, detach, limit_nesting

_START_TAG = re.compile(r"<ac:(?:structured-macro|link|image|task-list|layout|emoticon)[\s>/]")
_CALLOUTS = {"info": "info", "note": "note", "tip": "tip", "warning": "warning", "panel": ""}
_TARGET_NAMES = ("ri:content-title", "ri:filename", "ri:username", "ri:space-key", "ri:value")


def is_storage_format(markup: str) -> bool:
    """Return whether the markup has Confluence's own elements, which makes it XML."""
    return "<ac:" in markup and _START_TAG.search(markup) is not None


def convert_storage_format(tree: LexborHTMLParser) -> None:
    """Replace the macros, links, images and tasks with the HTML that they stand for."""
    nodes = [node for node in tree.css("*") if node.tag in _RULES]
    # The innermost go first, since writing an element's HTML frees the nodes in it.
    for node in reversed(limit_nesting(nodes)):
        holder = tree.create_node("div")
        holder.inner_html = _RULES[node.tag](node)
        for child in holder.iter(include_text=True):
            node.insert_before(child)
        detach(node)


def _child_html(node: LexborNode, *tags: str) -> str:
    return "".join(child.inner_html or "" for child in node.iter() if child.tag in tags)


def _macro_html(node: LexborNode) -> str:
    name = attribute(node, "ac:name")
    settings = {
        attribute(child, "ac:name"): escape(child.text())
        for child in node.iter()
        if child.tag == "ac:parameter"
    }
    title, body = settings.get("title", ""), _child_html(node, "ac:rich-text-body")
    if code := _child_html(node, "ac:plain-text-body"):
        caption = f"<p><strong>{title}</strong></p>" if title else ""
        return f'{caption}<pre data-language="{settings.get("language", "")}">{code}</pre>'
    if name in _CALLOUTS:
        caption = f'<p class="title">{title}</p>' if title else ""
        return f'<div class="admonition {_CALLOUTS[name]}">{caption}{body}</div>'
    if name == "expand":
        return f"<details><summary>{title}</summary>{body}</details>"
    if name == "anchor":
        return f'<a id="{settings.get("", "")}"></a>'
    return {"status": title, "jira": settings.get("key", "")}.get(name, body)


def _target_name(node: LexborNode) -> str:
    """Return the name of the page, file or user that a link or an image refers to."""
    names = (attribute(child, name) for child in node.iter() for name in _TARGET_NAMES)
    return escape(next(filter(None, names), ""))


def _link_html(node: LexborNode) -> str:
    """Return only a link's text, since its target is a title and no address."""
    text = _child_html(node, "ac:plain-text-link-body", "ac:link-body")
    return text or _target_name(node) or escape(attribute(node, "ac:anchor"))


def _image_html(node: LexborNode) -> str:
    alt = escape(attribute(node, "ac:alt") or attribute(node, "ac:title"))
    return f'<img src="{_target_name(node)}" alt="{alt}">{_child_html(node, "ac:caption")}'


def _task_html(node: LexborNode) -> str:
    is_done = _child_html(node, "ac:task-status").strip() == "complete"
    return f'<li data-checked="{is_done}">{_child_html(node, "ac:task-body")}</li>'


_RULES: dict[str | None, Callable[[LexborNode], str]] = {
    "ac:structured-macro": _macro_html,
    "ac:macro": _macro_html,
    "ac:link": _link_html,
    "ac:image": _image_html,
    "ac:task": _task_html,
    "ac:task-list": lambda node: f"<ul>{node.inner_html}</ul>",
    "ac:layout-cell": lambda node: f"<div>{node.inner_html}</div>",
    "ac:emoticon": lambda node: escape(attribute(node, "ac:emoji-fallback")),
    "ac:placeholder": lambda _: "",
    "ac:adf-attribute": lambda _: "",
    "ac:adf-fallback": lambda _: "",
    "time": lambda node: node.inner_html or escape(attribute(node, "datetime")),
}
