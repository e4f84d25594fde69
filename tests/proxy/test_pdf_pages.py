"""What goes on from one page of a PDF to the next: tables, sections and headers."""

import pytest

from handrail.ingest.pdf import read_pdf
from rig.pdfs import PROSE, bold, drawn, lines, tagged, text


def blocks(*pages):
    found = read_pdf(drawn(*pages)).text.split("\n\n")
    return [block for block in found if not block.startswith("<!--")]


def headings(*pages):
    return [block for block in blocks(*pages) if block.startswith("#")]


def rows(*pages):
    found = "\n".join(blocks(*pages)).split("\n")
    return [row for row in found if not row.startswith("| ---")]


def grid(y, *cells, x=50, width=150, gap=0):
    """A ruled table. Its upright rules start `gap` below each level one."""
    xs = [x + width * at for at in range(len(cells[0]) + 1)]

    def rules(canvas):
        for row in range(len(cells) + 1):
            top = 842 - y - 20 * row
            canvas.line(xs[0], top, xs[-1], top)
            for left in xs if row < len(cells) else []:
                canvas.line(left, top - (gap if row else 0), left, top - 20)

    steps = [rules]
    for row, words in enumerate(cells):
        for left, cell in zip(xs, words, strict=False):
            write = bold if cell.isupper() else text
            steps.append(write(left + 4, y + 20 * row + 14, cell))
    return steps


HEAD = ("EVENT", "SERVICE", "YOU PAY")


def test_headings_that_end_a_page_head_the_rows_on_the_next():
    read = rows(grid(700, HEAD), grid(200, ("Illness", "Visit", "$30"), ("Test", "Scan", "$90")))
    assert read[-3:] == [
        "| EVENT | SERVICE | YOU PAY |",
        "| Illness | Visit | $30 |",
        "| Test | Scan | $90 |",
    ]


def test_a_column_that_is_empty_on_one_page_keeps_its_place():
    first = grid(600, HEAD, ("Illness", "Visit", "Free"))
    assert rows(first, grid(200, ("", "Scan", "Half"), ("", "Drugs", "All"))) == [
        "| EVENT | SERVICE | YOU PAY |",
        "| Illness | Visit | Free |",
        "| EVENT | SERVICE | YOU PAY |",
        "| Illness | Scan | Half |",
        "| Illness | Drugs | All |",
    ]


def test_a_row_that_a_page_cuts_in_two_is_joined():
    first = grid(600, HEAD, ("Stay in a", "Room", "Up to"))
    second = grid(200, ("hospital", "", "$900"), ("Test", "Scan", "$90"))
    assert "| Stay in a hospital | Room | Up to $900 |" in rows(first, second)


def test_rules_that_stop_short_of_a_thick_one_still_part_the_cells():
    table = grid(200, HEAD, ("Illness", "Visit", "$30"), ("Test", "Scan", "$90"), gap=4.5)
    assert rows(table)[1:] == ["| Illness | Visit | $30 |", "| Test | Scan | $90 |"]


def test_a_title_at_the_right_comes_before_both_columns_of_a_table():
    left = grid(100, ("ITEM", "FEE"), ("Cot", "$1"), ("Bed", "$2"), width=100)
    right = grid(100, ("Mask", "$3"), ("Gown", "$4"), x=300, width=100)
    read = rows([bold(440, 90, "Annex II"), *left, *right])
    assert read[0] == "# Annex II"
    assert read[-3:] == ["| ITEM | FEE |", "| Mask | $3 |", "| Gown | $4 |"]


def test_a_tagged_cell_with_no_text_keeps_its_column():
    first = ("TR", [("TD", 50, 100, "Item"), ("TD", 200, 100, "Rate"), ("TD", 350, 100, "Cap")])
    second = ("TR", [("TD", 50, 120, "Taxi"), ("TD", []), ("TD", 350, 120, "$40")])
    assert "| Taxi |  | $40 |" in read_pdf(tagged([("Table", [first, second])])).text


def section(y, title, size=12):
    return [bold(50, y, title, size), text(50, y + 20, PROSE)]


FULL = [text(50, 700, "That is all.")]


def test_numbered_sections_are_apart_from_what_precedes_and_follows_them():
    pages = [
        section(200, "Health Plan", 24),
        section(200, "Preface", 18),
        section(200, "1. Cover") + section(300, "1.1.ICU Stays") + FULL,
        section(210, "2. Claims"),
        section(220, "Table of Benefits", 10),
    ]
    assert headings(*pages) == [
        "# Health Plan",
        "## Preface",
        "## 1. Cover",
        "### 1.1. ICU Stays",
        "## 2. Claims",
        "## Table of Benefits",
    ]


def test_an_annex_has_the_label_that_only_the_table_of_contents_gives_it():
    names = ["Roles", "Business Lines", "Loss Types", "Advanced Methods"]
    contents = [bold(250, 180, "Index"), *FULL]
    for at, name in enumerate(names, 1):
        contents += [text(50, 190 + 20 * at, f"Annex {at}"), text(150, 190 + 20 * at, name)]
    annexes = [
        [bold(400, 150 + 10 * at, f"Annex {at}", 12), *section(200, name)]
        for at, name in enumerate(names[:3], 1)
    ]
    read = blocks(contents, *annexes, section(200, names[3]))
    assert [block for block in read if "Annex 4" in block] == ["# Annex 4 Advanced Methods"]


@pytest.mark.parametrize("line", ["11.A claim", "29.In cases", "13.REs", "ii.For all", "10)Chief"])
def test_a_label_that_touches_its_text_is_parted_from_it(line):
    [read] = blocks([text(50, 200, line)])
    assert read.replace(". ", ".").replace(") ", ")") == line != read


def test_named_labels_beside_their_paragraphs_make_no_table():
    page = []
    for at in range(1, 5):
        page += [text(50, 200 + 30 * at, f"Def. {at}."), text(110, 200 + 30 * at, PROSE)]
    assert blocks(page) == [f"Def. {at}. {PROSE}" for at in range(1, 5)]


def test_a_small_header_on_every_page_goes_though_the_text_crowds_it():
    words = ["Rent", "Fuel", "Meals", "Post", "Taxi"]
    pages = [
        [text(250, 60, "Town Council", 9), *lines(50, 71, *[f"{word}: {PROSE}"] * 3)]
        for word in words
    ]
    assert "Town Council" not in " ".join(blocks(*pages))
