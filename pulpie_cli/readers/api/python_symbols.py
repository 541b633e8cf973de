"""Read one Python file into its symbols with griffe, which only parses it."""

import ast
import inspect
import logging
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import griffe

# It logs each annotation that it cannot read, which the user can do nothing about.
logging.getLogger("griffe").disabled = True

Expression = str | griffe.Expr | None

# Longer values are tables of data, which tell a reader of the reference nothing.
_MAX_VALUE_CHARS = 200
_DOC_COMMENT = re.compile(r"\s*#: ?(.*)")
_TRAILING_DOC_COMMENT = re.compile(r"""\s#: ([^"'\n]*|[^#\n]*[^"'),\n])$""")
_DOC_CALL = re.compile(r"(?:\w+\.)?Doc\((?!\))")
_CHANGES_ALL = re.compile(r"^([ \t]*__all__)\.(?:extend|append)\(", re.MULTILINE)
_MAX_BLOCK_STATEMENTS = 200
_MAX_REPAIRS = 10
_BRACKETS = r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]){1,1000}+\]"
_TYPE_PARAMETERS = re.compile(
    rf"(?P<definition>\b(?:def|class) \w+){_BRACKETS}"
    rf"|^(?P<margin> *)type (?P<alias>\w+)(?:{_BRACKETS})?(?= =)",
    re.MULTILINE,
)
_DOTTED_NAME = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
_PROPERTY_DECORATOR = re.compile(r"(?i)\w*(?:property|cache_readonly|memoized_attribute|reify)")
_DATACLASS_DECORATORS = frozenset({"dataclass", "define", "frozen", "mutable"})
_PREFIXES = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}


@dataclass(frozen=True, slots=True)
class ApiParameter:
    """A parameter. Its name has its stars, and the markers `*` and `/` are parameters too."""

    name: str
    annotation: str = ""
    default: str = ""
    doc: str = ""
    """The text of its `Annotated[..., Doc(...)]`."""

    def __str__(self) -> str:
        text = f"{self.name}: {self.annotation}" if self.annotation else self.name
        equals = " = " if self.annotation else "="
        return f"{text}{equals}{self.default}" if self.default else text


@dataclass(frozen=True, slots=True)
class Signature:
    """One way to call a function, method or class, without `self` or `cls`."""

    parameters: tuple[ApiParameter, ...] = ()
    returns: str = ""

    def __str__(self) -> str:
        """Return the text that follows the name, such as `(a, b=1) -> int`."""
        text = f"({', '.join(map(str, self.parameters))})"
        return f"{text} -> {self.returns}" if self.returns else text


@dataclass(slots=True, eq=False)
class Symbol:
    """A name in a module or class, as its own file defines it."""

    kind: Literal["module", "class", "function", "attribute", "import"]
    path: str
    file: str = ""
    docstring: str = ""
    labels: frozenset[str] = frozenset()
    signatures: tuple[Signature, ...] = ()
    annotation: str = ""
    value: str = ""
    target: str = ""
    """The full name of what it imports, or of what is assigned to it."""
    factory: str = ""
    """The full name of what is called to make its value."""
    bases: tuple[str, ...] = ()
    """Full names."""
    members: dict[str, "Symbol"] = field(default_factory=dict)
    star_imports: tuple[str, ...] = ()
    exports: tuple[str, ...] | None = None
    """`__all__`. An entry with dots is the full name of another list that it takes in."""
    stub: "Symbol | None" = None
    """What the stub says of a name that the source imports, perhaps from compiled code."""


def read_module(name: str, file: str, code: str) -> Symbol:
    """Return the symbols of a module. Raise SyntaxError if it cannot be parsed.

    It may be written for a newer Python than this one, and then loses the lines that need that.
    """
    for attempt in range(_MAX_REPAIRS):
        try:
            return _parse_module(name, file, code)
        except SyntaxError as error:
            repaired = code if attempt else _TYPE_PARAMETERS.sub(_drop_type_parameters, code)
            code = _replace_line(code, error) if repaired == code else repaired
    return _parse_module(name, file, code)


def _drop_type_parameters(match: re.Match[str]) -> str:
    return match["definition"] or match["margin"] + match["alias"]


def _replace_line(code: str, error: SyntaxError) -> str:
    """Put something harmless in place of the line of an error, or raise it if that cannot help."""
    lines = code.split("\n")
    index = min(error.lineno or 1, len(lines)) - 1
    text = lines[index].strip()
    harmless = "None," if text.endswith(",") else "''"
    if text.endswith(":"):
        harmless = "except None:" if text.startswith("except") else "if None:"
    if text == harmless or text.startswith(("def ", "async def ", "class ")):
        raise error
    lines[index] = lines[index].replace(text, harmless)
    return "\n".join(lines)


