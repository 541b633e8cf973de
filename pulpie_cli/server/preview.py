"""Markdown as inert HTML: it runs nothing, loads nothing, and takes no id of the page around it."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from pulpie_cli.text.slugs import Slugger

# The parser takes seconds for more, and so would the browser.
_MOST_CHARS = 1_000_000
_ID_PREFIX = "md-"
# Matched in text that is already escaped, so that all other HTML stays text.
_HARMLESS_TAG = re.compile(r"&lt;(/?(?:br|sub|sup|em|strong|del|b|i|kbd|mark|code)) ?/?&gt;")
_ANCHOR = re.compile(r'<a id="([^"<>]*)">')
_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_SAVED_PAGE = re.compile(r"[^:/][^:]*\.md(#.*)?")
_ALIGNMENT = "text-align:"


def preview(markdown: str) -> str:
    html: str = _parser().render(markdown[:_MOST_CHARS], {"slug": Slugger()})
    return html + ("<hr><p>The rest is too long to preview.</p>" * (len(markdown) > _MOST_CHARS))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", renderer_cls=_Inert).enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(footnote_plugin)
    return parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False)


class _Inert(RendererHTML):
    """Each method writes the tokens of its name."""

    def html_inline(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        html = tokens[idx].content.strip()
        if anchor := _ANCHOR.fullmatch(html):
            return f'<span id="{_ID_PREFIX}{escape(anchor[1])}"></span>'
        closes_anchor = html == "</a>" and idx and _ANCHOR.fullmatch(tokens[idx - 1].content)
        is_comment = html.startswith("<!--") and html.find("-->") == len(html) - len("-->")
        return "" if closes_anchor or is_comment else _HARMLESS_TAG.sub(r"<\1>", escape(html))

    def html_block(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        text = self.html_inline(tokens, idx)
        return f"<p>{text}</p>\n" if text else ""

    def heading_open(self, tokens: Sequence[Token], idx: int, _: Any, env: Any) -> str:
        parts = tokens[idx + 1].children or ()
        text = "".join(each.content for each in parts if each.type in ("text", "code_inline"))
        return f'<{tokens[idx].tag} id="{_ID_PREFIX}{escape(env["slug"](text))}">'

    def link_open(self, tokens: Sequence[Token], idx: int, _: Any, env: Any) -> str:
        env["is_in_link"] = True
        return f"<a{_destination(str(tokens[idx].attrs['href']))}>"

    def link_close(self, tokens: Sequence[Token], idx: int, _: Any, env: Any) -> str:
        env["is_in_link"] = False
        return "</a>"

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """As a link, since to load it would tell its host who is reading."""
        image = tokens[idx]
        text = escape(self.renderInlineAsText(image.children, options, env) or "Image")
        if env.get("is_in_link"):
            return f'<span class="image">{text}</span>'
        return f'<a class="image"{_destination(str(image.attrs["src"]))}>{text}</a>'

    def td_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        """With a class, since the page's policy allows no style attribute."""
        side = str(tokens[idx].attrs.get("style", "")).removeprefix(_ALIGNMENT)
        return f'<{tokens[idx].tag} class="{side}">' if side else f"<{tokens[idx].tag}>"

    th_open = td_open


def _destination(url: str) -> str:
    if _OUTSIDE.match(url):
        return f' href="{escape(url)}" target="_blank" rel="noopener noreferrer"'
    if url.startswith("#"):
        return f' href="#{_ID_PREFIX}{escape(url[1:])}"'
    return f' data-page="{escape(url)}"' if _SAVED_PAGE.fullmatch(url) else ""
