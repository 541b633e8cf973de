"""Resolve the tags of Jinja, Liquid, Nunjucks, Hugo and Markdoc that need nothing run.

A shortcode becomes the JSX tag of the same name. Loops, and values that only a build knows, go.
"""

import re

from pulpie_cli.readers.manuals.markdown.context import PageContext
from pulpie_cli.readers.manuals.markdown.includes import scan_fences
from pulpie_cli.readers.manuals.markdown.literals import parse_literal
from pulpie_cli.readers.manuals.markdown.settings import as_list, as_mapping, look_up
from pulpie_cli.text.fences import fence_code

_TOKEN = re.compile(
    r"(?<!`)(`++)(?:[^`\n]++|(?!\1(?!`))`++){1,50}+\1"
    r"|\{\{[<%](?!/\*)(?P<shortcode>(?:[^{}]){1,1000}?)[>%]\}\}"
    r"|\{%-?(?P<tag>(?:[^%]|%(?!\})){1,1000}+)%\}"
    r"|(?<!\$)(?<!=)\{\{(?![<%])-?(?P<value>(?:[^{}]|\{(?!\{)|\}(?!\})){1,2000}+)\}\}"
    r"|(?P<comment>\{#\s[^{}]{1,1000}?#\})"
)
_RAW_MARK = re.compile(r"\{%-? *(end)?raw *-?%\}")
_ESCAPED_SHORTCODE = re.compile(r"\{\{([<%])/\*([^{}]{1,1000}?)\*/([>%])\}\}")
_STRING = re.compile(r"""(["'])([^"'\n]*)\1""")
_CALL = re.compile(r"(np[mx])\w*\((\{.*\})\)", re.DOTALL)
_WORDS = re.compile(r"(/?)\s*+([\w/-]*+)\s*+(.*?) ?(/?)\s*+$", re.DOTALL)
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]+)=(?:"([^"]*)"|'([^']*)'|(\S+))""")
_DROPPED_BLOCKS = ("for", "macro", "comment", "capture")
_BRANCHES = ("else", "elif", "elsif", "elseif")
_CONDITIONS = ("if", "unless")
_LINK_TAGS = ("link", "ref", "relref", "post_url")
_CODE_TAGS = ("highlight", "codeblock")
_NPM_VERBS = {"init-create": "init"}


def resolve_templates(text: str, context: PageContext) -> str:
    """Return `text` with its template tags resolved or removed. Those in code stay."""
    if "{%" not in text and "{{" not in text:
        return text
    resolver = _Resolver(text, context)
    runs: list[tuple[bool, list[str]]] = []
    for line, fence in scan_fences(text.split("\n")):
        if not runs or runs[-1][0] != bool(fence):
            runs.append((bool(fence), []))
        runs[-1][1].append(line)
    return "\n".join(resolver.resolve("\n".join(lines), is_code=code) for code, lines in runs)


