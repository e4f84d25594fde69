import json
from datetime import date

import pytest

from handrail.gate.events import Text
from handrail.offline.run import try_answer
from handrail.policy.model import Profile
from handrail_validators import Context, Conversation, Document, Library, ToolCall, Turn
from rig.offline import before_and_after, cases, context, tried

CITED = "Taxis are forbidden [travel-handbook §2]."


@pytest.mark.parametrize("case", cases("citations.txt"))
def test_false_references_are_stripped_and_nothing_else_changes(case):
    before, after = before_and_after(case)
    assert tried(before, citations={}).text == after


def test_the_receipt_lists_what_resolved_and_repeats_nothing_removed():
    receipt = tried(f"Kept [audit-manual §4.2]. {CITED}", citations={}).receipt.to_json()
    assert receipt["sources"] == [{"id": "audit-manual", "version": "3.1", "section": "4.2"}]
    assert "travel" not in str(receipt)


def test_the_sentence_can_go_instead():
    policy = {"on_invalid": "drop_sentence", "mark": "[…]"}
    assert tried(f"Yes. {CITED} Sorry.", citations=policy).text == "Yes. […] Sorry."


def test_an_outside_reference_is_real_if_the_tenant_allows_it():
    text = "See section 230 of the Communications Decency Act."
    assert tried(text, citations={}).text != text
    assert tried(text, citations={"allow": ["* act"]}).text == text


@pytest.mark.parametrize(
    "form", ["[{}] x", "Source {}:\nx", '<source id="{}">x</source>', "Document [{}](Title: T): x"]
)
def test_a_marker_means_something_only_against_the_requests_own_sources(form):
    text = "It is so [1][3], and a[3] is in [1, 30] here."
    sources = context("\n".join(form.format(number) for number in (1, 2)))
    assert tried(text, sources, citations={}).text == text.replace(
        "[1][3]", "[1][citation removed]"
    )
    assert tried(text, citations={}).text == text


def searched(result):
    call = ToolCall("search", '{"query": "travel-handbook §2"}', "1")
    return [Turn("assistant", calls=[call]), Turn("tool", result, call_id="1")]


@pytest.mark.parametrize(
    ("turns", "real"),
    [
        ([Turn("system", "Source travel-handbook §2: no taxis.")], True),
        (
            searched(
                "travel-handbook §2: Staff go by train or bus; taxis need a director's leave."
            ),
            True,
        ),
        (searched("No results for travel-handbook §2."), False),
        ([Turn("assistant", CITED)], False),
    ],
)
def test_the_request_is_evidence_but_the_models_own_words_are_not(turns, real):
    assert (tried(CITED, context(*turns), citations={}).text == CITED) == real


@pytest.mark.parametrize(
    "entry",
    ["[doc{}] x", "[S{}] x", "--- Passage #{} ---\nx", '{{"id": {}, "text": "x"}}', "【{}】x"],
)
@pytest.mark.parametrize(
    "marker",
    ["[{}]", "[doc{}]", "(Source {})", "【{}†source】", "[[{}]]", "[^{}]", "[Doc {}, p. 4]"],
)
def test_markers_follow_the_requests_numbering_in_any_spelling(entry, marker):
    sources = context("\n".join(entry.format(number) for number in (1, 2)))
    text = f"It is so {marker.format(2)}. It is not {marker.format(3)}."
    expected = f"It is so {marker.format(2)}. It is not [citation removed]."
    assert tried(text, sources, citations={}).text == expected


RETRIEVED = """Source: https://help.example.test/plans/dental
Two visits a year.

staff_guide.pdf#page=7: Section 12 says that claims go through the portal."""


