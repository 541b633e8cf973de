"""Giving a Shape to Markdown that is not our renderer's. All else stays as it was written."""

import re
from collections import Counter
from collections.abc import Container
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from pulpie_cli.text.frontmatter import parted
from pulpie_cli.text.shape import Repeats, Shape, rows_note

_BLOCKS = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
_HEADER_LINES = 2
_VERBATIM = r"\\.|(?P<ticks>(?<!`)`{1,8}+(?!`)).{1,1000}?(?<!`)(?P=ticks)(?!`)"
_LABEL = r"\[(?P<text>(?:\\.|[^][\\]|\[[^][]*+\])*+)\]"
_TARGET = r"(?:(?P<inline>\((?:\\.|[^()\\]|\([^()]*+\))*+\))|\[(?P<reference>[^][]*+)\])?"
_IMAGE = re.compile(rf"{_VERBATIM}|(?P<tag><img\b[^<>]*+>)|!{_LABEL}{_TARGET}", re.I | re.S)
_LINK = re.compile(
    rf"{_VERBATIM}|(?P<tag></?a(?:\s[^<>]*+)?>)|<(?P<auto>https?://[^\s<>]++)>"
    rf"|(?P<image>!)?{_LABEL}{_TARGET}",
    re.IGNORECASE | re.DOTALL,
)
_BRACKETED = re.compile(r"\[([^][]++)\]")


def reshape(markdown: str, shape: Shape) -> str:
    body = parted(markdown)[1]
    return markdown[: len(markdown) - len(body)] + _reshape(body, shape)


def _reshape(markdown: str, shape: Shape) -> str:
    found: dict[str, dict[str, dict[str, list[int]]]] = {"references": {}}
    tokens = _BLOCKS.parse(markdown, found)
    defined = found["references"]
    lines = [f"{line}\n" for line in markdown.removesuffix("\n").split("\n")]
    repeats = Repeats()
    for token in tokens:
        start, end = token.map or (0, 0)
        text = "".join(lines[start:end]) if _holds_inlines(token) else ""
        if not text:
            continue
        if token.type == "table_open" and shape.most_rows is not None:
            text = _shortened(lines[start:end], shape.most_rows, token.level)
        text = _without_addresses(text, shape, defined)
        if shape.dedupe and token.type == "paragraph_open" and not token.level:
            text = "" if repeats.is_repeat(text) else text
        if not text.strip() and not "".join(lines[end : end + 1]).strip():
            text, end = "", min(end + 1, len(lines))  # and the blank line after it
        lines[start:end] = [text, *[""] * (end - start - 1)]
    if shape.no_links or shape.no_images:
        _drop_unused(lines, {label: each["map"] for label, each in defined.items()}, markdown)
    return "".join(lines).rstrip("\n") + "\n"


def _holds_inlines(token: Token) -> bool:
    return token.type in ("paragraph_open", "heading_open", "table_open", "html_block")


def _shortened(lines: list[str], most_rows: int, level: int) -> str:
    shown = _HEADER_LINES + most_rows
    if level or len(lines) <= shown:
        return "".join(lines)
    return f"{''.join(lines[:shown])}\n{rows_note(len(lines) - shown)}\n"


def _without_addresses(text: str, shape: Shape, defined: Container[str]) -> str:
    if shape.no_images:
        text = _IMAGE.sub(partial(_without_image, defined), text)
    if shape.no_links or shape.no_images:
        text = _LINK.sub(partial(_without_link, defined, shape.no_links), text)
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
    return (
        bool(match["inline"]) or normalizeReference(match["reference"] or match["text"]) in defined
    )


def _drop_unused(lines: list[str], places: dict[str, list[int]], original: str) -> None:
    """Remove each definition whose links have gone."""
    before, after = (
        Counter(map(normalizeReference, _BRACKETED.findall(text)))
        for text in (original, "".join(lines))
    )
    for label, (start, end) in places.items():
        if after[label] == 1 < before[label]:
            lines[start:end] = [""] * (end - start)
