"""Write a Python object and its members as Markdown."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from pulpie_cli.readers.api.docstrings import docstring_to_markdown
from pulpie_cli.readers.api.pages import MAX_OVERLOADS, format_heading
from pulpie_cli.readers.api.python import ApiObject, PythonApi
from pulpie_cli.readers.api.python_symbols import ApiParameter, Signature
from pulpie_cli.readers.api.sections import format_list
from pulpie_cli.text.fences import fence_code

_MAX_SIGNATURE_WIDTH = 88
# Classes nest deeper only where one refers to itself.
_MAX_CLASS_NESTING = 3
_CONSTRUCTORS = ("__init__", "__new__")
_DECORATORS = ("final", "classmethod", "staticmethod", "abstractmethod")
_VARIABLES = ("attribute", "data")


@dataclass(frozen=True, slots=True, kw_only=True)
class RenderOptions:
    """Which parts of an object to write."""

    heading: bool = True
    """Without its own heading, an object's members take its level."""
    members: tuple[str, ...] | None = None
    """The members to write, in this order. If None, those that `is_wanted` or else are public."""
    is_wanted: Callable[[str], bool] | None = None
    """Tells by its name whether to write a member, at any depth."""
    inherited: bool = False
    """Whether to write all inherited members, and not only those from private classes."""
    inherited_packages: tuple[str, ...] = ()
    """The other packages whose members a class is shown to inherit, by import name."""
    keep_references: bool = False
    """Whether links such as `[text][package.name]` stay for the caller to resolve."""


DEFAULT_OPTIONS = RenderOptions()


def render_object(
    api: PythonApi, subject: ApiObject, level: int, options: RenderOptions = DEFAULT_OPTIONS
) -> str:
    """Return an object and its members as Markdown, each under its dotted name and its anchor."""
    return "\n\n".join(filter(None, _render(api, subject, level, options, 0)))


def _render(
    api: PythonApi, subject: ApiObject, level: int, options: RenderOptions, nesting: int
) -> Iterator[str]:
    members = _select_members(api, subject, options) if nesting < _MAX_CLASS_NESTING else []
    # A heading would add nothing to an attribute that has no docstring.
    is_bare = [_is_bare_attribute(member) and options.members is None for member in members]
    if options.heading:
        yield format_heading(subject.name, level)
    if subject.kind != "module":
        bare = [member for member, flag in zip(members, is_bare, strict=True) if flag]
        yield fence_code(_format_declaration(subject, bare), "python")
    for docstring in _docstrings(subject):
        yield docstring_to_markdown(docstring, keep_references=options.keep_references)
    member_options = replace(options, heading=True, members=None)
    for member, flag in zip(members, is_bare, strict=True):
        if not flag:
            yield from _render(api, member, level + options.heading, member_options, nesting + 1)


def _select_members(api: PythonApi, parent: ApiObject, options: RenderOptions) -> list[ApiObject]:
    if options.members is not None:
        named = (api.find(f"{parent.name}.{name}") for name in options.members)
        return [member for member in named if member]
    if parent.kind == "module":
        members = [member for member in api.public_members(parent) if member.kind != "module"]
    else:
        members = [
            member
            for member in api.members(parent, inherited=True)
            if _is_shown_in(parent, member, options) and member.short_name not in _CONSTRUCTORS
        ]
    if options.is_wanted:
        return [member for member in members if options.is_wanted(member.short_name)]
    return [member for member in members if parent.kind == "module" or _is_public(member)]


def _is_shown_in(cls: ApiObject, member: ApiObject, options: RenderOptions) -> bool:
    if not member.is_inherited:
        return True
    parts = member.defined_as.split(".")
    # Else every model would repeat the whole of pydantic's BaseModel.
    if member.is_from_dependency and parts[0] != cls.defined_as.partition(".")[0]:
        return options.inherited and parts[0] in options.inherited_packages
    return options.inherited or parts[-2].startswith("_")


def _is_public(member: ApiObject) -> bool:
    name = member.short_name
    if name.startswith("__") and name.endswith("__"):
        return member.kind == "method" and (bool(member.symbol.docstring) or name == "__call__")
    return not name.startswith("_") and ":meta private:" not in member.docstring


def _is_bare_attribute(member: ApiObject) -> bool:
    return member.kind == "attribute" and not member.docstring


def _docstrings(subject: ApiObject) -> Iterator[str]:
    yield subject.docstring
    has_own_constructor = subject.symbol.members.keys() & set(_CONSTRUCTORS)
    if has_own_constructor and subject.init_docstring != subject.docstring:
        yield subject.init_docstring
    documented = {
        parameter.name: (parameter.name, "", parameter.doc)
        for signature in subject.signatures
        for parameter in signature.parameters
        if parameter.doc
    }
    yield format_list("Parameters", list(documented.values()))


def _format_declaration(subject: ApiObject, attributes: list[ApiObject]) -> str:
    """Return the object as a stub would declare it."""
    name = subject.short_name
    if subject.kind in _VARIABLES:
        return _format_variable(subject)
    if subject.kind == "property":
        returns = f" -> {subject.annotation}" if subject.annotation else ""
        return f"@property\ndef {name}(self){returns}"
    signatures = subject.signatures[:MAX_OVERLOADS]
    more = len(subject.signatures) - len(signatures)
    omitted = [f"# and {more} more overloads"] if more else []
    if subject.kind in ("function", "method"):
        lines = [f"@{each}" for each in _DECORATORS if each in subject.modifiers]
        start = f"{'async ' if 'async' in subject.modifiers else ''}def {name}"
        if subject.kind == "method" and "staticmethod" not in subject.modifiers:
            receiver = "cls" if "classmethod" in subject.modifiers else "self"
            signatures = tuple(_with_receiver(receiver, each) for each in signatures)
        return "\n".join([*lines, *(wrap_signature(start, each) for each in signatures), *omitted])
    bases = ", ".join(base.rpartition(".")[2] for base in subject.bases if base)
    body = [
        *(
            wrap_signature("def __init__", _with_receiver("self", each), "    ")
            for each in signatures
        ),
        *omitted,
    ]
    if subject.has_generated_constructor:  # Its parameters are the fields, which follow.
        body = []
    body += [f"    {_format_variable(attribute)}" for attribute in attributes]
    header = f"class {name}({bases})" if bases else f"class {name}"
    return "\n".join([f"{header}:", *body]) if body else header


def _with_receiver(name: str, signature: Signature) -> Signature:
    return replace(signature, parameters=(ApiParameter(name), *signature.parameters))


def _format_variable(variable: ApiObject) -> str:
    text = variable.short_name + (f": {variable.annotation}" if variable.annotation else "")
    return f"{text} = {variable.value}" if variable.value else text


def wrap_signature(start: str, signature: Signature, margin: str = "") -> str:
    """Return a signature on one line if it fits, and otherwise with a parameter on each."""
    line = f"{margin}{start}{signature}"
    if len(line) <= _MAX_SIGNATURE_WIDTH or not signature.parameters:
        return line
    parameters = "".join(f"{margin}    {parameter},\n" for parameter in signature.parameters)
    returns = f" -> {signature.returns}" if signature.returns else ""
    return f"{margin}{start}(\n{parameters}{margin}){returns}"
