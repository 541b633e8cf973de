"""The tables of contents of a manual, which give its pages their order and list them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from html import escape
from typing import NamedTuple

from pulpie_cli.readers.rst.references import LinkTarget, join_document, link_start
from pulpie_cli.readers.rst.syntax import Directive
from pulpie_cli.readers.rst.translator import TranslatedPage, Translator, bold_line_html

_TITLED_ENTRY = re.compile(r"(.*\S)\s*<([^<]*)>")
_PLACEHOLDER = re.compile(r"<x-toctree (\d+)>")
_WILDCARD = re.compile(r"(\*\*+/?|\*|\?|\[[!\w-]+\])")
_WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]"}
_MAX_WILDCARDS = 6  # Each one more multiplies the time of a match that fails.
# The second level of a list repeats other pages, so it is left out of one that has this many lines.
_MAX_LISTED = 1000


class _Entry(NamedTuple):
    title: str
    target: str
    """A page's name, or a URL."""


class _Toctree(NamedTuple):
    entries: list[_Entry]
    is_flat: bool
    has_sections: bool


class Toctrees:
    """The `toctree` directives of a manual."""

    def __init__(self, documents: Collection[str], suffixes: tuple[str, ...]) -> None:
        self._documents, self._suffixes = documents, suffixes
        self._toctrees: list[_Toctree] = []
        self.children: defaultdict[str, list[str]] = defaultdict(list)
        """The pages that each page lists, in order."""

    def directive(self, directive: Directive, page: Translator) -> str:
        options = directive.options
        entries = list(self._read_entries(directive, page))
        if "reversed" in options:
            entries.reverse()
        self.children[page.document] += (entry.target for entry in entries)
        if "hidden" in options:
            return ""
        is_flat = directive.number("maxdepth") == 1
        self._toctrees.append(_Toctree(entries, is_flat, "titlesonly" not in options))
        caption = bold_line_html(escape(options.get("caption", "")))
        return f"{caption}<x-toctree {len(self._toctrees) - 1}>"

    def _read_entries(self, directive: Directive, page: Translator) -> Iterator[_Entry]:
        seen = {page.document}
        for line in filter(None, map(str.strip, directive.text.split("\n"))):
            titled = _TITLED_ENTRY.fullmatch(line)
            title, target = titled.groups() if titled else ("", line)
            if "://" in target:
                yield _Entry(title or target, target)
                continue
            name = join_document(page.document, target)
            if name not in self._documents and name.endswith(self._suffixes):
                name = name.rpartition(".")[0]
            names = [name]
            if "glob" in directive.options and _WILDCARD.search(name):
                names = sorted(set(filter(glob_pattern(name).fullmatch, self._documents)) - seen)
            seen.update(names)
            if page.spend(sum(map(len, names))):
                yield from (_Entry(title, name) for name in names)

    def order(self, start: list[str]) -> Iterator[str]:
        """Yield the names in `start`, each followed by all that it leads to, and none twice.

        A page's children are looked up after it is yielded, so it may be read in between.
        """
        waiting, seen = start[::-1], set()
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                yield name
                waiting += reversed(self.children.get(name, ()))

    def expand(self, html: str, document: str, pages: Mapping[str, TranslatedPage]) -> str:
        """Replace the placeholders of a page with lists of links, at most two levels deep."""
        spare = _MAX_LISTED

        def link(target: LinkTarget) -> str:
            return f"{link_start(target, document)}{escape(target.title)}</a>"

        def item(entry: _Entry, toctree: _Toctree) -> str:
            nonlocal spare
            if not (page := pages.get(entry.target)):
                html = f'<a href="{escape(entry.target)}">{escape(entry.title)}</a>'
                return f"<li>{html}</li>" if "://" in entry.target else ""
            below = [] if toctree.is_flat or spare <= 0 else self._below(page, toctree, pages)
            spare -= len(below)
            sublist = "".join(f"<li>{link(target)}</li>" for target in below)
            own = link(LinkTarget(page.document, "", entry.title or page.title))
            return f"<li>{own}<ul>{sublist}</ul></li>"

        def write(match: re.Match[str]) -> str:
            toctree = self._toctrees[int(match[1])]
            return f"<ul>{''.join(item(entry, toctree) for entry in toctree.entries)}</ul>"

        return _PLACEHOLDER.sub(write, html)

    def _below(
        self, page: TranslatedPage, toctree: _Toctree, pages: Mapping[str, TranslatedPage]
    ) -> list[LinkTarget]:
        """Return the pages that a page lists, or else its sections."""
        children = [pages[name] for name in self.children.get(page.document, ()) if name in pages]
        if children or not toctree.has_sections:
            return [LinkTarget(child.document, "", child.title) for child in children]
        sections = (section for section in page.sections if section.level == 2)
        return [LinkTarget(page.document, section.anchor, section.text) for section in sections]


@lru_cache(256)
def glob_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a pattern of Sphinx's, in which only `**` matches a slash."""
    parts = _WILDCARD.split(pattern, _MAX_WILDCARDS)
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (
        _WILDCARDS.get(part) or (".*" if part[0] == "*" else part.replace("[!", "[^"))
        for part in parts[1::2]
    )
    try:
        return re.compile("".join(parts))
    except re.error:  # Such as for a range that runs backwards.
        return re.compile(re.escape(pattern))
