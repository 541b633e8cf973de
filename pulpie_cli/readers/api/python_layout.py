"""Work out which files of a wheel, source archive or repository are which Python modules."""

import posixpath
import re
from typing import NamedTuple

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.api.package_dirs import read_package_dirs

_PROJECT_FILES = frozenset({"pyproject.toml", "setup.py", "setup.cfg"})
_SOURCE_FOLDERS = frozenset({"src", "lib", "Lib", "lib3", "python", "source", "purelib", "platlib"})
_INIT_FILES = ("__init__.py", "__init__.pyi")
_MAX_DECLARED_FOLDERS = 50  # Each may span the whole tree.
# Top-level names that are part of a project's repository, and not of what it installs.
_TOOLING = re.compile(
    r"_?(?:tests?|testing|test_\w+|\w+_tests?|docs?|docs?_src|examples?|samples?|demos?|scripts?"
    r"|tools|utils|bench\w*|asv_bench|build\w*|ci|setup\w*|ez_setup|conftest|noxfile|tasks|fabfile"
    r"|versioneer|manage|runtests|\w+_build|vendor\w*|third_party)"
)


class ModuleFiles(NamedTuple):
    """The files of one module. A namespace package has neither."""

    source: str = ""
    stub: str = ""
    is_package: bool = False


class PythonLayout:
    """The modules of a tree, by import name."""

    def __init__(self, tree: FileTree, package: str) -> None:
        self.tree, self._package = tree, _normalize(package)
        self._files = [path for path in tree.paths if path.endswith((".py", ".pyi"))]
        self._package_folders = {
            posixpath.dirname(path)
            for path in self._files
            if posixpath.basename(path) in _INIT_FILES
        }
        self.modules: dict[str, ModuleFiles] = {}
        self._roots: dict[str, str] = {}
        self._add_declared_folders()
        for root, paths in self._group_by_root():
            for path in paths:
                self._add(root, path)
        self._children: dict[str, list[str]] = {}
        for name in sorted(self.modules):
            self._children.setdefault(name.rpartition(".")[0], []).append(name)

    def submodules(self, name: str) -> list[str]:
        """Return the full names of the modules directly inside a package, sorted."""
        return self._children.get(name, [])

    def top_level_names(self) -> list[str]:
        """Return the packages and modules that the distribution installs, as best it can tell."""
        names = self.submodules("")
        if declared := [name for name in self._declared_names() if name in names]:
            return [name for name in declared if not _TOOLING.fullmatch(name)] or declared
        first_word = self._package.partition("_")[0]
        for wanted in (self._package, self._package.replace("_", ""), first_word):
            if named := [name for name in names if name.lower() == wanted]:
                return named
        names = [name for name in names if not _TOOLING.fullmatch(name)]
        in_source_folder = [name for name in names if self._roots[name]]
        packages = [name for name in names if self.modules[name].is_package]
        return [name for name in packages if name in in_source_folder] or packages or names

    def _declared_names(self) -> list[str]:
        """Return the names in the distribution's metadata: all that a wheel holds, or a list."""
        for path in self.tree.paths:
            folder, name = posixpath.split(path)
            if name == "WHEEL" and folder.endswith(".dist-info") and "/" not in folder:
                return [name for name in self.submodules("") if not self._roots[name]]
            project, suffix = posixpath.splitext(posixpath.basename(folder))
            is_own = suffix == ".egg-info" and _normalize(project) == self._package
            if name == "top_level.txt" and is_own:
                return sorted(set(self.tree.text(path).split()))
        return []

    def _add_declared_folders(self) -> None:
        """Add the modules in the folders of `package_dir`, which then go by no other name."""
        folders = list(read_package_dirs(self.tree).items())[:_MAX_DECLARED_FOLDERS]
        added: set[str] = set()
        for package, folder in sorted(folders, key=lambda item: -len(item[1])):
            is_renamed = package and not f"/{folder}".endswith(f"/{package.replace('.', '/')}")
            if is_renamed or (folder and not package):
                paths = [path for path in self.tree.under(folder) if path not in added]
                added.update(paths)
                for path in paths:
                    self._add(folder, path, package)
        self._files = [path for path in self._files if path not in added]

    def _group_by_root(self) -> list[tuple[str, list[str]]]:
        """Return each folder that could be on `sys.path` with its files, the likeliest first."""
        projects = {
            posixpath.dirname(path)
            for path in self.tree.paths
            if posixpath.basename(path) in _PROJECT_FILES
        }
        groups: dict[tuple[bool, bool, int, str], list[str]] = {}
        for path in self._files:
            root = self._find_root(path, projects)
            is_tooling = any(_TOOLING.fullmatch(part) for part in root.split("/"))
            groups.setdefault((is_tooling, False, root.count("/"), root), []).append(path)
        # A package may also sit in a folder of any name, which setup.py alone declares.
        for folder in self._package_folders:
            parent = posixpath.dirname(folder)
            if parent and parent not in self._package_folders:
                is_named = posixpath.basename(folder).lower() == self._package
                paths = [path for path in self.tree.under(folder) if is_named]
                groups.setdefault((True, True, parent.count("/"), parent), []).extend(paths)
        return [(key[-1], groups[key]) for key in sorted(groups)]

    def _find_root(self, path: str, projects: set[str]) -> str:
        root = folder = ""
        for name in path.split("/")[:-1]:
            folder = posixpath.join(folder, name)
            if folder in self._package_folders and not (name == "src" and not root):
                break
            if name in _SOURCE_FOLDERS or folder in projects:
                root = folder
        return root

    def _add(self, root: str, path: str, package: str = "") -> None:
        """Add a file below `root`, which is the folder of `package` or else on `sys.path`."""
        stem, suffix = posixpath.splitext(path[len(root) :].lstrip("/"))
        parts = [*filter(None, package.split(".")), *stem.split("/")]
        is_package = parts[-1] == "__init__"
        parts = parts[:-1] if is_package else parts
        if not parts or suffix not in (".py", ".pyi"):
            return
        parts[0] = parts[0].removesuffix("-stubs")
        if not all(part.isidentifier() for part in parts):
            return
        name = ".".join(parts)
        known = self.modules.get(name, ModuleFiles())
        if (known.source or known.stub) and self._roots[name] != root:
            return
        if known.is_package and not is_package and (known.source or known.stub):
            return
        source, stub = (known.source, path) if suffix == ".pyi" else (path, known.stub)
        self.modules[name] = ModuleFiles(source, stub, is_package or known.is_package)
        self._roots[name] = root
        while name := name.rpartition(".")[0]:
            self.modules.setdefault(name, ModuleFiles(is_package=True))
            self._roots.setdefault(name, root)


def _normalize(package: str) -> str:
    return re.sub(r"[-_.]+", "_", package.rpartition(":")[2]).lower()
