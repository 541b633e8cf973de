"""Find a project's dependencies and their versions, from its manifests and lock files.

Development and optional dependencies count, as they hold the test runner and the build tools. The
result does not depend on the platform, so that a laptop and CI agree. Nothing is run.
"""

from pathlib import Path

from pulpie_cli.sources.packages.locks.node.project import NodeProject, is_node_project
from pulpie_cli.sources.packages.locks.python.project import PythonProject, is_python_project
from pulpie_cli.sources.packages.model import Dependency, Ecosystem


def find_ecosystems(folder: Path) -> list[Ecosystem]:
    """Return the ecosystems of which `folder` itself holds a project."""
    found: dict[Ecosystem, bool] = {
        "pypi": is_python_project(folder),
        "npm": is_node_project(folder),
    }
    return [ecosystem for ecosystem, is_present in found.items() if is_present]


def find_dependencies(folder: Path) -> list[Dependency]:
    """Return the direct dependencies, but for the project's own code in other folders.

    At the root of a workspace, those of all its members count.
    """
    return [
        dependency
        for ecosystem in find_ecosystems(folder)
        for dependency in _open_project(folder, ecosystem).direct_dependencies()
        if dependency.kind != "local"
    ]


def find_dependency(folder: Path, ecosystem: Ecosystem, name: str) -> Dependency | None:
    """Return the project's dependency of that name, whether it is direct or not."""
    if ecosystem not in find_ecosystems(folder):
        return None
    return _open_project(folder, ecosystem).find(name)


def find_index(folder: Path, ecosystem: Ecosystem, name: str) -> str:
    """Return the URL of the index that the project's files name for a package, if they do."""
    if ecosystem not in find_ecosystems(folder):
        return ""
    return _open_project(folder, ecosystem).index_for(name)


def _open_project(folder: Path, ecosystem: Ecosystem) -> PythonProject | NodeProject:
    return (PythonProject if ecosystem == "pypi" else NodeProject)(folder.resolve())
