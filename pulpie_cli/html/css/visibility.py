"""Set the `hidden` attribute on whatever a page's CSS keeps a reader from seeing."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.html.css.cascade import Cascade, presentational_style
from pulpie_cli.html.css.legibility import Palette, conceals_by_itself, find_illegible_text
from pulpie_cli.html.css.sheets import Rule
from pulpie_cli.html.css.values import Style, parse_declarations, parse_pixels
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    child_elements,
    create_element,
    detach,
    ids_with_ancestors,
    is_leaf,
    text_length,
)

ILLEGIBLE = "illegible"
"""The value of `hidden` on text that is in view but cannot be read, so that nothing reveals it."""

# Utility classes that undo `hidden` on a wide screen.
SHOWN_WHEN_WIDE = re.compile(
    r"(?:^|\s)(?:(?:sm|md|lg|\d?xl):|d-(?:sm|md|lg|xx?l)-)(?:block|flex|grid|inline|table|contents)"
)

_MIN_OFF_SCREEN_PIXELS = 999
_MIN_OFF_SCREEN_SHIFT = 9000  # A slider is shifted by the width of the slides before.
_OFFSETS = ("left", "top", "text-indent")
_SHIFTS = ("margin-left", "margin-top")
_SIZES = ("height", "max-height", "width", "max-width")
_MAX_INVISIBLE_OPACITY = 0.05
_EMPTY_CLIP = re.compile(r"rect\(\s*[01](?:px)?[\s,]+[01](?:px)?[\s,]+[01](?:px)?\b")
_EMPTY_CLIP_PATH = re.compile(r"inset\(\s*(?:50|100)%\s*\)|circle\(\s*0(?:px|%)?\s*\)")
_TRANSLATION = re.compile(r"translate[xy]?\(\s*(-[^,)\s]+)")
_ZERO_SCALE = re.compile(r"scale[xy]?\(\s*0\s*[,)]")
_ZERO_OPACITY = re.compile(r"opacity\(\s*0%?\s*\)")
_SLIDES_OPEN = re.compile(r"height|\ball\b")
_ANIMATED = ("animation", "transition", "will-change")
_ANIMATED_CLASS = re.compile(r"anim|fade|reveal|wow|aos|invisible", re.IGNORECASE)

# Where nearly all of a page's text seems illegible, something that is not known here shows it.
_MAX_ILLEGIBLE_SHARE = 0.9
_MIN_PAGE_CHARS = 500

_InlineStyles = list[tuple[Style, list[LexborNode]]]
_RuleStyles = list[tuple[Style, Rule]]


def mark_hidden(tree: LexborHTMLParser, *, is_fragment: bool = False) -> None:
    """Mark the hidden elements and the illegible text, before anything is removed from the page.

    `is_fragment` says that the HTML was made for another page, whose styles are not known.
    """
    if (body := tree.body) is None:
        return
    cascade = Cascade(tree, is_fragment=is_fragment)
    inline = _find_inline_styles(tree)
    rules = [(_merge(rule.declarations), rule) for rule in cascade.rules if not rule.is_conditional]
    hidden = _find_hidden_boxes(body, inline, rules, cascade)
    illegible = list(find_illegible_text(_find_text_suspects(inline, rules, cascade), cascade))
    if illegible and not _is_whole_page(illegible, body):
        hidden += illegible
    for node in {node.mem_id: node for node in hidden}.values():
        if node.is_text_node:
            _mark_text(node)
        elif "hidden" not in node.attrs:
            node.attrs["hidden"] = ""


def _find_inline_styles(tree: LexborHTMLParser) -> _InlineStyles:
    by_attribute = defaultdict(list)
    for node in tree.css("[style]"):
        by_attribute[node.attrs["style"] or ""].append(node)
    styles = [(_merge(parse_declarations(text)), nodes) for text, nodes in by_attribute.items()]
    if fonts := tree.tags("font"):
        styles += [(presentational_style(node), [node]) for node in fonts + tree.css("[bgcolor]")]
    return [(style, nodes) for style, nodes in styles if style]


def _find_hidden_boxes(
    body: LexborNode, inline: _InlineStyles, rules: _RuleStyles, cascade: Cascade
) -> list[LexborNode]:
    hidden: list[LexborNode] = []
    suspects: list[LexborNode] = []
    for style, nodes in inline:
        if style.get("display") == "none" and not cascade.overrides_inline:
            hidden += nodes
        elif _may_hide(style):
            suspects += nodes
    groups = _match_rules(rules, _may_hide, cascade)
    if groups and cascade.has_scripts:
        # A rule that hides the whole page only keeps it from flickering until a script has run.
        landmark = next(iter(body.parser.tags("main") or body.parser.tags("h1")), body)
        wrappers = {wrapper.mem_id for wrapper in ancestors(landmark)}
        groups = [group for group in groups if wrappers.isdisjoint(group)]
    suspects += (node for group in groups for node in group.values())
    hidden += (node for node in suspects if _is_hidden(node, cascade))
    hidden = [node for node in hidden if node.tag not in ("html", "body")]
    if not any(_is_invisible(style) for style, _ in (*inline, *rules)):
        return hidden
    visible = [node for style, nodes in inline if _is_visible(style) for node in nodes]
    visible += (n for group in _match_rules(rules, _is_visible, cascade) for n in group.values())
    return _split_around(hidden, visible, cascade) if visible else hidden


def _find_text_suspects(
    inline: _InlineStyles, rules: _RuleStyles, cascade: Cascade
) -> list[LexborNode]:
    """Return the elements whose own styles may make text illegible."""
    palette = Palette(style for style, _ in (*inline, *rules))
    suspects = [node for style, nodes in inline if palette.may_conceal(style) for node in nodes]
    # What is behind an element with a class is not known if a sheet is unread.
    test = conceals_by_itself if rules and cascade.has_unread_styles else palette.may_conceal
    return suspects + [n for group in _match_rules(rules, test, cascade) for n in group.values()]


def _match_rules(
    rules: _RuleStyles, test: Callable[[Style], bool], cascade: Cascade
) -> list[dict[int, LexborNode]]:
    """Return the matches, by `mem_id`, of each selector whose style passes the test."""
    matches = {rule.selector: cascade.match(rule) for style, rule in rules if test(style)}
    return list(filter(None, matches.values()))


def _merge(levels: Iterable[Style]) -> Style:
    normal, important = levels
    return normal | important if important else normal


def _is_visible(style: Style) -> bool:
    return style.get("visibility") == "visible"


def _may_hide(style: Style) -> bool:
    return (
        _is_out_of_view(style) or _is_invisible(style) or _is_transparent(style) or _is_flat(style)
    )


def _is_hidden(node: LexborNode, cascade: Cascade) -> bool:
    class_names = attribute(node, "class")
    if SHOWN_WHEN_WIDE.search(class_names):
        return False
    style = cascade.style_of(node)
    if _is_flat(style) and _SLIDES_OPEN.search(style.get("transition", "")) and cascade.has_scripts:
        return False  # An accordion's panel, whose class may be a generated name.
    if _is_out_of_view(style) or (_is_flat(style) and _clips_content(style)):
        return True
    if _is_invisible(style):
        # A web component is hidden by its tag until a script has defined it.
        is_component = ("-" in (node.tag or "") and not class_names) or "slot" in node.attrs
        return not ((is_component or _ANIMATED_CLASS.search(class_names)) and cascade.has_scripts)
    return _is_transparent(style) and not _may_fade_in(node, style, cascade)


def _is_out_of_view(style: Style) -> bool:
    """Return whether the box is not drawn, is clipped away or is far off the screen."""
    if style.get("display") == "none" or style.get("content-visibility") == "hidden":
        return True
    if "clip" in style and _EMPTY_CLIP.match(style["clip"]):
        return True
    if "clip-path" in style and _EMPTY_CLIP_PATH.match(style["clip-path"]):
        return True
    if any(_pixels(style[name]) <= -_MIN_OFF_SCREEN_PIXELS for name in _OFFSETS if name in style):
        return True
    shifts = [_pixels(style[name]) for name in _SHIFTS if name in style]
    if "right" in style:
        shifts.append(-_pixels(style["right"]))
    if "transform" in style:
        shifts += map(_pixels, _TRANSLATION.findall(style["transform"]))
    return min(shifts, default=0) <= -_MIN_OFF_SCREEN_SHIFT


def _pixels(value: str) -> float:
    return parse_pixels(value) or 0


def _is_invisible(style: Style) -> bool:
    return style.get("visibility") in ("hidden", "collapse")


def _is_flat(style: Style) -> bool:
    """Return whether the box has no width or no height."""
    return any(parse_pixels(style[name]) in (0, 1) for name in _SIZES if name in style)


def _clips_content(style: Style) -> bool:
    # A percentage of padding gives a box of no height a fixed aspect ratio.
    is_padded = "%" in style.get("padding-bottom", "") + style.get("padding-top", "")
    return style.get("overflow") in ("hidden", "clip") and not is_padded


def _is_transparent(style: Style) -> bool:
    opacity = parse_pixels(style["opacity"]) if "opacity" in style else None
    return (
        (opacity is not None and opacity <= _MAX_INVISIBLE_OPACITY)
        or ("transform" in style and _ZERO_SCALE.search(style["transform"]) is not None)
        or ("filter" in style and _ZERO_OPACITY.search(style["filter"]) is not None)
    )


def _may_fade_in(node: LexborNode, style: Style, cascade: Cascade) -> bool:
    """Return whether a transparent element may be the start of an animation."""
    is_moved = "transform" in style and not _ZERO_SCALE.search(style["transform"])
    if is_moved or any(name in style for name in _ANIMATED):
        return True
    if not cascade.has_scripts and not cascade.has_unread_styles:
        return False
    # A script finds its element by an attribute, or wraps others in it.
    return list(node.attributes) != ["style"] or bool(child_elements(node))


def _split_around(
    hidden: list[LexborNode], visible: list[LexborNode], cascade: Cascade
) -> list[LexborNode]:
    """Replace each invisible box that holds `visible` elements with its other contents."""
    holders, seen = ids_with_ancestors(visible), {node.mem_id for node in visible}
    parts: list[LexborNode] = []
    pending: list[LexborNode] = []
    for node in hidden:
        is_split = node.mem_id in holders and not _is_out_of_view(style := cascade.style_of(node))
        (pending if is_split and _is_invisible(style) else parts).append(node)
    while pending:
        node = pending.pop()
        if node.mem_id not in holders:
            parts += [node] if node.is_element_node or node.is_text_node else []
        elif node.mem_id not in seen:
            seen.add(node.mem_id)
            pending += node.iter(include_text=True)
    return parts


def _is_whole_page(texts: list[LexborNode], body: LexborNode) -> bool:
    length = sum(map(text_length, texts))
    if length < _MIN_PAGE_CHARS:
        return False
    page_length = text_length(body) - sum(map(text_length, body.css("script, style")))
    return length > _MAX_ILLEGIBLE_SHARE * page_length


def _mark_text(text: LexborNode) -> None:
    """Mark the text's element if it holds nothing else. An empty cell must keep its place."""
    parent = text.parent
    if parent is not None and is_leaf(parent) and parent.tag not in ("td", "th", "body"):
        parent.attrs["hidden"] = ILLEGIBLE
        return
    wrapper = create_element(text, "span", text.text_lexbor())
    wrapper.attrs["hidden"] = ILLEGIBLE
    text.insert_before(wrapper)
    detach(text)