def _parse_module(name: str, file: str, code: str) -> Symbol:
    *packages, last = name.split(".")
    parent = None
    for package in packages:
        parent = griffe.Module(package, filepath=Path("__init__.py"), parent=parent)
    code = _CHANGES_ALL.sub(r"\1 += (", code)
    declarations = _DeclarationCollector()
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as for an invalid escape.
            module = griffe.visit(
                last,
                Path(file),
                code,
                parent=parent,
                extensions=griffe.Extensions(_BlockSplitter(), declarations),
                modules_collection=griffe.ModulesCollection(),
            )
        return _Converter(file, code.split("\n"), declarations).convert_module(module)
    except (ValueError, RecursionError, MemoryError, griffe.GriffeError) as error:
        raise SyntaxError(str(error)) from error


class _DeclarationCollector(griffe.Extension):
    """Keeps the statements that griffe replaces by a later assignment to the same name."""

    def __init__(self) -> None:
        self.first: dict[str, griffe.Attribute] = {}
        """The first statement of each attribute, which may be set again in `__init__`."""
        self.definitions: dict[str, griffe.Class | griffe.Function] = {}

    def on_class_instance(self, *, cls: griffe.Class, **_: object) -> None:
        self.definitions[cls.path] = cls

    def on_function_instance(self, *, func: griffe.Function, **_: object) -> None:
        self.definitions[func.path] = func

    def on_attribute_instance(self, *, attr: griffe.Attribute, **_: object) -> None:
        self.first.setdefault(attr.path, attr)


class _BlockSplitter(griffe.Extension):
    """Nests the statements of long blocks in groups, as griffe takes quadratic time over one."""

    def on_module_node(self, *, node: ast.AST | griffe.ObjectNode, **_: object) -> None:
        owners: list[object] = [node]
        while owners:
            owner = owners.pop()
            for name in ("body", "orelse", "handlers", "finalbody"):
                block = getattr(owner, name, [])
                owners += block
                if len(block) > _MAX_BLOCK_STATEMENTS:
                    setattr(owner, name, _group_statements(block))


def _group_statements(block: list[ast.stmt]) -> list[ast.stmt]:
    groups: list[list[ast.stmt]] = [[]]
    for statement in block:
        # A string stays with the assignment that it documents.
        if len(groups[-1]) >= _MAX_BLOCK_STATEMENTS and not isinstance(statement, ast.Expr):
            groups.append([])
        groups[-1].append(statement)
    return [*groups[0], *(ast.With(items=[], body=group) for group in groups[1:])]


def merge_stub(source: Symbol, stub: Symbol) -> Symbol:
    """Return a symbol with the docstrings of its source and the types of its stub."""
    if stub.kind == "import":
        return stub if source.kind == "attribute" and not source.docstring else source
    if source.kind == "import":
        return replace(source, stub=stub)
    if source.kind != stub.kind:
        return replace(stub, docstring=source.docstring or stub.docstring)
    members = dict(source.members)
    for name, member in stub.members.items():
        members[name] = merge_stub(members[name], member) if name in members else member
    return replace(
        source,
        docstring=source.docstring or stub.docstring,
        signatures=tuple(_fill_defaults(each, source.signatures) for each in stub.signatures),
        annotation=stub.annotation or source.annotation,
        members=members,
        star_imports=(*source.star_imports, *stub.star_imports),
        exports=source.exports if stub.exports is None else stub.exports,
    )


def _fill_defaults(stub: Signature, sources: Iterable[Signature]) -> Signature:
    """Replace each default that a stub or overload writes as `...` with the real one."""
    defaults = {each.name: each.default for source in sources for each in source.parameters}
    parameters = (
        replace(each, default=defaults.get(each.name) or "...") if each.default == "..." else each
        for each in stub.parameters
    )
    return replace(stub, parameters=tuple(parameters))


