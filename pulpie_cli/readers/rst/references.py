"""The places in a manual that can be linked to, and the references that lead to them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

# The domains whose names are dotted, and are looked up from the module and class around them.
SCOPED_DOMAINS = frozenset({"py", "js", "c", "cpp"})
_PAGE_SUFFIX = re.compile(r"\.(?:html|md|rst|txt|ipynb)$")
_TITLED_KINDS = ("label", "doc")


class LinkTarget(NamedTuple):
    """A page, or a place in one."""

    document: str
    """The page's path in the manual, with no suffix."""
    anchor: str = ""
    title: str = ""


class CrossReference(NamedTuple):
    """A reference that can be resolved only when every page has been read."""

    kind: str
    """`label`, `doc`, `url`, `any`, a domain such as `py`, or a type of object such as `term`."""
    name: str
    has_title: bool = False
    scopes: tuple[str, ...] = ()
    """What may come before the name, the innermost first: a class, a module or a program."""


class Inventory:
    """The targets of a manual, by kind and name. The first of a name wins."""

    def __init__(self) -> None:
        self._targets: defaultdict[str, dict[str, LinkTarget]] = defaultdict(dict)
        self.anchors: dict[str, dict[str, str]] = {}
        """For each page, the anchor that each fragment of a URL stands for."""
        self._aliases: dict[str, LinkTarget] = {}
        self._by_last_name: defaultdict[tuple[str, str], list[str]] = defaultdict(list)

    def add(self, kind: str, name: str, target: LinkTarget) -> None:
        if name not in self._targets[kind]:
            self._targets[kind][name] = target
            if kind in SCOPED_DOMAINS:
                self._by_last_name[kind, name.rpartition(".")[2]].append(name)

    def add_alias(self, name: str, target: LinkTarget) -> None:
        """Add the name by which a Python object is defined, which yields to any documented one."""
        self._aliases.setdefault(name, target)

    def count(self, kind: str) -> int:
        return len(self._targets[kind])

    def get(self, kind: str, name: str) -> LinkTarget | None:
        return self._targets[kind].get(name)

    def find(self, reference: CrossReference, document: str) -> LinkTarget | None:
        """Return where a reference on the page `document` leads."""
        if reference.kind == "url":
            return self.follow(reference.name, document)
        kinds = [reference.kind]
        if reference.kind == "any":
            kinds = list(dict.fromkeys([*_TITLED_KINDS, "py", *self._targets]))
        for kind in kinds:
            for name in self._candidates(kind, reference, document):
                if target := self.get(kind, name):
                    return target
        return self._aliases.get(reference.name) if "py" in kinds else None

    def follow(self, url: str, document: str) -> LinkTarget | None:
        """Return where a relative URL leads: to a page's source or its HTML, or else to a label."""
        path, _, fragment = unquote(url).partition("#")
        name = join_document(document, _PAGE_SUFFIX.sub("", path)) if path else document
        name = name if name in self.anchors else posixpath.normpath(f"{name}/index")
        if fragment in self.anchors.get(name, ()):
            return LinkTarget(name, self.anchors[name][fragment])
        if path and name in self.anchors:
            return self.get("doc", name)
        return self.find(CrossReference("any", path or fragment), document)

    def _candidates(self, kind: str, reference: CrossReference, document: str) -> Iterator[str]:
        name = reference.name
        if kind == "doc":
            yield join_document(document, name)
        elif kind in SCOPED_DOMAINS:
            is_suffix, name = name.startswith("."), name.lstrip(".")
            scoped = [f"{scope}.{name}" for scope in reference.scopes]
            yield from [*scoped, name] if is_suffix else [name, *scoped]
            if is_suffix or reference.kind == "any":
                known = self._by_last_name.get((kind, name.rpartition(".")[2]), ())
                yield from (each for each in known if each.endswith(f".{name}"))
        elif kind == "option":
            name = re.sub(r"(?<=\w)[=\[].*", "", name)
            yield from (f"{program} {name}" for program in reference.scopes)
            yield name
        else:
            yield from (name, name.lower())


def join_document(document: str, reference: str) -> str:
    """Return the path in the manual that `reference` names on the page `document`."""
    folder = "" if reference.startswith("/") else posixpath.dirname(document)
    return posixpath.normpath(posixpath.join(folder, reference.lstrip("/")))


def relative_path(document: str, path: str) -> str:
    """Return the link from the page `document` to a path in the manual."""
    folders, parts = document.split("/")[:-1], path.split("/")
    shared = len(posixpath.commonprefix([folders, parts[:-1]]))
    return "/".join([".."] * (len(folders) - shared) + parts[shared:])


def link_start(target: LinkTarget, document: str) -> str:
    """Return the start tag of a link from the page `document` to `target`."""
    path = relative_path(document, f"{target.document}.md")
    path = re.sub(r"[%#?:]", lambda char: f"%{ord(char[0]):02X}", path)
    if target.anchor:
        path = f"{'' if target.document == document else path}#{target.anchor}"
    return f'<a href="{escape(path)}">'
