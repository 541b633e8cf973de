"""Recognize the text in images, with the Tesseract program."""

import os
import re
import subprocess
from html import escape
from itertools import groupby
from typing import NamedTuple

from pulpie_cli.core.errors import BadInput, MissingExtra, TooLarge, Unreadable
from pulpie_cli.core.programs import find_program
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.dom import Node
from pulpie_cli.html.fragments import parse_flat_fragment
from pulpie_cli.text.decoding import decode

# Tesseract takes any other input for a list of files and URLs to open.
_IMAGE_SIGNATURE = re.compile(
    rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|RIFF....WEBP|BM....\0{4}|P[1-6]\s",
    re.DOTALL,
)
_MIN_IMAGE_BYTES = 12  # Tesseract looks for no signature in fewer bytes.
_LANGUAGE_CODES = re.compile(r"\w+(/\w+)?(\+\w+(/\w+)?)*", re.ASCII)
_MISSING_LANGUAGE = re.compile(r"Failed loading language '(?!osd')(.*?)'")
_DETECT_ORIENTATION = ("--psm", "1")
_OUTPUT_HOCR = ("-c", "tessedit_create_hocr=1")
_TIMEOUT_SECONDS = 300
_MIN_CONFIDENCE = 40  # A line's mean, out of 100. Photographs and specks score lower.
_LINE_END_HYPHEN = re.compile(r"(?<=[^\W\d])-\n(?=[a-zß-ÿ])")


class OcrWord(NamedTuple):
    """A word and its box, in pixels from the image's top left corner."""

    text: str
    box: tuple[float, ...]
    """Left, top, right, bottom."""


class OcrLine(NamedTuple):
    """A line of words and its geometry, in pixels."""

    words: list[OcrWord]
    box: tuple[float, ...]
    height: float
    """From the top of a tall letter to the bottom of a descender."""
    descent: float
    """From the baseline to the bottom of the box."""
    turns: int
    """Quarter turns anticlockwise."""
    paragraph: str
    """The id of its paragraph."""


def image_to_html(image: bytes, options: ExtractOptions, *, name: str) -> str:
    """Return the text of an image as paragraphs, or "". `name` is what an error calls it."""
    all_lines = recognize_lines(image, options, name=name)
    paragraphs = (
        "\n".join(" ".join(word.text for word in line.words) for line in lines)
        for _, lines in groupby(all_lines, lambda line: line.paragraph)
    )
    return "".join(f"<p>{escape(_LINE_END_HYPHEN.sub('', text))}</p>" for text in paragraphs)


def recognize_lines(image: bytes, options: ExtractOptions, *, name: str) -> list[OcrLine]:
    """Return the lines of text in an image, in reading order."""
    hocr = parse_flat_fragment(_run_tesseract(image, options.ocr_language, name))
    return [line for node in hocr.css(".ocr_par > span") if (line := _parse_line(node))]


def _run_tesseract(image: bytes, languages: str, name: str) -> str:
    """Return Tesseract's result as hOCR."""
    program = find_program("tesseract")
    if program is None:
        raise MissingExtra(
            f"Reading {name} with --ocr needs Tesseract, which is not on PATH.",
            remedy="Install it, as with: apt install tesseract-ocr, or: brew install tesseract",
        )
    if not _LANGUAGE_CODES.fullmatch(languages):
        raise BadInput(f"{languages!r} is not an OCR language.", remedy="Give codes like eng+deu.")
    unreadable = Unreadable(
        f"Tesseract cannot read {name}.", remedy="Give it a whole PNG, JPEG or TIFF image."
    )
    if len(image) < _MIN_IMAGE_BYTES or not _IMAGE_SIGNATURE.match(image):
        raise unreadable
    try:
        process = subprocess.run(
            [program, "stdin", "stdout", "-l", languages, *_DETECT_ORIENTATION, *_OUTPUT_HOCR],
            input=image,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            env={"OMP_THREAD_LIMIT": "1", **os.environ},  # Its threads mostly wait for each other.
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise TooLarge(
            f"Tesseract did not finish {name} in {_TIMEOUT_SECONDS} seconds.",
            remedy="Give it a smaller image.",
        ) from error
    except OSError as error:
        raise MissingExtra(
            f"{program} does not start: {error.strerror}.", remedy="Install Tesseract again."
        ) from error
    if missing := _MISSING_LANGUAGE.search(decode(process.stderr)):
        raise BadInput(
            f"Tesseract has no data for the language {missing[1]}.",
            remedy="Install it, or give --ocr-language one from: tesseract --list-langs",
        )
    if process.returncode or b"ocr_page'" not in process.stdout:
        raise unreadable
    return decode(process.stdout, "text/html; charset=utf-8")


def _parse_line(node: Node) -> OcrLine | None:
    """Parse an hOCR line. Return None if it is empty or its confidence is low."""
    spans = [
        (text, _hocr_properties(span))
        for span in node.css(".ocrx_word")
        if (text := span.text().strip())
    ]
    total_confidence = sum(properties["x_wconf"][0] for _, properties in spans)
    if not spans or total_confidence < _MIN_CONFIDENCE * len(spans):
        return None
    line = _hocr_properties(node)
    left, _, right, _ = line["bbox"]
    slope, offset = line.get("baseline", (0, 0))
    height = line["x_size"][0]
    return OcrLine(
        words=[OcrWord(text, properties["bbox"]) for text, properties in spans],
        box=line["bbox"],
        height=height,
        descent=-(offset + slope * (right - left) / 2),
        turns=round(line.get("textangle", (0,))[0] / 90) % 4,
        paragraph=(node.parent and node.parent.id) or "",
    )


def _hocr_properties(node: Node) -> dict[str, tuple[float, ...]]:
    """Parse the properties in a title attribute, such as `bbox 1 2 3 4; x_size 20`."""
    properties = (entry.split() for entry in (node.attributes.get("title") or "").split(";"))
    return {name: tuple(map(float, values)) for name, *values in filter(None, properties)}
