"""What a tab shows, as plain HTML.

Chromium's snapshot has shadow trees, open and closed, with their slots filled. A frame's document
becomes its `srcdoc`.
"""

import re
from collections import defaultdict
from html import escape
from typing import Any
from urllib.parse import unquote

from pulpie_cli.text.html_tags import format_start_tag, is_valid_name

_ELEMENT, _TEXT = 1, 3
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "source"}
    | {"track", "wbr"}
)
_UNSHOWN = frozenset({"noscript", "noframes", "noembed", "template"})
# Scripts that hold metadata or formulas. Of any other, only the tag is kept.
_DATA_SCRIPT = re.compile(r"application/ld\+json|math/", re.IGNORECASE)
_MOST_FRAME_LEVELS = 3


def html_of(snapshot: dict[str, Any], number: int = 0, level: int = 0) -> str:
    """Document `number` of the reply to DOMSnapshot.captureSnapshot."""
    return _Document(snapshot, number, level).html()


class _Document:
    def __init__(self, snapshot: dict[str, Any], number: int, level: int) -> None:
        self._snapshot, self._level = snapshot, level
        self._strings: list[str] = [*snapshot["strings"], ""]  # -1 stands for none.
        self._document = snapshot["documents"][number]
        nodes = self._nodes = self._document["nodes"]
        self._in_shadow = set(nodes["shadowRootType"]["index"])
        frames = nodes["contentDocumentIndex"]
        self._frames = dict(zip(frames["index"], frames["value"], strict=True))
        self._children: dict[int, list[int]] = defaultdict(list)
        for node, parent in enumerate(nodes["parentIndex"]):
            self._children[parent].append(node)

    def html(self) -> str:
        pieces = ["<!doctype html>"]
        steps: list[int | str] = [*reversed(self._children[0])]
        while steps:
            step = steps.pop()
            if isinstance(step, str):
                pieces.append(step)
            elif self._nodes["nodeType"][step] == _TEXT:
                pieces.append(escape(self._text(step), quote=False))
            elif self._nodes["nodeType"][step] == _ELEMENT:
                steps += reversed(self._element(step))
        return "".join(pieces)

    def _field(self, name: str) -> str:
        return self._strings[int(self._document[name])]

    def _text(self, node: int) -> str:
        return self._strings[int(self._nodes["nodeValue"][node])]

    def _attributes(self, node: int) -> dict[str, str]:
        written = [self._strings[index] for index in self._nodes["attributes"][node]]
        return dict(zip(written[::2], written[1::2], strict=True))

    def _element(self, node: int) -> list[int | str]:
        name = self._strings[self._nodes["nodeName"][node]].lower()
        attributes = self._attributes(node)
        children: list[int | str] = [*self._children[node]]
        is_shadow_style = name == "style" and node in self._in_shadow
        if name in _UNSHOWN or name.startswith("::") or is_shadow_style or not is_valid_name(name):
            return []
        if name == "slot":
            return children
        if name in ("script", "style"):
            is_kept = name == "style" or _DATA_SCRIPT.match(attributes.get("type", ""))
            text = "".join(map(self._text, self._children[node])) if is_kept else ""
            children = [text.replace("</", "<\\/")]
        elif name in ("iframe", "frame"):
            children = []
            self._fill_frame(node, attributes)
        elif name == "head" and self._level and self._field("documentURL").startswith("http"):
            children.insert(0, format_start_tag("base", [("href", self._field("baseURL"))]))
        elif name == "a":
            self._mend_permalink(node, attributes)
        elif name in ("pre", "textarea"):
            children.insert(0, "\n")  # The parser drops the first.
        opening = format_start_tag(name, attributes.items())
        return [opening] if name in _VOID else [opening, *children, f"</{name}>"]

    def _mend_permalink(self, node: int, attributes: dict[str, str]) -> None:
        """Where routes take up the fragment, a heading links to itself as `#/page?id=heading`."""
        own_id = self._attributes(self._nodes["parentIndex"][node]).get("id")
        route, _, query = attributes.get("href", "").partition("?")
        if own_id and route.startswith(("#/", "#!/")) and unquote(query) == f"id={own_id}":
            attributes["href"] = f"#{own_id}"

    def _fill_frame(self, node: int, attributes: dict[str, str]) -> None:
        if (number := self._frames.get(node)) is None or self._level >= _MOST_FRAME_LEVELS:
            return
        # One that was refused stays as it is written, to become a link.
        address = self._strings[self._snapshot["documents"][number]["documentURL"]]
        was_refused = address.startswith("chrome-error:") or (
            address in ("", "about:blank") and attributes.get("src", "").startswith(("http", "/"))
        )
        if not was_refused:
            attributes["srcdoc"] = html_of(self._snapshot, number, self._level + 1)
