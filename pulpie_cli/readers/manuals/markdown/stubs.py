"""Fill the API stubs of mkdocstrings, MkAutoDoc and doc-builder from the package's source."""

import re
import textwrap
from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING

from pulpie_cli.readers.manuals.markdown.context import ManualContext, PageContext
from pulpie_cli.readers.manuals.markdown.includes import scan_fences
from pulpie_cli.readers.manuals.markdown.settings import as_list, as_mapping, load_settings, look_up
from pulpie_cli.text.anchors import find_ids, format_anchor

if TYPE_CHECKING:
    from pulpie_cli.readers.api.python import ApiObject, PythonApi

_STUB = re.compile(
    r"( *)(?:(#{1,6}) +)?(?:::: ?|(?P<auto>\[\[autodoc\]\] +))(?P<name>[^\W\d][\w.]*) *"
)
_HEADING = re.compile(r"(#{1,6}) +\S")
_MEMBERS_FLAG = re.compile(r"^ *:members:(.*)", re.MULTILINE)
_PLAIN_FILTER = re.compile(r"(!?)(\^?\w+(?:\[\^_\])?\$?)")
_ESCAPED_COMPONENT = re.compile(r"\\<(?=/?[A-Z][a-z]+[ >])")
_OPTION_GROUPS = ("selection", "rendering", "options")
_MAX_LEVEL = 6

_Options = Mapping[str, object]


class StubFiller:
    """Writes the signatures and docstrings for the stubs of one manual."""

    def __init__(self, manual: ManualContext) -> None:
        self._sources = manual.sources
        handlers = as_mapping((manual.site.options("mkdocstrings") or {}).get("handlers"))
        self._defaults = _read_options(handlers.get("python"))
        self._ids: dict[str, str] = {}
        """The id of each object that has been written, by the name under which it is defined."""

    @cached_property
    def _apis(self) -> "list[PythonApi]":
        from pulpie_cli.readers.api.python import PythonApi

        trees = filter(None, (self._sources.code, self._sources.tree))
        return [
            PythonApi(tree, self._sources.package, self._sources.load_package) for tree in trees
        ]

    def fill(self, text: str, context: PageContext) -> str:
        """Return `text` with Markdown in place of each stub."""
        if ":::" not in text and "[[autodoc]]" not in text:
            return text
        lines, output = list(scan_fences(text.split("\n"))), []
        number, level = 0, 1
        while number < len(lines):
            (line, fence), number = lines[number], number + 1
            stub = None if fence else _STUB.fullmatch(line)
            if not stub or not self._is_stub(stub):
                if not fence and (heading := _HEADING.match(line)):
                    level = len(heading[1])
                output.append(line)
                continue
            start, margin = number, stub[1]
            while number < len(lines) and lines[number][0].startswith(f"{margin}  "):
                number += 1
            options = self._parse_options("\n".join(line for line, _ in lines[start:number]))
            stub_level = min(len(stub[2] or "") or level + 1, _MAX_LEVEL)
            written = self._write(stub["name"], options, stub_level, context)
            if stub["auto"]:  # These docstrings may have components.
                written = _ESCAPED_COMPONENT.sub("<", written)
            output += ["", textwrap.indent(written, margin), ""]
        return "\n".join(output)

    def find_id(self, name: str) -> str:
        """Return the id under which an object is shown, or else its class is, or ""."""
        found = self._find(name) if self._ids else None
        if found is None:
            return ""
        defined_as = found[1].defined_as
        owner = defined_as.rpartition(".")[0] if found[1].kind == "attribute" else ""
        return self._ids.get(defined_as) or self._ids.get(owner, "")

    def _is_stub(self, line: re.Match[str]) -> bool:
        """Tell a stub from a container such as `::: tip`."""
        name = line["name"]
        return bool(line["auto"] or "." in name or any(api.find(name) for api in self._apis))

    def _parse_options(self, block: str) -> _Options:
        if block.lstrip().startswith("- "):
            names = block.replace("- ", " ").split()
            return {} if "all" in names else {"members": names}
        if block.lstrip().startswith(":"):
            flag = _MEMBERS_FLAG.search(block)
            members = (flag[1].split() or "true") if flag else "false"
            return {"members": members, "inherited_members": "true"}
        return {**self._defaults, **_read_options(load_settings(textwrap.dedent(block)))}

    def _find(self, name: str) -> "tuple[PythonApi, ApiObject] | None":
        """Look up a full name, or else one that starts below the package."""
        for full_name in (name, f"{self._sources.package.replace('-', '_')}.{name}"):
            for api in self._apis:
                if found := api.find(full_name):
                    return api, found
        return None

    def _write(self, name: str, options: _Options, level: int, context: PageContext) -> str:
        from pulpie_cli.readers.api.pages import format_heading
        from pulpie_cli.readers.api.python_markdown import RenderOptions, render_object

        if not context.spend(1):
            return ""
        if not (found := self._find(name)):
            context.warn(f"the source of {name} is not in the package, so only its name is shown.")
            return format_heading(name, level)
        api, subject = found
        filters = [str(each) for each in as_list(options.get("filters"))]
        has_heading = subject.kind != "module" or _is_on(options, "show_root_heading")
        render_options = RenderOptions(
            heading=has_heading,
            members=_listed_members(options),
            is_wanted=partial(_passes, filters) if filters else None,
            inherited=_is_on(options, "inherited_members"),
            inherited_packages=tuple(
                str(name).partition(".")[0] for name in as_list(options.get("preload_modules"))
            ),
            keep_references=True,
        )
        markdown = render_object(api, subject, level, render_options)
        if not context.spend(len(markdown)):
            return ""
        markdown = markdown if has_heading else f"{format_anchor(name)}\n\n{markdown}"
        for shown in (each for line in markdown.split("\n") for each in find_ids(line)):
            if member := api.find(shown):
                self._ids.setdefault(member.defined_as, shown)
        return markdown


def _read_options(value: object) -> _Options:
    """Return the options of a stub or a handler. Old versions split them in two groups."""
    groups = (as_mapping(as_mapping(value).get(key)) for key in _OPTION_GROUPS)
    return {key: option for group in groups for key, option in group.items()}


def _is_on(options: _Options, key: str) -> bool:
    return look_up(options, key).lower() in ("true", "yes") or isinstance(options.get(key), list)


def _listed_members(options: _Options) -> tuple[str, ...] | None:
    if isinstance(members := options.get("members"), list):
        return tuple(dict.fromkeys(map(str, members)))
    return () if look_up(options, "members").lower() in ("false", "no") else None


def _passes(filters: list[str], name: str) -> bool:
    """Apply the filters that are plain words. A stranger's regular expression is never run."""
    verdicts = [
        not plain[1]
        for text in filters
        if (plain := _PLAIN_FILTER.fullmatch(text)) and re.search(plain[2], name)
    ]
    return verdicts[-1] if verdicts else not name.startswith("_")
