"""Read the table of packages whose docs live elsewhere: the bundled one, and the user's."""

import re
from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.yaml_files import read_yaml
from pulpie_cli.sources.packages.model import Release

BUNDLED_TABLE = Path(__file__).with_name("locations.yaml")

_KEY = re.compile(r"(?:pypi|npm):@?[^@\s]+(?:@\d+)?")
_TEXT_KEYS = ("git", "ref", "path", "site")
_KEYS_HINT = "A location has git, ref, path and a list of pages; or only site."


@dataclass(frozen=True, slots=True)
class DocsLocation:
    """A place to look for docs. The default is the package's repository, at the release's tag."""

    git: str = ""
    ref: str = ""
    path: str | None = None
    pages: tuple[str, ...] = ()
    """The folders below `path` to take pages from, if not all."""
    site: str = ""
    is_of_series: bool = False
    """Whether the table gives it for this major version only."""


def user_table() -> Path:
    """Return the path of the user's table, which need not exist."""
    return settings.config_dir() / "packages.yaml"


def find_locations(table: Path, release: Release) -> list[DocsLocation] | None:
    """Return what `table` lists for the release, or None if it has no entry."""
    entries = read_table(table) if table.exists() else {}
    series = f"{release.package}@{release.version.partition('.')[0]}"
    return entries.get(series, entries.get(release.package))


def read_table(table: Path) -> dict[str, list[DocsLocation]]:
    entries = read_yaml(table) or {}
    if not isinstance(entries, dict):
        raise BadInput(f"{table} is not a YAML mapping.", remedy="Start an entry with npm:NAME:.")
    locations = {}
    for key, value in entries.items():
        if not _KEY.fullmatch(key):
            raise BadInput(
                f"{table} has the key {key!r}.", remedy="Write pypi:NAME, npm:NAME or npm:NAME@5."
            )
        name = re.sub(r"[-_.]+", "-", key.lower()) if key.startswith("pypi:") else key
        locations[name] = [
            _parse_location(item, f"{key} in {table}", bool(re.search(r"@\d+$", key)))
            for item in (value if isinstance(value, list) else [value])
        ]
    return locations


def _parse_location(item: object, origin: str, is_of_series: bool) -> DocsLocation:
    if not isinstance(item, dict):
        raise BadInput(f"{origin} is not a location.", remedy=_KEYS_HINT)
    for key, value in item.items():
        is_list = isinstance(value, list) and all(isinstance(each, str) for each in value)
        is_valid = is_list if key == "pages" else key in _TEXT_KEYS and isinstance(value, str)
        if not is_valid or ("site" in item and key != "site"):
            raise BadInput(f"{origin} cannot have this {key!r}.", remedy=_KEYS_HINT)
    if "ref" in item and "git" not in item:
        raise BadInput(f"{origin} has a ref but no git.", remedy="Add the repository's URL as git.")
    return DocsLocation(
        git=item.get("git", ""),
        ref=item.get("ref", ""),
        path=_normalize_folder(item["path"]) if "path" in item else None,
        pages=tuple(map(_normalize_folder, item.get("pages", ()))),
        site=item.get("site", ""),
        is_of_series=is_of_series,
    )


def _normalize_folder(folder: str) -> str:
    return "/".join(part for part in folder.split("/") if part not in ("", "."))
