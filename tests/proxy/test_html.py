import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from handrail.errors import HandrailError
from handrail.ingest.reading import convert
from rig.home import ROOT
from rig.words import words

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read(page):
    return convert("a.html", page if isinstance(page, bytes) else page.encode())[1]


def blocks(page):
    return read(page).text.split("\n\n")


def rows(table):
    return [row for row in read(f"<table>{table}</table>").text.split("\n") if "---" not in row]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("$500<sup>1</sup> a m<sup>2</sup> from 1<sup>st</sup> May", "$500¹ a m² from 1st May"),
        ('$500<span style="vertical-align: super">1</span>', "$500¹"),
        ("in <del>60</del><ins>30</ins> <s>long </s>days", "in 30 days"),
        ("<style>.c1{text-decoration:line-through}</style><i class='c0 c1'>6</i>30", "30"),
        ('a<p hidden>b</p><p style="DISPLAY : none !important">c</p><!-- d -->', "a"),
        ("<style>.off{display:none}</style>a<p class=off>b", "a"),
        ("<style>.tab{display:none} .tab.on{display:block}</style><p class=tab>b", "b"),
        ("<nav>Home</nav><script>x()</script><h2>Fees<a href=#fees>¶</a></h2>", "## Fees"),
        ("<ul><li><a href=#a>Fees</a><li><a href=#b>Refunds</a></ul>See <a href=#a>4</a>", "See 4"),
        ("Call <code>open_session(*a)</code>", "Call `open_session(*a)`"),
        ("<pre># a<br>  b <del>c</del>```</pre>", "````\n# a\n  b ```\n````"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1 / 2"),
        ("<div>a<div>b</div>c<br>d</div>", "a\n\nb\n\nc\nd"),
        ("<h2>1.3 Roles</h2><h2>1.3.1 Owner</h2>", "## 1.3 Roles\n\n### 1.3.1 Owner"),
    ],
)
def test_a_page_is_read_as_it_is_shown(page, text):
    assert read(page).text == text


def test_what_is_left_out_is_named():
    assert read("<p>Pay in <s>sixty days</s> a month.<p hidden>Draft").warnings == (
        "Text that is struck out was left out: 2 words, from “sixty days”.",
        "Text that is hidden was left out: 1 word, from “Draft”.",
    )


@pytest.mark.parametrize(
    ("page", "labels"),
    [
        ("<ol start=22><li>x<li hidden>x<li><p>x<li value=30>x<li>x</ol>", "22. 23. 30. 31."),
        ("<ol type=I><li>x<ol type=a><li>x<li>x</ol><li>x<ul><li>x</ul></ol>", "I. a. b. II. -"),
        ("<ol style='list-style: lower-roman inside' reversed><li>x<li>x</ol>", "ii. i."),
        ("<ol><li><s>x</s><li>x</ol>", "2."),
        ("<ol><li><s>x</s></li><li style='text-decoration:line-through'>x<li>x</ol>", "3."),
        ("<ol style='list-style-type:none'><li>(a) x</ol>", "(a)"),
    ],
)
def test_items_have_the_labels_that_a_browser_shows(page, labels):
    assert " ".join(block.removesuffix(" x") for block in blocks(page)) == labels


@pytest.mark.parametrize(
    ("mark", "note"),
    [
        ("<sup><a href=#n>1</a></sup>", "<ol><li id=n><p>Was $400. <a href=#m>↩</a></ol>"),
        ("<a href=#n name=m>[1]</a>", "<p><a href=#m name=n>[1]</a> Was $400."),
        ("<a href=#n class=footnote-reference>1</a>", "<dl><dt id=n>1</dt> <dd>Was $400.</dl>"),
    ],
)
def test_a_footnote_is_a_note(mark, note):
    assert blocks(f"<p>Up to $500{mark}.<p>Next.</p>{note}") == [
        "Up to $500[^1].",
        "[^1]: Was $400.",
        "Next.",
    ]


def test_spans_are_repeated_and_heading_rows_joined():
    assert rows(
        "<caption>Limits</caption><tfoot><tr><td>All<td colspan=2>$200</tfoot>"
        "<thead><tr><th rowspan=2>Grade<th colspan=2>Hotel<tr><th>2024<th>2025</thead>"
        "<tr><td colspan=99>Officers<tr><th>A<td rowspan=0><b>$50<td>$80<tr><th>B<td><s>$70</s>"
    ) == [
        "Limits",
        "",
        "| Grade | Hotel 2024 | Hotel 2025 |",
        "| Officers |  |  |",
        "| A | $50 | $80 |",
        "| B | $50 |  |",
        "| All | $200 | $200 |",
    ]


