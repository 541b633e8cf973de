"""From the inputs that a caller names to the pages in them, one at a time."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from pulpie_cli.core.document import Content, LocalFile, Location
from pulpie_cli.core.errors import BadInput
from pulpie_cli.pipeline.outcomes import Failed, Miss, Skipped
from pulpie_cli.sources.inputs import Input, as_source, as_typed, checked_base
from pulpie_cli.sources.lists import InputList, lines_of
from pulpie_cli.web.limits import most_bytes
from pulpie_cli.web.options import FetchOptions

Inputs = Iterable[Input | InputList]
OneOrMany = Input | InputList | Inputs

_ARCHIVE_SUFFIXES = (".warc", ".warc.gz", ".warc.wet", ".warc.wet.gz")
_HIDDEN = (".", "~$")  # Office keeps the latter beside a document that is open.


@dataclass(frozen=True, slots=True)
class Item:
    """One page to convert."""

    input: str
    source: Location
    url: str | None = None
    """The address that a file or content came from."""
    place: tuple[str, ...] = ()
    """For a file that was found in a folder: that folder's name, and those between."""
    was_found: bool = False
    """It was not named but found in a folder or an archive, where not everything is a page."""
    warnings: tuple[str, ...] = ()

    @property
    def held_bytes(self) -> int:
        return len(self.source.body) if isinstance(self.source, Content) else 0


def item_of(given: Input, url: str | None = None) -> Item:
    return Item(as_typed(given), as_source(given), url)


def as_inputs(given: OneOrMany) -> Inputs:
    """A bare string is one input, not a series of letters."""
    return [given] if isinstance(given, Input | InputList) else given


def holds_many(given: Input | InputList) -> bool:
    """Whether this is a list, a folder or an archive."""
    if isinstance(given, InputList):
        return True
    source = as_source(given)
    return isinstance(source, LocalFile) and (is_archive(source.path) or _is_folder(source.path))


def may_be_many(inputs: Inputs) -> bool:
    return not isinstance(inputs, Sequence) or len(inputs) > 1 or any(map(holds_many, inputs))


def items_of(
    inputs: Inputs, url: str | None, options: FetchOptions, avoid: Iterable[Path] = ()
) -> Iterator[Item | Miss]:
    """`avoid` are the run's own outputs, which a folder must not yield as inputs."""
    avoided = set(map(os.path.realpath, avoid))
    for given in named(inputs):
        if isinstance(given, Failed):
            yield given
            continue
        item = item_of(given, url)
        match item.source:
            case LocalFile(path) if _is_folder(path):
                yield from _in_folder(path, url, options, avoided)
            case LocalFile(path) if is_archive(path):
                yield from _in_archive(item.input, path, options)
            case _:
                yield item


def named(inputs: Inputs) -> Iterator[Input | Failed]:
    """The inputs, with each list replaced by its lines."""
    for given in inputs:
        if not isinstance(given, InputList):
            yield given
            continue
        try:
            yield from lines_of(given)
        except BadInput as error:
            yield Failed(str(given.path), str(error))


def count(inputs: Inputs, *, enough: int = sys.maxsize) -> int | None:
    """How many results there will be, if that can be told without reading an archive or a pipe."""
    if not isinstance(inputs, Sequence):
        return None
    if any(isinstance(given, InputList) and not given.can_be_read_twice for given in inputs):
        return None
    total = 0
    for found in islice(_unopened(inputs), enough):
        if isinstance(found, Path) and is_archive(found):
            return None
        total += 1
    return total


def _unopened(inputs: Inputs) -> Iterator[Path | Location | Miss]:
    for given in named(inputs):
        source = given if isinstance(given, Failed) else as_source(given)
        if not isinstance(source, LocalFile):
            yield source
        elif _is_folder(source.path):
            yield from _files_below(source.path, set())
        else:
            yield source.path


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises on a name that is too long


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ARCHIVE_SUFFIXES)


def _in_archive(name: str, path: Path, options: FetchOptions) -> Iterator[Item | Miss]:
    from pulpie_cli.sources.warc import records

    try:
        with path.open("rb") as file:
            yield from records(name, file, most_bytes(options))
    except OSError as error:
        yield _unreadable(name, error)


def _in_folder(
    top: Path, url: str | None, options: FetchOptions, avoided: set[str]
) -> Iterator[Item | Miss]:
    base = url and checked_base(url).rstrip("/")
    top_name, is_empty = Path(os.path.realpath(top)).name, True
    for found in _files_below(top, avoided):
        is_empty = False
        if isinstance(found, Miss):
            yield found
        elif is_archive(found):
            yield from _in_archive(str(found), found, options)
        else:
            below = found.relative_to(top)
            address = base and f"{base}/{quote(os.fsencode(below.as_posix()))}"
            place = top_name, *below.parts[:-1]
            yield Item(str(found), LocalFile(found), address, place, was_found=True)
    if is_empty:
        yield Failed(str(top), f"The folder {top} holds no files. Check the path.")


def _files_below(top: Path, avoided: set[str]) -> Iterator[Path | Miss]:
    """In order of name, less what is hidden. A link is not followed, so none leads outside."""
    errors: list[OSError] = []
    for parent, folders, files in os.walk(top, onerror=errors.append):
        real = Path(os.path.realpath(parent))
        for names in (folders, files):
            names[:] = sorted(
                name
                for name in names
                if not name.startswith(_HIDDEN) and str(real / name) not in avoided
            )
        for name in files:
            path = Path(parent, name)
            is_plain = not path.is_symlink() and path.is_file()
            yield path if is_plain else Skipped(str(path), "It is a link or a special file.")
    yield from (_unreadable(str(error.filename), error) for error in errors)


def _unreadable(name: str, error: OSError) -> Failed:
    return Failed(
        name, f"Cannot read {name}: {error.strerror}. Check the path and its permissions."
    )
