"""Write field lists, grouping `:param:`, `:returns:` and the like as Sphinx does."""

import re
from collections.abc import Sequence
from html import escape

from pulpie_cli.readers.rst.roles import role_html
from pulpie_cli.readers.rst.translator import Translator, bold_line_html

_GROUPS = {
    **dict.fromkeys(("param", "parameter", "arg", "argument"), "Parameters"),
    **dict.fromkeys(("key", "keyword", "kwarg", "kwparam"), "Keyword Arguments"),
    **dict.fromkeys(("var", "ivar", "cvar"), "Variables"),
    **dict.fromkeys(("raises", "raise", "except", "exception", "throws"), "Raises"),
}
_TYPE_FIELDS = ("type", "vartype", "kwtype", "paramtype")
_TITLES = {"return": "Returns", "yield": "Yields", "rtype": "Return type", "ytype": "Yield type"}
_ONE_PARAGRAPH = re.compile(r"<p>((?:(?!<p>).)*)</p>", re.DOTALL)


def field_list_html(fields: Sequence[tuple[str, str]], page: Translator) -> str:
    """Return a list of fields, each given as the source of its name and the HTML of its body."""
    named = [(*name.partition(" ")[::2], body) for name, body in fields]
    types = {_unescape(rest): _unwrap(body) for kind, rest, body in named if kind in _TYPE_FIELDS}
    described = {_unescape(rest).rpartition(" ")[2] for kind, rest, _ in named if kind in _GROUPS}
    groups: dict[str, list[str]] = {}
    for kind, rest, body in named:
        if kind in _GROUPS and rest:
            item = _item(kind, rest, body, types, page)
            groups.setdefault(_GROUPS[kind], []).append(f"<li>{item}</li>")
        elif kind != "meta" and not (kind in _TYPE_FIELDS and _unescape(rest) in described):
            title = _TITLES.get(kind) or kind[:1].upper() + kind[1:]
            groups.setdefault(page.inline(f"{title} {rest}".strip()), []).append(body)
    return "".join(_group(title, "".join(items)) for title, items in groups.items())


def _group(title: str, html: str) -> str:
    if html.startswith("<li>"):
        return f"{bold_line_html(title)}<ul>{html}</ul>"
    return _describe(f"<strong>{title}</strong>", html)


def _item(kind: str, rest: str, body: str, types: dict[str, str], page: Translator) -> str:
    if _GROUPS[kind] == "Raises":
        term = page.inline(rest) if "`" in rest else role_html("exc", rest, page)
    else:
        inline_type, _, name = rest.rpartition(" ")
        name = _unescape(name)
        type_html = types.get(name) or page.inline(inline_type)
        term = f"<code>{escape(name)}</code>" + (f" ({type_html})" if type_html else "")
    return _describe(term, body)


def _describe(term: str, body: str) -> str:
    """Return a term and its description, on one line if that starts with a paragraph."""
    return f"<p>{term}: {body[3:]}" if body.startswith("<p>") else f"<p>{term}</p>{body}"


def _unescape(name: str) -> str:
    return name.replace("\\", "").strip()


def _unwrap(html: str) -> str:
    paragraph = _ONE_PARAGRAPH.fullmatch(html)
    return paragraph[1] if paragraph else html
