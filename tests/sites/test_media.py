"""Images and audio, which are read through the user's OpenAI-compatible API."""

import base64
import gzip
import io
import json
import random
import threading
import wave
from email import message_from_bytes

import pytest
from PIL import Image, ImageDraw

from pulpie_cli import Failed, FetchOptions, Skipped, get_many
from pulpie_cli.core.errors import (
    ConnectionFailed,
    EmptyPage,
    FetchFailed,
    FetchTimeout,
    UnsupportedType,
)
from pulpie_cli.web.model_endpoint import upload_timeout
from tests.loopback import Reply, redirect

API = "https://models.example/v1"
CHAT, SPEECH = "models.example/v1/chat/completions", "models.example/v1/audio/transcriptions"


def draw(path, text):
    image = Image.new("L", (600, 120), "white")
    ImageDraw.Draw(image).text((20, 30), text, font_size=48)
    image.save(path)
    return path


@pytest.fixture
def image_file(tmp_path, web):
    web.pages[CHAT] = {"choices": [{"message": {"content": "A sign that says **Open**."}}]}
    return draw(tmp_path / "sign.png", "Open every day")


@pytest.fixture
def recording(tmp_path):
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(1600))
    (tmp_path / "talk").write_bytes(sound.getvalue())
    return tmp_path / "talk"


def parse_form(request):
    header = f"Content-Type: {request.headers['Content-Type']}\n\n".encode()
    parts = message_from_bytes(header + request.body).get_payload()
    return {part.get_param("name", header="Content-Disposition"): part for part in parts}


