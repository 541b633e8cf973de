"""Make the loose Markdown of a doc comment or a description fit into a page."""

import re
import textwrap
from collections.abc import Callable, Iterator
from functools import cache, partial

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from pulpie_cli.html.fragments import MAX_HEADING_LEVEL
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.fences import (
    closing_fence,
    code_span,
    fence_code,
    is_unclosed_fence,
    spans_outside_fences,
    strip_fenced_blocks,
)
from pulpie_cli.text.links import format_destination
from pulpie_cli.text.parser import create_parser
from pulpie_cli.text.strings import strip_controls

# A text with none of these is paragraphs and lists, and needs no parser.
_MAY_HAVE_BLOCKS = re.compile(r"```|~~~|>>>|\n\n {4}|\A {4}|# |^[ >]*(?:=+|-+) *$|\t", re.MULTILINE)
_ITEM_MARGIN = re.compile(r"(?: *(?:>(?!>>)|[-*+] |\d+[.)] ))* *")
_LIST_MARKER = re.compile(r"[^> ]")
_HTML_TAGS = (
    "a|b|i|u|em|strong|code|kbd|sub|sup|br|p|ul|ol|li|dl|dt|dd|table|thead|tbody|tr|td|th|img"
    "|details|summary|pre|blockquote"
)
# A line break that does not start another block.
_SOFT_BREAK = r"\n(?![ ]*(?:[-+*][ ]|\d+[.)][ ]|[<>\n]))"
_CODE_SPAN = (
    r"(?<!`)(?P<ticks>`++)"
    rf"(?P<code>(?:[^`\n]++|{_SOFT_BREAK}|(?!(?P=ticks)(?!`))`++){{1,200}}+)(?P=ticks)"
)
_LABEL = r"\[(?P<label>(?:`[^`\n]{1,200}`|[^\[\]`]){1,200}+)\]"
_RELATIVE_LINK = re.compile(
    rf"{_CODE_SPAN}|\\.|(?P<word>\w)?!?{_LABEL}(?P<rest>\((?![a-z]+:)(?P<target>[^\s()]*+)\))"
)
_DEFINITION = re.compile(
    r"^ {0,3}\[([^\[\]^]{1,200})\]: +<?(\S*[/#][^\s>]*)>?(?: +[\"'(].*)?$\n?", re.M
)
_REFERENCE = re.compile(rf"{_CODE_SPAN}|\\.|{_LABEL}(?:\[(?P<name>[^\[\]]{{0,200}})\]|(?![(:]))")
_INLINE = re.compile(
    rf"""
      (?P<keep> \\. | <(?:https?://|mailto:)[^\s<>]*> | \]\([^\s()]*\) | https?://[^\s<>`]+ )
    | {_CODE_SPAN}
    | (?P<tag> </?(?:{_HTML_TAGS})(?:\ +[\w-]+=(?:"[^"\n]*"|'[^'\n]*'))*\ */?> )
    | (?P<angle> <(?=[A-Za-z/!?]) )
    | (?P<dunder> (?<!\w)__[a-z][a-z_]*__(?!\w) | (?<![\w*])\*{{1,2}}(?:kw)?args\b(?!\*) )
    """,
    re.VERBOSE,
)
_VOID_TAGS = ("<br", "<img")
_PROMPT = ">>>"
_BLANK_LINES = re.compile(r"\n{3,}")


def tidy_markdown(text: str, language: str = "", *, top_level: int = 0) -> str:
    """Return `text` with its code fenced, stray angle brackets escaped, and nothing left open.

    `language` is that of indented code. Headings start at `top_level`, or else are bold lines.
    """
    text = inline_link_definitions(strip_controls(text)).strip("\n").rstrip()
    if not _MAY_HAVE_BLOCKS.search(text):
        return _tidy_inline(text)
    lines, pieces, done = text.expandtabs(4).split("\n"), [], 0
    for start, end, replacement in _rewrite_blocks(lines, language, top_level):
        pieces += [_tidy_inline("\n".join(lines[done:start]))] if done < start else []
        pieces.append(replacement)
        done = end
    pieces.append(_tidy_inline("\n".join(lines[done:])))
    return "\n".join(pieces).strip("\n")


def inline_link_definitions(text: str) -> str:
    """Write reference links inline, since the comments on one page may define the same label."""
    if "]: " not in text:
        return text
    urls = {name.lower(): url for name, url in _DEFINITION.findall(strip_fenced_blocks(text))}
    used = set()

    def inline(match: re.Match[str]) -> str:
        name = (match["name"] or match["label"] or "").lower()
        used.add(name)
        return f"[{match['label']}]({format_destination(urls[name])})" if name in urls else match[0]

    def drop(match: re.Match[str]) -> str:
        return (
            ""
            if match[1].lower() in used
            else escape(match[0].replace("]: ", ": ", 1).lstrip("[ "))
        )

    text = map_prose(text, partial(_REFERENCE.sub, inline))
    return map_prose(text, partial(_DEFINITION.sub, drop))


