"""Write the nodes that docutils parses as HTML. `_RULES` has those that are more than a tag."""

from collections.abc import Callable, Sequence
from functools import cached_property
from html import escape
from typing import Any

from docutils import ApplicationError, nodes

from pulpie_cli.html.fragments import footnote_reference_html
from pulpie_cli.readers.rst.code import code_html
from pulpie_cli.readers.rst.fields import field_list_html
from pulpie_cli.readers.rst.references import CrossReference
from pulpie_cli.readers.rst.roles import role_html
from pulpie_cli.readers.rst.syntax import RstParser
from pulpie_cli.readers.rst.translator import (
    Translator,
    bold_line_html,
    named_link_html,
    substitution_html,
)

_TAGS = {
    "block_quote": "blockquote",
    "bullet_list": "ul",
    "definition": "dd",
    "definition_list": "dl",
    "description": "dd",
    "emphasis": "em",
    "option_list": "dl",
    "paragraph": "p",
    "row": "tr",
    "strong": "strong",
    "table": "table",
    "tbody": "tbody",
    "thead": "thead",
}
_LIST_TYPES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
# These may stand between a label and the heading that it names.
_UNSEEN = frozenset({"target", "comment", "system_message", "DirectiveNode", "HeadingNode"})
# An indented list or listing is seldom meant as a quotation.
_NEVER_QUOTED = frozenset(
    {"bullet_list", "enumerated_list", "doctest_block", "DirectiveNode", "table", "field_list"}
)
_WARNING_LEVEL = 2


class RstMarkup:
    """reStructuredText, on one page."""

    def __init__(self, page: Translator) -> None:
        self.page = page

    @cached_property
    def _parser(self) -> RstParser:
        return RstParser()

    def blocks(self, text: str) -> str:
        try:
            blocks = self._parser.parse(text)
        # docutils fails on a few malformed tables and links, and recurses for each indent.
        except (ApplicationError, AssertionError, LookupError, RecursionError, ValueError):
            self.page.warn("Text that cannot be parsed as reStructuredText is kept as written.")
            self._parser = RstParser()
            return f"<pre>{escape(text)}</pre>"
        return self.write(blocks)

    def inline(self, text: str) -> str:
        try:
            return self.write(self._parser.parse_inline(text))
        except (ApplicationError, RecursionError):
            return escape(text)

    def write(self, children: Sequence[Any]) -> str:
        parts = []
        for index, node in enumerate(children):
            if isinstance(node, nodes.Text):
                # Markdown puts a bare URL in angle brackets of its own.
                text = node.astext()[_is_bracketed_url(children, index - 1) :]
                text = text[:-1] if _is_bracketed_url(children, index + 1) else text
                parts.append(escape(text, quote=False))
                continue
            name = node.tagname
            if name not in _UNSEEN and not isinstance(node, nodes.Inline) and name != "RoleNode":
                self.page.close_labels()
            if rule := _RULES.get(name):
                parts.append(rule(node, self))
            elif tag := _TAGS.get(name):
                parts.append(f"<{tag}>{self.write(node.children)}</{tag}>")
            else:
                parts.append(self.write(node.children))
        return "".join(parts)


def _is_bracketed_url(siblings: Sequence[Any], index: int) -> bool:
    if not 0 < index < len(siblings) - 1 or not isinstance(siblings[index], nodes.reference):
        return False
    before, link, after = siblings[index - 1 : index + 2]
    return (
        link.get("refuri") == link.astext()
        and isinstance(before, nodes.Text)
        and isinstance(after, nodes.Text)
        and (before[-1:], after[:1]) == ("<", ">")
    )


def _directive(node: Any, markup: RstMarkup) -> str:
    page, directive = markup.page, node["directive"]
    if name := node["substitution"]:
        page.substitutions[name] = page.substitutions[name.lower()] = lambda: page.run(directive)
        return ""
    html = page.run(directive)
    return f"<p>{html}</p>" if directive.name == "image" else html


def _heading(node: Any, markup: RstMarkup) -> str:
    styles = markup.page.scope.title_styles
    if node["style"] not in styles:
        styles.append(node["style"])
    return markup.page.heading(styles.index(node["style"]) + 1, markup.write(node.children))


def _target(node: Any, markup: RstMarkup) -> str:
    page = markup.page
    name = node["names"][0] if node["names"] else _next_anonymous(page, "target")
    if destination := node.get("refuri") or node.get("refname"):
        page.add_url(name, destination, is_alias="refname" in node)
        return ""
    return page.add_label(name) + markup.write(node.children)


def _reference(node: Any, markup: RstMarkup) -> str:
    html = markup.write(node.children)
    if "refuri" in node:
        return f'<a href="{escape(node["refuri"])}">{html}</a>'
    return named_link_html(node.get("refname") or _next_anonymous(markup.page, "link"), html)


def _next_anonymous(page: Translator, kind: str) -> str:
    """Return the name that pairs an unnamed link or footnote with its other end, by their order."""
    page.counters[kind] += 1
    return f"anonymous {page.counters[kind]}"


def _footnote_reference(node: Any, markup: RstMarkup) -> str:
    label = node.get("refname") or _next_anonymous(markup.page, "note link")
    return footnote_reference_html(markup.page.note_number(label))


