"""What a survey learns of each URL."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal

from pulpie_cli.core.document import PERMANENT_STATUSES
from pulpie_cli.sources.crawl.journal import Answer


@dataclass(frozen=True, slots=True)
class Found:
    """A page to keep."""

    key: str
    url: str
    """What was asked for, and the page's name in the store."""
    source: str
    title: str
    signature: str
    chars: int
    images: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Miss:
    """A URL that gave no page of its own."""

    url: str
    reason: str
    status: Literal["skipped", "failed"] = "skipped"
    is_gone: bool = False
    """A saved copy may be removed."""
    is_trouble: bool = False
    """If there is a saved copy, the run has failed to refresh it."""
    is_error: bool = False
    """The run has failed in any case."""
    same_as: str = ""
    """The key of the page that it is another address of."""


def miss_of(url: str, answer: Answer, *, is_discovered: bool) -> Miss:
    """What an answer with a problem means. A page that the site still points to is never gone."""
    reason = f"{answer.cause} {answer.remedy}".strip()
    is_permanent = answer.is_permanent
    is_gone = is_permanent and not is_discovered
    match answer.problem:
        case "missing":
            return Miss(url, reason, "failed", is_gone=is_gone, is_trouble=not is_permanent)
        case "outside":
            return Miss(url, reason, is_gone=is_gone, is_trouble=not is_permanent)
        case "skipped" | "unwanted":
            return Miss(url, reason, is_gone=answer.problem == "unwanted")
    return Miss(url, reason, "failed", is_trouble=True, is_error=answer.problem == "local")


def moved(url: str, answer: Answer, page: Found) -> Miss:
    """`url` led to `page`, or says the same. A meta refresh is how a static site moves a page."""
    is_permanent = all(
        status in PERMANENT_STATUSES or status == HTTPStatus.OK for status in answer.statuses
    )
    return Miss(url, f"It is now {page.source}.", is_gone=is_permanent, same_as=page.key)
