"""Fetch and apply robots.txt (RFC 9309)."""

import re
import threading
import time
from contextlib import suppress
from http import HTTPStatus

from protego import Protego

from pulpie_cli.core.errors import HttpError, PulpieError, TooManyRedirects
from pulpie_cli.text.decoding import decode
from pulpie_cli.web.fetcher import PRODUCT, Fetcher
from pulpie_cli.web.messages import RETRYABLE_STATUSES
from pulpie_cli.web.urls import parse_url

_MAX_PARSED_BYTES = 500 * 1024  # The lowest limit that RFC 9309 allows.
_MIN_REDIRECTS = 5  # RFC 9309 lets the file count as missing only after this many.
_MAX_AGE_SECONDS = 24 * 3600
_LINE_END = re.compile(r"\r\n?|\n")
_AGENT_LINE = re.compile(r"user[- ]?agent[ \t]*[: \t][ \t]*(\*(?!\S)|[\w-]*)", re.IGNORECASE)
# This includes the misspellings that Protego accepts.
_SUPPORTED_LINE = re.compile(r"allow|di[as]{1,3}l|crawl[- ]delay|site-?map", re.IGNORECASE)


class Robots:
    """Fetches each origin's robots.txt, and caches it for a day. Thread-safe.

    A missing file allows everything. If the file cannot be fetched, every method raises the error,
    so that an outage is never mistaken for a rule.
    """

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._rules_by_origin: dict[str, Protego | PulpieError] = {}
        self._expires_at: dict[str, float] = {}
        self._locks: dict[str, threading.Lock] = {}

    def allows(self, url: str) -> bool:
        """Return whether pulpie may crawl `url`."""
        return self._rules(url).can_fetch(url, PRODUCT)

    def crawl_delay(self, url: str) -> float:
        """Return the Crawl-delay in seconds, or 0 if there is none."""
        return self._rules(url).crawl_delay(PRODUCT) or 0.0

    def sitemaps(self, url: str) -> tuple[str, ...]:
        """Return the absolute URLs of the http and https sitemaps that the file lists."""
        urls = []
        for location in self._rules(url).sitemaps:
            with suppress(PulpieError):
                urls.append(parse_url(location, f"{parse_url(url).origin}/").url)
        return tuple(dict.fromkeys(urls))

    def _rules(self, url: str) -> Protego:
        origin = parse_url(url).origin
        # One lock for each origin, so that a slow one does not block the others.
        with self._locks.setdefault(origin, threading.Lock()):
            if origin not in self._rules_by_origin or time.monotonic() > self._expires_at[origin]:
                self._expires_at[origin] = time.monotonic() + _MAX_AGE_SECONDS
                try:
                    self._rules_by_origin[origin] = Protego.parse(
                        self._download(f"{origin}/robots.txt")
                    )
                except PulpieError as error:
                    self._rules_by_origin[origin] = error
            rules = self._rules_by_origin[origin]
        if isinstance(rules, PulpieError):
            raise rules.with_traceback(None)
        return rules

    def _download(self, url: str) -> str:
        """Return the normalized text of a robots.txt, which is empty if the file is missing."""
        try:
            body = self._fetcher.fetch(url, accept="text/plain, */*;q=0.8", revalidate=True).body
        except TooManyRedirects:
            if self._fetcher.options.max_redirects < _MIN_REDIRECTS:
                raise
            return ""
        except HttpError as error:
            is_server_error = error.status >= HTTPStatus.INTERNAL_SERVER_ERROR
            if not is_server_error and error.status not in RETRYABLE_STATUSES:
                return ""
            raise HttpError(
                f"{error.cause} A site whose robots.txt cannot be read may not be crawled.",
                remedy="Try again later, or use --ignore-robots if the site is yours.",
                status=error.status,
            ) from error
        # RFC 9309 requires UTF-8, whatever the site's header says.
        lines = _LINE_END.split(decode(body[:_MAX_PARSED_BYTES], "text/plain; charset=utf-8"))
        whole_lines = lines[:-1] if len(body) > _MAX_PARSED_BYTES else lines
        return "\n".join(map(_normalize_line, whole_lines))


def _normalize_line(line: str) -> str:
    """Rewrite a line to work around two ways in which Protego departs from the RFC.

    It matches user agents by prefix, so a group for `pul` would apply to us and one for
    `pulpie/1.0` would not. It also lets an unknown line, such as Content-Signal, split the
    User-agent lines of one group.
    """
    line = line.partition("#")[0].strip()
    if agent := _AGENT_LINE.match(line):
        name = agent[1].lower()
        return f"User-agent: {name if name in (PRODUCT, '*') else 'another'}"
    return line if _SUPPORTED_LINE.match(line) else ""
