"""Write roles, such as :func:`name`, as HTML. An unknown one keeps its text."""

import re
from html import escape

from docutils.utils import unescape

from pulpie_cli.readers.rst.references import SCOPED_DOMAINS, CrossReference
from pulpie_cli.readers.rst.translator import Translator, substitution_html
from pulpie_cli.text.html_tags import TEX_TAG, name_set
from pulpie_cli.text.strings import one_line

_TAGS = {
    **dict.fromkeys(name_set("code literal file samp kbd regexp makevar download token"), "code"),
    **dict.fromkeys(name_set("emphasis dfn title title-reference t mailheader mimetype"), "em"),
    **dict.fromkeys(name_set("strong command program"), "strong"),
    **dict.fromkeys(("sub", "subscript"), "sub"),
    **dict.fromkeys(("sup", "superscript"), "sup"),
    "": "em",
    "manpage": "em",
}
_PYTHON_ROLES = name_set("mod func data const class meth attr exc obj deco type")
# The kind of target of each role, and whether its text is code.
_STANDARD_REFERENCES = {
    "ref": ("label", False),
    "numref": ("label", False),
    "doc": ("doc", False),
    "term": ("term", False),
    "keyword": ("label", True),
    "option": ("option", True),
    "envvar": ("envvar", True),
    "any": ("any", True),
}
_NUMBERED_DOCUMENTS = {
    "pep": ("PEP {}", "https://peps.python.org/pep-{:0>4}/"),
    "rfc": ("RFC {}", "https://datatracker.ietf.org/doc/html/rfc{}.html"),
    "cve": ("CVE-{}", "https://www.cve.org/CVERecord?id=CVE-{}"),
}
_ICONS = re.compile(r"octicon|fa[brs]?|material-\w+|raw|raw-\w+")
_EXPLICIT_TITLE = re.compile(r"(.*[^\s\0])\s*<([^<]*)>", re.DOTALL)
_INVENTORY_PREFIX = re.compile(r"external(?:\+[\w.-]+)?:")


def role_html(name: str, text: str, page: Translator) -> str:
    """Return the HTML of a role. In `text`, a null stands for an escaping backslash."""
    name = _INVENTORY_PREFIX.sub("", name.lower() or page.default_role)
    name = page.custom_roles.get(name, name).removeprefix("std:")
    if name in ("math", "eq"):
        return f"<{TEX_TAG}>${escape(one_line(unescape(text, True)))}$</{TEX_TAG}>"
    if name == "sub-ref":
        return substitution_html(text)
    if _ICONS.fullmatch(name):
        return ""
    if name in _TAGS and name != "download":
        shown = unescape(text, name in ("code", "literal", "regexp"))
        return f"<{_TAGS[name]}>{escape(shown)}</{_TAGS[name]}>"
    explicit = _EXPLICIT_TITLE.fullmatch(text)
    title, target = explicit.groups() if explicit else ("", text)
    title, target = one_line(unescape(title)), one_line(unescape(target))
    if name in page.settings.link_roles or name in _NUMBERED_DOCUMENTS:
        return _external_link(name, title, target, page)
    if name in ("guilabel", "menuselection"):
        return escape(re.sub(r"&(?=\w)", "", unescape(text)).replace("-->", "‣"))
    if name == "download":
        return f"<code>{escape(title or target)}</code>"
    return _cross_reference(name, title, target, page)


def _external_link(name: str, title: str, target: str, page: Translator) -> str:
    if name not in page.settings.link_roles:
        caption, url = _NUMBERED_DOCUMENTS[name]
        number, mark, fragment = target.removeprefix("CVE-").partition("#")
        href = url.format(number) + mark + fragment
        return f'<a href="{escape(href)}">{escape(title or caption.format(number))}</a>'
    url, caption = page.settings.link_roles[name]
    links = []
    for each in target.split(", ") if not title else [target]:
        href = url.replace("%s", each)
        label = title or caption.replace("%s", each) or href
        links.append(f'<a href="{escape(href)}">{escape(label)}</a>')
    return ", ".join(links)


def _cross_reference(name: str, title: str, target: str, page: Translator) -> str:
    domain, _, role = name.rpartition(":")
    if not domain and role in _PYTHON_ROLES:
        domain = page.settings.text("primary_domain", "py")
    is_linked, target = not target.startswith("!"), target.removeprefix("!")
    shown, scopes = title or target, _scopes(page)
    if domain in SCOPED_DOMAINS or role in ("autolink", "paramref"):
        kind, is_code = domain or "py", True
        shown = title or _shorten(target, role, page)
        target = target.lstrip("~").removesuffix("()").replace("::", ".")
        target = target.partition(".params.")[0]
    elif name in _STANDARD_REFERENCES:
        kind, is_code = _STANDARD_REFERENCES[name]
        project, colon, name_there = target.partition(":")
        if colon and project in page.settings.mapping("intersphinx_mapping"):
            return _other_manual(project, kind, name_there, title, page)
        if kind == "option":
            scopes = (page.program,)
        elif kind == "any":
            shown, target = title or _shorten(target, role, page), target.lstrip("~")
    else:
        kind, is_code = role, any(each.role == role for each in page.settings.object_types.values())
    html = f"<code>{escape(shown)}</code>" if is_code else escape(shown)
    reference = CrossReference(kind, target, bool(title), scopes)
    return page.cross_reference(reference, html) if is_linked else html


def _other_manual(project: str, kind: str, name: str, title: str, page: Translator) -> str:
    """Return a reference to another project's manual. Only a page's URL is known unasked."""
    match page.settings.mapping("intersphinx_mapping")[project]:
        case [str(url), *_] if kind == "doc":
            href = f"{url.rstrip('/')}/{name.lstrip('/')}.html"
            return f'<a href="{escape(href)}">{escape(title or name)}</a>'
    return escape(title or name)


def _scopes(page: Translator) -> tuple[str, ...]:
    """Return the names that a reference at this point of the page may leave out."""
    owner = page.scope.owner
    return tuple(filter(None, (owner, owner.rpartition(".")[0], page.scope.module)))


def _shorten(target: str, role: str, page: Translator) -> str:
    """Return the text that Sphinx shows for a reference to an object."""
    shown = target.lstrip(".")
    if shown.startswith("~"):
        shown = shown[1:].rpartition(".")[2]
    if role in ("func", "meth") and page.settings.flag("add_function_parentheses", default=True):
        return shown if shown.endswith(")") else f"{shown}()"
    return f"@{shown}" if role == "deco" else shown
