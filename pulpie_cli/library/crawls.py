"""The crawl that a saved file belongs to."""

from collections.abc import Iterator
from pathlib import Path

from pulpie_cli.library.manifest import FILE_NAME


def crawls_around(path: Path, boundary: Path) -> Iterator[Path]:
    """The folders within `boundary` whose manifests may list `path`, nearest first."""
    # In the global library, a crawl's top page stands beside its folder.
    for folder in (path.with_suffix(""), *path.parents):
        if folder.is_relative_to(boundary) and (folder / FILE_NAME).is_file():
            yield folder


def nearest_crawl(path: Path) -> Path:
    """The folder of the crawl that `path` is in, or else its own."""
    return next((each for each in path.parents if (each / FILE_NAME).is_file()), path.parent)
