"""Serialize Chromium's DOM snapshot as plain HTML.

The snapshot includes shadow trees, open and closed, with their slots filled. A frame's document
becomes its `srcdoc` attribute.
"""

import re
from collections import defaultdict
from html import escape
from typing import Any
from urllib.parse import unquote

from pulpie_cli.text.html_tags import format_start_tag, is_valid_name

_ELEMENT, _TEXT = 1, 3
_VOID_TAGS = frozenset(
    {"area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "source"}
    | {"track", "wbr"}
)
_HIDDEN_TAGS = frozenset({"noscript", "noframes", "noembed", "template"})
# Scripts that hold metadata or formulas. Other scripts keep their tag but lose their text.
_DATA_SCRIPT = re.compile(r"application/ld\+json|math/", re.IGNORECASE)
_MAX_FRAME_DEPTH = 3


def snapshot_to_html(snapshot: dict[str, Any], document_index: int = 0, depth: int = 0) -> str:
    """Return the HTML of one document in the result of DOMSnapshot.captureSnapshot."""
    return _DocumentSerializer(snapshot, document_index, depth).html()


class _DocumentSerializer:
    def __init__(self, snapshot: dict[str, Any], document_index: int, depth: int) -> None:
        self._snapshot, self._depth = snapshot, depth
        self._strings: list[str] = [*snapshot["strings"], ""]  # -1 stands for none.
        self._document = snapshot["documents"][document_index]
        nodes = self._nodes = self._document["nodes"]
        self._in_shadow = set(nodes["shadowRootType"]["index"])
        frames = nodes["contentDocumentIndex"]
        self._frames = dict(zip(frames["index"], frames["value"], strict=True))
        self._children: dict[int, list[int]] = defaultdict(list)
        for node, parent in enumerate(nodes["parentIndex"]):
            self._children[parent].append(node)

    def html(self) -> str:
        pieces = ["<!doctype html>"]
        stack: list[int | str] = [*reversed(self._children[0])]
        while stack:
            item = stack.pop()
            if isinstance(item, str):
                pieces.append(item)
            elif self._nodes["nodeType"][item] == _TEXT:
                pieces.append(escape(self._text(item), quote=False))
            elif self._nodes["nodeType"][item] == _ELEMENT:
                stack += reversed(self._expand_element(item))
        return "".join(pieces)

    def _field(self, name: str) -> str:
        return self._strings[int(self._document[name])]

    def _text(self, node: int) -> str:
        return self._strings[int(self._nodes["nodeValue"][node])]

    def _attributes(self, node: int) -> dict[str, str]:
        names_and_values = [self._strings[index] for index in self._nodes["attributes"][node]]
        return dict(zip(names_and_values[::2], names_and_values[1::2], strict=True))

    def _expand_element(self, node: int) -> list[int | str]:
        """Return an element's tags as strings, with the indexes of its children between them."""
        name = self._strings[self._nodes["nodeName"][node]].lower()
        attributes = self._attributes(node)
        children: list[int | str] = [*self._children[node]]
        is_shadow_style = name == "style" and node in self._in_shadow
        if (
            name in _HIDDEN_TAGS
            or name.startswith("::")
            or is_shadow_style
            or not is_valid_name(name)
        ):
            return []
        if name == "slot":
            return children
        if name in ("script", "style"):
            is_kept = name == "style" or _DATA_SCRIPT.match(attributes.get("type", ""))
            text = "".join(map(self._text, self._children[node])) if is_kept else ""
            children = [text.replace("</", "<\\/")]
        elif name in ("iframe", "frame"):
            children = []
            self._inline_frame(node, attributes)
        elif name == "head" and self._depth and self._field("documentURL").startswith("http"):
            children.insert(0, format_start_tag("base", [("href", self._field("baseURL"))]))
        elif name == "a":
            self._fix_permalink(node, attributes)
        elif name in ("pre", "textarea"):
            children.insert(0, "\n")  # A parser drops the first newline.
        start_tag = format_start_tag(name, attributes.items())
        return [start_tag] if name in _VOID_TAGS else [start_tag, *children, f"</{name}>"]

    def _fix_permalink(self, node: int, attributes: dict[str, str]) -> None:
        """Rewrite a heading's link to itself from a route, `#/page?id=heading`, to `#heading`."""
        own_id = self._attributes(self._nodes["parentIndex"][node]).get("id")
        route, _, query = attributes.get("href", "").partition("?")
        if own_id and route.startswith(("#/", "#!/")) and unquote(query) == f"id={own_id}":
            attributes["href"] = f"#{own_id}"

    def _inline_frame(self, node: int, attributes: dict[str, str]) -> None:
        if (document_index := self._frames.get(node)) is None or self._depth >= _MAX_FRAME_DEPTH:
            return
        # A blocked frame is left as it is, and is later converted to a link.
        url = self._strings[self._snapshot["documents"][document_index]["documentURL"]]
        was_blocked = url.startswith("chrome-error:") or (
            url in ("", "about:blank") and attributes.get("src", "").startswith(("http", "/"))
        )
        if not was_blocked:
            attributes["srcdoc"] = snapshot_to_html(self._snapshot, document_index, self._depth + 1)
