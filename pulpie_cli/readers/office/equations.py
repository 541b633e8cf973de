"""Convert Office Math (OMML) to TeX. Symbols stay as Unicode, which KaTeX and MathJax read."""

from html import escape

from pulpie_cli.readers.common.elements import Element, tag_of, text_of, value_of

_MAX_DEPTH = 50
_TEMPLATES = {
    "f": r"\frac{{{num}}}{{{den}}}",
    "sSup": "{base}^{{{sup}}}",
    "sSub": "{base}_{{{sub}}}",
    "sSubSup": "{base}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{base}",
    "limLow": r"\underset{{{lim}}}{{{e}}}",
    "limUpp": r"\overset{{{lim}}}{{{e}}}",
    "func": "{fName}{{{e}}}",
    "borderBox": r"\boxed{{{e}}}",
}
_ARGUMENTS = dict.fromkeys(("e", "num", "den", "sub", "sup", "lim", "deg", "fName"), "")
_OPERATORS = {"": r"\int", "∫": r"\int", "∬": r"\iint", "∮": r"\oint", "∑": r"\sum", "∏": r"\prod"}
_ACCENTS = {
    "\u0303": "tilde",
    "\u0304": "bar",
    "\u0305": "bar",
    "\u203e": "bar",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u20d7": "vec",
}
_FUNCTIONS = (
    "sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan log ln exp lim min max det"
)
_FUNCTION_COMMANDS = {name: f"\\{name} " for name in _FUNCTIONS.split()}
_TEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "{}%#_$"}
    | {"\\": r"\backslash ", "−": "-"}
    | dict.fromkeys("\u200b\u2061\u2062", "")
)


def render_equation(node: Element) -> str:
    """Return the HTML of an inline `oMath` or of a displayed `oMathPara`."""
    display = "block" if tag_of(node) == "oMathPara" else "inline"
    formulas = [escape(_to_tex(formula)) for formula in node.iter("{*}oMath")]
    return "".join(f'<math display={display} alttext="{tex}">{tex}</math>' for tex in formulas)


def _to_tex(node: Element, depth: int = 0) -> str:
    tag = tag_of(node)
    if tag.endswith("Pr") or tag == "del":
        return ""
    if tag == "r" or depth > _MAX_DEPTH:
        text = "".join(map(text_of, node.iter("{*}t"))).translate(_TEX_ESCAPES)
        is_plain_text = node.find("{*}rPr/{*}nor") is not None
        return rf"\text{{{text}}}" if is_plain_text else _FUNCTION_COMMANDS.get(text, text)
    parts = [(tag_of(child), _to_tex(child, depth + 1)) for child in node]
    return _structure_to_tex(node, parts) or "".join(tex for _, tex in parts)


def _structure_to_tex(node: Element, parts: list[tuple[str, str]]) -> str:
    """Return the TeX of a fraction, root, matrix or the like, or nothing for any other element."""
    tag, named = tag_of(node), _ARGUMENTS | dict(parts)
    inner, entries = named["e"], [tex for name, tex in parts if name in ("e", "mr")]

    def setting(name: str, default: str = "") -> str:
        found = node.find(f"{{*}}{tag}Pr/{{*}}{name}")
        return default if found is None else value_of(found)

    match tag:
        case "f" if setting("type") == "noBar":
            return rf"{{{named['num']} \atop {named['den']}}}"
        case "rad":
            degree = named["deg"] and f"[{named['deg']}]"
            return rf"\sqrt{degree}{{{inner}}}"
        case "nary":
            limits = {"_": named["sub"], "^": named["sup"]}
            scripts = "".join(f"{mark}{{{tex}}}" for mark, tex in limits.items() if tex)
            return f"{_OPERATORS.get(setting('chr'), setting('chr'))}{scripts} {inner}"
        case "d":
            opening = _delimiter(setting("begChr", "("))
            closing = _delimiter(setting("endChr", ")"))
            return rf"\left{opening}{setting('sepChr', '|').join(entries)}\right{closing}"
        case "acc":
            return rf"\{_ACCENTS.get(setting('chr'), 'hat')}{{{inner}}}"
        case "bar" | "groupChr":
            side = "over" if setting("pos") == "top" else "under"
            return rf"\{side}{'line' if tag == 'bar' else 'brace'}{{{inner}}}"
        case "m" | "eqArr":
            name = "matrix" if tag == "m" else "aligned"
            return rf"\begin{{{name}}}" + r" \\ ".join(entries) + rf"\end{{{name}}}"
        case "mr":
            return " & ".join(entries)
    base = inner if len(inner) == 1 else f"{{{inner}}}"
    return _TEMPLATES.get(tag, "").format_map(named | {"base": base})


def _delimiter(character: str) -> str:
    return character.translate(_TEX_ESCAPES) or "."
