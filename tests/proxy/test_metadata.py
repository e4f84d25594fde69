"""A version's id, title and date, from front matter or a manifest."""

from datetime import date

import pytest

from handrail.errors import HandrailError
from handrail.ingest.metadata import read_manifest, write_manifest
from handrail.ingest.reading import convert, make_document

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
    assert read_manifest(text) == {"sub/a.pdf": {"title": "=Fees, late", "version": "3.10"}}


def test_a_drafted_manifest_holds_no_formula():
    assert ",'=cmd" in write_manifest({"a.md": {"title": "=cmd|calc"}})
