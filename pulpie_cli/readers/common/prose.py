"""Make the loose Markdown or plain text of a doc comment fit into a page."""

import re
import textwrap
from collections.abc import Iterator
from functools import cache, partial

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from pulpie_cli.html.fragments import MAX_HEADING_LEVEL
from pulpie_cli.text.fences import closing_fence, code_span, fence_code, is_unclosed_fence
from pulpie_cli.text.parser import create_parser
from pulpie_cli.text.strings import strip_controls

# A text with none of these is paragraphs and lists, and needs no parser.
_MAY_HAVE_BLOCKS = re.compile(
    r"```|~~~|>>>|\n\n {4}|\A {4}|#+ |^[ >]*(?:=+|-+) *$|\t", re.MULTILINE
)
_MARGIN = re.compile(r"[ >]*")
_ITEM_MARGIN = re.compile(r"(?: *(?:>(?!>>)|[-*+] |\d+[.)] ))* *")
_HTML_TAGS = (
    "a|b|i|u|em|strong|code|kbd|sub|sup|br|p|ul|ol|li|dl|dt|dd|table|thead|tbody|tr|td|th|img"
    "|details|summary|pre|blockquote"
)
_INLINE = re.compile(
    rf"""
      (?P<keep> \\. | <(?:https?://|mailto:)[^\s<>]*> | \]\([^\s()]*\) | https?://[^\s<>`]+ )
    | (?<!`)(?P<ticks>`++)(?P<code>(?:[^`\n]++|\n(?!\n)|(?!(?P=ticks)(?!`))`++){{1,200}}+)(?P=ticks)
    | !?\[(?P<label>[^\[\]]{{1,200}})\]\((?![a-z]+:)[^\s()#/.]*+[#/.][^\s()]*+\)
    | (?P<tag> </?(?:{_HTML_TAGS})(?:\ +[\w-]+=(?:"[^"\n]*"|'[^'\n]*'))*\ */?> )
    | (?P<angle> <(?=[A-Za-z/!?]) )
    | (?P<dunder> (?<!\w)__[a-z][a-z_]*__(?!\w) | (?<![\w*])\*{{1,2}}(?:kw)?args\b(?!\*) )
    """,
    re.VERBOSE,
)
_VOID_TAGS = ("<br", "<img")
_PROMPT = ">>>"
_BLANK_LINES = re.compile(r"\n{3,}")


def tidy_markdown(
    text: str, language: str = "", *, top_level: int = 0, keep_relative_links: bool = False
) -> str:
    """Return `text` with its code fenced, stray angle brackets escaped, and nothing left open.

    `language` is that of indented code. Headings start at `top_level`, or else are bold lines.
    A relative link, which was written for some other page, becomes its text.
    """
    text = strip_controls(text).strip("\n").rstrip()
    tidy = partial(_tidy_inline, keep_relative_links=keep_relative_links)
    if not _MAY_HAVE_BLOCKS.search(text):
        return tidy(text)
    lines, pieces, done = text.expandtabs(4).split("\n"), [], 0
    for start, end, replacement in _rewrite_blocks(lines, language, top_level):
        pieces += [tidy("\n".join(lines[done:start]))] if done < start else []
        pieces.append(replacement)
        done = end
    pieces.append(tidy("\n".join(lines[done:])))
    return "\n".join(pieces).strip("\n")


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
            margin = _margin(_ITEM_MARGIN, lines[start])
            blank = (
                ""
                if end < len(lines) and not lines[end].strip("> ")
                else f"\n{margin}".rstrip(" -*+")
            )
            hashes = "#" * min(int(token.tag[1]) + shift, MAX_HEADING_LEVEL)
            heading = f"{hashes} {title}" if top_level else f"**{title}**"
            yield start, end, f"{margin}{heading}{blank}" if title else ""


def _fence_indented(token: Token, first_line: str, language: str) -> str:
    code = textwrap.dedent(token.content).strip("\n")
    first_code_line = token.content.partition("\n")[0]
    prefix = first_line.removesuffix(first_code_line)
    if not token.content.startswith(_PROMPT) or (prefix.endswith("    ") and not token.level):
        prefix = prefix.removesuffix("    ")
    fenced = fence_code(code, "pycon" if code.startswith(_PROMPT) else language).split("\n")
    margin = re.sub(r"[^> ]", " ", prefix)
    return "\n".join([prefix + fenced[0], *((margin + line).rstrip() for line in fenced[1:])])


def _margin(pattern: re.Pattern[str], line: str) -> str:
    return match[0] if (match := pattern.match(line)) else ""


def _tidy_inline(text: str, *, keep_relative_links: bool = False) -> str:
    def rewrite(match: re.Match[str]) -> str:
        if match["ticks"]:
            is_doubled = len(match["ticks"]) > 1 and match["code"].strip()
            return code_span(match["code"].strip()) if is_doubled else match[0]
        if tag := match["tag"]:
            name = re.split(r"[\s>]", tag.lstrip("</"))[0]
            is_paired = f"</{name}>" in text and f"<{name}" in text
            return tag if is_paired or tag.startswith(_VOID_TAGS) else f"\\{tag}"
        if match["label"] and not keep_relative_links:
            return _tidy_inline(match["label"])
        if match["dunder"]:
            return code_span(match[0])
        return "\\<" if match["angle"] else match[0]

    text = "\n".join(line.rstrip() for line in text.split("\n"))
    return _BLANK_LINES.sub("\n\n", _INLINE.sub(rewrite, text))
