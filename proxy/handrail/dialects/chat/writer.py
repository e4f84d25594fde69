"""Events to Chat Completions chunks."""

from dataclasses import dataclass, field

from handrail.codec import Json
from handrail.dialects.chat.body import merged
from handrail.dialects.chat.calls import with_source
from handrail.dialects.chat.marks import (
    CONTENT,
    UNSTATED,
    Envelope,
    Extras,
    Finish,
    Lane,
    Spelling,
    Usage,
)
from handrail.dialects.dialect import Request, Writer
from handrail.dialects.offsets import Offsets
from handrail.dialects.wire import add_usage, mapping
from handrail.gate.events import Call, Event, Notice, Passing, Replacement, Text

_IDENTITY = ("id", "created", "model")


@dataclass(slots=True)
class _Choice:
    index: int
    lane: Lane = CONTENT
    offsets: Offsets = field(default_factory=Offsets)
    extras: Json = field(default_factory=dict)
    spelling: list[Json] = field(default_factory=list)
    opened: bool = False
    changed: bool = False
    separator: str = ""
    calls: int = 0
    legacy_call: bool = False
    notice: Notice | None = None
    finish: Finish | None = None


class ChatWriter(Writer):
    def __init__(self, request: Request, receipt_id: str, editable: bool) -> None:
        self._streamed = request.streamed
        self._structured = request.structured
        self._usage_chunk = bool(mapping(request.body.get("stream_options")).get("include_usage"))
        self._editable = editable
        self._head: Json = {}
        # Python's accumulator keeps unknown fields from the first chunk only.
        self._unsent: Json = {"handrail": {"id": receipt_id}}
        self._choices: list[_Choice] = []
        self._usage: Json = {}
        self._frames = []

    def finish(self, receipt: Json) -> list[Json]:
        for choice in self._choices:
            if not choice.opened:
                self._chunk(choice, {})
            if choice.finish:
                choice.extras |= choice.finish.extras
            if choice.spelling and not choice.changed:
                choice.extras |= merged(choice.spelling)
            self._chunk(choice, {}, _finish_reason(choice))["handrail"] = receipt
        if self._usage and self._usage_chunk:
            self._frames.append(self._head | {"choices": [], "usage": self._usage})
        elif self._usage:  # An empty `choices` crashes clients that did not ask for it.
            self._frames[-1]["usage"] = self._usage
        return self._frames

    def _write(self, event: Event) -> None:
        while len(self._choices) <= event.choice:
            self._choices.append(_Choice(len(self._choices)))
        choice = self._choices[event.choice]
        match event:
            case Text():
                self._text(choice, event.text, None)
            case Passing():
                self._mark(choice, event.wire)
            case Replacement():
                choice.changed = True
                self._text(choice, event.text, event.length)
            case Call():
                self._call(choice, event)
            case Notice():
                self._notice(choice, event)

    def _mark(self, choice: _Choice, mark: object) -> None:
        match mark:
            case Extras():
                choice.extras |= mark.choice
                if mark.delta:
                    self._chunk(choice, mark.delta)
            case Envelope():
                # Azure's filter chunks have an empty id, and later rounds have another.
                identity = {key: self._head[key] for key in _IDENTITY if self._head.get(key)}
                self._unsent = self._head | self._unsent
                self._head = mark.fields | identity | {"object": "chat.completion.chunk"}
                self._head.pop("handrail", None)
            case Finish():
                self._end_round(choice, mark)
            case Usage() if self._usage_chunk or not (mark.apart and self._streamed):
                self._usage = add_usage(self._usage, mark.counts)
            case Spelling() if self._editable:
                choice.spelling.append(mark.fields)
            case Spelling():
                choice.extras |= mark.fields
                self._chunk(choice, {})
            case Lane():
                choice.lane = mark

    def _end_round(self, choice: _Choice, finish: Finish) -> None:
        annotations = []
        for annotation in finish.annotations:
            if "url_citation" not in annotation:
                if not choice.changed:
                    annotations.append(annotation)
            elif citation := choice.offsets.remap(mapping(annotation["url_citation"])):
                annotations.append(annotation | {"url_citation": citation})
        if annotations:
            self._chunk(choice, {"annotations": annotations})
        choice.changed |= choice.finish is not None
        choice.finish, choice.lane = finish, CONTENT
        if written := choice.offsets.written - len(choice.separator):
            choice.separator, choice.offsets = "\n\n", Offsets(written + 2)

    def _text(self, choice: _Choice, text: str, replaces: int | None) -> None:
        lane = choice.lane
        if lane.field == "content":
            choice.offsets.add(text, replaces)
            if text:
                text, choice.separator = choice.separator + text, ""
        if text:
            value = [lane.part | {"text": text}] if lane.part else text
            self._chunk(choice, {lane.field: value})

    def _call(self, choice: _Choice, event: Call) -> None:
        call = with_source(event.wire, event.call.source)
        choice.changed |= call != event.wire
        if "id" not in call:
            choice.legacy_call = True
            self._chunk(choice, {"function_call": call["function"]})
            return
        numbered = self._streamed or "index" in call
        self._chunk(choice, {"tool_calls": [call | {"index": choice.calls} if numbered else call]})
        choice.calls += 1

    def _notice(self, choice: _Choice, notice: Notice) -> None:
        """Under a JSON format, prose in `content` would make the SDK's `parse` raise."""
        choice.changed, choice.notice = True, notice
        choice.lane = Lane("refusal" if self._structured else "content")
        self._text(choice, notice.text, 0)

    def _chunk(self, choice: _Choice, delta: Json, finish_reason: str | None = None) -> Json:
        if not choice.opened:
            choice.opened = True
            if choice.index and not self._choices[choice.index - 1].opened:
                self._chunk(self._choices[choice.index - 1], {})  # Python needs them in order.
            delta = {"role": "assistant", **delta}
        wire = {"index": choice.index, "delta": delta, "finish_reason": finish_reason}
        if choice.extras:
            wire, choice.extras = choice.extras | wire, {}
        frame = {**self._unsent, **self._head, "choices": [wire]}
        self._unsent = {}
        self._frames.append(frame)
        return frame


def _finish_reason(choice: _Choice) -> str:
    """Calls are told by their presence: Gemini and vLLM say `stop` with calls."""
    reason = choice.finish.reason if choice.finish else "stop"
    if reason not in ("stop", "tool_calls", "function_call", UNSTATED):
        cut_a_call = choice.finish and choice.finish.cut_a_call
        if not choice.notice or choice.notice.cut_off or cut_a_call:
            return reason
    if choice.calls:
        return "tool_calls"
    return "function_call" if choice.legacy_call else "stop"