@pytest.mark.parametrize(
    "case",
    [
        "See [Dental](https://help.example.test/plans/dental/#visits).",
        "See «[Braces](https://help.example.test/plans/dental/braces)→Braces [citation removed]».",
        "Read «https://help.example.test/plans/eyes→[citation removed]», or https://example.org.",
        "Use the portal [staff_guide.pdf#page=7].",
        "Use the portal «[staff_guide.pdf#page=8]→[citation removed]».",
        "Use the portal «[guide.pdf#page=7]→[citation removed]».",
        "The Audit Manual is silent, so use the portal (Section 12).",
        "So.\n\nSources:\n1. staff_guide.pdf\n2. «https://example.org/faq→[citation removed]»",
        'It says "claims go through the portal" [staff_guide.pdf].',
        'It says «"claims go by post or fax"→[citation removed]» [staff_guide.pdf].',
    ],
)
def test_the_sources_that_a_request_gives_are_real_and_others_are_not(case):
    before, after = before_and_after(case)
    assert tried(before, context(RETRIEVED), citations={}).text == after


def library_of(text):
    return Library([Document("terms", "Card Terms", "1", date(2020, 1, 1), text)])


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("# 1 Use\nPay on time. 1.2 Fees are due monthly.", "clause 1.2"),
        ("Boards meet. 16 Members are free. 17 Chairs vote.", "margin no. 17"),
        ("# IV. Risk\nx\n# C. Attacks\ny", "section IV.C"),
        ("# Use\n**Late Fees.** They are due.", '"Late Fees"'),
        ("# Use\nAs Annex 3 shows.", "Annex 3"),
    ],
)
def test_a_label_that_stands_in_the_text_of_a_doubtful_outline_is_unchecked(text, reference):
    answer = f"It is so (Card Terms, {reference})."
    trial = tried(answer, context(library=library_of(text)), citations={})
    assert (trial.text, trial.receipt.to_json()["unchecked"]) == (answer, ["citations"])
    assert tried(answer, context(library=library_of("# 9 End\nx")), citations={}).text != answer


def test_a_heading_that_only_an_old_version_has_goes_though_its_words_remain():
    old = Document("terms", "Card Terms", "0", date(2019, 1, 1), "# Late Fees\nx")
    library = Library([old, *library_of("# Use\nWe charge no Late Fees.").documents])
    trial = tried("It is so (Card Terms, Late Fees).", context(library=library), citations={})
    assert trial.text == "It is so [citation removed]."


def test_a_statutes_section_that_the_only_document_mentions_stays():
    within = context(library=library_of("# 1 Tax\nRelief is under section 9 of the Tax Act."))
    text = "See Section 8. Section 9 gives relief, as does section 9 of the Tax Act."
    assert tried(text, within, citations={}).text == text.replace("Section 8", "[citation removed]")


@pytest.mark.parametrize("size", [1, 7])
def test_the_result_does_not_depend_on_how_the_answer_was_cut(size):
    for case in cases("citations.txt"):
        before, after = before_and_after(case)
        said = [Text(before[at : at + size]) for at in range(0, len(before), size)]
        assert try_answer(Profile(citations={}), context(), said).text == after


def titled(title, text):
    return context(library=Library([Document("d", title, "1", date(2020, 1, 1), text)]))


@pytest.mark.parametrize(
    ("title", "real", "invented"),
    [
        ("npm Removal Policy", "npm Removal Policy, section 1", "npm Renewal Policy"),
        ("eShop Removal Policy", "eShop Removal Policy", "eShop Removal Policy, section 7"),
        ("Acme Travel Expense Policy", "Acme T&E Policy", "Acme HR Policy"),
        ("Operational Risk Guide", "Op Risk Guide", "Market Risk Guide"),
        ("FSA Circular 2017/1", "FSA Circular 17/01", "FSA Circular 17/2, section 1"),
        ("Acme Staff Travel Claims Rules", "Acme Travel Claims Policy", "Acme Staff Leave Policy"),
        ("Acme Cloud SLA", "Hosted Email SLA", "Hosted Video SLA"),
        ("Acme Terms", "ICC Arbitration Rules, p. 2", "LCIA Arbitration Rules, p. 2"),
        ("Acme Terms", "Acme Terms, version 4.1", "Acme Terms, version 4.2"),
        ("Acme Terms", "Dispute Filing, p. 1", "Dispute Fees, p. 1"),
        ("Acme Terms", "Acme Terms, p. 12", "Acme Terms, p. 13"),
        ("Acme Terms", "Acme Terms, footnote 9", "Acme Terms, paragraph 9"),
    ],
)
def test_a_real_reference_in_other_words_stays_and_its_invented_twin_goes(title, real, invented):
    within = titled(
        title,
        "<!-- page 1 -->\n\nVersion no. | 4.1\n\n# 1 Hosted Email\n\nFile disputes under the"
        " Arbitration Rules of the Chamber (ICC).[^9] See page 12 on filing.\n\n[^9]: As amended.",
    )
    answer = f"It is just so ({real}). It is not so ({invented})."
    expected = f"It is just so ({real}). It is not so [citation removed]."
    assert tried(answer, within, citations={}).text == expected


