"""Code and formulas: text that is written exactly as it is."""

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import attribute
from pulpie_cli.html.render.writer import Kind, Writer
from pulpie_cli.text.fences import code_span, fence_code
from pulpie_cli.text.html_tags import VERBATIM_ATTRIBUTE
from pulpie_cli.text.marks import BREAK, CODE
from pulpie_cli.text.strings import strip_controls


def inline_code(node: LexborNode, writer: Writer) -> bool:
    return writer.span(node, CODE)


def code_block(node: LexborNode, writer: Writer) -> bool:
    """`tidy` has left the code as plain text, and its language in `data-language`."""
    code = strip_controls(node.text())
    # Pages indent with no-break spaces. In a source file, one is meant.
    if "\xa0" in code and VERBATIM_ATTRIBUTE not in node.attributes:
        code = code.replace("\xa0", " ")
    code = _without_blank_ends(code)
    if not code:
        return True
    if writer.flat:
        for line in filter(str.strip, code.split("\n")):
            writer.line.literal(code_span(line.rstrip()))
            writer.line.pieces.append(BREAK)
        writer.end_line()
    else:
        writer.add(Kind.OTHER, fence_code(code, attribute(node, "data-language")))
    return True


def formula(node: LexborNode, writer: Writer) -> bool:
    """`tidy` has left the formula as TeX between dollar signs."""
    tex = strip_controls(node.text())
    if not tex.startswith("$$"):
        writer.line.literal(tex)
    elif writer.flat:
        writer.line.literal(f"${' '.join(tex[2:-2].split())}$")
    else:
        writer.add(Kind.OTHER, tex)
    return True


def _without_blank_ends(code: str) -> str:
    indent_start = code.rfind("\n", 0, len(code) - len(code.lstrip())) + 1
    last_line_end = code.find("\n", len(code.rstrip()))
    return (
        code[indent_start : last_line_end if last_line_end >= 0 else None] if code.strip() else ""
    )
