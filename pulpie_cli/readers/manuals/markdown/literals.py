"""Read the values that JavaScript spells out, such as a component's props. Nothing is evaluated."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# The largest props seen, a table of a function's parameters, have 70,000 characters.
_MAX_CODE_CHARS = 200_000
_MAX_DEPTH = 30
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "\n": ""}
_WRAPPERS = ("program", "expression_statement", "parenthesized_expression", "as_expression")
_FRAGMENT_TAG = re.compile(r"""</?>|\{["'] ["']\}""")


def parse_literal(code: str) -> object:
    """Return an expression as a string, a boolean, a list or a dict.

    What is computed is None. A number or a JSX element is returned as its source.
    """
    if len(code) > _MAX_CODE_CHARS:
        return None
    return _value(_parser().parse(f"({code}\n)".encode(errors="replace")).root_node, 0)


@cache
def _parser() -> "Parser":
    import tree_sitter_typescript
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_typescript.language_tsx()))


def _value(node: "Node | None", depth: int) -> object:
    if node is None or depth > _MAX_DEPTH:
        return None
    children = [child for child in node.named_children if child.type != "comment"]
    match node.type:
        case kind if kind in _WRAPPERS:
            return _value(children[0], depth + 1) if children else None
        case "string" | "template_string":
            return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), _source(node)[1:-1])
        case "number" | "property_identifier":
            return _source(node)
        case "true" | "false":
            return node.type == "true"
        case "jsx_element":
            return " ".join(_FRAGMENT_TAG.sub(" ", _source(node)).split())
        case "binary_expression":
            parts = [_value(child, depth + 1) for child in children]
            strings = [part for part in parts if isinstance(part, str)]
            return "".join(strings) if strings == parts else None
        case "array":
            return [_value(child, depth + 1) for child in children]
        case "object":
            pairs = (child for child in children if child.type == "pair")
            return {
                str(_value(pair.child_by_field_name("key"), depth + 1)): _value(
                    pair.child_by_field_name("value"), depth + 1
                )
                for pair in pairs
            }
    return None


def _source(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")
