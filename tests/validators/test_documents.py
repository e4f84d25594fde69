from datetime import date
from random import Random

import numpy as np
import pytest

from handrail_validators import Library
from handrail_validators.citations import cited_in
from handrail_validators.documents import keywords
from handrail_validators.documents.document import Document
from handrail_validators.documents.outline import read_outline
from handrail_validators.documents.search import search
from handrail_validators.documents.vectors import VectorIndex
from handrail_validators.documents.words import words
from handrail_validators.findings import Instruction
from handrail_validators.grounding.weights import Packed, Weights, fits
from handrail_validators.retrieval import retrieve
from rig.offline import LIBRARY, context


@pytest.mark.parametrize(
    ("markdown", "labels"),
    [
        ("## D. Content\n### 3. Ownership\n## E. Other", ["D", "D.3", "E"]),
        ("# Terms\n## 1A. Pay\n### 1A.1 Who\n## 14B Last", ["Terms", "1A", "1A.1", "14B"]),
        ("# Article 5: Scope\n# A Note on Fees", ["5", "A Note on Fees"]),
        ("---\nsection: 5\n---\n# Keys {#k}\n## Kinds\n## Uses", ["5", "5.1", "5.2"]),
        ("Title\n=====\n```\n# not a heading\n```", ["Title"]),
    ],
)
def test_sections_are_numbered_as_people_cite_them(markdown, labels):
    assert [section.label for section in read_outline(markdown).sections[1:]] == labels


@pytest.mark.parametrize(("as_of", "version"), [("2025-02-28", "1.0"), ("2025-03-01", "2.0")])
def test_a_version_is_in_force_from_its_date(as_of, version):
    assert context(as_of=as_of).scope.in_force["expense-policy"].version == version


def test_retrieval_puts_the_best_passage_first_within_its_budget():
    reports = retrieve(context("What is repaid for hotels, meals, claims and audits? Hotel!"), 600)
    (added,) = [report.text for report in reports if isinstance(report, Instruction)]
    assert len(added) <= 600
    assert "[expense-policy@2.0 §2." in added.split("\n\n")[1]


def test_nothing_is_added_when_no_version_is_in_force_yet():
    assert not list(retrieve(context("Are hotels repaid?", as_of="2001-01-01")))


def test_search_goes_by_keywords_until_the_first_passage_is_embedded():
    library = Library(LIBRARY.documents)
    nothing = np.empty((0, 8), np.int8), np.zeros((len(library.passages), 2), np.intp)
    library.vectors = VectorIndex(lambda texts: np.ones((len(texts), 8), np.int8), *nothing)
    assert "Hotel" in search(library.scope(), ["hotel"], 1)[0].text


@pytest.mark.parametrize(
    ("markdown", "real", "invented"),
    [
        ("## 2. Fees\n\n2.1 **Trial.** It is free.\n\n**2.2** We bill.", "2.1 2.2", "2.3"),
        ("## 2. Fees\n\n2.1 A trial is free.\n2.2. we bill\n2.5 times a year.", "2.2", "2.5"),
        ("## 3. Use\n\n3.1 Do not:\n\na) spam\n\nb) scrape", "3.1(b)", "3.1(c) 3.2"),
        ("**1. Scope**\n\nAll.\n\nArticle 2\n\nNone.", "1 2", "3"),
        ("1. Scope\n   1. Staff\n   2. Guests\n2. Fees", "1.2 2", "2.1 3"),
        ("# Part A\n## 1. Scope\n# Part B\n## 2. Fees", "2 B.2", "3 A.2"),
        ("# A. Use\n## 1. Scope\n# B. Fees\n## 1. Due\n## 2. Late", "B.2 2", "A.2 3"),
        ("# Article I\n# Article II\n## Section 1. Pay", "II 2 II.1", "3"),
    ],
)
def test_a_clause_is_real_however_its_publisher_numbers_it(markdown, real, invented):
    document = Document("terms", "Terms", "1", date(2020, 1, 1), markdown)
    scope = Library([document]).scope()
    numbers = f"{real} {invented}".split()
    found = [n for n in numbers if cited_in(f"[terms §{n}]", scope)[0].places]
    assert found == real.split()


def test_terms_whose_hashes_nearly_agree_keep_their_own_passages(monkeypatch):
    monkeypatch.setattr(keywords, "hash_of", {"cat": 1, "dog": 0, "hen": -1}.get)
    index = keywords.KeywordIndex.of(["cat dog", "dog hen", "cat"])
    assert [list(index.holders(term)) for term in ("cat", "dog", "hen")] == [[0, 2], [0, 1], [1]]


def test_the_index_finds_terms_again_after_forgetting_them(monkeypatch):
    monkeypatch.setattr(keywords, "_REMEMBERED", 1)
    index = keywords.KeywordIndex.of(["cat dog", "dog"])
    asked = ("cat", "dog", "hen", "cat")
    assert [list(index.holders(term)) for term in asked] == [[0], [0, 1], [], [0]]


def test_each_passage_is_scored_by_its_own_best_sentence():
    rows = np.array([[9], [1], [3], [-4], [8], [-2]], np.int8)
    index = VectorIndex(None, rows, np.array([[0, 3], [0, 0], [3, 4], [4, 6]]))
    query = np.ones(1, np.float32)
    assert list(index.best_sentences(query, [3, 1, 0, 2, 1])) == [-2, 0, 3, -4, 0]
    assert index.best_sentence(query, 1) == 0
    assert list(index.best_sentences(query, [])) == []


def test_ascii_is_cut_into_words_as_other_text_is():
    text = "".join(f"aB{chr(code)}" for code in range(128))
    assert [*words(text), "é"] == words(f"{text} é")


def test_packed_provisions_fit_as_each_does_alone():
    random = Random(1)
    terms = [f"term{number}" for number in range(3000)]
    wanted, *held = (
        {term: random.random() for term in random.sample(terms, size)}
        for size in (200, 300, 0, 1, 500, 0)
    )
    packs = [Packed(held[:3]), Packed([]), Packed(held[3:])]
    claims = [Weights(wanted), Weights({}), Weights(held[0])]
    alone = [[claim.fit(terms) for terms in held] for claim in claims]
    assert fits(claims, packs) == pytest.approx(np.array(alone), abs=1e-9)
    assert fits([Weights({})], packs).tolist() == [[0] * len(held)]
    assert fits(claims, []).tolist() == fits(claims, [Packed([])]).tolist() == [[], [], []]


def test_the_order_of_its_terms_gives_no_provision_the_better_fit():
    held = {"a": 0.1, "b": 0.2, "c": 0.3}
    packed = Packed([held, dict(reversed(held.items()))])
    ((first, second),) = fits([Weights(dict.fromkeys(held, 1))], [packed])
    assert first == second
