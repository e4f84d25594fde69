from datetime import date

import pytest

from handrail.errors import HandrailError
from handrail.ingest import read_document

FILE = "---\nid: fees\ntitle: Café Fees\nversion: 3.10\neffective: 2024-03-31\n---\n# Fees – “€5”\n"


def read(tmp_path, data):
    (tmp_path / "fees.md").write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_document(tmp_path / "fees.md", 1000)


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
def test_files_as_people_save_them_give_the_same_document(tmp_path, data):
    document = read(tmp_path, data)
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
        ("# Fees", "no front matter"),
        (FILE + "x" * 1000, "document_size"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x81", "not text"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, data, cause):
    with pytest.raises(HandrailError, match=rf"fees\.md: .*{cause}"):
        read(tmp_path, data)