class _Resolver:
    """Resolves the tags of one page, a run of prose or of code at a time."""

    def __init__(self, text: str, context: PageContext) -> None:
        site, fields = context.site, context.page.fields
        self._context = context
        self._is_template = site.generator == "templates" or site.options("macros") is not None
        self._closed = set(re.findall(r"\{[%{][<%-]? *(?:end|/ *)([\w-]+)", text))
        self._values = {
            **as_mapping(site.settings.get("extra")),
            **fields,
            **dict.fromkeys(("page", "$frontmatter"), fields),
            **dict.fromkeys(("config", "site"), site.settings),
        }
        self._is_raw = False
        self._blocks: list[bool] = []
        """For each open block, whether its text is left out."""

    def resolve(self, text: str, *, is_code: bool) -> str:
        pieces = []
        parts = _RAW_MARK.split(text) if self._is_template or not is_code else [text]
        for index, part in enumerate(parts):
            if index % 2:
                self._is_raw = not part
            elif is_code or self._is_raw:
                pieces.append(self._shown(part))
            else:
                copied = 0
                for token in _TOKEN.finditer(part):
                    pieces.append(self._shown(part[copied : token.start()]))
                    pieces.append(self._shown(self._resolve_token(token)))
                    copied = token.end()
                pieces.append(self._shown(part[copied:]))
        return _ESCAPED_SHORTCODE.sub(r"{{\1\2\3}}", "".join(pieces))

    def _shown(self, text: str) -> str:
        return "" if self._blocks and self._blocks[-1] else text

    def _resolve_token(self, token: re.Match[str]) -> str:
        if token["value"]:
            return self._resolve_value(token)
        if source := token["tag"] or token["shortcode"]:
            return self._resolve_tag(source.strip().removesuffix("-"))
        return "" if token["comment"] and self._is_template else token[0]

    def _resolve_value(self, token: re.Match[str]) -> str:
        code = token["value"].strip().removesuffix("-").strip()
        if call := _CALL.fullmatch(code):
            return _format_npm_command(call[1], parse_literal(call[2]))
        first = code.partition("|")[0].strip()
        if (value := look_up(self._values, first)) and self._context.spend(len(value)):
            return value
        if self._is_template:
            return string[2] if (string := _STRING.fullmatch(first)) else ""
        if self._context.site.generator != "mkdocs":
            return token[0]
        # MkDocs hooks fill such placeholders.
        text, start, end = token.string, token.start(), token.end()
        is_alone = text[start - 1 : start] in ("", "\n") and text[end : end + 1] in ("", "\n")
        if first == "version" and self._context.manual.sources.version:
            return self._context.manual.sources.version
        return "" if is_alone else token[0]

    def _resolve_tag(self, source: str) -> str:
        words = next(_WORDS.finditer(source))
        name, arguments = words[2].removeprefix("end"), words[3]
        is_end = bool(words[1]) or name != words[2]
        if name in (*_DROPPED_BLOCKS, *_CONDITIONS) and name in self._closed:
            if is_end:
                del self._blocks[-1:]
            else:
                self._blocks.append(name in _DROPPED_BLOCKS or not self._shown("text"))
        elif name in _BRANCHES and self._blocks:
            self._blocks[-1] = True
        elif name in _LINK_TAGS:
            target = arguments.strip("\"'")
            return f"<{target}>" if "://" in target else target
        elif name in _CODE_TAGS:
            return "```" if is_end else "```" + arguments.partition(" ")[0].strip("\"'")
        elif name in self._closed or words[4] or name == "figure":
            return self._format_jsx(name, arguments, is_end=is_end, is_empty=bool(words[4]))
        return ""

    def _format_jsx(self, name: str, arguments: str, *, is_end: bool, is_empty: bool) -> str:
        component = re.sub(r"\W", "", name.title()) or "Shortcode"
        if is_end:
            return f"</{component}>"
        attributes = {key: "".join(value) for key, *value in _ATTRIBUTE.findall(arguments)}
        if not attributes and (string := _STRING.match(arguments)):
            attributes["title"] = string[2]
        written = "".join(
            f' {key}="{value.replace(chr(34), "&quot;")}"' for key, value in attributes.items()
        )
        return f"<{component}{written}{' /' if is_empty or name not in self._closed else ''}>"


def _format_npm_command(program: str, options: object) -> str:
    """Return the command that a macro would show in a tab for each package manager."""
    fields = as_mapping(options)
    verb = look_up(fields, "command")
    packages, arguments = (
        as_list(fields.get("packages") or fields.get("package")),
        fields.get("args"),
    )
    if program == "npm":
        words = [_NPM_VERBS.get(verb, verb), *as_list(arguments), *packages]
    else:
        words = [*packages, *as_list(arguments)]
    lines = [f"# {comment}"] if (comment := look_up(fields, "comment")) else []
    lines += map(str, as_list(fields.get("previousCommands")))
    return fence_code("\n".join([*lines, " ".join(map(str, [program, *words]))]), "sh")
