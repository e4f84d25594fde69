"""Makes small PDFs, either drawn line by line or typeset."""

import io

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate

STYLES = getSampleStyleSheet()
PROSE = "Staff who travel for work must keep each receipt and send it to the finance office."


def text(x, y, words, size=10, font="Helvetica"):
    """A step that draws words at y points from the top."""

    def draw(canvas):
        canvas.setFont(font, size)
        canvas.drawString(x, 842 - y, words)

    return draw


def bold(x, y, words, size=10):
    return text(x, y, words, size, "Helvetica-Bold")


def lines(x, y, *rows):
    return [text(x, y + 12 * at, row) for at, row in enumerate(rows)]


def drawn(*pages, **options):
    """Each page is a list of steps, which take the canvas."""
    canvas = Canvas(saved := io.BytesIO(), **options)
    for steps in pages:
        for step in steps:
            step(canvas)
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def typeset(*parts):
    story = [
        Paragraph(part, STYLES["BodyText"]) if isinstance(part, str) else part for part in parts
    ]
    SimpleDocTemplate(saved := io.BytesIO()).build(story)
    return saved.getvalue()
