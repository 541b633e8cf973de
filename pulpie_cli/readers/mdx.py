"""Turn MDX into Markdown: drop its JavaScript and its components' tags, and keep their text.

Nothing is evaluated. Whatever does not parse as MDX stays as it is, and so does all code.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import unescape
from typing import NamedTuple

from pulpie_cli.text.fences import FENCE_LINE
from pulpie_cli.text.links import format_destination
from pulpie_cli.text.strings import one_line

_STATEMENT = re.compile(
    r"""import\s+(?:["']|[\w$*,\s]{0,200}(?:\{[\w$,\s]*+\}\s*)?from\s*["'])"""
    r"|export\s+(?:(?:const|let|var)\s+[\w${\[][^=\n]*=|(?:default|async|function|class)\b|[{*])"
)
_STRING_CONSTANT = re.compile(r"""export\s+const\s+(\w+)\s*=\s*(["'`])([^\n"'`$]*)\2;?\s*""")
# A quote after a letter is an apostrophe in JSX text, and so is one that its line does not close.
_JS_TOKEN = re.compile(
    r"""(?<!\w)(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|`(?:[^`\\]|\\.)*+`"""
    r"|(?<![\w*])/\*.*?(?:\*/|\Z)|(?<!\S)//[^\n]*|\\."
    r"|(?P<open>\{)|(?P<close>\})|(?P<gap>\n(?=[ \t]*\n[^\s)\]}]|```|#+ ))",
    re.DOTALL,
)
_BLOCK_END = re.compile(r"\n(?=[ \t]*\n[^\s)\]}])|\Z")

_INLINE_TOKEN = re.compile(
    r"\\.|(`++)(?:(?:[^`\n]++|(?!\1(?!`))`++)*+\1)?"
    r"""|(?P<comment>\{\s*/\*)|\{(?P<variable>\w+)\}|(?P<space>\{["'] ["']\})"""
    r"|(?P<expression>\{)|(?P<html_comment><!--)"
    r"|<(?P<slash>/?)(?P<name>[A-Za-z][\w.-]*+)(?=[\s/>])|(?P<end>\n|\Z)"
)
_ATTRIBUTE = re.compile(
    r"""\s*+(?:(?P<key>[\w:#@-][\w:.-]*+)"""
    r"""(?:=(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)'|(?=\{)))?|(?=\{))"""
)
_LITERAL = re.compile(r"""\{\s*(?:(["'`])([^\n]*)\1|([\w.-]+))\s*\}""")
_TAG_END = re.compile(r"\s*+(/?)>")
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w.-]*)>")
_COMPONENT_NAME = re.compile(r"[A-Z]\w*[a-z]")
_FENCE_PROPERTY = re.compile(r"(?<! ) ++\w+=\{(?:null|\{.{0,1000}\})\}")
_INDENT = re.compile(r"[ \t]*")
_LIST_ITEM = re.compile(r" {0,3}(?:[-*+]|\d+[.)]) ")
_CODE_INDENT = 4

_LABEL_ATTRIBUTES = ("title", "label", "name", "path", "query", "body", "header", "caption", "text")
_CALLOUTS = ("Note", "Tip", "Info", "Warning", "Caution", "Danger", "Important")
_URL_ATTRIBUTES = ("href", "src")


def strip_mdx(text: str, resolve: Callable[[str], str] = str) -> str:
    """Return `text` as plain Markdown. The URLs in its tags are passed through `resolve`."""
    return MdxConverter(text, resolve).convert()


class JsxTag(NamedTuple):
    """The tag of a component or of an HTML element."""

    name: str
    attributes: dict[str, str]
    """Those whose value is written out. One with no value is "true"."""
    expressions: dict[str, str]
    """The code between the braces of each attribute that has them. A spread has the key ""."""
    is_self_closing: bool


@dataclass(slots=True)
class OpenComponent:
    """A component whose closing tag has not come yet."""

    name: str
    margin: int
    """The indentation of its tag in the output."""
    dedent: int | None
    """The indentation to take from its lines. Its first line decides."""
    closing_text: str = ""


