"""Convert a Python docstring, in whichever style, to Markdown."""

import re

from pulpie_cli.readers.api.sections import expand_sections
from pulpie_cli.readers.common.prose import tidy_markdown
from pulpie_cli.text.fences import code_span, spans_outside_fences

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
_ADMONITION = re.compile(
    r"""^(?P<margin>[ ]*)(?:!!!|\?\?\?\+?)[ ]*(?P<kind>[\w-]+)[ ]*(?P<title>.*)
    (?P<body>(?:\n+(?P=margin)[ ]{2}.*)*)""",
    re.VERBOSE | re.MULTILINE,
)


def docstring_to_markdown(docstring: str, *, keep_references: bool = False) -> str:
    """Return a docstring as Markdown with no headings.

    With `keep_references`, links such as `[text][package.name]` stay for the caller to resolve.
    """
    text = expand_sections(docstring, is_rst=False)
    pieces, done = [], 0
    text = _ADMONITION.sub(_quote_admonition, text)
    for start, end in spans_outside_fences(text):
        prose = _ROLE.sub(_role_as_text, text[start:end])
        if not keep_references:
            prose = _CODE_OR_REFERENCE.sub(_reference_as_text, prose)
        pieces += [text[done:start], prose]
        done = end
    return tidy_markdown("".join(pieces))


def _role_as_text(role: re.Match[str]) -> str:
    target = " ".join(role["target"].split())
    if titled := _TITLED_TARGET.fullmatch(target):
        target = titled[1]
    target = target.rpartition(".")[2] if target.startswith("~") else target.lstrip("!.")
    return code_span(target) if target else ""


def _reference_as_text(match: re.Match[str]) -> str:
    return (match["label"] or "").replace("`~", "`") or match["text"] or match[0]


def _quote_admonition(match: re.Match[str]) -> str:
    import textwrap

    title = match["title"].strip().strip("\"'") or match["kind"].capitalize()
    lines = [f"**{title}**", "", *textwrap.dedent(match["body"]).strip("\n").split("\n")]
    return "\n".join(f"{match['margin']}> {line}".rstrip() for line in lines) + "\n"
