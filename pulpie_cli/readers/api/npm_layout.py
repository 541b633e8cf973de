"""Find the entry points of an npm package, and the file that an import in it refers to."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from pulpie_cli.core.tree import FileTree

_TYPES_SCOPE = "@types/"

_TYPED_SUFFIXES = (".d.ts", ".d.mts", ".d.cts", ".ts", ".mts", ".cts")
_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")
_SUFFIX = re.compile(r"(?:\.d)?\.[cm]?[jt]s$")
# In order of preference. Others, such as `browser` or `types@<=5.0`, count only if these fail.
_CONDITIONS = ("types", "import", "node", "default", "require")
_MAX_CONDITION_DEPTH = 8
# What a pattern lets through, and nobody is meant to import.
_NOT_PUBLIC = re.compile(r"/(?:_|(?:internals?|dist|build|src|esm|cjs|tests?)/|index$)")


def is_typed(path: str) -> bool:
    return path.endswith(_TYPED_SUFFIXES)


def types_package(name: str) -> str:
    """Return the name under which DefinitelyTyped publishes the declarations of a package."""
    return _TYPES_SCOPE + name.removeprefix("@").replace("/", "__")


class NpmLayout:
    """The files of one package, as its package.json presents them."""

    def __init__(self, tree: FileTree, name: str) -> None:
        self.tree = tree
        self._manifest = _read_manifest(tree)
        self.name = _import_name(name or self._field("name") or "package")
        exports = self._manifest.get("exports")
        self._exports: dict[str, Any] = {".": exports}
        if isinstance(exports, dict) and any(key.startswith(".") for key in exports):
            self._exports = exports

    def entry_points(self) -> dict[str, str]:
        """Return the file for each subpath, such as `.` or `./cors`, the shallowest first."""
        subpaths = dict.fromkeys(
            [".", *(each for key in self._exports for each in self._expand(key))]
        )
        ordered = sorted(subpaths, key=lambda subpath: subpath.count("/"))
        return {subpath: file for subpath in ordered if (file := self.find_entry(subpath))}

    def has_types(self) -> bool:
        """Tell whether the first entry point has type declarations."""
        return is_typed(next(iter(self.entry_points().values()), ""))

    def find_entry(self, subpath: str) -> str | None:
        """Return the declarations for a subpath, or else its JavaScript."""
        targets = list(_match_targets(self._exports, subpath))
        if subpath == ".":
            fields = map(self._field, ("types", "typings", "module", "main"))
            targets += [*filter(None, fields), *(["index"] if "." in self._exports else [])]
        elif self._exports == {".": None}:
            targets = [subpath]
        return self._find_best("", targets)

    def find_import(self, importer: str, specifier: str) -> str | None:
        """Return the file of this package that a relative or `#` specifier names."""
        if specifier.startswith("#"):
            imports = self._manifest.get("imports")
            targets = _match_targets(imports, specifier) if isinstance(imports, dict) else ()
            return self._find_best("", list(targets))
        return self._find_best(posixpath.dirname(importer), [specifier])

    def dependency_range(self, name: str) -> str | None:
        """Return the versions of a dependency that this package asks for, if it is one."""
        for field in ("dependencies", "peerDependencies"):
            dependencies = self._manifest.get(field)
            if isinstance(dependencies, dict) and name in dependencies:
                return str(dependencies[name])
        return None

    @property
    def version(self) -> str:
        return self._field("version")

    def _field(self, name: str) -> str:
        value = self._manifest.get(name)
        return value if isinstance(value, str) else ""

    def _expand(self, subpath: str) -> Iterator[str]:
        """Yield a subpath, or each that its `*` stands for."""
        if "*" not in subpath:
            yield subpath
            return
        for target in _targets(self._exports[subpath]):
            start, star, end = _SUFFIX.sub("", target).removeprefix("./").partition("*")
            # A pattern that opens up every file marks none of them as public.
            if not star or not (start or end):
                continue
            for path in self.tree.under(posixpath.dirname(start)):
                stem = _SUFFIX.sub("", path)
                if is_typed(path) and stem.startswith(start) and stem.endswith(end):
                    expanded = subpath.replace("*", stem[len(start) : len(stem) - len(end)])
                    yield from [] if _NOT_PUBLIC.search(expanded) else [expanded]

    def _find_best(self, folder: str, targets: list[str]) -> str | None:
        for suffixes in (_TYPED_SUFFIXES, _SCRIPT_SUFFIXES):
            for target in targets:
                stem = _SUFFIX.sub("", target)
                flavour = target[-3] if target.endswith(("mjs", "cjs")) else ""
                exact = [target, f"{stem}.d.{flavour}ts"]
                guesses = [f"{base}{end}" for base in (stem, f"{target}/index") for end in suffixes]
                for candidate in (*exact, *guesses):
                    if candidate.endswith(suffixes) and (file := self.tree.find(folder, candidate)):
                        return file
        return None


def _import_name(package: str) -> str:
    """Return the name of the package that an `@types` package describes, or else `package`."""
    if not package.startswith(_TYPES_SCOPE):
        return package
    name = package.removeprefix(_TYPES_SCOPE)
    return "@" + name.replace("__", "/", 1) if "__" in name else name


def _read_manifest(tree: FileTree) -> dict[str, Any]:
    try:
        manifest = json.loads(tree.text("package.json")) if "package.json" in tree else {}
    except (ValueError, RecursionError):
        return {}
    return manifest if isinstance(manifest, dict) else {}


def _match_targets(table: dict[str, Any], key: str) -> Iterator[str]:
    """Yield the targets of a key in `exports` or `imports`, by the most specific pattern."""
    if key in table:
        yield from _targets(table[key])
        return
    for pattern in sorted((each for each in table if "*" in each), key=len, reverse=True):
        start, _, end = pattern.partition("*")
        if key.startswith(start) and key.endswith(end):
            part = key[len(start) : len(key) - len(end)]
            yield from (target.replace("*", part) for target in _targets(table[pattern]))
            return


def _targets(value: object, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list) and depth < _MAX_CONDITION_DEPTH:
        if isinstance(value, dict):
            value = [value[key] for key in dict.fromkeys((*_CONDITIONS, *value)) if key in value]
        for each in value:
            yield from _targets(each, depth + 1)
