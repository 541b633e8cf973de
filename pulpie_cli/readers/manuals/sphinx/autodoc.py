"""Fill the directives of autodoc, such as `autoclass`, from the package's source."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from html import escape

from pulpie_cli.readers.api.python import ApiObject, PythonApi
from pulpie_cli.readers.api.python_markdown import wrap_signature
from pulpie_cli.readers.api.python_symbols import Signature
from pulpie_cli.readers.api.sections import expand_sections
from pulpie_cli.readers.manuals.page import ManualSources
from pulpie_cli.readers.manuals.sphinx.newdocs import read_newdocs
from pulpie_cli.readers.rst.code import code_html
from pulpie_cli.readers.rst.domains import (
    definition_html,
    describe_object,
    is_indexed,
    open_module,
)
from pulpie_cli.readers.rst.roles import role_html
from pulpie_cli.readers.rst.syntax import Directive
from pulpie_cli.readers.rst.translator import DirectiveRule, Translator
from pulpie_cli.text.html_tags import name_set
from pulpie_cli.text.strings import one_line, strip_controls

_KINDS = name_set("class exception function decorator method attribute property data")
_CLASSES = ("class", "exception")
_VARIABLES = ("attribute", "data", "property")
_PREFIXES = {
    "final": "final ",
    "abstractmethod": "abstract ",
    "async": "async ",
    "classmethod": "classmethod ",
    "staticmethod": "static ",
    "class": "class ",
    "exception": "exception ",
    "property": "property ",
}
_GROUP_ORDER = ("exception", "class", "function", "data", "method", "attribute", "property")
_SECTION_EXTENSIONS = re.compile(r"napoleon|numpydoc")
_EMPTY_BASE = re.compile(r"(?:typing|typing_extensions|abc|enum|builtins)\.")
_ARGUMENT = re.compile(r"([\w.:]*)\s*(.*)")
_DOCSTRING_SIGNATURE = re.compile(
    r"(?:[\w.]+\.)?(\w+)(\((?:.|\n(?=.))*?\)(?: *-> *.+)?)(?:\n\s*\n|\s*\Z)"
)
# Classes nest deeper only where one refers to itself.
_MAX_NESTING = 4
# More overloads than this are generated, one for each value of a literal.
_MAX_OVERLOADS = 12
_MAX_VALUE_CHARS = 80  # It is shown in a heading.
_MAX_TYPED_CHARS = 200  # The types of a longer signature go below its heading.

Options = Mapping[str, str]


class Autodoc:
    """The autodoc extension, for one manual."""

    def __init__(self, sources: ManualSources) -> None:
        self._sources = sources
        self.directives: dict[str, DirectiveRule] = {
            **{f"auto{kind}": self._object_directive for kind in _KINDS},
            "automodule": self._module_directive,
        }

    @cached_property
    def api(self) -> PythonApi:
        sources = self._sources
        return PythonApi(sources.code or sources.tree, sources.package, sources.load_package)

    @cached_property
    def _newdocs(self) -> dict[str, str]:
        return read_newdocs(self._sources.code or self._sources.tree)

    def find(self, name: str, page: Translator) -> ApiObject | None:
        """Return the object that a name stands for at this point of the page."""
        scope = page.scope
        names = [f"{prefix}.{name}" for prefix in (scope.owner, scope.module) if prefix]
        names.insert(0 if "." in name else len(names), name)
        subject = next(filter(None, map(self.api.find, names)), None)
        return subject and self._complete(subject)

    def _complete(self, subject: ApiObject) -> ApiObject:
        """Return an object as an import would find it, where its own statement does not tell."""
        if subject.kind == "attribute" and subject.value == subject.short_name:
            # `Error = Error` in a class's body makes that class a member.
            target = self.api.find(f"{self._module_of(subject.defined_as)}.{subject.value}")
            if target and target.kind in _CLASSES:
                docstring = subject.docstring or target.docstring
                subject = replace(
                    target,
                    name=subject.name,
                    docstring=docstring,
                    is_inherited=subject.is_inherited,
                )
        if subject.docstring:
            return subject
        added = self._newdocs.get(subject.name) or self._newdocs.get(subject.defined_as)
        return replace(subject, docstring=added) if added else subject

    def _may_inherit_docstring(self, member: ApiObject, parent: ApiObject) -> bool:
        """Tell whether autodoc would find a docstring for a member in code that is not here."""
        if member.kind in _CLASSES:
            return parent.kind in _CLASSES and bool(member.bases)
        return member.kind == "method" and bool(self._foreign_bases(parent))

    def _foreign_bases(self, cls: ApiObject) -> list[str]:
        """Return the ancestors of a class that are in other packages and may have members."""
        bases = self.api.foreign_bases(cls) if cls.kind in _CLASSES else []
        return [base for base in bases if "." in base and not _EMPTY_BASE.match(base)]

    def _module_directive(self, directive: Directive, page: Translator) -> str:
        anchor = open_module(directive, page, directive.head)
        if not (module := self.api.find_module(directive.head)):
            page.warn(f"The module {directive.head} is not in the package's Python source.")
            return anchor + page.blocks(directive.content)
        page.scope.module = module.name
        options = _with_defaults(directive, page)
        own = _docstring_html(module.docstring, page) + page.blocks(directive.content)
        return anchor + own + self._members_html(module, options, page, 0)

    def _object_directive(self, directive: Directive, page: Translator) -> str:
        match = _ARGUMENT.match(one_line(directive.argument))
        name, signature = match.groups() if match else ("", "")
        name = name.replace("::", ".")
        if subject := self.find(name, page):
            options = _with_defaults(directive, page)
            return self._describe(subject, replace(directive, head=signature), options, page, 0)
        page.counters["missing object"] += 1
        if page.counters["missing object"] == 1:
            page.warn(
                f"Objects that are not in the Python source, such as {name}, lack docstrings."
            )
        is_absolute = name.partition(".")[0] in self.api.layout.modules and "." in name
        options = {**directive.options, **({"module": ""} if is_absolute else {})}
        kind = f"py:{directive.name.removeprefix('auto')}"
        return page.run(Directive(kind, name + signature, "", options, directive.content))

    def _describe(
        self,
        subject: ApiObject,
        directive: Directive,
        options: Options,
        page: Translator,
        nesting: int,
    ) -> str:
        """Return an object with its members. The directive's head is its signature, if given."""
        is_class = subject.kind in _CLASSES
        heading, declaration, docstring = _signature(subject, directive, options, page)
        if not page.spend(len(heading) + len(declaration)):
            return ""

        def write_body() -> str:
            html = code_html(declaration, "python") if declaration else ""
            if is_class and "show-inheritance" in options and subject.bases:
                links = (role_html("py:class", f"~{base}", page) for base in subject.bases if base)
                html += f"<p>Bases: {', '.join(links)}</p>"
            for text in _choose_docstrings(docstring, subject.init_docstring, options, page):
                html += _docstring_html(text, page)
            html += page.blocks(directive.content)
            if "inherited-members" in options and (bases := self._foreign_bases(subject)):
                listed = ", ".join(f"<code>{escape(base)}</code>" for base in bases)
                html += f"<p>It also has the members of {listed}, from outside this package.</p>"
            return html + (self._members_html(subject, options, page, nesting) if is_class else "")

        names = [subject.name] if is_indexed(replace(directive, options=options)) else []
        with page.nested_scope() as scope:
            scope.module = self._module_of(subject.name)
            parent = subject.name.rpartition(".")[0]
            owner = subject.name if is_class else parent if parent != scope.module else ""
            anchors, body = describe_object(page, "py", names, owner, write_body)
        if names and (target := page.project.inventory.get("py", subject.name)):
            page.project.inventory.add_alias(subject.defined_as, target)
        return definition_html([heading], anchors, body)

    def _module_of(self, name: str) -> str:
        name = name.rpartition(".")[0]
        while name and not self.api.is_module(name):
            name = name.rpartition(".")[0]
        return name

    def _members_html(
        self, parent: ApiObject, options: Options, page: Translator, nesting: int
    ) -> str:
        if nesting >= _MAX_NESTING:
            return ""
        members = self._select_members(parent, options, page)
        order = options.get("member-order") or page.settings.text("autodoc_member_order")
        if order != "bysource":
            members.sort(key=lambda member: member.short_name)
        if order == "groupwise":
            members.sort(key=lambda member: _GROUP_ORDER.index(member.kind))
        # A list of names is for this level only.
        inner = {**options, "members": ""} if "members" in options else options
        return "".join(
            self._describe(member, Directive(""), inner, page, nesting + 1) for member in members
        )

    def _select_members(
        self, parent: ApiObject, options: Options, page: Translator
    ) -> list[ApiObject]:
        named = _names(options, "members", "special-members", "private-members")
        members = list(filter(None, (self.api.find(f"{parent.name}.{name}") for name in named)))
        if options.get("members") == "":
            exports = None if "ignore-module-all" in options else self.api.exports(parent)
            if exports is None:
                found = self.api.members(parent, inherited="inherited-members" in options)
                is_wanted = "imported-members" in options
                found = [member for member in found if is_wanted or not member.is_imported]
            else:
                found = self.api.public_members(parent)
            members[:0] = (
                member
                for member in map(self._complete, found)
                if _is_visible(member, options, page)
                and (_is_documented(member, options) or self._may_inherit_docstring(member, parent))
            )
        excluded = _names(options, "exclude-members")
        kept = (
            each for each in members if each.short_name not in excluded and each.kind != "module"
        )
        return list({member.name: member for member in kept}.values())


