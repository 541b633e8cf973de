"""Find the docstrings that a package gives its compiled objects with NumPy's `add_newdoc`."""

import ast
import inspect
import re

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.rst.code import parse_python
from pulpie_cli.readers.rst.literals import evaluate

_FILE_NAME = re.compile(r"(?:newdocs|docstrings)\w*\.py$")
_MAX_FILE_CHARS = 2_000_000


def read_newdocs(tree: FileTree) -> dict[str, str]:
    """Return each docstring by the object's name in its module, and in that module's package."""
    docstrings: dict[str, str] = {}
    for path in filter(_FILE_NAME.search, tree.paths):
        code = tree.text(path)
        module = parse_python(code) if len(code) <= _MAX_FILE_CHARS else None
        for statement in module.body if module else ():
            match statement:
                case ast.Expr(ast.Call(ast.Name("add_newdoc"), arguments)):
                    _add(evaluate(ast.List([*map(_template, arguments)]), {}), docstrings)
    return docstrings


def _template(node: ast.expr) -> ast.expr:
    """Return the text that an expression such as `"...".replace(a, b)` starts from."""
    while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        node = node.func.value
    return node


def _add(arguments: list[object], docstrings: dict[str, str]) -> None:
    match arguments:
        case [str(module), str(owner), [str(member), str(docstring)]]:
            name = f"{owner}.{member}"
        case [str(module), str(name), str(docstring)]:
            pass
        case _:
            return
    for prefix in (module, module.partition(".")[0]):
        docstrings.setdefault(f"{prefix}.{name}", inspect.cleandoc(docstring))
