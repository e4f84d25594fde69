"""PDF to Markdown, with page markers and without running headers."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from handrail.errors import HandrailError
from handrail.ingest.converted import Converted
from handrail.ingest.layout import Line, to_markdown

_pdfium_lock = threading.Lock()  # PDFium is not thread-safe.
_BOLD = 600
_EDGE = 3
"""Lines at each end of a page that may be its header or footer."""

Styled = tuple[str, int, bool]
"""A line's text, its height in half points, and whether it is bold throughout."""


def read_pdf(data: bytes) -> Converted:
    try:
        with _pdfium_lock, closing(pdfium.PdfDocument(data)) as document:
            pages = [_read_page(page, number) for number, page in enumerate(document, 1)]
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise HandrailError("it is encrypted. Save a copy without the password.") from None
        raise HandrailError("it is damaged, or is not a PDF.") from None
    heights: Counter[int] = Counter()
    for text, height, _ in (line for page in pages for line in page):
        heights[height] += len(text)
    if not heights:
        raise HandrailError("it has no text, so it may be scanned. Run OCR on it first.")
    body = heights.most_common(1)[0][0]
    edges = Counter(
        key for page in pages for key in {_shape(s[0]) for s in page[:_EDGE] + page[-_EDGE:]}
    )
    running = {key for key, times in edges.items() if times > max(1, len(pages) / 2)}
    lines = []
    for number, page in enumerate(pages, 1):
        lines.append(Line(f"<!-- page {number} -->"))
        for at, (text, height, bold) in enumerate(page):
            at_edge = at < _EDGE or at >= len(page) - _EDGE
            prominent = height > body + 1 or (bold and height >= body)
            if not (at_edge and _shape(text) in running and not height > body + 1):
                lines.append(Line(text, prominent))
    return Converted(to_markdown(lines))


def _read_page(page: pdfium.PdfPage, number: int) -> list[Styled]:
    lines = list(_lines(page.get_textpage()))
    area = page.get_width() * page.get_height()
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]) if not lines else ():
        left, bottom, right, top = image.get_bounds()
        if (right - left) * (top - bottom) > area / 2:
            raise HandrailError(f"page {number} is scanned, and has no text. Run OCR on it first.")
    return lines


def _lines(text: pdfium.PdfTextPage) -> Iterator[Styled]:
    characters = "".join(chr(raw.FPDFText_GetUnicode(text, at)) for at in range(text.count_chars()))
    for line in re.finditer(r"\S(?:[^\r\n]*\S)?", characters):
        ends = line.start(), line.end() - 1
        boxes = [text.get_charbox(at, loose=True) for at in ends]
        height = round(2 * min(top - bottom for _, bottom, _, top in boxes))
        bold = all(raw.FPDFText_GetFontWeight(text, at) >= _BOLD for at in ends)
        # PDFium marks a hyphen that breaks a word at the end of a line.
        whole = line[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield re.sub("[\x00\x02\ufffe]", "", whole), height, bold


def _shape(text: str) -> str:
    return re.sub(r"\d+", "#", text)
