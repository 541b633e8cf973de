"""Lay out an API reference of either language as pages, within limits on their size."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pulpie_cli.html.fragments import MAX_HEADING_LEVEL
from pulpie_cli.readers.manuals.page import ManualPage
from pulpie_cli.text.anchors import format_anchor
from pulpie_cli.text.fences import code_span
from pulpie_cli.text.links import format_destination
from pulpie_cli.text.strings import format_count, one_line

MAX_OVERLOADS = 12
"""More overloads than this are generated, one for each value of a literal."""

# A reference is committed with its project. That of pandas takes about 4 MB.
_MAX_TOTAL_CHARS = 12_000_000
_MAX_MODULES = 2000
# When a page is this long, each of its long sections becomes a page of its own.
_LONG_PAGE_CHARS = 200_000
_LONG_SECTION_CHARS = 15_000
_MAX_FILE_NAME_CHARS = 150
_UNSAFE_IN_FILE_NAME = re.compile(r"[^\w.$-]+")


class ReferenceSection(NamedTuple):
    """One object with its members."""

    name: str
    render: Callable[[int], str]
    """Returns its Markdown, given the level of its heading."""


@dataclass(slots=True)
class ReferenceModule:
    """What belongs on the page of one module."""

    name: str
    source: str
    introduction: str = ""
    sections: list[ReferenceSection] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    """What it exports that is documented elsewhere, with the name of that section or module."""


@dataclass(slots=True)
class ReferencePlan:
    """The modules of a reference, the most important first."""

    modules: list[ReferenceModule] = field(default_factory=list)
    omitted: int = 0
    """How many modules were left out for the package's size."""
    warnings: list[str] = field(default_factory=list)


def format_heading(name: str, level: int) -> str:
    """Return the heading for a qualified name, below an anchor whose id is that name."""
    heading = f"{'#' * min(level, MAX_HEADING_LEVEL)} {code_span(one_line(name) or '_')}"
    return f"{format_anchor(name)}\n{heading}" if level > 1 else heading


def write_pages(plan: ReferencePlan) -> Iterator[ManualPage]:
    """Yield the pages in the order of their modules' names, with the warnings on the first."""
    rendered = _render_within_limits(plan)
    first = rendered[0][0] if rendered else None
    rendered.sort(key=lambda item: (item[0] is not first, re.split(r"[./]", item[0].name)))
    paths = _PagePaths(module.name for module, _ in rendered)
    for module, texts in rendered:
        paths.place(module, texts)
    for module, texts in rendered:
        blocks = [format_heading(module.name, 1), module.introduction]
        warnings = tuple(plan.warnings) if module is first else ()
        if module is first and plan.omitted:
            note = f"{format_count(plan.omitted, 'module')} of this large package"
            blocks.append(f"> **Note**\n>\n> This reference leaves out {note}.")
            warnings += (f"The API reference leaves out {note}.",)
        long_sections = [
            each
            for each in module.sections
            if each.name in paths.of_sections and each.name in texts
        ]
        links = {each.name: each.name for each in long_sections}
        blocks += [paths.format_links("**On their own pages**", links)]
        blocks += [text for name, text in texts.items() if name not in links]
        blocks += [paths.format_links("## Also exported", module.aliases)]
        markdown = "\n\n".join(filter(None, blocks)) + "\n"
        yield ManualPage(
            paths.of_modules[module.name], module.name, markdown, module.source, warnings
        )
        for name, render in long_sections:
            yield ManualPage(paths.of_sections[name], name, render(1) + "\n", module.source)


def _render_within_limits(plan: ReferencePlan) -> list[tuple[ReferenceModule, dict[str, str]]]:
    """Return each module that has content with the Markdown of its sections, as many as fit."""
    rendered: list[tuple[ReferenceModule, dict[str, str]]] = []
    size = 0
    for module in plan.modules:
        if not module.sections and not module.introduction:
            continue
        texts = {}
        for name, render in module.sections:
            if size < _MAX_TOTAL_CHARS and len(rendered) < _MAX_MODULES:
                texts[name] = render(2)
                size += len(texts[name])
        plan.omitted += any(name not in texts for name, _ in module.sections)
        if texts or not module.sections:
            rendered.append((module, texts))
    return rendered


class _PagePaths:
    """Where each module and section is written. All pages are in one folder."""

    def __init__(self, modules: Iterable[str]) -> None:
        self._taken = {"index"}
        self._links = {name: self._free_file(name) for name in modules}
        self.of_modules = {name: f"api/{file}" for name, file in self._links.items()}
        self.of_sections: dict[str, str] = {}

    def place(self, module: ReferenceModule, texts: dict[str, str]) -> None:
        file = self._links[module.name]
        is_long = len(texts) > 1 and sum(map(len, texts.values())) > _LONG_PAGE_CHARS
        for name, text in texts.items():
            if is_long and len(text) > _LONG_SECTION_CHARS and name not in self._links:
                self._links[name] = self._free_file(name)
                self.of_sections[name] = f"api/{self._links[name]}"
            else:
                self._links.setdefault(name, f"{file}#{name}")

    def format_links(self, label: str, targets: dict[str, str]) -> str:
        items = [
            f"- [{code_span(one_line(name) or '_')}]({format_destination(self._links[target])})"
            for name, target in targets.items()
            if target in self._links
        ]
        return "\n".join([label, "", *items]) if items else ""

    def _free_file(self, name: str) -> str:
        """Return a file name that differs from all others, also where case is ignored."""
        stem = first = _UNSAFE_IN_FILE_NAME.sub(".", name).strip(".-")[:_MAX_FILE_NAME_CHARS] or "_"
        number = 1
        while stem.casefold() in self._taken:
            number += 1
            stem = f"{first}-{number}"
        self._taken.add(stem.casefold())
        return f"{stem}.md"
