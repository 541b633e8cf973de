"""Turn the Markdown of any generator into the plain HTML that its site would show."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from html import escape, unescape

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from mdit_py_plugins.deflist import deflist_plugin

from pulpie_cli.readers.manuals.markdown.containers import add_container_rules, label_alert
from pulpie_cli.readers.manuals.markdown.includes import scan_fences
from pulpie_cli.readers.manuals.markdown.listings import format_listing, strip_terminal_styles
from pulpie_cli.readers.manuals.markdown.site import Generator
from pulpie_cli.text.html_tags import BLOCK_TAGS, TEX_TAG, name_set
from pulpie_cli.text.parser import create_extended_parser

AUTOREF_ATTRIBUTE = "data-autoref"
"""Marks a link to an id anywhere in the manual, as in `[text][package.Class]`."""

VOID_TAGS = name_set("area br col embed hr img input link meta source track wbr")
HTML_TAGS = (
    BLOCK_TAGS
    | VOID_TAGS
    | name_set(
        """a abbr audio b bdi big button canvas cite code colgroup del dfn em font i iframe ins kbd
        label mark math noscript object optgroup option picture progress q rp rt ruby s samp script
        select small span strike strong style sub sup svg template textarea time tt u var video"""
    )
)

_NEED_NO_END = VOID_TAGS | name_set("a dd div dt li p td th tr")
_TAG_NAME = re.compile(r"</?([a-zA-Z][\w-]*)")
_CLOSING_TAG = re.compile(r"</([\w-]+)")
_ATTRIBUTE = r"""(?:[#.][^\s{}]++|[\w-]++=(?:"[^"\n]*+"|'[^'\n]*+'|[^\s{}"']++))"""
_ATTRIBUTES = rf"\{{(?::? *+{_ATTRIBUTE}(?: ++(?:{_ATTRIBUTE}|[\w-]++))*+ *+|:[\w: -]++)\}}"
_INLINE_ATTRIBUTES = re.compile(_ATTRIBUTES)
_BLOCK_ATTRIBUTES = re.compile(rf"(?:^|\n){_ATTRIBUTES}$|^{_ATTRIBUTES}\n")
_HEADING_ATTRIBUTES = re.compile(rf"(?:\\?{_ATTRIBUTES}|\\?\[#[\w-]++\\?\]|\[\[[\w.-]++\]\])$")
_ID = re.compile(r"""(?:(?<=[\s{:\[])#|\[\[|(?<![\w-])id=["']?)([^\s{}\]"'\\]+)""")
_CONTENTS_MARK = re.compile(r"\[\[_?toc_?\]\]|\[TOC\]|(?:\*\[[^\]\n]+\]:.*\n?)+", re.IGNORECASE)
_CODE_SPAN = re.compile(r"`[^`]*`")
_BAR = re.compile(r"(?<!\\)\|")
_TASK = re.compile(r"\[([ xX])\] ")
_AUTOREF = re.compile(r"\[((?:[^\[\]`\n]|`[^`\n]{1,200}+`){1,200}+)\]\[((?!\d)[\w.` -]{0,200}+)\]")
_AUTOREFS = {
    "mkdocs": _AUTOREF,
    "doc-builder": re.compile(r"\[(`~?[\w.]{1,200}+`)\](?:\[([\w.]*+)\])?"),
}
_ICON = re.compile(r":(?:material|octicons|fontawesome|simple|lucide)-[\w-]+:(?:\{[^{}\n]*\})? ?")
_CHECK_ICON = re.compile(r":\w+-(?:\w+-)?(?:(check)|close|x|xmark)\b")
_KEYS = re.compile(r"(?<![\w+])\+\+([a-z][\w-]*(?:\+[\w-]+)*)\+\+")
# The kind of a callout whose text starts with the same word.
_REPEATED_LABEL = re.compile(r"<p><strong>(\w+)</strong></p>(?=\s*<p><strong>\1\b)")
_INLINE_LANGUAGE = re.compile(r"^#![a-z]+ |\{:[\w.-]+\}$")


def to_html(markdown: str, generator: Generator, *, has_indented_code: bool) -> str:
    """Return the HTML of Markdown whose includes, templates and components are resolved."""
    env = {"generator": generator}
    html = _parser(has_indented_code=has_indented_code).render(_escape_cells(markdown), env)
    return _REPEATED_LABEL.sub("", html)


def _escape_cells(markdown: str) -> str:
    """Escape each bar in the code spans of a table's rows, as GFM needs and MkDocs does not."""
    return "\n".join(
        _CODE_SPAN.sub(lambda code: _BAR.sub(r"\\|", code[0]), line)
        if not fence and line.lstrip().startswith("|") and not line.count("`") % 2
        else line
        for line, fence in scan_fences(markdown.split("\n"))
    )


@cache
def _parser(*, has_indented_code: bool) -> MarkdownIt:
    parser = create_extended_parser()
    deflist_plugin(parser)
    add_container_rules(parser)
    parser.core.ruler.after("block", "block_marks", _resolve_block_marks)
    parser.core.ruler.after("inline", "closed_tags", _list_closed_tags)
    parser.inline.ruler.before("emphasis", "attributes", _attributes_rule)
    parser.inline.ruler.after("link", "autoref", _autoref_rule)
    # The renderer judges a link, after it has been resolved.
    parser.normalizeLink = str  # type: ignore[method-assign,assignment]
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    for name, write in _WRITERS.items():
        parser.add_render_rule(name, _as_render_rule(write))
    return parser if has_indented_code else parser.disable("code")


def _resolve_block_marks(state: StateCore) -> None:
    """Act on what starts or ends a block's text: an id, an alert's kind or a task's box."""
    tokens = state.tokens
    for index, token in enumerate(tokens):
        if token.type != "inline" or index == 0:
            continue
        parent, text = tokens[index - 1], token.content
        outer = tokens[index - 2].type if index > 1 else ""
        is_title = parent.type in ("heading_open", "strong_open")
        pattern = _HEADING_ATTRIBUTES if is_title else _BLOCK_ATTRIBUTES
        if ("{" in text or text.endswith("]")) and (attributes := pattern.search(text)):
            text = (text[: attributes.start()] + text[attributes.end() :]).strip()
            if name := _ID.search(attributes[0]):
                parent.attrSet("id", name[1])
        if _CONTENTS_MARK.fullmatch(text):
            text = ""
        elif outer == "blockquote_open":
            title, text = label_alert(text)
            text = f"<strong>{title}</strong></p><p>{text}" if title else text
        elif outer == "list_item_open" and (task := _TASK.match(text)):
            text = ("☐ " if task[1] == " " else "☑ ") + text[task.end() :]
        token.content = text


def _list_closed_tags(state: StateCore) -> None:
    inline = (child for token in state.tokens for child in token.children or ())
    html = (each.content for each in (*state.tokens, *inline) if each.type.startswith("html_"))
    state.env["closed_tags"] = set(_CLOSING_TAG.findall("".join(html).lower()))


def _attributes_rule(state: StateInline, silent: bool) -> bool:
    """Parse a list such as `{ .button #id }` directly after a link, an image or a span."""
    if state.src[state.pos] != "{" or not state.pos or state.src[state.pos - 1] not in ")]*`_>":
        return False
    match = _INLINE_ATTRIBUTES.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent and (name := _ID.search(match[0])):
        state.push("html_inline", "", 0).content = f'<a id="{escape(name[1])}"></a>'
    state.pos = match.end()
    return True


def _autoref_rule(state: StateInline, silent: bool) -> bool:
    """Parse a reference link that has no definition, which some sites look up among all ids."""
    pattern = _AUTOREFS.get(state.env["generator"])
    if state.src[state.pos] != "[" or pattern is None or silent:
        return False
    match = pattern.match(state.src, state.pos, state.posMax)
    if match is None or state.src[state.pos - 1 : state.pos].isalnum():
        return False
    state.push("link_open", "a", 1).attrSet(
        AUTOREF_ATTRIBUTE, (match[2] or match[1]).replace("`", "").lstrip("~")
    )
    limit, (state.pos, state.posMax) = state.posMax, match.span(1)
    if match[1].startswith("`~"):
        state.push("code_inline", "code", 0).content = match[1].strip("`~").rpartition(".")[2]
    else:
        state.md.inline.tokenize(state)
    state.push("link_close", "a", -1)
    state.pos, state.posMax = match.end(), limit
    return True


# What each kind of token is written as

_Writer = Callable[[Token, EnvType], str]


def _as_render_rule(write: _Writer) -> Callable[..., str]:
    def rule(
        _: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType
    ) -> str:
        return write(tokens[index], env)

    return rule


def _write_text(token: Token, env: EnvType) -> str:
    text = escape(token.content, quote=False)
    if env["generator"] == "mkdocs":
        text = _KEYS.sub(lambda keys: f"<kbd>{keys[1].title()}</kbd>", _ICON.sub(_name_icon, text))
    return text


def _name_icon(icon: re.Match[str]) -> str:
    mark = _CHECK_ICON.match(icon[0])
    return ("✓ " if mark[1] else "✗ ") if mark else ""


def _write_tag(token: Token, env: EnvType) -> str:
    """Write inline HTML. What only looks like a tag, as in `List<T>`, is text."""
    html, tag = token.content, _TAG_NAME.match(token.content)
    if tag is None:
        return html
    name = tag[1].lower()
    if name == "svg":
        env["in_svg"] = not html.startswith("</") and not html.endswith("/>")
    if name == "div":
        env["in_terminal"] = "termy" in html
    # A `<textarea>` that prose only mentions would take in the rest of the page.
    is_whole = name in env["closed_tags"] or name in _NEED_NO_END or html.endswith("/>")
    is_html = name in HTML_TAGS and (tag[1].islower() or tag[1].isupper())
    if not (is_whole and (is_html or env.get("in_svg") or "=" in html or "-" in name)):
        return escape(html)
    is_left_open = html.endswith("/>") and name not in VOID_TAGS
    return f"{html[:-2]}></{name}>" if is_left_open else html


def _write_fence(token: Token, env: EnvType) -> str:
    code, info = token.content, token.info.strip()
    if env.get("in_terminal") and code != (plain := strip_terminal_styles(code)):
        code = unescape(plain)
    return format_listing(code, info)


def _write_footnote_reference(token: Token, env: EnvType) -> str:
    labels: dict[str, int] = env.setdefault("footnote_numbers", {})
    number = labels.setdefault(token.content, len(labels) + 1)
    return f'<sup><a href="#fn:{escape(token.content)}">{number}</a></sup>'


_WRITERS: dict[str, _Writer] = {
    "text": _write_text,
    "html_inline": _write_tag,
    "fence": _write_fence,
    "code_inline": lambda token, _: (
        f"<code>{escape(_INLINE_LANGUAGE.sub('', token.content) or token.content)}</code>"
    ),
    "math_inline": lambda token, _: f"<{TEX_TAG}>${escape(token.content)}$</{TEX_TAG}>",
    "math_block": lambda token, _: (
        f"<div><{TEX_TAG}>$$\n{escape(token.content.strip())}\n$$</{TEX_TAG}></div>"
    ),
    "footnote_ref": _write_footnote_reference,
    "footnote_reference_open": lambda token, _: f'<div id="fn:{escape(token.meta["label"])}">',
    "footnote_reference_close": lambda *_: "</div>",
}
