"""Tells the model its state, and reports a call or an answer that the state does not allow."""

from collections.abc import Iterator, Sequence

from pydantic import Field, field_validator

from handrail.errors import suggestion
from handrail.guards.checks import OnRequest, OnTurn
from handrail.guards.guard import Guard, Lint, Part
from handrail.settings import Names, Pattern, Settings
from handrail_validators.agents import machine


class Move(Settings):
    """Is taken after a call for which all its conditions hold."""

    to: str
    tool: Names = ("*",)
    arguments: Pattern | None = None
    """A pattern that one of the arguments contains."""
    result: Pattern | None = None
    """A pattern that the result contains."""
    failed: bool | None = None
    """Whether the result is marked as a failure, or reads like one."""


class Hazard(Settings):
    requires: str
    """The state that every way here has to pass."""


class State(Settings):
    instruction: str = ""
    tools: Names = ()
    next: tuple[Move, ...] = ()
    """The first that fits is taken."""
    end: bool = False
    """Whether a final answer may be given here."""
    hazardous: Hazard | None = None


class Workflow(Guard):
    """A state machine that an agent has to follow."""

    goal: str | None = None
    """By default, the user's last message."""
    states: dict[str, State] = Field(min_length=1)
    """The first is the start."""

    @field_validator("states")
    @classmethod
    def _names_exist(cls, states: dict[str, State]) -> dict[str, State]:
        for name, state in states.items():
            required = [state.hazardous.requires] if state.hazardous else []
            for other in (*(move.to for move in state.next), *required):
                if other not in states:
                    hint = suggestion(other, states)
                    raise ValueError(f"`{name}` names `{other}`, which is no state. {hint}")
        return states

    def set_up(self, others: Sequence[Guard]) -> Iterator[Part]:
        from handrail_validators.agents import workflow

        check = workflow.Workflow(self.as_machine(), self.goal)
        yield OnRequest(check.brief)
        yield OnTurn(check, "redirect", tries=2, holds=check.is_unfinished)

    def lint(self) -> Iterator[Lint]:
        from handrail_validators.agents.lint import faults, mermaid

        yield Lint("diagram", mermaid(self.as_machine()))
        for state, fault in faults(self.as_machine()):
            yield Lint("fault", fault, ["states", state])

    def as_machine(self) -> machine.Machine:
        states = {}
        for name, state in self.states.items():
            moves = [
                machine.Move(m.to, m.tool, m.arguments, m.result, m.failed) for m in state.next
            ]
            requires = state.hazardous.requires if state.hazardous else None
            states[name] = machine.State(state.instruction, state.tools, moves, state.end, requires)
        return machine.Machine(states)
