"""Rules for code and formulas, whose text is written exactly as it is."""

import re

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import attribute
from pulpie_cli.html.render.writer import BlockKind, MarkdownWriter
from pulpie_cli.text.fences import code_span, fence_code
from pulpie_cli.text.html_tags import CODE_CHANGES_ATTRIBUTE, VERBATIM_ATTRIBUTE
from pulpie_cli.text.marks import BREAK, CODE
from pulpie_cli.text.strings import strip_controls

_CHANGES = re.compile(r"del=\{[\d,]+\}(?: ins=\{[\d,]+\})?")


def write_inline_code(node: LexborNode, writer: MarkdownWriter) -> bool:
    return writer.write_span(node, CODE)


def write_code_block(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a fenced block. `clean_page` has left plain text, and a `data-language` attribute."""
    code = strip_controls(node.text())
    # Pages indent with no-break spaces. In a source file they are intended.
    if "\xa0" in code and VERBATIM_ATTRIBUTE not in node.attributes:
        code = code.replace("\xa0", " ")
    code = _strip_blank_lines(code)
    if not code:
        return True
    if writer.inline_only:
        for line in filter(str.strip, code.split("\n")):
            writer.line.add_literal(code_span(line.rstrip()))
            writer.line.pieces.append(BREAK)
        writer.end_line()
    else:
        info, changes = attribute(node, "data-language"), attribute(node, CODE_CHANGES_ATTRIBUTE)
        if _CHANGES.fullmatch(changes):
            info += f" {changes}"
        writer.add_block(BlockKind.OTHER, fence_code(code, info))
    return True


def write_formula(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a formula, which `clean_page` has left as TeX between dollar signs."""
    tex = strip_controls(node.text())
    if not tex.startswith("$$"):
        writer.line.add_literal(tex)
    elif writer.inline_only:
        writer.line.add_literal(f"${' '.join(tex[2:-2].split())}$")
    else:
        writer.add_block(BlockKind.OTHER, tex)
    return True


def _strip_blank_lines(code: str) -> str:
    indent_start = code.rfind("\n", 0, len(code) - len(code.lstrip())) + 1
    last_line_end = code.find("\n", len(code.rstrip()))
    return (
        code[indent_start : last_line_end if last_line_end >= 0 else None] if code.strip() else ""
    )
