"""Find text that is too small to read, transparent, or the colour of its background.

These properties are inherited and a descendant may reset them, so each text node is judged alone.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pulpie_cli.html.css.cascade import Cascade
from pulpie_cli.html.css.values import BLACK, WHITE, Color, Style, parse_color, parse_pixels
from pulpie_cli.html.nodes import attribute
from pulpie_cli.text.html_tags import name_set

_MAX_TINY_PIXELS = 2
_TINY_PERCENTAGE = re.compile(r"(?:10|\d?(?:\.\d+)?)%")
_MAX_TINY_REM_PIXELS = 1.5  # Mobile sites set a root of 100px, and write 10px as 0.1rem.
# In any channel. #f5f5f5 on white cannot be read, and #eee just can.
_MAX_INVISIBLE_DIFFERENCE = 0.05
_MAX_COMPARED_COLORS = 100

_INHERITING = ("inherit", "unset", "currentcolor")
_OUTLINES = ("text-shadow", "text-stroke")
_GRADIENT_CLASS = re.compile(r"gradient|clip-text", re.IGNORECASE)
_SPOILER_CLASS = re.compile(r"spoiler", re.IGNORECASE)
# A browser's own sheet gives these a colour or a size. A table's is reset in quirks mode.
_RESTYLED_TAGS = name_set("button mark table")
# A site's sheets seldom style these, unless they or their parent have a class.
_PLAIN_TAGS = name_set("b div em font i p s small span strong u")
_NON_TEXT_TAGS = name_set("head iframe math noscript script select style svg textarea")


class _TextStyle(NamedTuple):
    """How an element's text looks. A colour that is not known is None."""

    color: Color | None
    background: Color | None
    is_tiny: bool = False
    is_painted: bool = False
    """Whether a gradient, a shadow or an outline draws the text, whatever its colour."""

    @property
    def is_illegible(self) -> bool:
        if self.is_tiny or self.color is None or self.is_painted:
            return self.is_tiny
        if self.background is None:
            return self.color.alpha <= _MAX_INVISIBLE_DIFFERENCE
        return _blends_into(self.color, self.background)


class Palette:
    """The colours of a page. Few styles can make text illegible, and this tells which."""

    def __init__(self, styles: Iterable[Style]) -> None:
        colors, backgrounds = {BLACK}, {WHITE}
        for style in styles:
            if len(colors) < _MAX_COMPARED_COLORS and (color := parse_color(_text_color(style))):
                colors.add(color)
            background = parse_color(style.get("background-color", ""))
            if len(backgrounds) < _MAX_COMPARED_COLORS and background and background.alpha:
                backgrounds.add(background)
        pairs = [(a, b) for a in colors for b in backgrounds if _blends_into(a, b)]
        self._colors = {color for color, _ in pairs}
        self._backgrounds = {background for _, background in pairs}

    def may_conceal(self, style: Style) -> bool:
        """Return whether this style may make text illegible, along with those around it."""
        return (
            parse_color(_text_color(style)) in self._colors
            or parse_color(style.get("background-color", "")) in self._backgrounds
            or _is_tiny(style.get("font-size", ""))
        )


def conceals_by_itself(style: Style) -> bool:
    """Return whether this style makes text illegible, whatever is around it."""
    color = parse_color(_text_color(style))
    is_tiny = "font-size" in style and _is_tiny(style["font-size"])
    return is_tiny or (color is not None and _TextStyle(color, _backdrop(style, None)).is_illegible)


def find_illegible_text(suspects: Iterable[LexborNode], cascade: Cascade) -> Iterator[LexborNode]:
    """Yield the text nodes that the styles of `suspects` make illegible."""
    styles, seen = _TextStyles(cascade), set()
    pending = list(suspects)
    while pending:
        node = pending.pop()
        if node.mem_id in seen or node.first_child is None or node.tag in _NON_TEXT_TAGS:
            continue
        seen.add(node.mem_id)
        if styles.of(node).is_illegible:
            for child in node.iter(include_text=True):
                if child.is_element_node:
                    pending.append(child)
                elif child.is_text_node and child.text_lexbor().strip():
                    yield child


