"""Replace the components that docs sites commonly define with the Markdown that they show."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from functools import partial
from html import escape

from pulpie_cli.readers.manuals.markdown.context import PageContext
from pulpie_cli.readers.manuals.markdown.includes import expand_includes, scan_fences
from pulpie_cli.readers.manuals.markdown.literals import parse_literal
from pulpie_cli.readers.manuals.markdown.settings import (
    as_list,
    as_mapping,
    look_up,
    split_frontmatter,
)
from pulpie_cli.readers.manuals.markdown.site import SUFFIXES
from pulpie_cli.readers.manuals.markdown.syntax import HTML_TAGS
from pulpie_cli.readers.mdx import JsxTag, MdxConverter, OpenComponent
from pulpie_cli.text.anchors import format_anchor
from pulpie_cli.text.fences import code_span, fence_code
from pulpie_cli.text.html_tags import name_set
from pulpie_cli.text.links import format_destination
from pulpie_cli.text.strings import one_line

_IMPORT = re.compile(r"""\bimport\s++(\w++)[^"'\n;]{1,200}?["']([^"'\n]++)["']""")
_CONSTANT = re.compile(r"^export const (\w+) *=", re.MULTILINE)
_RAW_IMPORT = re.compile(r"^!+raw-loader!|\?raw$")
_HEADING_ID = re.compile(r"\{ ?/\* ?#?([^\s*{}]+) ?\*/ ?\}(?=[ \t]*(?:\n|\Z))")
_PROPERTY = re.compile(r"\{ *((?:props|front[mM]atter)\.[\w.]+) *\}")
_PLACEHOLDER = re.compile(r"\$(\w+)\$")
_STRING_START = re.compile(r"""\{\s*+["'`]""")
_CALL_START = re.compile(r"\{\s*+[\w.\[\]]++(?:\(| &&| \?)")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MARKDOWN_MARK = re.compile(r"[\\`*_\[\]<]")
_MEDIA = re.compile(r"Video|Embed|Iframe|Player|Audio")

_CALLOUTS = name_set(
    """Note Tip Info Warning Warn Caution Danger Important Check Success Pitfall Hint Deprecated
    Experimental Canary DeepDive"""
)
_TYPED_CALLOUTS = name_set("Callout Aside Alert Admonition Banner Notice Hint Note")
_KIND_ATTRIBUTES = ("type", "variant", "style", "kind", "color", "severity")
_KIND_TITLES = {"warn": "Warning", "default": "Note", "primary": "Note"}
_SECTIONS = name_set("Solution Recap Prerequisites YouWillLearn Challenges")
_TABS = name_set("Tab Tabs.Tab TabItem CodeTab TabPanel CodeGroupItem hfoption")
_ICONS = {"Check": "✓", "Yes": "✓", "Cross": "✗", "No": "✗"}
_VERSION_NOTES = name_set("Added Changed Deprecated Removed")
_BADGES = name_set("Experimental Deprecated Beta")
# Components whose children are code, with its language and what each of its lines starts with.
_LISTINGS = {
    "TerminalBlock": ("sh", ""),
    "CodeBlock": ("", ""),
    "Npm": ("sh", "npm install "),
    "Npx": ("sh", "npx "),
}
_CODE_ATTRIBUTES = {"Snippet": "text", "Code": "code", "CodeBlock": "code"}
# A page that two parts of a manual share has text for one of them only.
_HIDDEN_IN_FOLDER = {"AppOnly": "pages/", "PagesOnly": "app/"}
_IMAGE_ATTRIBUTES = ("src", "srcLight", "lightSrc", "light", "img")
_ID_ATTRIBUTES = ("id", "titleId")
_NAME_KEYS = ("name", "title", "label")
_LINK_KEYS = ("href", "link", "to", "url")


def convert_components(text: str, context: PageContext, *, is_mdx: bool) -> str:
    """Return `text` without imports and exports, and with Markdown in place of its components."""
    return _SiteConverter(text, context, {}, is_mdx=is_mdx).convert()


def _expand_margins(text: str) -> str:
    """Replace the tabs that indent components and their children, and keep those of code."""
    lines, previous_fence, depth = [], "", 0
    for line, fence in scan_fences(text.split("\n")):
        code = line.lstrip(" \t")
        margin = line[: len(line) - len(code)]
        if not previous_fence or code.rstrip() == fence:
            depth = len(margin)
        lines.append(margin[:depth].expandtabs(4) + margin[depth:] + code)
        previous_fence = fence if not previous_fence or code.rstrip() != fence else ""
    return "\n".join(lines)


