"""The general directives of docutils, Sphinx and its common extensions, and the table of all."""

import ast
import re
import sys
import textwrap
from html import escape

from docutils.nodes import make_id

from pulpie_cli.readers.rst.code import CODE_DIRECTIVES, code_html, parse_python
from pulpie_cli.readers.rst.domains import DOMAIN_DIRECTIVES, named_object
from pulpie_cli.readers.rst.literals import evaluate
from pulpie_cli.readers.rst.references import CrossReference, join_document, relative_path
from pulpie_cli.readers.rst.syntax import Directive
from pulpie_cli.readers.rst.tables import TABLE_DIRECTIVES
from pulpie_cli.readers.rst.translator import (
    DirectiveRule,
    Translator,
    bold_line_html,
    named_link_html,
)
from pulpie_cli.text.html_tags import name_set
from pulpie_cli.text.strings import one_line

_ADMONITIONS = name_set("attention caution danger error hint important note tip warning seealso")
_VERSION_NOTES = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
    "version-added": "Added in version",
    "version-changed": "Changed in version",
    "version-removed": "Removed in version",
    "version-deprecated": "Deprecated since version",
}
# These show nothing, or only what a Markdown reader has already, such as a table of contents.
_UNSEEN = name_set(
    """raw contents index meta sectnum section-numbering tabularcolumns title header footer todo
    todolist target-notes testsetup testcleanup sectionauthor moduleauthor codeauthor default-domain
    c:namespace cpp:namespace spelling spelling:word-list redirect-from minigallery
    inheritance-diagram changelog_imports towncrier-draft-entries"""
)
# The argument of these is a class or a layout, and their content is the page's own.
_CONTAINERS = name_set(
    """container rst-class cssclass compound div hlist tabs tab-set tab-set-code grid grid-item
    card-carousel"""
)
_LABELLED = name_set("tab group-tab tab-item dropdown collapse toggle rubric centered")
_HTML_TAGS = frozenset({"html", "builder_html", "format_html", "not", "and", "or"})
_URL = re.compile(r"[a-z][a-z0-9+.-]*:|//|#", re.IGNORECASE)
_CHARACTER_CODE = re.compile(r"(?:0x|x|\\x|U\+?|\\u|&#x)([0-9a-f]{1,6});?|(\d{1,7})", re.IGNORECASE)
_PROMPT = re.compile(r"^(?:\$|>>>|\.\.\.\\>) ", re.MULTILINE)
_BRACED = re.compile(r"\{\s*$[\s\S]*^\s*\}", re.MULTILINE)


def _callout(title: str, body: str) -> str:
    return f"<blockquote>{bold_line_html(title)}{body}</blockquote>"


def _admonition(directive: Directive, page: Translator) -> str:
    page.close_labels()
    title = "See also" if directive.name == "seealso" else directive.name.title()
    return _callout(title, page.blocks(directive.text))


def _titled_box(directive: Directive, page: Translator) -> str:
    title = page.inline(directive.argument)
    page.close_labels(title)
    return _callout(title, page.blocks(directive.content))


def _labelled(directive: Directive, page: Translator) -> str:
    title = page.inline(directive.head or directive.continuation)
    page.close_labels(title)
    return bold_line_html(title) + page.blocks(
        directive.body if directive.head else directive.content
    )


def _code_tab(directive: Directive, page: Translator) -> str:
    language, _, label = directive.head.partition(" ")
    return bold_line_html(escape(label or language)) + code_html(directive.body, language)


def _card(directive: Directive, page: Translator) -> str:
    title, link = page.inline(directive.argument), directive.options.get("link", "")
    body = page.blocks(re.sub(r"(?m)^(?:\^{3,}|\+{3,})$", "", directive.content))
    if not link:
        return bold_line_html(title) + body
    html = _link(directive.options.get("link-type", "url"), link, title, page)
    return bold_line_html(html) + body if title else f"{body}<p>{html}</p>"


def _button(directive: Directive, page: Translator) -> str:
    kind = "url" if directive.name == "button-link" else directive.options.get("ref-type", "any")
    return f"<p>{_link(kind, directive.head, page.inline(directive.body), page)}</p>"


