"""Write MyST, the Markdown of Sphinx, as HTML. Its directives and roles are those of reST."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from html import escape
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.attrs import attrs_block_plugin, attrs_plugin
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.field_list import fieldlist_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin
from mdit_py_plugins.myst_role import myst_role_plugin
from mdit_py_plugins.substitution import substitution_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from pulpie_cli.html.fragments import footnote_reference_html
from pulpie_cli.readers.rst.code import code_html, display_math_html
from pulpie_cli.readers.rst.directives import image_url
from pulpie_cli.readers.rst.elements import note_html
from pulpie_cli.readers.rst.references import CrossReference
from pulpie_cli.readers.rst.roles import role_html
from pulpie_cli.readers.rst.syntax import Directive, split_options
from pulpie_cli.readers.rst.translator import Translator, strip_tags, substitution_html
from pulpie_cli.text.parser import create_extended_parser

_DIRECTIVE = re.compile(r"\s*\{([\w:+.-]+)\}(.*)")
_YAML_BLOCK = re.compile(r"---+[ \t]*\n(.*?)^---+[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_URL = re.compile(r"(?!project:|path:)[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_ALERT = re.compile(r"(<blockquote><p>)\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]")
_PLACEHOLDER_TAG = re.compile(r"<(/?)x-", re.IGNORECASE)
_KEEPS_LABELS = ("myst_target", "myst_line_comment", "heading_open", "fence", "colon_fence")


class MystMarkup:
    """MyST, on one page."""

    def __init__(self, page: Translator) -> None:
        self.page = page
        self._parser = _create_parser(frozenset(page.settings.texts("myst_enable_extensions")))
        self._environment: dict[str, Any] = {}
        """The page's link definitions and footnotes, which its directives share."""
        self._define(page.settings.mapping("myst_substitutions"))

    def blocks(self, text: str) -> str:
        title = ""
        if frontmatter := _YAML_BLOCK.match(text):
            fields, text = _read_yaml(frontmatter[1]), text[frontmatter.end() :]
            for owner in (fields, fields.get("myst")):
                self._define(owner.get("substitutions") if isinstance(owner, dict) else None)
            if isinstance(fields.get("title"), str) and not re.search(r"^# ", text, re.MULTILINE):
                title = self.page.heading(1, escape(fields["title"]))
        html = self.write(self._parser.parse(text, self._environment))
        return title + _ALERT.sub(lambda m: f"{m[1]}<strong>{m[2].title()}</strong></p><p>", html)

    def inline(self, text: str) -> str:
        return self.write(self._parser.parseInline(text, self._environment)[0].children or [])

    def _define(self, substitutions: object) -> None:
        for name, value in substitutions.items() if isinstance(substitutions, dict) else ():
            if isinstance(value, str | int | float):
                write = self.blocks if "\n" in str(value).strip() else self.inline
                self.page.substitutions[str(name)] = partial(write, str(value))

    def write(self, tokens: Sequence[Token]) -> str:
        """Return the HTML of a run of block tokens or inline tokens."""
        opened: list[tuple[Token, list[str]]] = []
        parts: list[str] = []
        for token in tokens:
            if (
                token.block
                and token.nesting >= 0
                and not opened
                and token.type not in _KEEPS_LABELS
            ):
                self.page.close_labels()
            if token.nesting == -1 and opened:
                inner, (token, parts) = "".join(parts), opened.pop()
                parts.append(_CONTAINERS.get(token.type, _element)(token, inner, self))
            elif token.nesting == 1:
                if name := token.attrs.get("id"):
                    parts.append(self.page.add_label(str(name)))
                opened.append((token, parts))
                parts = []
            else:
                parts.append(_LEAVES.get(token.type, _text)(token, self))
        return "".join(parts)


@cache
def _create_parser(extensions: frozenset[str]) -> MarkdownIt:
    parser = create_extended_parser()
    for plugin in (myst_role_plugin, myst_block_plugin, colon_fence_plugin, tasklists_plugin):
        parser.use(plugin)
    # Unless the project asks for these, their syntax is ordinary text.
    optional: dict[str, Callable[[MarkdownIt], None]] = {
        "attrs_block": attrs_block_plugin,
        "attrs_inline": partial(attrs_plugin, spans=True),
        "deflist": deflist_plugin,
        "fieldlist": fieldlist_plugin,
        "substitution": substitution_plugin,
    }
    for name in sorted(extensions & optional.keys()):
        parser.use(optional[name])
    if "dollarmath" not in extensions:
        parser.disable(["math_inline", "math_block"])
    parser.parse("-")  # It compiles its rules on first use, which threads must not race to do.
    return parser


