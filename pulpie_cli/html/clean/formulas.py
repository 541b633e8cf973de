"""Replace each formula with one element that holds its TeX between dollar signs."""

import re

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.index import ElementIndex, Trait
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    child_elements,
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
_BARE_TEX_CLASSES = name_set("math-inline math-display")  # These hold TeX with no delimiters.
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
_MAX_CODE_WRAPPERS = 4
_MAX_TEXT_CHARS = 20_000  # Unclosed environments of many names still take quadratic time.
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL)
_COMMENT = re.compile(r"(?<!\\)%.*")
# A line of TeX that starts like this would end the paragraph that holds the formula.
_BLOCK_START = re.compile(r"\n(?=[-+*>#=<|_`~]|\d+[.)])")
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")

_MAX_MATHML_DEPTH = 50
_MATHML_TEMPLATES = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{base}^{{{1}}}",
    "msub": "{base}_{{{1}}}",
    "msubsup": "{base}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{base}_{{{1}}}^{{{2}}}",
}
_ACCENTS = {
    **dict.fromkeys("^ˆ", "hat"),
    **dict.fromkeys("~˜", "tilde"),
    **dict.fromkeys("¯‾―", "overline"),
    **dict.fromkeys("→\u20d7", "vec"),
    "˙": "dot",
    "¨": "ddot",
}
_INVISIBLE_MATHML = ("annotation", "annotation-xml", "mphantom")
_TEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "{}%#&_$"}
    | {"\\": r"\backslash ", "−": "-"}
    | dict.fromkeys("\u2061\u2062\u2063\u2064", "")  # Invisible operators.
)


def convert_marked_formulas(index: ElementIndex) -> None:
    """Convert the formulas that the page marks up as such."""
    scripts = (s for s in index.nodes[Trait.SCRIPT] if attribute(s, "type").startswith("math/tex"))
    for node in (*scripts, *index.nodes[Trait.FORMULA]):
        if node.parent is not None and (formula := _read_formula(node)):
            _replace_formula(node, *formula)


def convert_text_formulas(body: LexborNode) -> None:
    """Convert the formulas in plain text, if the page loads a script to typeset them."""
    text = body.text_lexbor()
    if "\\" in text or _DOLLAR_NOT_PRICE.search(text):
        source = body.parser.raw_html or b""
        if any(name in source for name in _TYPESETTERS):
            _replace_in_text(body)


def _read_formula(node: LexborNode) -> tuple[str, bool] | None:
    """Return the element's TeX and whether it is displayed as a block, or None if it has none."""
    if node.tag == "script":
        _remove_typeset_copy(node)
        return node.text(), "display" in attribute(node, "type")
    mathml = node.css_first("math")
    is_block = _is_block(node) or (mathml is not None and _is_block(mathml))
    for element in filter(None, (node, mathml)):
        if tex := next(filter(None, (attribute(element, name) for name in _SOURCE_ATTRIBUTES)), ""):
            return tex, is_block
    if mathml is not None:
        if node.css_first("p") is not None or len(node.css("math")) > 1:
            return None
        annotation = mathml.css_first("annotation[encoding*=tex i]")
        return (_mathml_to_tex(mathml) if annotation is None else annotation.text()), is_block
    image = node.css_first("img[alt]")
    text = attribute(image, "alt").strip() if image is not None else _text_without_number(node)
    if len(text) <= _MAX_TEXT_CHARS and (match := _FORMULA.fullmatch(text)):
        return _read_delimited(match)
    is_image = image is not None and not normalized_text(node)
    is_bare_tex = is_image or not _BARE_TEX_CLASSES.isdisjoint(classes(node))
    return (text, is_block) if text and is_bare_tex else None


def _text_without_number(node: LexborNode) -> str:
    number = node.css_first(".eqno")
    return node.text().replace(number.text() if number is not None else "", "", 1).strip()


