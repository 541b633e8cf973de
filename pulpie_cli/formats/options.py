"""Options for the output format."""

import logging
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Literal

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, option

_log = logging.getLogger(__name__)

_MIN_TYPO_SIMILARITY = 0.8  # That of "titel" to "title".

FormatName = Literal["markdown", "text", "json", "csv", "xml", "tei", "chunks"]


@dataclass(frozen=True, slots=True, kw_only=True)
class FormatOptions(Options):
    """The output format, and the metadata to include."""

    heading: ClassVar[str] = "Output"

    format: FormatName = option("markdown", "Output format.")
    frontmatter: bool = option(False, "Start each page with its metadata, as YAML.")
    fields: tuple[str, ...] = option(
        (), "Output only these metadata keys, such as title,author.", metavar="KEYS"
    )

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        names = (key.strip() for value in self.fields for key in value.split(","))
        keys = tuple(dict.fromkeys(filter(None, names)))
        object.__setattr__(self, "fields", keys)
        for key in keys:
            _check_field(key)

    @property
    def asks_for_metadata(self) -> bool:
        """Whether metadata is wanted even in a format that usually has none."""
        return self.frontmatter or bool(self.fields)

    @property
    def needs_metadata(self) -> bool:
        """Whether the output shows metadata, which takes time to extract."""
        return self.asks_for_metadata or self.format not in ("markdown", "text", "chunks")


@lru_cache  # Warn only once for each key.
def _check_field(key: str) -> None:
    """Warn about a likely typo. An unknown key is not an error, since readers add their own."""
    import difflib

    from pulpie_cli.extract.metadata import FIELDS

    if not key.isidentifier():
        raise BadInput(
            f"--fields has {key!r}, which is not a key.",
            remedy="Separate the keys with commas, as in title,author.",
        )
    similar = difflib.get_close_matches(key.lower(), ["source", *FIELDS], 1, _MIN_TYPO_SIMILARITY)
    if similar and similar != [key]:
        _log.warning("--fields has %s. Did you mean %s?", key, similar[0])