class _SiteConverter(MdxConverter):
    """Converts a page whose site is at hand, so that what it imports can be read."""

    def __init__(
        self, text: str, context: PageContext, props: Mapping[str, str], *, is_mdx: bool
    ) -> None:
        super().__init__(_expand_margins(text) if "\t" in text else text, str)
        self._context, self._is_mdx = context, is_mdx
        self._marks_its_code |= is_mdx
        fields = context.page.fields
        self._values = {"props": props, "frontmatter": fields, "frontMatter": fields}
        self._imports: dict[str, str] = {}
        self._sources: dict[str, str] = {}
        """The code of each exported constant."""
        self._tab_labels: dict[int, Iterator[str]] = {}
        """The labels that an open component has for its children, by the depth of those."""
        self._missing_ends: set[str] = set()

    def _allows_indented_code(self) -> bool:
        return not self._is_mdx and not (self._lines and self._lines[-1].strip())

    def _read_statements(self, code: str) -> None:
        super()._read_statements(code)
        self._imports.update(_IMPORT.findall(code))
        _, *parts = _CONSTANT.split(code)
        for name, value in zip(parts[::2], parts[1::2], strict=True):
            self._sources[name] = value.strip().removesuffix(";")

    def _read_until(self, end: str) -> str | None:
        """Move past the next `end`, and return the text before it."""
        stop = -1 if end in self._missing_ends else self._text.find(end, self._position)
        if stop < 0:
            self._missing_ends.add(end)
            return None
        text, self._position = self._text[self._position : stop], stop + len(end)
        return text

    def _add_block(self, text: str, margin: str) -> str:
        """Write `text` as a block of its own, and return what is left for the current line."""
        if text:
            self._end_block()
            margin, is_in_list = margin if self._is_in_list else "", self._is_in_list
            for line in text.split("\n"):
                self._add_line(margin + line)
            self._end_block()
            self._is_in_list = is_in_list
        return ""

    # Expressions

    def _convert_token(self, token: re.Match[str], margin: str, line: list[str]) -> str:
        if token["html_comment"]:
            return token[0] if self._read_until("-->") is None else ""
        is_heading = bool(line) and line[0].startswith("#")
        if (
            token["comment"]
            and is_heading
            and (name := _HEADING_ID.match(self._text, token.start()))
        ):
            self._position = name.end()
            return f"{{#{name[1]}}}"
        if token["expression"] and self._is_mdx:
            return self._convert_expression(token.start(), is_inline=bool(line))
        return super()._convert_token(token, margin, line)

    def _convert_expression(self, start: int, *, is_inline: bool) -> str:
        text = self._text
        if name := _PROPERTY.match(text, start):
            self._position = name.end()
            return self._look_up(name)
        is_string = _STRING_START.match(text, start)
        is_call = not is_inline and _CALL_START.match(text, start)
        if not ((is_string or is_call) and (end := self._find_code_end(start))):
            return "{"
        self._position = end
        value = parse_literal(text[start + 1 : end - 1]) if is_string else ""
        return escape(one_line(value), quote=False) if isinstance(value, str) else text[start:end]

    def _look_up(self, name: re.Match[str]) -> str:
        value = look_up(self._values, name[1])
        return value if self._context.spend(len(value)) else ""

    def _evaluate(self, code: str) -> object:
        """Return the value of a literal, a prop, a constant or a file that is imported as text."""
        code = code.strip()
        if name := _PROPERTY.fullmatch(f"{{{code}}}"):
            return self._look_up(name)
        if code not in self._imports:
            source = self._sources.get(code, "")
            return parse_literal(source or code) if self._context.spend(len(source)) else None
        reference, is_text = _RAW_IMPORT.subn("", self._imports[code])
        if not is_text:
            return reference
        if not (path := self._context.find(reference)):
            self._context.warn_missing(reference)
            return None
        with self._context.include(path) as text:
            return text

    # Tags

    def _is_component(self, tag: JsxTag) -> bool:
        if tag.name in ("script", "style", "template"):
            return tag.name in self._closed_names and "v-for" not in tag.attributes
        is_closed = tag.is_self_closing or tag.name in self._closed_names
        is_html = tag.name in HTML_TAGS or (tag.name.isupper() and tag.name.lower() in HTML_TAGS)
        return (
            is_closed
            and not is_html
            and (
                not tag.name.islower()
                or self._is_mdx
                or "-" in tag.name
                or tag.name.startswith("hfoption")
            )
        )

    def _format_html_tag(self, tag: JsxTag, source: str) -> str:
        attributes = dict(tag.attributes)
        for key in tag.expressions.keys() & {"src", "href"}:
            value = self._evaluate(tag.expressions[key])
            attributes[key] = value if isinstance(value, str) else ""
        written = super()._format_html_tag(tag._replace(attributes=attributes), source)
        if written == source and not tag.expressions and re.search(r"\s[@#]", source):
            return f"<{tag.name}{' /' * tag.is_self_closing}>"  # No HTML parser takes Vue's marks.
        return " ".join(written.split("\n"))

    def _close_component(self, tag: JsxTag, source: str, *, is_inline: bool) -> str:
        if not self._open or self._open[-1].name != tag.name:
            return "" if self._is_component(tag) and tag.name != "template" else source
        self._tab_labels.pop(len(self._open), None)
        component = self._open.pop()
        if is_inline or not component.closing_text.startswith("</"):
            return component.closing_text
        self._is_in_list = bool(component.margin)
        return self._add_block(component.closing_text, " " * component.margin)

    def _open_component(self, tag: JsxTag, margin: str, *, is_inline: bool) -> str:
        values = {key: self._evaluate(code) for key, code in tag.expressions.items()}
        written = {key: value for key, value in tag.attributes.items() if key not in values}
        props = written | {key: text for key in values if (text := look_up(values, key))}
        tag = tag._replace(attributes=props)
        if (whole := self._replace_whole(tag, is_inline=is_inline)) is not None:
            return one_line(whole) if is_inline else self._add_block(whole, margin)
        if tag.is_self_closing and (text := _format_inline(tag)):
            return text
        is_section = not is_inline and not tag.is_self_closing and not tag.name.islower()
        if is_section and (name := _first(props, _ID_ATTRIBUTES)):
            self._add_block(format_anchor(name), margin)
        if not is_inline and not tag.is_self_closing and (title := _callout_title(tag)):
            self._add_block(f"<blockquote>\n\n**{title}**", margin)
            indent = len(margin) if self._is_in_list else 0
            self._open.append(OpenComponent(tag.name, indent, None, "</blockquote>"))
            return ""
        text = super()._open_component(self._with_label(tag), margin, is_inline=is_inline)
        labels = values.get("items") or values.get("values") or values.get("labels")
        if not tag.is_self_closing and "Tab" in tag.name and isinstance(labels, list):
            names = [look_up(label, "label") or str(label or "") for label in labels]
            self._tab_labels[len(self._open)] = iter(names)
        elif not is_inline:
            entries = (line for value in values.values() for line in _format_entries(value))
            self._add_block("\n".join(entries), margin)
        return text

    def _with_label(self, tag: JsxTag) -> JsxTag:
        """Return `tag` with the attributes from which its label, link and image are written."""
        props = dict(tag.attributes)
        listed = next(self._tab_labels.get(len(self._open), iter(())), "")
        if tag.name in _SECTIONS:
            props.setdefault("title", _WORD_START.sub(" ", tag.name).capitalize())
        elif "titleText" in props:
            props["title"] = props["titleText"]
        elif listed or tag.name in _TABS:
            label = props.get("label") or props.get("title") or props.get("name") or listed
            props = {"title": label or _first(props, ("value", "id"))}
        elif tag.name == "Signature" and (key := "returns" if "returns" in props else "type"):
            props = {"name": key.title(), "type": props[key]} if key in props else {}
        props["href"] = _first(props, _LINK_KEYS)
        props["src"] = _first(props, _IMAGE_ATTRIBUTES)
        if props["src"] and _MEDIA.search(tag.name):
            props |= {"href": props["src"], "src": "", "title": props.get("title", "Video")}
        return tag._replace(attributes={key: value for key, value in props.items() if value})

    def _replace_whole(self, tag: JsxTag, *, is_inline: bool) -> str | None:
        """Return the Markdown for a component and its children, if they are not converted too."""
        name, props = tag.name, tag.attributes
        if self._imports.get(name, "").endswith(SUFFIXES):
            return self._include_partial(tag)
        is_hidden = self._context.page.path.startswith(_HIDDEN_IN_FOLDER.get(name, "\0"))
        if is_inline and name in ("script", "style"):
            return f"\\<{name}>"  # Prose that only mentions it.
        if is_hidden or name in ("script", "style", "Head"):
            children = self._take_children(tag)
            self._read_statements(children if name == "script" else "")
            return ""
        language, prefix = _LISTINGS.get(name, ("", ""))
        code = props.get(_CODE_ATTRIBUTES.get(name, "command"), "") if tag.is_self_closing else ""
        if name in _LISTINGS and not tag.is_self_closing and not self._holds_fence():
            code = self._take_code(tag)
        if not code.strip():
            return None
        code = "\n".join(prefix + line if line else "" for line in code.strip("\n").split("\n"))
        if is_inline:
            return code_span(code)
        language = props.get("language") or props.get("lang") or language
        info = language or ("sh" if "command" in props else "text")
        return fence_code(code, f'{info} title="{props["title"]}"' if "title" in props else info)

    def _holds_fence(self) -> bool:
        return self._text[self._position : self._position + 100].lstrip().startswith("```")

    def _take_children(self, tag: JsxTag) -> str:
        return "" if tag.is_self_closing else self._read_until(f"</{tag.name}>") or ""

    def _take_code(self, tag: JsxTag) -> str:
        code = textwrap.dedent(self._take_children(tag)).strip()
        is_expression = code.startswith("{") and code.endswith("}")
        value = self._evaluate(code[1:-1]) if is_expression else None
        return value if isinstance(value, str) else _PROPERTY.sub(self._look_up, code)

    def _include_partial(self, tag: JsxTag) -> str:
        context, reference = self._context, self._imports[tag.name]
        children = textwrap.dedent(self._take_children(tag))
        if not (path := context.find(reference)):
            context.warn_missing(reference)
            return children
        with context.include(path) as text:
            text = expand_includes(split_frontmatter(text)[1], context)
            if context.spend(text.count("{props.children}") * len(children)):
                text = text.replace("{props.children}", children)
            text = _PLACEHOLDER.sub(partial(self._fill_placeholder, tag.attributes), text)
            converter = _SiteConverter(text, context, tag.attributes, is_mdx=self._is_mdx)
            return converter.convert().strip("\n")

    def _fill_placeholder(self, props: Mapping[str, str], name: re.Match[str]) -> str:
        """Return the prop for a `$name$`, which stands in code blocks, where braces are text."""
        value = props.get(name[1], name[0])
        return value if self._context.spend(len(value)) else ""