def _with_defaults(directive: Directive, page: Translator) -> Options:
    """Return a directive's options, with the project's defaults for those that it lacks."""
    defaults: dict[str, object] = dict.fromkeys(page.settings.texts("autodoc_default_flags"))
    defaults |= page.settings.mapping("autodoc_default_options")
    options = {
        name: value if isinstance(value, str) else ""
        for name, value in defaults.items()
        if value is not False and f"no-{name}" not in directive.options
    }
    for name, value in directive.options.items():
        options[name] = f"{options.get(name, '')},{value[1:]}" if value[:1] == "+" else value
    if "inherited-members" in options:
        options.setdefault("members", "")
    return options


def _names(options: Options, *keys: str) -> list[str]:
    return [name for key in keys for name in re.findall(r"\w+", options.get(key, ""))]


def _is_visible(member: ApiObject, options: Options, page: Translator) -> bool:
    name, docstring = member.short_name, member.docstring
    if member.is_inherited and member.defined_as.split(".")[-2] in _names(
        options, "inherited-members"
    ):
        return False
    if name.startswith("__") and name.endswith("__"):
        setting = "init" if name == "__init__" else "special"
        is_wanted = page.settings.flag(f"napoleon_include_{setting}_with_doc") and bool(docstring)
        return is_wanted or options.get("special-members") == ""
    is_private = ":meta private:" in docstring or (
        name[0] == "_" and ":meta public:" not in docstring
    )
    return not is_private or options.get("private-members") == ""


