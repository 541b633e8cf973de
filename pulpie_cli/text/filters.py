"""Leave links, images, duplicate paragraphs or table rows out of Markdown.

The renderer applies an OutputFilter as it writes. `filter_markdown` applies one to Markdown from
elsewhere, and leaves the rest as it was written.
"""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from pulpie_cli.text.frontmatter import partition_frontmatter
from pulpie_cli.text.marks import is_all_bold
from pulpie_cli.text.strings import format_count

if TYPE_CHECKING:
    from markdown_it.token import Token

_MIN_DUPLICATE_BYTES = 20  # A short paragraph, such as "Yes.", may be repeated on purpose.

_HEADER_LINES = 2
_VERBATIM = r"\\.|(?P<ticks>(?<!`)`{1,8}+(?!`)).{1,1000}?(?<!`)(?P=ticks)(?!`)"
_LABEL = r"\[(?P<text>(?:\\.|[^][\\]|\[[^][]*+\])*+)\]"
_DESTINATION = r"(?:(?P<inline>\((?:\\.|[^()\\]|\([^()]*+\))*+\))|\[(?P<reference>[^][]*+)\])?"
# These two are compiled on first use, which most runs never reach.
_IMAGE = rf"(?is){_VERBATIM}|(?P<tag><img\b[^<>]*+>)|!{_LABEL}{_DESTINATION}"
_LINK = (
    rf"(?is){_VERBATIM}|(?P<tag></?a(?:\s[^<>]*+)?>)|<(?P<auto>https?://[^\s<>]++)>"
    rf"|(?P<image>!)?{_LABEL}{_DESTINATION}"
)
_BRACKETED = re.compile(r"\[([^][]++)\]")


@dataclass(frozen=True, slots=True, kw_only=True)
class OutputFilter:
    """What the user wants left out of the Markdown."""

    no_links: bool = False
    no_images: bool = False
    dedupe: bool = False
    max_rows: int | None = None
    """How many rows of each table to keep, apart from its header."""


NO_FILTER = OutputFilter()


@dataclass(slots=True)
class DuplicateDetector:
    """Remembers the paragraphs of one page."""

    _seen: set[str] = field(default_factory=set)

    def is_duplicate(self, paragraph: str) -> bool:
        """Record a paragraph, and return whether it was seen before. Labels never count."""
        text = " ".join(paragraph.split())
        is_label = is_all_bold(text) or text.endswith((":", "："))
        if is_label or len(text.encode()) < _MIN_DUPLICATE_BYTES:
            return False
        was_seen = text in self._seen
        self._seen.add(text)
        return was_seen


def format_omitted_rows(count: int) -> str:
    """Return the note that follows a truncated table."""
    return f"*{format_count(count, 'more row')} not shown; `--detail readable` gives all.*"


def filter_markdown(markdown: str, output_filter: OutputFilter) -> str:
    """Return `markdown` with the filter applied to everything after its frontmatter."""
    body = partition_frontmatter(markdown)[1]
    return markdown[: len(markdown) - len(body)] + _filter_body(body, output_filter)


def _filter_body(markdown: str, output_filter: OutputFilter) -> str:
    from markdown_it import MarkdownIt  # Slow to import.

    env: dict[str, dict[str, dict[str, list[int]]]] = {"references": {}}
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
    tokens = parser.parse(markdown, env)
    defined = env["references"]
    lines = [f"{line}\n" for line in markdown.removesuffix("\n").split("\n")]
    duplicates = DuplicateDetector()
    for token in tokens:
        start, end = token.map or (0, 0)
        text = "".join(lines[start:end]) if _has_inline_content(token) else ""
        if not text:
            continue
        if token.type == "table_open" and output_filter.max_rows is not None:
            text = _truncate_table(lines[start:end], output_filter.max_rows, token.level)
        text = _remove_links_and_images(text, output_filter, defined)
        if output_filter.dedupe and token.type == "paragraph_open" and not token.level:
            text = "" if duplicates.is_duplicate(text) else text
        if not text.strip() and not "".join(lines[end : end + 1]).strip():
            text, end = "", min(end + 1, len(lines))  # and the blank line after it
        lines[start:end] = [text, *[""] * (end - start - 1)]
    if output_filter.no_links or output_filter.no_images:
        line_ranges = {label: definition["map"] for label, definition in defined.items()}
        _remove_unused_definitions(lines, line_ranges, markdown)
    return "".join(lines).rstrip("\n") + "\n"


def _has_inline_content(token: "Token") -> bool:
    return token.type in ("paragraph_open", "heading_open", "table_open", "html_block")


def _truncate_table(lines: list[str], max_rows: int, level: int) -> str:
    shown = _HEADER_LINES + max_rows
    if level or len(lines) <= shown:
        return "".join(lines)
    return f"{''.join(lines[:shown])}\n{format_omitted_rows(len(lines) - shown)}\n"


def _remove_links_and_images(
    text: str, output_filter: OutputFilter, defined: Container[str]
) -> str:
    if output_filter.no_images:
        text = re.sub(_IMAGE, partial(_remove_image, defined), text)
    if output_filter.no_links or output_filter.no_images:
        text = re.sub(_LINK, partial(_remove_link, defined, output_filter.no_links), text)
    return text


def _remove_image(defined: Container[str], match: re.Match[str]) -> str:
    return "" if match["tag"] or _has_destination(match, defined) else match[0]


def _remove_link(defined: Container[str], all_links: bool, match: re.Match[str]) -> str:
    """Replace a link with its text. Without `all_links`, do so only if an image was all it held."""
    if match["tag"] or match["auto"]:
        return (match["auto"] or "") if all_links else match[0]
    is_link = not match["image"] and _has_destination(match, defined)
    return match["text"] if is_link and (all_links or not match["text"].strip()) else match[0]


def _has_destination(match: re.Match[str], defined: Container[str]) -> bool:
    if match["text"] is None or match["text"].startswith("^"):
        return False
    return bool(match["inline"]) or _normalize_label(match["reference"] or match["text"]) in defined


def _remove_unused_definitions(
    lines: list[str], line_ranges: dict[str, list[int]], original: str
) -> None:
    """Blank the lines of each link definition whose links have all been removed."""
    before, after = (
        Counter(map(_normalize_label, _BRACKETED.findall(text)))
        for text in (original, "".join(lines))
    )
    for label, (start, end) in line_ranges.items():
        if after[label] == 1 < before[label]:
            lines[start:end] = [""] * (end - start)


def _normalize_label(label: str) -> str:
    from markdown_it.common.utils import normalizeReference  # Slow to import.

    return normalizeReference(label)
