"""Read the code and the language of a block out of a syntax highlighter's markup."""

import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.diffs import REMOVED, change_sign, format_diff
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    detach,
    find_tag,
    is_leaf,
    next_sibling,
    short_text,
    tag_ids,
)
from pulpie_cli.text.html_tags import name_set

# A tag that does more than colour a token. Most blocks have none, and need no walk.
_STRUCTURAL_TAG = re.compile(
    r"""<(?! / | span> | span\ class="(?!ln|del|ins)(?:\w{1,3}|hljs-(?!ln)\w+)">
        | span\ class="token\ [a-z\ -]+">
        | span\ style="(?:color|--)[^";]*(?:;--[^";]*)*;?"> | (?:pre|code|em|strong|b|i)
          (?:>|\ (?![^<>]*hidden=))
        | (?:span|a)(?:\ (?:id|name|href|title)="[^"]*")+> | span\ class="line"> )""",
    re.VERBOSE,
)
_RELEVANT_ATTRIBUTES = name_set("aria-hidden data-line data-nosnippet hidden")
_LINE_TAGS = name_set("tr li pre")
_BLOCK_TAGS = _LINE_TAGS | name_set("div p")
_CONTROL_TAGS = name_set("-comment button svg script style template input select textarea")
_LINE = re.compile(r"(?:^|[\s_-])line\s|display:\s*(?:block|flex)")
_GUTTER = re.compile(
    r"line[-_]?n[ou]|gutter|(?:^|[\s-])(?:lnt?|gl|num)(?:[\s-]|$)|select-none|select\s*:\s*none",
    re.IGNORECASE,
)
_HOLDS_CODE = re.compile(r"(?:^|\s)(?:line|code-line|[\w-]*code|[\w-]*content)\s")
_DECORATION = re.compile(
    r"(?:^|\s)(?:hidden|boring|sr-only|visually-hidden|copy(?:-?(?:button|btn|code))?|md-annotation)(?:\s|$)"
    r"|code-annotation-(?:anchor|gutter)|popup|popper__popper|tooltip-?(?:text|content)"
    r"|dropdown-menu|display\s*:\s*none",
    re.IGNORECASE,
)
_INLINE = re.compile(r"display:\s*inline")
_NUMBERS = re.compile(r"[\d\s:.|_]*")
_MAX_GUTTER_NODES = 20_000
_MAX_GUTTER_DEPTH = 12
_SOURCE_NEWLINE = re.compile(r"(?:(?<![ \t])[ \t]+)?\n[ \t]*")
_ROLE_CACHE_SIZE = 512
_ADJACENT_CODE = re.compile(r"</code>\s*<code")
_DEAD_LINK = re.compile(r"""href="(?:#|javascript:(?:void[^"]*|;)?)"|role="button\"""")
_DEAD_LINKS = 'a:is([href="#"], [href^="javascript:"]), [role=button]'
_CONTROL_NAME = re.compile(r"toggle|copy|button|btn|show|hide|expand|collaps|\brun", re.IGNORECASE)
_STARTS_CODE = re.compile(r"[\w$#]|>>>|\.\.\. ")
_MAX_LABEL_NODES = 6


class CodeListing(NamedTuple):
    """The text of a code block."""

    code: str
    is_diff: bool = False
    """Whether signs were added to its lines, so that it is no longer in its own language."""


class _CodeRole(NamedTuple):
    """What an element in a code block is, to judge by its tag and attributes."""

    is_break: bool = False
    is_decoration: bool = False
    """A control or a pop-up."""
    may_be_gutter: bool = False
    is_block: bool = False
    is_line: bool = False
    sign: str = ""
    """Whether a diff removes or adds it."""


_PLAIN_TOKEN = _CodeRole()


