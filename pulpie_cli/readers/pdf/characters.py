"""Normalize the characters that a file draws to those that its author typed."""

import re
import unicodedata

LINE_END_HYPHEN = "\x02"  # PDFium reports a hyphen at the end of a line as this.
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_REPLACEMENTS = str.maketrans(
    {
        **{chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
        **dict.fromkeys(f"{LINE_END_HYPHEN}\xad\u2010\ufffe", "-"),
        # Bullets of Symbol, Wingdings and OpenSymbol, which are in the Private Use Area.
        **dict.fromkeys("\uf0b7\uf0a7\uf0a8\uf0d8\uf0fc\uf076\uf06c\uf06e\uf0a1\ue12c\x88", "•"),
        # TeX's bitmap fonts have no map to Unicode.
        **dict(zip("\x10\x11\x15\x16", "“”–—", strict=True)),
    }
)
_TEX_LIGATURES = dict(
    zip(
        "\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f",
        ["ff", "fi", "ffi", "ffl", "ff", "fi", "fl", "ffi", "ffl"],
        strict=True,
    )
)
_TEX_LIGATURE = re.compile("(?<=[A-Za-z])[{0}]|[{0}](?=[a-z])".format("".join(_TEX_LIGATURES)))
_ACCENTS = dict(
    zip(
        "´¨ˆ˜ˇ˘˚˙˝¸¯",
        "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0307\u030b\u0327\u0304",
        strict=True,
    )
)
ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_ACCENTED = re.compile(f"({ACCENT.pattern}|(?<=[a-z])`(?=[aeiou](?!.{{0,40}}[`'])))([A-Za-zı])")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\uffff]")


def normalize_text(text: str) -> str:
    """Expand ligatures, compose accents, map bullets and hyphens, and drop control characters."""
    if text.isascii() and text.isprintable() and "`" not in text:
        return text
    # Characters past U+FFFF may arrive as surrogate pairs.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = _TEX_LIGATURE.sub(lambda match: _TEX_LIGATURES[match[0]], text)
    text = _ACCENTED.sub(_compose_accent, text.translate(_REPLACEMENTS))
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text))


def is_mostly_rtl(text: str) -> bool:
    """Return whether most of the letters in a text are written from right to left."""
    letters = "".join(filter(str.isalpha, text))
    return 2 * len(RIGHT_TO_LEFT.findall(letters)) > len(letters)


def _compose_accent(match: re.Match[str]) -> str:
    """Combine an accent with the letter after it, which is the order in which TeX draws them."""
    joined = unicodedata.normalize(
        "NFC", match[2].replace("ı", "i") + _ACCENTS.get(match[1], "\u0300")
    )
    return joined if len(joined) == 1 else match[0]
