import json
import sys

import pytest

from pulpie_cli.core.errors import MissingExtra
from tests.loopback import Reply

ID = "abcdefghi_1"
URL = f"https://www.youtube.com/watch?v={ID}"
WATCH, PLAYER = "www.youtube.com/watch", "www.youtube.com/youtubei/v1/player"
DETAILS = {
    "title": "Queues <explained>",
    "author": "user1",
    "lengthSeconds": "3725",
    "shortDescription": "First in, first out.\n0:00 Start\n\nNotes: https://blog.example/queues.",
}
MICROFORMAT = {"playerMicroformatRenderer": {"publishDate": "2023-11-14T14:13:20-08:00"}}
HEADER = """\
# Queues \\<explained>

**user1** · 2023-11-14 · 1:02:05

First in, first out.\\
0:00 Start

Notes: <https://blog.example/queues>.

## Transcript

"""


def track(language, kind="", host="www.youtube.com"):
    url = f"https://{host}/api/timedtext?lang={language}{kind}&fmt=srv3"
    name = {"runs": [{"text": language}]}
    return {"baseUrl": url, "name": name, "languageCode": language, "kind": kind}


def serve_tracks(web, *tracks):
    captions = {"playerCaptionsTracklistRenderer": {"captionTracks": tracks}}
    web.pages[PLAYER] = {"playabilityStatus": {"status": "OK"}, "captions": captions}


@pytest.fixture(autouse=True)
def video(web):
    player = json.dumps({"videoDetails": DETAILS, "microformat": MICROFORMAT})
    web.pages[WATCH] = f"""<script>config({{"INNERTUBE_API_KEY": "key"}});
      var ytInitialPlayerResponse = {player};var next = {{}};</script>"""
    web.pages["www.youtube.com/api/timedtext"] = """<transcript>
      <text start="0.5">It&amp;#39;s a\nline</text><text start="31">of items.</text>
      <text start="35">Then</text><text start="60"></text><text start="3700">more</text>
      </transcript>"""
    serve_tracks(web, track("en"))


VIDEO_URLS = [
    f"youtu.be/{ID}?t=5",
    f"m.youtube.com/watch?list=x&v={ID}",
    f"youtube.com/shorts/{ID}",
]


@pytest.mark.parametrize("address", VIDEO_URLS)
def test_video_has_its_description_and_a_timed_transcript(web, address):
    page = web.get(f"https://{address}")
    assert page.markdown == HEADER + (
        f"[0:00]({URL}&t=0) It's a line of items.\n\n[0:35]({URL}&t=35) Then\n\n"
        f"[1:01:40]({URL}&t=3700) more\n"
    )
    assert (page.source, page.warnings) == (URL, ())
    assert json.loads(web.requests[1].body)["videoId"] == ID


TRACK_CASES = {
    "manual over automatic": ([track("en", "asr"), track("en-GB")], "en-GB"),
    "the spoken language over a translation": ([track("en"), track("de", "asr")], "deasr"),
    "English when the spoken one is unknown": ([track("fr"), track("en")], "en"),
    "whatever there is": ([track("ja")], "ja"),
}


@pytest.mark.parametrize("case", TRACK_CASES)
def test_preferred_caption_track_is_chosen(web, case):
    tracks, expected = TRACK_CASES[case]
    serve_tracks(web, *tracks)
    web.get(URL)
    assert web.requests[-1].query == {"lang": [expected]}


def status(name, reason):
    return {"playabilityStatus": {"status": name, "reason": reason}}


NO_TRANSCRIPT_CASES = {
    "it has no captions": status("OK", ""),
    "turns away requests": status("LOGIN_REQUIRED", "Sign in to confirm you’re not a bot"),
    "it is private": status("LOGIN_REQUIRED", "This video is private"),
    "answered 429": Reply(status=429),
    "not understood": "<html>Not JSON",
}


@pytest.mark.parametrize("reason", NO_TRANSCRIPT_CASES)
def test_missing_transcript_is_explained(web, reason):
    web.pages[PLAYER] = NO_TRANSCRIPT_CASES[reason]
    page = web.get(URL)
    assert page.markdown.startswith(f"{HEADER}There is no transcript: ")
    assert reason in page.warnings[0]


def test_library_requests_pass_the_address_guard(web):
    serve_tracks(web, track("en", host="blog.example"))
    page = web.get(URL, fetch={"allow_private": False, "allow_host": "www.youtube.com"})
    assert "blog.example is at 127.0.0.1, a loopback address" in page.warnings[0]
    assert web.urls == [WATCH, PLAYER]


def test_consent_form_is_accepted(web):
    page, form = web.pages[WATCH], '<form action="https://consent.youtube.com/s">'
    form += '<input name="v" value="cb.1">'
    web.pages[WATCH] = lambda request: (
        page if request.headers["Cookie"] == "CONSENT=YES+cb.1" else form
    )
    assert "a line of items" in web.get(URL).markdown


def test_page_without_a_video_is_read_as_html(web):
    web.pages[WATCH] = "<h1>Gone</h1><p>This video has been removed by its uploader.</p>"
    page = web.get(URL)
    assert "removed by its uploader" in page.markdown
    assert page.warnings[0].startswith(f"Cannot read the video {URL}")


def test_missing_extra_is_named_before_any_request(web, monkeypatch):
    monkeypatch.setitem(sys.modules, "youtube_transcript_api", None)
    with pytest.raises(MissingExtra, match=r"is a video, which needs .*pip install .*\[youtube\]"):
        web.get(URL)
    assert web.urls == []