def _footnote(node: Any, markup: RstMarkup) -> str:
    label = node["names"][0] if node["names"] else _next_anonymous(markup.page, "note")
    return note_html(markup.page.note_number(label), markup.write(node.children))


def note_html(number: int, html: str) -> str:
    """Return a footnote. Its number shows only if nothing refers to it."""
    return f'<div id="note:{number}">{_prefix_paragraph(f"[{number}] ", html)}</div>'


def _citation(node: Any, markup: RstMarkup) -> str:
    label = node.children[0].astext()
    anchor = markup.page.add_target("citation", label.lower(), nodes.make_id(label))
    return _prefix_paragraph(f"{anchor}[{escape(label)}] ", markup.write(node.children))


def _citation_reference(node: Any, markup: RstMarkup) -> str:
    label = node.astext()
    return markup.page.cross_reference(CrossReference("citation", label), f"[{escape(label)}]")


def _prefix_paragraph(prefix: str, html: str) -> str:
    return f"<p>{prefix}{html[3:]}" if html.startswith("<p>") else f"<p>{prefix}</p>{html}"


def _numbered_list(node: Any, markup: RstMarkup) -> str:
    style = _LIST_TYPES.get(node["enumtype"], "1")
    start = node.get("start", 1)
    if len(node) == 1 and (style in "aA" or (style in "iI" and start == 1)):
        # No list, but a sentence such as "(c) 2017" or "A. Smith wrote it".
        marker = node["prefix"] + chr(ord(style) + start - 1) + node["suffix"]
        return _prefix_paragraph(f"{marker} ", markup.write(node[0].children))
    return f'<ol start="{start}" type="{style}">{markup.write(node.children)}</ol>'


def _list_item(node: Any, markup: RstMarkup) -> str:
    """Return an item. One that starts with a term and its definition gets one bullet, not two."""
    children, html = node.children, ""
    if children and children[0].tagname == "definition_list" and len(children[0]) == 1:
        *term, definition = children[0][0].children
        html = bold_line_html(_term(term, markup))
        children = [*definition.children, *children[1:]]
    return f"<li>{html}{markup.write(children)}</li>"


def _term(parts: list[Any], markup: RstMarkup) -> str:
    return " : ".join(markup.write(part.children) for part in parts)


def _definition_item(node: Any, markup: RstMarkup) -> str:
    *term, definition = node.children
    return f"<dt>{_term(term, markup)}</dt>{markup.write([definition])}"


def _field_list(node: Any, markup: RstMarkup) -> str:
    page = markup.page
    if not page.level and page.scope.file == page.source and page.settings.text("root_doc"):
        return ""  # Before the title of a manual's page, they are metadata such as `:orphan:`.
    fields = [(name.rawsource, markup.write(body.children)) for name, body in node.children]
    return field_list_html(fields, page)


def _quote(node: Any, markup: RstMarkup) -> str:
    html = markup.write(node.children)
    is_quotation = any(child.tagname not in _NEVER_QUOTED for child in node.children)
    has_objects = '<dt class="sig">' in html
    return f"<blockquote>{html}</blockquote>" if is_quotation and not has_objects else html


def _line_block(node: Any, markup: RstMarkup) -> str:
    lines = (markup.write(line.children) for line in node.findall(nodes.line))
    return f"<p>{'<br>'.join(lines)}</p>"


def _cell(node: Any, markup: RstMarkup) -> str:
    tag = "th" if node.parent.parent.tagname == "thead" else "td"
    spans = f'rowspan="{node.get("morerows", 0) + 1}" colspan="{node.get("morecols", 0) + 1}"'
    return f"<{tag} {spans}>{markup.write(node.children)}</{tag}>"


def _error(node: Any, markup: RstMarkup) -> str:
    """Return the text that docutils rejected, such as a table with a misplaced border."""
    blocks = node.findall(nodes.literal_block) if node["level"] > _WARNING_LEVEL else ()
    return "".join(f"<pre>{escape(block.astext())}</pre>" for block in blocks)


def _option_group(node: Any, markup: RstMarkup) -> str:
    options = (f"<code>{escape(option.astext())}</code>" for option in node.children)
    return f"<dt>{', '.join(options)}</dt>"


_RULES: dict[str, Callable[[Any, RstMarkup], str]] = {
    "DirectiveNode": _directive,
    "HeadingNode": _heading,
    "RoleNode": lambda node, markup: role_html(node["name"], node["text"], markup.page),
    "attribution": lambda node, markup: f"<p>— {markup.write(node.children)}</p>",
    "block_quote": _quote,
    "citation": _citation,
    "citation_reference": _citation_reference,
    "comment": lambda node, markup: "",
    "definition_list_item": _definition_item,
    "doctest_block": lambda node, markup: code_html(node.astext(), "pycon"),
    "entry": _cell,
    "enumerated_list": _numbered_list,
    "field_list": _field_list,
    "footnote": _footnote,
    "footnote_reference": _footnote_reference,
    "label": lambda node, markup: "",
    "line_block": _line_block,
    "list_item": _list_item,
    "literal": lambda node, markup: f"<code>{escape(node.astext(), quote=False)}</code>",
    "literal_block": lambda node, markup: code_html(node.astext(), markup.page.language),
    "option_group": _option_group,
    "reference": _reference,
    "substitution_reference": lambda node, markup: substitution_html(node.astext()),
    "system_message": _error,
    "target": _target,
    "transition": lambda node, markup: "<hr>",
}
