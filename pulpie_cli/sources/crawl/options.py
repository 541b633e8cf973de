"""What to crawl, and what to do with it."""

import re
from dataclasses import dataclass
from fnmatch import translate

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, option, setting


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions(Options):
    """What both crawl and sync take on the command line."""

    jobs: int | None = option(
        None,
        "Most pages to fetch at once, within --connections.",
        metavar="N",
        short="-j",
        minimum=1,
    )
    force: bool = option(False, "Discard edits, and remove however many pages are gone.")
    strict: bool = option(False, "Count any page that fails as an error.")


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlOptions(RunOptions):
    """Crawl"""

    max_pages: int = option(1000, "Most pages to keep; 0 for all.", metavar="N", minimum=0)
    path_prefix: str | None = option(
        None, "Stay below this path, not the start page's.", metavar="PATH"
    )
    max_depth: int | None = option(
        None, "Go at most N links deep; for a sitemap's pages, N folders.", metavar="N", minimum=0
    )
    include: tuple[str, ...] = option(
        (), "Keep only URLs that match this glob, or re:REGEX.", metavar="PATTERN"
    )
    exclude: tuple[str, ...] = option(
        (), "Leave out URLs that match this glob, or re:REGEX.", metavar="PATTERN"
    )
    documents: bool = option(False, "Take linked documents, data files and source files too.")
    all_languages: bool = option(False, "Take the site's translations too.")
    all_versions: bool = option(False, "Take the site's other versions too.")
    allow_endless: bool = option(False, "Follow links that look like an endless series.")
    images: bool = option(False, "Download the pages' images, and link to the copies.")
    ad_host: tuple[str, ...] = setting((), "Treat this host as an ad server.", metavar="HOST")
    allow_ads: bool = setting(False, "Download images from ad and tracker hosts too.")
    delay: float = option(0.0, "Least time between requests.", metavar="SECONDS", minimum=0)
    ignore_robots: bool = option(False, "Do not obey robots.txt.")
    prune: bool = option(False, "Remove saved pages that are gone from the site or the scope.")
    dry_run: bool = option(False, "List the URLs, and write nothing.")

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        for written in (*self.include, *self.exclude):
            pattern(written)


def pattern(written: str) -> re.Pattern[str]:
    """What to search a URL with: a glob must match it whole, a regular expression anywhere."""
    if not written.startswith("re:"):
        return re.compile(rf"\A{translate(written)}")
    try:
        return re.compile(written.removeprefix("re:"))
    except (re.error, OverflowError, RecursionError) as error:
        raise BadInput(
            f"{written} is not a regular expression: {error}.",
            remedy="Correct it, or write a glob such as */api/*.",
        ) from error
