"""Convert a Python docstring, in whichever style, to Markdown."""

import re
import textwrap
from functools import partial

from pulpie_cli.readers.api.sections import expand_sections, is_python
from pulpie_cli.readers.common.prose import (
    inline_link_definitions,
    map_prose,
    tidy_markdown,
    unlink,
)
from pulpie_cli.text.fences import code_span, fence_code

# Directives, literal blocks, links, footnotes, fields, tables and titles.
_RST_BLOCK = re.compile(
    r"^[ >]*\.\. |::$|[`\]]__?(?!\w)|^ *:\w[^:`\n]*:(?: |$)"
    r"|^ *(?:=+ +=+|\+[-=]+\+|~~~+$|\^\^\^|===+\n.+\n===)",
    re.MULTILINE,
)
_MARKDOWN_ONLY = re.compile(r"^ *(?:```|!!! )|\]\(https?:", re.MULTILINE)
_PARAGRAPH = re.compile(r"(?:(?<=\n\n)|\A)\w.*(?:\n.*\S.*)+")
_ROLE = re.compile(r"(?<![\w`]):(?:[\w+-]+:){1,3}`(?P<target>[^`]{1,300})`")
_TITLED_TARGET = re.compile(r"(.*\S)\s*<[^<>]*>", re.DOTALL)
_CODE_OR_REFERENCE = re.compile(
    r"""
      \[(?P<label>`[^`\n]+`)\](?:\[[\w.]*\]|(?![(:\[]))
    | (?<![\w\])])\[(?P<text>[^\[\]\n]+)\]\[(?:[A-Za-z_][\w.-]*)?\]
    | (?P<ticks>`++)[^`]*+(?P=ticks)
    """,
    re.VERBOSE,
)
_MAX_ADMONITION_DEPTH = 4
_ADMONITION = re.compile(
    r"""^(?P<margin>[ ]*)(?:(?:!!!|\?\?\?\+?)[ ]*(?P<kind>[\w-]+)|===(?=[ ]"))(?P<title>.*)
    (?P<body>(?:\n++(?P=margin)[ ]{2}.*)*)""",
    re.VERBOSE | re.MULTILINE,
)


def docstring_to_markdown(docstring: str, *, keep_references: bool = False) -> str:
    """Return a docstring as Markdown with no headings.

    With `keep_references`, links such as `[text][package.name]` and relative ones stay, for the
    caller to resolve.
    """
    text = expand_sections(docstring, is_rst=False)
    if _RST_BLOCK.search(text) and not _MARKDOWN_ONLY.search(docstring):
        from pulpie_cli.readers.rst import rst_to_markdown

        markdown = rst_to_markdown(expand_sections(docstring))
    else:  # Most docstrings have only inline reST, and take this way at a tenth of the cost.
        text = inline_link_definitions(_quote_admonitions(text))
        markdown = tidy_markdown(map_prose(text, partial(_convert_prose, keep_references)))
    return markdown if keep_references else unlink(markdown)


def _convert_prose(keep_references: bool, prose: str) -> str:
    prose = _ROLE.sub(_role_as_text, prose)
    if not keep_references:
        prose = _CODE_OR_REFERENCE.sub(_reference_as_text, prose)
    return _PARAGRAPH.sub(_fence_if_code, prose)


def _fence_if_code(paragraph: re.Match[str]) -> str:
    """Fence lines of Python, which would run together as a paragraph."""
    return fence_code(paragraph[0], "python") if is_python(paragraph[0]) else paragraph[0]


def _role_as_text(role: re.Match[str]) -> str:
    target = " ".join(role["target"].split())
    if titled := _TITLED_TARGET.fullmatch(target):
        target = titled[1]
    target = target.rpartition(".")[2] if target.startswith("~") else target.lstrip("!.")
    return code_span(target) if target else ""


def _reference_as_text(match: re.Match[str]) -> str:
    return (match["label"] or "").replace("`~", "`") or match["text"] or match[0]


def _quote_admonitions(text: str, depth: int = 0) -> str:
    """Rewrite the admonitions of MkDocs as block quotes, and its tabs as bold labels."""

    def rewrite(match: re.Match[str]) -> str:
        title = match["title"].strip().strip("\"'") or (match["kind"] or "").capitalize()
        body = _quote_admonitions(textwrap.dedent(match["body"]).strip("\n"), depth + 1)
        margin = match["margin"] + ("> " if match["kind"] else "")
        lines = [f"**{title}**", "", *body.split("\n")]
        return "\n".join((margin + line).rstrip() for line in lines) + "\n"

    return _ADMONITION.sub(rewrite, text) if depth < _MAX_ADMONITION_DEPTH else text