def _link(kind: str, target: str, title: str, page: Translator) -> str:
    if kind == "url":
        return f'<a href="{escape(target)}">{title or escape(target)}</a>'
    reference = CrossReference("doc" if kind == "doc" else "any", target, bool(title))
    return page.cross_reference(reference, title or escape(target))


def _version_note(directive: Directive, page: Translator) -> str:
    version, *rest = directive.argument.split(None, 1) or [""]
    first, _, others = "".join(rest).partition("\n")
    body = page.blocks(f"{first}\n{textwrap.dedent(others)}") + page.blocks(directive.content)
    label = f"{_VERSION_NOTES[directive.name]} {escape(version)}"
    if body.startswith("<p>"):
        return f"<p><em>{label}:</em> {body[3:]}"
    return f"<p><em>{label}{':' if body else '.'}</em></p>{body}"


def _image(directive: Directive, page: Translator) -> str:
    url = image_url("".join(directive.argument.split("\n")), page)
    html = f'<img src="{escape(url)}" alt="{escape(directive.options.get("alt", ""))}">'
    target = "".join(directive.options.get("target", "").split("\n"))
    if target.endswith("_") and not _URL.match(target):
        return named_link_html(target[:-1].strip("`").lower(), html)
    return f'<a href="{escape(target)}">{html}</a>' if _URL.match(target) else html


def image_url(url: str, page: Translator) -> str:
    """Return an image's URL relative to the page. A path that starts with `/` is the manual's."""
    if _URL.match(url) or not page.document:
        return url
    path = join_document(page.document, url)
    if path.endswith(".*"):  # The builder picks a format.
        found = (path[:-1] + suffix for suffix in ("svg", "png", "gif", "jpg"))
        path = next((p for p in found if page.project.tree.find(page.project.root, p)), path)
    return relative_path(page.document, path)


def _figure(directive: Directive, page: Translator) -> str:
    page.close_labels(page.inline(directive.content.partition("\n\n")[0]))
    return f"<p>{_image(directive, page)}</p>{page.blocks(directive.content)}"


def _include(directive: Directive, page: Translator) -> str:
    if directive.head.startswith("<"):  # One of docutils' own lists of characters.
        return ""
    if not (file := page.read_file(directive.argument)):
        return ""
    path, text, options = file[0], _select_text(file[1], directive), directive.options
    if path in page.open_files and text == file[1]:
        page.warn(f"The file {path} includes itself, and is left out there.")
        return ""
    page.project.included.add(path)
    if text is None:
        page.warn(f"The included file {path} lacks the text to start or end at, and is left out.")
        return ""
    if "literal" in options or "code" in options:
        return code_html(text, options.get("code", ""))
    scope = page.scope
    outer = scope.file, scope.markup
    if parser := options.get("parser", "md" if directive.name == "mdinclude" else ""):
        scope.markup = page.project.create_markup(page, ".rst" if "rst" in parser else ".md")
    scope.file = path
    page.open_files.append(path)
    try:
        return page.blocks(text)
    finally:
        page.open_files.pop()
        scope.file, scope.markup = outer


def _select_text(text: str, directive: Directive) -> str | None:
    lines = text.split("\n")
    text = "\n".join(
        lines[directive.number("start-line") : directive.number("end-line", len(lines))]
    )
    for option, side in (("start-after", 2), ("end-before", 0)):
        if marker := directive.options.get(option):
            if marker not in text:
                return None
            text = text.partition(marker)[side]
    return text


def _conditional(directive: Directive, page: Translator) -> str:
    """Write what the HTML builder would. A condition that cannot be evaluated counts as true."""
    names = page.settings.values
    if directive.name == "only":
        names = {tag: tag in _HTML_TAGS for tag in re.findall(r"\w+", directive.head)}
    tree = parse_python(directive.head)
    statement = tree.body[0] if tree and tree.body else None
    try:
        is_shown = not isinstance(statement, ast.Expr) or evaluate(statement.value, names)
    except LookupError:
        is_shown = True
    return page.blocks(directive.body) if is_shown else ""


