"""Directives for code: written in place, or taken from a file with `literalinclude`."""

import ast
import posixpath
import re
import textwrap
import warnings
from collections.abc import Mapping
from difflib import unified_diff
from html import escape

from pulpie_cli.readers.detection.suffixes import LANGUAGES, type_of_name
from pulpie_cli.readers.rst.syntax import Directive
from pulpie_cli.readers.rst.translator import DirectiveRule, Translator, bold_line_html, strip_tags
from pulpie_cli.text.html_tags import TEX_TAG, VERBATIM_ATTRIBUTE

_Definition = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef

_LANGUAGE_NAMES = {"none": "", "text": "", "guess": "", "py": "python", "python3": "python"}
_DOCTEST_NOISE = re.compile(r"(?<![ \t])[ \t]*+#\s*doctest:.+$|^[ \t]*+<BLANKLINE>$", re.MULTILINE)
_PYTHON_LINE = re.compile(r"^ *+(?:def \w|class \w|from [\w.]+ import |[\w.]+ = )", re.MULTILINE)
_IPYTHON_HINT = re.compile(r"^@(?:savefig|verbatim|doctest|okexcept|okwarning).*\n", re.MULTILINE)
_MAX_RANGES = 100  # Each may cover the whole file.
_LINE_RANGE = re.compile(r"(\d{0,9})(-?)(\d{0,9})")
# The language of each directive that holds code and takes no language as its argument.
_CODE_DIRECTIVES = {
    "doctest": "pycon",
    "testcode": "python",
    "testoutput": "",
    "ipython": "python",
    "jupyter-execute": "python",
    "productionlist": "",
    "mermaid": "mermaid",
    "graphviz": "dot",
    "digraph": "dot",
    "graph": "dot",
    "uml": "plantuml",
}


def code_html(code: str, language: str) -> str:
    """Return a code block. The language `default` is Python, if the code looks like it."""
    language = _LANGUAGE_NAMES.get(language := language.lower(), language)
    if language in ("default", "python", "pycon", "pycon3") and code.lstrip().startswith(">>>"):
        code, language = _DOCTEST_NOISE.sub("", code), "pycon"
    elif language == "default":
        is_python = _PYTHON_LINE.search(code) or parse_python(textwrap.dedent(code))
        language = "console" if code.startswith("$ ") else "python" if is_python else ""
    language = language if re.fullmatch(r"[\w+#.-]{,30}", language) else ""
    return f'<pre data-language="{language}" {VERBATIM_ATTRIBUTE}>\n{escape(code, False)}</pre>'


