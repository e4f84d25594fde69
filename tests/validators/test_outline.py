from datetime import date

import pytest

from handrail_validators import Document
from handrail_validators.text.sentences import sentences


def read(*blocks):
    return Document("d", "Rules", "1", date(2020, 1, 1), "\n\n".join(blocks))


def paragraphs(document):
    return [paragraph for section in document.sections for paragraph in section.paragraphs]


@pytest.mark.parametrize(
    ("blocks", "labels"),
    [
        (
            "# Chapter I|20. x|# Chapter II|21. x|23. x|23A. x|Provided.|24. x",
            "20 21 23 23A 23A 24",
        ),
        (
            "# Scope|45. x|# Records|46. x|(a) x|(b) x|(i) x|(ii) x|(c) x|Also.|47. x",
            "45 46 46(a) 46(b) 46(b)(i) 46(b)(ii) 46(c) 46 47",
        ),
        ("# 2 Use|(g) x|(h) x|(i) x|(j) x", "2(g) 2(h) 2(i) 2(j)"),
        ("# 2 Use|(h) x|(i) x|(ii) x|(i) x", "2(h) 2(h)(i) 2(h)(ii) 2(i)"),
        ("# 2 Use|(a) (i) x|(ii) x", "2(a)(i) 2(a)(ii)"),
        ("# 7 Stages|7.41 If so|a) x|7.42 the rest|2.5 times", "7.41 7.41(a) 7.42 7.42"),
        ("# IV. Risk|## C. Attacks|Report.", "IV.C"),
        ("# 1 Use|1. x|2. x|# 2 Fees|1. x|2. x", "1.1 1.2 2.1 2.2"),
        ("# A|1. x|2. x|# B|3. x|1. y|2. y|4. x", "1 2 3 3.1 3.2 4"),
        ("# Use|1. x|# Fees|1. x|# Tax|(a) x", "None None None"),
        (
            "# 4 Use|4.2 X|f) x|### i. Eyes|a. x|### ii. Ears|a. x",
            "4.2 4.2(f) 4.2(f)(i)(a) 4.2(f)(ii)(a)",
        ),
        ("# 2 Terms|a. x|i. x|Bed means:|a. x", "2(a) 2(a)(i) 2(a) 2"),
        ("# I|## 1. A|## 2. B|(a) x|1. x|(b) x|# II|3. x", "2(a) 2(a).1 2(b) 3"),
        (
            "# 3 Terms|i. x|ii. x|iii. x|a. x|ii. y|b. x|iv. x",
            "3(i) 3(ii) 3(iii) 3(iii)(a) 3(iii)(a)(ii) 3(iii)(b) 3(iv)",
        ),
        ("# 3 Terms|(a) x|i. x|That is:|(a) y|ii. x", "3(a) 3(a)(i) 3(a) 3(a)(i)(a) 3(a)(ii)"),
        ("# A|7. x|# B|8. x|(a) x|## Aside|(b) x", "7 8 8(a) 8(b)"),
    ],
)
def test_a_paragraph_has_the_number_that_is_written(blocks, labels):
    assert [str(p.label) for p in paragraphs(read(*blocks.split("|")))] == labels.split()


def test_a_number_that_markdown_counts_can_be_cited_but_is_no_label():
    document = read("# 3 Use", "1. x\n1. x\n1. x")
    assert [paragraph.label for paragraph in paragraphs(document)] == ["3.1", "3", "3"]
    assert document.outline.find("3.3").paragraphs == paragraphs(document)[2:]


def test_a_passage_is_cited_by_the_finest_label_that_is_true_of_all_of_it():
    long = "Records are kept. " * 24
    document = read(
        *("# 5 Use", "5.1 Staff may:", "(a) read", "(b) write", "5.2 Keep:", f"(a) {long}"),
        *(f"(b) {long}", "<!-- page 2 -->", "# Appendix 5", "Forms.", "1. Name", "# Lodging", "x"),
    )
    assert [passage.reference for passage in document.passages] == [
        "[d@1 §5.1]",
        "[d@1 §5.2]",
        "[d@1 §5.2(b)]",
        "[d@1 §Appendix 5, p. 2]",
        "[d@1 §Lodging, p. 2]",
    ]


