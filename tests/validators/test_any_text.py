"""The parsers take any text without failing, and lose none of it."""

from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from handrail.dialects.sse import SseDecoder
from handrail.gate.events import Call
from handrail.offline.run import try_answer
from handrail.policy.model import Profile
from handrail_validators import Document, Library, ToolCall
from handrail_validators.arithmetic.calculator import Calculator
from handrail_validators.documents.changes import changes_between
from handrail_validators.text.numerals import read_numeral
from rig.offline import context, tried

PIECES = r"""0 1 12 1,000 2.5 .5 1e9 ٣ ² ½ + - − × / ^ ** = ≈ % $ € ( ) [ ] { } " “ ” ' ` ```
    | : ; , . ! ? # > *
    \ \frac \sqrt \times \( \) million M bps of is from to total Total sum and § @ section Section
    Appendix A IV p. v1 audit-manual Manual Audit The According Sources: <tool_call> </tool_call>
    password sk- -----BEGIN PRIVATE KEY----- 4539 DE44 <!-- page --> é İ ß 😀 。""".split()
PIECES += [" "] * 25 + ["\n"] * 6 + ["\t", "\r", "\0", "\ud83d", "\u00a0", "\u2028", "    "]
SHELL = (
    """rm -rf src cd git psql -c DROP TABLE python node -e sudo xargs
    find -exec eval for in do done if fi
    $X $( ) ` " ' | && ; > < <<E E { } * ~ .. = \\ # import os .remove( [ ] , 1""".split()
    + [" "] * 30
    + ["\n"]
)
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
GUARDS = {"citations": {}, "arithmetic": {"figures": "sourced"}, "secrets": {}, "loops": {}}
GUARDS |= {"grounding": {"on_ungrounded": "flag"}, "actions": {"text_calls": "fenced"}}
many = settings(max_examples=300)


@many
@given(texts, texts)
def test_no_answer_breaks_a_guard_and_one_without_findings_is_untouched(text, question):
    trial = tried(text, context(question), **GUARDS)
    assert "guard_error" not in [ruling.code for ruling in trial.receipt.rulings]
    assert trial.receipt.rulings or trial.text == text


@many
@given(
    st.lists(st.sampled_from(SHELL), max_size=30).map("".join),
    st.sampled_from(["bash", "sql", "python", "powershell"]),
)
def test_no_call_breaks_a_guard(source, tool):
    said = [Call(ToolCall(tool, source, freeform=True), None)]
    receipt = try_answer(Profile(actions={}, secrets={}), context(), said).receipt
    assert "guard_error" not in [ruling.code for ruling in receipt.rulings]


@many
@given(texts)
def test_the_calculator_answers_anything(text):
    assert Calculator()({"expression": text})


@many
@given(texts, texts)
def test_any_text_is_a_document(old, new):
    versions = [
        Document("d", "D", str(n), date(2020 + n, 1, 1), text) for n, text in enumerate([old, new])
    ]
    assert all(passage.markup.strip() for passage in Library().updated(versions).passages)
    assert all(change.before or change.after for change in changes_between(*versions))


@many
@given(st.text("0123456789.,' ", min_size=1, max_size=14), st.sampled_from(".,"))
def test_a_numeral_is_written_back_with_the_same_value(text, point):
    if numeral := read_numeral(text, point):
        assert (
            read_numeral(numeral.write(numeral.digits, numeral.decimals), point).value
            == numeral.value
        )


@many
@given(
    st.lists(
        st.sampled_from(
            [b"data:", b" ", b"x", b"\n", b"\r", b":", b"\xef\xbb\xbf", b"\xff", b"event: e"]
        )
    )
)
def test_events_do_not_depend_on_how_the_bytes_were_cut(pieces):
    def events(chunks):
        decoder = SseDecoder()
        return [event for chunk in chunks for event in decoder.feed(chunk)] + decoder.flush()

    whole = b"".join(pieces)
    assert events([whole]) == events(whole[at : at + 1] for at in range(len(whole)))
