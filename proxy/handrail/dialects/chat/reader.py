"""Chat Completions chunks to events."""

from dataclasses import dataclass, field
from typing import Any

from handrail.codec import Json
from handrail.dialects.chat.calls import CallAssembler, call_of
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
from handrail.dialects.dialect import Reader, Request
from handrail.dialects.error_shapes import provider_error
from handrail.dialects.provider_ids import ids_at
from handrail.dialects.wire import DONE, count, is_blank, mapping, objects
from handrail.errors import cut_short, unreadable
from handrail.gate.events import Break, Call, Event, Passing, Text

_SPELLING = ("logprobs", "token_ids")
_TEXT_FIELDS = ("content", "text", "reasoning", "reasoning_content")
_MOST_CHOICES = 128
_NORMAL_ENDS = ("stop", "tool_calls", "function_call")
_CUT_OFF = ("length", "model_length", "content_filter")


@dataclass(slots=True)
class _Choice:
    index: int
    lane: Lane = CONTENT
    calls: CallAssembler = field(default_factory=CallAssembler)
    legacy_call: CallAssembler = field(default_factory=CallAssembler)
    annotations: list[Json] = field(default_factory=list)
    extras: Json = field(default_factory=dict)
    closing_extras: Json = field(default_factory=dict)
    empty_fields: set[str] = field(default_factory=set)
    heard: bool = False
    reason: str = ""


