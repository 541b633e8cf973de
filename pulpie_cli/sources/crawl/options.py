"""Options of `crawl` and `sync`."""

import re
from dataclasses import dataclass
from fnmatch import translate
from typing import ClassVar

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, option, setting


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions(Options):
    """The options that `crawl` and `sync` share."""

    jobs: int | None = option(
        None,
        "Fetch up to N pages in parallel. --connections still limits each host.",
        metavar="N",
        short="-j",
        minimum=1,
    )
    force: bool = option(
        False,
        "Overwrite edits, allow mass removals, and accept pages that look like an outage.",
    )
    strict: bool = option(False, "Exit with an error if any page fails.")
    no_index: bool = option(False, "Leave it to the first search to index the pages.")


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlOptions(RunOptions):
    """Which pages to crawl, and how to save them."""

    heading: ClassVar[str] = "Crawl"

    max_pages: int = option(1000, "Maximum pages to save; 0 for no limit.", metavar="N", minimum=0)
    path_prefix: str | None = option(
        None, "Crawl only URLs under this path. Default: the start page's folder.", metavar="PATH"
    )
    max_depth: int | None = option(
        None,
        "Maximum link depth from the start page."
        " A page in a sitemap is also saved if it is at most N folders deep.",
        metavar="N",
        minimum=0,
    )
    include: tuple[str, ...] = option(
        (), "Save only URLs that match a glob or re:REGEX.", metavar="PATTERN"
    )
    exclude: tuple[str, ...] = option(
        (), "Skip URLs that match a glob or re:REGEX.", metavar="PATTERN"
    )
    documents: bool = option(
        False, "Also save linked PDFs, Office documents, data and source files."
    )
    all_languages: bool = option(False, "Also save the site's translations.")
    all_versions: bool = option(False, "Also save other versions of the docs.")
    allow_endless: bool = option(
        False, "Follow links that look like a crawler trap, such as an endless calendar."
    )
    images: bool = option(False, "Download images, and link to the local copies.")
    ad_host: tuple[str, ...] = setting(
        (), "Treat this host as an ad server, and skip its images.", metavar="HOST"
    )
    allow_ads: bool = setting(False, "Also download images from ad and tracker hosts.")
    delay: float = option(
        0.0, "Rate limit: minimum time between requests.", metavar="SECONDS", minimum=0
    )
    ignore_robots: bool = option(False, "Ignore robots.txt.")
    prune: bool = option(False, "Delete saved pages that are gone or out of scope.")
    dry_run: bool = option(False, "List the URLs without saving anything.")

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        for text in (*self.include, *self.exclude):
            pattern(text)


def pattern(text: str) -> re.Pattern[str]:
    """Compile a glob, which must match a whole URL, or `re:REGEX`, which may match a part."""
    if not text.startswith("re:"):
        return re.compile(rf"\A{translate(text)}")
    try:
        return re.compile(text.removeprefix("re:"))
    except (re.error, OverflowError, RecursionError) as error:
        raise BadInput(
            f"{text} is not a regular expression: {error}.",
            remedy="Correct it, or write a glob such as */api/*.",
        ) from error