def _is_block(node: LexborNode) -> bool:
    if attribute(node, "display") in ("block", "true") or node.tag == "div":
        return True
    return any(not _DISPLAY_CLASSES.isdisjoint(classes(n)) for n in (node, *ancestors(node, 1)))


def _remove_typeset_copy(script: LexborNode) -> None:
    """Remove the preview and the output that MathJax 2 leaves before a formula's source."""
    copy = previous_sibling(script)
    while copy is not None and attribute(copy, "class").startswith(("MathJax", "mjx-chtml")):
        detach(copy)
        copy = previous_sibling(script)


def _read_delimited(match: re.Match[str]) -> tuple[str, bool]:
    """Return the TeX in a match of `_FORMULA`, and whether it is displayed as a block."""
    inline = match["inline"] or match["single"]
    return inline or match["block"] or match["dollars"] or match["environment"], not inline


def _replace_formula(node: LexborNode, tex: str, is_block: bool) -> None:
    if tex.strip():
        node.insert_before(_create_formula(node, tex, is_block))
    for inner in node.css("math, .katex"):  # So that they are not read again.
        detach(inner)
    detach(node)


def _create_formula(neighbour: LexborNode, tex: str, is_block: bool) -> LexborNode:
    """Return a TEX_TAG element, with TeX that Markdown will not mistake for its own syntax."""
    tex = tex.strip()
    if (wrapped := _STYLE_WRAPPER.fullmatch(tex)) is not None:
        tex = wrapped[1]
    if "\n" in tex:
        tex = _COMMENT.sub("", tex)
    tex = _TAG_START.sub("< ", tex)
    if not is_block:
        return create_element(neighbour, TEX_TAG, f"${' '.join(tex.split())}$")
    lines = "\n" + "\n".join(filter(None, map(str.strip, tex.splitlines())))
    return create_element(neighbour, TEX_TAG, f"$${_BLOCK_START.sub(' ', lines)}\n$$")


def _replace_in_text(body: LexborNode) -> None:
    for node in list(body.traverse(include_text=True)):
        text = node.text_content
        if not text or ("\\" not in text and "$" not in text) or len(text) > _MAX_TEXT_CHARS:
            continue
        if any(outer.tag in _NOT_TYPESET for outer in ancestors(node, _MAX_CODE_WRAPPERS)):
            continue
        position = 0
        for match in _FORMULA.finditer(text):
            node.insert_before(text[position : match.start()])
            node.insert_before(_create_formula(node, *_read_delimited(match)))
            position = match.end()
        if position:
            node.replace_with(text[position:])


# MathML that has no TeX annotation


def _mathml_to_tex(node: LexborNode, depth: int = 0) -> str:
    """Convert MathML to TeX. Symbols stay as Unicode, which both KaTeX and MathJax read."""
    tag, children = node.tag, child_elements(node)
    if tag in _INVISIBLE_MATHML:
        return ""
    if not children or depth > _MAX_MATHML_DEPTH:
        return _token_to_tex(tag, normalized_text(node).translate(_TEX_ESCAPES))
    parts = [_mathml_to_tex(child, depth + 1) for child in children]
    if tag == "mover" and parts[-1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[-1]]}{{{parts[0]}}}"
    if tag in _MATHML_TEMPLATES:
        base = parts[0] if len(parts[0]) == 1 else f"{{{parts[0]}}}"
        return _MATHML_TEMPLATES[tag].format(*parts, "", "", base=base)
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    if tag == "mfenced":
        opening, closing = attribute(node, "open") or "(", attribute(node, "close") or ")"
        return opening.translate(_TEX_ESCAPES) + ",".join(parts) + closing.translate(_TEX_ESCAPES)
    return (" & " if tag == "mtr" else "").join(parts)


def _token_to_tex(tag: str | None, text: str) -> str:
    if tag == "mtext" and text:
        return rf"\text{{{text}}}"
    return rf"\operatorname{{{text}}}" if tag == "mi" and len(text) > 1 and text.isalpha() else text
