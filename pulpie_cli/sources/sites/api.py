"""Asking a site's API, and passing on its answer as a page."""

from pulpie_cli.core.errors import FetchFailed, PulpieError
from pulpie_cli.readers.common.loose_json import Json
from pulpie_cli.text.strings import counted
from pulpie_cli.web.fetcher import Fetcher


def get_json(url: str, fetcher: Fetcher) -> Json:
    return Json.parse(fetcher.fetch(url, accept="application/json").body)


def unexpected(url: str) -> FetchFailed:
    return FetchFailed(f"{url} did not give what its API describes.", remedy="Try again later.")


def left_out(count: int, url: str, failure: PulpieError | None) -> str:
    """The warning for a thread that is not whole."""
    why = failure.cause if failure else "They would take too many requests."
    return f"Left out {counted(count, 'comment')} or more of {url}. {why}"
