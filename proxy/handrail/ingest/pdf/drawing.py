"""Reads the objects that PDFium finds on a page: their lines, pictures and marks."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from handrail.ingest.pdf.page import Box, Tag, around
from handrail.ingest.pdf.tags import read_tags

_THICKEST_RULE = 3.5


@dataclass(slots=True)
class Drawing:
    """In the file's own coordinates, where a box's `top` is its least y."""

    tags: dict[int, Tag] = field(default_factory=dict)
    """By the address of a text object."""
    rules: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)


def read_drawing(page: pdfium.PdfPage) -> Drawing:
    drawing, tags = Drawing(), read_tags(page)
    waiting = [
        (raw.FPDFPage_GetObject(page, at), pdfium.PdfMatrix(), Tag())
        for at in range(raw.FPDFPage_CountObjects(page))
    ]
    while waiting:
        item, outer, inherited = waiting.pop()
        match raw.FPDFPageObj_GetType(item):
            case raw.FPDF_PAGEOBJ_TEXT:
                drawing.tags[address(item)] = _tag(item, tags, inherited)
            case raw.FPDF_PAGEOBJ_PATH:
                drawing.rules.extend(_rules(item, outer))
            case raw.FPDF_PAGEOBJ_IMAGE:
                drawing.pictures.append(Box(*_matrix(item, outer).on_rect(0, 0, 1, 1)))
            case raw.FPDF_PAGEOBJ_FORM:
                matrix, tag = _matrix(item, outer), _tag(item, tags, inherited)
                for at in range(raw.FPDFFormObj_CountObjects(item)):
                    waiting.append((raw.FPDFFormObj_GetObject(item, at), matrix, tag))
    return drawing


def struck_areas(page: pdfium.PdfPage) -> Iterator[Box]:
    """What the page's strike-out annotations cover."""
    quad = raw.FS_QUADPOINTSF()
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            for part in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, part, quad)
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                yield Box(min(xs), min(ys), max(xs), max(ys))
        raw.FPDFPage_CloseAnnot(annotation)


def address(item: Any) -> int:
    return ctypes.addressof(item.contents)


def _tag(item: Any, tags: dict[int, Tag], inherited: Tag) -> Tag:
    for at in range(raw.FPDFPageObj_CountMarks(item)):
        if _is_pagination(raw.FPDFPageObj_GetMark(item, at)):
            return Tag(role="Pagination")
    if inherited != Tag():  # Ids inside a form are the form's own, not the page's.
        return inherited
    return tags.get(raw.FPDFPageObj_GetMarkedContentID(item), inherited)


def _is_pagination(mark: Any) -> bool:
    """A header, footer or watermark. PDFium cannot say which, but only they have these keys."""
    keys = (b"Subtype", b"Attached")
    if not any(raw.FPDFPageObjMark_GetParamValueType(mark, key) for key in keys):
        return False
    name = (ctypes.c_ushort * 32)()
    raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), ctypes.c_ulong())
    return bytes(name).decode("utf-16-le", "replace").rstrip("\0") == "Artifact"


def _matrix(item: Any, outer: pdfium.PdfMatrix) -> pdfium.PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, own)
    return pdfium.PdfMatrix.from_raw(own).multiply(outer)


def _rules(path: Any, outer: pdfium.PdfMatrix) -> Iterator[Box]:
    """A line is drawn either as a stroke or as a thin filled shape."""
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    for outline in _outlines(path, _matrix(path, outer)):
        if stroked.value:
            pieces = [[a, b] for a, b in pairwise(outline) if b.straight]
        else:
            pieces = [outline]
        for piece in pieces:
            box = around(Box(point.x, point.y, point.x, point.y) for point in piece)
            if min(box.width, box.height) <= _THICKEST_RULE < max(box.width, box.height):
                yield box


class _Point(NamedTuple):
    x: float
    y: float
    straight: bool
    """Whether a straight line leads to it."""


def _outlines(path: Any, matrix: pdfium.PdfMatrix) -> list[list[_Point]]:
    outlines: list[list[_Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for at in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        kind = raw.FPDFPathSegment_GetType(segment)
        if not outlines or kind == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        across, up = matrix.on_point(x.value, y.value)
        outlines[-1].append(_Point(across, up, kind == raw.FPDF_SEGMENT_LINETO))
    return outlines
