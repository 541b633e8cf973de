"""Use the indexes of some folders: each is refreshed first, and rebuilt if it proves damaged."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TypeVar

from pulpie_cli.core.errors import LibraryError
from pulpie_cli.search.index.reader import Index
from pulpie_cli.search.index.store import (
    ERRORS,
    Progress,
    connect,
    index_dir,
    is_damage,
    is_sound,
    refresh,
    remove,
    vectors_file,
)

T = TypeVar("T")


def with_indexes(
    folders: Sequence[Path],
    site: str | None,
    progress: Progress,
    read: Callable[[Sequence[Index]], T],
) -> T:
    """What `read` makes of the folders' indexes."""

    def attempt(*, made_after: float) -> T:
        files = {
            each: refresh(each, progress, made_after=made_after)
            for each in folders
            if each.is_dir()
        }
        with ExitStack() as stack:
            return read(
                [
                    Index(folder, stack.enter_context(closing(connect(file))), site)
                    for folder, file in files.items()
                ]
            )

    started = time.time()
    try:
        try:
            return attempt(made_after=0)
        except ERRORS as error:
            if not is_damage(error):
                raise
            if not is_sound(vectors_file()):
                remove(vectors_file())
            # An index that another process has rebuilt meanwhile is kept.
            return attempt(made_after=started)
    except (*ERRORS, OSError) as error:
        raise LibraryError(
            f"Cannot use the search index in {index_dir()}: {error}.",
            remedy="Make room or allow writing there, or set PULPIE_HOME to another folder.",
        ) from error