def test_nothing_is_sent_unless_its_own_endpoint_is_set(web, image_file, recording, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", API)
    with pytest.raises(UnsupportedType, match=r"sign\.png is an image.*--ocr.*--caption-url"):
        web.get(image_file, transcript_url=API)
    with pytest.raises(UnsupportedType, match=r"talk is a recording.*--transcript-url"):
        web.get(recording, caption_url=API)
    assert web.requests == []


@pytest.mark.parametrize("url", [API, f"{API}/", f"{API}/chat/completions"])
def test_image_is_sent_with_the_key_and_its_caption_returned(web, image_file, monkeypatch, url):
    monkeypatch.setenv("PULPIE_CAPTION_KEY", "key1")
    page = web.get(image_file, fetch={"allow_private": False}, caption_url=url, caption_model="eye")
    assert page.markdown == "# sign.png\n\nA sign that says **Open**.\n"
    sent = json.loads(web.requests[0].body)
    data = f"data:image/png;base64,{base64.b64encode(image_file.read_bytes()).decode()}"
    assert (sent["model"], sent["messages"][0]["content"][1]["image_url"]["url"]) == ("eye", data)
    assert web.requests[0].headers["Authorization"] == "Bearer key1"


def test_no_other_key_is_sent(web, image_file, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login user1 password key1")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("OPENAI_API_KEY", "key2")
    monkeypatch.setenv("PULPIE_TRANSCRIPT_KEY", "key3")
    web.get(image_file, caption_url=API)
    assert web.requests[0].headers["Authorization"] is None


def test_ocr_alone_and_beside_a_caption(web, image_file, tmp_path):
    assert web.get(image_file, ocr=True).markdown == "# sign.png\n\nOpen every day\n"
    assert web.requests == []
    both = web.get(image_file, ocr=True, caption_url=API).markdown
    assert both.endswith("**Open**.\n\n## Text\n\nOpen every day\n")
    with pytest.raises(EmptyPage, match="no text"):
        web.get(draw(tmp_path / "blank.png", ""), ocr=True)


FAILURES = {
    r"401 for .*sign\.png: Wrong key \*\*\*\. Put a valid key in PULPIE_CAPTION_KEY": Reply(
        json.dumps({"error": {"message": "Wrong key key1."}}), 401
    ),
    "404 .*: no such model. Check --caption-model": Reply('{"error": "no such model"}', 404),
    "429 .* Try again later": Reply(status=429),
    "307": redirect("https://blog.example/", 307),
    "holds no caption": "<html>A web page",
}


@pytest.mark.parametrize("message", FAILURES)
def test_error_names_its_cause_but_not_the_key(web, image_file, monkeypatch, message):
    monkeypatch.setenv("PULPIE_CAPTION_KEY", "key1")
    web.pages[CHAT] = FAILURES[message]
    with pytest.raises(FetchFailed, match=message):
        web.get(image_file, caption_url=API)
    assert web.urls == [CHAT]


def test_429_with_retry_after_is_retried(web, image_file):
    answers = [web.pages[CHAT], Reply(status=429, headers={"Retry-After": "0"})]
    web.pages[CHAT] = lambda _: answers.pop()
    assert "A sign" in web.get(image_file, {"retries": 1}, caption_url=API).markdown
    assert web.requests[0].body == web.requests[1].body


def test_untrusted_certificate_error_suggests_ca_cert(web, image_file):
    with pytest.raises(FetchFailed, match=r"no caption of .*sign\.png.*--ca-cert"):
        web.get(image_file, {"ca_cert": None}, caption_url=API)


def test_connection_error_names_the_flag_and_hides_the_query(web, image_file):
    with pytest.raises(ConnectionFailed, match="--caption-url") as caught:
        web.get(image_file, caption_url="http://models.example/v1?key=key1")
    assert "key1" not in str(caught.value)


@pytest.mark.parametrize("file", ["image_file", "recording"])
def test_the_timeout_applies(web, file, request):
    released = threading.Event()
    path = request.getfixturevalue(file)
    web.pages[CHAT] = web.pages[SPEECH] = lambda _: released.wait(60) and {}
    with pytest.raises(FetchTimeout, match=r"0\.3 s.*--timeout"):
        web.get(path, {"timeout": 0.3}, caption_url=API, transcript_url=API)
    released.set()


@pytest.mark.parametrize(
    ("timeout", "size", "seconds"),
    [(30, 1000, 600), (60, 2_500_000, 1800), (900, 1000, 900), (5, 2_500_000, 15)],
)
def test_timeout_is_extended_unless_the_user_shortened_it(timeout, size, seconds):
    assert upload_timeout(size, FetchOptions(timeout=timeout)) == seconds


def test_the_proxy_applies(web, image_file):
    fetch = {"proxy": "https://blog.example"}
    web.get(image_file, fetch, caption_url="http://models.example/v1")
    assert web.urls == [CHAT]  # Only the proxy speaks plain http to it.


def test_host_limits_and_custom_headers_do_not_apply(web, image_file):
    fetch = {"only_host": "blog.example", "block_network": "127.0.0.0/8", "header": "Token: key1"}
    web.get(image_file, fetch, caption_url=API)
    assert web.requests[0].headers["Token"] is None


def test_transcript_has_timestamps(web, recording):
    segments = [{"start": 0.0, "text": " One."}, {"start": 5.2, "text": " Two."}]
    web.pages[SPEECH] = {"text": "", "segments": [*segments, {"start": 65, "text": " Three."}]}
    page = web.get(recording, transcript_url=API, transcript_model="ear")
    assert page.markdown == "# talk\n\n**0:00** One. Two.\n\n**1:05** Three.\n"
    sent = parse_form(web.requests[0])
    assert (sent["model"].get_payload(), sent["file"].get_filename()) == ("ear", "recording.wav")
    assert sent["file"].get_payload(decode=True) == recording.read_bytes()


def test_model_without_timestamps_is_retried_for_plain_json(web, recording):
    def answer(request):
        is_plain = parse_form(request)["response_format"].get_payload() == "json"
        return {"text": "One. Two."} if is_plain else Reply(status=400)

    web.pages[SPEECH] = answer
    assert web.get(recording, transcript_url=API).markdown == "# talk\n\nOne. Two.\n"


def test_recording_without_speech_is_an_error(web, recording):
    web.pages[SPEECH] = {"text": ""}
    with pytest.raises(EmptyPage, match="no speech"):
        web.get(recording, transcript_url=API)


TOO_LARGE = {
    "film.mp4": (b"\0\0\0\x18ftypmp42", Skipped),
    "film.mov": (b"\0\0\0\x14ftypqt  " + bytes(range(256)), Skipped),
    "photo.png": (b"\x89PNG\r\n\x1a\n", Skipped),
    "backup.tar.gz": (gzip.compress(bytes(range(256)) * 100), Skipped),
    "noise.gz": (gzip.compress(random.Random(1).randbytes(9000)), Skipped),
    "paper.pdf": (b"%PDF-1.4", Failed),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_unsupported_file_in_a_folder_is_skipped_even_if_too_large(tmp_path, name):
    start, outcome = TOO_LARGE[name]
    (folder := tmp_path / "found").mkdir()
    (folder / name).write_bytes(start if name.endswith(".gz") else start + bytes(9000))
    fetch = FetchOptions(max_html_mb=0.005, max_document_mb=0.005)
    assert [type(each) for each in get_many([folder], fetch=fetch)] == [outcome]
