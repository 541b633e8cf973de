"""Replace the include lines of every generator with the text that they name."""

import posixpath
import re
import textwrap
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pulpie_cli.readers.detection.suffixes import LANGUAGES, type_of_name
from pulpie_cli.readers.manuals.markdown.context import PageContext
from pulpie_cli.readers.manuals.markdown.settings import split_frontmatter
from pulpie_cli.readers.manuals.markdown.site import SUFFIXES
from pulpie_cli.text.fences import fence_code
from pulpie_cli.text.slugs import slug

_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?=[^`]*$)|~{3,}+)(.*)")
_MARGIN = re.compile(r"[ \t>]*+")
_MAX_DIRECTIVE_CHARS = 1000
_SCISSORS = "-+8<-+"
_SECTION_MARK = re.compile(r"-8<-+ +\[ *(start|end) *: *([\w-]+) *\]")
_REGION_MARK = re.compile(r"(?:#\s?(end)?region\b|ANCHOR(_END)?:) *([\w*-]*)", re.IGNORECASE)
_RANGE = re.compile(r"(-?\d{0,9})(?:(:)(-?\d{0,9}))?")
_OPTION = re.compile(r"""([\w-]+)=(?:"([^"]*)"|'([^']*)'|(\S+))""")
_FILE_OPTION = re.compile(
    r"""\bfile=["']?((?:\.\.?|<rootDir>)/[^\s"'#]+)(?:#L(\d+)(?:-L(\d+))?)?"""
)
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_MULTILINE_INCLUDE = re.compile(r"\{%-?\s+include(?:-markdown)?\s[^%{]{1,1000}%\}")

_Lines = list[str]


class _IncludeLine(NamedTuple):
    """What an include line asks for."""

    reference: str
    select: Callable[[_Lines], _Lines] = list
    language: str | None = None
    """If set, the text is a code block. An empty string stands for the file's own language."""
    title: str = ""
    prefers_site: bool = False
    """Whether the path starts from the site's folder, and not from that of the page."""


def expand_includes(text: str, context: PageContext) -> str:
    """Return `text` with what it includes. A file that is missing is left out with a warning."""
    text = _MULTILINE_INCLUDE.sub(lambda match: match[0].replace("\n", " "), text)
    return "\n".join(_expand(text.split("\n"), context, ""))


def scan_fences(lines: _Lines, fence: str = "") -> Iterator[tuple[str, str]]:
    """Yield each line, with the fence of the code block that it opens, is in or closes, or ""."""
    for line in lines:
        match = _FENCE.match(line) if "```" in line or "~~~" in line else None
        closes = match and fence and match[1].startswith(fence) and not match[2].strip()
        fence = fence or (match[1] if match else "")
        yield line, fence
        if closes:
            fence = ""


def _expand(lines: _Lines, context: PageContext, outer_fence: str) -> Iterator[str]:
    is_mkdocs = context.site.generator == "mkdocs"
    in_snippet_list = in_mdx_block = False
    previous_fence = outer_fence
    for line, fence in scan_fences(lines, outer_fence):
        opens_fence, previous_fence = bool(fence and not previous_fence), fence
        start = next(_MARGIN.finditer(line)).end()
        margin, content = line[:start], line[start:].rstrip()
        if fence and (content.endswith("`mdx-code-block") or (in_mdx_block and content == fence)):
            in_mdx_block = not in_mdx_block  # Docusaurus reads what is inside as MDX.
            yield ""
        elif "8<" in content and re.fullmatch(_SCISSORS, content) and (is_mkdocs or not fence):
            in_snippet_list = not in_snippet_list
        elif in_snippet_list:
            if content and not content.startswith(";"):
                yield from _read(_parse_snippet(content), context, margin, fence)
        elif is_mkdocs and "8<" in content and re.match(f";{_SCISSORS}", content):
            yield margin + content[1:]
        elif "8<" in content and _SECTION_MARK.search(content):
            continue
        elif include := _parse_line(content, context, in_fence=bool(fence)):
            yield from _read(include, context, margin, fence)
        else:
            yield line
            if opens_fence and (option := _FILE_OPTION.search(content)):
                yield from _read(_parse_file_option(option), context, margin, fence)


def _parse_line(content: str, context: PageContext, *, in_fence: bool) -> _IncludeLine | None:
    if not content.startswith(("-", "{", "<", "@")) or len(content) > _MAX_DIRECTIVE_CHARS:
        return None
    for pattern, parse, works_in_code in _FORMS:
        if (works_in_code or not in_fence) and (match := pattern.fullmatch(content)):
            include = parse(match)
            # In a code block, a line that names no file is an example of the syntax.
            is_example = in_fence and context.site.generator not in ("mkdocs", "mdbook")
            if in_fence and parse is _parse_template_include:
                is_example = context.site.options("include-markdown") is None
                return None if is_example else include
            return None if is_example and not context.find(include.reference) else include
    return None


def _read(include: _IncludeLine, context: PageContext, margin: str, fence: str) -> _Lines:
    path = context.find(include.reference, prefers_site=include.prefers_site)
    if path is None:
        context.warn_missing(include.reference)
        return []
    with context.include(path) as text:
        if not fence and include.language is None and path.endswith(SUFFIXES):
            text = split_frontmatter(text)[1]
        lines = include.select(text.removesuffix("\n").split("\n"))
        if text and not lines:
            context.warn(f"{path} lacks the part that is included, so it is left out.")
        if include.language is None:
            lines = list(_expand(lines, context, fence))
        elif any(lines):
            language = include.language or _language_of(path)
            info = f'{language} title="{include.title}"' if include.title else language
            lines = fence_code("\n".join(lines), info).split("\n")
    return [margin + line for line in lines] if context.spend(len(margin) * len(lines)) else []


def _language_of(path: str) -> str:
    return LANGUAGES.get(type_of_name(path)) or posixpath.splitext(path)[1][1:] or "text"


# The forms of include lines


def _parse_snippet(target: str) -> _IncludeLine:
    """Parse `file`, `file:4:6,9:12` or `file:section`, of pymdownx.snippets."""
    reference, _, part = target.partition(":")
    if part.startswith("//"):
        return _IncludeLine(target)
    if part[:1].isalpha() or part[:1] == "_":
        return _IncludeLine(
            reference, lambda lines: _select_section(lines, part), prefers_site=True
        )
    ranges = part if ":" in part else f"{part}:"
    return _IncludeLine(reference, lambda lines: _select_ranges(lines, ranges), prefers_site=True)


def _parse_markdown_include(match: re.Match[str]) -> _IncludeLine:
    """Parse `{!file!}`, `{!file!lines=1 3-5}` and mdx_include's `{!> file [ln:1-3,5] !}`."""
    ranges = ",".join((match["ln"] or match["lines"] or "-").split()).replace("-", ":")
    return _IncludeLine(
        match["file"], lambda lines: _select_ranges(lines, ranges), prefers_site=True
    )


def _parse_code_variant(match: re.Match[str]) -> _IncludeLine:
    """Parse `{* file ln[1:5,9] hl[3] title["app.py"] *}`, of markdown-include-variants."""
    options = dict(re.findall(r"(\w+)\[([^\]]*)\]", match["options"]))
    ranges = options.get("ln", "")

    def select(lines: _Lines) -> _Lines:
        spans = sorted(_parse_ranges(ranges, len(lines)), key=lambda span: span.start)
        if ranges in ("", "0", "0:0"):
            return lines
        selected: _Lines = []
        for span in spans:
            gap = ["", "# Code here omitted", ""] if selected else ["# Code above omitted", ""]
            selected += [*(gap if span.start else ()), *lines[span]]
        is_cut = spans and spans[-1].stop < len(lines)
        return [*selected, "", "# Code below omitted"] if is_cut else selected

    return _IncludeLine(match["file"], select, "", options.get("title", "").strip('"'), True)


def _parse_code_import(match: re.Match[str]) -> _IncludeLine:
    """Parse VitePress's `<<< @/file#region{1,2 lang} [title]`."""
    language = re.search(r"(?<![\w:-])[a-z][\w#+]*", match["options"] or "")
    return _IncludeLine(
        match["file"],
        lambda lines: _select_region(lines, match["region"]),
        language[0] if language else "",
        match["title"] or "",
    )


def _parse_vitepress_include(match: re.Match[str]) -> _IncludeLine:
    """Parse `<!--@include: file#region{3,8}-->`, and the same without the comment's marks."""
    ranges = (match["ranges"] or ",").replace(",", ":")
    return _IncludeLine(
        match["file"], lambda lines: _select_ranges(_select_region(lines, match["region"]), ranges)
    )


def _parse_template_include(match: re.Match[str]) -> _IncludeLine:
    """Parse `{% include "file" %}`, and include-markdown's `start` and `end` options."""
    options = {key: "".join(value) for key, *value in _OPTION.findall(match["options"])}

    def select(lines: _Lines) -> _Lines:
        text = "\n".join(lines)
        if start := options.get("start"):
            text = text.partition(start)[2]
        if end := options.get("end"):
            text = text.partition(end)[0]
        return text.split("\n") if text else []

    return _IncludeLine(match["file"], select)


def _parse_fumadocs_include(match: re.Match[str]) -> _IncludeLine:
    """Parse `<include>file#region</include>`."""
    language = None if match["file"].endswith(SUFFIXES) else ""
    return _IncludeLine(
        match["file"], lambda lines: _select_region(lines, match["region"]), language
    )


def _parse_mdbook_include(match: re.Match[str]) -> _IncludeLine:
    """Parse `{{#include file:2:10}}` and `{{#include file:anchor}}`."""
    part = match["part"] or ":"
    select = _select_region if part[0].isalpha() else _select_ranges
    return _IncludeLine(match["file"], lambda lines: select(lines, part))


def _parse_file_option(option: re.Match[str]) -> _IncludeLine:
    """Parse the `file=./a.js#L3-L6` of a code block."""
    ranges = f"{option[2] or ''}:{option[3] or option[2] or ''}"
    reference = option[1].replace("<rootDir>", "")
    return _IncludeLine(reference, lambda lines: _select_ranges(lines, ranges))


_FILE = r"(?P<file>[^\s#{}<>\[\]!\"']++)"
_REGION = r"(?:#(?P<region>[\w*-]++))?"
# Each form's pattern and parser, and whether it also works inside a code block.
_FORMS: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], _IncludeLine], bool], ...] = tuple(
    (re.compile(pattern), parse, works_in_code)
    for pattern, parse, works_in_code in (
        (rf"""{_SCISSORS} +(["'])(.+)\1""", lambda match: _parse_snippet(match[2]), True),
        (
            rf"\{{![>+-]? *{_FILE} *(?:\[ln:(?P<ln>[\d,-]+)\] *)?!(?:lines=(?P<lines>[\d -]+))?\}}",
            _parse_markdown_include,
            True,
        ),
        (r"\{\* *(?P<file>\S++)(?P<options>.*)\*\}", _parse_code_variant, False),
        (
            rf"<<< *{_FILE}{_REGION} *(?:\{{(?P<options>[^}}]*)\}})? *(?:\[(?P<title>.*)\])?",
            _parse_code_import,
            False,
        ),
        (
            rf"(?:<!-- *)?@include:? +(?P<file>[^\s#{{]+?){_REGION}"
            r"(?:\{(?P<ranges>\d*,\d*)\})?(?: *-->)?",
            _parse_vitepress_include,
            True,
        ),
        (
            rf"""\{{%-?\s+include(?:-markdown|_relative)?\s+["']?{_FILE}(?P<options>.*)%\}}""",
            _parse_template_include,
            True,
        ),
        (rf"<include\b[^>]*>{_FILE}{_REGION}</include>", _parse_fumadocs_include, False),
        (
            r"\{\{ *#(?:rustdoc_)?include +(?P<file>[^\s:}]+)(?::(?P<part>[\w:-]+))? *\}\}",
            _parse_mdbook_include,
            True,
        ),
    )
)


