"""The flags that say where `ls`, `grep`, `cat` and `rm` look, and folders without a flag."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.settings import parse_directory
from pulpie_cli.library.pages import scan_markdown_files
from pulpie_cli.library.scope import is_page_file

DirectoryList = Annotated[
    list[Path] | None,
    typer.Option(
        "--directory",
        "-d",
        metavar="DIR",
        parser=parse_directory,
        help="Use this folder instead of the library. Repeatable.",
    ),
]
SiteList = Annotated[
    list[str] | None,
    typer.Option(
        "--site",
        metavar="HOST",
        help="Include only this host, or HOST/PATH. Subdomains count. Repeatable.",
    ),
]
SourceList = Annotated[
    list[str] | None,
    typer.Option(
        "--source",
        metavar="NAME",
        help="Include only this source, or NAME@VERSION. Repeatable.",
    ),
]


def split_off_paths(
    arguments: Sequence[str], directories: Sequence[Path] | None, *, min_words: int
) -> tuple[str, list[Path] | None]:
    """Return the words of the arguments, and `directories` with the paths that follow the words."""
    words, paths = list(arguments), list(directories or ())
    while len(words) > min_words and _is_path(words[-1], may_be_bare=not directories):
        paths.insert(len(directories or ()), Path(words.pop()))
    return " ".join(words), paths or None


def _is_path(argument: str, *, may_be_bare: bool) -> bool:
    """Tell a path from a word of a query, such as `tests`, `/etc/hosts` or `read/write`."""
    if not argument.strip("/\\"):
        return False
    path = Path(argument)
    is_bare = path.name == argument and argument != ".."
    if is_bare and not may_be_bare:
        return False
    is_page, is_folder = is_page_file(path), os.path.isdir(path)  # noqa: PTH112 (never raises)
    if not is_bare and not path.is_absolute():
        if not (is_page or is_folder or os.path.lexists(path)) and _has_pages(path.parent):
            raise BadInput(
                f"{argument} is not a folder.",
                remedy="Correct it, or put the whole query in quotes if it is a part of that.",
            )
        return is_page or is_folder
    is_path = is_page or (is_folder and _has_pages(path))
    if is_path and is_bare and is_folder:
        output.info(f"Looking in the folder {argument}.")
    return is_path


def _has_pages(folder: Path) -> bool:
    return os.path.isdir(folder) and any(scan_markdown_files(folder))  # noqa: PTH112
