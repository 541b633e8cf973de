"""What a crawler reports of each URL: a page to keep, or the reason why there is none."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class FoundPage:
    """A page to keep."""

    key: str
    url: str
    """What was requested."""
    source: str
    """Where that led. The other fields are as in a Visit."""
    title: str
    text_hash: str
    words_hash: str
    notice_hash: str
    sample: tuple[int, ...]
    canonical: str
    chars: int
    images: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class MissedPage:
    """A URL that gave no page of its own."""

    url: str
    reason: str
    status: Literal["skipped", "failed"] = "skipped"
    is_gone: bool = False
    """Whether a saved copy may be removed."""
    is_refresh_failure: bool = False
    """Whether the run fails if there is a saved copy, which is now out of date."""
    is_fatal: bool = False
    """Whether the run fails in any case."""
    is_withheld: bool = False
    """Whether the site has the page but does not show it. Many such pages fail the run."""
    is_referenced: bool = True
    """Whether the site still links to it or lists it."""
    duplicate_of: str = ""
    """The key of the page that this is another address of."""


Finding = FoundPage | MissedPage
