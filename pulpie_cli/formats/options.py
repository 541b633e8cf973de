"""The form that pages are written in."""

import logging
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, option

_log = logging.getLogger(__name__)

_LIKE_A_TYPO = 0.8  # as titel is to title

FormatName = Literal["markdown", "text", "json", "csv", "xml", "tei", "chunks"]


@dataclass(frozen=True, slots=True, kw_only=True)
class FormatOptions(Options):
    """Output"""

    format: FormatName = option("markdown", "The form to write pages in.")
    frontmatter: bool = option(False, "Start each page with its metadata, as YAML.")
    fields: tuple[str, ...] = option(
        (), "Give just these keys of the metadata, such as title,author.", metavar="KEYS"
    )

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        named = (key.strip() for listed in self.fields for key in listed.split(","))
        keys = tuple(dict.fromkeys(filter(None, named)))
        object.__setattr__(self, "fields", keys)
        for key in keys:
            _check(key)

    @property
    def asks_for_metadata(self) -> bool:
        """Whether metadata is wanted even in a format that usually has none."""
        return self.frontmatter or bool(self.fields)

    @property
    def needs_metadata(self) -> bool:
        """Whether the output shows metadata, which takes time to gather."""
        return self.asks_for_metadata or self.format not in ("markdown", "text", "chunks")


@lru_cache  # so that a key is warned of once
def _check(key: str) -> None:
    """Any reader may have keys of its own, so an unknown one is no error."""
    import difflib

    from pulpie_cli.extract.metadata import FIELDS

    if not key.isidentifier():
        raise BadInput(
            f"--fields has {key!r}, which is not a key.",
            remedy="Part the keys with commas, as in title,author.",
        )
    near = difflib.get_close_matches(key.lower(), ["source", *FIELDS], 1, _LIKE_A_TYPO)
    if near and near != [key]:
        _log.warning("--fields has %s. Did you mean %s?", key, near[0])
