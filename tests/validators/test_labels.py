import pytest

from handrail_validators.text.labels import labels


@pytest.mark.parametrize(
    ("text", "kind", "numbers"),
    [
        ("See «paragraphs 7.3 and 7.4» today.", "paragraph", "7.3 7.4"),
        ("It works («§5.5.1»).", "section", "5.5.1"),
        ("«§§ 5.1-5.4»", "section", "5.1 5.4"),
        ("(«pp. 20–21»)", "page", "20 21"),
        ("(«p.14»)", "page", "14"),
        ("Use «Table A-1».", "table", "A-1"),
        ("Use «Table 3-1».", "table", "3-1"),
        ("«Stages 1 and 2» failed.", "stage", "1 2"),
        ("The «Stage Two» form", "stage", "2"),
        ("(«margin no. 23»)", "margin", "23"),
        ("«margin nos. 23 and 24» apply", "margin", "23 24"),
        ("«Paragraph 11A» provides", "paragraph", "11A"),
        ("«para. 3(a)(iv)».", "paragraph", "3(a)(iv)"),
        ("«clause 46 (a) and (b)» apply", "clause", "46(a) 46(b)"),
        ("«section IV.C».", "section", "IV.C"),
        ("«section b.3» of it", "section", "b.3"),
        ("«Sections D.4, D.5 and D.15».", "section", "D.4 D.5 D.15"),
        ("«Annexure II» lists them", "annex", "II"),
        ("«Regulation 2022/907» applies", "regulation", "2022/907"),
        ("Under «section 3», 30 days are allowed.", "section", "3"),
        ("Under «section 3» and 30 days later", "section", "3"),
        ("«Section 4.2» - 30 days", "section", "4.2"),
        ("(«page 4», 2021)", "page", "4"),
        ("Order «No. 5» came.", "number", "5"),
        ("«Part I» applies", "part", "I"),
    ],
)
def test_a_label_is_read_whole(text, kind, numbers):
    plain = text.replace("«", "").replace("»", "")
    (label,) = labels(plain)
    assert (label.start, label.end) == (text.index("«"), text.index("»") - 1)
    assert (label.kind, [number.text for number in label.numbers]) == (kind, numbers.split())


@pytest.mark.parametrize(
    "text",
    [
        "In this case 30 days apply.",
        "It costs a flat 20 dollars, or flat 5%.",
        "Read that section. 30 days are allowed.",
        "That is the part I meant.",
        "There are no 5 star hotels.",
        "We schedule 30-minute calls.",
        "It's a P1 incident at 5 p.m. 3 times a week.",
        "Page 1,500 people.",
        "The rule(s) apply.",
    ],
)
def test_an_ordinary_word_before_a_figure_is_no_label(text):
    assert labels(text) == []
