import re
from pathlib import Path

import pytest
from PIL import Image
from reportlab.platypus import Table

from handrail.errors import HandrailError
from handrail.ingest.pdf import read_pdf
from rig.pdfs import PROSE, bold, drawn, lines, text, typeset

FILES = Path(__file__).parents[1] / "cases" / "files"
GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")


def blocks(data):
    return read_pdf(data).text.split("\n\n")[1:]


def picture(canvas):
    canvas.drawInlineImage(Image.new("L", (8, 8)), 0, 0, 595, 842)


def test_a_long_table_keeps_every_row_and_has_its_headings_on_every_page():
    markdown = read_pdf((FILES / "rates.pdf").read_bytes()).text
    grades = re.findall(r"^\| (\d+) \| \$[\d,]+ \| \d+ \|$", markdown, re.MULTILINE)
    assert grades == [str(grade) for grade in range(1, 101)]
    assert markdown.count("| Grade | Salary | Days of leave |") == 3


def test_like_lines_at_the_ends_of_pages_are_not_taken_for_footers():
    read = blocks((FILES / "page-ends.pdf").read_bytes())
    assert "The hotel limit is $150 a night." in read
    assert "The hotel limit is $300 a night." in read


def test_running_headers_and_page_numbers_are_left_out():
    pages = [
        [text(50, 40, "Acme, internal"), text(50, 100, rule), text(280, 800, f"Acme | {number}")]
        for number, rule in enumerate(["Pay on time.", "Keep receipts."], 7)
    ]
    assert blocks(drawn(*pages)) == ["Pay on time.", "<!-- page 2 -->", "Keep receipts."]


def test_merged_cells_are_repeated_and_heading_rows_are_joined():
    rows = [
        ["City", "Limit", ""],
        ["", "Hotel", "Meals"],
        ["Europe", "", ""],
        ["Oslo", "$200", "$60"],
        ["Rome", "", "$50 | day"],
    ]
    spans = [((0, 0), (0, 1)), ((1, 0), (2, 0)), ((0, 2), (2, 2)), ((1, 3), (1, 4))]
    [table] = blocks(typeset(Table(rows, style=[GRID, *(("SPAN", *span) for span in spans)])))
    assert table.split("\n") == [
        "| City | Limit Hotel | Limit Meals |",
        "| --- | --- | --- |",
        "| Europe |  |  |",
        "| Oslo | $200 | $60 |",
        "| Rome | $200 | $50 \\| day |",
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (drawn([text(50, 100, "Text.")], encrypt="secret"), "encrypted"),
        (drawn([text(50, 100, "Text.")], [picture]), "page 2 is scanned"),
        (drawn([picture]), "may be scanned"),
        (b"%PDF-1.7 broken", "damaged"),
    ],
    ids=["encrypted", "half scanned", "scanned", "damaged"],
)
def test_a_file_that_cannot_be_read_whole_is_refused(data, cause):
    with pytest.raises(HandrailError, match=cause):
        read_pdf(data)


def test_a_pictured_cover_is_only_warned_of():
    read = read_pdf(drawn([picture], [bold(50, 100, "Fees"), *lines(50, 120, PROSE)]))
    assert PROSE in read.text
    assert "no text on page 1" in read.warnings[0]
