"""Write the values and descriptions of an API description as Markdown."""

import json
import re
from collections.abc import Iterable, Sequence

from pulpie_cli.readers.common.prose import tidy_markdown
from pulpie_cli.readers.openapi.spec import string
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.fences import code_span, fenced_blocks
from pulpie_cli.text.strings import one_line

_MAX_VALUE_CHARS = 200
_PIPE = re.compile(r"\\?\|")
_LINE_BREAK = re.compile(r"\n\s*\n\s*|\n\s*(?=[-*+|] |\d+[.)] )")


def code(value: object) -> str:
    """Return a name as inline code, or "" if it is none."""
    text = one_line(string(value))
    return code_span(text) if text else ""


def plain(value: object) -> str:
    """Return a field that holds plain text, and no Markdown, on one line."""
    return escape(one_line(string(value)))


def prose(value: object, top_level: int = 0) -> str:
    """Return a description. Its headings start at `top_level`, or else are bold lines."""
    return tidy_markdown(string(value).replace("\r\n", "\n"), top_level=top_level)


def inline_prose(value: object) -> str:
    """Return a description on one line, for a table's cell or a list's item."""
    text, pieces, done = prose(value), [], 0
    for block in fenced_blocks(text):
        lines = filter(None, map(code, text[block.code].split("\n")))
        pieces += [text[done : block.start], "\n\n", "<br>".join(lines), "\n\n"]
        done = block.end
    return one_line(_LINE_BREAK.sub("<br>", "".join([*pieces, text[done:]]).strip()))


def literal(value: object) -> str:
    """Return a default, an example or an allowed value as inline code."""
    is_bare = isinstance(value, str | float) and str(value).strip()
    return code(str(value)[:_MAX_VALUE_CHARS] if is_bare else dump_json(value, _MAX_VALUE_CHARS))


def dump_json(value: object, max_chars: int, indent: int | None = None) -> str:
    """Return a value as JSON, cut at a length that YAML aliases could otherwise multiply."""
    text = ""
    try:
        for chunk in json.JSONEncoder(ensure_ascii=False, indent=indent).iterencode(value):
            text += chunk
            if len(text) > max_chars:
                return f"{text[:max_chars]} …"
    except RecursionError:
        return f"{text} …"
    return text


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table without its empty columns, or "" if it has no rows."""
    body = list(rows)
    kept = [index for index in range(len(header)) if any(row[index] for row in body)]
    lines = (
        f"| {' | '.join(_escape_pipes(row[index]) for index in kept)} |"
        for row in (header, ["---"] * len(header), *body)
    )
    return "\n".join(lines) if kept else ""


def _escape_pipes(cell: str) -> str:
    return _PIPE.sub(r"\\|", cell) if "|" in cell else cell
