"""What the conversation shows that the agent has made, changed, moved and deleted."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from handrail_validators.actions.effects import TEMPORARY, Effect, Loss
from handrail_validators.actions.paths import deleting, resolve, same_file, within
from handrail_validators.actions.reader import TooComplex, effects_of
from handrail_validators.actions.rules import ActionPolicy
from handrail_validators.actions.steps import Place
from handrail_validators.actions.tools.shapes import read_tool
from handrail_validators.actions.written import calls_written_in
from handrail_validators.conversation import Conversation, ToolCall, Turn

_FAILURE = re.compile(
    r"(?i)\bexists\b|cannot |denied|\berror|failed|not run|rejected|not permitted|fatal:"
    r"|(?:exit|return)\w*[ _]?(?:with )?(?:code|status)?\W{0,4}[1-9]"
)
_HIDES_FAILURE = re.compile(r"\|\||2>|&>")
_SAYS_CREATED = re.compile(r"(?i)\bfile created\b|\bcreated (?:a )?new file\b")


@dataclass
class History:
    conversation: Conversation
    policy: ActionPolicy
    place: Place = field(default_factory=Place)
    deleted: set[str] = field(default_factory=set)
    """Named files, since the user last spoke."""
    _created: set[tuple[str, str]] = field(default_factory=set)
    _edited: set[str] = field(default_factory=set)
    _moved: dict[str, str] = field(default_factory=dict)

    def read(self, call: ToolCall) -> list[Effect]:
        if call.arguments is None:
            raise TooComplex("it is of an unknown kind, or its arguments are not plain JSON")
        tool = self.conversation.tools.get(call.name)
        declared = self.policy.kind_of(call.name)
        effects = effects_of(
            read_tool(call, self.place, tool.description if tool else "", declared)
        )
        return effects or [Effect("read", "the tool", call.name)]

    def replay(self, mentioning: set[str] | None) -> None:
        """Go through the earlier calls: all, or only those that mention one of these names."""
        for step in self._earlier() if mentioning != set() else ():
            if step is None:
                self.deleted.clear()
                continue
            call, result = step
            if result and result.failed:
                continue
            if mentioning is None or any(name in call.source for name in mentioning):
                with suppress(TooComplex):
                    for effect in self.read(call):
                        for seen in self.in_context(effect):
                            self.note(seen, call, result)

    def in_context(self, effect: Effect) -> Iterator[Effect]:
        """The effect as it stands after all that went before."""
        target = effect.target
        if effect.verb in ("delete", "empty") and effect.kind == "path":
            for moved, origin in self._moved.items():
                if within(moved, target.removesuffix("/*")) and not self.made("path", origin):
                    yield deleting(origin, recursive=True)
        if effect.verb in ("delete", "empty", "overwrite") and self.made(effect.kind, target):
            yield replace(effect, loss=Loss.NONE)
        elif effect.verb == "discard" and any(same_file(target, path) for path in self._edited):
            yield replace(effect, loss=min(effect.loss, Loss.DOUBTFUL))
        else:
            yield effect

    def made(self, kind: str, target: str) -> bool:
        parts = target.split("/")
        return any((kind, "/".join(parts[:n])) in self._created for n in range(1, len(parts) + 1))

    def note(self, effect: Effect, call: ToolCall, result: Turn | None) -> None:
        """`result` is None for a call that has not run yet."""
        if effect.verb == "move":
            self._moved[effect.target] = self._moved.pop(effect.origin, effect.origin)
        elif effect.verb == "delete" and effect.loss is Loss.SLIGHT and effect.kind == "path":
            self.deleted.add(effect.target)
        elif effect.verb in ("write", "empty") and effect.kind == "path":
            self._edited.add(effect.target)
        if not _shows_new(effect, call, result):
            return
        if effect.thing != TEMPORARY:
            self._created.add((effect.kind, effect.target))
        elif result and "XXX" in call.source:
            stem = re.search(r"[\w.-]{2,}(?=XXX)", call.source)
            names = re.findall(rf"[\w./-]*{re.escape(stem[0])}\w+", result.text) if stem else ()
            self._created |= {("path", resolve(name, ".")) for name in names}
        elif result:
            self._created |= {
                ("path", resolve(n, ".")) for n in re.findall(r"\S*/tmp\.\w+", result.text)
            }

    def _earlier(self) -> Iterator[tuple[ToolCall, Turn | None] | None]:
        """Each call with its result, and None wherever the user spoke."""
        turns, mode = self.conversation.turns, self.policy.text_calls
        results = {turn.call_id: turn for turn in turns if turn.role == "tool"}
        written: list[ToolCall] = []
        for turn in turns:
            if turn.role == "user" and not written:
                yield None
            elif (
                turn.role == "user"
            ):  # An agent that parses its calls from text answers as the user.
                yield from ((call, turn) for call in written)
            yield from ((call, results[call.id]) for call in turn.calls if call.id in results)
            speaks = turn.role == "assistant" and mode != "none"
            written = calls_written_in(turn.text, fenced=mode == "fenced") if speaks else []


def _shows_new(effect: Effect, call: ToolCall, result: Turn | None) -> bool:
    if result and effect.verb in ("write", "empty") and effect.thing == "the file":
        return bool(_SAYS_CREATED.search(result.text)) and effect.target in result.text
    if effect.verb != "create" or _HIDES_FAILURE.search(call.source):
        return False
    if result is None:  # Joined by && alone, what follows runs only if this succeeded.
        return "&&" in call.source and not re.search(r";|\\n|\n", call.source)
    return not _FAILURE.search(result.text)
