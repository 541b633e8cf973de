"""Options for converting many inputs."""

import re
from dataclasses import dataclass
from typing import ClassVar

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, option

_FILTERS = "Filters"
_LANGUAGE_TAG = re.compile(r"([a-z]{2})([-_]\w+)*")


@dataclass(frozen=True, slots=True, kw_only=True)
class BulkOptions(Options):
    """How to process many inputs, and which pages to skip."""

    heading: ClassVar[str] = "Batch"

    jobs: int | None = option(
        None,
        "Convert up to N inputs in parallel. Default: two per CPU core, and at least 8.",
        metavar="N",
        short="-j",
        minimum=1,
    )
    delay: float = option(
        0.0, "Rate limit: minimum time between requests to one host.", metavar="SECONDS", minimum=0
    )
    restart: bool = option(False, "Start over; do not resume an interrupted run.")

    lang: tuple[str, ...] = option(
        (), "Keep only pages in this language, such as en.", metavar="CODE", heading=_FILTERS
    )
    only_with_metadata: bool = option(
        False, "Keep only pages that have a title and a date.", heading=_FILTERS
    )
    skip_duplicates: bool = option(
        False, "Skip near-duplicates of an earlier page.", heading=_FILTERS
    )

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        codes = [code.strip() for value in self.lang for code in value.split(",")]
        object.__setattr__(self, "lang", tuple(map(_parse_language, codes)))

    @property
    def filters(self) -> tuple[object, ...]:
        """The values of the options that decide which pages are kept."""
        return self.lang, self.only_with_metadata, self.skip_duplicates


def _parse_language(tag: str) -> str:
    """Return the ISO 639-1 code in a tag such as `pt-BR`."""
    if match := _LANGUAGE_TAG.fullmatch(tag.lower()):
        return match[1]
    raise BadInput(f"--lang is {tag!r}.", remedy="Give an ISO 639-1 code, such as en or de.")
