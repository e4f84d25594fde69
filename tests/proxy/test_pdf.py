import re

import pytest
from PIL import Image
from reportlab.pdfbase.pdfdoc import HighlightAnnotation, PDFDictionary
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Table

from handrail.errors import HandrailError
from handrail.ingest.pdf import read_pdf
from handrail.ingest.reading import convert, make_document
from rig.pdfs import FILES, PROSE, bold, drawn, lines, tagged, text, typeset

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


def test_a_pdf_gives_a_title_sections_and_pages():
    first = [
        text(50, 100, "Fees", 16),
        *lines(50, 130, "4.2 Late Payment", "Interest is due after", "30 days."),
    ]
    fields, converted = convert(
        "fees.PDF", drawn(first, [text(50, 100, "Refunds", 16), text(50, 130, "None.")])
    )
    document = make_document(
        {"id": "d", "version": "1", "effective": "2024-03-31"} | fields, converted
    )
    assert document.title == "Fees"
    assert [(passage.reference, passage.text) for passage in document.passages] == [
        ("[d@1 §4.2, p. 1]", "Interest is due after 30 days."),
        ("[d@1 §Refunds, p. 2]", "None."),
    ]


def slanted(canvas):
    canvas.rotate(45)
    canvas.setFont("Helvetica", 40)
    canvas.drawString(400, 200, "DRAFT")


def pale(canvas):
    canvas.setFillGray(0.85)
    text(100, 400, "DRAFT", 80)(canvas)


@pytest.mark.parametrize("watermark", [slanted, pale])
def test_a_watermark_is_left_out(watermark):
    assert blocks(drawn([text(50, 100, PROSE), watermark])) == [PROSE]


def rule(canvas):
    canvas.line(50, 745, 61, 745)


def annotation(canvas):
    mark = HighlightAnnotation((50, 740, 61, 751), "", [50, 751, 61, 751, 50, 740, 61, 740])
    plain = mark.Dict
    mark.Dict = lambda: PDFDictionary(plain().dict | {"Subtype": "/StrikeOut"})
    canvas._addAnnotation(mark)


@pytest.mark.parametrize("strike", [rule, annotation])
def test_struck_text_is_left_out_with_a_warning(strike):
    read = read_pdf(drawn([text(50, 100, "6030 days are allowed."), strike]))
    assert read.text.endswith("\n30 days are allowed.")
    assert "struck through on page 1" in read.warnings[0]


def test_underlined_text_is_kept():
    assert blocks(typeset("Pay <u>within 30 days</u>.")) == ["Pay within 30 days."]


LEFT = [
    "Claims are paid by the insurer within",
    "thirty days of the day on which it has",
    "all the papers that it asked for, and",
]
RIGHT = [
    "interest is due on any sum that is paid",
    "later than that, at the rate which the",
    "bank sets for the year.",
]


@pytest.mark.parametrize("right_first", [False, True])
def test_columns_are_read_in_order(right_first):
    columns = [lines(50, 130, *LEFT), lines(240, 130, *RIGHT)]
    first, second = reversed(columns) if right_first else columns
    page = [text(50, 100, PROSE), *first, *second, text(50, 200, PROSE)]
    assert blocks(drawn(page)) == [PROSE, " ".join(LEFT + RIGHT), PROSE]


def test_a_page_that_is_turned_is_read_upright():
    def turn(canvas):
        canvas.translate(842, 0)
        canvas.rotate(90)

    assert blocks(drawn([turn, *lines(50, 400, *LEFT)])) == [" ".join(LEFT)]


def test_a_sentence_stays_whole_on_the_page_where_it_starts():
    pages = lines(50, 700, *LEFT), lines(50, 100, *RIGHT[:2], "bank sets each year. Then it ends.")
    *_, sentence, marker, rest = blocks(drawn(*pages))
    assert sentence.startswith("Claims are") and sentence.endswith("bank sets each year.")
    assert (marker, rest) == ("<!-- page 2 -->", "Then it ends.")


def test_each_numbered_paragraph_is_a_block_but_a_wrapped_reference_is_not():
    rows = [
        "11A. Fees are due each month, as is set out in clause",
        "4.2 of the terms.",
        "(a) Late fees are extra;",
        "• so is tax.",
    ]
    assert blocks(drawn(lines(300, 100, *rows))) == [" ".join(rows[:2]), rows[2], "- so is tax."]


@pytest.mark.parametrize("x", [20, 520])
def test_a_margin_number_starts_its_paragraph(x):
    page = []
    for at, number in enumerate(["21", "22", "23"]):
        page += [text(60, 150 + 30 * at, PROSE), text(x, 150 + 30 * at, number)]
    assert blocks(drawn(page)) == [f"{number}. {PROSE}" for number in (21, 22, 23)]


