"""Fast bindings for the PDFium functions that are called for every word or graphic.

pypdfium2's bindings build a pointer object for each result and release the GIL at each call, which
costs more than the call itself. These take plain integers as handles and keep the GIL.
"""

import ctypes
from ctypes import c_int, c_uint, c_ulong, c_void_p
from typing import Any

import pypdfium2.raw as raw

from pulpie_cli.readers.pdf.model import Color

_MAX_TRANSPARENT_ALPHA = 12  # of 255
_CHANNELS = (c_uint * 4)()  # PDFium is only ever called from one thread.
_CHANNEL_ADDRESSES = [ctypes.addressof(_CHANNELS) + at * ctypes.sizeof(c_uint) for at in range(4)]


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.cast(getattr(raw, name), ctypes.PYFUNCTYPE(result, *arguments))


def read_fill_color(graphic: int) -> Color | None:
    """Return the color that a page object is filled with, or None if it is transparent."""
    if not _object_fill(graphic, *_CHANNEL_ADDRESSES):
        return 0, 0, 0
    red, green, blue, alpha = _CHANNELS[:]
    return (red, green, blue) if alpha > _MAX_TRANSPARENT_ALPHA else None


def handle_address(handle: Any) -> int:
    """Return a pypdfium2 handle as the integer that these bindings take."""
    return ctypes.cast(handle, c_void_p).value or 0


char_code = _bind("FPDFText_GetUnicode", c_uint, c_void_p, c_int)
char_object = _bind("FPDFText_GetTextObject", c_void_p, c_void_p, c_int)
page_text = _bind("FPDFText_GetText", c_int, c_void_p, c_int, c_int, c_void_p)
char_box = _bind("FPDFText_GetLooseCharBox", c_int, c_void_p, c_int, c_void_p)
char_matrix = _bind("FPDFText_GetMatrix", c_int, c_void_p, c_int, c_void_p)
char_size = _bind("FPDFText_GetFontSize", ctypes.c_double, c_void_p, c_int)
object_font = _bind("FPDFTextObj_GetFont", c_void_p, c_void_p)
_object_fill = _bind("FPDFPageObj_GetFillColor", c_int, *[c_void_p] * 5)
object_render_mode = _bind("FPDFTextObj_GetTextRenderMode", c_int, c_void_p)
page_object = _bind("FPDFPage_GetObject", c_void_p, c_void_p, c_int)
form_object = _bind("FPDFFormObj_GetObject", c_void_p, c_void_p, c_ulong)
object_type = _bind("FPDFPageObj_GetType", c_int, c_void_p)
object_bounds = _bind("FPDFPageObj_GetBounds", c_int, *[c_void_p] * 5)
