"""What a site's robots.txt asks of crawlers (RFC 9309)."""

import re
import threading
import time
from contextlib import suppress
from http import HTTPStatus

from protego import Protego

from pulpie_cli.core.errors import HttpError, PulpieError, TooManyRedirects
from pulpie_cli.text.decoding import decode
from pulpie_cli.web.fetcher import PRODUCT, Fetcher
from pulpie_cli.web.reply import PASSING_STATUSES
from pulpie_cli.web.urls import parse_url

_PARSED_BYTES = 500 * 1024  # The least that RFC 9309 allows.
_LEAST_REDIRECTS = 5  # Only past these may the file be taken for missing.
_GOOD_SECONDS = 24 * 3600
_LINE_END = re.compile(r"\r\n?|\n")
_AGENT_LINE = re.compile(r"user[- ]?agent[ \t]*[: \t][ \t]*(\*(?!\S)|[\w-]*)", re.IGNORECASE)
# With the misspellings that Protego takes.
_USED_LINE = re.compile(r"allow|di[as]{1,3}l|crawl[- ]delay|site-?map", re.IGNORECASE)


class Robots:
    """Each origin's rules, fetched once a day. Thread-safe.

    A missing robots.txt allows everything. One that cannot be reached allows nothing, and
    every method raises the reason, so that an outage is never taken for a site's wish.
    """

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._by_origin: dict[str, Protego | PulpieError] = {}
        self._good_until: dict[str, float] = {}
        self._locks: dict[str, threading.Lock] = {}

    def allows(self, url: str) -> bool:
        return self._rules(url).can_fetch(url, PRODUCT)

    def delay(self, url: str) -> float:
        """The Crawl-delay in seconds; 0 if there is none."""
        return self._rules(url).crawl_delay(PRODUCT) or 0.0

    def sitemaps(self, url: str) -> tuple[str, ...]:
        """The http and https sitemaps that it names, as absolute URLs."""
        found = []
        for written in self._rules(url).sitemaps:
            with suppress(PulpieError):
                found.append(parse_url(written, f"{parse_url(url).origin}/").url)
        return tuple(dict.fromkeys(found))

    def _rules(self, url: str) -> Protego:
        origin = parse_url(url).origin
        # A lock each, so that one slow origin holds up no other.
        with self._locks.setdefault(origin, threading.Lock()):
            if origin not in self._by_origin or time.monotonic() > self._good_until[origin]:
                self._good_until[origin] = time.monotonic() + _GOOD_SECONDS
                try:
                    self._by_origin[origin] = Protego.parse(self._read(f"{origin}/robots.txt"))
                except PulpieError as error:
                    self._by_origin[origin] = error
            rules = self._by_origin[origin]
        if isinstance(rules, PulpieError):
            raise rules.with_traceback(None)
        return rules

    def _read(self, url: str) -> str:
        try:
            body = self._fetcher.fetch(url, accept="text/plain, */*;q=0.8", revalidate=True).body
        except TooManyRedirects:
            if self._fetcher.options.max_redirects < _LEAST_REDIRECTS:
                raise
            return ""
        except HttpError as error:
            is_sites_fault = error.status >= HTTPStatus.INTERNAL_SERVER_ERROR
            if not is_sites_fault and error.status not in PASSING_STATUSES:
                return ""
            raise HttpError(
                f"{error.cause} A site whose robots.txt cannot be read may not be crawled.",
                remedy="Try again later, or use --ignore-robots if the site is yours.",
                status=error.status,
            ) from error
        # RFC 9309 requires UTF-8, whatever the site's header says.
        lines = _LINE_END.split(decode(body[:_PARSED_BYTES], "text/plain; charset=utf-8"))
        whole_lines = lines[:-1] if len(body) > _PARSED_BYTES else lines
        return "\n".join(map(_for_protego, whole_lines))


def _for_protego(line: str) -> str:
    """Protego departs from the RFC in two ways.

    It matches names by prefix, so a group for `pul` would be ours and `pulpie/1.0` would not. And
    it lets any other line, such as Content-Signal, part two User-agent lines of one group.
    """
    line = line.partition("#")[0].strip()
    if agent := _AGENT_LINE.match(line):
        name = agent[1].lower()
        return f"User-agent: {name if name in (PRODUCT, '*') else 'another'}"
    return line if _USED_LINE.match(line) else ""
