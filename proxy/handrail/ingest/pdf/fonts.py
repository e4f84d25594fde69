"""Tells the style of a text object: its size, its weight and its colour."""

import ctypes
import re
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from handrail.ingest.pdf.page import Style

_BOLD_NAME = re.compile(r"bold|black|heavy|demi|-medi(?!um)|-bd|cmbx|sfbx", re.IGNORECASE)
_PLAIN_NAME = re.compile(r"regular|light|book|psmt|arialmt", re.IGNORECASE)
_ITALIC_NAME = re.compile(r"ital|oblique|-it\b|cmti", re.IGNORECASE)
_BOLD_STEM = 0.115
"""In ems. The upright strokes of regular type are about 0.085 wide, and of bold about 0.14."""
_PIXELS_PER_EM = 60
_ENOUGH_STEMS = 1000


class Fonts:
    """Many programs name a font "F1" and make up its weight, so such a font's ink is measured."""

    def __init__(self, document: pdfium.PdfDocument) -> None:
        self._document = document
        self._stems: dict[object, list[int]] = {}
        self._bold: dict[object, bool] = {}

    def style_of(self, text: Any, scale: float) -> Style:
        points = ctypes.c_float()
        raw.FPDFTextObj_GetFontSize(text, points)
        size = max(1, round(2 * abs(points.value) * scale)) / 2
        font, name = raw.FPDFTextObj_GetFont(text), font_name(text)
        outlined = raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        if outlined or _BOLD_NAME.search(name):
            bold = True
        elif _PLAIN_NAME.search(name):
            bold = False
        else:
            bold = self._looks_bold(name or ctypes.addressof(font.contents), text, size)
        *colour, _ = _fill(text)
        return Style(size, bold, bool(_ITALIC_NAME.search(name)), max(colour) - min(colour) > 50)

    def _looks_bold(self, font: object, text: Any, size: float) -> bool:
        stems = self._stems.setdefault(font, [])
        if len(stems) < _ENOUGH_STEMS:
            stems += self._measure(text, size) or [0]
            self._bold[font] = bool(np.median(stems) > _BOLD_STEM * _PIXELS_PER_EM * 255)
        return self._bold[font]

    def _measure(self, text: Any, size: float) -> list[int]:
        """The ink in each stroke that a row of pixels crosses, at 255 to the pixel."""
        left, bottom, right, top = (ctypes.c_float() for _ in range(4))
        raw.FPDFPageObj_GetBounds(text, left, bottom, right, top)
        if size < 4 or (right.value - left.value) * (top.value - bottom.value) > 500 * size**2:
            return []
        drawn = raw.FPDFTextObj_GetRenderedBitmap(self._document, None, text, _PIXELS_PER_EM / size)
        if not drawn:
            return []
        ink = np.pad(pdfium.PdfBitmap.from_raw(drawn).to_numpy()[:, :, 3], 1).ravel()
        starts = np.flatnonzero((ink[:-1] == 0) & (ink[1:] > 0))
        return [int(stem) for stem in np.add.reduceat(ink, starts, dtype=int)]


def font_name(text: Any) -> str:
    buffer = ctypes.create_string_buffer(128)
    raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(text), buffer, len(buffer))
    return buffer.value.decode("latin-1")


def is_faint(text: Any) -> bool:
    """Light grey, pale or translucent. White is not, since it stands on a dark ground."""
    *colour, alpha = _fill(text)
    return alpha < 160 or 160 < min(colour) < 250


def _fill(text: Any) -> list[int]:
    """Red, green, blue and alpha."""
    channels = [ctypes.c_uint(value) for value in (0, 0, 0, 255)]
    raw.FPDFPageObj_GetFillColor(text, *channels)
    return [channel.value for channel in channels]
