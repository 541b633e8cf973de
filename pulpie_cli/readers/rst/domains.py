"""Directives that describe objects: of Python, C and JavaScript, options, terms and the like."""

import re
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import replace
from html import escape

from docutils.nodes import make_id

from pulpie_cli.readers.rst.syntax import Directive
from pulpie_cli.readers.rst.translator import MAX_NAME_CHARS, DirectiveRule, Translator, strip_tags
from pulpie_cli.text.html_tags import name_set
from pulpie_cli.text.strings import one_line

# The words that each directive of the Python domain puts before a name.
_PYTHON_PREFIXES = {
    **dict.fromkeys(("function", "method", "attribute", "data"), ""),
    **dict.fromkeys(("decorator", "decoratormethod"), "@"),
    **dict.fromkeys(("cofunction", "comethod", "coroutinefunction", "coroutinemethod"), "async "),
    "abstractmethod": "abstract ",
    "class": "class ",
    "classmethod": "classmethod ",
    "exception": "exception ",
    "property": "property ",
    "staticmethod": "static ",
    "type": "type ",
}
_MODIFIERS = {
    "final": "final ",
    "abstractmethod": "abstract ",
    "async": "async ",
    "classmethod": "classmethod ",
    "staticmethod": "static ",
    "property": "property ",
}
_C_OBJECTS = name_set("function macro member var type struct union enum enumerator class")
_C_KEYWORDS = name_set("struct union enum class")
_JS_OBJECTS = name_set("function method class data attribute")
_DOTTED_SIGNATURE = re.compile(r"((?:(?:async|await|class|def|new|static) +)*)@?([\w$.]+)(.*)")
# The name in a declaration: that of a pointer to a function, else the last before any brackets.
_C_NAME = re.compile(
    r"[^(]*\(\s*\*\s*([\w.]++)\s*\)\s*\(|[^(\[=]*?(?<![\w.:])([\w.:~]++)\s*+(?:[(\[=;]|$)"
)
_OPTION_NAME = re.compile(r"(?:^|, +)((?:--?|[/+])?[^\s=,\[]+)")
_GLOSSARY_ENTRY = re.compile(r"((?:^\S.*\n)+)((?:^(?:[ \t].*)?\n)*)", re.MULTILINE)


def definition_html(signatures: Iterable[str], anchors: str, body: str) -> str:
    """Return an object's description, which gets a heading for each signature."""
    first, *others = (escape(one_line(signature)) for signature in signatures)
    terms = "".join(f'<dt class="sig">{term}</dt>' for term in (anchors + first, *others))
    return f"<dl>{terms}<dd>{body}</dd></dl>"


def is_indexed(directive: Directive) -> bool:
    return "noindex" not in directive.options and "no-index" not in directive.options


def describe_object(
    page: Translator, domain: str, names: Iterable[str], owner: str, write_body: Callable[[], str]
) -> tuple[str, str]:
    """Return the anchors of an object, and its body as written with `owner` as the scope."""
    page.close_labels()
    prefix = "" if domain == "py" else f"{domain}."
    anchors = "".join(page.add_target(domain, name, prefix + name) for name in dict.fromkeys(names))
    with page.nested_scope() as scope:
        scope.owner = owner
        return anchors, write_body()


def _signature_lines(directive: Directive) -> list[str]:
    """Return the signatures, each of which may go on after a backslash or inside brackets."""
    signatures: list[list[str]] = []
    depth = 0
    for line in filter(str.strip, re.sub(r"\\\n\s*", "", directive.argument).split("\n")):
        if depth <= 0:
            signatures.append([])
        signatures[-1].append(line.strip())
        depth += line.count("(") - line.count(")")
    return [re.sub(r"\\([*_ ])", r"\1", " ".join(parts)) for parts in signatures]


def _qualify(name: str, module: str, owner: str) -> str:
    """Return the full name of an object that is described inside a module and a class."""
    module, owner = module[:MAX_NAME_CHARS], owner[:MAX_NAME_CHARS]
    if not owner:
        return f"{module}.{name}" if module else name
    class_name = owner.removeprefix(f"{module}.")
    for known in (class_name, owner.rpartition(".")[2]):
        if name.startswith(f"{known}."):
            return owner + name.removeprefix(known)
    return f"{owner}.{name}"


def _dotted_object(directive: Directive, page: Translator) -> str:
    domain, _, kind = directive.name.rpartition(":")
    options = directive.options
    module = options.get("module", page.scope.module)
    prefix = "".join(word for option, word in _MODIFIERS.items() if option in options)
    prefix += "" if _PYTHON_PREFIXES[kind] in prefix else _PYTHON_PREFIXES[kind]
    suffix = f": {options['type']}" if "type" in options else ""
    suffix += f" = {options['value']}" if "value" in options else ""
    names, signatures = [], []
    for line in _signature_lines(directive):
        if match := _DOTTED_SIGNATURE.fullmatch(line):
            names.append(_qualify(match[2], module, page.scope.owner))
            is_call = kind.endswith(("function", "method")) and "@" not in prefix
            rest = match[3] or ("()" if is_call and "property" not in options else "")
            line = f"{match[1] or prefix}{names[-1]}{rest}{suffix}"
        signatures.append(line)
    if not signatures:
        return page.blocks(directive.content)
    owner = names[0] if names else page.scope.owner
    if names and kind not in ("class", "exception"):
        owner = "" if (parent := owner.rpartition(".")[0]) == module else parent
    indexed = names if is_indexed(directive) else []
    with page.nested_scope() as scope:
        scope.module = module
        anchors, body = describe_object(
            page, domain or "py", indexed, owner, lambda: page.blocks(directive.content)
        )
    return definition_html(signatures, anchors, body)


