"""Read a recording, by asking the user's model for a transcript."""

from html import escape
from http import HTTPStatus

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.errors import EmptyPage, HttpError, UnsupportedType
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import text_to_html
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.common.naming import default_title, name_of
from pulpie_cli.readers.common.transcript import Cue, transcript_html
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.web.model_endpoint import Endpoint
from pulpie_cli.web.options import FetchOptions

# Servers detect the format from the upload's suffix. For other types, that is the subtype.
_SUFFIXES = {"audio/mpeg": "mp3", "audio/mp4": "m4a"}
_BAD_REQUEST_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)


def check_configured(resource: Resource, options: ExtractOptions) -> None:
    """Raise UnsupportedType unless a transcription API is configured."""
    if not options.transcript_url:
        raise UnsupportedType(
            f"{name_of(resource)} is a recording, and no model is set up to transcribe it.",
            remedy="Name an OpenAI-compatible API with --transcript-url and --transcript-model.",
        )


def read(
    resource: Resource, options: ExtractOptions, include: Include, fetch: FetchOptions
) -> Document:
    name, title = name_of(resource), default_title(resource)
    endpoint = Endpoint("transcript", options.transcript_url or "", "/audio/transcriptions", fetch)
    try:
        answer = _request_transcript(endpoint, resource, options, "verbose_json")
    except HttpError as error:
        if error.status not in _BAD_REQUEST_STATUSES:
            raise
        # Some models give no timestamps.
        answer = _request_transcript(endpoint, resource, options, "json")
    segments = answer["segments"]
    cues = (Cue(segment["start"].number or 0, segment["text"].text) for segment in segments)
    if transcript := transcript_html(cues) or text_to_html(answer["text"].text):
        html = f"<h1>{escape(title)}</h1>{transcript}"
        return compose_document(html, resource, options, title=title)
    if answer["text"].value is None:
        raise endpoint.empty_response_error(name)
    raise EmptyPage(f"The model heard no speech in {name}.", remedy="Check the recording.")


def _request_transcript(
    endpoint: Endpoint, resource: Resource, options: ExtractOptions, response_format: str
) -> LooseJson:
    content_type = media_type(resource)
    suffix = _SUFFIXES.get(content_type) or content_type.partition("/")[2].removeprefix("x-")
    fields = {"model": options.transcript_model or "", "response_format": response_format}
    file = f"recording.{suffix}", resource.body, content_type
    return endpoint.post_file(name_of(resource), fields, file)