@pytest.mark.parametrize(
    ("table", "first"),
    [
        ("<tr><td>Item<td>Limit<tr><td>Taxi<td>$9", "| Item | Limit |"),
        ("<tr><td><b>Days</b><td><b>1-5</b><tr><td>Fee<td>$9", "| Days | 1-5 |"),
        ("<tr><td>Bus<td>$2<tr><td>Taxi<td>$9", "|  |  |"),
        ("<tr><th>Owner<td>Finance<tr><th>Review<td>Yearly", "|  |  |"),
    ],
)
def test_a_first_row_of_values_heads_no_columns(table, first):
    assert rows(table)[0] == first


def test_a_nested_table_keeps_its_headings_and_a_frame_goes():
    inner = "<table><tr><th>Grade<th>Limit<tr><td>A<td>$50<tr><td>B<td>$40</table>"
    nested = rows(f"<tr><th>Item<th>Rule<tr><td>Meals<td>{inner}")
    assert nested[1] == "| Meals | Grade: A, Limit: $50; Grade: B, Limit: $40 |"
    framed = rows(f"<tr><td>Menu<td><h1>Meals</h1>{inner}")
    assert framed[:5] == ["Menu", "", "# Meals", "", "| Grade | Limit |"]


PIECES = [*"#>*_`[]()<|\\&~!:+=-", "1.", "a", " ", "amp;", "[^1]", "<b>", "---", "<!-- page 2 -->"]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_text_that_looks_like_markdown_stays_text(typed):
    text = " ".join(f"{typed} z".split())
    for page in ("<p>{}", "<h2>{}</h2>", "<table><tr><td>{}<td>-</table>"):
        rendered = MARKDOWN.render(read(page.format(html.escape(text))).text)
        shown = html.unescape(re.sub("<[^>]*>", "", rendered)).strip()
        # What is typed as an item is one.
        assert shown.removesuffix("\n-") in (text, re.sub(r"^((-|1\.) )+", "", text))


@pytest.mark.parametrize(
    "data",
    [
        "<p>Café – “€5”".encode(),
        "<p>Café – “€5”".encode("utf-16"),
        "<meta charset=windows-1252><p>Café – “€5”".encode("cp1252"),
        "<meta charset=windows-1250><p>Café – “€5”".encode("cp1250"),
        "<meta charset=iso-8859-1><p>Café – “€5”".encode("cp1252"),
        "<meta charset=iso-8859-15><p>Café &ndash; &ldquo;€5&rdquo;".encode("iso-8859-15"),
    ],
)
def test_a_page_is_read_in_its_own_encoding(data):
    assert read(data).text == "Café – “€5”"


def test_a_declared_encoding_holds_though_a_byte_is_not_in_it():
    converted = read("<meta charset=windows-1250><p>Příliš 500 Kč".encode("cp1250") + b"\x81")
    assert converted.text == "Příliš 500 Kč\ufffd"


def test_a_page_that_names_no_encoding_and_is_not_utf8_gets_a_warning():
    assert "could not be read" in read("<p>Café – “€5”".encode("cp1252")).warnings[0]


def test_front_matter_may_precede_a_page():
    page = "---\r\nid: fees\r\n---\r\n<!doctype html><title>Site</title><h1>Fees</h1>"
    fields, converted = convert("a.htm", page.encode())
    assert (fields, converted.text) == ({"id": "fees", "title": "Fees"}, "# Fees")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<div>" * 2000, "nested too deeply"),
        (b"<frameset><frame src=a.html></frameset>", "frames other pages"),
        (b"<table><tr>" + b"<td>a" * 500 + b"<tr><td>b" * 500, "merged or missing cells"),
    ],
    ids=["depth", "frames", "ragged"],
)
def test_a_page_that_cannot_be_read_is_refused(data, cause):
    with pytest.raises(HandrailError, match=cause):
        read(data)


@pytest.mark.parametrize("name", ["configuration", "audit", "http"])
def test_no_word_of_a_rendered_manual_is_lost(name):
    page = MARKDOWN.render((ROOT / f"docs/{name}.md").read_text(encoding="utf-8"))
    expected = words(html.unescape(re.sub("<[^>]*>", "", page)))
    assert expected
    assert not expected - words(read(page).text)
