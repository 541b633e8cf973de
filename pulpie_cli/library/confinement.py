"""Which folders and saved pages a caller may name."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePath

from mcp_adapter.arguments import absolute, check_local
from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.files import translate_os_errors
from pulpie_cli.library.lookup import find_page


class Anywhere:
    """For the user's own agent, which could reach the user's files without pulpie."""

    def to_write(self, directory: str = "") -> Path | None:
        return absolute(directory)

    def to_read(self, directory: str = "") -> Path | None:
        return absolute(directory)

    def page(self, name: str, directory: str = "") -> str:
        check_local(PurePath(name), [settings.library_dir()])
        return name


@dataclass(frozen=True, slots=True)
class OneLibrary:
    """For callers over HTTP. Nothing outside `root` is read or written, or said to exist."""

    root: Path
    """The global library, with symbolic links resolved."""

    def to_write(self, directory: str = "") -> Path | None:
        return self._inside(self.root, directory) if directory else None

    def to_read(self, directory: str = "") -> Path:
        with translate_os_errors("make", self.root):
            self.root.mkdir(parents=True, exist_ok=True)
        return self._inside(self.root, directory)

    def page(self, name: str, directory: str = "") -> str:
        """As `find`, keeping the #anchor."""
        name, mark, anchor = name.partition("#")
        return f"{self.find(name, directory)}{mark}{anchor}"

    def find(self, name: str, directory: str = "") -> Path:
        """The file of a page that is named by its path or its URL."""
        folder = self.to_read(directory)
        if "://" not in name:
            for path in (self._inside(folder, name), self._inside(folder, f"{name}.md")):
                if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on too long a name)
                    return find_page(str(path), [folder], anywhere=False).path
            name = f"https://{name}"
        return find_page(name, [folder], anywhere=False).path

    def _inside(self, folder: Path, written: str) -> Path:
        # Judged as written first: on Windows, merely to resolve \\host\share calls that host.
        path = Path(os.path.normpath(folder / written))
        if "\0" not in written and path.is_relative_to(self.root):
            real = Path(os.path.realpath(path))
            if real.is_relative_to(self.root):
                return real
        raise BadInput(
            f"{written!r} is outside this server's library.",
            remedy="Leave it out, or give a path relative to the library.",
        )
