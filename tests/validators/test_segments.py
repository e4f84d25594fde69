import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_validators.text.segmenter import Segmenter, segments_of


@pytest.mark.parametrize(
    "sentences",
    [
        ["One. ", "Two! ", "Three?\n", "Four"],
        ["See p. 12 of the U.S. Code, e.g. Title 5. ", "Next."],
        ["1. An item. ", "More.\n"],
        ["## 2.1. Fees of Acme Inc. Europe, in Appendix B. Rates. ", "More."],
        ['It says "Stop. Now." [manual §2] and (so. It goes). ', "End."],
        ['Use a 5" pipe. ', "End."],
        ["Run `a. B` now. ", "End."],
    ],
)
def test_sentences_end_only_where_they_surely_do(sentences):
    assert [segment.text for segment in segments_of("".join(sentences))] == sentences


@pytest.mark.parametrize(
    ("text", "prose"),
    [
        ("a\n````py\n```\nb\n````\nc", ["a\n", "c"]),
        ("- a\n\n    b\n", ["- a\n", "\n", "    b\n"]),
        ("a\n\n    b\nc", ["a\n", "\n", "c"]),
        ('{"key": ["a\\u00e9", 1e3, true]} b', ["aé", " b"]),
        ("[1] a", ["[1] a"]),
        ('[[1, 2], null, "    a"]', ["    a"]),
        ("1. a\n\n       b\n", ["1. a\n", "\n"]),
        ("# a\n    b\n>     c\n<pre>\nd\n</pre>\ne", ["# a\n", "e"]),
        ("```\n    ```\n- ```\nb\n```\nc", ["c"]),
        ("> ```\n> a\nb", ["b"]),
        ("- ```\n  a\nb\n\nc", ["c"]),
    ],
)
def test_code_and_json_structure_are_not_prose(text, prose):
    assert [segment.text for segment in segments_of(text) if not segment.code] == prose


@given(st.lists(st.sampled_from([*'aB1. \n`"{}[]:,\\', "\\ud83d", "\\ude00", '{"', "word " * 300])))
def test_segments_do_not_depend_on_the_chunks(chunks):
    segmenter = Segmenter()
    segments = [segment for chunk in chunks for segment in segmenter.feed(chunk)]
    assert segments + segmenter.flush() == segments_of("".join(chunks))
    assert segmenter.settled == len("".join(chunks))