def read_code(block: LexborNode, *, keeps_newlines: bool = True) -> CodeListing:
    """Return the code as it is shown, without line numbers, controls or pop-ups.

    Without `keeps_newlines`, only elements end lines, as is the case outside a `pre`.
    """
    if keeps_newlines and is_leaf(block):
        return CodeListing(block.text_lexbor())
    markup = block.html or ""
    if "<a " in markup or "role=" in markup:
        _remove_toggles(block, markup)
    plain = block.text_lexbor()
    if "\n" not in plain and "<br" in markup:
        _restore_blank_lines(block)
    # Where nothing else ends a line, a style sheet must be making blocks of the line spans.
    spans_are_lines = "\n" not in plain.strip() and "<br" not in markup
    needs_lines = not keeps_newlines or (spans_are_lines and 'class="line"' in markup)
    if "\n" not in plain.strip() and _ADJACENT_CODE.search(markup):
        needs_lines = _mark_code_lines(block) or needs_lines
    if not needs_lines and not _STRUCTURAL_TAG.search(markup, 1):
        return CodeListing(plain)
    return _walk_code(block, keeps_newlines, spans_are_lines)


def _walk_code(block: LexborNode, keeps_newlines: bool, spans_are_lines: bool) -> CodeListing:
    lines = _CodeLines()
    resume: list[tuple[LexborNode | None, int | None, str]] = []
    node = block.first_child
    while node is not None or resume:
        if node is None:
            node, start, sign = resume.pop()
            lines.end(start)
            if sign != lines.sign:
                lines.change_sign(sign)
        elif node.is_text_node:
            text = node.text_lexbor()
            lines.add(text if keeps_newlines else _SOURCE_NEWLINE.sub("", text))
            node = node.next
        elif (role := _role_of(node)) == _PLAIN_TOKEN and keeps_newlines and is_leaf(node):
            if text := node.text_lexbor():
                lines.add(text)
            node = node.next
        elif role.is_break:
            lines.add("\n", is_break=True)
            node = node.next
        elif role.is_decoration or (role.may_be_gutter and _is_gutter(node, len(resume))):
            node = node.next
        else:
            is_block = role.is_block or (role.is_line and spans_are_lines)
            start = lines.start(counts_if_empty=role.is_line) if is_block else None
            resume.append((node.next, start, lines.sign))
            if role.sign:
                lines.change_sign(role.sign)
            node = node.first_child
    return lines.finish()


def _remove_toggles(block: LexborNode, markup: str) -> None:
    """Remove the links that only run a script, such as one that shows a pop-up."""
    if _DEAD_LINK.search(markup):
        for link in block.css(_DEAD_LINKS):
            if link.mem_id != block.mem_id and _is_toggle(link):
                detach(link)


def _is_toggle(link: LexborNode) -> bool:
    """Return whether a link is a control. A name in the code may be a link to nowhere too."""
    attributes = link.attributes
    names = f"{attributes.get('class')} {attributes.get('role')}"
    if not short_text(link, _MAX_LABEL_NODES) or "dropdown" in names:
        return False
    if "onclick" in attributes or _CONTROL_NAME.search(names):
        return True
    # Code would have a space or an operator after a name.
    return link.next is not None and _STARTS_CODE.match(link.next.text_lexbor()) is not None


def _mark_code_lines(block: LexborNode) -> bool:
    """Make a line of each child, if they are all `code` elements. Return whether they are."""
    children = list(block.iter(include_text=True, skip_empty=True))
    if any(child.tag != "code" for child in children):
        return False
    for child in children:
        child.attrs["data-line"] = ""
    return True


def _restore_blank_lines(block: LexborNode) -> None:
    """Put back the blank lines at which Medium splits a listing into spans with ids."""
    parts = list(block.iter(include_text=True))
    if all(part.tag == "span" and part.id for part in parts):
        for part in parts[1:]:
            part.insert_before("\n\n")


def _role_of(node: LexborNode) -> _CodeRole:
    attributes = node.attributes
    hints = f"{attributes.get('class') or ''} {attributes.get('style') or ''}"
    if "data-diff" in attributes:
        hints += f" diff {attributes['data-diff']}"
    return _classify_element(node.tag, hints, _RELEVANT_ATTRIBUTES.intersection(attributes))