@pytest.mark.parametrize(
    ("reference", "section"),
    [
        ("Standard 3", "Standard 3: Beds"),
        ("section 3", "Standard 3: Beds"),
        ("Standard 3.1", "3.1"),
    ],
)
def test_a_document_may_have_its_own_word_for_a_section(reference, section):
    text = "# Standard 1: Care\nx\n# Standard 2: Food\nx\n# Standard 3: Beds\n3.1 Sheets are white."
    trial = tried(f"It is so (Care Code, {reference}).", titled("Care Code", text), citations={})
    assert [source["section"] for source in trial.receipt.to_json()["sources"]] == [section]


def test_a_bare_reference_is_checked_when_the_question_names_a_document():
    asked = context("What does the Audit Manual say of papers?")
    trial = tried("They are kept (Section 4.9).", asked, citations={})
    assert trial.text == "They are kept [citation removed]."


def test_a_letter_may_be_joined_to_its_sections_number():
    within = titled("Care Code", "# 11. Limits\n## A) Beds\nTwo.")
    trial = tried("It is two (Care Code, para 11A).", within, citations={})
    assert [source["section"] for source in trial.receipt.to_json()["sources"]] == ["11(A)"]


def test_words_are_not_missed_in_a_document_whose_letters_could_not_be_read():
    within = titled("Care Code", "# Op\ufffdons\n" + "No\ufffdce is given on \ufffdme. " * 20)
    answer = 'It says "Notice is given on time" (Care Code, "Options").'
    assert tried(answer, within, citations={}).text == answer


@pytest.mark.parametrize(
    ("reference", "stays"),
    [
        ("section 2 of the council guidance", True),
        ("section 2 of the Northfield County Council guidance", True),
        ("section 9 of the council guidance", False),
        ("section 2 of the ministry guidance", False),
    ],
)
def test_a_document_may_be_called_by_its_publisher(reference, stays):
    text = "Northfield County Council\n\nThis is guidance.\n# 1. Beds\nTwo.\n# 2. Food\nHot."
    answer = f"The details are in {reference}."
    trial = tried(answer, titled("Running a care home", text), citations={})
    assert (trial.text == answer) == stays


@pytest.mark.parametrize("lead", ["It is so", "Papers are kept for as long as the law demands"])
@pytest.mark.parametrize(
    "citation",
    ["(Audit Manual, sections 4.2 and 9.9)", "(Audit Manual, section 9.9; Expense Policy §3.2)"],
)
def test_a_citation_that_recurs_is_mended_where_it_stands(lead, citation):
    first = tried(f"That is so {citation}.", citations={}).text
    assert "9.9" not in first
    assert "Audit Manual, sections 4.2" in first or "Expense Policy §3.2" in first
    assert tried(f"{lead} {citation}.", citations={}).text == first.replace("That is so", lead)


SALES = "month,sales\n1,9\n2,12"
SECTIONS = "Section 1. Taxis are allowed.\nSection 2. So are trains."
GROWTH = "Revenue grew by nine per cent over the year, led by new customers."
TRACEBACK = (
    "Traceback (most recent call last):\n"
    + '  File "readers.py", line 1026, in read_csv\n' * 20
    + "FileNotFoundError: [Errno 2] No such file or directory"
)


