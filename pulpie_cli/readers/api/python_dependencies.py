"""Find the modules of the packages that a Python release declares as its dependencies."""

import re
import sys
from functools import cached_property

from packaging.metadata import parse_email
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.api.python_layout import PythonLayout
from pulpie_cli.readers.manuals.page import PackageLoader

# Each is a download. Flask's manual needs three.
_MAX_PACKAGES = 8
_METADATA = re.compile(r"PKG-INFO|[^/]+\.dist-info/METADATA")
_REQUIRES_FILE = re.compile(r"(?:.*/)?([^/]+)\.egg-info/requires\.txt")
# Their classes, such as Protocol, stand for those of the standard library.
_BACKPORTS = frozenset({"typing_extensions", "mypy_extensions", "exceptiongroup", "six"})
_AFFIX = re.compile(r"^py(?:thon)?-?|-py(?:thon)?$")
_DISTRIBUTIONS = {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "google-protobuf": "protobuf",
    "grpc": "grpcio",
    "pil": "pillow",
    "rest-framework": "djangorestframework",
    "sklearn": "scikit-learn",
}


class PythonDependencies:
    """The declared dependencies of one release. Each is loaded when one of its modules is named."""

    def __init__(self, tree: FileTree, package: str, load_package: PackageLoader | None) -> None:
        self._tree, self._package = tree, canonicalize_name(package)
        self._load_package = load_package
        self._layouts: dict[str, PythonLayout | None] = {}

    def find_layout(self, module: str) -> PythonLayout | None:
        """Return the layout of the dependency that has this module, if one does."""
        if not self._load_package or not (name := self._find_distribution(module)):
            return None
        if name not in self._layouts and len(self._layouts) < _MAX_PACKAGES:
            tree = self._load_package(name, self._specifiers[name])
            self._layouts[name] = PythonLayout(tree, name) if tree else None
        layout = self._layouts.get(name)
        return layout if layout and module in layout.modules else None

    def _find_distribution(self, module: str) -> str:
        """Tell by its name which dependency has a module, since metadata does not say."""
        parts = module.split(".")
        if parts[0] in sys.stdlib_module_names or parts[0] in _BACKPORTS:
            return ""
        # In a namespace, such as zope.interface, the distribution is named for several parts.
        names = (canonicalize_name("-".join(parts[:end])) for end in range(len(parts), 0, -1))
        return next(filter(None, map(self._by_import_name.get, names)), "")

    @cached_property
    def _by_import_name(self) -> dict[str, str]:
        declared = self._specifiers
        return {
            **{_AFFIX.sub("", name): name for name in declared},
            **{module: name for module, name in _DISTRIBUTIONS.items() if name in declared},
            **{name: name for name in declared},
        }

    @cached_property
    def _specifiers(self) -> dict[str, str]:
        """The range of each dependency. Markers are not evaluated, so that all machines agree."""
        specifiers: dict[str, str] = {}
        for line in self._read_requirements():
            try:
                requirement = Requirement(line)
            except InvalidRequirement:
                continue
            name = canonicalize_name(requirement.name)
            if name != self._package and not requirement.url:
                specifiers.setdefault(name, str(requirement.specifier))
        return specifiers

    def _read_requirements(self) -> list[str]:
        """Return Requires-Dist, or the list that setuptools wrote in its place until 2023."""
        tree = self._tree
        path = next(filter(_METADATA.fullmatch, tree.paths), "")
        if path and (lines := parse_email(tree.text(path))[0].get("requires_dist")):
            return sorted(lines, key=lambda line: "extra" in line.partition(";")[2])
        for match in filter(None, map(_REQUIRES_FILE.fullmatch, tree.paths)):
            if canonicalize_name(match[1]) == self._package:
                return tree.text(match[0]).split("\n")
        return []
