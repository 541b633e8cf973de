"""What a TypeScript or JavaScript file declares, imports and exports."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pulpie_cli.readers.api.npm_layout import NpmLayout

DeclarationKind = Literal["function", "class", "interface", "type", "variable", "namespace"]

WHOLE_MODULE = "="
"""The name under which a scope exports the value of `export =` or `module.exports =`."""


class Binding(NamedTuple):
    """A dotted name in the module that `specifier` names, or in this scope if that is empty."""

    specifier: str
    name: str
    """Empty for the module itself."""


@dataclass(slots=True, eq=False)
class Declaration:
    """One declaration, or one overload, of a name. A member of a class or interface is one too."""

    kind: DeclarationKind
    name: str
    scope: "ModuleScope"
    """Where the names in it are looked up."""
    text: str = ""
    """Its source without implementation, and without the body that `members` holds."""
    doc: str = ""
    """Its JSDoc comment, without the delimiters."""
    members: list["Declaration"] = field(default_factory=list)
    body: "ModuleScope | None" = None
    """Of a namespace."""


@dataclass(slots=True, eq=False)
class ModuleScope:
    """A file or a namespace."""

    package: NpmLayout
    file: str
    parent: "ModuleScope | None" = None
    doc: str = ""
    declarations: dict[str, list[Declaration]] = field(default_factory=dict)
    imports: dict[str, Binding] = field(default_factory=dict)
    exports: dict[str, Binding] = field(default_factory=dict)
    star_exports: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    """The files that its `/// <reference path>` lines name."""
    modules: list[tuple[str, "ModuleScope"]] = field(default_factory=list)
    """Its `declare module "specifier"` blocks."""

    def declare(self, declaration: Declaration) -> None:
        self.declarations.setdefault(declaration.name, []).append(declaration)

    def export(self, name: str) -> None:
        self.exports[name] = Binding("", name)

    def nested(self) -> "ModuleScope":
        return ModuleScope(self.package, self.file, self)
