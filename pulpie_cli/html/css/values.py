"""Parse CSS declarations, colours and lengths."""

import re
from colorsys import hls_to_rgb
from functools import lru_cache
from typing import NamedTuple

from pulpie_cli.text.html_tags import name_set

Style = dict[str, str]
"""Values by property, in lower case."""

UNKNOWN = "?"
"""The value of a property that depends on the screen, on the reader or on a script."""

COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)

_PROPERTIES = name_set(
    """animation background-clip background-color background-image clip clip-path color
    color-scheme content-visibility display filter font-size height left margin-left margin-top
    max-height max-width opacity overflow padding-bottom padding-top position right
    text-fill-color text-indent text-shadow text-stroke top transform transition visibility width
    will-change"""
)
_ALIASES = {
    "animation-name": "animation",
    "text-stroke-width": "text-stroke",
    "transition-property": "transition",
}
_DECLARATION = re.compile(r"(?:^|;)\s*+(?:-webkit-)?([a-z-]++)\s*+:([^;]*)")
_SIZE_IN_FONT = re.compile(r"(?:^|\s)(0|[\d.]++(?:[a-z]++|%))(?=[\s/])")
_CACHE_SIZE = 1024  # A page repeats a few styles many times.

_LENGTH = re.compile(r"([+-]?(?:\d{1,12}(?:\.\d+)?|\.\d+))([a-z]*|%)")
# For relative units, these are a default font and a small window.
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "in": 96, "vw": 10, "vh": 7}


class Declarations(NamedTuple):
    """The declarations of one rule or `style` attribute that bear on visibility."""

    normal: Style
    important: Style


class Color(NamedTuple):
    """A colour, with each channel from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1

    def over(self, backdrop: "Color") -> "Color":
        """Return how this colour looks on an opaque one."""
        pairs = zip(self[:3], backdrop[:3], strict=True)
        return Color(*(own * self.alpha + other * (1 - self.alpha) for own, other in pairs))


WHITE, BLACK = Color(1, 1, 1), Color(0, 0, 0)

# The basic colours, and those that are close to white.
_NAMED_COLORS = {
    "aqua": "#0ff",
    "azure": "#f0ffff",
    "black": "#000",
    "blue": "#00f",
    "floralwhite": "#fffaf0",
    "fuchsia": "#f0f",
    "ghostwhite": "#f8f8ff",
    "gray": "#808080",
    "green": "#008000",
    "grey": "#808080",
    "ivory": "#fffff0",
    "lime": "#0f0",
    "maroon": "#800000",
    "mintcream": "#f5fffa",
    "navy": "#000080",
    "olive": "#808000",
    "orange": "#ffa500",
    "purple": "#800080",
    "red": "#f00",
    "silver": "#c0c0c0",
    "snow": "#fffafa",
    "teal": "#008080",
    "transparent": "#0000",
    "white": "#fff",
    "whitesmoke": "#f5f5f5",
    "yellow": "#ff0",
}
_SHORT_HEX = re.compile(r"#[0-9a-f]{3,4}")
_LONG_HEX = re.compile(r"#(?:[0-9a-f]{2}){3,4}")
_NUMBER = r"(\d{1,3}(?:\.\d+)?%?|\.\d+%?)(?:deg)?"
_FUNCTION = re.compile(
    rf"(rgb|hsl)a?\(\s*{_NUMBER}[\s,]+{_NUMBER}[\s,]+{_NUMBER}(?:[\s,/]+{_NUMBER})?\s*\)"
)


@lru_cache(_CACHE_SIZE)
def parse_declarations(text: str) -> Declarations:
    """Parse a list of declarations. The result is shared, and must not be changed."""
    found = Declarations({}, {})
    for name, rest in _DECLARATION.findall(COMMENT.sub("", text).lower()):
        value, important, _ = rest.partition("!")
        style, value = found.important if important else found.normal, value.strip()
        if name == "background":  # Unless it is just a colour, it will not parse as one.
            style["background-color"] = "transparent" if value == "none" else value
        elif name == "font":
            size = _SIZE_IN_FONT.search(value)
            style["font-size"] = size[1] if size else UNKNOWN
        elif (name := _ALIASES.get(name, name)) in _PROPERTIES:
            style[name] = value
    return found


def parse_pixels(value: str) -> float | None:
    """Return a length in pixels or a plain number, or None if it is neither."""
    match = _LENGTH.fullmatch(value)
    if match is None:
        return None
    number, unit = float(match[1]), match[2]
    return number * _PIXELS[unit] if unit in _PIXELS else None if number else 0


@lru_cache(_CACHE_SIZE)
def parse_color(value: str) -> Color | None:
    """Return a colour, or None for a variable, an image or a notation that is not known."""
    value = _NAMED_COLORS.get(value, value)
    if _SHORT_HEX.fullmatch(value):
        return Color(*(int(digit, 16) / 15 for digit in value[1:]))
    if _LONG_HEX.fullmatch(value):
        return Color(*(byte / 255 for byte in bytes.fromhex(value[1:])))
    if not (function := _FUNCTION.fullmatch(value)):
        return None
    name, first, second, third, alpha = function.groups("1")
    if name == "rgb":
        red, green, blue = (_fraction(channel, 255) for channel in (first, second, third))
    else:
        hue, saturation = _fraction(first, 360), _fraction(second, 100)
        red, green, blue = hls_to_rgb(hue, _fraction(third, 100), saturation)
    return Color(red, green, blue, _fraction(alpha, 1))


def _fraction(number: str, maximum: int) -> float:
    return min(float(number.removesuffix("%")) / (100 if number.endswith("%") else maximum), 1)
