"""Look up the API of a Python package in its source and stubs. Nothing of it is imported or run."""

import builtins
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.api.python_dependencies import PythonDependencies
from pulpie_cli.readers.api.python_layout import PythonLayout
from pulpie_cli.readers.api.python_symbols import (
    ApiParameter,
    Signature,
    Symbol,
    merge_stub,
    read_module,
)
from pulpie_cli.readers.manuals.page import PackageLoader

ApiKind = Literal[
    "module", "class", "exception", "function", "method", "property", "attribute", "data"
]

# Parsing takes about 100 bytes of memory for each character. Larger files are generated tables.
_MAX_MODULE_CHARS = 2_000_000
# How many imports, assignments or base classes one lookup may follow in a row.
_MAX_DEPTH = 40
_MODIFIERS = frozenset({"async", "classmethod", "staticmethod", "abstractmethod", "final"})
_RECORD_BASES = frozenset({"NamedTuple", "TypedDict", "BaseModel", "Struct"})


@dataclass(frozen=True, slots=True)
class ApiObject:
    """A module, class, function or variable, under one of its names."""

    name: str
    """The dotted name by which it was reached, such as `requests.Session.get`."""
    kind: ApiKind
    defined_as: str
    """Its full name where it is defined, such as `requests.sessions.Session.get`."""
    file: str
    """Empty if it is defined in a dependency."""
    docstring: str = ""
    """Dedented and unparsed. For a member with none, that of the member which it overrides."""
    signatures: tuple[Signature, ...] = ()
    """One, or one for each overload. Those of a class are its constructor's, if that is known."""
    init_docstring: str = ""
    """Of a class, the docstring of its `__init__` or `__new__`."""
    has_generated_constructor: bool = False
    """Whether it is a dataclass or the like, whose parameters are its fields."""
    bases: tuple[str, ...] = ()
    """Full names, other than those of builtins."""
    annotation: str = ""
    value: str = ""
    modifiers: frozenset[str] = frozenset()
    """Any of `async`, `classmethod`, `staticmethod`, `abstractmethod` and `final`."""
    is_imported: bool = False
    """Whether the module in `name` only imports it."""
    is_inherited: bool = False
    """Whether the class in `name` only inherits it."""
    is_from_dependency: bool = False
    is_set_in_init: bool = False
    """Whether it is an attribute that only instances have."""
    symbol: Symbol = field(kw_only=True, repr=False, compare=False)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class PythonApi:
    """The objects of a package by dotted name. A file is parsed when a lookup first needs it.

    With `load_package`, base classes and re-exports are followed into its declared dependencies.
    """

    def __init__(
        self, tree: FileTree, package: str = "", load_package: PackageLoader | None = None
    ) -> None:
        self._dependencies = PythonDependencies(tree, package, load_package)
        self.layout = PythonLayout(tree, package)
        self.unreadable: dict[str, str] = {}
        """Why each file that a lookup needed could not be parsed."""
        self._parsed_chars = 0
        self._is_loaded = False
        self._modules: dict[str, Symbol] = {}
        self._star_names: dict[Symbol, dict[str, Symbol]] = {}
        self._lineages: dict[Symbol, list[Symbol]] = {}
        self._targets: dict[Symbol, Symbol | None] = {}
        self._depth = 0

    def load(self, modules: list[str], max_chars: int) -> None:
        """Parse modules in this order up to a limit, beyond which all others count as missing."""
        for name in modules:
            self._module(name)
            self._is_loaded = self._parsed_chars > max_chars

    def find(self, name: str) -> ApiObject | None:
        """Return the object with this dotted name, through any re-exports and base classes."""
        parent_name, _, last = name.rpartition(".")
        for look_up in (self._resolve, self._module) if parent_name else ():
            parent = look_up(parent_name)
            if parent and (found := self._describe_member(parent_name, parent, last)):
                return found
        module = self._module(name)
        return self._describe(name, module) if module else None

    def find_module(self, name: str) -> ApiObject | None:
        """Return the module with this name, even if its package has a function of the same name."""
        module = self._module(name)
        if module is None:
            return None if name in self.layout.modules else self.find(name)
        return self._describe(name, module)

    def members(self, parent: ApiObject, *, inherited: bool = False) -> list[ApiObject]:
        """Return the members of a module or class in source order, private ones included.

        A module's include what it imports from its package. Inherited ones follow a class's own.
        """
        symbol = parent.symbol
        if symbol.kind == "module":
            names = self._own_names(symbol, [*self._imported_by_star(symbol), *symbol.members])
        elif symbol.kind == "class":
            owners = self._lineage(symbol) if inherited else [symbol]
            names = [name for owner in owners for name in owner.members]
        else:
            return []
        found = (self._describe_member(parent.name, symbol, name) for name in dict.fromkeys(names))
        return [member for member in found if member]

    def is_module(self, name: str) -> bool:
        """Tell whether a name is that of a module in the package, or in a dependency."""
        return self._layout_of(name) is not None

    def exports(self, module: ApiObject) -> list[str] | None:
        """Return the names in a module's `__all__`, or None if it has none that can be read."""
        return self._exports(module.symbol)

    def public_members(self, parent: ApiObject, *, inherited: bool = False) -> list[ApiObject]:
        """Return what `__all__` names, or else the members with no leading underscore.

        Without `__all__`, an import counts only in a package, and only if it is from that package
        or from a private module.
        """
        exports = self.exports(parent)
        if exports is not None:
            found = (self._describe_member(parent.name, parent.symbol, name) for name in exports)
            return [member for member in found if member]
        symbol = parent.symbol
        if symbol.kind == "module" and not self._is_package(symbol.path):
            # Following its other imports would parse modules for nothing.
            names = [
                *self._own_names(symbol, self._imported_by_star(symbol)),
                *(name for name, each in symbol.members.items() if each.kind != "import"),
            ]
            found = (self._describe_member(parent.name, symbol, name) for name in names)
            members = list({member.name: member for member in found if member}.values())
        else:
            members = self.members(parent, inherited=inherited)
        return [
            member
            for member in members
            if not member.short_name.startswith("_")
            and (
                not member.is_imported
                or member.defined_as.startswith(f"{symbol.path}.")
                or "._" in f".{member.defined_as}"
            )
        ]

    def _own_names(self, module: Symbol, names: Iterable[str]) -> list[str]:
        """Leave out what a module only imports from other packages, without loading them."""
        layout = self._layout_of(module.path)
        modules = layout.modules if layout else {}

        def is_own(entry: Symbol | None) -> bool:
            for _step in range(_MAX_DEPTH):
                if entry is None:
                    break
                is_import = entry.kind == "import" and not entry.stub
                parent, _, name = (entry.target if is_import else entry.path).rpartition(".")
                if parent not in modules:
                    return entry.target in modules
                source = self._module(parent) if is_import else None
                entry = source and self._entry(source, name)
            return True

        return [name for name in names if is_own(self._entry(module, name))]

    def _describe_member(self, parent_name: str, parent: Symbol, name: str) -> ApiObject | None:
        entry = self._entry(parent, name)
        symbol = self._member(parent, name)
        if symbol is None:
            return None
        is_own = entry is not None and entry.path == f"{parent.path}.{name}"
        if parent.kind == "module":
            described = self._describe(f"{parent_name}.{name}", symbol)
            is_imported = not is_own or (entry is not None and entry.kind == "import")
            described = replace(described, is_imported=is_imported)
        else:
            described = self._describe(f"{parent_name}.{name}", symbol, is_in_class=True)
            docstring = symbol.docstring or self._inherited_docstring(parent, name)
            described = replace(described, docstring=docstring, is_inherited=not is_own)
        if entry is not None and entry.docstring:  # An alias may have a docstring of its own.
            return replace(described, docstring=entry.docstring)
        return described

    def _describe(self, name: str, symbol: Symbol, *, is_in_class: bool = False) -> ApiObject:
        is_from_dependency = self._is_from_dependency(symbol)
        described = ApiObject(
            name,
            self._kind(symbol, is_in_class=is_in_class),
            symbol.path,
            "" if is_from_dependency else symbol.file,
            symbol.docstring,
            symbol.signatures,
            annotation=symbol.annotation,
            value=symbol.value,
            modifiers=symbol.labels & _MODIFIERS,
            is_from_dependency=is_from_dependency,
            is_set_in_init="set-in-init" in symbol.labels,
            symbol=symbol,
        )
        if symbol.kind != "class":
            return described
        described = replace(described, bases=tuple(map(self._base_name, symbol.bases)))
        constructor = self._constructor(symbol)
        if constructor is None:
            return described
        if constructor.kind == "class":
            fields = self._record_signature(constructor)
            return replace(described, signatures=(fields,), has_generated_constructor=True)
        signatures = tuple(Signature(each.parameters) for each in constructor.signatures)
        return replace(described, signatures=signatures, init_docstring=constructor.docstring)

    def _kind(self, symbol: Symbol, *, is_in_class: bool) -> ApiKind:
        if symbol.kind == "module":
            return "module"
        if symbol.kind == "class":
            is_exception = any(map(_is_exception_name, self._outside_bases(symbol)))
            return "exception" if is_exception else "class"
        if symbol.kind == "function":
            return "method" if is_in_class else "function"
        if "property" in symbol.labels or symbol.factory.endswith(".property"):
            return "property"
        return "attribute" if is_in_class else "data"

    def _base_name(self, base: str) -> str:
        if symbol := self._resolve(base):
            return symbol.path
        module, _, last = base.rpartition(".")
        return last if self.is_module(module) else base

    def foreign_bases(self, cls: ApiObject) -> list[str]:
        """Return the full name of each ancestor of a class whose source is not at hand."""
        bases = (base for ancestor in self._lineage(cls.symbol) for base in ancestor.bases)
        return [*dict.fromkeys(self._base_name(base) for base in bases if not self._resolve(base))]

    def _outside_bases(self, cls: Symbol) -> list[str]:
        """Return the last name of each ancestor whose source is not at hand."""
        bases = (base for ancestor in self._lineage(cls) for base in ancestor.bases)
        return [base.rpartition(".")[2] for base in bases if not self._resolve(base)]

    def _constructor(self, cls: Symbol) -> Symbol | None:
        """Return the method that builds an instance, or the class whose fields it is built from."""
        for ancestor in self._lineage(cls):
            if ancestor is not cls and self._is_record_base(ancestor):
                return cls  # Its own constructor takes `**data`.
            for name in ("__init__", "__new__"):
                entry = ancestor.members.get(name)
                if entry and (method := self._follow(entry)) and method.kind == "function":
                    return method
            if "dataclass" in ancestor.labels:
                return ancestor
        return cls if _RECORD_BASES.intersection(self._outside_bases(cls)) else None

    def _is_record_base(self, cls: Symbol) -> bool:
        return cls.path.rpartition(".")[2] in _RECORD_BASES and self._is_from_dependency(cls)

    def _record_signature(self, cls: Symbol) -> Signature:
        fields = {
            name: ApiParameter(name, member.annotation, member.value)
            for ancestor in reversed(self._lineage(cls))
            if not self._is_record_base(ancestor)
            for name, member in ancestor.members.items()
            if member.annotation
            and "instance-attribute" in member.labels
            and "set-in-init" not in member.labels
            and "init=False" not in member.value
            and not name.startswith("_")
        }
        return Signature(tuple(fields.values()))

    def _inherited_docstring(self, cls: Symbol, name: str) -> str:
        entries = (ancestor.members.get(name) for ancestor in self._lineage(cls))
        members = (self._follow(entry) for entry in entries if entry)
        return next((member.docstring for member in members if member and member.docstring), "")

    def _resolve(self, name: str) -> Symbol | None:
        """Return what a full name stands for."""
        parts = name.split(".")
        # The last part may be both a submodule and a name in its package, which wins.
        for count in range(max(len(parts) - 1, 1), 0, -1):
            if symbol := self._module(".".join(parts[:count])):
                for part in parts[count:]:
                    symbol = symbol and self._member(symbol, part)
                if symbol:
                    return symbol
        return None

    def _member(self, parent: Symbol, name: str) -> Symbol | None:
        entry = self._entry(parent, name)
        symbol = self._follow(entry) if entry else None
        if symbol is None and parent.kind == "module":
            return self._module(f"{parent.path}.{name}")
        return symbol

    def _entry(self, parent: Symbol, name: str) -> Symbol | None:
        """Return the statement that binds `name` in a module, a class or an instance."""
        if parent.kind == "module":
            return parent.members.get(name) or self._imported_by_star(parent).get(name)
        cls = parent if parent.kind == "class" else self._class_of(parent)
        owners = self._lineage(cls) if cls else []
        return next((owner.members[name] for owner in owners if name in owner.members), None)

    def _class_of(self, variable: Symbol) -> Symbol | None:
        with self._deeper() as may_descend:
            cls = self._resolve(variable.factory) if may_descend and variable.factory else None
        return cls if cls and cls.kind == "class" else None

    def _follow(self, entry: Symbol) -> Symbol | None:
        """Return what an import, or an assignment such as `get = _client.get`, refers to."""
        if not entry.target:
            return entry
        if entry not in self._targets:
            self._targets[entry] = None  # This ends a cycle.
            with self._deeper() as may_descend:
                self._targets[entry] = self._resolve(entry.target) if may_descend else None
        target = self._targets[entry]
        if entry.kind == "import":
            return target or entry.stub
        # In a class, `response_class = Response` is a setting, and no other name for that class.
        kinds = ("function",) if "class-attribute" in entry.labels else ("function", "class")
        return target if target and target.kind in kinds else entry

    def _lineage(self, cls: Symbol) -> list[Symbol]:
        """Return a class and its known ancestors, each after all that derive from it."""
        if cls not in self._lineages:
            self._lineages[cls] = [cls]  # This ends a cycle.
            with self._deeper() as may_descend:
                bases = [self._resolve(base) for base in cls.bases if may_descend]
                ancestors = [
                    ancestor
                    for base in bases
                    if base and base.kind == "class"
                    for ancestor in self._lineage(base)
                    if ancestor is not cls
                ]
            self._lineages[cls] = [cls, *reversed(dict.fromkeys(reversed(ancestors)))]
        return self._lineages[cls]

    def _imported_by_star(self, module: Symbol) -> dict[str, Symbol]:
        if module not in self._star_names:
            names: dict[str, Symbol] = {}
            self._star_names[module] = names  # This ends a cycle.
            with self._deeper() as may_descend:
                for target in module.star_imports if may_descend else ():
                    if source := self._module(target):
                        names.update(self._star_exports(source))
        return self._star_names[module]

    def _star_exports(self, module: Symbol) -> dict[str, Symbol]:
        entries = {**self._imported_by_star(module), **module.members}
        exports = self._exports(module)
        if exports is None:
            return {name: entry for name, entry in entries.items() if not name.startswith("_")}
        return {name: entries[name] for name in exports if name in entries}

    def _exports(self, module: Symbol) -> list[str] | None:
        if module.exports is None:
            return None
        if any("." in entry for entry in module.exports):
            entries, module.exports = module.exports, ()  # This ends a cycle.
            with self._deeper() as may_descend:
                lists = [self._expand_export(entry) for entry in entries if may_descend]
            is_known = may_descend and None not in lists
            names = (name for each in lists for name in each or ())
            module.exports = tuple(names) if is_known else None
        return None if module.exports is None else list(dict.fromkeys(module.exports))

    def _expand_export(self, entry: str) -> list[str] | None:
        if "." not in entry:
            return [entry]
        name, _, last = entry.rpartition(".")
        module = (self._module(name) or self._resolve(name)) if last == "__all__" else None
        return self._exports(module) if module else None

    @contextmanager
    def _deeper(self) -> Iterator[bool]:
        """Count one more level of a lookup, and yield whether it is within the limit."""
        self._depth += 1
        try:
            yield self._depth <= _MAX_DEPTH
        finally:
            self._depth -= 1

    def _module(self, name: str) -> Symbol | None:
        if name not in self._modules and not self._is_loaded and (layout := self._layout_of(name)):
            files = layout.modules[name]
            source, stub = (
                self._read(name, layout.tree, file) for file in (files.source, files.stub)
            )
            merged = merge_stub(source, stub) if source and stub else source or stub
            self._modules[name] = merged or Symbol("module", name, files.source or files.stub)
        return self._modules.get(name)

    def _layout_of(self, module: str) -> PythonLayout | None:
        is_own = module in self.layout.modules
        return self.layout if is_own else self._dependencies.find_layout(module)

    def _is_package(self, module: str) -> bool:
        layout = self._layout_of(module)
        return bool(layout and layout.modules[module].is_package)

    def _is_from_dependency(self, symbol: Symbol) -> bool:
        module = symbol.path
        while module and module not in self._modules:
            module = module.rpartition(".")[0]
        return module not in self.layout.modules

    def _read(self, name: str, tree: FileTree, file: str) -> Symbol | None:
        if not file:
            return None
        code = tree.text(file)
        if len(code) > _MAX_MODULE_CHARS:
            self.unreadable[file] = f"it has over {_MAX_MODULE_CHARS:,} characters"
            return None
        self._parsed_chars += len(code)
        try:
            return read_module(name, file, code)
        except SyntaxError as error:
            self.unreadable[file] = f"line {error.lineno or 1} is not valid Python"
            return None


def _is_exception_name(name: str) -> bool:
    builtin = getattr(builtins, name, None)
    is_builtin = isinstance(builtin, type) and issubclass(builtin, BaseException)
    return is_builtin or name.endswith(("Error", "Exception", "Warning"))