@lru_cache(_ROLE_CACHE_SIZE)  # Thousands of tokens share a few classes.
def _classify_element(tag: str | None, hints: str, attributes: frozenset[str]) -> _CodeRole:
    is_excluded = "data-nosnippet" in attributes or "aria-hidden" in attributes
    is_code = tag == "code" or _HOLDS_CODE.search(hints)
    return _CodeRole(
        is_break=tag == "br",
        is_decoration=tag in _CONTROL_TAGS
        or "hidden" in attributes
        or bool(_DECORATION.search(hints)),
        may_be_gutter=bool(is_excluded or _GUTTER.search(hints)) and not is_code,
        is_block=(tag in _BLOCK_TAGS and not _INLINE.search(hints))
        or (tag == "code" and "data-line" in attributes),
        is_line=tag in _LINE_TAGS or "data-line" in attributes or bool(_LINE.search(hints)),
        sign=change_sign(tag, hints),
    )


def _is_gutter(node: LexborNode, depth: int) -> bool:
    if depth > _MAX_GUTTER_DEPTH:
        return False
    text = short_text(node, _MAX_GUTTER_NODES)
    if not text:
        return text is not None and node.tag != "span"
    return _NUMBERS.fullmatch(text) is not None and any(map(str.isdigit, text))


class _CodeLines:
    """Collects text in which a block element is one line, whether or not a newline ends it too."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.sign = ""
        self._sign_changes: dict[int, str] = {}  # By the index of the first piece with that sign.
        self._just_ended = False

    def change_sign(self, sign: str) -> None:
        """Mark the text that follows as removed, as added or as neither."""
        self.sign = self._sign_changes[len(self.pieces)] = sign

    def finish(self) -> CodeListing:
        if REMOVED in self._sign_changes.values():
            sign = ""
            signed = [
                (piece, sign := self._sign_changes.get(index, sign))
                for index, piece in enumerate(self.pieces)
            ]
            if (diff := format_diff(signed)) is not None:
                return CodeListing(diff, is_diff=True)
        return CodeListing("".join(self.pieces))

    def add(self, text: str, *, is_break: bool = False) -> None:
        if self._just_ended and not is_break:
            text = text.removeprefix("\n")
        self._just_ended = False
        if text:
            self.pieces.append(text)

    def start(self, *, counts_if_empty: bool) -> int:
        """Start a line, and return the value to pass to `end`."""
        self._end_line()
        self._just_ended = False
        return len(self.pieces) if counts_if_empty else -1

    def end(self, start: int | None) -> None:
        """End the line that `start` began. None is for an inline element, which ends nothing."""
        if start is None:
            return
        if start == len(self.pieces):
            self.pieces.append("\n")
        self._end_line()
        self._just_ended = True

    def _end_line(self) -> None:
        if self.pieces and not self.pieces[-1].endswith("\n"):
            self.pieces.append("\n")


KNOWN_LANGUAGES = name_set(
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
_LANGUAGE_ATTRIBUTES = (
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
_LANGUAGE_NAME = r"[A-Za-z][\w+#.-]*"
_PREFIXED = re.compile(
    rf"(?:^|\s)(?:language-|brush:\s*|lang:|(?:mw-)?highlight-(?:source|text|lang)-|sourceCode\s+(?!sourceCode)"
    rf"|src\s+src-)({_LANGUAGE_NAME})"
)
# Also used for human languages and for colours, so not trusted away from the code.
_LOOSELY_PREFIXED = re.compile(
    rf"(?:^|\s)(?:lang|highlight|source|code|hl|hljs|sh|prism)[-_]({_LANGUAGE_NAME})"
)
_VALID_LANGUAGE = re.compile(_LANGUAGE_NAME)
_NOT_LOCALE = re.compile(r"[a-z]{4,}")  # A locale's language code has two or three letters.
_CODE = tag_ids("code")
_CELL = tag_ids("td")
_PAGE_TAGS = tag_ids("body main article")
_PAGE_KEY = 0  # The cache's key for the page's default. No node has this `mem_id`.
_LOCALE_LETTERS = 2
_SHEBANG = re.compile(r"#! ?/(?:\w+/)+(?:env +)?([a-z]+)")
_OPENINGS = {">>> ": "pycon", "<?php": "php", "<?xml ": "xml"}
_MAX_WRAPPERS = 4
_TABLE_WRAPPERS = 4  # A table that sets line numbers beside the code adds these.


# Languages


def detect_language(block: LexborNode, cache: dict[int, str]) -> str:
    """Return the language that the page gives the block, in lower case, or an empty string.

    Plain text has none. `cache` holds what each element declares, as blocks may share a wrapper.
    """
    inner = find_tag(block, _CODE)
    if (
        inner is not None
        and (sibling := next_sibling(inner)) is not None
        and sibling.tag_id in _CODE
    ):
        inner = sibling  # The first holds the line numbers, or is one line like the rest.
    wrappers = list(ancestors(block, _MAX_WRAPPERS + _TABLE_WRAPPERS))
    if _CELL.isdisjoint([wrapper.tag_id for wrapper in wrappers]):
        wrappers = wrappers[:_MAX_WRAPPERS]
    for node in (*filter(None, [inner]), block, *wrappers):
        if node.tag_id in _PAGE_TAGS:
            break
        if (name := cache.get(key := node.mem_id)) is None:
            name = cache[key] = _declared_language(node).lower()
        if name == "default" and "highlight-default" in attribute(node, "class"):
            return _sphinx_default(block)
        if name:
            return "" if name in _NO_LANGUAGE else name
    if _PAGE_KEY not in cache:
        cache[_PAGE_KEY] = _page_language(block)
    return cache[_PAGE_KEY]


def _sphinx_default(block: LexborNode) -> str:
    """Return the language of a block that Sphinx read with its default lexer, which is Python's.

    Where that fails, it writes an empty `span` and then plain text.
    """
    first = block.first_child
    if first is not None and first.tag == "span" and not first.attributes:
        rest = first.next
        if rest is not None and rest.is_text_node and rest.next is None:
            return ""
    return "pycon" if block.text_lexbor().startswith(">>>") else "python"


def _page_language(block: LexborNode) -> str:
    """Return the language that the page sets for all its code, as Prism lets it."""
    for node in ancestors(block):
        if node.tag_id in _PAGE_TAGS and (match := _PREFIXED.search(attribute(node, "class"))):
            # A name of two letters is more likely that of the page's human language.
            name = match[1].lower()
            if name in KNOWN_LANGUAGES and (len(name) > _LOCALE_LETTERS or name == "js"):
                return name
    return ""


def evident_language(code: str) -> str:
    """Return the language that the code's own first line makes certain, or an empty string."""
    if match := _SHEBANG.match(code):
        name = "javascript" if match[1] == "node" else match[1]
        return name if name in KNOWN_LANGUAGES else ""
    return next((name for start, name in _OPENINGS.items() if code.startswith(start)), "")


