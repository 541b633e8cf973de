"""Find the repository and commit of a git dependency, in any tool's spelling."""

import re
from urllib.parse import unquote

from pulpie_cli.sources.packages.metadata import parse_repository
from pulpie_cli.sources.packages.model import LockedCommit

# After `@` for pip, `#` for uv and npm, `commit=` for Yarn, and in the URL of GitHub's archives.
_COMMIT = re.compile(r"(?:[@#&](?:commit=)?|/tar\.gz/)([0-9a-f]{40})(?![^#&])")
_FOLDER = re.compile(r"[?#&](?:subdirectory=|path:)([^#&]*)")


def parse_locked_commit(location: str, commit: str = "", folder: str = "") -> LockedCommit | None:
    """Return None unless `location`, or else `commit`, gives a whole commit of a web address.

    An ssh address is read as the https one of the same host, as hosts for git serve both.
    """
    location += f"#{commit}" if commit else ""
    if not (found := _COMMIT.search(location)):
        return None
    address = re.split(r"[?#]", location[: found.start()])[0]
    url, _ = parse_repository(address.replace("//codeload.github.com/", "//github.com/"))
    if in_location := _FOLDER.search(location):
        folder = unquote(in_location[1])
    return LockedCommit(url, found[1], folder.removeprefix("./").strip("/")) if url else None
