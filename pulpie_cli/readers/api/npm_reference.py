"""Choose the entry points of an npm package, and the one page for each of its declarations."""

import re
from functools import partial

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.api.jsdoc import is_hidden, jsdoc_to_markdown
from pulpie_cli.readers.api.npm import NpmApi
from pulpie_cli.readers.api.npm_layout import NpmLayout, is_typed, types_package
from pulpie_cli.readers.api.npm_markdown import is_public, render_declarations
from pulpie_cli.readers.api.npm_symbols import Binding, Declaration
from pulpie_cli.readers.api.pages import ReferenceModule, ReferencePlan, ReferenceSection
from pulpie_cli.readers.manuals.page import PackageLoader
from pulpie_cli.text.fences import code_span

_MAX_NAMESPACE_DEPTH = 4
# How far to follow types that are used but not exported: a function's options, and theirs.
_MAX_TYPE_DEPTH = 2
_TYPE_NAME = re.compile(r"(?<![\w$.'\"`])(?:[\w$]+\.)*_?\$?[A-Z][\w$]+")
_BASE_TYPE = re.compile(r"\bextends\s+([\w$.]+)")
_NAMED_TYPE = re.compile(r"(?:const|let|var) [\w$]+: ([\w$.]+)")
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def plan_npm_reference(
    tree: FileTree, package: str, load_package: PackageLoader | None
) -> ReferencePlan:
    """Plan a reference that has each declaration once, under the first name that exports it."""
    layout = NpmLayout(tree, package)
    major = layout.version.partition(".")[0]
    if (
        load_package
        and not layout.has_types()
        and (types := load_package(types_package(layout.name), major))
    ):
        layout = NpmLayout(types, layout.name)
    return _SectionPlanner(NpmApi(layout, load_package)).plan(layout)


def _rank(name: str, declarations: list[Declaration]) -> int:
    """Order exports: the default, declared names, aliases, and namespaces, which may repeat all."""
    if not any(each.text for each in declarations):
        return 3
    if name == "default":
        return 0 if declarations[0].kind == "variable" else 2
    return 1 if name == declarations[0].name else 2


class _SectionPlanner:
    """Gives each declaration its section, and remembers where that is."""

    def __init__(self, api: NpmApi) -> None:
        self._api = api
        self._homes: dict[Declaration, str] = {}
        self._placed: list[tuple[ReferenceModule, Declaration]] = []
        self._sections: set[str] = set()
        self._pages: dict[str, str] = {}
        """The module on whose page each section or module is."""

    def plan(self, layout: NpmLayout) -> ReferencePlan:
        plan = ReferencePlan()
        for name, parts in self._modules(layout, plan).items():
            doc = next((part.doc for part in parts if part.doc), "")
            page = ReferenceModule(name, parts[0].scope.file, jsdoc_to_markdown(doc))
            self._homes.setdefault(parts[0], name)
            self._pages[name] = name
            self._add(page, name, [each for part in parts for each in self._api.value_of(part)], 0)
            plan.modules.append(page)
        for _ in range(_MAX_TYPE_DEPTH):
            self._add_unexported_types()
        if plan.modules and (missing := list(self._api.missing_packages)):
            names = ", ".join(map(code_span, missing))
            note = f"What it takes from {names} is not in this reference."
            first = plan.modules[0]
            first.introduction = f"{first.introduction}\n\n{note}".strip()
        return plan

    def _modules(self, layout: NpmLayout, plan: ReferencePlan) -> dict[str, list[Declaration]]:
        """Return the files and the `declare module` blocks that make up each importable name."""
        modules: dict[str, list[Declaration]] = {}
        has_types = layout.has_types()
        for subpath, file in layout.entry_points().items():
            if has_types and not is_typed(file):  # Such as a bundle for browsers.
                continue
            if self._api.is_exhausted:
                plan.omitted += 1
                continue
            module = self._api.module(layout, file)
            modules.setdefault(layout.name + subpath[1:], []).append(module)
            scope = module.scope
            # In a file with imports, such blocks add to the modules of other packages.
            for name, body in [] if scope.imports or scope.star_exports else scope.modules:
                if "*" not in name and not name.startswith("."):
                    block = Declaration("namespace", name, scope, doc=body.doc, body=body)
                    modules.setdefault(name, []).append(block)
        return modules

    def _add(self, page: ReferenceModule, name: str, owners: list[Declaration], depth: int) -> None:
        """Add the section of a name, and then those of the names inside it."""
        shown = [each for each in owners if each.text or (each.doc and depth)]
        shown = [each for each in shown if not is_hidden(each.doc)]
        if not depth:
            shown += [each for value in shown for each in self._interface_of(value)]
        if shown and all(each in self._homes for each in shown):
            page.aliases[name] = self._homes[shown[0]]
        elif shown:
            self._place(page, name, shown)
        exports = self._api.exports(owners) if depth < _MAX_NAMESPACE_DEPTH else {}
        for member in sorted(exports, key=lambda each: _rank(each, exports[each])):
            declarations = [each for each in exports[member] if not is_hidden(each.doc)]
            is_default = member == "default" and name not in self._sections
            member_name = name if is_default else f"{name}.{member}"
            if not declarations or (member.startswith("_") and not declarations[0].doc):
                continue
            if all(each in self._homes for each in declarations):
                # A namespace that repeats a module is one link, and not one for each member.
                home = self._homes[declarations[0]]
                page.aliases.setdefault(
                    *((name, self._pages[home]) if depth else (member_name, home))
                )
                continue
            namespaces = [each for each in declarations if each.body and not each.doc]
            self._homes.update({each: page.name for each in namespaces if each not in self._homes})
            self._add(page, member_name, declarations, depth + 1)

    def _interface_of(self, value: Declaration) -> list[Declaration]:
        """Return the interface of a module's own value, whose members are that module's API."""
        annotation = _NAMED_TYPE.fullmatch(value.text)
        found = self._api.resolve(value.scope, Binding("", annotation[1])) if annotation else []
        return [each for each in found if each.kind == "interface"]

    def _place(
        self, page: ReferenceModule, name: str, declarations: list[Declaration], note: str = ""
    ) -> None:
        self._sections.add(name)
        self._pages.setdefault(name, page.name)
        self._homes.update(dict.fromkeys(declarations, name))
        self._placed += [(page, each) for each in declarations]
        render = partial(render_declarations, name, declarations, note=note)
        page.sections.append(ReferenceSection(name, render))

    def _add_unexported_types(self) -> None:
        """Add the types that the latest sections mention, and that no entry point exports."""
        placed, self._placed = self._placed, []
        for page, user in placed:
            code = " ".join([user.text, *(each.text for each in user.members if is_public(each))])
            # Only a base class is worth fetching another package for.
            bases = _BASE_TYPE.findall(user.text) if user.kind in ("class", "interface") else []
            for type_name in dict.fromkeys(_TYPE_NAME.findall(_COMMENT.sub("", code))):
                binding = Binding("", type_name)
                found = self._api.resolve(user.scope, binding, may_load=type_name in bases[-1:])
                found = [each for each in found if each.text and is_typed(each.scope.file)]
                names = (f"{page.name}.{each}" for each in (type_name.split(".")[-1], type_name))
                name = next((each for each in names if each not in self._sections), "")
                if found and name and not any(each in self._homes for each in found):
                    self._place(page, name, found, "Not exported.")
