"""Detect bold, italic and monospaced fonts, mainly by name because flags are often unset."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import median

import pypdfium2.raw as raw

from pulpie_cli.readers.pdf.model import Font, TextLayer, Word

# A publisher's font may have only the suffix `.B` or `.I`. Each pattern ends with TeX's font names.
_BOLD = re.compile(
    r"bold|black|heavy|demi(?!light)|-medi(ital)?$|[-,]bd|\.bi?(\+\w\w)?$"
    r"|^(cm|sf|ec)(ss)?(bx|b\d|bi|sx|rb)|^lin\w+[ot]zi?$|^lin\w+[ot]bi?$"
)
_ITALIC = re.compile(
    r"ital|obli|slant|-(bold|semibold)?it$|\.b?i(\+\w\w)?$"
    r"|^(cm|sf|ec)(bx)?(ti|sl|si|bi|ssi)\d|^lin\w+[ot][bz]?i$"
)
_MONO = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|(?<!uni)code(?!c|2000)|nimbusmon|^(cm|sf|ec|tx|t1x)(sl|i)?tt|^sf[is]t"
)
_SUBSET_PREFIX = re.compile(r"^[A-Z]{6}\+")
_MAX_NAME_BYTES = 256
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18

_MAX_WORDS_MEASURED = 40
_MIN_WORDS_MEASURED = 4
_PITCH_TOLERANCE = 0.025
_MEASURABLE = re.compile("[A-Za-z][a-z]{2,}")
_MIN_MONO_IF_TYPEWRITTEN = 0.9  # of the words
_CODE_SYMBOL = re.compile(r"[{}\[\]=<>_;#$]")
_MIN_SYMBOLS_IN_CODE = 0.1  # of the words


class FontCache:
    """The fonts of one file, so that all its pages share one `Font` for each."""

    def __init__(self) -> None:
        self._fonts: dict[tuple[bytes, int], Font] = {}

    def get(self, address: int) -> Font:
        """Return the font for a PDFium handle."""
        handle = ctypes.cast(address, raw.FPDF_FONT)
        name = ctypes.create_string_buffer(_MAX_NAME_BYTES)
        raw.FPDFFont_GetBaseFontName(handle, name, len(name))
        flags = max(raw.FPDFFont_GetFlags(handle), 0)
        key = name.value, flags if name.value else address
        if key not in self._fonts:
            self._fonts[key] = classify_font(name.value.decode("latin-1"), flags)
        return self._fonts[key]


def classify_font(name: str, flags: int = 0) -> Font:
    """Return the traits that a font's name and descriptor flags show."""
    name = _SUBSET_PREFIX.sub("", name).lower()
    return Font(
        is_bold=bool(_BOLD.search(name) or flags & _BOLD_FLAG),
        is_italic=bool(
            _ITALIC.search(name) or (flags & _ITALIC_FLAG and not name.startswith(("cm", "lmmath")))
        ),
        is_mono=bool(_MONO.search(name)),
    )


def detect_monospace(layers: Sequence[TextLayer]) -> None:
    """Mark the fonts that measure as monospaced, whatever their names.

    In a document that is nearly all monospaced prose no font is marked, or it would all be code.
    """
    by_font: defaultdict[Font, list[Word]] = defaultdict(list)
    for layer in layers:
        for word in layer.words:
            by_font[word.font].append(word)
    for font, words in by_font.items():
        font.is_mono = font.is_mono or _is_fixed_pitch(words)
    mono_words = [word for font, words in by_font.items() if font.is_mono for word in words]
    if len(mono_words) > _MIN_MONO_IF_TYPEWRITTEN * sum(map(len, by_font.values())):
        symbols = sum(bool(_CODE_SYMBOL.search(word.text)) for word in mono_words)
        for font in by_font:
            font.is_mono &= symbols >= _MIN_SYMBOLS_IN_CODE * len(mono_words)


def _is_fixed_pitch(words: list[Word]) -> bool:
    pitches: dict[str, float] = {}
    for word in words:
        if _MEASURABLE.fullmatch(word.text):
            pitches[word.text] = (word.x1 - word.x0) / len(word.text) / word.size
            if len(pitches) == _MAX_WORDS_MEASURED:
                break
    if len(pitches) < _MIN_WORDS_MEASURED:
        return False
    usual = median(pitches.values())
    return all(abs(pitch - usual) <= _PITCH_TOLERANCE * usual for pitch in pitches.values())
