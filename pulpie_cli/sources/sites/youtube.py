"""YouTube videos: title, description and transcript."""

import json
import re
from contextlib import suppress
from html import escape
from typing import Any

import requests
import requests.adapters
import youtube_transcript_api as library
from youtube_transcript_api import Transcript, TranscriptList

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import FetchFailed, PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import byline_html, text_to_html
from pulpie_cli.readers.common.naming import primary_language
from pulpie_cli.readers.common.transcript import Cue, format_duration, transcript_html
from pulpie_cli.sources.sites.api import compose_page
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.web.fetcher import HTML_FIRST, Fetcher

_PLAYER = re.compile(r"ytInitialPlayerResponse\s*=\s*(?=\{)")
_PASSED_HEADERS = ("Accept-Language", "Content-Type", "Cookie")
_REASONS: dict[type[Exception], str] = {
    library.TranscriptsDisabled: "it has no captions.",
    library.AgeRestricted: "it is age-restricted.",
    library.VideoUnavailable: "it is unavailable.",
    library.VideoUnplayable: "it is private, or cannot be played from here.",
    library.RequestBlocked: "YouTube turns away requests from this address.",
    library.PoTokenRequired: "YouTube gives it only to its own player.",
}
# The library lets these through when an answer is not of the shape that it knows.
_SURPRISES = (AttributeError, LookupError, OverflowError, SyntaxError, TypeError, ValueError)


class _ThroughFetcher(requests.adapters.BaseAdapter):
    """Hands each of the library's requests to the fetcher, and so to the address guard."""

    def __init__(self, fetcher: Fetcher) -> None:
        super().__init__()
        self._fetcher = fetcher
        self.answers: list[str] = []

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> requests.Response:
        headers = {
            name: request.headers[name] for name in _PASSED_HEADERS if name in request.headers
        }
        body = request.body if isinstance(request.body, bytes) else None
        answer = self._fetcher.fetch(
            request.url or "", accept=HTML_FIRST, headers=headers, body=body
        )
        self.answers.append(answer.body.decode(errors="replace"))
        response = requests.Response()
        response.status_code, response.encoding, response._content = 200, "utf-8", answer.body
        return response

    def close(self) -> None:
        """The fetcher is its owner's to close."""


def fetch(address: re.Match[str], fetcher: Fetcher, options: ExtractOptions) -> Resource:
    url = f"https://www.youtube.com/watch?v={address['id']}"
    adapter, transcript, reason = _ThroughFetcher(fetcher), "", ""
    try:
        transcript = transcript_html(_cues(address["id"], adapter), f"{url}&t=")
    except PulpieError as error:
        if not adapter.answers:
            raise
        reason = error.cause
    except (library.YouTubeTranscriptApiException, *_SURPRISES) as error:
        reasons = (text for kind, text in _REASONS.items() if isinstance(error, kind))
        reason = next(reasons, "YouTube's answer was not understood.")
    reason = "" if transcript else reason or "its captions are empty."
    player = next(
        (each for each in map(_player, adapter.answers) if each["videoDetails"]), LooseJson()
    )
    if not player and not transcript:
        raise FetchFailed(f"Cannot read the video {url}: {reason}", remedy="Try it in a browser.")
    section = transcript or f"<p>There is no transcript: {escape(reason)}</p>"
    return _page(url, player, section, reason and f"There is no transcript of {url}: {reason}")


def _cues(id: str, adapter: _ThroughFetcher) -> list[Cue]:
    with requests.Session() as session:
        session.trust_env = False
        session.adapters.clear()
        session.mount("", adapter)
        offered = library.YouTubeTranscriptApi(http_client=session).list(id)
        return [Cue(int(line.start), line.text) for line in _as_spoken(offered).fetch()]


def _as_spoken(offered: TranscriptList) -> Transcript:
    """In the video's language, else English; written by a person rather than recognised."""
    heard = [_language(each) for each in offered if each.is_generated]
    spoken = heard[0] if len(heard) == 1 else "en"
    return min(offered, key=lambda each: (_language(each) != spoken, each.is_generated))


def _language(transcript: Transcript) -> str:
    return primary_language(transcript.language_code)


def _player(answer: str) -> LooseJson:
    """What the player is told of the video: inside the watch page, or a whole API answer."""
    if found := _PLAYER.search(answer):
        with suppress(ValueError, RecursionError):
            return LooseJson(json.JSONDecoder().raw_decode(answer, found.end())[0])
    return LooseJson.parse(answer)


def _page(url: str, player: LooseJson, transcript: str, warning: str) -> Resource:
    details = player["videoDetails"]
    title, author = details["title"].text or "YouTube video", details["author"].text
    date = player["microformat"]["playerMicroformatRenderer"]["publishDate"].text
    seconds = LooseJson.parse(details["lengthSeconds"].text).number
    duration = format_duration(seconds) if seconds else ""
    description = details["shortDescription"].text
    body = (
        f"<h1>{escape(title)}</h1>{byline_html(author, date, duration)}"
        f"{text_to_html(description)}<h2>Transcript</h2>{transcript}"
    )
    said = {
        "og:site_name": "YouTube",
        "og:type": "video.other",
        "author": author,
        "article:published_time": date,
        "description": description.strip().partition("\n")[0],
    }
    return compose_page(url, title, body, said, [warning])
