"""A workflow's state machine, and where a task's calls have brought it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from handrail_validators.agents.task import Task
from handrail_validators.conversation import ToolCall, strings_in
from handrail_validators.steps import Outcome
from handrail_validators.text.patterns import contains


@dataclass(frozen=True, slots=True)
class Move:
    to: str
    tool: Sequence[str]
    arguments: str | None = None
    result: str | None = None
    failed: bool | None = None

    @property
    def is_certain(self) -> bool:
        """Whether the call alone decides it."""
        return self.result is None and self.failed is None

    def fits(self, call: ToolCall) -> bool:
        if not any(fnmatchcase(call.name, name) for name in self.tool):
            return False
        return self.arguments is None or any(
            contains(self.arguments, text) for text in strings_in(call.essence)
        )

    def follows(self, outcome: Outcome) -> bool:
        return (
            self.fits(outcome.call)
            and (self.failed is None or self.failed == outcome.failed)
            and (self.result is None or contains(self.result, outcome.result.text))
        )


@dataclass(frozen=True, slots=True)
class State:
    instruction: str = ""
    tools: Sequence[str] = ()
    moves: Sequence[Move] = ()
    end: bool = False
    requires: str | None = None
    """For a hazardous state: the state that must be passed on every way to it."""

    def allows(self, tool: str) -> bool:
        return any(fnmatchcase(tool, name) for name in self.tools)


@dataclass(frozen=True, slots=True)
class Machine:
    states: Mapping[str, State]
    """The first is the start."""

    @property
    def start(self) -> str:
        return next(iter(self.states))

    def state_after(self, task: Task) -> str:
        name = self.start
        for outcome in task.outcomes:
            name = next((m.to for m in self.states[name].moves if m.follows(outcome)), name)
        return name

    def may_follow(self, name: str, call: ToolCall) -> list[str]:
        """Where a call that has not run yet could lead."""
        reached = []
        for move in self.states[name].moves:
            if move.fits(call):
                reached.append(move.to)
                if move.is_certain:
                    return reached
        return [*reached, name]