@pytest.mark.parametrize(("first", "counted"), [(1, True), (4, False)])
def test_pictured_margin_numbers_are_counted_only_if_their_widths_agree(first, counted):
    def page(canvas):
        for at in range(12):
            text(60, 150 + 30 * at, PROSE)(canvas)
            width = 5 * len(str(first + at))
            canvas.drawInlineImage(Image.new("L", (8, 8)), 520, 692 - 30 * at, width, 7)

    read = read_pdf(drawn([page]))
    assert read.text.endswith(f"\n12. {PROSE}") is counted
    assert any("counted from 1" in warning for warning in read.warnings) is counted


def test_the_numbers_of_lines_are_left_out():
    rows = (LEFT + RIGHT) * 4
    page = lines(90, 150, *rows) + lines(50, 150, *map(str, range(1, 25)))
    assert " ".join(blocks(drawn(page))) == " ".join(rows)


def test_footnotes_are_set_apart_and_their_marks_never_join_a_figure():
    def page(mark):
        return [
            text(50, 100, PROSE),
            *[
                text(50, 130, "The limit is $500"),
                text(124, 126, mark, 6),
                text(130, 130, "a night."),
            ],
            *[text(50, 777, mark, 5), text(55, 780, "Deleted: the limit was $400.", 8)],
        ]

    read = blocks(drawn(page("1"), page("2"), page("3")))
    assert read[-2:] == ["The limit is $500[^3] a night.", "[^3]: Deleted: the limit was $400."]


def test_other_superscripts_stay_raised_or_plain():
    data = typeset(
        "From the 1<super>st</super> day, 20 m<super>2</super> cost $500<super>1</super>."
    )
    assert blocks(data) == ["From the 1st day, 20 m² cost $500¹."]


def test_only_the_hyphens_that_break_a_word_are_undone():
    rows = [
        "The management of long-term risk needs man-",
        "agement that takes a view which is long-",
        "term, over at least a period of some 30-",
        "day stretches, and all the pre-",
        "and post-trade checks.",
    ]
    assert blocks(drawn(lines(50, 100, *rows))) == [
        "The management of long-term risk needs management that takes a view which is long-term, "
        "over at least a period of some 30-day stretches, and all the pre- and post-trade checks."
    ]


def test_text_that_looks_like_markdown_is_escaped():
    assert blocks(drawn([text(50, 100, "# of *all* <b> [^1] tags.")])) == [
        r"\# of \*all\* \<b> \[^1] tags."
    ]


def test_headings_nest_by_their_numbers_and_an_unnumbered_one_ends_nothing():
    titles = ["1 Cover", "1.1 Hospital", "Note", "1.1.1 Rooms", "1.2 Dental", "2 Claims"]
    page = [bold(50, 60, "Policy", 18)]
    for at, title in enumerate(titles):
        page += [bold(50, 100 + 40 * at, title), text(50, 112 + 40 * at, PROSE)]
    depths = [block.index(" ") for block in blocks(drawn(page)) if block.startswith("#")]
    assert depths == [1, 2, 3, 4, 4, 3, 2]


def test_a_bookmark_makes_a_plain_line_a_heading():
    def bookmark(canvas):
        canvas.bookmarkPage("here")
        canvas.addOutlineEntry("Getting help", "here")

    page = [text(50, 100, "Getting help"), text(50, 130, PROSE)]
    assert blocks(drawn(page))[0] == "Getting help"
    assert blocks(drawn([*page, bookmark]))[0] == "# Getting help"


def test_a_font_with_no_telling_name_is_bold_by_its_ink():
    for name, file in [("F1", "Vera.ttf"), ("F2", "VeraBd.ttf")]:
        font = TTFont(name, file)
        font.face.name = name.encode()
        registerFont(font)
    page = [text(50, 100, "Getting help", font="F2"), text(50, 130, PROSE, font="F1")]
    assert blocks(drawn(page)) == ["# Getting help", PROSE]


@pytest.mark.parametrize(("numbers", "kept"), [((2, 3, 4), False), ((15, 25, 40), True)])
def test_a_table_of_contents_is_left_out_but_a_price_list_is_not(numbers, kept):
    names = ["Breakfast", "Lunch", "Dinner"]
    listed = [f"{name} {'.' * 40} {number}" for name, number in zip(names, numbers, strict=True)]
    sections = [[bold(50, 200, name), text(50, 220, PROSE)] for name in names]
    markdown = read_pdf(drawn(lines(50, 200, *listed), *sections)).text
    assert markdown.count("Lunch") == (2 if kept else 1)


def test_a_table_that_runs_over_a_page_is_given_its_headings_again():
    rows = [["Grade", "Pay"], *([f"G{n}", f"${n}00"] for n in range(1, 60))]
    first, marker, second = blocks(typeset(Table(rows, style=[GRID])))
    assert marker == "<!-- page 2 -->"
    assert first.split("\n")[0] == second.split("\n")[0] == "| Grade | Pay |"
    assert second.endswith("| G59 | $5900 |")


