import pytest

from handrail.errors import HandrailError
from handrail.files import decode
from handrail.ingest.reading import convert


def blocks(text):
    return convert("a.txt", text.encode())[1].text.split("\n\n")


def test_headings_are_told_by_their_numbers_and_capitals():
    text = """FEES

      Article 5: Late Payment

        Interest is due after day
        30. It is 2% a month.

    14B Refunds
    None is made.

    14B.1 Closing an Account.

    1. Write to us.
    2. Return the card
    * or cut it up
    """
    assert blocks(text) == [
        "## FEES",
        "## Article 5: Late Payment",
        "Interest is due after day 30. It is 2% a month.",
        "## 14B Refunds",
        "None is made.",
        "### 14B.1 Closing an Account.",
        "1. Write to us.",
        "2. Return the card",
        "- or cut it up",
    ]


def test_where_headings_are_underlined_other_short_lines_are_not_headings():
    text = "Fees\n====\n\n1. Owners\n---------\n\n1. Finance Team\n\n2. Rates\n--------\nNone."
    assert blocks(text) == ["# Fees", "## 1. Owners", "1. Finance Team", "## 2. Rates", "None."]


@pytest.mark.parametrize(
    "table",
    [
        "Item\tLimit\nTaxi fare\t$9\nBus\t$2",
        "Item        Limit\n----        -----\nTaxi fare   $9\nBus         $2",
        "| Item | Limit |\n+---+---+\n| Taxi fare | $9 |\n| Bus | $2 |",
    ],
)
def test_columns_are_a_table(table):
    expected = "| Item | Limit |\n| --- | --- |\n| Taxi fare | $9 |\n| Bus | $2 |"
    assert blocks(f"These apply:\n{table}") == ["These apply:", expected]


def test_two_spaces_after_a_sentence_make_no_table():
    assert blocks("It is due.  Pay it by\npost or in person.  Keep it.") == [
        "It is due. Pay it by post or in person. Keep it."
    ]


@pytest.mark.parametrize("page", ["", " ..... 2"])
def test_a_table_of_contents_goes_and_a_price_list_stays(page):
    names = ["1. Scope", "2. Rates", "3. Appeals"]
    contents = "\n".join(f"{name}{page}" for name in names)
    prices = "taxi ... 9\nbus ... 2\ntram ... 3"
    found = blocks("\n\n".join(["Contents", contents, *names, prices]))
    assert found == [*(f"## {name}" for name in names), prices.replace("\n", " ")]


def test_a_form_feed_starts_a_page_and_nothing_else_does():
    assert blocks("# of days: *5*.\n\n<!-- page 9 -->\fnext.\n\f") == [
        "<!-- page 1 -->",
        "\\# of days: \\*5\\*.",
        "&lt;!-- page 9 -->",
        "<!-- page 2 -->",
        "next.",
    ]


@pytest.mark.parametrize("text", ["$25 × 8 = $210\n", "é", "Fee: ½", "§ 4\n", ""])
def test_short_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_short_text_is_read_as_windows_saves_it(encoding):
    assert decode("The cap is £500.\r\n".encode(encoding)) == "The cap is £500.\n"


def test_a_file_in_two_encodings_gets_a_warning():
    _, converted = convert("a.md", "The cap is £500, ".encode() + "isn’t it".encode("cp1252"))
    assert converted.warnings == ("It has garbled characters, such as “Â£”. Save it as UTF-8.",)


def test_items_may_be_counted_in_roman_numerals_and_capitals():
    text = "You may:\nii. copy it; or\niii. lend it, if you:\nB. Keep the notices of its authors."
    assert convert("a.txt", text.encode())[1].text.split("\n\n") == text.split("\n")


def test_a_file_of_another_format_is_refused():
    with pytest.raises(HandrailError, match="Save it as"):
        convert("a.doc", b"")


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.docx"])
def test_a_pdf_under_another_name_is_refused(name):
    with pytest.raises(HandrailError, match="Rename it"):
        convert(name, b"%PDF-1.4\n1 0 obj")
