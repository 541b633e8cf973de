"""Parse TypeScript and JavaScript with tree-sitter, and read text and comments off the nodes."""

import re
import textwrap
from functools import cache

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

FUNCTION_VALUES = frozenset({"function_expression", "arrow_function", "generator_function"})

_COMMENT_MARGIN = re.compile(r"^[ \t]*\*(?: |$)|^[ \t]*\*(?!\*)", re.MULTILINE)
_FILE_COMMENT = re.compile(r"@(?:module|packageDocumentation|file(?:overview)?)\b")
_LICENCE = re.compile(r"@license|@preserve|(?i:copyright (?:\(c\)|©|\d))")


@cache
def _language() -> Language:
    return Language(tree_sitter_typescript.language_typescript())


def parse(code: str) -> Node:
    return Parser(_language()).parse(code.encode(errors="replace")).root_node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, name: str) -> str:
    """Return the text of a field, without quotes if it is a string."""
    return text_of(node.child_by_field_name(name)).strip("\"'")


def text_before(node: Node, end: Node | None) -> str:
    """Return the source of `node` up to its descendant `end`, without the indentation."""
    length = (end.start_byte if end else node.end_byte) - node.start_byte
    first, _, rest = (node.text or b"")[:length].decode(errors="replace").strip().partition("\n")
    if not rest:
        return first
    is_closed = rest.rpartition("\n")[2].lstrip().startswith(tuple("})]>"))
    return f"{first}\n{textwrap.indent(textwrap.dedent(rest), '' if is_closed else '    ')}"


def with_docs(block: Node) -> list[tuple[Node, str]]:
    """Return the statements or members of a block, each with the JSDoc comment before it."""
    found, doc = [], ""
    for child in block.named_children:
        if child.type == "comment":
            comment = comment_text(child)
            is_about_file = _FILE_COMMENT.search(comment) or _LICENCE.search(comment)
            doc = "" if is_about_file else comment or doc
        elif child.type != "decorator":
            found.append((child, doc))
            doc = ""
    return found


def file_doc(root: Node) -> str:
    """Return the comment that documents a file as a whole."""
    for child in root.named_children:
        if child.type != "comment":
            break
        if _FILE_COMMENT.search(comment := comment_text(child)):
            return comment
    return ""


def comment_text(comment: Node) -> str:
    """Return what a `/** */` comment says, or "" for a comment of another kind."""
    text = text_of(comment)
    if not text.startswith("/**") or text.startswith("/***"):
        return ""
    first, _, rest = text[3:-2].rstrip("*").partition("\n")
    return f"{first.strip()}\n{textwrap.dedent(_COMMENT_MARGIN.sub('', rest))}".strip()
