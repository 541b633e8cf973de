"""Look up what the modules of an npm package export, following imports and re-exports."""

import posixpath

from pulpie_cli.readers.api.javascript import read_javascript
from pulpie_cli.readers.api.npm_layout import NpmLayout, is_typed, types_package
from pulpie_cli.readers.api.npm_symbols import WHOLE_MODULE, Binding, Declaration, ModuleScope
from pulpie_cli.readers.api.typescript import read_typescript
from pulpie_cli.readers.manuals.page import PackageLoader

# About five seconds of parsing, and four times the declarations of TypeScript itself.
_MAX_SOURCE_CHARS = 16_000_000
# Larger scripts are bundles, whose names and comments are gone.
_MAX_SCRIPT_CHARS = 1_500_000
# How many imports or re-exports one lookup may follow in a row.
_MAX_DEPTH = 40
# A package may be a front for a few others, as vue is for four.
_MAX_DEPENDENCIES = 8


class NpmApi:
    """The declarations of a package. A file is parsed when a lookup first needs it."""

    def __init__(self, layout: NpmLayout, load_package: PackageLoader | None) -> None:
        self._load_package = load_package
        self._packages: dict[str, NpmLayout | None] = {layout.name: layout}
        self._modules: dict[tuple[NpmLayout, str], Declaration] = {}
        self._exports: dict[ModuleScope, dict[str, tuple[ModuleScope, Binding]]] = {}
        self._resolved: dict[tuple[ModuleScope, Binding], list[Declaration]] = {}
        self._remaining_chars = _MAX_SOURCE_CHARS
        self._depth = 0
        self.missing_packages: dict[str, None] = {}
        """The other packages that it re-exports, and whose files are not at hand."""

    @property
    def is_exhausted(self) -> bool:
        return self._remaining_chars <= 0

    def module(self, package: NpmLayout, file: str) -> Declaration:
        """Return a file as a namespace, which is empty if the limit on parsing is reached."""
        if (package, file) not in self._modules:
            scope = ModuleScope(package, file)
            module = self._modules[package, file] = Declaration(
                "namespace", file, scope, body=scope
            )
            self._read(scope)
            module.doc = scope.doc
        return self._modules[package, file]

    def value_of(self, module: Declaration) -> list[Declaration]:
        """Return what a whole module stands for: the value of its `export =`, and itself."""
        scope = module.body
        assigned = scope and scope.exports.get(WHOLE_MODULE)
        return [*(self.resolve(scope, assigned) if scope and assigned else ()), module]

    def exports(self, owners: list[Declaration]) -> dict[str, list[Declaration]]:
        """Return what the namespaces among `owners` export, in source order."""
        found: dict[str, list[Declaration]] = {}
        for body in (owner.body for owner in owners if owner.body):
            for name, (scope, binding) in self._bindings(body).items():
                if name != WHOLE_MODULE and (declarations := self.resolve(scope, binding)):
                    known = found.setdefault(name, [])
                    known += [each for each in declarations if each not in known]
        return found

    def resolve(
        self, scope: ModuleScope, binding: Binding, *, may_load: bool = True
    ) -> list[Declaration]:
        """Return the declarations that a name stands for. `may_load` allows other packages."""
        if (scope, binding) in self._resolved or self._depth >= _MAX_DEPTH:
            return self._resolved.get((scope, binding), [])
        self._resolved[scope, binding] = []  # This ends a cycle.
        self._depth += 1
        names = binding.name.split(".") if binding.name else []
        if binding.specifier:
            module = self._import(scope, binding.specifier, may_load=may_load)
            found = self.value_of(module) if module else []
        else:
            found = self._look_up(scope, names.pop(0), may_load=may_load) if names else []
        for name in names:
            found = self._member(found, name)
        self._depth -= 1
        self._resolved[scope, binding] = found
        if not found and not may_load:
            del self._resolved[scope, binding]
        return found

    def _look_up(
        self, scope: ModuleScope | None, name: str, *, may_load: bool
    ) -> list[Declaration]:
        while scope:
            if name in scope.declarations:
                return scope.declarations[name]
            if name in scope.imports:
                return self.resolve(scope, scope.imports[name], may_load=may_load)
            scope = scope.parent
        return []

    def _member(self, owners: list[Declaration], name: str) -> list[Declaration]:
        entries = (self._bindings(owner.body).get(name) for owner in owners if owner.body)
        found = [each for entry in entries if entry for each in self.resolve(*entry)]
        members = [member for owner in owners for member in owner.members if member.name == name]
        # The default import of a CommonJS module is the module itself.
        return found or (owners if name == "default" else members)

    def _bindings(self, scope: ModuleScope) -> dict[str, tuple[ModuleScope, Binding]]:
        """Return each name that a scope exports, with the scope that binds it."""
        if scope not in self._exports:
            bindings = {name: (scope, binding) for name, binding in scope.exports.items()}
            self._exports[scope] = bindings  # This ends a cycle.
            self._depth += 1
            for specifier in scope.star_exports if self._depth < _MAX_DEPTH else ():
                module = self._import(scope, specifier, may_load=True)
                for owner in self.value_of(module) if module else ():
                    for name, entry in (
                        list(self._bindings(owner.body).items()) if owner.body else ()
                    ):
                        if name not in ("default", WHOLE_MODULE):
                            bindings.setdefault(name, entry)
            self._depth -= 1
        return self._exports[scope]

    def _import(self, scope: ModuleScope, specifier: str, *, may_load: bool) -> Declaration | None:
        package: NpmLayout | None = scope.package
        if specifier.startswith((".", "#")):
            file = scope.package.find_import(scope.file, specifier)
        else:
            parts = specifier.split("/")
            count = 2 if specifier.startswith("@") else 1
            name = "/".join(parts[:count])
            if may_load and name not in self._packages:
                self._packages[name] = self._load_dependency(scope.package, name)
            package = self._packages.get(name)
            file = package.find_entry("/".join([".", *parts[count:]])) if package else None
        return self.module(package, file) if package and file else None

    def _load_dependency(self, importer: NpmLayout, name: str) -> NpmLayout | None:
        typed = types_package(name)
        name = name if importer.dependency_range(typed) is None else typed
        wanted = importer.dependency_range(name)
        if wanted is None:  # It is part of Node, or only needed to develop the package.
            return None
        may_load = self._load_package and len(self._packages) <= _MAX_DEPENDENCIES
        tree = self._load_package(name, wanted) if self._load_package and may_load else None
        if tree is None:
            self.missing_packages[name] = None
        return NpmLayout(tree, name) if tree else None

    def _read(self, scope: ModuleScope) -> None:
        code = "" if self.is_exhausted else scope.package.tree.text(scope.file)
        if not is_typed(scope.file) and len(code) > _MAX_SCRIPT_CHARS:
            return
        self._remaining_chars -= len(code)
        (read_typescript if is_typed(scope.file) else read_javascript)(
            scope, code[:_MAX_SOURCE_CHARS]
        )
        self._depth += 1
        for reference in scope.references if self._depth < _MAX_DEPTH else ():
            if file := scope.package.tree.find(posixpath.dirname(scope.file), reference):
                self._augment(scope, self.module(scope.package, file).scope)
        self._depth -= 1

    def _augment(self, scope: ModuleScope, referenced: ModuleScope) -> None:
        """Take in a referenced file's `declare module` blocks, merging those about this one."""
        for specifier, block in referenced.modules:
            if not specifier.startswith("."):
                scope.modules.append((specifier, block))
            elif scope.package.find_import(referenced.file, specifier) == scope.file:
                assigned = scope.exports.get(WHOLE_MODULE)
                name = assigned.name if assigned else WHOLE_MODULE
                scope.declare(Declaration("namespace", name, scope, body=block))
                scope.exports[WHOLE_MODULE] = Binding("", name)
