"""No word of a PDF's body is lost. pdfminer is the witness: the product reads text with PDFium."""

import io
import os
import re
import unicodedata
from collections import Counter
from pathlib import Path

import pytest
from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTChar, LTTextBox
from reportlab.platypus import Table

from handrail.ingest.pdf import read_pdf
from rig.pdfs import FILES, PROSE, typeset

FOLDER = os.environ.get("REAL_DOCUMENTS")
REAL = sorted(Path(FOLDER).rglob("*.pdf")) if FOLDER else []


def tokens(text):
    text = re.sub("[⁰¹²³⁴-⁹]+", r" \g<0> ", text)
    return re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFKC", text).lower())


def text_of(line):
    """pdfminer runs a superscript into its neighbour, and repeats what is overprinted as bold."""
    parts, last = [], None
    for each in line:
        if isinstance(each, LTChar):
            if last and last.get_text() == each.get_text() and abs(last.x0 - each.x0) < 1:
                continue
            if last and abs(last.size - each.size) > 1:
                parts.append(" ")
            last = each
        parts.append(each.get_text())
    return "".join(parts).strip()


def body_words(data):
    """All but tables of contents, and lines that recur at one height near the edge of the page."""
    lines = []
    pages = list(extract_pages(io.BytesIO(data), laparams=LAParams(boxes_flow=None)))
    for page in pages:
        own = [line for box in page if isinstance(box, LTTextBox) for line in box]
        own = [line for line in own if line.x1 > 0 and line.x0 < page.width]  # Not a cropped half.
        texts = [text_of(line) for line in own]
        titled = {"contents", "table of contents", "index"} & {text.lower() for text in texts}
        if titled or sum("....." in text for text in texts) > 4:
            continue
        for line, text in zip(own, texts, strict=True):
            edge = min(line.y0, page.height - line.y1)
            # "Page 2 of 9" and "Page | 9" are one footer.
            place = (re.sub(r"\d+(?: of \d+)?|\b[ivx]+\b|[\s|]", "", text), round(edge / 10))
            lines.append((text, place if edge < 0.11 * page.height else None))
    times = Counter(place for _, place in lines if place)
    enough = 2 if len(pages) == 2 else 3
    body = [text for text, place in lines if times[place] < enough]
    return Counter(tokens(re.sub(r"(?m)^o |\(cid:\d+\)", "", "\n".join(body))))


def lost(expected, markdown):
    """The two readers may cut words differently, as at a hyphen, and that is no loss."""
    found = tokens(re.sub("<!--.*-->", "", markdown))
    read, run_together = Counter(found), "".join(found)
    spare = " ".join((read - expected).elements())
    missing = Counter()
    for word, count in (expected - read).items():
        if word not in read and word in run_together:
            continue
        missing[word] = count - spare.count(word)
    return +missing


SAMPLES = {
    "rates": (FILES / "rates.pdf").read_bytes(),
    "page ends": (FILES / "page-ends.pdf").read_bytes(),
    "typeset": typeset(
        *(f"{number}. {PROSE} The limit is ${number * 37}." for number in range(1, 60)),
        Table(
            [["Zone", "Rate"], *([f"Zone {n}", f"{n * 13}.50"] for n in range(60))], repeatRows=1
        ),
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_no_word_of_a_sample_is_lost(name):
    assert not lost(body_words(SAMPLES[name]), read_pdf(SAMPLES[name]).text)


def test_the_witness_notices_a_lost_row():
    markdown = re.sub(r"\| 50 \|.*\n", "", read_pdf(SAMPLES["rates"]).text)
    assert "850" in lost(body_words(SAMPLES["rates"]), markdown)


@pytest.mark.skipif(not FOLDER, reason="REAL_DOCUMENTS does not name a folder")
@pytest.mark.parametrize("path", REAL or [None], ids=lambda path: path and path.name)
def test_no_word_of_a_real_document_is_lost(path):
    assert path, f"{FOLDER} has no PDF"
    data = path.read_bytes()
    assert not lost(body_words(data), read_pdf(data).text)
