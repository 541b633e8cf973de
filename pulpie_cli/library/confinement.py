"""Limit the folders, saved pages and files that a remote caller or an agent may name."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.files import translate_os_errors
from pulpie_cli.library.instructions import is_instruction_file, is_instruction_folder
from pulpie_cli.library.pages import find_page, split_line_number

_NETWORK_PREFIXES = ("\\\\", "\\??\\")


class UnconfinedPaths:
    """Absolute local paths. For the user's own agent, which could reach those without pulpie."""

    def to_write(self, directory: str = "", filename: str = "") -> Path | None:
        """Return the folder to save in; None for the global library."""
        folder = self.to_read(directory)
        _refuse_instructions(folder, filename, settings.library_dir())
        return folder

    def to_read(self, directory: str = "") -> Path | None:
        """Return the folder to look in; None for the default ones."""
        refuse_network_path(PurePath(directory), [settings.library_dir()])
        return _require_absolute("directory", directory) if directory else None

    def to_project(self, project: str) -> Path | None:
        """Return the folder of a project to add docs to; None for the global library."""
        if project:
            _require_absolute("project", project)
        folder = self.to_write(project)
        if folder and not os.path.isdir(folder):  # noqa: PTH112
            raise BadInput(f"{folder} is not a folder.", remedy="Give the project's top folder.")
        return folder

    def page(self, name: str, directory: str = "") -> str:
        """Return the name by which to look up a saved page."""
        refuse_network_path(PurePath(name), [settings.library_dir()])
        return name


@dataclass(frozen=True, slots=True)
class ConfinedPaths:
    """Paths for callers over HTTP. Nothing outside `root` is read, written or said to exist."""

    root: Path
    """The global library, with symbolic links resolved."""

    def to_write(self, directory: str = "", filename: str = "") -> Path | None:
        folder = self._resolve_inside(self.root, directory) if directory else None
        _refuse_instructions(folder, filename, self.root)
        return folder

    def to_read(self, directory: str = "") -> Path:
        with translate_os_errors("make", self.root):
            self.root.mkdir(parents=True, exist_ok=True)
        return self._resolve_inside(self.root, directory)

    def to_project(self, project: str) -> None:
        if project:
            raise BadInput("This server cannot reach a project's files.", remedy="Omit project.")

    def page(self, name: str, directory: str = "") -> str:
        """Return the page's file as `find` does, with any #anchor or :line kept."""
        name, line = split_line_number(name)
        name, mark, anchor = name.partition("#")
        return f"{self.find(name, directory)}{mark}{anchor}{'' if line is None else f':{line}'}"

    def find(self, name: str, directory: str = "") -> Path:
        """Return the file of a page that is named by its path or its URL."""
        folder = self.to_read(directory)
        if "://" not in name:
            for path in (
                self._resolve_inside(folder, name),
                self._resolve_inside(folder, f"{name}.md"),
            ):
                if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on too long a name)
                    return find_page(str(path), [folder], anywhere=False).path
            name = f"https://{name}"
        return find_page(name, [folder], anywhere=False).path

    def _resolve_inside(self, folder: Path, written: str) -> Path:
        # Checked as written first: on Windows, merely to resolve \\host\share calls that host.
        path = Path(os.path.normpath(folder / written))
        if "\0" not in written and path.is_relative_to(self.root):
            real = Path(os.path.realpath(path))
            if real.is_relative_to(self.root):
                return real
        raise BadInput(
            f"{written!r} is outside this server's library.",
            remedy="Leave it out, or give a path relative to the library.",
        )


@dataclass(frozen=True, slots=True)
class PathLimits:
    """What a source that an agent adds may read and write."""

    roots: Sequence[Path]
    check_directory: Callable[[str], object]
    """Raises for a folder that pages may not be saved in."""

    def may_read(self, path: Path) -> bool:
        """Tell whether `path` is under a root, whether or not it exists."""
        refuse_network_path(path, self.roots)
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(root.resolve()) for root in self.roots)

    def check_input(self, path: Path, written: str) -> None:
        """Raise unless `path` may be read. The error has only the caller's own words for it."""
        if not self.may_read(path):
            raise BadInput(
                f"{written} is not in a folder that this server may read.",
                remedy="Allow its folder with --root.",
            )


def resolve_under_roots(path: str, roots: Sequence[Path]) -> Path:
    """Resolve an absolute path, and raise unless it is really inside one of `roots`."""
    refuse_network_path(PurePath(path), roots)
    absolute = _require_absolute("path", path)
    real = absolute.resolve() if roots else absolute
    if not any(real.is_relative_to(root.resolve()) for root in roots):
        raise BadInput(
            f"{path} is not in a folder that this server may read.",
            remedy="Pass it as content, or allow its folder with --root.",
        )
    return real


def refuse_network_path(path: PurePath, allowed: Sequence[PurePath]) -> None:
    """Raise for a Windows share that is not `allowed`: just to look at one signs in to its host."""
    if str(path).startswith(_NETWORK_PREFIXES) and not any(map(path.is_relative_to, allowed)):
        raise BadInput(f"{path} is a network path.", remedy="Give one that starts with a drive.")


def _refuse_instructions(folder: Path | None, filename: str, library: Path) -> None:
    """Raise if a page saved there would become instructions to the user's agents."""
    if is_instruction_file(filename):
        raise BadInput(
            f"Agents read a file named {filename} as instructions, so no page is saved as one.",
            remedy="Choose another filename, or omit it.",
        )
    # A symbolic link may lead into such a folder, or be one that leads out of it.
    for resolve in (os.path.normpath, os.path.realpath) if folder else ():
        path, top = Path(resolve(str(folder))), Path(resolve(str(library)))
        if is_instruction_folder(path, trusted=top):
            raise BadInput(
                f"Agents read instructions from {folder}, so no page is saved there.",
                remedy="Choose another directory, such as one under docs/reference, or omit it.",
            )


def _require_absolute(argument: str, value: str) -> Path:
    """Refuse a relative path, since a server's working folder is rarely the agent's."""
    with suppress(RuntimeError):  # A ~ that names nobody.
        if "\0" not in value and (path := Path(value).expanduser()).is_absolute():
            return path
    raise BadInput(f"{argument} is {value!r}.", remedy="Give an absolute path.")