class _Converter:
    """Turns griffe's objects into symbols, and never has it resolve an alias."""

    def __init__(self, file: str, lines: list[str], declarations: _DeclarationCollector) -> None:
        self._file, self._lines = file, lines
        self._first, self._definitions = declarations.first, declarations.definitions

    def convert_module(self, module: griffe.Module) -> Symbol:
        symbol = self._convert_scope("module", module)
        symbol.star_imports = tuple(
            member.target_path
            for name, member in module.members.items()
            if name.endswith("*") and isinstance(member, griffe.Alias)
        )
        declared = symbol.members.get("__all__")
        # griffe gives an empty list for an `__all__` that is computed.
        if module.exports or (declared and declared.value in ("[]", "()")):
            symbol.exports = tuple(
                _full_name(entry.path, module) if isinstance(entry, griffe.Expr) else str(entry)
                for entry in module.exports or ()
            )
        return symbol

    def _convert_scope(
        self, kind: Literal["module", "class"], scope: griffe.Module | griffe.Class
    ) -> Symbol:
        members = {
            name: self._unwrap(each)
            for name, each in scope.members.items()
            if not name.endswith("*")
        }
        # In a stub, no implementation follows the overloads.
        for name, overloads in scope.overloads.items():
            if overloads:
                overloads[0].overloads = overloads
                members[name] = overloads[0]
        in_order = sorted(members.items(), key=lambda item: _line_number(item[1]))
        symbols = {name: self._convert(member, scope) for name, member in in_order}
        return Symbol(kind, scope.path, self._file, _docstring(scope), members=symbols)

    def _unwrap(self, member: griffe.Object | griffe.Alias) -> griffe.Object | griffe.Alias:
        """Return the definition that `name = wrap(name)` replaces, as if `wrap` decorated it."""
        if not (isinstance(member, griffe.Attribute) and member.path in self._definitions):
            return member
        definition, value = self._definitions[member.path], str(member.value)
        if definition.is_function and member.parent and member.parent.is_class:
            wrapper = value.removesuffix(f"({member.name})")
            if wrapper not in ("staticmethod", "classmethod"):
                return member  # Most others make it a property.
            definition.labels.add(wrapper)
        return definition if re.search(rf"[(=, ]{member.name}[,)]", value) else member

    def _convert(self, member: griffe.Object | griffe.Alias, scope: griffe.Object) -> Symbol:
        path = f"{scope.path}.{member.name}"
        if isinstance(member, griffe.Alias):
            return Symbol("import", path, self._file, target=member.target_path)
        if isinstance(member, griffe.Class):
            symbol = self._convert_scope("class", member)
            symbol.bases = tuple(_full_name(base, scope) for base in member.bases if base)
            decorators = set(_decorator_names(member))
            is_dataclass = decorators & _DATACLASS_DECORATORS
            symbol.labels = frozenset({"dataclass"} if is_dataclass else ()) | (
                decorators & {"final"}
            )
            return symbol
        symbol = Symbol("attribute", path, self._file, _docstring(member), frozenset(member.labels))
        if isinstance(member, griffe.Function):
            _fill_function(symbol, member, is_method=isinstance(scope, griffe.Class))
        elif isinstance(member, griffe.Attribute):
            self._fill_attribute(symbol, member, scope)
        elif isinstance(member, griffe.TypeAlias):
            symbol.value = _shorten(member.value)
        return symbol

    def _fill_attribute(
        self, symbol: Symbol, attribute: griffe.Attribute, scope: griffe.Object
    ) -> None:
        symbol.annotation, doc = _split_annotation(attribute.annotation)
        symbol.docstring = (
            symbol.docstring
            or doc
            or self._doc_comment(attribute)
            or self._doc_comment(self._first.get(attribute.path, attribute))
            or self._declared_doc(attribute, scope)
        )
        value = attribute.value
        if "class-attribute" not in symbol.labels and self._is_set_on_instance(attribute):
            symbol.labels |= {"set-in-init"}
            return
        symbol.value = _shorten(value)
        if isinstance(value, griffe.ExprCall):
            symbol.factory = _full_name(value.function, scope)
        elif isinstance(value, griffe.ExprName | griffe.ExprAttribute):
            symbol.target = _full_name(value, scope)

    def _declared_doc(self, attribute: griffe.Attribute, scope: griffe.Object) -> str:
        """Return the `doc=` of a descriptor, or the docstring of the getter in `property(...)`."""
        call = attribute.value
        if not isinstance(call, griffe.ExprCall) or not scope.is_class:
            return ""
        for argument in call.arguments:
            if isinstance(argument, griffe.ExprKeyword) and argument.name == "doc":
                return _string_value(argument.value) if isinstance(argument.value, str) else ""
        is_property = str(call.function) == "property" and call.arguments
        getter = scope.members.get(str(call.arguments[0])) if is_property else None
        return _docstring(getter) if isinstance(getter, griffe.Function) else ""

    def _is_set_on_instance(self, attribute: griffe.Attribute) -> bool:
        return self._lines[(attribute.lineno or 1) - 1].lstrip().startswith("self.")

    def _doc_comment(self, attribute: griffe.Attribute) -> str:
        """Return the `#:` comment above an assignment, or at its end."""
        index, lines = (attribute.lineno or 1) - 2, []
        while index >= 0 and (comment := _DOC_COMMENT.match(self._lines[index])):
            lines.append(comment[1])
            index -= 1
        if lines:
            return "\n".join(reversed(lines)).strip("\n")
        trailing = _TRAILING_DOC_COMMENT.search(self._lines[(attribute.endlineno or 1) - 1])
        return trailing[1].strip() if trailing else ""


