"""Compare a release's version with those that tags and docs sites state."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from pulpie_cli.core.provenance import Match
from pulpie_cli.sources.packages.model import Release

_NUMBERS = re.compile(r"v?(\d{1,9}(?:\.\d{1,9})*)(?:$|\.?x|[-.+]?[a-z]|[-+ ])", re.IGNORECASE)
_TAG_SEPARATOR = r"(?:[-_/@]|==)"
_RELEASE_WORD = r"(?:rel|releases?|version|ver)[-_/.]?"
_LANGUAGE_WORDS = {"pypi": "py|python", "npm": "js|ts|node|npm|javascript|typescript"}
_MAX_VERSION_CHARS = 64


class Closeness(IntEnum):
    """How near to a release some docs are."""

    UNRELATED = 0
    SAME_MAJOR = 1
    SAME_MINOR = 2
    SAME = 3

    @property
    def match(self) -> Match:
        if self is Closeness.SAME:
            return "exact"
        return "series" if self else "unversioned"


class ReleaseTag(NamedTuple):
    name: str
    names_package: bool
    """If not, it may be the tag of another package in the repository."""


def compare_versions(stated: str, version: str) -> Closeness:
    """Compare a stated version with a release's. `3.1` may be any 3.1.x, so it is not `3.1.0`."""
    theirs, ours = version_numbers(stated), version_numbers(version)
    if not any(theirs) or theirs[:1] != ours[:1]:
        return Closeness.UNRELATED
    if len(theirs) >= len(ours) and is_same_version(stated.lstrip("vV"), version):
        return Closeness.SAME
    if theirs[:2] == ours[:2]:
        return Closeness.SAME_MINOR
    # Before 1.0, any minor version may break with the last.
    return Closeness.SAME_MAJOR if ours[0] else Closeness.UNRELATED


def version_numbers(version: str) -> tuple[int, ...]:
    """Return the numbers that a version starts with: 3 and 1 for `v3.1.x`."""
    match = _NUMBERS.match(version)
    return tuple(map(int, match[1].split("."))) if match else ()


def is_same_version(one: str, other: str) -> bool:
    """Tell whether two spellings, such as `1.0.0-rc.1` and `1.0rc1`, name one version."""
    if one == other or max(len(one), len(other)) > _MAX_VERSION_CHARS:
        return one == other
    try:
        return Version(one) == Version(other)
    except InvalidVersion:
        return False


def find_release_tag(tags: Iterable[str], release: Release) -> ReleaseTag | None:
    """Return the tag of `release`. One that names the package beats a bare version."""
    spellings = {release.name, release.name.rpartition("/")[2], release.repository_folder}
    spellings |= {release.name.lstrip("@"), release.repository_folder.rpartition("/")[2]}
    names = "|".join(
        "[-_./]".join(map(re.escape, re.split(r"[-_./]", name))) for name in spellings if name
    )
    pattern = re.compile(
        rf"(?:{_RELEASE_WORD})?(?:(?P<name>{names}){_TAG_SEPARATOR}?)?"
        rf"(?:(?P<language>{_LANGUAGE_WORDS[release.ecosystem]}){_TAG_SEPARATOR})?"
        rf"(?:{_RELEASE_WORD}|[vr]\.?)?(?P<version>\d.*)",
        re.IGNORECASE,
    )
    ranked = []
    for match in filter(None, map(pattern.fullmatch, tags)):
        stated = match["version"].replace("_", ".")
        stated = stated if "." in stated else stated.replace("-", ".")
        # npm's versions have one spelling, and a tag such as `v2` moves with each release.
        is_respelled = release.ecosystem == "pypi" and "." in stated
        if stated == release.version or (is_respelled and is_same_version(stated, release.version)):
            is_full_name = (match["name"] or "").lower() == release.name
            rank = is_full_name, bool(match["name"]), bool(match["language"])
            ranked.append((rank, stated == release.version, match[0]))
    if not ranked:
        return None
    rank, _, name = max(ranked)
    return ReleaseTag(name, names_package=any(rank))