def parse_python(code: str) -> ast.Module | None:
    """Return the syntax tree of Python code, or None if it is not valid."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _captioned(directive: Directive, page: Translator, code: str, language: str) -> str:
    if "dedent" in directive.options:
        width = directive.number("dedent", -1)
        lines = (line[width:] for line in code.split("\n"))
        code = textwrap.dedent(code) if width < 0 else "\n".join(lines)
    caption = page.inline(directive.options.get("caption", ""))
    return bold_line_html(caption) + code_html(code, language)


def _code_block(directive: Directive, page: Translator) -> str:
    language = next(iter(directive.head.split()), page.language)
    return _captioned(directive, page, directive.body, language)


def _fixed_language(directive: Directive, page: Translator) -> str:
    if "hide" in directive.options or "suppress" in directive.options:
        return ""
    code = directive.body
    if directive.name == "doctest":
        code = _DOCTEST_NOISE.sub("", code)
    elif directive.name == "ipython":
        code = _IPYTHON_HINT.sub("", code)
    return _captioned(directive, page, code, _CODE_DIRECTIVES[directive.name])


def _plot(directive: Directive, page: Translator) -> str:
    """Write the code of a figure, if the page shows it. The figure itself needs that code run."""
    default = str(page.settings.flag("plot_include_source"))
    if directive.options.get("include-source", default).lower() in ("false", "no", "0"):
        return ""
    if directive.head:
        file = page.read_file(directive.head.split()[0])
        return code_html(file[1], "python") if file else ""
    is_doctest = re.search(r"^>>> ", directive.body, re.MULTILINE)
    return page.blocks(directive.body) if is_doctest else code_html(directive.body, "python")


def _highlight(directive: Directive, page: Translator) -> str:
    page.language = directive.head
    return ""


def _parsed_literal(directive: Directive, page: Translator) -> str:
    # A line's own markup goes, and its substitutions stay to be filled in.
    html = re.sub(r"<(?!/?x-substitution)[^<>]*>", "", page.inline(directive.text))
    return f"<pre>\n{html}</pre>" if strip_tags(html) else ""


def _math(directive: Directive, page: Translator) -> str:
    formulas = (part.strip() for part in re.split(r"\n\s*\n", directive.text))
    return "".join(display_math_html(formula) for formula in formulas if formula)


def display_math_html(tex: str) -> str:
    if "&" in tex and "\\begin" not in tex:
        tex = f"\\begin{{aligned}}\n{tex}\n\\end{{aligned}}"
    return f"<{TEX_TAG}>$$\n{escape(tex)}\n$$</{TEX_TAG}>"


def _literal_include(directive: Directive, page: Translator) -> str:
    if not (file := page.read_file(directive.argument)):
        return ""
    (path, code), options = file, directive.options
    language = options.get("language") or _language_of(path) or page.language
    try:
        lines = _select_lines(code, options)
    except LookupError as error:
        page.warn(f"The included file {path} has no {error.args[0]}, and is left out.")
        return ""
    if "diff" in options and (old := page.read_file(options["diff"])):
        names = options["diff"], directive.argument
        lines = list(unified_diff(old[1].splitlines(), lines, *names, lineterm=""))
        language = "diff"
    before, after = ([options[key]] if key in options else [] for key in ("prepend", "append"))
    code = "\n".join([*before, *lines, *after])
    if "tab-width" in options:
        code = code.expandtabs(min(directive.number("tab-width", 8), 8))
    title = bold_line_html(escape(directive.argument)) if options.get("caption") == "" else ""
    return title + _captioned(directive, page, code, language)


def _language_of(path: str) -> str:
    return LANGUAGES.get(type_of_name(posixpath.basename(path)), "")


def _select_lines(code: str, options: Mapping[str, str]) -> list[str]:
    """Return the lines that the options ask for. Raise LookupError with what is missing."""
    lines = code.removesuffix("\n").split("\n")
    if name := options.get("pyobject"):
        lines = lines[_find_definition(code, name)]
    if marker := options.get("start-at") or options.get("start-after"):
        lines = lines[_find_line(lines, marker, 0) + ("start-at" not in options) :]
    if marker := options.get("end-at") or options.get("end-before"):
        is_kept = "end-at" in options
        lines = lines[: _find_line(lines, marker, 0 if is_kept else 1) + is_kept]
    if ranges := options.get("lines"):
        numbers: dict[int, None] = {}
        for part in ranges.replace(" ", "").split(",", _MAX_RANGES):
            if not (match := _LINE_RANGE.fullmatch(part)):
                raise LookupError("such lines")
            first = max(int(match[1] or 1), 1)
            last = int(match[3] or len(lines)) if match[2] else first
            numbers |= dict.fromkeys(range(first - 1, min(last, len(lines))))
        lines = [lines[number] for number in numbers]
    return lines


def _find_line(lines: list[str], marker: str, start: int) -> int:
    for index in range(start, len(lines)):
        if marker in lines[index]:
            return index
    raise LookupError(f"line with {marker!r}")


def _find_definition(code: str, name: str) -> slice:
    """Return the lines of the class or function with this dotted name, with its decorators."""
    tree = parse_python(code)
    body, lines = tree.body if tree else [], slice(0)
    for part in name.split("."):
        for node in body:
            if isinstance(node, _Definition) and node.name == part:
                first = min(each.lineno for each in (node, *node.decorator_list))
                body, lines = node.body, slice(first - 1, node.end_lineno)
                break
        else:
            raise LookupError(f"object {name}")
    return lines


CODE_DIRECTIVES: dict[str, DirectiveRule] = {
    **dict.fromkeys(("code-block", "code", "sourcecode", "code-cell", "prompt"), _code_block),
    **dict.fromkeys(_CODE_DIRECTIVES, _fixed_language),
    "highlight": _highlight,
    "literalinclude": _literal_include,
    "math": _math,
    "parsed-literal": _parsed_literal,
    "plot": _plot,
}