def _define_role(directive: Directive, page: Translator) -> str:
    name, _, base = directive.head.lower().removesuffix(")").partition("(")
    page.custom_roles[name.strip()] = base.strip() or name.strip()
    return ""


def _default_role(directive: Directive, page: Translator) -> str:
    page.default_role = directive.head
    return ""


def _unicode(directive: Directive, page: Translator) -> str:
    def decode(word: str) -> str:
        match = _CHARACTER_CODE.fullmatch(word)
        code = (int(match[1], 16) if match[1] else int(match[2])) if match else -1
        return chr(code) if 0 <= code <= sys.maxunicode and chr(code).isprintable() else word

    words = directive.argument.partition(" .. ")[0].split()
    return escape("".join(" " if word.lower().endswith("a0") else decode(word) for word in words))


def _unknown(directive: Directive, page: Translator) -> str:
    """Keep the content of a directive that an extension defines: as code, if it looks like that."""
    if directive.name in page.settings.object_types:
        return named_object(directive, page)
    head, body = directive.head, directive.body
    if _looks_like_code(body):
        language = "console" if _PROMPT.search(body) and ">>> " not in body else "default"
        return code_html(textwrap.dedent(body), "" if _BRACED.search(body) else language)
    if not head:
        if not body and directive.name not in page.project.reported:
            page.project.reported.add(directive.name)
            page.warn(f"What the directive {directive.name} shows needs a build, and is left out.")
        return bold_line_html(escape(directive.options.get("version", ""))) + page.blocks(body)
    kind = directive.name.rpartition(":")[2]
    anchor = page.add_target(kind, head, make_id(f"{kind}-{head}"))
    is_sentence = " " in head and (directive.continuation or head.endswith("."))
    if is_sentence:
        return page.blocks(directive.text)
    return f"<p>{anchor}<strong>{page.inline(one_line(head))}</strong></p>{page.blocks(body)}"


def _looks_like_code(text: str) -> bool:
    text = textwrap.dedent(text)
    if _PROMPT.match(text) or (text.startswith("#") and _PROMPT.search(text)):
        return True
    if re.match(r".*\{\s*$", text, re.MULTILINE) and text.endswith("}"):
        return True
    tree = parse_python(text)
    kinds = (ast.Call, ast.Assign, ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
    return tree is not None and any(isinstance(node, kinds) for node in ast.walk(tree))


def _toctree(directive: Directive, page: Translator) -> str:
    """List the entries of a table of contents, for a file that is read without its manual."""
    entries = (f"<li>{escape(line)}</li>" for line in directive.text.split("\n") if line.strip())
    return "" if "hidden" in directive.options else f"<ul>{''.join(entries)}</ul>"


DIRECTIVES: dict[str, DirectiveRule] = {
    **CODE_DIRECTIVES,
    **DOMAIN_DIRECTIVES,
    **TABLE_DIRECTIVES,
    **dict.fromkeys(_ADMONITIONS, _admonition),
    **dict.fromkeys(_CONTAINERS, lambda directive, page: page.blocks(directive.body)),
    **dict.fromkeys(_LABELLED, _labelled),
    **dict.fromkeys(_UNSEEN, lambda directive, page: ""),
    **dict.fromkeys(_VERSION_NOTES, _version_note),
    **dict.fromkeys(("admonition", "topic", "sidebar"), _titled_box),
    **dict.fromkeys(("button-link", "button-ref"), _button),
    **dict.fromkeys(("card", "grid-item-card"), _card),
    **dict.fromkeys(("only", "ifconfig"), _conditional),
    **dict.fromkeys(
        ("epigraph", "highlights", "pull-quote"),
        lambda directive, page: _callout("", page.blocks(directive.text)),
    ),
    "": _unknown,
    "code-tab": _code_tab,
    "default-role": _default_role,
    "figure": _figure,
    "image": _image,
    "include": _include,
    "mdinclude": _include,
    "replace": lambda directive, page: page.inline(directive.text),
    "role": _define_role,
    "toctree": _toctree,
    "unicode": _unicode,
}