@pytest.mark.parametrize(
    ("command", "result", "cited", "is_kept"),
    [
        ("cat out/data.csv", SALES, "data.csv", True),
        ("cd out && cat data.csv", SALES, "out/data.csv", True),
        ("cat README.md", SALES, "readme.md", True),
        ("cat données.csv", SALES, "données.csv", True),
        ("pdftotext Q3\\ Report.pdf -", SALES, "Q3 Report.pdf", True),
        ("cat build.txt", "error: no disk\n" * 50, "build.txt", True),
        ("pdftotext guide.pdf -", SECTIONS, "guide.pdf, Section 2", True),
        ("pdftotext guide.pdf -", SECTIONS, "guide.pdf, Section 9.7", False),
        ("find-in guide.pdf", f"Source: guide.pdf#page=3\n{SECTIONS}", "guide.pdf#page=99", False),
        ("cat other.csv", SALES, "data.csv", False),
        ("cat metadata.csv", SALES, "data.csv", False),
        ("pdftotext annual-report.pdf -", SALES, "report.pdf", False),
        ("pandoc report.docx", SALES, "report.doc", False),
        ("cat audit.pdf", "cat: audit.pdf: No such file or directory", "audit.pdf", False),
        ("echo audit.pdf", "audit.pdf", "audit.pdf", False),
        ("cat data.csv", SALES, "data.csv, lines 10-20", True),
        ("curl acme.org/Q3%20Report.pdf", SALES, "Q3 Report.pdf", True),
        ("cat notes.txt", "error,count\ntimeout,12\nrefused,3", "notes.txt", True),
        ("cat notes.txt", f"The audit found 2 errors in March. {GROWTH}", "notes.txt", True),
        ("cat notes.txt", f"A refund does not exist for gifts. {GROWTH}", "notes.txt", True),
        ("cat release.txt", "1.4.2", "release.txt", True),
        ("cat audit.pdf", "404 Not Found", "audit.pdf", False),
        ("cat audit.pdf", "Unable to open audit.pdf", "audit.pdf", False),
        ("cat audit.pdf", "Permission denied", "audit.pdf", False),
        ("find . -name audit.pdf", "(Bash completed with no output)", "audit.pdf", False),
        ("echo audit.pdf", "Exit code: 0\nOutput:\naudit.pdf", "audit.pdf", False),
        ("python load.py audit.csv", TRACEBACK, "audit.csv", False),
        ("cat audit.pdf", None, "audit.pdf", False),
    ],
)
def test_a_file_that_a_call_has_read_may_be_cited(command, result, cited, is_kept):
    assert_cited("bash", {"command": command}, result, cited, is_kept)


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "is_kept"),
    [
        ("bash", {"command": "make sales", "description": "As in audit.pdf"}, SALES, False),
        ("search", {"query": "audit.pdf revenue"}, f"Source: handbook.pdf\n{GROWTH}", False),
        ("search", {"file": "audit.pdf", "query": "revenue"}, GROWTH, True),
        ("read_file", {"path": "audit.pdf"}, f"Source: the ledger\n{GROWTH}", True),
    ],
)
def test_to_speak_of_a_file_in_a_call_is_not_to_read_it(tool, arguments, result, is_kept):
    assert_cited(tool, arguments, result, "audit.pdf", is_kept)


@pytest.mark.parametrize(("page", "is_kept"), [("rates%202024", True), ("rates%202025", False)])
def test_an_address_with_escapes_is_found_as_a_document_writes_it(page, is_kept):
    text = "Fees are at https://acme.org/rates%202024 today."
    documents = [Document(name, name, "1", date(2020, 1, 1), text) for name in ("fees", "leave")]
    given = context(library=Library(documents))
    answer = f"It is due monthly.\n\nSource: https://acme.org/{page}"
    assert (tried(answer, given, citations={}).text == answer) == is_kept


def assert_cited(tool, arguments, result, cited, is_kept):
    turns = [Turn("assistant", calls=[ToolCall(tool, json.dumps(arguments), "1")])]
    turns += [Turn("tool", result, call_id="1")] if result else []
    answer = f"Sales rose [{cited}]."
    trial = tried(answer, Context(Conversation(turns)), citations={})
    assert (trial.text == answer, "citations" in trial.receipt.unchecked) == (is_kept, is_kept)