class MdxConverter:
    """Converts one text, a line at a time. A tag or a statement may span many.

    A subclass that knows more of the site overrides what becomes of statements and components.
    """

    def __init__(self, text: str, resolve: Callable[[str], str]) -> None:
        self._text, self._resolve = text, resolve
        self._position = 0
        self._lines: list[str] = []
        self._open: list[OpenComponent] = []
        self._constants: dict[str, str] = {}
        self._closed_names = set(_CLOSING_TAG.findall(text))
        self._has_jsx_divs = "className=" in text or "style={{" in text
        # Where a site writes its code samples without fences, an import after prose is one.
        self._marks_its_code = bool(FENCE_LINE.search(text)) or self._has_components()
        self._has_prose = self._is_in_list = False
        self._is_after_removal = self._has_unbalanced_code = False

    def _has_components(self) -> bool:
        return "/>" in self._text or any(map(_COMPONENT_NAME.match, self._closed_names))

    def convert(self) -> str:
        while self._position < len(self._text):
            if not (self._copy_code_block() or self._skip_statement()):
                self._convert_line()
        if self._is_after_removal and self._lines and not self._lines[-1]:
            self._lines.pop()
        return "\n".join(self._lines) + "\n" * self._text.endswith("\n")

    # Blocks

    def _copy_code_block(self) -> bool:
        opening = FENCE_LINE.match(self._text, self._position)
        if not opening:
            return False
        fence = opening[1]
        closing = re.compile(rf"\n[ \t>]*+{fence}{fence[0]}*+[ \t]*+$|\n?\Z", re.MULTILINE)
        end = next(closing.finditer(self._text, opening.end())).end()
        first, *rest = self._text[self._position : end].removesuffix("\n").split("\n")
        self._add_line(self._dedent(_FENCE_PROPERTY.sub("", first)))
        self._lines += map(self._dedent, rest)
        self._position = end + 1
        return True

    def _skip_statement(self) -> bool:
        """Skip an import or an export, which MDX allows only at the start of a block."""
        starts_block = not (self._lines and self._lines[-1].strip())
        is_allowed = starts_block and (self._marks_its_code or not self._has_prose)
        if not (is_allowed and _STATEMENT.match(self._text, self._position)):
            return False
        end = self._find_code_end(self._position, is_block=True)
        end = end or next(_BLOCK_END.finditer(self._text, self._position)).start()
        self._read_statements(self._text[self._position : end])
        self._position = end + 1
        self._end_block()
        return True

    def _read_statements(self, code: str) -> None:
        for name, _, value in _STRING_CONSTANT.findall(code):
            self._constants[name] = value

    def _find_code_end(self, start: int, *, is_block: bool = False) -> int | None:
        """Return where a block of statements or an expression in braces ends, if it does."""
        if self._has_unbalanced_code:  # To scan to the end again and again would be quadratic.
            return None
        depth = 0
        for token in _JS_TOKEN.finditer(self._text, start):
            depth += bool(token["open"]) - bool(token["close"])
            if depth <= 0 and token["gap" if is_block else "close"]:
                return token.start() if is_block else token.end()
        self._has_unbalanced_code = depth > 0
        return len(self._text) if is_block and depth <= 0 else None

    def _dedent(self, line: str) -> str:
        """Undo the indentation inside a component, which Markdown would take for code."""
        if not self._open or not line.strip():
            return line[self._open[-1].dedent or 0 :] if self._open else line
        component, indent = self._open[-1], len(line) - len(line.lstrip(" \t"))
        if component.dedent is None:
            component.dedent = max(indent - component.margin, 0)
        return line[min(indent, component.dedent) :]

    def _add_line(self, line: str) -> None:
        if line.strip() or not self._is_after_removal:
            self._lines.append(line)
            self._is_after_removal = False
            self._has_prose |= line[:1] not in ("", "#", ">")
            is_continued = self._is_in_list and not line[:1].strip()
            self._is_in_list = is_continued or bool(_LIST_ITEM.match(line))

    def _end_block(self) -> None:
        """Leave exactly one blank line in place of what was removed."""
        if self._lines and self._lines[-1].strip():
            self._lines.append("")
        self._is_after_removal = True

    # Lines

    def _convert_line(self) -> None:
        text = self._text
        indent = next(_INDENT.finditer(text, self._position))
        is_blank = text[indent.end() : indent.end() + 1] in ("", "\n")
        is_comment = text.startswith("{/*", indent.end())  # It is often not indented with the rest.
        margin = indent[0] if is_blank or is_comment else self._dedent(f"{indent[0]}x")[:-1]
        is_nested = self._open or self._is_in_list
        is_indented = len(margin.expandtabs(_CODE_INDENT)) >= _CODE_INDENT
        is_code = is_indented and not is_nested and self._allows_indented_code()
        self._position = indent.end()
        parts: list[str] = []
        while True:
            token = next(_INLINE_TOKEN.finditer(text, self._position))
            before, self._position = text[self._position : token.start()], token.end()
            if parts or before.strip():
                parts.append(before)
            if token["end"] is not None:
                break
            if converted := token[0] if is_code else self._convert_token(token, margin, parts):
                parts.append(converted)
        if parts or is_blank:
            self._add_line(margin + "".join(parts))
        else:
            self._end_block()

    def _allows_indented_code(self) -> bool:
        return True

    def _convert_token(self, token: re.Match[str], margin: str, line: list[str]) -> str:
        if token["comment"] and (end := self._find_code_end(token.start())):
            self._position = end
            return ""
        if token["variable"]:
            return self._constants.get(token["variable"], token[0])
        if token["space"]:
            return " " if line else ""
        if not token["name"]:
            return token[0]
        tag = self._parse_tag(token["name"])
        source = self._text[token.start() : self._position]
        if tag is None:
            return source
        if token["slash"]:
            return self._close_component(tag, source, is_inline=bool(line))
        if self._is_component(tag):
            return self._open_component(tag, margin, is_inline=bool(line))
        return self._format_html_tag(tag, source) if tag.name.islower() else source

    # Tags

    def _parse_tag(self, name: str) -> JsxTag | None:
        """Parse the rest of a tag, and move past as much of it as is valid."""
        attributes, expressions = {}, {}
        while not (end := _TAG_END.match(self._text, self._position)):
            attribute = _ATTRIBUTE.match(self._text, self._position)
            if not attribute or "\n\n" in attribute[0]:
                return None
            value, position = attribute["double"] or attribute["single"], attribute.end()
            if self._text.startswith("{", position):
                if not (code_end := self._find_code_end(position)):
                    return None
                literal = _LITERAL.fullmatch(self._text, position, code_end)
                expressions[attribute["key"] or ""] = self._text[position + 1 : code_end - 1]
                value, position = literal and (literal[2] or literal[3]), code_end
            elif "=" not in attribute[0]:
                value = "true"
            if attribute["key"] and value:
                attributes[attribute["key"]] = value
            self._position = position
        self._position = end.end()
        return JsxTag(name, attributes, expressions, bool(end[1]))

    def _is_component(self, tag: JsxTag) -> bool:
        """Tell a component from HTML, and from text such as `List<String>`."""
        if tag.name == "div":
            return self._has_jsx_divs
        is_closed = tag.is_self_closing or tag.name in self._closed_names
        return is_closed and bool(_COMPONENT_NAME.match(tag.name))

    def _open_component(self, tag: JsxTag, margin: str, *, is_inline: bool) -> str:
        """Return the text that stands for an opening tag. A block's label gets its own line."""
        attributes = tag.attributes
        margin = margin if self._is_in_list else ""
        label = one_line(next(filter(None, map(attributes.get, _LABEL_ATTRIBUTES)), ""))
        href, src = (
            format_destination(self._resolve(attributes.get(key, ""))) for key in _URL_ATTRIBUTES
        )
        is_link = is_inline and bool(href) and not tag.is_self_closing
        if not tag.is_self_closing:
            dedent = self._open[-1].dedent if is_inline and self._open else None
            closing_text = f"]({href})" if is_link else ""
            self._open.append(OpenComponent(tag.name, len(margin), dedent, closing_text))
        if src:
            return f"![{one_line(attributes.get('alt', label))}]({src})"
        if is_link:
            return "["
        text = f"[{label or href}]({href})" if href else label
        if is_inline:
            return text if tag.is_self_closing else ""
        if text := text or (tag.name if tag.name in _CALLOUTS else ""):
            self._end_block()
            self._add_line(f"{margin}**{text}**{_describe_field(attributes)}")
            self._end_block()
        return ""

    def _close_component(self, tag: JsxTag, source: str, *, is_inline: bool) -> str:
        """Return the text that stands for a closing tag."""
        is_open = self._open and self._open[-1].name == tag.name
        return self._open.pop().closing_text if is_open else source

    def _format_html_tag(self, tag: JsxTag, source: str) -> str:
        """Return an HTML tag with resolved URLs, and without JSX's attributes."""
        attributes = {
            key: self._resolve(value) if key in _URL_ATTRIBUTES else value
            for key, value in tag.attributes.items()
            if key != "className"
        }
        if attributes == tag.attributes and not tag.expressions:
            return source
        quoted = {key: value.replace('"', "&quot;") for key, value in attributes.items()}
        written = "".join(f' {key}="{value}"' for key, value in quoted.items())
        return f"<{tag.name}{written}{' /' * tag.is_self_closing}>"


def _describe_field(attributes: dict[str, str]) -> str:
    """Return what the tag of an API's parameter says about it, as in ` (string, required)`."""
    facts = (
        [f"`{unescape(attributes['type'])}`"]
        if "type" in attributes and "title" not in attributes
        else []
    )
    facts += [flag for flag in ("required", "deprecated") if attributes.get(flag) == "true"]
    if "default" in attributes and attributes.keys().isdisjoint(("title", "label")):
        facts.append(f"default `{attributes['default']}`")
    return f" ({', '.join(facts)})" if facts else ""
