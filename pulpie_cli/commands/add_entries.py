"""Decide the entry in pulpie.yaml that each argument of `add` makes or changes."""

import re
from itertools import chain, count
from pathlib import Path

from pulpie_cli.commands.add_arguments import (
    SourceRequest,
    is_path,
    parse_request,
    request_dependency,
)
from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.confinement import PathLimits
from pulpie_cli.library.names import fold_case, local_folders
from pulpie_cli.library.project import (
    PROJECT_FILE_NAME,
    LocatedValue,
    Project,
    ProjectEntry,
    find_project_file,
)
from pulpie_cli.library.project_editor import Keys, set_entry
from pulpie_cli.sources.packages.locks import find_dependencies, find_dependency, find_ecosystems
from pulpie_cli.sources.packages.model import Dependency
from pulpie_cli.sources.packages.wanted import parse_dependency
from pulpie_cli.web.page_keys import source_key

_DEFAULT_FOLDER = "docs/reference/"
_NAME = re.compile(r"\w[\w.-]{0,79}")


class EntryPlanner:
    """Decides each source's entry in the project that one call adds to."""

    def __init__(
        self, here: Path, is_global: bool, limits: PathLimits | None, *, reads_project: bool
    ) -> None:
        self._here, self._limits = here, limits
        file = find_project_file(here)
        self.code = _find_code_folder(here, file) if reads_project else None
        """The folder whose manifests and lock files decide about packages."""
        if is_global:
            self.project = Project.of_library()
        else:
            self.project = Project.at(file or (self.code or here) / PROJECT_FILE_NAME)
        self._entries = {entry.name: entry for entry in self.project.read_if_any()}

    def list_dependencies(self) -> list[Dependency]:
        """Return the direct dependencies of the project."""
        if self.code is None:
            raise BadInput(
                f"{self._here} has no pyproject.toml, package.json or requirements file.",
                remedy="Run this in a project, or name a source, as in pulpie add pypi:flask.",
            )
        if not (dependencies := find_dependencies(self.code)):
            raise BadInput(
                f"The project in {self.code} has no dependencies from a package index.",
                remedy="Name a source, as in pulpie add pypi:flask.",
            )
        return dependencies

    def parse(self, argument: str | Dependency) -> SourceRequest:
        """Parse an argument, which may also be the name of a source to refresh."""
        if isinstance(argument, Dependency):
            assert self.code is not None
            return request_dependency(argument, self.project, self.code)
        entry = self._entries.get(argument)
        if entry and not self._names_dependency(entry):
            return SourceRequest(entry.kind, entry.target, entry.name, dict(entry.qualifiers))
        argument = entry.target if entry else argument.strip()
        if self._limits and is_path(argument):
            self._limits.check_input(self._here / settings.expand_home(argument), argument)
        # An agent is not told what is in a folder that it may not read.
        is_hidden = self._limits and not (is_path(argument) or self._limits.may_read(self._here))
        here = None if is_hidden else self._here
        return parse_request(argument, self.project, self.code, here)

    def plan(
        self, request: SourceRequest, name: str | None, directory: Path | str | None
    ) -> tuple[ProjectEntry, dict[str, str | None]]:
        """Return the entry that a request makes or changes, and the keys to write for it."""
        name = self._choose_name(request, name)
        earlier = self._entries.get(name)
        keys: dict[str, str | None] = {request.kind: request.target, **request.keys}
        if directory is not None or earlier is None:
            keys["directory"] = self._choose_directory(name, directory)
        written = {"name": name} | (_keys_of(earlier, self.project) if earlier else {}) | keys
        location = earlier.location if earlier else name
        values = {key: LocatedValue(value, location) for key, value in written.items() if value}
        entry = self.project.parse_entry(
            {**(earlier.options if earlier else {}), **values}, location
        )
        self._check_directory(entry, earlier)
        if self._limits:
            self._limits.check_directory(str(entry.directory))
            if entry.kind == "path":
                self._limits.check_input(self.project.resolve_input(entry.target, location), name)
        set_entry(self.project, name, keys, dry_run=True)
        return entry, keys

    def record(self, entry: ProjectEntry, keys: Keys, *, dry_run: bool) -> None:
        self._entries[entry.name] = entry
        if not dry_run:
            set_entry(self.project, entry.name, keys)

    def _names_dependency(self, entry: ProjectEntry) -> bool:
        """Tell whether a source's name is also that of a package that the project here uses."""
        if not (self.code and entry.kind == "package" and entry.target.endswith(f":{entry.name}")):
            return False
        package = parse_dependency(entry.target)
        return find_dependency(self.code, package.ecosystem, package.name) is not None

    def _choose_name(self, request: SourceRequest, given: str | None) -> str:
        """Return the name of the source that this already is, or else a free one."""
        same = [entry.name for entry in self._entries.values() if _is_same(entry, request)]
        taken = set(map(fold_case, self._entries))
        if given is not None:
            if not _NAME.fullmatch(given):
                raise BadInput(
                    f"{given!r} cannot name a source.",
                    remedy="Use letters, digits, dots and hyphens.",
                )
            if fold_case(given) in taken and given not in same:
                raise BadInput(
                    f"Another source is named {given}.",
                    remedy=f"Choose another --name, or run pulpie rm --source {given} first.",
                )
            return given
        if same:
            return request.name if request.name in same else same[0]
        suffix = request.target.partition(":")[0] if request.kind == "package" else request.kind
        numbered = (f"{request.name}-{number}" for number in count(2))
        candidates = chain([request.name, f"{request.name}-{suffix}"], numbered)
        return next(name for name in candidates if fold_case(name) not in taken)

    def _choose_directory(self, name: str, given: Path | str | None) -> str:
        """Return the directory as the file spells it, relative to the project."""
        if given is None:
            parent = "" if self.project.is_global else _DEFAULT_FOLDER
            return parent + local_folders([name]).removesuffix("/")
        path = (self._here / settings.expand_home(settings.parse_directory(given))).resolve()
        if not path.is_relative_to(self.project.folder):
            raise BadInput(
                f"{given} is outside {self.project.folder}, where this source is listed.",
                remedy="Choose a directory inside it, or leave out -d.",
            )
        return path.relative_to(self.project.folder).as_posix()

    def _check_directory(self, entry: ProjectEntry, earlier: ProjectEntry | None) -> None:
        if earlier and earlier.directory != entry.directory:
            raise BadInput(
                f"{entry.name} is saved in {earlier.directory} already.",
                remedy=f"Run pulpie rm --source {entry.name} first, or give another --name.",
            )
        for other in self._entries.values():
            is_shared = other.directory == entry.directory and other.name != entry.name
            if is_shared and not (other.is_single_page or entry.is_single_page):
                raise BadInput(
                    f"{entry.directory} belongs to the source {other.name}.",
                    remedy="Choose another directory with -d.",
                )


def _is_same(entry: ProjectEntry, request: SourceRequest) -> bool:
    """Tell whether two are one source, though perhaps at different versions."""
    if entry.kind != request.kind or entry.qualifiers.get("path") != request.keys.get("path"):
        return False
    if entry.kind == "package":
        return parse_dependency(entry.target).package == parse_dependency(request.target).package
    return source_key(entry.target) == source_key(request.target)


def _keys_of(entry: ProjectEntry, project: Project) -> dict[str, str | None]:
    directory = entry.directory.relative_to(project.folder).as_posix()
    return {"directory": directory, **entry.qualifiers}


def _find_code_folder(here: Path, project_file: Path | None) -> Path | None:
    """Return the nearest folder that declares dependencies, within the project or repository."""
    folders = [here, *here.parents]
    repositories = (folder for folder in folders if (folder / ".git").exists())
    top = project_file.parent if project_file else next(repositories, here)
    return next(filter(find_ecosystems, folders[: folders.index(top) + 1]), None)
