"""Makes small PDFs, either drawn line by line or typeset."""

import io
from pathlib import Path

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate

FILES = Path(__file__).parents[1] / "cases" / "files"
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


def tagged(tree, untagged=""):
    """One page. An element is (kind, children) or (kind, x, y, text). ReportLab writes no tags."""
    objects, content, owners = {}, [untagged], []

    def add(element, parent):
        number = 10 + len(objects)
        objects[number] = ""
        kind, *rest = element
        if len(rest) == 1:
            children = " ".join(add(child, number) for child in rest[0])
        else:
            x, y, words = rest
            children = len(owners)
            shown = f"BT /F 10 Tf {x} {842 - y} Td ({words}) Tj ET"
            content.append(f"/{kind} <</MCID {children}>> BDC {shown} EMC")
            owners.append(f"{number} 0 R")
        objects[number] = f"<</S /{kind} /P {parent} 0 R /Pg 3 0 R /K [{children}]>>"
        return f"{number} 0 R"

    top = add(("Document", tree), 5)
    stream = "\n".join(content)
    font = "<</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>"
    objects |= {
        1: "<</Type /Catalog /Pages 2 0 R /StructTreeRoot 5 0 R /MarkInfo <</Marked true>>>>",
        2: "<</Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 595 842]>>",
        3: "<</Type /Page /Parent 2 0 R /Contents 4 0 R /StructParents 0 /Resources 6 0 R>>",
        4: f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        5: f"<</Type /StructTreeRoot /K [{top}] /ParentTree <</Nums [0 [{' '.join(owners)}]]>>>>",
        6: f"<</Font <</F {font}>>>>",
    }
    body = "".join(f"{number} 0 obj\n{value}\nendobj\n" for number, value in objects.items())
    return f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()
