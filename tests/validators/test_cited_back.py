"""Whatever label retrieval supplies is kept when it is cited, and leads back to its passage."""

import csv
import os
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail.ingest.reading import convert, make_document
from handrail_validators import CitationGuard, Context, Document, Library, check_text
from handrail_validators.citations import cited_in
from rig.offline import LIBRARY

REAL_DOCUMENTS = os.environ.get("REAL_DOCUMENTS")
PIECES = """[ ] ( ) , ; : . " “ ” ' ` * _ | § @ & / \\ # - – … ? 1 4.2 11A IV (a) p. 7 Section
    Appendix Table Source: Travel Policy fees of v2 x.pdf https://a.example [1] é 税""".split()
PIECES += [" "] * 20 + [", p. 3", ". The ", "Terms and conditions that apply " * 5]
headings = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


def assert_cited_back(document):
    scope = Library([replace(document, retired=None)]).scope(document.effective)
    passages = scope.in_force[document.id].passages
    references = list(dict.fromkeys(passage.reference for passage in passages))
    for answer in (
        " ".join(f"See {reference}." for reference in references),
        f"It is so {''.join(references)}.",
        "Sources:\n" + "".join(f"- {reference} {document.title}\n" for reference in references),
    ):
        assert check_text(answer, CitationGuard(Context(scope=scope))) == []
    for passage in passages:
        ((place,),) = [cited.places for cited in cited_in(f"So {passage.reference}.", scope)]
        assert passage.label is None or set(passage.paragraphs) <= set(place.paragraphs)


@pytest.mark.parametrize("document", LIBRARY.documents, ids=str)
def test_every_passage_of_the_demo(document):
    assert_cited_back(document)


@settings(max_examples=100)
@given(st.lists(st.tuples(st.integers(1, 3), headings, headings), min_size=1, max_size=5))
def test_any_heading(sections):
    blocks = (
        f"<!-- page {page} -->\n\n{'#' * depth} {heading}\n\n{text}\n\nx"
        for page, (depth, heading, text) in enumerate(sections, 1)
    )
    assert_cited_back(Document("terms", "Card Terms", "1.0", date(2020, 1, 1), "\n\n".join(blocks)))


def test_labels_in_a_row_that_is_longer_than_any_sentence():
    text = "".join(
        f"# {n}x and as per the Pet Policy and so on and on and on\nx\n" for n in range(200)
    )
    assert_cited_back(Document("terms", "Card Terms", "1.0", date(2020, 1, 1), text))


@pytest.mark.skipif(not REAL_DOCUMENTS, reason="REAL_DOCUMENTS names no folder")
def test_every_passage_of_real_files():
    folder = Path(REAL_DOCUMENTS)
    with (folder / "manifest.csv").open(encoding="utf-8-sig") as manifest:
        rows = list(csv.DictReader(manifest))
    assert rows
    for row in rows:
        fields, converted = convert(row["file"], (folder / row["file"]).read_bytes())
        assert_cited_back(make_document(fields | row, converted))
