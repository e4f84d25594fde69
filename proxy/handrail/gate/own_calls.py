"""Calls to the calculator, which Handrail runs itself and the client never sees."""

from collections.abc import Sequence
from dataclasses import replace

from handrail.gate.guards import Guard
from handrail.gate.judge import Judge, Pausing
from handrail_validators.conversation import ToolCall, Turn
from handrail_validators.findings import Job
from handrail_validators.guards import Context, OwnTool

Results = dict[ToolCall, str]


def run_calls(calls: Sequence[ToolCall], tool: Guard[OwnTool], judge: Judge) -> Pausing[Results]:
    results = dict.fromkeys(calls, "Error: the calculator failed.")

    def work() -> tuple[()]:
        results.update((call, tool.check(call.arguments or {})) for call in calls)
        return ()

    judge.defer(tool, Job(work))
    yield from judge.finish_jobs()
    return dict(results)  # A job that ran out of time may still be writing.


def with_results(context: Context, results: Results) -> Context:
    """The guards of later rounds count results as evidence."""
    answers = [Turn("tool", result, call_id=call.id) for call, result in results.items()]
    turns = [*context.conversation.turns, Turn("assistant", calls=list(results)), *answers]
    return replace(context, conversation=replace(context.conversation, turns=turns))
