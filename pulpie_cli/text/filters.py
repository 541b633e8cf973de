"""What the user wants left out of the Markdown, whoever wrote it."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from pulpie_cli.text.frontmatter import partition_frontmatter
from pulpie_cli.text.marks import is_all_bold
from pulpie_cli.text.strings import counted

if TYPE_CHECKING:
    from markdown_it.token import Token

_SHORTEST_REPEAT = 20  # bytes; "Yes." may well answer two questions


@dataclass(frozen=True, slots=True, kw_only=True)
class OutputFilter:
    no_links: bool = False
    no_images: bool = False
    dedupe: bool = False
    max_rows: int | None = None
    """Of a table, below its header."""


NO_FILTER = OutputFilter()


@dataclass(slots=True)
class Repeats:
    _seen: set[str] = field(default_factory=set)

    def is_repeat(self, paragraph: str) -> bool:
        """Whether this paragraph was asked about before. A label is never a repeat."""
        text = " ".join(paragraph.split())
        if is_all_bold(text) or text.endswith((":", "：")) or len(text.encode()) < _SHORTEST_REPEAT:
            return False
        was_seen = text in self._seen
        self._seen.add(text)
        return was_seen


def rows_note(left_out: int) -> str:
    return f"*{counted(left_out, 'more row')} not shown; `--detail readable` gives all.*"


_HEADER_LINES = 2
_VERBATIM = r"\\.|(?P<ticks>(?<!`)`{1,8}+(?!`)).{1,1000}?(?<!`)(?P=ticks)(?!`)"
_LABEL = r"\[(?P<text>(?:\\.|[^][\\]|\[[^][]*+\])*+)\]"
_TARGET = r"(?:(?P<inline>\((?:\\.|[^()\\]|\([^()]*+\))*+\))|\[(?P<reference>[^][]*+)\])?"
_IMAGE = rf"(?is){_VERBATIM}|(?P<tag><img\b[^<>]*+>)|!{_LABEL}{_TARGET}"
_LINK = (
    rf"(?is){_VERBATIM}|(?P<tag></?a(?:\s[^<>]*+)?>)|<(?P<auto>https?://[^\s<>]++)>"
    rf"|(?P<image>!)?{_LABEL}{_TARGET}"
)
_BRACKETED = re.compile(r"\[([^][]++)\]")


def filter_markdown(markdown: str, shape: OutputFilter) -> str:
    body = partition_frontmatter(markdown)[1]
    return markdown[: len(markdown) - len(body)] + _reshape(body, shape)


def _reshape(markdown: str, shape: OutputFilter) -> str:
    from markdown_it import MarkdownIt  # Slow to import.

    found: dict[str, dict[str, dict[str, list[int]]]] = {"references": {}}
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
    tokens = parser.parse(markdown, found)
    defined = found["references"]
    lines = [f"{line}\n" for line in markdown.removesuffix("\n").split("\n")]
    repeats = Repeats()
    for token in tokens:
        start, end = token.map or (0, 0)
        text = "".join(lines[start:end]) if _holds_inlines(token) else ""
        if not text:
            continue
        if token.type == "table_open" and shape.max_rows is not None:
            text = _shortened(lines[start:end], shape.max_rows, token.level)
        text = _without_addresses(text, shape, defined)
        if shape.dedupe and token.type == "paragraph_open" and not token.level:
            text = "" if repeats.is_repeat(text) else text
        if not text.strip() and not "".join(lines[end : end + 1]).strip():
            text, end = "", min(end + 1, len(lines))  # and the blank line after it
        lines[start:end] = [text, *[""] * (end - start - 1)]
    if shape.no_links or shape.no_images:
        _drop_unused(lines, {label: each["map"] for label, each in defined.items()}, markdown)
    return "".join(lines).rstrip("\n") + "\n"


def _holds_inlines(token: "Token") -> bool:
    return token.type in ("paragraph_open", "heading_open", "table_open", "html_block")


def _shortened(lines: list[str], max_rows: int, level: int) -> str:
    shown = _HEADER_LINES + max_rows
    if level or len(lines) <= shown:
        return "".join(lines)
    return f"{''.join(lines[:shown])}\n{rows_note(len(lines) - shown)}\n"


def _without_addresses(text: str, shape: OutputFilter, defined: Container[str]) -> str:
    if shape.no_images:
        text = re.sub(_IMAGE, partial(_without_image, defined), text)
    if shape.no_links or shape.no_images:
        text = re.sub(_LINK, partial(_without_link, defined, shape.no_links), text)
    return text


def _without_image(defined: Container[str], match: re.Match[str]) -> str:
    return "" if match["tag"] or _leads_somewhere(match, defined) else match[0]


def _without_link(defined: Container[str], is_any: bool, match: re.Match[str]) -> str:
    """Unless `is_any`, only a link that held nothing but an image goes."""
    if match["tag"] or match["auto"]:
        return (match["auto"] or "") if is_any else match[0]
    is_link = not match["image"] and _leads_somewhere(match, defined)
    return match["text"] if is_link and (is_any or not match["text"].strip()) else match[0]


def _leads_somewhere(match: re.Match[str], defined: Container[str]) -> bool:
    if match["text"] is None or match["text"].startswith("^"):
        return False
    return bool(match["inline"]) or _normalize_label(match["reference"] or match["text"]) in defined


def _drop_unused(lines: list[str], places: dict[str, list[int]], original: str) -> None:
    """Remove each definition whose links have gone."""
    before, after = (
        Counter(map(_normalize_label, _BRACKETED.findall(text)))
        for text in (original, "".join(lines))
    )
    for label, (start, end) in places.items():
        if after[label] == 1 < before[label]:
            lines[start:end] = [""] * (end - start)


def _normalize_label(label: str) -> str:
    from markdown_it.common.utils import normalizeReference  # Slow to import.

    return normalizeReference(label)