def test_a_note_stands_apart_in_the_section_that_has_its_mark():
    document = read("# 1 Use", "Pay $500[^3] now.", "# 2 End", "Done.", "[^3]: Repealed")
    rule, note, _ = document.passages
    assert (rule.text, rule.note) == ("Pay $500 now.", False)
    assert (note.note, note.section.number, note.label) == (True, "1", "footnote 3")
    assert note.text.endswith("Repealed")


def test_struck_text_is_not_text_and_a_raised_digit_joins_no_figure():
    (passage,) = read(r"In ~~60~~ 30 <del>long</del> days, $500<sup>1</sup> \* 2.").passages
    assert passage.text == "In 30 days, $500¹ * 2."


PIPES = "| City | Limit |\n|---|---|\n| Europe | |\n" + "| Oslo | 200 |\n" * 90
TAGS = (
    "<table><tr><th>City</th><th>Limit</th></tr>\n\n<tr><td colspan=2>Europe</td></tr>"
    + "<tr><td rowspan=2>Oslo<td><b>2</b>00<tr><td>200" * 45
    + "</table>"
)


@pytest.mark.parametrize("table", [PIPES, TAGS], ids=["pipes", "tags"])
def test_every_passage_of_a_table_shows_its_headings(table):
    document = read(table)
    rows = [(p.columns, p.group, p.cells) for p in paragraphs(document) if "200" in p.cells]
    assert rows == [(("City", "Limit"), "Europe", ("Oslo", "200"))] * 90
    assert len(document.passages) > 1
    for passage in document.passages:
        assert passage.text.startswith("City | Limit\nEurope\nOslo | 200")


def test_a_table_in_tags_keeps_its_caption_and_the_tables_in_its_cells():
    inner = "<table><tr><td>R&amp;D<td>a|b &lt; 5</table>"
    document = read(
        f"<table><caption>Caps</caption><thead><tr><td>Team<tbody><tr><td>{inner}</table>"
    )
    assert [p.text for p in paragraphs(document)] == ["Caps", "Team", "R&D a|b < 5"]


def test_each_piece_of_a_long_cell_keeps_its_row_and_column():
    document = read(f"| Plan | Terms |\n|-|-|\n| Gold | {'It covers a lot. ' * 100} |")
    assert len(document.passages) > 2
    assert all(p.text.startswith("Plan | Terms\nGold | It covers") for p in document.passages)


@pytest.mark.parametrize(
    "text",
    [
        "It costs Rs. 500 a day.|Pay it.",
        "Name it, e.g. The Ritz.|See No. 5 and para. 3.2.|30 days apply.",
        "23. Staff of the U.S. Treasury may.[^1]|Others may not.",
        "See Appendix B.|Ask Dr. Lee or J. Smith.",
        "He said “no.”|Pens, ink etc.|Is it so?|**Yes.**|(Mostly.)",
        "iv. Tax is 2.5% (approx. 3 days).",
    ],
)
def test_sentences_end_where_a_reader_ends_them(text):
    assert sentences(text.replace("|", " ")) == text.split("|")


def test_a_watermark_that_was_stored_as_a_heading_ends_no_section():
    pages = (f"<!-- page {n} -->\n\n## Draft\n\n## Page {n} of 3\n\nMore." for n in (1, 2, 3))
    assert {passage.label for passage in read("## 3. Terms", *pages).passages} == {"3"}


@pytest.mark.parametrize("label", ["3.1(b)", "3.1.b"])
def test_the_label_in_a_receipt_leads_to_its_text(label):
    part = read("# 3 Use", "3.1 Do not:", "(a) spam", "(b) scrape").outline.find(label)
    assert [paragraph.text for paragraph in part.paragraphs] == ["(b) scrape"]


def test_a_row_of_contents_is_not_the_part_that_it_lists():
    contents = "| Part | About |\n|---|---|\n| Section 1 | Use |\n| Appendix A | Forms |"
    outline = read(contents, "# 1. Use", "Rules.", "# 2. Appendix A - Forms", "Blanks.").outline
    assert [outline.find(label).paragraphs[0].text for label in ("1", "A")] == ["Rules.", "Blanks."]
