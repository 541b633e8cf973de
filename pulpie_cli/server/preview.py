"""Render Markdown as inert HTML.

It runs nothing, loads nothing, and reuses no id of the page around it.
"""

import re
from collections.abc import Sequence
from functools import cache
from html import escape, unescape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from pulpie_cli.text.slugs import Slugger

# The parser takes seconds on longer text, and so would the browser.
_MAX_PREVIEW_CHARS = 1_000_000
_ID_PREFIX = "md-"
# Matched in text that is already escaped, so that all other HTML stays text.
_HARMLESS_TAG = re.compile(r"&lt;(/?(?:br|sub|sup|em|strong|del|b|i|kbd|mark|code)) ?/?&gt;")
_ANCHOR = re.compile(r'<a id="([^"<>]*)">')
_EXTERNAL_URL = re.compile(r"https?://|mailto:", re.IGNORECASE)
_SAVED_PAGE = re.compile(r"[^:/][^:]*\.md(#.*)?")
# A $ starts no maths if the next one starts a variable, as in $HOME/$USER, ${A}${B} or $(a)/$(b).
# Maths that a letter follows, as in $n$th, ends as a formula does.
_VARIABLE_BEFORE_ANOTHER = re.compile(
    r"\$(?:[^$]*[^\w$)\]}'*!|]|(?:[A-Z_]{2}|\{\w+\})[^$]*|\w+(?=\$[A-Z][A-Z_]))\$[A-Za-z_{(]"
)
_ALIGNMENT_PREFIX = "text-align:"


def render_preview(markdown: str) -> str:
    """Render Markdown as a fragment of inert HTML."""
    html: str = _parser().render(markdown[:_MAX_PREVIEW_CHARS], {"slug": Slugger()})
    if len(markdown) > _MAX_PREVIEW_CHARS:
        html += "<hr><p>The rest is too long to preview.</p>"
    return html


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", renderer_cls=_InertRenderer)
    parser.enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(footnote_plugin)
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False)
    parser.inline.ruler.before("math_inline", "variable", _read_variable_sign)
    parser.core.ruler.push("line_numbers", _number_blocks)
    return parser


def _number_blocks(state: StateCore) -> None:
    """Give each block its line of Markdown, from 0. This is a core rule of markdown-it."""
    for token in state.tokens:
        if token.map:
            token.attrSet("data-line", token.map[0])


def _read_variable_sign(state: StateInline, silent: bool) -> bool:
    """Read the $ of a variable as text. This is an inline rule of markdown-it."""
    if not _VARIABLE_BEFORE_ANOTHER.match(state.src, state.pos, state.posMax):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 1
    return True


class _InertRenderer(RendererHTML):
    """Renders inert HTML. markdown-it calls each method for the token type of the same name."""

    def html_inline(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        html = tokens[idx].content.strip()
        if anchor := _ANCHOR.fullmatch(html):
            return f'<span id="{_ID_PREFIX}{escape(unescape(anchor[1]))}"></span>'
        closes_anchor = html == "</a>" and idx and _ANCHOR.fullmatch(tokens[idx - 1].content)
        is_comment = html.startswith("<!--") and html.find("-->") == len(html) - len("-->")
        return "" if closes_anchor or is_comment else _HARMLESS_TAG.sub(r"<\1>", escape(html))

    def html_block(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        text = self.html_inline(tokens, idx)
        return f"<p>{text}</p>\n" if text else ""

    def heading_open(self, tokens: Sequence[Token], idx: int, _: Any, env: Any) -> str:
        parts = tokens[idx + 1].children or ()
        text = "".join(part.content for part in parts if part.type in ("text", "code_inline"))
        id, line = _ID_PREFIX + escape(env["slug"](text)), tokens[idx].attrs["data-line"]
        return f'<{tokens[idx].tag} id="{id}" data-line="{line}">'

    def link_open(self, tokens: Sequence[Token], idx: int, _: Any, env: Any) -> str:
        env["is_in_link"] = True
        return f"<a{_link_attributes(str(tokens[idx].attrs['href']))}>"

    def link_close(self, tokens: Sequence[Token], idx: int, _: Any, env: Any) -> str:
        env["is_in_link"] = False
        return "</a>"

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """Render an image as a link, since loading it would tell its host who is reading."""
        image = tokens[idx]
        text = escape(self.renderInlineAsText(image.children, options, env) or "Image")
        if env.get("is_in_link"):
            return f'<span class="image">{text}</span>'
        return f'<a class="image"{_link_attributes(str(image.attrs["src"]))}>{text}</a>'

    def td_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        """Align a cell with a class, since the page's policy allows no style attribute."""
        side = str(tokens[idx].attrs.get("style", "")).removeprefix(_ALIGNMENT_PREFIX)
        return f'<{tokens[idx].tag} class="{side}">' if side else f"<{tokens[idx].tag}>"

    th_open = td_open


def _link_attributes(url: str) -> str:
    if _EXTERNAL_URL.match(url):
        return f' href="{escape(url)}" target="_blank" rel="noopener noreferrer"'
    if url.startswith("#"):
        return f' href="#{_ID_PREFIX}{escape(url[1:])}"'
    return f' data-page="{escape(url)}"' if _SAVED_PAGE.fullmatch(url) else ""