def _first(fields: object, keys: tuple[str, ...]) -> str:
    return next(filter(None, (look_up(fields, key) for key in keys)), "")


def _callout_title(tag: JsxTag) -> str:
    if tag.name not in _CALLOUTS and tag.name not in _TYPED_CALLOUTS:
        return ""
    kind = _first(tag.attributes, _KIND_ATTRIBUTES) if tag.name in _TYPED_CALLOUTS else ""
    if tag.attributes.get("warning") == "true":
        kind = "warning"
    elif not kind.isalpha():
        kind = _WORD_START.sub(" ", tag.name) if tag.name in _CALLOUTS else "Note"
    title = one_line(tag.attributes.get("title", ""))
    return title or _KIND_TITLES.get(kind.lower(), kind.capitalize())


def _format_inline(tag: JsxTag) -> str:
    """Return the text of an icon, a badge or a version note, or "" for any other component."""
    if tag.name in _VERSION_NOTES and "version" in tag.attributes:
        return f"{tag.name} in {tag.attributes['version']}."
    if tag.name in _BADGES or tag.name.endswith("Badge"):
        name = _WORD_START.sub(" ", tag.name.removesuffix("Badge"))
        text = tag.attributes.get("text") or name
        return f"({_MARKDOWN_MARK.sub(_add_backslash, text)})" if text else ""
    return _ICONS.get(tag.name, "")


