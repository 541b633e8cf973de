"""Choose the public modules of a Python package, and the one page for each of its objects."""

import re
from collections.abc import Iterator
from functools import partial

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.api.docstrings import docstring_to_markdown
from pulpie_cli.readers.api.pages import ReferenceModule, ReferencePlan, ReferenceSection
from pulpie_cli.readers.api.python import ApiObject, PythonApi
from pulpie_cli.readers.api.python_markdown import render_object
from pulpie_cli.readers.api.python_symbols import Symbol

# About five seconds of parsing. All of pandas, Django or openai fits, and not all of transformers.
_MAX_SOURCE_CHARS = 16_000_000
_NOT_API = re.compile(
    r"_?(?:tests?|test_\w+|\w+_test|conftest|setup|vendor(?:ed)?|externals?|__main__)"
)
_MAX_UNREADABLE_WARNINGS = 5


def plan_python_reference(tree: FileTree, package: str) -> ReferencePlan:
    """Plan a reference that has each object once, under its shortest public name."""
    api = PythonApi(tree, package)
    names = _by_depth(api)
    api.load(names, _MAX_SOURCE_CHARS)
    plan, homes = ReferencePlan(), dict[Symbol, str]()
    public = [name for name in names if "._" not in f".{name}"]
    for name in public or names[:1]:
        if module := api.find_module(name):
            plan.modules.append(_plan_module(api, module, homes))
        else:
            plan.omitted += 1
    for file, reason in sorted(api.unreadable.items())[:_MAX_UNREADABLE_WARNINGS]:
        plan.warnings.append(f"The API reference leaves out {file}, since {reason}.")
    return plan


def _by_depth(api: PythonApi) -> list[str]:
    """Return the modules that are no tests or bundled libraries, the shallowest first."""
    names = api.layout.top_level_names()
    for name in names:  # The list grows as it is read.
        children = api.layout.submodules(name)
        names += [each for each in children if not _NOT_API.fullmatch(each.rpartition(".")[2])]
    return names


def _plan_module(api: PythonApi, module: ApiObject, homes: dict[Symbol, str]) -> ReferenceModule:
    planned = ReferenceModule(module.name, module.file, docstring_to_markdown(module.docstring))
    for member in _documented_members(api, module):
        if member.symbol in homes:
            planned.aliases[member.name] = homes[member.symbol]
        else:
            homes[member.symbol] = member.name
            render = partial(render_object, api, member)
            planned.sections.append(ReferenceSection(member.name, render))
    return planned


def _documented_members(api: PythonApi, module: ApiObject) -> Iterator[ApiObject]:
    has_exports = api.exports(module) is not None
    members = api.public_members(module)
    # The name that an object was defined with comes before its other names.
    for member in sorted(members, key=lambda each: not each.defined_as.endswith(each.short_name)):
        if member.kind == "module":
            is_private = "._" in f".{member.defined_as}"
            yield from [member] if is_private else []
        elif member.kind != "data" or member.docstring or _is_notable(member, has_exports):
            yield member


def _is_notable(variable: ApiObject, is_exported: bool) -> bool:
    """Tell whether a variable with no docstring is part of the API, and no logger or the like."""
    name = variable.short_name
    if name.startswith("_") or variable.symbol.factory.endswith(("TypeVar", "ParamSpec")):
        return False
    is_constant_or_type = name[0].isupper() and name != "TYPE_CHECKING"
    return is_exported or variable.is_imported or is_constant_or_type