# The parts of a file


def _parse_ranges(ranges: str, count: int) -> Iterator[slice]:
    """Yield the lines that a text such as `1:3,7,9:` names. They count from 1, or from -1."""
    taken = 0
    for text in ranges.split(","):
        if (match := _RANGE.fullmatch(text.strip())) and taken < count:
            first = int(match[1]) if match[1].strip("-") else 1
            last_text = match[3] if match[2] else match[1]
            last = int(last_text) if last_text.strip("-") else count
            start = max(first - 1 if first >= 0 else count + first, 0)
            stop = min(last if last >= 0 else count + last + 1, count)
            taken += max(stop - start, 0)  # Ranges that overlap could multiply the file.
            yield slice(start, stop)


def _select_ranges(lines: _Lines, ranges: str) -> _Lines:
    return [line for span in _parse_ranges(ranges, len(lines)) for line in lines[span]]


def _select_section(lines: _Lines, name: str) -> _Lines:
    marks = [
        number
        for number, line in enumerate(lines)
        if (mark := _SECTION_MARK.search(line)) and mark[2] == name
    ]
    return _dedent(lines[marks[0] + 1 : [*marks, len(lines)][1]]) if marks else []


def _select_region(lines: _Lines, name: str | None) -> _Lines:
    """Return the lines between `#region name` and its end, or else those under that heading."""
    if not name:
        return lines
    selected: _Lines = []
    depth = 0
    for line in lines:
        mark = _REGION_MARK.search(line)
        if mark is None:
            selected += [line] if depth else []
        elif not (mark[1] or mark[2]):
            depth += bool(depth) or mark[3] == name
        elif depth and (mark[3] == name or not (depth := depth - 1)):
            break
    return _dedent(selected) if selected else _select_under_heading(lines, name)


def _select_under_heading(lines: _Lines, name: str) -> _Lines:
    selected: _Lines = []
    level = 0
    for line, fence in scan_fences(lines):
        heading = None if fence else _HEADING.fullmatch(line)
        if level and heading and len(heading[1]) <= level:
            break
        if level:
            selected.append(line)
        elif heading and (slug(heading[2]) == name or f"{{#{name}}}" in line):
            level = len(heading[1])
    return selected


def _dedent(lines: _Lines) -> _Lines:
    return textwrap.dedent("\n".join(lines)).split("\n")
