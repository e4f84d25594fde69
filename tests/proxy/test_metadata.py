"""A version's id, title and date, from front matter or a manifest."""

from datetime import date
from unicodedata import normalize

import pytest

from handrail.errors import HandrailError
from handrail.ingest.manifest import Manifest, write_manifest
from handrail.ingest.reading import convert, make_document
from handrail.moments import read_date

FILE = "---\nid: fees\ntitle: Café Fees\nversion: 3.10\neffective: 2024-03-31\n---\n# Fees – “€5”\n"


def read(data, name="fees.md"):
    return make_document(*convert(name, data if isinstance(data, bytes) else data.encode()))


@pytest.mark.parametrize(
    "data",
    [
        FILE,
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.encode("cp1252"),
        FILE.replace("2024-03-31", "31 March 2024"),
        FILE.replace("2024-03-31", "3/31/2024"),
        FILE.replace("2024-03-31", "31.03.2024"),
        "\n" + FILE.replace("title", "Title"),
    ],
)
def test_files_as_people_save_them_give_the_same_document(data):
    document = read(data)
    assert (document.id, document.title, document.version) == ("fees", "Café Fees", "3.10")
    assert (document.effective, document.text) == (date(2024, 3, 31), "# Fees – “€5”")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (FILE.replace("2024-03-31", "01/02/2024"), "more than one day"),
        (FILE.replace("2024-03-31", "March 2024"), "more than one day"),
        (FILE.replace("2024-03-31", "soon"), "not a date"),
        (FILE.replace("effective", "efective"), "no `effective`. Is `efective`"),
        (FILE.replace("id: fees", "id: [fees"), "not valid YAML"),
        (FILE.replace("id: fees", "id: fees@2"), "cannot be cited"),
        ("# Fees", "no `id`"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x81", "not text"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(data, cause):
    with pytest.raises(HandrailError, match=cause):
        read(data)


@pytest.mark.parametrize(
    "text",
    [
        'file,title,version\nsub/A.pdf,"=Fees, late",3.10',
        "sep=;\nOur manuals;;\nFile; Title; Version\n;;\n.\\sub\\A.pdf;=Fees, late;3.10\n",
        write_manifest({"sub/A.pdf": {"title": "=Fees, late", "version": "3.10"}}),
    ],
)
def test_a_manifest_as_spreadsheets_save_it(text):
    manifest = Manifest(text)
    assert manifest.row_for("sub/a.pdf").fields == {"title": "=Fees, late", "version": "3.10"}
    assert (manifest.warnings, manifest.unmatched(["sub/A.pdf"])) == ([], [])


def test_a_drafted_manifest_holds_no_formula():
    assert ",'=cmd" in write_manifest({"a.md": {"title": "=cmd|calc"}})


@pytest.mark.parametrize("written", ["25/03/14", "25.03.14", "14-3-25", "250314", "01/02/2025"])
def test_a_date_with_two_readings_is_refused(written):
    with pytest.raises(HandrailError, match="more than one day"):
        read_date(written)


@pytest.mark.parametrize("written", ["14-Mar-25", "3/14/25", "14/03/2025", "2025/3/14", "20250314"])
def test_a_date_with_one_reading_is_read(written):
    assert read_date(written) == date(2025, 3, 14)


@pytest.mark.parametrize(("listed", "saved"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_files_name_matches_in_any_unicode_form(listed, saved):
    manifest = Manifest(normalize(listed, "file,id\nCongés 규정.pdf,leave"))
    assert manifest.row_for(normalize(saved, "hr/CONGÉS\u00a0규정.pdf")).fields == {"id": "leave"}


def test_what_a_manifest_holds_in_vain_is_named():
    manifest = Manifest("Our files\nfile,id,Colections,\na.pdf,a,hr\n,b\nfees.pdf,c\n")
    assert manifest.warnings == [
        "the column `Colections` is unknown, and is ignored. Did you mean `collections`?",
        "line 4 names no file, and is ignored.",
    ]
    assert [(row.line, row.file) for row in manifest.unmatched(["a.pdf"])] == [(5, "fees.pdf")]
    assert manifest.lacks("fee.pdf").endswith("Line 5 names fees.pdf.")
