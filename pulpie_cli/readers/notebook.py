"""Read a Jupyter notebook: its Markdown as it is, and its code and outputs in code blocks."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import MAX_HEADING_LEVEL
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.common.errors import damaged_error, empty_file_error
from pulpie_cli.readers.common.naming import default_title
from pulpie_cli.readers.text import decode_data, heading_to_title, strip_ansi_escapes
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.fences import fence_code
from pulpie_cli.text.layout import close_last_block
from pulpie_cli.text.parser import create_parser
from pulpie_cli.text.strings import one_line, strip_controls

_EMBEDDED_IMAGE = re.compile(r"!\[([^][\n]*)\]\((?:attachment|data):[^()\n]*\)")
_EMBEDDED_IMG_TAG = re.compile(r"""<img\b[^<>]*?\bsrc=["']?(?:attachment|data):[^<>]*>""")
_LANGUAGE = re.compile(r"[\w+#-]+")
_CELL_MAGIC = re.compile(r"%%(bash|sh|sql|html|javascript|js|latex|perl|ruby|R)\b")
_PLACEHOLDER = re.compile(r"<(Figure size|IPython\.|matplotlib\.figure).*>")
_DELETED_LINE = "\0"  # Marks a line to remove. No text has a control character.
_BLOCK_PARSER = create_parser().disable("inline")


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    try:
        notebook = json.loads(decode_data(resource))
        notebook_metadata = notebook.get("metadata") or {}
        worksheets = notebook.get("worksheets") or [notebook]  # Version 4 has no worksheets.
        cells = [cell for sheet in worksheets for cell in sheet["cells"]]
        language = _kernel_language(notebook_metadata)
        converted = (part for cell in cells for part in _convert_cell(cell, language, resource))
        parts = [part for part in converted if part.strip()]
        declared_title = one_line(notebook_metadata.get("title") or "")
        author = _join_authors(notebook_metadata)
    except json.JSONDecodeError as error:
        raise damaged_error(resource, f"line {error.lineno} is not valid JSON") from error
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise damaged_error(resource, "it is not the JSON of a notebook") from error
    if not parts:
        raise empty_file_error(resource)
    title, markdown = _join_under_title(parts, declared_title or default_title(resource))
    metadata = {"author": author} if author else {}
    return Document(resource.url, title, markdown, metadata=metadata, is_passthrough=True)


def _join_authors(notebook_metadata: Any) -> str:
    people = notebook_metadata.get("authors", ())
    return one_line(", ".join(person["name"] for person in people if isinstance(person, dict)))


def _kernel_language(notebook_metadata: Any) -> str:
    declared = (notebook_metadata.get("language_info") or {}).get("name")
    name = declared or (notebook_metadata.get("kernelspec") or {}).get("language") or "python"
    match = _LANGUAGE.match(name)
    return match[0].lower() if match else ""


def _convert_cell(cell: Any, language: str, resource: Resource) -> Iterator[str]:
    """Yield the Markdown of a cell and of each of its outputs."""
    source = _clean_text(cell.get("source") or cell.get("input") or "")
    match cell["cell_type"]:
        case "markdown":
            yield _EMBEDDED_IMG_TAG.sub("", _EMBEDDED_IMAGE.sub(r"\1", source)).strip("\n")
        case "heading":
            yield f"{'#' * min(cell.get('level', 1), MAX_HEADING_LEVEL)} {one_line(source)}"
        case "code":
            magic = _CELL_MAGIC.match(source)
            yield _fence_unless_blank(source, magic[1].lower() if magic else language)
            yield from (_convert_output(output, resource) for output in cell.get("outputs") or ())
        case _:
            yield _fence_unless_blank(source, "")


def _convert_output(output: Any, resource: Resource) -> str:
    """Convert the most informative of an output's representations to Markdown."""
    if "ename" in output:
        error = _clean_text(f"{output['ename']}: {output.get('evalue', '')}")
        return _fence_unless_blank(error, "output")
    mime_bundle = output.get("data") or {}
    if markdown := mime_bundle.get("text/markdown") or mime_bundle.get("text/latex"):
        return _clean_text(markdown).strip("\n")
    text = _clean_text(mime_bundle.get("text/plain") or output.get("text") or "")
    is_placeholder = not text or _PLACEHOLDER.fullmatch(text.strip())
    html = _clean_text(mime_bundle.get("text/html", ""))
    if "<table" in html or (html and is_placeholder):
        # Every Document starts with a title, so give it one and drop that line.
        titled = f"<h1>Result</h1>{html}"
        page = compose_document(titled, resource, ExtractOptions(), title="Result")
        return page.markdown.partition("\n")[2].strip("\n")
    return "" if is_placeholder else _fence_unless_blank(text, "output")


def _clean_text(lines: Any) -> str:
    """Join `lines` as a terminal shows them, where a carriage return overwrites its line."""
    text = strip_ansi_escapes("".join(lines))
    visible = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return strip_controls("\n".join(visible))


def _fence_unless_blank(code: str, language: str) -> str:
    code = code.lstrip("\n").rstrip()
    return fence_code(code, language) if code else ""


def _join_under_title(parts: list[str], title: str) -> tuple[str, str]:
    """Join the cells under one title. Return the title and the Markdown.

    If the first heading is of level 1, it is the title. From any other level-1 heading onward,
    every heading moves down a level.
    """
    converted, shift, has_title = [], 0, None
    title_markdown = escape(title)
    for part in parts:
        lines = close_last_block(part).split("\n")
        tokens = _BLOCK_PARSER.parse(f"{part}\n")
        for opening, inline in pairwise(tokens):
            if opening.type != "heading_open" or opening.level or not opening.map:
                continue
            (start, end), level = opening.map, int(opening.tag[1])
            text, is_title = one_line(inline.content), has_title is None and level == 1
            has_title = has_title or is_title
            shift = shift or (level == 1 and not is_title)
            if is_title:
                title_markdown, title = text, heading_to_title(text)
            heading = f"{'#' * min(level + shift, MAX_HEADING_LEVEL)} {text}"
            lines[start:end] = [_DELETED_LINE] * (end - start)
            if not is_title:
                lines[start] = heading
        converted.append("\n".join(line for line in lines if line != _DELETED_LINE).strip("\n"))
    return title, "\n\n".join(filter(None, [f"# {title_markdown}", *converted])) + "\n"
