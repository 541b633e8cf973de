"""The pages that `save` wrote earlier. Unlike a crawl's or a sync's, no run comes back to them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.crawls import crawls_around
from pulpie_cli.library.manifest import FILE_NAME
from pulpie_cli.library.project import nearest_folders

# Each is read whenever a page is added beside it, in about half a millisecond.
_MOST_PAGES = 1000


def loose_files(folder: Path, *, is_nested: bool) -> list[Path]:
    """The Markdown files in `folder`, and below it if `is_nested`. None if there are very many."""
    with suppress(BadInput):
        if folder.resolve() in nearest_folders(folder):
            return []
    paths = list(islice(_outside_crawls(folder, is_nested), _MOST_PAGES + 1))
    if len(paths) > _MOST_PAGES:
        return []
    return [path for path in paths if not any(crawls_around(path, Path(path.anchor)))]


def _outside_crawls(folder: Path, is_nested: bool) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        if FILE_NAME in files or not is_nested:
            folders.clear()
        if FILE_NAME not in files:
            yield from (Path(parent, name) for name in files if name.endswith(".md"))
