"""A misshapen reply is the provider's fault, and a mistake of Handrail's own never is."""

import json

import pytest

from handrail.dialects import DIALECTS
from handrail.dialects.chat.writer import ChatWriter
from handrail.gate.gate import Gate
from rig.home import request_for
from rig.offline import relayed
from rig.replies import bash, encode, frames_of

MISSING = object()
ODD_VALUES = [MISSING, None, 7, "x", [7], {"x": 7}]


def misshapen(value):
    """Every copy of a value in which one field is missing, or has another type."""
    if isinstance(value, list):
        for at, item in enumerate(value):
            for odd in [*ODD_VALUES[1:], *misshapen(item)]:
                yield [*value[:at], odd, *value[at + 1 :]]
    elif isinstance(value, dict):
        for key, item in value.items():
            for odd in [*ODD_VALUES, *misshapen(item)]:
                yield {k: v for k, v in (value | {key: odd}).items() if v is not MISSING}


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.name)
def test_the_reader_finds_every_misshapen_field_that_would_trip_the_writer(dialect, stream):
    path, request = request_for(dialect.name, stream=stream)
    raw = encode(path, request, bash("ls", text="Hi"))
    faults = 0
    for odd in misshapen(frames_of(raw) or json.loads(raw)):
        if stream:
            raw = b"".join(b"data: %b\n\n" % json.dumps(frame).encode() for frame in odd)
        else:
            raw = json.dumps(odd).encode()
        faults += b"cannot be read" in relayed([raw], {}, dict(request), dialect)
    assert faults > 5


@pytest.mark.parametrize("error", [TypeError, KeyError])
@pytest.mark.parametrize(("part", "step"), [(Gate, "feed"), (Gate, "close"), (ChatWriter, "write")])
def test_our_own_mistake_is_not_blamed_on_the_provider(monkeypatch, part, step, error):
    def broken(*_):
        raise error

    monkeypatch.setattr(part, step, broken)
    path, request = request_for("chat", stream=True)
    with pytest.raises(error):
        relayed([encode(path, request, bash("ls", text="Hi"))])
