"""Making each formula one element that holds its TeX between dollar signs."""

import re

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.mathml import tex_from_mathml
from pulpie_cli.html.clean.survey import Survey, Trait
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    classes,
    create_element,
    detach,
    normalized_text,
    previous_sibling,
)
from pulpie_cli.text.html_tags import TEX_TAG, name_set

_SOURCE_ATTRIBUTES = ("data-tex", "data-latex", "data-math", "data-formula", "alttext")
_DISPLAY_CLASSES = name_set(
    "katex-display display math-display formulaDsp mwe-math-element-block stemblock"
)
# The search for a closing delimiter ends at the next opening one, or it would be quadratic.
_DELIMITED = r"""(?<!\\)\\\( (?P<inline>(?:[^\\]|\\[^()])++) \\\)
    | (?<!\\)\\\[ (?P<block>(?:[^\\]|\\[^][])++) \\\]
    | \$\$(?P<dollars>.+?)\$\$
    | (?P<environment>(?P<begin>\\begin\{(?P<name>[a-z]+\*?)\})
        (?:(?!(?P=begin)).)+? \\end\{(?P=name)\})"""
_SINGLE_DOLLARS = r"| (?<![\\\w])\$(?P<single>[^\s$](?:[^$]*[^\s$])?)\$(?!\d)"
_FORMULA = re.compile(_DELIMITED + _SINGLE_DOLLARS, re.VERBOSE | re.DOTALL)
_TYPESETTERS = (b"MathJax", b"mathjax", b"auto-render")
_DOLLAR_NOT_PRICE = re.compile(r"\$[^\d\s]")
_NOT_TYPESET = name_set(f"pre code kbd samp tt script {TEX_TAG}")
_CODE_WRAPPERS = 4
_LONGEST_TEXT = 20_000  # Unclosed environments of many names still take quadratic time.
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL)
_COMMENT = re.compile(r"(?<!\\)%.*")
# A line of TeX that starts like this would end the paragraph that holds the formula.
_BLOCK_START = re.compile(r"\n(?=[-+*>#=<|_`~]|\d+[.)])")
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")


def read_elements(found: Survey) -> None:
    """Formulas that the page marks as such."""
    scripts = (s for s in found.nodes[Trait.SCRIPT] if attribute(s, "type").startswith("math/tex"))
    for node in (*scripts, *found.nodes[Trait.FORMULA]):
        if node.parent is not None and (formula := _read(node)):
            _replace(node, *formula)


def read_text(body: LexborNode) -> None:
    """Formulas written straight in the text, if the page loads a script to typeset them."""
    text = body.text_lexbor()
    if "\\" in text or _DOLLAR_NOT_PRICE.search(text):
        source = body.parser.raw_html or b""
        if any(name in source for name in _TYPESETTERS):
            _find_in_text(body)


def _read(node: LexborNode) -> tuple[str, bool] | None:
    """The element's TeX, and whether it is displayed on a line of its own."""
    if node.tag == "script":
        _remove_typeset_copy(node)
        return node.text(), "display" in attribute(node, "type")
    mathml = node.css_first("math")
    is_block = _is_block(node) or (mathml is not None and _is_block(mathml))
    for holder in filter(None, (node, mathml)):
        if tex := next(filter(None, (attribute(holder, name) for name in _SOURCE_ATTRIBUTES)), ""):
            return tex, is_block
    if mathml is not None:
        if node.css_first("p") is not None or len(node.css("math")) > 1:
            return None
        annotation = mathml.css_first("annotation[encoding*=tex i]")
        return (tex_from_mathml(mathml) if annotation is None else annotation.text()), is_block
    image = node.css_first("img[alt]")
    text = attribute(image, "alt").strip() if image is not None else _unnumbered(node)
    if len(text) <= _LONGEST_TEXT and (match := _FORMULA.fullmatch(text)):
        return _delimited(match)
    is_bare_tex = (image is not None and not normalized_text(node)) or "math-inline" in classes(
        node
    )
    return (text, is_block) if text and (is_bare_tex or "math-display" in classes(node)) else None


def _unnumbered(node: LexborNode) -> str:
    number = node.css_first(".eqno")
    return node.text().replace(number.text() if number is not None else "", "", 1).strip()


def _is_block(node: LexborNode) -> bool:
    if attribute(node, "display") in ("block", "true") or node.tag == "div":
        return True
    return any(not _DISPLAY_CLASSES.isdisjoint(classes(n)) for n in (node, *ancestors(node, 1)))


def _remove_typeset_copy(script: LexborNode) -> None:
    """MathJax 2 leaves its preview and its output before the source."""
    while (copy := previous_sibling(script)) is not None and attribute(copy, "class").startswith(
        ("MathJax", "mjx-chtml")
    ):
        detach(copy)


def _delimited(match: re.Match[str]) -> tuple[str, bool]:
    inline = match["inline"] or match["single"]
    return inline or match["block"] or match["dollars"] or match["environment"], not inline


def _replace(node: LexborNode, tex: str, is_block: bool) -> None:
    if tex.strip():
        element = _element(node, tex, is_block)
        node.insert_before(element)
    for inner in node.css("math, .katex"):  # So that they are not read again.
        detach(inner)
    detach(node)


def _element(beside: LexborNode, tex: str, is_block: bool) -> LexborNode:
    tex = tex.strip()
    if (wrapped := _STYLE_WRAPPER.fullmatch(tex)) is not None:
        tex = wrapped[1]
    if "\n" in tex:
        tex = _COMMENT.sub("", tex)
    tex = _TAG_START.sub("< ", tex)
    if not is_block:
        return create_element(beside, TEX_TAG, f"${' '.join(tex.split())}$")
    lines = "\n" + "\n".join(filter(None, map(str.strip, tex.splitlines())))
    return create_element(beside, TEX_TAG, f"$${_BLOCK_START.sub(' ', lines)}\n$$")


def _find_in_text(body: LexborNode) -> None:
    for node in list(body.traverse(include_text=True)):
        text = node.text_content
        if not text or ("\\" not in text and "$" not in text) or len(text) > _LONGEST_TEXT:
            continue
        if any(outer.tag in _NOT_TYPESET for outer in ancestors(node, _CODE_WRAPPERS)):
            continue
        done = 0
        for match in _FORMULA.finditer(text):
            node.insert_before(text[done : match.start()])
            node.insert_before(_element(node, *_delimited(match)))
            done = match.end()
        if done:
            node.replace_with(text[done:])
