"""Work out the value of a Python expression that is made of literals, without running it."""

import ast
from collections.abc import Mapping
from typing import Any

# A name may be used many times over, so each value is limited, and not just the source.
_MAX_LENGTH = 200_000


def evaluate(node: ast.expr, names: Mapping[str, object]) -> Any:
    """Return the value of an expression. Raise LookupError if only running it would tell.

    An item of a list or a dict that is not known is left out.
    """
    try:
        value = _evaluate(node, names)
    except (TypeError, ValueError, RecursionError) as error:
        raise LookupError from error
    if isinstance(value, str | list) and len(value) > _MAX_LENGTH:
        raise LookupError
    return value


def _evaluate(node: ast.expr, names: Mapping[str, object]) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return names[name]
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [value for item in items for value in _known(item, names)]
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            known = (_known(key, names) + _known(value, names) for key, value in pairs if key)
            return {pair[0]: pair[1] for pair in known if len(pair) == 2}
        case ast.JoinedStr(parts):
            return "".join(evaluate(part, names) for part in parts)
        case ast.FormattedValue(value):
            return _scalar_text(evaluate(value, names))
        case ast.BinOp(left, ast.Add(), right):
            return evaluate(left, names) + evaluate(right, names)
    return _evaluate_condition(node, names)


def _evaluate_condition(node: ast.expr, names: Mapping[str, object]) -> bool:
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return not evaluate(operand, names)
        case ast.BoolOp(operator, operands):
            combine = all if isinstance(operator, ast.And) else any
            return combine(evaluate(operand, names) for operand in operands)
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as operator], [right]):
            sides = (_scalar_text(evaluate(side, names)) for side in (left, right))
            return (len(set(sides)) == 1) == isinstance(operator, ast.Eq)
        case ast.Compare(left, [ast.In() | ast.NotIn() as operator], [right]):
            is_found = _scalar_text(evaluate(left, names)) in evaluate(right, names)
            return is_found == isinstance(operator, ast.In)
    raise LookupError


def _known(node: ast.expr, names: Mapping[str, object]) -> list[Any]:
    try:
        return [evaluate(node, names)]
    except LookupError:
        return []


def _scalar_text(value: object) -> str:
    if isinstance(value, list | dict):
        raise LookupError
    return str(value)
