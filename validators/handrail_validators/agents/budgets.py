"""Limits the steps and calls of one task, and warns the model as they run low."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from handrail_validators.agents.task import Task
from handrail_validators.conversation import ToolCall, Turn
from handrail_validators.findings import Finding, Reminder
from handrail_validators.guards import Context
from handrail_validators.steps import WrittenCallReader

_MOST_WARNINGS = 5

_Account = tuple[str, int, int, int]
"""What is counted, its limit, how much is spent, and how much more is wanted."""


@dataclass(frozen=True, slots=True)
class Budgets:
    steps: int
    calls: int
    tools: Mapping[str, int] = field(default_factory=dict)
    written: WrittenCallReader | None = None

    def warn(self, context: Context) -> Iterator[Reminder]:
        """In the last fifth of a budget, and at the latest before its last use."""
        if not context.derived(Task.of, self.written).steps:
            return
        low = [
            f"{max(0, limit - spent)} of {limit} {what}"
            for what, limit, spent, _ in self._accounts(context, ())
            if spent and limit - spent <= min(max(1, limit // 5), _MOST_WARNINGS)
        ]
        if low:
            yield Reminder(
                f"Left for this task: {'; '.join(low)}. A call beyond that ends the turn. "
                "Finish within it, or say what is done and what is not."
            )

    def __call__(self, said: Turn, context: Context) -> Iterator[Finding]:
        if not said.calls:
            return
        for what, limit, spent, wanted in self._accounts(context, said.calls):
            if wanted and spent + wanted > limit:
                message = f"A task may take {limit} {what}. A new message starts a new budget."
                yield Finding("out_of_steps" if what == "steps" else "out_of_calls", message)

    def _accounts(self, context: Context, calls: Sequence[ToolCall]) -> Iterator[_Account]:
        task = context.derived(Task.of, self.written)
        made = Counter(call.name for call, _ in task.outcomes)
        yield "steps", self.steps, len(task.steps), bool(calls)
        yield "calls", self.calls, made.total(), len(calls)
        for tool, limit in self.tools.items():
            spent = sum(count for name, count in made.items() if fnmatchcase(name, tool))
            wanted = sum(fnmatchcase(call.name, tool) for call in calls)
            yield f"calls to `{tool}`", limit, spent, wanted
