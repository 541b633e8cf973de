"""The files in a local folder, as a source."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from pulpie_cli.core.document import LocalFile
from pulpie_cli.pipeline.items import Failed, Item, Skipped, Source, Unconverted
from pulpie_cli.sources.local import LocalItem, unreadable_input, validate_base_url

_WARC_SUFFIXES = (".warc", ".warc.gz", ".warc.wet", ".warc.wet.gz")
_HIDDEN_PREFIXES = (".", "~$")  # Office keeps the latter beside a document that is open.


@dataclass
class FolderSource(Source):
    """The files in a folder and below it, with each WARC file expanded."""

    path: Path
    max_bytes: int
    """How much of one WARC record to read."""
    base_url: str | None = None
    """The address that the folder is a copy of."""
    excluded: Sequence[Path] = ()

    def items(self) -> Iterator[Item | Unconverted]:
        base_url = self.base_url and validate_base_url(self.base_url).rstrip("/")
        folder_name, is_empty = Path(os.path.realpath(self.path)).name, True
        for entry in walk_files(self.path, self.excluded):
            is_empty = False
            if isinstance(entry, Unconverted):
                self.is_complete &= isinstance(entry, Skipped)
                yield entry
            elif is_warc(entry):
                archive = warc_source(str(entry), entry, self.max_bytes)
                yield from archive.items()
                self.is_complete &= archive.is_complete
            else:
                relative = entry.relative_to(self.path)
                yield LocalItem(
                    id=str(entry),
                    location=LocalFile(entry),
                    base_url=base_url and f"{base_url}/{quote(os.fsencode(relative.as_posix()))}",
                    path_hint=(folder_name, *relative.parts[:-1]),
                    is_discovered=True,
                )
        if is_empty:
            self.is_complete = False
            yield Failed(str(self.path), f"The folder {self.path} holds no files. Check the path.")


def walk_files(top: Path, excluded: Sequence[Path] = ()) -> Iterator[Path | Unconverted]:
    """Yield the files that are not hidden, by name. No link is followed, so none leads outside."""
    excluded_paths = set(map(os.path.realpath, excluded))
    errors: list[OSError] = []
    for parent, folders, files in os.walk(top, onerror=errors.append):
        real = Path(os.path.realpath(parent))
        for names in (folders, files):
            names[:] = sorted(
                name
                for name in names
                if not name.startswith(_HIDDEN_PREFIXES) and str(real / name) not in excluded_paths
            )
        for name in files:
            path = Path(parent, name)
            is_regular = not path.is_symlink() and path.is_file()
            yield path if is_regular else Skipped(str(path), "It is a link or a special file.")
    yield from (unreadable_input(str(error.filename), error) for error in errors)


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises on a name that is too long


def is_warc(path: Path) -> bool:
    return path.name.lower().endswith(_WARC_SUFFIXES)


def warc_source(name: str, path: Path, max_bytes: int) -> Source:
    """Return the source for a local WARC file. Its library is imported only now."""
    from pulpie_cli.sources.warc import WarcSource

    return WarcSource(name, lambda: path.open("rb"), max_bytes)
