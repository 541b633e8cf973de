"""Jupyter notebooks: their Markdown as it is, and their code and results in fences."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from markdown_it.token import Token

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import MAX_HEADING_LEVEL
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.common.errors import damaged_error, empty_file_error
from pulpie_cli.readers.common.naming import default_title
from pulpie_cli.readers.text import decode_data, heading_words, strip_ansi_escapes
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.fences import fence_code
from pulpie_cli.text.parser import create_parser
from pulpie_cli.text.strings import one_line, strip_controls

_EMBEDDED_PICTURE = re.compile(r"!\[([^][\n]*)\]\((?:attachment|data):[^()\n]*\)")
_EMBEDDED_TAG = re.compile(r"""<img\b[^<>]*?\bsrc=["']?(?:attachment|data):[^<>]*>""")
_LANGUAGE = re.compile(r"[\w+#-]+")
_CELL_LANGUAGE = re.compile(r"%%(bash|sh|sql|html|javascript|js|latex|perl|ruby|R)\b")
_PLACEHOLDER = re.compile(r"<(Figure size|IPython\.|matplotlib\.figure).*>")
_GONE = "\0"  # Stands for a line that is to go. No text has a control character.
_BLOCKS = create_parser().disable("inline")


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    try:
        book = json.loads(decode_data(resource))
        about = book.get("metadata") or {}
        # Before version 4, the cells were in worksheets.
        cells = [cell for sheet in book.get("worksheets") or [book] for cell in sheet["cells"]]
        language = _language(about)
        parts = [part for cell in cells for part in _cell(cell, language, resource) if part.strip()]
        authors = [each["name"] for each in about.get("authors", ()) if isinstance(each, dict)]
        stated, author = one_line(about.get("title") or ""), one_line(", ".join(authors))
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise damaged_error(resource, "it is not the JSON of a notebook") from error
    if not parts:
        raise empty_file_error(resource)
    title, markdown = _under_title(parts, stated or default_title(resource))
    metadata = {"author": author} if author else {}
    return Document(resource.url, title, markdown, metadata=metadata, is_foreign=True)


def _language(about: Any) -> str:
    stated = (about.get("language_info") or {}).get("name")
    match = _LANGUAGE.match(stated or (about.get("kernelspec") or {}).get("language") or "python")
    return match[0].lower() if match else ""


def _cell(cell: Any, language: str, resource: Resource) -> Iterator[str]:
    source = _text(cell.get("source") or cell.get("input") or "")
    match cell["cell_type"]:
        case "markdown":
            yield _EMBEDDED_TAG.sub("", _EMBEDDED_PICTURE.sub(r"\1", source)).strip("\n")
        case "heading":
            yield f"{'#' * min(cell.get('level', 1), MAX_HEADING_LEVEL)} {one_line(source)}"
        case "code":
            magic = _CELL_LANGUAGE.match(source)
            yield _fence(source, magic[1].lower() if magic else language)
            yield from (_output(each, resource) for each in cell.get("outputs") or ())
        case _:
            yield _fence(source, "")


def _output(output: Any, resource: Resource) -> str:
    """Of the forms that a result is kept in, the one that says most as Markdown."""
    if "ename" in output:
        return _fence(_text(f"{output['ename']}: {output.get('evalue', '')}"), "output")
    forms = output.get("data") or {}
    if written := forms.get("text/markdown") or forms.get("text/latex"):
        return _text(written).strip("\n")
    text = _text(forms.get("text/plain") or output.get("text") or "")
    is_placeholder = not text or _PLACEHOLDER.fullmatch(text.strip())
    html = _text(forms.get("text/html", ""))
    if "<table" in html or (html and is_placeholder):
        page = compose_document(
            f"<h1>Result</h1>{html}", resource, ExtractOptions(), title="Result"
        )
        return page.markdown.partition("\n")[2].strip("\n")
    return "" if is_placeholder else _fence(text, "output")


def _text(lines: Any) -> str:
    """As a terminal would show it: a progress bar redraws its line after each return."""
    text = strip_ansi_escapes("".join(lines))
    return strip_controls("\n".join(x.rstrip("\r").rpartition("\r")[2] for x in text.split("\n")))


def _fence(code: str, language: str) -> str:
    code = code.lstrip("\n").rstrip()
    return fence_code(code, language) if code else ""


def _is_left_open(token: Token) -> bool:
    """Whether it is a fence with no line but its first around its code."""
    start, end = token.map or (0, 0)
    return token.type == "fence" and end - start == token.content.count("\n") + 1


def _under_title(parts: list[str], title: str) -> tuple[str, str]:
    """A top heading that comes first is the title. From any other on, headings go a level down."""
    written, shift, has_title = [], 0, None
    top = escape(title)
    for part in parts:
        lines = part.split("\n")
        tokens = _BLOCKS.parse(f"{part}\n")
        if tokens and _is_left_open(tokens[-1]):  # It would swallow the cells that follow.
            lines.append(tokens[-1].markup)
        for opening, inline in pairwise(tokens):
            if opening.type != "heading_open" or opening.level or not opening.map:
                continue
            (start, end), level = opening.map, int(opening.tag[1])
            text, is_title = one_line(inline.content), has_title is None and level == 1
            has_title = has_title or is_title
            shift = shift or (level == 1 and not is_title)
            if is_title:
                top, title = text, heading_words(text)
            heading = f"{'#' * min(level + shift, MAX_HEADING_LEVEL)} {text}"
            lines[start:end] = [_GONE if is_title else heading, *[_GONE] * (end - start - 1)]
        written.append("\n".join(line for line in lines if line != _GONE).strip("\n"))
    return title, "\n\n".join(filter(None, [f"# {top}", *written])) + "\n"
