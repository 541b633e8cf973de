"""Text from pictures, through the Tesseract program."""

import os
import re
import subprocess
from html import escape
from itertools import groupby
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.core.errors import BadInput, MissingExtra, TooLarge, Unreadable
from pulpie_cli.core.programs import find_program
from pulpie_cli.extract.options import ExtractOptions

# Tesseract takes any other input for a list of files and URLs to open.
_IMAGE = re.compile(
    rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|RIFF....WEBP|BM....\0{4}|P[1-6]\s",
    re.DOTALL,
)
_SHORTEST_IMAGE = 12  # Tesseract looks for no signature in fewer bytes.
_LANGUAGES = re.compile(r"\w+(/\w+)?(\+\w+(/\w+)?)*", re.ASCII)
_MISSING_LANGUAGE = re.compile(r"Failed loading language '(?!osd')(.*?)'")
_TURNED_UPRIGHT = ("--psm", "1")
_AS_HOCR = ("-c", "tessedit_create_hocr=1")
_SECONDS_AN_IMAGE = 300
_LEAST_CONFIDENCE = 40  # of 100, over a line; photographs and specks score lower
_BROKEN_WORD = re.compile(r"(?<=[^\W\d])-\n(?=[a-zß-ÿ])")


class OcrWord(NamedTuple):
    """A word and its box, in pixels from the picture's top left."""

    text: str
    box: tuple[float, ...]
    """Left, top, right, bottom."""


class OcrLine(NamedTuple):
    words: list[OcrWord]
    box: tuple[float, ...]
    height: float
    """From the top of a tall letter to the foot of a low one."""
    descent: float
    """From the baseline to the foot of the box."""
    turns: int
    """Quarter turns anticlockwise."""
    paragraph: str


def image_to_html(image: bytes, options: ExtractOptions, *, name: str) -> str:
    """The paragraphs that a picture shows, or nothing. `name` is for error messages."""
    paragraphs = (
        "\n".join(" ".join(word.text for word in line.words) for line in lines)
        for _, lines in groupby(
            recognize_lines(image, options, name=name), lambda line: line.paragraph
        )
    )
    return "".join(f"<p>{escape(_BROKEN_WORD.sub('', text))}</p>" for text in paragraphs)


def recognize_lines(image: bytes, options: ExtractOptions, *, name: str) -> list[OcrLine]:
    """The lines of text in a picture, in reading order."""
    found = LexborHTMLParser(_tesseract(image, options.ocr_language, name))
    return [line for node in found.css(".ocr_par > span") if (line := _line(node))]


def _tesseract(image: bytes, languages: str, name: str) -> bytes:
    program = find_program("tesseract")
    if program is None:
        raise MissingExtra(
            f"Reading {name} with --ocr needs Tesseract, which is not on PATH.",
            remedy="Install it, as with: apt install tesseract-ocr, or: brew install tesseract",
        )
    if not _LANGUAGES.fullmatch(languages):
        raise BadInput(f"{languages!r} is not an OCR language.", remedy="Give codes like eng+deu.")
    unreadable = Unreadable(
        f"Tesseract cannot read {name}.", remedy="Give it a whole PNG, JPEG or TIFF image."
    )
    if len(image) < _SHORTEST_IMAGE or not _IMAGE.match(image):
        raise unreadable
    try:
        done = subprocess.run(
            [program, "stdin", "stdout", "-l", languages, *_TURNED_UPRIGHT, *_AS_HOCR],
            input=image,
            capture_output=True,
            timeout=_SECONDS_AN_IMAGE,
            env={"OMP_THREAD_LIMIT": "1", **os.environ},  # Its threads mostly wait for each other.
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise TooLarge(
            f"Tesseract did not finish {name} in {_SECONDS_AN_IMAGE} seconds.",
            remedy="Give it a smaller image.",
        ) from error
    except OSError as error:
        raise MissingExtra(
            f"{program} does not start: {error.strerror}.", remedy="Install Tesseract again."
        ) from error
    if missing := _MISSING_LANGUAGE.search(done.stderr.decode(errors="replace")):
        raise BadInput(
            f"Tesseract has no data for the language {missing[1]}.",
            remedy="Install it, or give --ocr-language one from: tesseract --list-langs",
        )
    if done.returncode or b"ocr_page'" not in done.stdout:
        raise unreadable
    return done.stdout


def _line(node: LexborNode) -> OcrLine | None:
    spans = [
        (text, _facts(span)) for span in node.css(".ocrx_word") if (text := span.text().strip())
    ]
    if not spans or sum(facts["x_wconf"][0] for _, facts in spans) < _LEAST_CONFIDENCE * len(spans):
        return None
    line = _facts(node)
    left, _, right, _ = line["bbox"]
    slope, offset = line.get("baseline", (0, 0))
    height = line["x_size"][0]
    return OcrLine(
        words=[OcrWord(text, facts["bbox"]) for text, facts in spans],
        box=line["bbox"],
        height=height,
        descent=-(offset + slope * (right - left) / 2),
        turns=round(line.get("textangle", (0,))[0] / 90) % 4,
        paragraph=(node.parent and node.parent.id) or "",
    )


def _facts(node: LexborNode) -> dict[str, tuple[float, ...]]:
    """hOCR's properties, which are written like `bbox 1 2 3 4; x_size 20`."""
    facts = (fact.split() for fact in (node.attributes.get("title") or "").split(";"))
    return {name: tuple(map(float, values)) for name, *values in filter(None, facts)}