def unlink(text: str, is_dead: Callable[[str], bool] = bool) -> str:
    """Replace the relative links that `is_dead` accepts, by default all, with their text."""

    def rewrite(match: re.Match[str]) -> str:
        if not match["label"] or not is_dead(match["target"]):
            return match[0]
        # After a word it is code, such as `handlers[0](event)`.
        return (
            f"{match['word']}[{match['label']}\\]{match['rest']}"
            if match["word"]
            else match["label"]
        )

    return map_prose(text, partial(_RELATIVE_LINK.sub, rewrite)) if "](" in text else text


def map_prose(text: str, convert: Callable[[str], str]) -> str:
    """Apply `convert` to each stretch of text between the fenced code blocks."""
    pieces, done = [], 0
    for start, end in spans_outside_fences(text):
        pieces += [text[done:start], convert(text[start:end])]
        done = end
    return "".join(pieces)


@cache
def _block_parser() -> MarkdownIt:
    parser = create_parser().disable(["inline", "text_join", "html_block", "reference"])
    parser.block.ruler.before("blockquote", "doctest", _doctest_rule, {"alt": ["paragraph"]})
    return parser


def _doctest_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse the lines from a `>>>` prompt to a blank line as one block."""
    if not state.src.startswith(_PROMPT, state.bMarks[start] + state.tShift[start]):
        return False
    if not silent:
        line = start + 1
        while line < end and not state.isEmpty(line) and state.sCount[line] >= state.blkIndent:
            line += 1
        token = state.push("code_block", "code", 0)
        token.content = state.getLines(start, line, state.sCount[start], True)
        token.map, state.line = [start, line], line
    return True


def _rewrite_blocks(
    lines: list[str], language: str, top_level: int
) -> Iterator[tuple[int, int, str]]:
    """Yield the line range of each heading and code block, and the text that replaces it."""
    tokens = _block_parser().parse("\n".join(lines) + "\n")
    levels = [int(token.tag[1]) for token in tokens if token.type == "heading_open"]
    shift = top_level - min(levels, default=0)
    for index, token in enumerate(tokens):
        if not token.map:
            continue
        start, end = token.map
        if token.type == "fence":
            block = lines[start:end]
            if is_unclosed_fence(token):
                block.append(closing_fence(lines[start], token.markup))
            yield start, end, "\n".join(block)
        elif token.type == "code_block":
            yield start, end, _fence_indented(token, lines[start], language)
        elif token.type == "heading_open":
            title = _tidy_inline(" ".join(tokens[index + 1].content.strip("*").split()))
            margin = prefix[0] if (prefix := _ITEM_MARGIN.match(lines[start])) else ""
            # A bold line would run into the paragraphs around it.
            gap = _LIST_MARKER.sub(" ", margin).rstrip()
            before = f"{gap}\n" if start and lines[start - 1].strip("> ") else ""
            after = f"\n{gap}" if end < len(lines) and lines[end].strip("> ") else ""
            hashes = "#" * min(int(token.tag[1]) + shift, MAX_HEADING_LEVEL)
            heading = f"{hashes} {title}" if top_level else f"**{title}**"
            yield start, end, f"{before}{margin}{heading}{after}" if title else ""


def _fence_indented(token: Token, first_line: str, language: str) -> str:
    code = textwrap.dedent(token.content).strip("\n")
    first_code_line = token.content.partition("\n")[0]
    prefix = first_line.removesuffix(first_code_line)
    if not token.content.startswith(_PROMPT) or (prefix.endswith("    ") and not token.level):
        prefix = prefix.removesuffix("    ")
    fenced = fence_code(code, "pycon" if code.startswith(_PROMPT) else language).split("\n")
    margin = _LIST_MARKER.sub(" ", prefix)
    return "\n".join([prefix + fenced[0], *((margin + line).rstrip() for line in fenced[1:])])


def _tidy_inline(text: str) -> str:
    def extent(name: str) -> tuple[int, int]:
        """Return where the first element of a name opens, and where the last one closes."""
        if name not in extents:
            extents[name] = text.find(f"<{name}"), text.rfind(f"</{name}>")
        return extents[name]

    def rewrite(match: re.Match[str]) -> str:
        if match["ticks"]:
            is_doubled = len(match["ticks"]) > 1 and match["code"].strip()
            return code_span(match["code"].strip()) if is_doubled else match[0]
        if tag := match["tag"]:
            name = re.split(r"[\s>]", tag.lstrip("</"))[0]
            first, last = extent(name)
            is_paired = 0 <= first <= match.start() <= last
            return tag if is_paired or tag.startswith(_VOID_TAGS) else f"\\{tag}"
        if match["dunder"]:
            return code_span(match[0])
        return "\\<" if match["angle"] else match[0]

    extents: dict[str, tuple[int, int]] = {}
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    return _BLANK_LINES.sub("\n\n", _INLINE.sub(rewrite, text))