def _is_documented(member: ApiObject, options: Options) -> bool:
    if member.docstring or member.init_docstring:
        return True
    is_variable = member.kind == "data" and not member.annotation
    return "undoc-members" in options and not member.is_set_in_init and not is_variable


def _choose_docstrings(own: str, of_init: str, options: Options, page: Translator) -> list[str]:
    content = options.get("class-doc-from") or page.settings.text("autoclass_content")
    if of_init in ("", own) or (own and content not in ("both", "init")):
        return [own]
    return [of_init] if content == "init" else [own, of_init]


def _signature(
    subject: ApiObject, directive: Directive, options: Options, page: Translator
) -> tuple[str, str, str]:
    """Return an object's heading, the typed signatures that do not fit in it, and its docstring."""
    words = (word for key, word in _PREFIXES.items() if key in (*subject.modifiers, subject.kind))
    start = ("@" if directive.name == "autodecorator" else "".join(words)) + subject.name
    docstring, signatures = subject.docstring, subject.signatures[:_MAX_OVERLOADS]
    written = _DOCSTRING_SIGNATURE.match(docstring)
    if written and written[1] == subject.short_name:
        return (
            start + (directive.head or written[2]),
            "",
            textwrap.dedent(docstring[written.end() :]),
        )
    if subject.kind in _VARIABLES:
        return start + (directive.head or _variable_suffix(subject, options)), "", docstring
    if directive.head or not signatures:
        return start + directive.head, "", docstring
    if page.settings.text("autodoc_typehints") == "none":
        signatures = tuple(dict.fromkeys(map(_without_types, signatures)))
    first, plain = signatures[0], _without_types(signatures[0])
    if len(signatures) == 1 and (first == plain or len(f"{start}{first}") <= _MAX_TYPED_CHARS):
        return f"{start}{first}", "", docstring
    keyword = "class" if subject.kind in _CLASSES else "def"
    declarations = (wrap_signature(f"{keyword} {subject.short_name}", each) for each in signatures)
    is_uniform = all(_without_types(each) == plain for each in signatures)
    return f"{start}{plain if is_uniform else '(...)'}", "\n".join(declarations), docstring


def _variable_suffix(subject: ApiObject, options: Options) -> str:
    if "annotation" in options:
        return f" {options['annotation']}"
    has_value = subject.value not in ("", "...") and not subject.is_set_in_init
    is_shown = has_value and len(subject.value) <= _MAX_VALUE_CHARS
    is_shown = (
        is_shown and "no-value" not in options and ":meta hide-value:" not in subject.docstring
    )
    annotation = f": {subject.annotation}" if subject.annotation else ""
    return annotation + (f" = {subject.value}" if is_shown and subject.kind != "property" else "")


def _without_types(signature: Signature) -> Signature:
    return Signature(tuple(replace(each, annotation="") for each in signature.parameters))


def _docstring_html(docstring: str, page: Translator) -> str:
    if not docstring or not page.spend(len(docstring)):
        return ""
    # A list of extensions that is not literal may have one for sections too.
    extensions = " ".join(page.settings.texts("extensions"))
    if not extensions or _SECTION_EXTENSIONS.search(extensions):
        docstring = expand_sections(docstring)
    with page.nested_scope(is_docstring=True):
        return page.blocks(strip_controls(docstring))
