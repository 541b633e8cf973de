"""Read the exports of a JavaScript file, in ES or CommonJS form, with their JSDoc comments."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from pulpie_cli.readers.api.npm_symbols import (
    WHOLE_MODULE,
    Binding,
    Declaration,
    DeclarationKind,
    ModuleScope,
)
from pulpie_cli.readers.api.syntax import (
    FUNCTION_VALUES,
    field_text,
    file_doc,
    parse,
    text_of,
    with_docs,
)
from pulpie_cli.readers.api.typescript import describe_value, read_statement

# What a bundler or a check of the environment wraps around a module's statements.
_WRAPPERS = FUNCTION_VALUES | {
    "expression_statement",
    "call_expression",
    "member_expression",
    "parenthesized_expression",
    "binary_expression",
    "unary_expression",
    "arguments",
    "if_statement",
    "else_clause",
    "statement_block",
}
_BLOCKS = ("program", "statement_block")
_VARIABLES = ("lexical_declaration", "variable_declaration")
# What compilers assign to all exports, before the real values.
_PLACEHOLDERS = ("void 0", "undefined")
_KEYWORD = re.compile(r"\b(?:function|const) ")
_MAX_WRAPPER_DEPTH = 16
_EXPORTS = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?")
_MEMBER = re.compile(r"([\w$]+)(?:\.prototype)?\.([\w$]+)")
_REQUIRE = re.compile(r"""require\(\s*["']([^"'\n]+)["']\s*\)(?:\.([\w$.]+))?""")
_DEFINES_PROPERTY = re.compile(r"""[\w$.]+\(\s*([\w$]+)(?:\.prototype)?,\s*["']([\w$]+)["']""")
_MEMBER_OF = re.compile(r"^@member[oO]f\b", re.MULTILINE)
_NAME_TAG = re.compile(r"^@name +([\w$.]+)", re.MULTILINE)
_PARAMETER_TAG = re.compile(r"^@param +(?:\{(\.\.\.)?.*?\} +)?\[?([\w$]+)(?![\w$.])", re.MULTILINE)


def read_javascript(scope: ModuleScope, code: str) -> None:
    """Fill the scope of a file from its source."""
    root = parse(code)
    scope.doc = file_doc(root)
    for statement, doc in _statements(root, 0):
        if statement.type in _VARIABLES:
            for declarator, own_doc in with_docs(statement):
                _read_assignment(scope, declarator, own_doc or doc)
        elif statement.type == "expression_statement" and statement.named_children:
            _read_expression(scope, statement.named_children[0], doc)
        else:
            read_statement(scope, statement, doc)
    if not scope.exports and "@member" in code:
        _read_tagged_members(scope, root)


def _statements(node: Node, depth: int) -> Iterator[tuple[Node, str]]:
    """Yield the statements of a module, including those inside its wrappers."""
    for child, doc in with_docs(node) if depth < _MAX_WRAPPER_DEPTH else ():
        if node.type in _BLOCKS or child.type == "expression_statement":
            yield child, doc
        if child.type in _WRAPPERS:
            yield from _statements(child, depth + 1)


def _read_expression(scope: ModuleScope, expression: Node, doc: str) -> None:
    if expression.type == "assignment_expression":
        _read_assignment(scope, expression, doc)
    elif doc and (match := _DEFINES_PROPERTY.match(text_of(expression))):
        _add_member(scope, match[1], Declaration("variable", match[2], scope, match[2], doc))


def _read_assignment(scope: ModuleScope, node: Node, doc: str) -> None:
    """Read a declarator or an assignment, which may be a chain such as `app = exports = {}`."""
    targets = []
    while (
        node.type in ("variable_declarator", "assignment_expression") and node.named_child_count > 1
    ):
        targets.append(node.named_children[0])
        node = node.named_children[-1]
    binding = _as_binding(node)
    for target in targets:
        name = text_of(target)
        if exported := _EXPORTS.fullmatch(name):
            _export_value(scope, exported[1] or WHOLE_MODULE, binding or node, doc)
        elif member := _MEMBER.fullmatch(name):
            if doc or node.type in FUNCTION_VALUES:
                _add_member(scope, member[1], describe_value(scope, member[2], node, doc))
        elif binding and binding.specifier:
            _import_names(scope, target, binding)
        elif target.type == "identifier" and name not in scope.declarations:
            scope.declare(describe_value(scope, name, node, doc))
            binding = Binding("", name)


def _as_binding(value: Node) -> Binding | None:
    if value.type not in ("identifier", "member_expression", "call_expression"):
        return None
    if required := _REQUIRE.fullmatch(text := text_of(value)):
        return Binding(required[1], required[2] or "")
    return Binding("", text) if value.type != "call_expression" and "exports" not in text else None


def _import_names(scope: ModuleScope, target: Node, module: Binding) -> None:
    if target.type == "identifier":
        scope.imports[text_of(target)] = module
    for part in target.named_children if target.type == "object_pattern" else ():
        key = field_text(part, "key") or text_of(part)
        scope.imports[field_text(part, "value") or key] = Binding(module.specifier, key)


def _export_value(scope: ModuleScope, name: str, value: Binding | Node, doc: str) -> None:
    if isinstance(value, Binding):
        scope.exports[name] = value
    elif name == WHOLE_MODULE and value.type == "object":
        for entry, entry_doc in with_docs(value):
            key = field_text(entry, "key") or field_text(entry, "name")
            if entry.type == "shorthand_property_identifier":
                scope.export(text_of(entry))
            elif key and key != WHOLE_MODULE:
                inner = entry.child_by_field_name("value") or entry
                _export_value(scope, key, _as_binding(inner) or inner, entry_doc)
            elif spread := entry.named_children and _as_binding(entry.named_children[0]):
                scope.star_exports += [spread.specifier] if spread.specifier else []
    elif text_of(value) not in _PLACEHOLDERS:
        own_name = field_text(value, "name") or "_default"
        declaration = describe_value(scope, own_name if name == WHOLE_MODULE else name, value, doc)
        # An export is no variable, and must not hide one of the same name.
        key = f"exports:{name}"
        scope.declarations[key], scope.exports[name] = [declaration], Binding("", key)


def _add_member(scope: ModuleScope, owner: str, member: Declaration) -> None:
    if owner in scope.declarations:
        text = _KEYWORD.sub("", member.text, count=1)
        scope.declarations[owner][-1].members.append(replace(member, text=text))


def _read_tagged_members(scope: ModuleScope, root: Node) -> None:
    """Export what JSDoc calls a member, in a file that builds its exports as it runs."""
    found, stack = [], [root]
    while stack:
        node = stack.pop()
        stack += [child for child in node.named_children if b"@member" in (child.text or b"")]
        found += [(child, doc) for child, doc in with_docs(node) if _MEMBER_OF.search(doc)]
    for statement, doc in sorted(found, key=lambda item: item[0].start_byte):
        tagged = _NAME_TAG.search(doc)
        declarator = statement.named_children[0] if statement.type in _VARIABLES else statement
        name = tagged[1] if tagged else field_text(declarator, "name")
        if name.isidentifier() and name not in scope.exports:
            names = ", ".join("".join(match) for match in _PARAMETER_TAG.findall(doc))
            is_function = names or "@return" in doc
            text = f"function {name}({names})" if is_function else f"const {name}"
            kind: DeclarationKind = "function" if is_function else "variable"
            scope.declarations[name] = [Declaration(kind, name, scope, text, doc)]
            scope.export(name)