class ChatReader(Reader):
    def __init__(self, request: Request, seed: str) -> None:
        super().__init__()
        self._expected = count(request.body.get("n")) or 1
        self._seed = seed
        self._envelope: Json = {}
        self._choices: dict[int, _Choice] = {}
        self._usage = Usage({}, apart=False)

    def read(self, frame: Json) -> list[Event]:
        if frame is DONE or self.complete:
            self.complete = True
            return []
        choices = frame.pop("choices", None) or ()
        if usage := mapping(frame.pop("usage", None)):
            self._usage = Usage(usage, apart=not choices)
            self.tokens = count(usage.get("prompt_tokens")), count(usage.get("completion_tokens"))
        if frame.get("error"):
            raise provider_error(frame | {"usage": self._usage.counts})
        frame.pop("obfuscation", None)  # Padding for a chunk's size, which we change anyway.
        events: list[Event] = []
        if frame != self._envelope:
            self._envelope = frame
            events.append(Passing(Envelope(frame), _holding_text(frame)))
        for choice in choices:
            self._read_choice(choice, events)
        return events

    def close(self) -> list[Event]:
        if self.complete and not any(choice.reason for choice in self._choices.values()):
            for choice in self._choices.values():  # Snowflake says only `[DONE]`.
                choice.reason = UNSTATED if choice.heard else ""
        finished = sum(bool(choice.reason) for choice in self._choices.values())
        if finished < max(len(self._choices), 1 if self.complete else self._expected):
            raise cut_short()
        events: list[Event] = []
        for index, choice in sorted(self._choices.items()):
            wires = [
                call | {"id": str(call.get("id") or f"call_{self._seed}_{index}_{number}")}
                for number, call in enumerate(choice.calls.calls())
            ]
            calls = [Call(call_of(w), w, True, index) for w in wires + choice.legacy_call.calls()]
            if calls and choice.reason not in _NORMAL_ENDS:
                last = calls[-1].call
                ended = self.complete and choice.reason == UNSTATED
                closes_itself = bool(last.source) and not last.freeform
                calls[-1].finished = last.arguments is not None and (ended or closes_itself)
            cut = bool(calls) and not calls[-1].finished
            finish = Finish(choice.reason, choice.annotations, cut, choice.closing_extras)
            events += [*calls, Passing(finish, None, index, cut_off=choice.reason in _CUT_OFF)]
        return [*events, Passing(self._usage)]

    def _read_choice(self, wire: Json, events: list[Event]) -> None:
        index = wire.pop("index", None) or 0
        choice = self._choices.get(index)
        if choice is None:
            if type(index) is not int or not 0 <= index < _MOST_CHOICES:
                raise unreadable("a choice has no sensible index")
            choice = self._choices[index] = _Choice(index)
            events.append(Passing(Extras({}, {}), None, index))
        delta, reason = wire.pop("delta", None), wire.pop("finish_reason", None)
        # Some servers repeat the whole answer, unedited, beside the delta or in its place.
        copy, _ = wire.pop("message", None), wire.pop("text", None)
        delta = delta or (None if choice.heard else copy) or {}
        choice.heard |= bool(delta)
        if reason == "error" or wire.get("error"):
            error = wire.get("error") or {"message": "The model failed."}
            raise provider_error({"error": error, "usage": self._usage.counts})
        resumed = choice.reason and delta.get("tool_calls")
        choice.reason = reason or (UNSTATED if resumed else choice.reason)
        spelling = None
        if wire != choice.extras or (choice.reason and wire):
            spelling = {key: wire.pop(key) for key in _SPELLING if wire.get(key)}
            self._read_extras(choice, wire, events)
        delta.pop("role", None)
        content = delta.get("content")
        if content and len(delta) == 1 and choice.lane is CONTENT and type(content) is str:
            events.append(Text(content, index))
        elif delta:
            self._read_delta(choice, delta, events)
        if spelling:
            events.append(Passing(Spelling(spelling), None, index))

    def _read_extras(self, choice: _Choice, fields: Json, events: list[Event]) -> None:
        """Clients look for such as `native_finish_reason` beside the finish reason."""
        if choice.reason:
            kept = choice.closing_extras
            kept |= {key: value for key, value in fields.items() if value or key not in kept}
            events.append(Passing(Extras({}, {}), _holding_text(fields), choice.index))
        elif fields != choice.extras:
            choice.extras = fields
            events.append(Passing(Extras(fields, {}), _holding_text(fields), choice.index))

    def _read_delta(self, choice: _Choice, delta: Json, events: list[Event]) -> None:
        for key in ("function_call", "audio"):
            if key in delta and is_blank(delta[key]):
                delta[key] = None
        if delta.get("audio"):
            self.issued.update(ids_at(delta, "audio.id"))
        own = ("content", "refusal", "tool_calls", "function_call", "annotations")
        taken = {key: delta.pop(key) for key in own if delta.get(key)}
        for key, value in delta.items():
            if value or key not in choice.empty_fields:
                choice.empty_fields.add(key)
                unchecked = None if is_blank(value) else _unchecked(key)
                events.append(Passing(Extras({}, {key: value}), unchecked, choice.index))
        for name in ("content", "refusal"):
            if name in taken:
                self._read_text(choice, name, taken[name], events)
        if "tool_calls" in taken:
            self.held += choice.calls.add(list(taken["tool_calls"]))
        if "function_call" in taken:
            self.held += choice.legacy_call.add([{"function": taken["function_call"]}])
        choice.annotations += objects(taken.get("annotations"))

    def _read_text(self, choice: _Choice, name: str, value: Any, events: list[Event]) -> None:
        """Mistral gives content as a list of parts."""
        if not isinstance(value, str | list):
            raise unreadable(f"`{name}` is not text")
        parts = value if isinstance(value, list) else [None]
        for part in parts:
            if part is not None and part.get("type") != "text":
                extras = Extras({}, {name: [part]})
                events.append(Passing(extras, _unchecked(str(part.get("type"))), choice.index))
                continue
            text = value if part is None else part.pop("text", None) or ""
            if not isinstance(text, str):
                raise unreadable("a text part holds no text")
            if (lane := Lane(name, part)) != choice.lane:
                if name != choice.lane.field:
                    events.append(Break(choice.index))
                choice.lane = CONTENT if lane == CONTENT else lane
                events.append(Passing(lane, None, choice.index, refusal=name == "refusal"))
            events.append(Text(text, choice.index))


def _unchecked(name: str) -> str:
    return "reasoning" if name.startswith(("reasoning", "thinking")) else name[:40]


def _holding_text(fields: Json) -> str | None:
    """The name of a vendor's field that seems to hold model output."""
    for name, value in fields.items():
        if isinstance(value, dict) and any(value.get(key) for key in _TEXT_FIELDS):
            return name[:40]
    return None
