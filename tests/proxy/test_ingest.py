import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from handrail.errors import HandrailError
from handrail.files import decode
from handrail.ingest.reading import convert, make_document


def outline(name, data):
    fields, converted = convert(name, data)
    document = make_document(
        {"id": "d", "version": "1", "effective": "2024-03-31"} | fields, converted
    )
    return document.title, [(passage.reference, passage.text) for passage in document.passages]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", b"not a zip", "not a DOCX"),
        ("a.doc", b"", "Save it as"),
    ],
    ids=["not docx", "old word"],
)
def test_a_file_that_cannot_be_read_whole_is_refused(name, data, cause):
    with pytest.raises(HandrailError, match=cause):
        convert(name, data)


def test_a_docx_gives_the_numbers_that_word_shows():
    document, w = docx.Document(), nsdecls("w")
    levels = [("upperLetter", "%1."), ("decimal", "%1.%2")]
    shapes = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/>'
        f'<w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for n, (form, text) in enumerate(levels)
    )
    numbering = document.part.numbering_part.element
    numbering.insert(
        0, parse_xml(f'<w:abstractNum {w} w:abstractNumId="90">{shapes}</w:abstractNum>')
    )
    list_id = numbering.add_num(90).numId
    document.add_heading("Fees", 0)
    for level, name in [(0, "Scope"), (0, "Rates"), (1, "Late")]:
        own = f'<w:numPr {w}><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
        document.add_heading(name, level + 1)._p.get_or_add_pPr().append(parse_xml(own))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Interest", "1%"], strict=True):
        cell.text = text
    document.save(saved := io.BytesIO())
    assert outline("fees.docx", saved.getvalue()) == ("Fees", [("[d@1 §B.1]", "Interest | 1%")])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "f.txt",
            "FEES\n\n  Article 5: Late Payment\n\n    Interest is\n    due.\n\n14B Refunds\nNone.",
        ),
        (
            "f.html",
            "<nav>Home</nav><h1>FEES</h1><h2>Article 5</h2>"
            "<p>Interest is <a href=x>due</a>.<h2>14B Refunds</h2>None.",
        ),
    ],
)
def test_text_and_html_give_sections(name, text):
    expected = [("[d@1 §5]", "Interest is due."), ("[d@1 §14B]", "None.")]
    assert outline(name, text.encode()) == ("FEES", expected)


@pytest.mark.parametrize("text", ["$25 × 8 = $210\n", "é", "Fee: ½"])
def test_short_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text