def _read_yaml(text: str) -> dict[Any, Any]:
    try:
        fields = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _fence(token: Token, markup: MystMarkup) -> str:
    page, content = markup.page, token.content.rstrip("\n")
    if not (match := _DIRECTIVE.match(token.info)):
        if token.type == "colon_fence":
            return page.blocks(content)
        return code_html(content, next(iter(token.info.split()), page.language))
    if match[1] == "eval-rst":
        outer, page.scope.markup = page.scope.markup, page.rst
        try:
            return page.blocks(content)
        finally:
            page.scope.markup = outer
    if block := _YAML_BLOCK.match(content):
        fields = _read_yaml(block[1]).items()
        options = {str(k): str(v) if isinstance(v, str | int | float) else "" for k, v in fields}
        content = content[block.end() :]
    else:
        lines = content.split("\n")
        options, count = split_options(lines)
        options = {name: _unquote(value) for name, value in options.items()}
        content = "\n".join(lines[count:])
    html = page.run(Directive(match[1].lower(), match[2].strip(), "", options, content.strip("\n")))
    return f"<p>{html}</p>" if match[1] == "image" else html


def _unquote(value: str) -> str:
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1] if is_quoted else value


def _text(token: Token, markup: MystMarkup) -> str:
    return escape(token.content, quote=False)


def _raw_html(token: Token, markup: MystMarkup) -> str:
    markup.page.has_raw_html = True
    for name in re.findall(r"""\s(?:id|name)=["']([^"']+)""", token.content):
        markup.page.new_id(name)
    return _PLACEHOLDER_TAG.sub(r"<\1raw-", token.content)


def _image(token: Token, markup: MystMarkup) -> str:
    url, alt = image_url(str(token.attrs["src"]), markup.page), markup.write(token.children or [])
    html = f'<img src="{escape(url)}" alt="{escape(strip_tags(alt))}">'
    return html if markup.page.spend(len(url)) else alt


def _substitution(token: Token, markup: MystMarkup) -> str:
    html = substitution_html(token.content.removeprefix("env.config."))
    return f"<div>{html}</div>" if token.block else html


def _element(token: Token, inner: str, markup: MystMarkup) -> str:
    if token.hidden or not token.tag:
        return inner
    start = (
        f' start="{token.attrs["start"]}"'
        if token.type == "ordered_list_open" and token.attrs.get("start")
        else ""
    )
    return f"<{token.tag}{start}>{inner}</{token.tag}>"


def _heading(token: Token, inner: str, markup: MystMarkup) -> str:
    return markup.page.heading(int(token.tag[1]), inner)


def _link(token: Token, inner: str, markup: MystMarkup) -> str:
    url = str(token.attrs["href"])
    if not markup.page.spend(len(url)):  # One definition may serve any number of links.
        return inner
    if _URL.match(url):
        return f'<a href="{escape(url)}">{inner}</a>'
    url = url.removeprefix("project:").removeprefix("path:")
    has_title = bool(inner) and token.markup != "autolink"
    reference = CrossReference("url", url, has_title)
    return markup.page.cross_reference(reference, inner if has_title else escape(url.lstrip("#")))


def _footnote(token: Token, inner: str, markup: MystMarkup) -> str:
    return note_html(markup.page.note_number(token.meta["label"]), inner)


_LEAVES: dict[str, Callable[[Token, MystMarkup], str]] = {
    "code_block": lambda token, markup: code_html(token.content, ""),
    "code_inline": lambda token, markup: f"<code>{escape(token.content, quote=False)}</code>",
    "colon_fence": _fence,
    "fence": _fence,
    "footnote_ref": lambda token, markup: footnote_reference_html(
        markup.page.note_number(token.content)
    ),
    "hardbreak": lambda token, markup: "<br>",
    "hr": lambda token, markup: "<hr>",
    "html_block": _raw_html,
    "html_inline": _raw_html,
    "image": _image,
    "inline": lambda token, markup: markup.write(token.children or []),
    "math_block": lambda token, markup: display_math_html(token.content.strip()),
    "math_inline": lambda token, markup: role_html("math", token.content, markup.page),
    "myst_block_break": lambda token, markup: "",
    "myst_line_comment": lambda token, markup: "",
    "myst_role": lambda token, markup: role_html(token.meta["name"], token.content, markup.page),
    "myst_target": lambda token, markup: markup.page.add_label(token.content),
    "softbreak": lambda token, markup: "\n",
    "substitution_block": _substitution,
    "substitution_inline": _substitution,
}
_CONTAINERS: dict[str, Callable[[Token, str, MystMarkup], str]] = {
    "footnote_reference_open": _footnote,
    "heading_open": _heading,
    "link_open": _link,
}
