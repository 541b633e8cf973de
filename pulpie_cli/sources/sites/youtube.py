"""Fetch a YouTube video's title, description and transcript. This needs the youtube extra."""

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

_PLAYER_RESPONSE = re.compile(r"ytInitialPlayerResponse\s*=\s*(?=\{)")
_FORWARDED_HEADERS = ("Accept-Language", "Content-Type", "Cookie")
_NO_TRANSCRIPT_REASONS: dict[type[Exception], str] = {
    library.TranscriptsDisabled: "it has no captions.",
    library.AgeRestricted: "it is age-restricted.",
    library.VideoUnavailable: "it is unavailable.",
    library.VideoUnplayable: "it is private, or cannot be played from here.",
    library.RequestBlocked: "YouTube turns away requests from this address.",
    library.PoTokenRequired: "YouTube gives it only to its own player.",
}
# The library raises these when a response does not have the shape that it expects.
_PARSING_ERRORS = (AttributeError, LookupError, OverflowError, SyntaxError, TypeError, ValueError)


class _FetcherAdapter(requests.adapters.BaseAdapter):
    """Sends the library's requests through the fetcher, and so through the address guard."""

    def __init__(self, fetcher: Fetcher) -> None:
        super().__init__()
        self._fetcher = fetcher
        self.response_texts: list[str] = []

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> requests.Response:
        headers = {
            name: request.headers[name] for name in _FORWARDED_HEADERS if name in request.headers
        }
        body = request.body if isinstance(request.body, bytes) else None
        resource = self._fetcher.fetch(
            request.url or "", accept=HTML_FIRST, headers=headers, body=body
        )
        self.response_texts.append(resource.text())
        response = requests.Response()
        response.status_code, response.encoding, response._content = 200, "utf-8", resource.body
        return response

    def close(self) -> None:
        """Do nothing, since the caller owns the fetcher."""


def fetch(url_match: re.Match[str], fetcher: Fetcher, options: ExtractOptions) -> Resource:
    url = f"https://www.youtube.com/watch?v={url_match['id']}"
    adapter, transcript, reason = _FetcherAdapter(fetcher), "", ""
    try:
        transcript = transcript_html(_fetch_cues(url_match["id"], adapter), f"{url}&t=")
    except PulpieError as error:
        if not adapter.response_texts:
            raise
        reason = error.cause
    except (library.YouTubeTranscriptApiException, *_PARSING_ERRORS) as error:
        reasons = (text for kind, text in _NO_TRANSCRIPT_REASONS.items() if isinstance(error, kind))
        reason = next(reasons, "YouTube's answer was not understood.")
    reason = "" if transcript else reason or "its captions are empty."
    responses = map(_parse_player_response, adapter.response_texts)
    player = next((response for response in responses if response["videoDetails"]), LooseJson())
    if not player and not transcript:
        raise FetchFailed(f"Cannot read the video {url}: {reason}", remedy="Try it in a browser.")
    section = transcript or f"<p>There is no transcript: {escape(reason)}</p>"
    warning = reason and f"There is no transcript of {url}: {reason}"
    return _video_page(url, player, section, warning)


def _fetch_cues(video_id: str, adapter: _FetcherAdapter) -> list[Cue]:
    with requests.Session() as session:
        session.trust_env = False
        session.adapters.clear()
        session.mount("", adapter)
        transcripts = library.YouTubeTranscriptApi(http_client=session).list(video_id)
        return [Cue(int(line.start), line.text) for line in _choose_transcript(transcripts).fetch()]


def _choose_transcript(transcripts: TranscriptList) -> Transcript:
    """Prefer the video's spoken language, else English, and then a track written by a person."""
    generated_languages = [_language(track) for track in transcripts if track.is_generated]
    spoken = generated_languages[0] if len(generated_languages) == 1 else "en"
    return min(transcripts, key=lambda track: (_language(track) != spoken, track.is_generated))


def _language(transcript: Transcript) -> str:
    return primary_language(transcript.language_code)


def _parse_player_response(response_text: str) -> LooseJson:
    """Parse the player's data about a video, from the watch page or from an API response."""
    if found := _PLAYER_RESPONSE.search(response_text):
        with suppress(ValueError, RecursionError):
            return LooseJson(json.JSONDecoder().raw_decode(response_text, found.end())[0])
    return LooseJson.parse(response_text)


def _video_page(url: str, player: LooseJson, transcript: str, warning: str) -> Resource:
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
    meta_tags = {
        "og:site_name": "YouTube",
        "og:type": "video.other",
        "author": author,
        "article:published_time": date,
        "description": description.strip().partition("\n")[0],
    }
    return compose_page(url, title, body, meta_tags, [warning])