def _add_backslash(match: re.Match[str]) -> str:
    return f"\\{match[0]}"


def _format_entries(value: object) -> Iterator[str]:
    """Yield the lines of a list for data in props, such as parameters or cards."""
    entries = as_list(value)
    if isinstance(value, dict):
        entries = [{"name": key, **as_mapping(entry)} for key, entry in value.items()]
    for entry in entries:
        name, link = _first(entry, _NAME_KEYS), _first(entry, _LINK_KEYS)
        kind, description = look_up(entry, "type"), look_up(entry, "description")
        if not (kind or description or (name and link)):
            continue
        term = code_span(name) if name and kind else name
        term = f"[{term or link}]({format_destination(link)})" if link else term
        facts = [code_span(one_line(kind))] if kind.strip() else []
        facts += ["optional"] * (_first(entry, ("isOptional", "optional")) == "true")
        facts += ["required"] * (look_up(entry, "required") == "true")
        facts += [f"default {code_span(text)}" for text in [look_up(entry, "default")] if text]
        details = ", ".join(facts)
        term = f"{term} ({details})" if term and details else term or details
        yield "- " + ": ".join(filter(None, (term, one_line(description))))
        for inner in as_mapping(entry).values():
            if isinstance(inner, list):
                yield from (f"  {line}" for line in _format_entries(inner))