def _c_object(directive: Directive, page: Translator) -> str:
    domain, _, kind = directive.name.rpartition(":")
    names, signatures = [], []
    for line in _signature_lines(directive):
        if match := _C_NAME.match(line):
            group = 1 if match[1] else 2
            names.append(_qualify(match[group].replace("::", "."), "", page.scope.owner))
            shown = names[-1].replace(".", "::") if domain == "cpp" else names[-1]
            line = line[: match.start(group)] + shown + line[match.end(group) :]
        signatures.append(f"{kind} {line}" if kind in _C_KEYWORDS else line)
    if not signatures:
        return page.blocks(directive.content)
    owner = names[0] if names and kind in (*_C_KEYWORDS, "type") else ""
    anchors, body = describe_object(
        page, domain, names, owner, lambda: page.blocks(directive.content)
    )
    return definition_html(signatures, anchors, body)


def _unprefixed_object(directive: Directive, page: Translator) -> str:
    """Describe an object of the project's primary domain."""
    name = f"{page.settings.text('primary_domain', 'py')}:{directive.name}"
    rule = DOMAIN_DIRECTIVES.get(name)
    return rule(replace(directive, name=name), page) if rule else _dotted_object(directive, page)


def open_module(directive: Directive, page: Translator, name: str) -> str:
    """Make `name` the current module, and return its anchor."""
    page.scope.module = name
    domain = "js" if directive.name.startswith("js:") else "py"
    return page.add_target(domain, name, f"module-{name}") if is_indexed(directive) else ""


def _module(directive: Directive, page: Translator) -> str:
    return open_module(directive, page, directive.head) + page.blocks(directive.content)


def _current_module(directive: Directive, page: Translator) -> str:
    page.scope.module = "" if directive.head == "None" else directive.head
    return ""


def _program(directive: Directive, page: Translator) -> str:
    page.program = "" if directive.head == "None" else one_line(directive.argument)
    return ""


def _option(directive: Directive, page: Translator) -> str:
    signatures = _signature_lines(directive) or [directive.name]
    flags = [flag for line in signatures for flag in _OPTION_NAME.findall(line)] or signatures
    names = [f"{page.program[:MAX_NAME_CHARS]} {flag}".strip() for flag in flags]
    anchor = page.add_target("option", names[0], make_id(f"cmdoption-{names[0]}"), *names, *flags)
    return definition_html(signatures, anchor, page.blocks(directive.content))


def named_object(directive: Directive, page: Translator) -> str:
    """Describe an object that has just a name, such as a variable or one of a project's types."""
    object_type = page.settings.object_types.get(directive.name)
    kind = object_type.role if object_type else directive.name
    signatures = _signature_lines(directive)
    anchors = ""
    if kind not in ("describe", "object") and is_indexed(directive):
        for line in signatures:
            name = re.split(r" [\[<{-]|\(", line)[0]  # A command is followed by its arguments.
            anchor = f"{directive.name}-{name}"
            anchors += page.add_target(kind, line, anchor, name, name.partition(" ")[0])
            page.program = name if name != line else page.program
    if not signatures or (object_type and not object_type.is_shown):
        return anchors + page.blocks(directive.content)
    page.close_labels()
    facts = "".join(
        f"<li><strong>{key.title()}:</strong> {page.inline(directive.options[key])}</li>"
        for key in ("type", "default")
        if key in directive.options
    )
    return definition_html(signatures, anchors, f"<ul>{facts}</ul>{page.blocks(directive.content)}")


def _glossary(directive: Directive, page: Translator) -> str:
    entries = []
    # MyST starts each definition with a colon.
    text = re.sub(r"(?m)^: ", "  ", textwrap.dedent(directive.text))
    for terms, definition in _GLOSSARY_ENTRY.findall(f"{text}\n"):
        for line in terms.splitlines():
            if not line.startswith(".. "):
                html = page.inline(line.partition(" : ")[0])
                term = strip_tags(html)
                anchor = page.add_target("term", term.lower(), f"term-{term}")
                entries.append(f"<dt>{anchor}{html}</dt>")
        entries.append(f"<dd>{page.blocks(textwrap.dedent(definition))}</dd>")
    return f"<dl>{''.join(entries)}</dl>"


DOMAIN_DIRECTIVES: dict[str, DirectiveRule] = {
    **dict.fromkeys(_PYTHON_PREFIXES, _unprefixed_object),
    **{f"py:{kind}": _dotted_object for kind in _PYTHON_PREFIXES},
    **{f"js:{kind}": _dotted_object for kind in _JS_OBJECTS},
    **{f"{domain}:{kind}": _c_object for domain in ("c", "cpp") for kind in _C_OBJECTS},
    **dict.fromkeys(("envvar", "confval", "describe", "object"), named_object),
    **dict.fromkeys(("module", "js:module"), _module),
    **dict.fromkeys(("option", "cmdoption"), _option),
    "currentmodule": _current_module,
    "glossary": _glossary,
    "program": _program,
}
