"""The language of a code block, from any of the conventions that highlighters have."""

import re

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import ancestors, attribute, find_tag, next_sibling, tag_ids
from pulpie_cli.text.html_tags import name_set

KNOWN = name_set(
    """apache asm awk bash bat c c# c++ clojure cmake cmd console cpp crystal cs csharp css csv curl
    dart diff docker dockerfile elisp elixir elm erlang fish fortran fsharp go golang gradle graphql
    groovy haskell hcl html http ini ipython3 java javascript js json json5 jsonc jsx julia
    kotlin latex less lisp lua makefile markdown matlab mdx mermaid nginx nim nix objc objectivec
    ocaml perl php powershell properties protobuf ps1 py pycon python python3 r rb ruby rust sass
    scala scheme scss sh shell solidity sql svelte swift terraform tex toml ts tsx typescript vb
    vbnet vim vue xml yaml yml zig zsh"""
)
"""Names that mean a language even with no prefix to say so."""

_NO_LANGUAGE = name_set(
    "text txt plain plaintext none null undefined nohighlight unknown auto default fallback"
)
# What a toolbar may call a language, beside the names that its code may have.
_SYNONYMS = tuple(
    map(
        name_set,
        (
            "bash console sh shell shellscript zsh",
            "c# cs csharp",
            "c++ cpp",
            "go golang",
            "javascript js",
            "markdown md",
            "powershell ps1",
            "py python python3",
            "rb ruby",
            "rs rust",
            "ts typescript",
            "yaml yml",
        ),
    )
)
_ATTRIBUTES = (
    "data-language",
    "data-lang",
    "data-code-language",
    "data-codeblock-language",
    "data-enlighter-language",
    "data-tagsearch-lang",
    "data-ext",
    "data-syntax",
    "language",
    "syntax",
)
_NAME = r"[A-Za-z][\w+#.-]*"
_PREFIXED = re.compile(
    rf"(?:^|\s)(?:language-|brush:\s*|lang:|(?:mw-)?highlight-(?:source|text|lang)-|sourceCode\s+(?!sourceCode)"
    rf"|src\s+src-)({_NAME})"
)
# Also used for human languages and for colours, so not trusted away from the code.
_LOOSELY_PREFIXED = re.compile(
    rf"(?:^|\s)(?:lang|highlight|source|code|hl|hljs|sh|prism)[-_]({_NAME})"
)
_IS_NAME = re.compile(_NAME)
_NOT_HUMAN = re.compile(r"[a-z]{4,}")  # A human language's code has two or three letters.
_CODE = tag_ids("code")
_CELL = tag_ids("td")
_BEYOND_BLOCK = tag_ids("body main article")
_WRAPPERS_TRIED = 4
_CELL_WRAPPERS = 4  # A table that sets line numbers beside the code adds these.


def language_of(block: LexborNode, known: dict[int, str]) -> str:
    """The name that the page gives, in lower case; empty for plain text and when it gives none.

    `known` remembers what each element declares, since many blocks may share a wrapper.
    """
    inner = find_tag(block, _CODE)
    if inner is not None and (beside := next_sibling(inner)) is not None and beside.tag_id in _CODE:
        inner = beside  # The first holds the line numbers, or is one line like the rest.
    wrappers = list(ancestors(block, _WRAPPERS_TRIED + _CELL_WRAPPERS))
    if _CELL.isdisjoint([wrapper.tag_id for wrapper in wrappers]):
        wrappers = wrappers[:_WRAPPERS_TRIED]
    for node in (*filter(None, [inner]), block, *wrappers):
        if node.tag_id in _BEYOND_BLOCK:
            break
        if (name := known.get(key := node.mem_id)) is None:
            name = known[key] = _declared(node).lower()
        if name:
            return "" if name in _NO_LANGUAGE else name
    return ""


def synonyms(language: str) -> frozenset[str]:
    return next((group for group in _SYNONYMS if language in group), frozenset({language}))


def _declared(node: LexborNode) -> str:
    attributes = node.attributes
    if not attributes:
        return ""
    for name in _ATTRIBUTES:
        if name in attributes and _IS_NAME.fullmatch(value := attributes[name] or ""):
            return value
    given = attributes.get("class") or ""
    if match := _PREFIXED.search(f"{given} {attributes.get('data-syntaxhighlighter-params')}"):
        return match[1]
    is_code = node.tag in ("pre", "code")
    if is_code and _NOT_HUMAN.fullmatch(value := attributes.get("lang") or ""):
        return value
    for name in _LOOSELY_PREFIXED.findall(given):
        is_sphinx = f"highlight-{name}" in given and "notranslate" in given
        if name.lower() in KNOWN or is_sphinx or (is_code and f"lang-{name}" in given):
            return str(name)
    if is_code or "highlight" in given or "code" in given:
        bare = (*given.split(), attribute(node, "lang"))
        return next((name for name in bare if name.lower() in KNOWN), "")
    return ""
