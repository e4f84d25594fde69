"""What the store keeps for the indexes: used when it is sound, and made again when it is not."""

import gc
import hashlib
import weakref
from contextlib import closing
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from sqlalchemy import text

from handrail.ingest import shelf
from handrail.ingest.shelf import StoredShelf
from handrail.ingest.vectors import VectorKeeper
from handrail.server.state.libraries import Libraries
from handrail.store.database import Database
from handrail.store.documents import DocumentStore
from handrail_validators import Context, Document, GroundingGuard, Library, check_text
from handrail_validators.citations.catalogue import Catalogue
from handrail_validators.documents import document
from handrail_validators.documents.extracts import EXTRACTS, FORMAT
from handrail_validators.documents.search import search
from rig.offline import LIBRARY

STALE = "Guests may park behind the north gate for 90 minutes without any ticket"
OLD = Document("parking", "Parking", "1", date(2020, 1, 1), f"# Cars\n\n{STALE}.")
NEW = replace(OLD, version="2", effective=date(2021, 1, 1), text="# Cars\n\nParking costs $4.")
EMPTY = Document("blank", "Blank", "1", date(2020, 1, 1), "")
MEALS = Document("meals", "Meals", "1", date(2020, 1, 1), "# Food\n\nLunch is free in the café.")


def opened(store, key="k" * 32):
    return closing(Database(store, lambda: [key]))


@pytest.fixture
def database(store):
    with opened(store) as database:
        for version in (OLD, NEW, EMPTY, MEALS):
            DocumentStore(database).add("acme", version, "root")
        load(database)
        yield database


@pytest.fixture
def parsed(database, monkeypatch):
    texts, read = [], document.read_outline
    monkeypatch.setattr(document, "read_outline", lambda text: texts.append(text) or read(text))
    return texts


def load(database):
    store = DocumentStore(database)
    documents, kept = store.load("acme"), StoredShelf(store, "acme")
    kept.stock(documents)
    return Library().updated(documents, kept)


def assert_it_answers(library):
    scope = library.scope()
    assert [passage.text for passage in search(scope, ["parking"], 5)] == ["Parking costs $4."]
    assert Context(scope=scope).stale_in(STALE) == [(STALE, "parking@1")]
    assert [str(version) for version in scope.may_have("in the Café")] == ["meals@1"]
    assert {written for _, written in library.figures.of(range(4))} == {"90 minutes", "$4"}


def test_only_the_version_that_a_request_touches_is_parsed(database, parsed):
    assert_it_answers(load(database))
    assert parsed == [NEW.text]


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM extracts",
        "UPDATE extracts SET content = substr(content, 1, 9)",
        "UPDATE extracts SET content = 'text'",
        "UPDATE extracts SET (content, seal) = (SELECT content, seal FROM extracts AS other"
        " WHERE other.kind = extracts.kind AND other.document = 'meals@1')",
    ],
)
def test_what_is_lost_or_altered_is_made_again_and_kept(database, parsed, damage):
    with database.writing() as connection:
        connection.execute(text(damage))
    assert_it_answers(load(database))
    parsed.clear()
    load(database)
    assert not parsed


def test_extracts_sealed_with_another_key_are_not_trusted(database, store, parsed):
    with opened(store, "x" * 32) as other:
        list(StoredShelf(DocumentStore(other), "acme").take(EXTRACTS[0], [MEALS]))
    assert parsed == [MEALS.text]


def test_a_new_title_or_format_makes_them_stale(database, parsed, monkeypatch):
    DocumentStore(database).correct("acme", "meals@1", {"title": "Canteen"}, "root")
    library = load(database)
    assert parsed == [MEALS.text]
    assert search(library.scope(), ["canteen"], 1)[0].document.id == "meals"
    parsed.clear()
    monkeypatch.setattr(shelf, "FORMAT", FORMAT + 1)
    load(database)
    assert len(parsed) == 4


@pytest.mark.parametrize("held", [0, 1000])
def test_vectors_are_attached_with_nothing_parsed(database, parsed, monkeypatch, held):
    monkeypatch.setattr(shelf, "_MOST_HELD", held)

    def embedder(texts):
        return np.array([[len(text), 1] for text in texts], np.int8)

    embedder.name, store = "lengths", DocumentStore(database)
    list(VectorKeeper(embedder, store).embed("acme", load(database)))
    parsed.clear()
    library = load(database)
    VectorKeeper(embedder, store).attach("acme", library)
    assert (parsed, library.vectors.complete) == ([], True)
    sentences = [library.vectors.rows_of(n)[2] for n in range(len(library.passages))]
    assert sentences == [len(passage.text) for passage in library.passages]


def test_workers_map_one_file_which_goes_when_they_let_go(database, tmp_path):
    folder, array = tmp_path / "indexes", np.arange(40_000).reshape(-1, 4)
    folder.mkdir()
    shared = [StoredShelf(DocumentStore(database), "a", folder).share(array) for _ in range(2)]
    assert len(list(folder.iterdir())) == 1
    del shared[0]
    assert not list(folder.iterdir())
    assert np.array_equal(shared[0], array)


@pytest.mark.parametrize(("folder", "files"), [(None, 0), ("indexes", 1), ("absent", 0)])
def test_what_is_stowed_reads_the_same_wherever_it_lies(database, tmp_path, folder, files):
    (tmp_path / "indexes").mkdir()
    content = memoryview(bytes(range(256)) * 2**17)
    own = StoredShelf(DocumentStore(database), "a", folder and tmp_path / folder)
    readers = [own.stow(content) for _ in range(2)]
    assert len(list((tmp_path / "indexes").iterdir())) == files
    del readers[0]
    assert not list((tmp_path / "indexes").iterdir())
    assert [readers[0](*span) for span in [(258, 260), (7, 7), (1, 2)]] == [b"\2\3", b"", b"\1"]


def test_a_replaced_library_is_freed_without_the_collector(database, request):
    store = DocumentStore(database)
    served = Libraries(None, store)
    gc.disable()
    request.addfinalizer(gc.enable)
    served.start()
    assert_it_answers(served.of("acme"))
    assert served.of("acme").scope().derived(Catalogue).mentions("the café")
    check_text("Lunch is capped at $99.", GroundingGuard(Context(scope=served.of("acme").scope())))
    gc.collect()  # What one request leaves is young, and is soon collected.
    former = weakref.ref(served.of("acme"))
    passage = weakref.ref(served.of("acme").scope().in_force["meals"].passages[0])
    store.retire("acme", "meals", date(2022, 1, 1), "root")
    served.refresh()
    assert (former(), passage()) == (None, None)


def test_a_server_keeps_only_the_versions_that_it_used_last_parsed(database, monkeypatch):
    monkeypatch.setattr("handrail.server.state.libraries._KEPT_PARSED", 2)
    served = Libraries(None, DocumentStore(database))
    served.start()
    versions = served.of("acme").documents
    for number in (0, 1, 2, 3, 0):
        assert versions[number].sections
    served.refresh()
    assert [version.is_parsed for version in versions] == [True, False, False, True]


def test_the_format_number_rises_when_extracts_change():
    """Stores hold extracts of this format. If the digest changes, raise `FORMAT` too."""
    versions = sorted(LIBRARY.documents, key=str)
    versions.append(Document("d", "D", "1", date.min, "详见acme.org/rates2"))
    made = [column for d in versions for extract in EXTRACTS for column in extract.of(d)]
    assert (FORMAT, hashlib.sha256(b"".join(made)).hexdigest()[:16]) == (4, "bde1a82c01cbb150")