class _TextStyles:
    """Inherits text styles down the tree, for the elements that are asked about."""

    def __init__(self, cascade: Cascade) -> None:
        self._cascade = cascade
        self._cache: dict[int, _TextStyle] = {}

    def of(self, element: LexborNode) -> _TextStyle:
        path = []
        node: LexborNode | None = element
        while node is not None and node.is_element_node and node.mem_id not in self._cache:
            path.append(node)
            node = node.parent
        if node is not None and node.is_element_node:
            style = self._cache[node.mem_id]
        else:
            is_default = not self._cascade.has_unread_styles
            style = _TextStyle(BLACK, WHITE) if is_default else _TextStyle(None, None)
        for node in reversed(path):
            style = self._cache[node.mem_id] = self._apply(node, self._inherit(node, style))
        return style

    def _inherit(self, node: LexborNode, parent: _TextStyle) -> _TextStyle:
        """Return the parent's style, less what a browser's or an unread sheet may change."""
        tag, is_restyled = node.tag, node.tag in _RESTYLED_TAGS
        if self._cascade.has_unread_styles:
            if _is_named(node):
                parent = parent._replace(background=None)
            is_restyled = tag not in _PLAIN_TAGS or _is_named(node) or _is_named(node.parent)
        if is_restyled:
            return parent._replace(color=None, is_tiny=False)
        return parent._replace(color=None) if tag == "a" else parent

    def _apply(self, node: LexborNode, inherited: _TextStyle) -> _TextStyle:
        """Return the inherited style with the element's own declarations applied."""
        style, class_names = self._cascade.style_of(node), attribute(node, "class")
        color, background, is_tiny, is_painted = inherited
        if (value := _text_color(style)) and value not in _INHERITING:
            color = parse_color(value)
            # A class in an unread sheet may paint transparent text with a gradient.
            if color and not color.alpha and class_names and self._cascade.has_unread_styles:
                color = None
        if (value := style.get("font-size", "")) and value not in _INHERITING:
            is_tiny = _is_tiny(value)
        if "color-scheme" in style:
            color = background = None
        is_painted = (
            is_painted
            or style.get("background-clip") == "text"
            or any(style.get(name, "none") not in ("none", "0", "0px") for name in _OUTLINES)
            or bool(_GRADIENT_CLASS.search(class_names) or _SPOILER_CLASS.search(class_names))
        )
        return _TextStyle(color, _backdrop(style, background), is_tiny, is_painted)


def _backdrop(style: Style, behind: Color | None) -> Color | None:
    """Return the colour behind an element's text, given the one behind its parent's."""
    own = parse_color(style.get("background-color", "transparent"))
    if own is None or style.get("background-image", "none") != "none":
        return None
    if own.alpha == 1 and style.get("position") != "relative":
        return own
    # It may be moved over a picture, or hold one that is moved behind its text.
    is_layered = style.get("position", "static") != "static" or "-" in style.get("margin-top", "")
    return None if behind is None or is_layered else own.over(behind)


def _blends_into(color: Color, background: Color) -> bool:
    return all(
        abs(color[channel] - background[channel]) * color.alpha <= _MAX_INVISIBLE_DIFFERENCE
        for channel in range(3)
    )


def _text_color(style: Style) -> str:
    return style.get("text-fill-color") or style.get("color", "")


def _is_tiny(font_size: str) -> bool:
    pixels = parse_pixels(font_size)
    if pixels is None:
        return _TINY_PERCENTAGE.fullmatch(font_size) is not None
    return 0 <= pixels <= (_MAX_TINY_REM_PIXELS if "rem" in font_size else _MAX_TINY_PIXELS)


def _is_named(node: LexborNode | None) -> bool:
    return node is not None and bool(attribute(node, "class") or attribute(node, "id"))
