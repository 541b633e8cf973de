"""Fill a page whose frontmatter takes its text from another page, as in a manual with variants."""

import re
from collections.abc import Mapping

from pulpie_cli.readers.manuals.markdown.context import PageContext
from pulpie_cli.readers.manuals.markdown.routes import RouteTable
from pulpie_cli.readers.manuals.markdown.settings import as_mapping, look_up, split_frontmatter
from pulpie_cli.readers.manuals.markdown.site import SUFFIXES

_SECTION_MARK = re.compile(r"""^\[//\]: # ['"(](\w+)['")]$""", re.MULTILINE)
_ONLY_A_COMMENT = re.compile(r"\s*+(?:\{/\*[^\n]*\*/\}\s*+)?")
_LITERAL_CHAR = re.compile(r"\[(\W)\]|\\(\W)")
_MAX_REPLACEMENTS = 50


def borrow_body(context: PageContext, routes: RouteTable) -> tuple[str, str]:
    """Return the page's body, and the file from which its relative links start."""
    page = context.page
    source = look_up(page.fields, "source")
    if source and _ONLY_A_COMMENT.fullmatch(page.body) and (original := routes.find(source)):
        return (original.body if context.spend(len(original.body)) else ""), original.file
    return _follow_ref(page.fields, page.body, context), page.file


def _follow_ref(fields: Mapping[str, object], body: str, context: PageContext) -> str:
    """Return the page that `ref` names, with the words of `replace` and the sections of `body`."""
    reference = look_up(fields, "ref")
    path = context.find(reference, prefers_site=True) if reference.endswith(SUFFIXES) else None
    if path is None:
        return body
    with context.include(path) as original:
        text = _follow_ref(*split_frontmatter(original), context)
    # The keys are regular expressions, and a stranger's could run for hours. Nearly all are plain.
    for pattern, new in list(as_mapping(fields.get("replace")).items())[:_MAX_REPLACEMENTS]:
        old = _LITERAL_CHAR.sub(r"\1\2", pattern)
        if old and isinstance(new, str) and context.spend(text.count(old) * len(new)):
            text = text.replace(old, new)
    own = {name: section for name, section in _split_sections(body) if name}
    return "".join(own.pop(name, section) for name, section in _split_sections(text))


def _split_sections(text: str) -> list[tuple[str, str]]:
    """Return the parts of `text`, each with the name of the two marks around it, if any."""
    first, *rest = _SECTION_MARK.split(text)
    sections, name = [("", first)], ""
    for mark, following in zip(rest[::2], rest[1::2], strict=True):
        name = "" if mark == name else mark
        sections.append((name, following))
    return sections
