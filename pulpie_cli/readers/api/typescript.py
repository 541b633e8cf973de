"""Read the declarations, imports and exports of a TypeScript file or an ES module."""

import re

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
    text_before,
    text_of,
    with_docs,
)

_MAX_NAMESPACE_DEPTH = 10
_MAX_VALUE_CHARS = 80
_KINDS: dict[str, DeclarationKind] = {
    "function_signature": "function",
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "class": "class",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "enum_declaration": "type",
}
_METHODS = frozenset({"method_signature", "abstract_method_signature", "method_definition"})
_MEMBERS = _METHODS | {
    "public_field_definition",
    "property_signature",
    "call_signature",
    "construct_signature",
    "index_signature",
}
_PRIVATE = re.compile(r"(?:(?:static|readonly|declare|async|get|set) )*(?:private |#)")
_REFERENCE = re.compile(r"""^///\s*<reference\s+path=["']([^"'\n]+)""", re.MULTILINE)
# Valid syntax that the grammar lacks. Comments are matched so that they are left alone.
_UNSUPPORTED = re.compile(
    r"""
      (?P<comment> /\*(?s:.*?)(?:\*/|\Z) | //.* )
    | (?<!typeof\ )\bimport\(["'](?P<specifier>[^"'\n]+)["']\)\.(?P<imported>[\w$]+)
    | (?P<before_variance> [<,]\s* ) (?:in\ out|in|out)\ (?=[A-Z])
    | (?P<before_star> \bexport\ ) type\ (?=\*)
    | (?P<unnamed> \bexport\ default\ function )\ ?(?=[(<])
    | ^(?P<margin> \ + ) using(?=[(<])
    | "[^"\n]*" | '[^'\n]*'
    """,
    re.VERBOSE | re.MULTILINE,
)


def read_typescript(scope: ModuleScope, code: str) -> None:
    """Fill the scope of a file from its source."""
    scope.references = _REFERENCE.findall(code)
    root = parse(_UNSUPPORTED.sub(lambda match: _rewrite(scope, match), code))
    scope.doc = file_doc(root)
    _read_block(scope, root, is_ambient=".d." in scope.file, depth=0)


def _rewrite(scope: ModuleScope, match: re.Match[str]) -> str:
    if name := match["imported"]:
        if name != "default":
            scope.imports.setdefault(name, Binding(match["specifier"], name))
        return name
    if match["unnamed"]:
        return f"{match['unnamed']} _default"
    if match["margin"]:
        return f'{match["margin"]}"using"'
    return match["before_variance"] or match["before_star"] or match[0]


def _read_block(scope: ModuleScope, block: Node, *, is_ambient: bool, depth: int) -> None:
    exports_all = is_ambient
    for statement, doc in with_docs(block):
        read_statement(scope, statement, doc, depth)
        if statement.type == "export_statement" and not statement.child_by_field_name(
            "declaration"
        ):
            exports_all = exports_all and text_of(statement).startswith("export as ")
    # TypeScript's rule for ambient code. At the top of a module, authors do not mean it.
    if exports_all and (depth or not scope.exports):
        for name in scope.declarations:
            scope.export(name)


def read_statement(scope: ModuleScope, statement: Node, doc: str, depth: int = 0) -> None:
    """Add what an import, an export or a declaration binds to `scope`."""
    if statement.type == "import_statement":
        _read_import(scope, statement)
    elif statement.type == "export_statement":
        _read_export(scope, statement, doc, depth)
    else:
        _declare(scope, statement, doc, depth)


def _read_import(scope: ModuleScope, statement: Node) -> None:
    for clause in statement.named_children:
        source = field_text(statement, "source") or field_text(clause, "source")
        for part in clause.named_children if clause.type.startswith("import_") else ():
            if part.type == "identifier":
                name = "default" if clause.type == "import_clause" else ""
                scope.imports[text_of(part)] = Binding(source, name)
            elif part.type == "namespace_import":
                scope.imports[text_of(part.named_children[-1])] = Binding(source, "")
            elif part.type == "named_imports":
                scope.imports.update(_read_specifiers(part, source))


def _read_specifiers(clause: Node, source: str) -> dict[str, Binding]:
    names = (
        (field_text(each, "name"), field_text(each, "alias")) for each in clause.named_children
    )
    return {alias or name: Binding(source, name) for name, alias in names if name}


def _read_export(scope: ModuleScope, statement: Node, doc: str, depth: int) -> None:
    source = field_text(statement, "source")
    parts = {child.type: child for child in statement.children}
    if declaration := statement.child_by_field_name("declaration"):
        for name in _declare(scope, declaration, doc, depth):
            scope.exports["default" if "default" in parts else name] = Binding("", name)
    elif clause := parts.get("export_clause"):
        scope.exports.update(_read_specifiers(clause, source))
    elif namespace := parts.get("namespace_export"):
        scope.exports[text_of(namespace.children[-1]).strip("\"'")] = Binding(source, "")
    elif source:
        scope.star_exports.append(source)
    elif ("default" in parts or "=" in parts) and statement.named_children:
        exported = "default" if "default" in parts else WHOLE_MODULE
        value = statement.child_by_field_name("value") or statement.named_children[0]
        if value.type in ("identifier", "member_expression"):
            scope.exports[exported] = Binding("", text_of(value))
        else:
            scope.declare(describe_value(scope, "_default", value, doc))
            scope.exports[exported] = Binding("", "_default")


