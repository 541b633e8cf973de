"""Read the settings of a Sphinx project from its conf.py, which is parsed and never run."""

import ast
import posixpath
from collections.abc import Iterable, Iterator
from typing import Any

from pulpie_cli.readers.manuals.page import ManualSources
from pulpie_cli.readers.rst.code import parse_python
from pulpie_cli.readers.rst.literals import evaluate
from pulpie_cli.readers.rst.settings import ObjectType, SphinxSettings
from pulpie_cli.readers.rst.translator import MAX_NAME_CHARS

# The directive that each of Sphinx's classes implements.
_DIRECTIVE_CLASSES = {
    "Cmdoption": "option",
    "CodeBlock": "code-block",
    "Include": "include",
    "LiteralInclude": "literalinclude",
    "PyAttribute": "py:attribute",
    "PyClasslike": "py:class",
    "PyFunction": "py:function",
    "PyMethod": "py:method",
    "PyVariable": "py:data",
}
_REGISTRATIONS = (b"add_crossref_type", b"add_object_type", b"add_directive")
_MAX_MODULE_BYTES = 500_000


def read_settings(sources: ManualSources) -> SphinxSettings:
    """Return the literal settings of the manual, and the kinds of object that it adds."""
    tree, conf = sources.tree, sources.tree.find(sources.root, "conf.py")
    values: dict[str, Any] = {}
    for statement in _unconditional(_parse(sources, conf).body if conf else []):
        _assign(statement, values)
    values.setdefault("root_doc", values.get("master_doc", "index"))
    values.setdefault("highlight_language", "default" if conf else "")
    values.setdefault("project", sources.package)
    for name in ("version", "release"):
        values.setdefault(name, sources.version)
    # A project keeps its own extensions among its docs, or beside them.
    folder = sources.root.partition("/")[0]
    modules = [
        _parse(sources, path)
        for path in tree.under(folder)
        if conf and path.endswith(".py") and any(map(tree.read(path).__contains__, _REGISTRATIONS))
    ]
    return SphinxSettings(
        values=values,
        object_types=dict(pair for module in modules for pair in _object_types(module)),
        directive_aliases=dict(pair for module in modules for pair in _directive_aliases(module)),
        is_templated=bool(conf and b"source-read" in tree.read(conf)),
        link_roles=_link_roles(SphinxSettings(values=values)),
    )


def _parse(sources: ManualSources, path: str) -> ast.Module:
    is_small = len(sources.tree.read(path)) <= _MAX_MODULE_BYTES
    return (parse_python(sources.tree.text(path)) if is_small else None) or ast.Module([], [])


def _unconditional(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in statements:
        if isinstance(statement, ast.Try | ast.With):
            yield from _unconditional(statement.body)
        else:
            yield statement


def _assign(statement: ast.stmt, values: dict[str, Any]) -> None:
    """Apply a statement that sets or extends a variable, if its value is known."""
    targets: list[ast.expr]
    match statement:
        case ast.Assign(targets, value):
            pass
        case ast.AnnAssign(target, _, ast.expr() as value):
            targets = [target]
        case ast.AugAssign(ast.Name() as target, ast.Add(), more):
            targets, value = [target], ast.BinOp(target, ast.Add(), more)
        case ast.Expr(ast.Call(ast.Attribute(target, "append" | "extend" as method), [more])):
            more = ast.List([more]) if method == "append" else more
            targets, value = [target], ast.BinOp(target, ast.Add(), more)
        case _:
            return
    try:
        result = evaluate(value, values)
    except LookupError:
        return
    values.update({target.id: result for target in targets if isinstance(target, ast.Name)})


def _calls(module: ast.Module, *methods: str) -> Iterator[tuple[str, ast.Call]]:
    for node in ast.walk(module):
        if isinstance(node, ast.Call) and (name := _last_name(node.func)) in methods:
            yield name, node


def _last_name(node: ast.expr) -> str:
    return getattr(node, "attr", "") or getattr(node, "id", "")


def _text_argument(call: ast.Call, position: int, keyword: str) -> str:
    named = (each.value for each in call.keywords if each.arg == keyword)
    node = next(named, call.args[position] if position < len(call.args) else None)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _object_types(module: ast.Module) -> Iterator[tuple[str, ObjectType]]:
    for method, call in _calls(module, "add_crossref_type", "add_object_type"):
        if directive := _text_argument(call, 0, "directivename"):
            role = _text_argument(call, 1, "rolename") or directive
            yield directive, ObjectType(role, is_shown=method == "add_object_type")


def _directive_aliases(module: ast.Module) -> Iterator[tuple[str, str]]:
    classes = {node.name: node for node in module.body if isinstance(node, ast.ClassDef)}
    for _, call in _calls(module, "add_directive"):
        if (name := _text_argument(call, 0, "name")) and len(call.args) > 1:
            own = classes.get(_last_name(call.args[1]))
            for base in own.bases if own else [call.args[1]]:
                if standard := _DIRECTIVE_CLASSES.get(_last_name(base)):
                    yield name, standard


def _link_roles(settings: SphinxSettings) -> dict[str, tuple[str, str]]:
    """Return the roles of `extlinks`, and those of the extension sphinx-issues."""
    roles = {}
    if repository := settings.text("issues_github_path"):
        url = posixpath.join("https://github.com", repository)
        roles = {
            "issue": (f"{url}/issues/%s", "#%s"),
            "pr": (f"{url}/pull/%s", "#%s"),
            "commit": (f"{url}/commit/%s", "@%s"),
            "user": ("https://github.com/%s", "@%s"),
        }
    for name, value in settings.mapping("extlinks").items():
        match value:
            case [str(url), str(caption)]:
                roles[name.lower()] = (url, caption if "%s" in caption else f"{caption}%s")
            case [str(url), None]:
                roles[name.lower()] = (url, "")
    return {name: role for name, role in roles.items() if len("".join(role)) <= MAX_NAME_CHARS}
