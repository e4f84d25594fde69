"""What an agent has done since the user last spoke. A new message starts a new task."""

from dataclasses import dataclass

from handrail_validators.conversation import Conversation, Turn
from handrail_validators.steps import NOT_RUN, Outcome, Step, WrittenCallReader, steps_in


@dataclass(frozen=True, slots=True)
class Task:
    goal: str
    steps: list[Step]
    """Those that ran, without the calls that Handrail answered itself."""
    just_failed: bool
    """Whether every call of the latest step failed or was refused."""

    @classmethod
    def of(cls, conversation: Conversation, written: WrittenCallReader | None = None) -> "Task":
        goal = ""
        steps: list[Step] = []
        for step in steps_in(conversation.turns, written):
            if isinstance(step, Turn):
                goal, steps = step.text, []
            elif agents := [o for o in step if not conversation.is_handrails(o.call)]:
                steps.append(agents)
        ran = [step for step in steps if not _refused(step[0])]
        return cls(goal, ran, bool(steps) and all(outcome.failed for outcome in steps[-1]))

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for step in self.steps for outcome in step]


def _refused(outcome: Outcome) -> bool:
    return outcome.result.failed and outcome.result.text == NOT_RUN
