"""Find the other programs that pulpie runs."""

import os
import shutil


def find_program(name: str) -> str | None:
    """Search the PATH but not the working folder, which Windows would and a stranger may own."""
    found = shutil.which(name)
    return found if found and (os.path.isabs(found) or os.path.dirname(name)) else None  # noqa: PTH117, PTH120
