"""TeX for MathML that carries none of its own."""

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import attribute, child_elements, normalized_text

_DEEPEST = 50
_LAYOUTS = {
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
_SILENT = ("annotation", "annotation-xml", "mphantom")
_SPECIAL = str.maketrans(
    {character: "\\" + character for character in "{}%#&_$"}
    | {"\\": r"\backslash ", "−": "-"}
    | dict.fromkeys("\u2061\u2062\u2063\u2064", "")  # Invisible operators.
)


def tex_from_mathml(node: LexborNode, depth: int = 0) -> str:
    """Symbols stay as Unicode, which KaTeX and MathJax both read."""
    tag, children = node.tag, child_elements(node)
    if tag in _SILENT:
        return ""
    if not children or depth > _DEEPEST:
        return _token(tag, normalized_text(node).translate(_SPECIAL))
    parts = [tex_from_mathml(child, depth + 1) for child in children]
    if tag == "mover" and parts[-1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[-1]]}{{{parts[0]}}}"
    if tag in _LAYOUTS:
        base = parts[0] if len(parts[0]) == 1 else f"{{{parts[0]}}}"
        return _LAYOUTS[tag].format(*parts, "", "", base=base)
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    if tag == "mfenced":
        opening, closing = attribute(node, "open") or "(", attribute(node, "close") or ")"
        return opening.translate(_SPECIAL) + ",".join(parts) + closing.translate(_SPECIAL)
    return (" & " if tag == "mtr" else "").join(parts)


def _token(tag: str | None, text: str) -> str:
    if tag == "mtext" and text:
        return rf"\text{{{text}}}"
    return rf"\operatorname{{{text}}}" if tag == "mi" and len(text) > 1 and text.isalpha() else text