def _fill_function(symbol: Symbol, function: griffe.Function, *, is_method: bool) -> None:
    if is_method and any(map(_PROPERTY_DECORATOR.fullmatch, _decorator_names(function))):
        symbol.labels |= {"property"}
        symbol.annotation = _split_annotation(function.returns)[0]
        return
    symbol.kind = "function"
    is_bound = is_method and "staticmethod" not in function.labels
    own = _signature(function, is_bound=is_bound)
    overloads = function.overloads or ()
    symbol.signatures = tuple(
        _fill_defaults(_signature(overload, is_bound=is_bound), [own]) for overload in overloads
    ) or (own,)
    symbol.docstring = symbol.docstring or next(filter(None, map(_docstring, overloads)), "")


def _signature(function: griffe.Function, *, is_bound: bool) -> Signature:
    kinds = griffe.ParameterKind
    given = list(function.parameters)
    if is_bound and given and given[0].kind in (kinds.positional_only, kinds.positional_or_keyword):
        del given[0]
    parameters, previous = [], None
    for parameter in given:
        kind = parameter.kind
        if previous is kinds.positional_only and kind is not previous:
            parameters.append(ApiParameter("/"))
        if kind is kinds.keyword_only and previous not in (kind, kinds.var_positional):
            parameters.append(ApiParameter("*"))
        stars = _PREFIXES.get(kind, "") if kind else ""
        annotation, doc = _split_annotation(parameter.annotation)
        default = "" if stars else _shorten(parameter.default)
        parameters.append(ApiParameter(stars + parameter.name, annotation, default, doc))
        previous = kind
    if previous is kinds.positional_only:
        parameters.append(ApiParameter("/"))
    return Signature(tuple(parameters), _split_annotation(function.returns)[0])


def _split_annotation(annotation: Expression) -> tuple[str, str]:
    """Return the type in an annotation, and the text of its `Doc(...)` if it has one."""
    if (
        isinstance(annotation, griffe.ExprSubscript)
        and isinstance(annotation.slice, griffe.ExprTuple)
        and str(annotation.left).rpartition(".")[2] == "Annotated"
    ):
        for note in annotation.slice.elements[1:]:
            if isinstance(note, griffe.ExprCall) and _DOC_CALL.match(str(note)):
                return str(annotation.slice.elements[0]), _string_value(note.arguments[0])
    return ("" if annotation is None else str(annotation)), ""


def _string_value(expression: Expression) -> str:
    try:
        return inspect.cleandoc(str(ast.literal_eval(str(expression))))
    except (ValueError, SyntaxError, TypeError):
        return str(expression)


def _full_name(expression: Expression, scope: griffe.Object) -> str:
    """Return the dotted name that an expression starts with, as seen from outside its module."""
    match = _DOTTED_NAME.match(str(expression))
    if not match:
        return ""
    first, dot, rest = match[0].partition(".")
    for namespace in (scope, scope.module):
        member = namespace.members.get(first)
        if isinstance(member, griffe.Alias):
            return member.target_path + dot + rest
        if member is not None:
            return f"{namespace.path}.{match[0]}"
    # A builtin, a submodule, or a name from `import *`.
    return f"{scope.module.path}.{match[0]}"


def _decorator_names(member: griffe.Class | griffe.Function) -> Iterator[str]:
    for decorator in member.decorators:
        yield str(decorator.value).partition("(")[0].rpartition(".")[2]


def _docstring(member: griffe.Object) -> str:
    return member.docstring.value if member.docstring else ""


def _line_number(member: griffe.Object | griffe.Alias) -> int:
    return (member.alias_lineno if isinstance(member, griffe.Alias) else member.lineno) or 0


def _shorten(value: Expression) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= _MAX_VALUE_CHARS else "..."
