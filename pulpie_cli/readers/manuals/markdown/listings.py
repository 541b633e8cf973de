"""Write a code block as its site shows it: under its title, and without a highlighter's marks."""

import re
from html import escape

_LANGUAGE = re.compile(r"\{? *\.?([\w+#-]*+)(?![=./])")
_TITLE = re.compile(
    r"""(?<![\w-])(?:title|file[nN]ame|file(?!="?[.<])|tab|name)=(?:"([^"]+)"|'([^']+)'|([^\s{"'][^\s}]*))"""
    r"|(?<![\w=\[,])\[([^\s\[\]\d][^\n]{0,200})\](?![\],])"
    r"|^\w+[ :]([\w@\[./-]{0,200}\.[a-z]{1,6})(?: |$)"
)
_FILE_LINE = re.compile(r"(?:/// file: (.+)|<!--- file: (.+) --->|/// copy: \w+)\n")
_HIDDEN = re.compile(r" hidden(?: |$)")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_COMMENT = r"(?://|#|/\*|\{/\*|<!--|--)"
_COMMENT_END = r"(?:\*/\}?|-->)"
_MARK = re.compile(
    rf"(?<![ \t])[ \t]*+{_COMMENT} ?((?:\[!code [^\]\n]{{1,100}}\] ?)+){_COMMENT_END}?$"
    r"| (\[!code [^\]\n]{1,100}\])"
)
_MARK_LINE = re.compile(
    rf"^[ \t]*+{_COMMENT} ?(?:highlight-(?:next-line|start|end)|prettier-ignore"
    rf"|@(?:noErrors|errors: [\d ,]+)) ?{_COMMENT_END}?\n",
    re.MULTILINE,
)
_CUT_BEFORE = re.compile(r"^[ \t]*// ?---cut(?:-before)?---\n", re.MULTILINE)
_CUT_BETWEEN = re.compile(r"^[ \t]*// ?---cut-(start|end|after)---\n", re.MULTILINE)
_INLINE_CHANGE = re.compile(r"((?<!\+)\+\+\+(?!\+)|(?<!-)---(?!-))")
_SCRIPT_LANGUAGES = ("js", "ts", "svelte")
_TERMINAL_STYLE = re.compile(r"</?(?:font|span|b|u|i)(?: [^<>\n]*)?>")
_NPM_LANGUAGES = ("package-install", "npm")


def format_listing(code: str, info: str) -> str:
    """Return the HTML for a fenced block with this info string."""
    if _HIDDEN.search(_QUOTED.sub("", info)):
        return ""
    match = _LANGUAGE.match(info)
    language = match[1].lower() if match else ""
    title = "".join(found.groups("")) if (found := _TITLE.search(info)) else ""
    while file_line := _FILE_LINE.match(code):
        title, code = "".join(file_line.groups("")) or title, code[file_line.end() :]
    if language in _NPM_LANGUAGES:
        language, code = "sh", code if code.startswith("np") else f"npm install {code}"
    if language not in ("md", "markdown", "mdx"):
        code = _MARK_LINE.sub("", _apply_cuts(code))
        code, language = _apply_marks(code, language)
    if language in _SCRIPT_LANGUAGES:
        code, language = _apply_inline_changes(code, language)
    label = f"<p><strong>{escape(title)}</strong></p>" if title else ""
    return f'{label}<pre data-language="{escape(language or "text")}">\n{escape(code)}</pre>\n'


def strip_terminal_styles(code: str) -> str:
    """Return the text of a terminal session whose colours are written as HTML."""
    return _TERMINAL_STYLE.sub("", code)


def _apply_cuts(code: str) -> str:
    """Remove the lines that Twoslash compiles and does not show."""
    if "---cut" not in code:
        return code
    first, *rest = _CUT_BETWEEN.split(_CUT_BEFORE.split(code)[-1])
    return first + "".join(
        text for mark, text in zip(rest[::2], rest[1::2], strict=True) if mark == "end"
    )


def _apply_marks(code: str, language: str) -> tuple[str, str]:
    """Remove Shiki's `[!code ...]` comments. If some mark changed lines, return a diff."""
    if "[!code " not in code:
        return code, language
    is_diff = "[!code --" in code or "[!code ++" in code
    lines, sign, count = [], " ", 0
    for line in code.removesuffix("\n").split("\n"):
        if change := re.search(r"\[!code (\+\+|--)(?::(\d{1,4}))?\]", line):
            sign, count = change[1][0], int(change[2] or 1)
        text = _MARK.sub("", line)
        if text.strip() or text == line:
            lines.append((sign if count > 0 else " ") + text if is_diff else text)
            count -= 1
    return "\n".join(lines), "diff" if is_diff else language


def _apply_inline_changes(code: str, language: str) -> tuple[str, str]:
    """Resolve `+++added+++` and `---removed---`. If anything is removed, return a diff."""
    marks = _INLINE_CHANGE.findall(code)
    if not marks or marks[::2] != marks[1::2] or re.search(r"^(?://|\s)*--- |^---$", code, re.M):
        return code, language
    if "---" not in marks:
        return _INLINE_CHANGE.sub("", code), language
    lines, change = [], ""
    for line in code.removesuffix("\n").split("\n"):
        old = new = ""
        for index, part in enumerate(_INLINE_CHANGE.split(line)):
            if index % 2:
                change = "" if change else part
            else:
                old, new = old + part * (change != "+++"), new + part * (change != "---")
        changed = [sign + text for sign, text in (("-", old), ("+", new)) if text.strip()]
        lines += [f" {old}"] if old == new else changed
    return "\n".join(lines), "diff"
