"""How to work through many inputs, and which pages to leave out."""

import re
from dataclasses import dataclass

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, option

_FILTERS = "Filters"
_LANGUAGE = re.compile(r"([a-z]{2})([-_]\w+)*")


@dataclass(frozen=True, slots=True, kw_only=True)
class BulkOptions(Options):
    """Many inputs"""

    jobs: int | None = option(
        None,
        "Most inputs to work on at once. Default: two a core, and at least 8.",
        metavar="N",
        short="-j",
        minimum=1,
    )
    delay: float = option(
        0.0, "Least time between requests to one host.", metavar="SECONDS", minimum=0
    )
    restart: bool = option(False, "Do not go on from an interrupted run.")

    lang: tuple[str, ...] = option(
        (), "Skip pages in other languages than this, such as en.", metavar="CODE", panel=_FILTERS
    )
    only_with_metadata: bool = option(
        False, "Skip pages that lack a title or a date.", panel=_FILTERS
    )
    skip_duplicates: bool = option(
        False, "Skip pages that nearly repeat an earlier one.", panel=_FILTERS
    )

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        written = [code.strip() for listed in self.lang for code in listed.split(",")]
        object.__setattr__(self, "lang", tuple(map(_language, written)))

    @property
    def filters(self) -> tuple[object, ...]:
        """The options that change what comes out."""
        return self.lang, self.only_with_metadata, self.skip_duplicates


def _language(written: str) -> str:
    if found := _LANGUAGE.fullmatch(written.lower()):
        return found[1]
    raise BadInput(f"--lang is {written!r}.", remedy="Give an ISO 639-1 code, such as en or de.")
