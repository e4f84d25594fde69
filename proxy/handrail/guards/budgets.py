"""Warns the model as a budget runs low, and reports the calls that would exceed it."""

from collections.abc import Iterator, Sequence

from pydantic import Field, NonNegativeInt, PositiveInt

from handrail.guards.actions import written_calls
from handrail.guards.checks import OnRequest, OnTurn
from handrail.guards.guard import Guard, Part


class Budgets(Guard):
    """Limits what an agent may do between two messages from the user."""

    steps: PositiveInt = 250
    """Turns with calls."""
    calls: PositiveInt = 1000
    tools: dict[str, NonNegativeInt] = Field(default_factory=dict)
    """Calls, by tool. `*` matches anything."""

    def set_up(self, others: Sequence[Guard]) -> Iterator[Part]:
        from handrail_validators.agents import budgets

        check = budgets.Budgets(self.steps, self.calls, self.tools, written_calls(others))
        yield OnRequest(check.warn, quick=True)
        yield OnTurn(check, "block")
