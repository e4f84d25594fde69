"""Where a reply was cut on its way in never changes what comes out."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.dialects import MESSAGES, RESPONSES
from rig.home import request_for
from rig.offline import EDITING, relayed, streamed, unstreamed
from rig.replies import Said, chat_body, chat_frames, chunk, encode, frames_of, sse

FRAGMENTS = [
    *["2 + 2 = 5", "12 × 12 = 144", "$4.2M + $1M = $6.2M", " = 7", "3 * 3", "\\", "{", "}", '"'],
    *[
        "It is so [audit-manual §4.2]",
        "So it is [made-up-manual §9]",
        "section 14B of the audit manual",
    ],
    *[
        ". ",
        ".",
        " ",
        "\n",
        "\n\n",
        "```",
        "`",
        "    ",
        "- ",
        "e.g. ",
        "(",
        ")",
        "[",
        "é😀",
        "The end",
    ],
]
prose = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)
texts = prose | st.builds(lambda a, b: json.dumps({"a": [a, 1.5], "b": b}), prose, prose)
calls = st.lists(
    st.sampled_from(["ls", "rm -rf src"]).map(lambda c: ("bash", {"command": c})), max_size=2
)
policies = st.sampled_from(
    [EDITING, EDITING | {"grounding": {}}, EDITING | {"mode": "observe"}, {}]
)


def cut(data, whole):
    places = data.draw(st.lists(st.integers(0, len(whole)), max_size=30))
    return [whole[start:end] for start, end in pairwise([0, *sorted(places), len(whole)])]


@given(texts, calls, policies, st.sampled_from([b"\n", b"\r\n", b"\r"]), st.data())
def test_any_cutting_of_the_bytes_gives_the_same_bytes(text, calls, policy, newline, data):
    raw = sse(chat_frames(Said(text, calls)))
    respelt = raw.replace(b"data: ", b"data:").replace(b', "choices"', b',\ndata: "choices"')
    assert relayed(cut(data, respelt.replace(b"\n", newline)), policy) == relayed([raw], policy)


@pytest.mark.parametrize("dialect", [RESPONSES, MESSAGES], ids=lambda dialect: dialect.name)
@given(texts, calls, policies, st.data())
def test_the_other_dialects_cut_anywhere_agree_with_chat(dialect, text, calls, policy, data):
    path, request = request_for(dialect.name, stream=True, store=False)
    raw = encode(path, request, Said(text, calls))
    received = relayed(cut(data, raw), policy, dict(request), dialect)
    assert received == relayed([raw], policy, request, dialect)
    whole, chat = (
        dialect.assemble(frames_of(received)),
        unstreamed(chat_body(Said(text, calls)), policy),
    )
    parts = whole.get("content") or [
        p for i in whole.get("output", ()) for p in i.get("content", ())
    ]
    assert "".join(p.get("text", "") for p in parts) == (
        chat["choices"][0]["message"]["content"] or ""
    )
    assert whole["handrail"] == chat["handrail"]


@given(texts, policies, st.data())
def test_any_cutting_of_the_text_gives_the_unstreamed_answer(text, policy, data):
    whole = unstreamed(chat_body(Said(text)), policy)
    deltas = [chunk({"content": piece}) for piece in cut(data, text)]
    frames = streamed(sse([*deltas, chunk({}, "stop")]), policy)
    received = "".join(frame["choices"][0]["delta"].get("content") or "" for frame in frames)
    assert received == (whole["choices"][0]["message"]["content"] or "")
    assert frames[-1]["handrail"] == whole["handrail"]
    if whole["handrail"]["verdict"] in ("pass", "flagged"):
        assert received == text


@given(prose, prose, st.booleans())
def test_an_edited_json_answer_keeps_its_shape(key, value, ascii_only):
    text = json.dumps({key: [value, 5, None]}, ensure_ascii=ascii_only)
    edited = unstreamed(chat_body(Said(text)))["choices"][0]["message"]["content"]
    plain = unstreamed(chat_body(Said(f"{value}")))["choices"][0]["message"]["content"] or ""
    assert json.loads(edited)[key][1:] == [5, None]
    if "{" not in value and '"' not in value:
        assert json.loads(edited)[key][0] == plain
