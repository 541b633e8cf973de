"""Recordings: a transcript from the user's model."""

from html import escape
from http import HTTPStatus

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.errors import EmptyPage, HttpError, UnsupportedType
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import text_to_html
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.common.endpoint import Endpoint
from pulpie_cli.readers.common.naming import default_title, name_of
from pulpie_cli.readers.common.transcript import Cue, transcript_html
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.web.options import FetchOptions

# Servers tell the format by the upload's name. For other types, the subtype is the suffix.
_SUFFIXES = {"audio/mpeg": "mp3", "audio/mp4": "m4a"}
_REJECTIONS = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)


def check_set_up(resource: Resource, options: ExtractOptions) -> None:
    if not options.transcript_url:
        raise UnsupportedType(
            f"{name_of(resource)} is a recording, and no model is set up to transcribe it.",
            remedy="Name an OpenAI-compatible API with --transcript-url and --transcript-model.",
        )


def read(
    resource: Resource, options: ExtractOptions, also: Include, fetch: FetchOptions
) -> Document:
    name, title = name_of(resource), default_title(resource)
    endpoint = Endpoint("transcript", options.transcript_url or "", "/audio/transcriptions", fetch)
    try:
        answer = _ask(endpoint, resource, options, "verbose_json")
    except HttpError as error:
        if error.status not in _REJECTIONS:
            raise
        answer = _ask(endpoint, resource, options, "json")  # Some models give no times.
    cues = (Cue(each["start"].number or 0, each["text"].text) for each in answer["segments"])
    if transcript := transcript_html(cues) or text_to_html(answer["text"].text):
        return compose_document(
            f"<h1>{escape(title)}</h1>{transcript}", resource, options, title=title
        )
    if answer["text"].value is None:
        raise endpoint.nothing_given(name)
    raise EmptyPage(f"The model heard no speech in {name}.", remedy="Check the recording.")


def _ask(endpoint: Endpoint, resource: Resource, options: ExtractOptions, form: str) -> LooseJson:
    kind = media_type(resource)
    suffix = _SUFFIXES.get(kind) or kind.partition("/")[2].removeprefix("x-")
    fields = {"model": options.transcript_model or "", "response_format": form}
    return endpoint.upload(name_of(resource), fields, (f"recording.{suffix}", resource.body, kind))