def _declare(scope: ModuleScope, node: Node, doc: str, depth: int) -> list[str]:
    """Add the declarations of a statement to `scope`, and return their names."""
    if node.type in ("ambient_declaration", "expression_statement") and node.named_children:
        node = node.named_children[0]
    if node.type in ("internal_module", "module"):
        return _declare_namespace(scope, node, doc, depth) if depth < _MAX_NAMESPACE_DEPTH else []
    if node.type == "import_alias":
        name = text_of(node.named_children[0])
        scope.imports[name] = Binding("", text_of(node.named_children[-1]))
        return [name]
    declarations = []
    if node.type in ("lexical_declaration", "variable_declaration"):
        keyword = text_of(node.children[0])
        declarations = [
            _describe_variable(scope, keyword, declarator, own_doc or doc)
            for declarator, own_doc in with_docs(node)
            if declarator.named_children and declarator.named_children[0].type == "identifier"
        ]
    elif node.type in _KINDS and (name := field_text(node, "name")):
        declarations = [_describe(scope, name, node, doc)]
    for declaration in declarations:
        scope.declare(declaration)
    return [declaration.name for declaration in declarations]


def _declare_namespace(scope: ModuleScope, node: Node, doc: str, depth: int) -> list[str]:
    name, block = text_of(node.child_by_field_name("name")), node.child_by_field_name("body")
    if block is None:
        return []
    if name.startswith(("'", '"')):
        scope.modules.append((name[1:-1], body := scope.nested()))
        body.doc = doc
        _read_block(body, block, is_ambient=True, depth=depth + 1)
        return []
    parts, body = name.split(".")[:_MAX_NAMESPACE_DEPTH], scope
    for part in parts:
        outer, body = body, body.nested()
        outer.declare(Declaration("namespace", part, outer, doc=doc, body=body))
        if outer is not scope:
            outer.export(part)
    _read_block(body, block, is_ambient=".d." in scope.file, depth=depth + len(parts))
    return parts[:1]


def _describe(scope: ModuleScope, name: str, node: Node, doc: str) -> Declaration:
    kind = _KINDS[node.type]
    body = node.child_by_field_name("body") if kind != "type" else None
    if kind == "type":
        body = _documented_object(node.child_by_field_name("value"))
    members = _read_members(scope, body) if body and kind != "function" else []
    return Declaration(kind, name, scope, text_before(node, body).rstrip(";"), doc, members)


def _describe_variable(scope: ModuleScope, keyword: str, declarator: Node, doc: str) -> Declaration:
    name, value = field_text(declarator, "name"), declarator.child_by_field_name("value")
    annotation = declarator.child_by_field_name("type")
    if value and not annotation:
        return describe_value(scope, name, value, doc)
    body = _documented_object(annotation.named_children[-1]) if annotation else None
    text = f"{keyword} {text_before(declarator, body or value).rstrip('= ')}"
    members = _read_members(scope, body) if body else []
    return Declaration("variable", name, scope, text, doc, members)


def describe_value(scope: ModuleScope, name: str, value: Node, doc: str) -> Declaration:
    """Return the declaration that giving `value` a name amounts to."""
    if value.type == "class":
        return _describe(scope, name, value, doc)
    if value.type in FUNCTION_VALUES or value.type == "method_definition":
        parameters = value.child_by_field_name("parameters")
        signature = (
            text_of(value.child_by_field_name("type_parameters"))
            + (
                text_before(parameters, None)
                if parameters
                else f"({field_text(value, 'parameter')})"
            )
            + text_of(value.child_by_field_name("return_type"))
        )
        prefix = "async " if value.children[0].type == "async" else ""
        return Declaration("function", name, scope, f"{prefix}function {name}{signature}", doc)
    is_short = value.end_byte - value.start_byte <= _MAX_VALUE_CHARS
    text = f"const {name} = {text_before(value, None)}" if is_short else f"const {name}"
    return Declaration("variable", name, scope, text, doc)


def _documented_object(type_node: Node | None) -> Node | None:
    """Return an object type if its members have comments, and so deserve sections."""
    is_object = type_node is not None and type_node.type == "object_type"
    return (
        type_node if type_node and is_object and any(d for _, d in with_docs(type_node)) else None
    )


def _read_members(scope: ModuleScope, body: Node) -> list[Declaration]:
    members = []
    for node, doc in with_docs(body):
        end = node.child_by_field_name("body") or node.child_by_field_name("value")
        text = text_before(node, end).rstrip("=;, ")
        if node.type in _MEMBERS and not _PRIVATE.match(text):
            name = "" if node.type == "index_signature" else field_text(node, "name")
            kind: DeclarationKind = "function" if node.type in _METHODS else "variable"
            members.append(Declaration(kind, name, scope, text, doc))
    return members