@pytest.mark.parametrize(
    "rules",
    [[], [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")], [("INNERGRID", *GRID[1:])], [GRID]],
    ids=["unruled", "level rules", "no border", "grid"],
)
def test_a_wrapped_cell_stays_in_its_row(rules):
    rows = [
        ["Item", "Rule", "Limit"],
        ["Hotel", "Booked by the\ntravel desk", "$150"],
        ["Taxi", "Any", "$40"],
    ]
    table = Table(rows, style=[("VALIGN", (0, 0), (-1, -1), "TOP"), *rules])
    assert blocks(typeset(table))[0].split("\n")[2:] == [
        "| Hotel | Booked by the travel desk | $150 |",
        "| Taxi | Any | $40 |",
    ]


def test_a_table_that_only_lays_out_paragraphs_becomes_paragraphs():
    table = Table([["1.1", "Pay on time."], ["1.2", "Keep receipts."]], style=[GRID])
    assert blocks(typeset(table)) == ["1.1 Pay on time.", "1.2 Keep receipts."]


def test_tags_say_what_is_a_heading_a_table_and_a_watermark():
    cells = (
        [("TD", 50, 160, "Hotel"), ("TD", 80, 160, "any")],
        [("TD", 50, 172, "Taxi"), ("TD", 74, 172, "none")],
    )
    head = [("TH", 50, 148, "Item"), ("TH", 75, 148, "Limit")]
    tree = [
        ("H1", 50, 100, "Travel"),
        ("H2", 50, 124, "Limits"),
        ("Table", [("TR", row) for row in (head, *cells)]),
    ]
    watermark = "/Artifact <</Subtype /Watermark>> BDC BT /F 30 Tf 50 400 Td (COPY) Tj ET EMC"
    assert blocks(tagged(tree, watermark)) == [
        "# Travel",
        "## Limits",
        "| Item | Limit |\n| --- | --- |\n| Hotel | any |\n| Taxi | none |",
    ]


def test_characters_that_the_font_does_not_name_are_warned_of():
    read = read_pdf(tagged([("P", 50, 100, r"Pay \001\003\004 now.")]))
    assert "do not say what some of their characters are" in read.warnings[0]


def test_a_long_file_without_headings_is_warned_of():
    read = read_pdf(drawn(*[[text(50, 300, PROSE)]] * 4))
    assert read.text.count(PROSE) == 4
    assert "No headings" in read.warnings[0]


@pytest.mark.parametrize("amounts", [("26,000.00", "900.00", "162.00"), ("2", "2", "2")])
def test_a_table_whose_row_names_recur_is_not_a_table_of_contents(amounts):
    page = lines(50, 300, "Credit limit", "Late fee", "Tax") + lines(200, 300, *amounts)
    assert read_pdf(drawn(page, page)).text.count(f"| Late fee | {amounts[1]} |") == 2


def test_columns_that_are_drawn_line_by_line_are_still_read_in_order():
    left, right = LEFT * 3, RIGHT[:2] * 4
    steps = zip(lines(50, 200, *left), lines(240, 200, *right), strict=False)
    page = [step for pair in steps for step in pair]
    assert " ".join(blocks(drawn(page))) == " ".join(left[:8] + right)


def test_two_cells_of_prose_side_by_side_stay_a_row():
    page = [bold(50, 180, "Covered"), bold(240, 180, "Not covered")]
    for y in (200, 250, 300):
        page += lines(50, y, *LEFT) + lines(240, y, *RIGHT)
    [table] = blocks(drawn(page))
    assert table.split("\n")[2:] == [f"| {' '.join(LEFT)} | {' '.join(RIGHT)} |"] * 3


def test_joined_letters_that_a_font_misnames_are_restored_and_warned_of():
    typed = "The mee[ng of the commi_ee sets [mes for hospitalisa[on and addi[ons [the list]."
    read = read_pdf(drawn([text(50, 200, typed)]))
    assert read.text.endswith(
        "The meeting of the committee sets times for hospitalisation and additions [the list]."
    )
    assert "joined letters" in read.warnings[0]


def test_names_with_a_capital_inside_are_not_taken_for_misnamed_letters():
    typed = "Use dataSet, resultSet and fileSize in PowerShell."
    assert blocks(drawn([text(50, 200, typed)])) == [typed]


def test_a_grave_accent_is_a_rupee_sign_only_in_a_font_of_that_name():
    data = drawn([text(50, 200, "`", font="Times-Roman"), text(60, 200, "500 or `5")])
    assert blocks(data.replace(b"/Times-Roman", b"/Rupee-Roman")) == ["₹ 500 or \\`5"]
