"""Windows' shells leave `*`, `?` and `~` to the program.

Typer would expand them, and variables, in every argument: selectors, patterns and queries too.
"""

import glob
import os
import sys
from collections.abc import Iterable

_SHELL_EXPANDS = sys.platform != "win32"


def expanded(arguments: Iterable[str]) -> list[str]:
    """Arguments that may be paths, as a POSIX shell would have passed them."""
    if _SHELL_EXPANDS:
        return list(arguments)
    return [path for argument in arguments for path in _matches(argument) or [argument]]


def _matches(argument: str) -> list[str]:
    if "://" in argument:
        return []
    # Brackets are common in file names there, and are not wildcards.
    pattern = os.path.expanduser(argument).replace("[", "[[]")  # noqa: PTH111
    return sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