def language_synonyms(language: str) -> frozenset[str]:
    """Return all the names of a language, its own included."""
    return next((group for group in _SYNONYMS if language in group), frozenset({language}))


def _declared_language(node: LexborNode) -> str:
    """Return the language that an element's attributes name, in any highlighter's convention."""
    attributes = node.attributes
    if not attributes:
        return ""
    for name in _LANGUAGE_ATTRIBUTES:
        if name in attributes and _VALID_LANGUAGE.fullmatch(value := attributes[name] or ""):
            return value
    class_attribute = attributes.get("class") or ""
    parameters = attributes.get("data-syntaxhighlighter-params")
    if match := _PREFIXED.search(f"{class_attribute} {parameters}"):
        return match[1]
    is_code = node.tag in ("pre", "code")
    if is_code and _NOT_LOCALE.fullmatch(value := attributes.get("lang") or ""):
        return value
    for name in _LOOSELY_PREFIXED.findall(class_attribute):
        is_sphinx = f"highlight-{name}" in class_attribute and "notranslate" in class_attribute
        if (
            name.lower() in KNOWN_LANGUAGES
            or is_sphinx
            or (is_code and f"lang-{name}" in class_attribute)
        ):
            return str(name)
    if "redoc-json" in class_attribute:
        return "json"
    if is_code or "highlight" in class_attribute or "code" in class_attribute:
        bare = (*class_attribute.split(), attribute(node, "lang"))
        return next((name for name in bare if name.lower() in KNOWN_LANGUAGES), "")
    return ""
