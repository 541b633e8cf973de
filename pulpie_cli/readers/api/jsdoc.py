"""Convert a JSDoc or TSDoc comment to Markdown."""

import re
import textwrap
from typing import NamedTuple

from pulpie_cli.readers.api.sections import format_list
from pulpie_cli.readers.common.prose import inline_link_definitions, tidy_markdown, unlink
from pulpie_cli.text.fences import FENCE_LINE, code_span, fence_code, spans_outside_fences

_TAG_START = re.compile(r"^[ \t]?@([a-zA-Z][\w-]*+)(?![/(.])[ \t]*", re.MULTILINE)
_HIDDEN = re.compile(r"(?:^|\s)@(?:internal|private|hidden|ignore|api private)(?![\w/-])")
_LINK = re.compile(
    r"(?:\[([^\[\]\n]+)\])?\{@link(?:code|plain)?\s+([^\s|{}]++)[\s|]*+([^{}]*+)\}|\{@inheritDoc[^{}]*\}"
)
_NAME = re.compile(r"\s*(?:\[([^\s=\]]+(?:\[\][^\s=\]]*)?)(?:=(.*?))?\](?=\s|$)|(\S+))\s*(?:-\s+)?")
_CAPTION = re.compile(r"\s*<caption>(.*?)</caption>")
_LISTS = {
    **dict.fromkeys(("param", "arg", "argument"), "Parameters"),
    **dict.fromkeys(("typeParam", "template"), "Type Parameters"),
    **dict.fromkeys(("property", "prop"), "Properties"),
    **dict.fromkeys(("returns", "return"), "Returns"),
    **dict.fromkeys(("throws", "exception"), "Raises"),
    "see": "See Also",
}
_NAMED_LISTS = ("Parameters", "Type Parameters", "Properties")
_PROSE_TAGS = frozenset({"description", "desc", "summary", "remarks", "classdesc"})
_PROSE_TAGS |= {"module", "packageDocumentation", "file", "fileoverview"}
# Tags for tools, and those that repeat the declaration.
_SILENT_TAGS = frozenset(
    {"static", "memberOf", "memberof", "name", "public", "api", "function", "method", "class"}
    | {"constructor", "export", "category", "group", "override", "readonly", "interface", "async"}
    | {"privateRemarks", "inheritDoc", "inheritdoc", "typedef", "author", "license", "kind"}
    | {"param-", "ts-ignore", "ts-expect-error"}
)
_LABELS = {"defaultValue": "Default"}


class _Tag(NamedTuple):
    name: str
    text: str


def is_hidden(doc: str) -> bool:
    """Tell whether a comment marks its declaration as no part of the API."""
    return "@" in doc and bool(_HIDDEN.search(doc))


def jsdoc_to_markdown(doc: str) -> str:
    """Return a comment's text, followed by its tags as labels, lists and examples."""
    if "@" not in doc:
        return _tidy(doc)
    description, tags = _split_tags(inline_link_definitions(doc))
    blocks: list[str | list[tuple[str, str, str]]] = [_tidy(description)]
    lists: dict[str, list[tuple[str, str, str]]] = {}
    for tag in tags:
        if title := _LISTS.get(tag.name):
            if title not in lists:
                blocks.append(lists.setdefault(title, []))
            lists[title].append(_read_entry(title, tag.text))
        elif tag.name not in _SILENT_TAGS:
            blocks.append(_format_tag(tag))
    titles = iter(lists)
    texts = (
        block if isinstance(block, str) else _tidy(format_list(next(titles), block))
        for block in blocks
    )
    return "\n\n".join(filter(None, texts))


def _split_tags(doc: str) -> tuple[str, list[_Tag]]:
    # A fence may open on the line of its tag.
    doc = doc.replace("@example ```", "@example\n```")
    starts = [
        match
        for start, end in spans_outside_fences(doc)
        for match in _TAG_START.finditer(doc, start, end)
    ]
    ends = [*(match.start() for match in starts), len(doc)]
    tags = [
        _Tag(match[1], doc[match.end() : end].rstrip())
        for match, end in zip(starts, ends[1:], strict=True)
    ]
    return doc[: ends[0]], tags


def _read_entry(title: str, text: str) -> tuple[str, str, str]:
    """Return the name, type and description in a tag such as `@param {string} [a=1] - Text`."""
    kind, text = _split_type(text)
    name = ""
    if title in _NAMED_LISTS and (match := _NAME.match(text)):
        name, text = (match[1] or match[3]).rstrip(":"), text[match.end() :]
        if match[1]:
            kind = ", ".join(
                filter(None, [kind, f"default {match[2]}" if match[2] else "optional"])
            )
    return name, kind, _unindent(text.strip().removeprefix("- "))


def _split_type(text: str) -> tuple[str, str]:
    if text.startswith("{") and not text.startswith("{@"):
        depth = 0
        for index, character in enumerate(text):
            depth += (character == "{") - (character == "}")
            if not depth:
                return " ".join(text[1:index].split()), text[index + 1 :]
    return "", text


def _unindent(text: str) -> str:
    first, _, rest = text.partition("\n")
    return f"{first}\n{textwrap.dedent(rest)}".strip("\n")


def _format_tag(tag: _Tag) -> str:
    if tag.name == "example":
        return _format_example(tag.text)
    if tag.name == "module":  # Its first line is the module's name.
        return _tidy(tag.text.partition("\n")[2])
    if tag.name in _PROSE_TAGS:
        return _tidy(tag.text)
    label = _LABELS.get(tag.name) or tag.name[0].upper() + tag.name[1:]
    text = _split_type(tag.text)[0] if tag.name == "type" else tag.text
    if label in ("Default", "Type") and text and not {"`", "\n"} & set(text):
        return f"**{label}:** {code_span(text)}"
    separator = "\n\n" if FENCE_LINE.match(text.lstrip("\n")) else " "
    return _tidy(f"**{label}:**{separator}{_unindent(text)}") if text else f"**{label}**"


def _format_example(text: str) -> str:
    label = "**Example**"
    if caption := _CAPTION.match(text):
        label, text = f"**Example:** {_tidy(caption[1])}", text[caption.end() :]
    if FENCE_LINE.search(text):
        return f"{label}\n\n{_tidy(text)}"
    code = textwrap.dedent(text).strip("\n")
    return f"{label}\n\n{fence_code(code, 'js')}" if code.strip() else ""


def _tidy(text: str) -> str:
    return unlink(tidy_markdown(_LINK.sub(_format_link, text) if "{@" in text else text, "js"))


def _format_link(match: re.Match[str]) -> str:
    target, label = match[2], " ".join((match[1] or match[3] or "").split())
    if target and target.startswith(("http://", "https://")):
        return f"[{label}]({target})" if label else f"<{target}>"
    return label or (code_span(target) if target else "")
