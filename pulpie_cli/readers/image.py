"""Read an image: a caption from the user's model and, with --ocr, the text in it."""

import base64
from html import escape

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.errors import EmptyPage, UnsupportedType
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import isolate_html, markdown_to_html
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.common.naming import default_title, name_of
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.web.options import FetchOptions

_CAPTION_PROMPT = (
    "Describe this image for a reader who cannot see it. Quote any text in it exactly, and give"
    " the values in a chart or a table. Answer in Markdown, with no heading and no preamble."
)


def check_configured(resource: Resource, options: ExtractOptions) -> None:
    """Raise UnsupportedType unless OCR is on or a caption API is configured."""
    if not (options.caption_url or options.ocr):
        raise UnsupportedType(
            f"{name_of(resource)} is an image, and no model is set up to describe it.",
            remedy="Read its text with --ocr, or name an OpenAI-compatible API with"
            " --caption-url and --caption-model.",
        )


def read(
    resource: Resource, options: ExtractOptions, include: Include, fetch: FetchOptions
) -> Document:
    name, title = name_of(resource), default_title(resource)
    # OCR goes first: if Tesseract is missing, nothing has yet been sent or paid for.
    text = _ocr_html(resource, options) if options.ocr else ""
    url = options.caption_url
    caption = _caption_html(resource, url, options, fetch) if url else ""
    if not (text or caption):
        raise EmptyPage(
            f"Tesseract found no text in {name}.",
            remedy="Check --ocr-language, or have it described with --caption-url.",
        )
    text_heading = "<h2>Text</h2>" if text and caption else ""
    html = f"<h1>{escape(title)}</h1>{caption}{text_heading}{text}"
    return compose_document(html, resource, options, title=title)


def _ocr_html(resource: Resource, options: ExtractOptions) -> str:
    from pulpie_cli.readers.common.ocr import image_to_html

    return image_to_html(resource.body, options, name=name_of(resource))


def _caption_html(
    resource: Resource, url: str, options: ExtractOptions, fetch: FetchOptions
) -> str:
    from pulpie_cli.web.model_endpoint import Endpoint

    endpoint, name = Endpoint("caption", url, "/chat/completions", fetch), name_of(resource)
    data_url = f"data:{media_type(resource)};base64,{base64.b64encode(resource.body).decode()}"
    content = [
        {"type": "text", "text": _CAPTION_PROMPT},
        {"type": "image_url", "image_url": {"url": data_url}},
    ]
    model = {"model": options.caption_model} if options.caption_model else {}
    answer = endpoint.post_json(name, {**model, "messages": [{"role": "user", "content": content}]})
    caption = answer["choices"][0]["message"]["content"].text
    if not caption.strip():
        raise endpoint.empty_response_error(name)
    return isolate_html(
        markdown_to_html(caption), max_nesting=options.max_nesting, name=name, top_heading=2
    )
