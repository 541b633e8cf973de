"""Turn the URLs, paths and lists that a caller names into items."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from pulpie_cli.core.document import Content, LocalFile, Location, Url
from pulpie_cli.core.errors import BadInput
from pulpie_cli.pipeline.items import Failed, Item, Source, Unconverted
from pulpie_cli.sources.folder import FolderSource, is_folder, is_warc, walk_files, warc_source
from pulpie_cli.sources.lists import InputList, read_list
from pulpie_cli.sources.local import LocalItem
from pulpie_cli.sources.url import UrlItem
from pulpie_cli.text.strings import strip_passwords
from pulpie_cli.web.urls import without_userinfo

Input = str | Path | Location
"""A string is a URL if it has a scheme, and else a path."""
Inputs = Iterable[Input | InputList]
OneOrMany = Input | InputList | Inputs

_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.IGNORECASE)


def make_item(
    given: Input, base_url: str | None = None, *, delay: float = 0, force: bool = False
) -> Item:
    """Make the item for one URL, file or piece of content.

    `base_url` is the address that a file or content came from. For `delay` and `force`, see
    UrlItem.
    """
    name, location = display_name(given), as_location(given)
    if isinstance(location, Url):
        return UrlItem(id=name, url=location.address, delay=delay, force=force)
    return LocalItem(id=name, location=location, base_url=base_url)


@dataclass
class InputSource(Source):
    """The items in a caller's inputs, with each list, folder and WARC file expanded."""

    inputs: Iterable[Input | InputList | Failed]
    max_bytes: int
    """How much of one WARC record to read."""
    base_url: str | None = None
    excluded: Sequence[Path] = ()
    """The run's own outputs, which a folder must not yield as inputs."""
    delay: float = 0
    force: bool = False

    def items(self) -> Iterator[Item | Unconverted]:
        for given in expand_lists(self.inputs):
            if isinstance(given, Failed):
                self.is_complete = False
                yield given
            elif collection := self._collection(given):
                yield from collection.items()
                self.is_complete &= collection.is_complete
            else:
                yield make_item(given, self.base_url, delay=self.delay, force=self.force)

    def _collection(self, given: Input) -> Source | None:
        match as_location(given):
            case LocalFile(path) if is_folder(path):
                return FolderSource(path, self.max_bytes, self.base_url, self.excluded)
            case LocalFile(path) if is_warc(path):
                return warc_source(display_name(given), path, self.max_bytes)
        return None


def as_location(given: Input) -> Location:
    """Return the typed form of an input. Only a plain string is guessed at."""
    if isinstance(given, Location):
        return given
    if given == "":  # As a path, an unset variable would stand for the whole working folder.
        return Url(given)
    if isinstance(given, Path) or not _SCHEME.match(given):
        return LocalFile(Path(given))
    if given.lower().startswith("file://"):
        from urllib.request import url2pathname

        return LocalFile(Path(url2pathname(urlsplit(given).path)))
    return Url(given.strip())


def display_name(given: Input) -> str:
    """Return an input as the caller wrote it, without any password."""
    match given:
        case Url(address):
            return display_name(address)
        case LocalFile(path):
            return str(path)
        case Content():
            return given.name
    return strip_passwords(without_userinfo(str(given)))


def as_inputs(given: OneOrMany) -> Inputs:
    """Wrap a single input in a list, so that a string is not taken for a series of letters."""
    return [given] if isinstance(given, Input | InputList) else given


def is_collection(given: Input | InputList) -> bool:
    """Tell whether an input is a list, a folder or a WARC file."""
    if isinstance(given, InputList):
        return True
    location = as_location(given)
    return isinstance(location, LocalFile) and (is_warc(location.path) or is_folder(location.path))


def may_be_many(inputs: Inputs) -> bool:
    """Tell whether the inputs may give more than one result."""
    return not isinstance(inputs, Sequence) or len(inputs) > 1 or any(map(is_collection, inputs))


def expand_lists(inputs: Iterable[Input | InputList | Failed]) -> Iterator[Input | Failed]:
    """Yield the inputs, with each list replaced by its entries."""
    for given in inputs:
        if not isinstance(given, InputList):
            yield given
            continue
        try:
            yield from read_list(given)
        except BadInput as error:
            yield Failed(str(given.path), str(error))


def count_items(inputs: Inputs, *, limit: int = sys.maxsize) -> int | None:
    """Count the results to come, up to `limit`; None if that needs reading an archive or a pipe."""
    if not isinstance(inputs, Sequence):
        return None
    if any(isinstance(given, InputList) and not given.can_be_read_twice for given in inputs):
        return None
    total = 0
    for entry in islice(_list_entries(inputs), limit):
        if isinstance(entry, Path) and is_warc(entry):
            return None
        total += 1
    return total


def _list_entries(inputs: Inputs) -> Iterator[Path | Location | Unconverted]:
    """Yield the inputs with lists and folders expanded, but with archives unopened."""
    for given in expand_lists(inputs):
        location = given if isinstance(given, Failed) else as_location(given)
        if not isinstance(location, LocalFile):
            yield location
        elif is_folder(location.path):
            yield from walk_files(location.path)
        else:
            yield location.path
