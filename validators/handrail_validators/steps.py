"""A conversation as the steps that an agent took: each turn's calls, with their results."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from handrail_validators.conversation import ToolCall, Turn

NOT_RUN = "Not run: Handrail refused"
"""How the result of a call begins, if the call was sent back to the model."""

WrittenCallReader = Callable[[str], Sequence[ToolCall]]

_OPENS_IN_FAILURE = re.compile(
    r"""[\s{"'<]*(?:tool_use_)?(?:[\w.]*(?:error|exception)\b(?!"?:\s*(?:null|false|""|0\b))
        |failed\b|not\ run:|(?:success|ok)":\s*false|status":\s*(?:"(?:error|fail)|[45]\d\d\b))
    |[^\n]{0,40}\bcall\ was\ (?:withheld|denied|rejected|blocked|not\ run)""",
    re.VERBOSE | re.IGNORECASE,
)
_REPORTS_FAILURE = re.compile(
    r"""^(?:[\w.]*(?:error|exception)|fatal|npm\ err(?:or|!))[:\ ]|^traceback\b
    |^(?:\[\w+\]\ |---\ )?(?-i:(?:BUILD\ )?FAIL(?:ED|URE)?)[\s:](?![\s\d|,])|(?-i:BUILD\ FAIL)
    |\b(?:exit(?:ed)?|return)[ _]?(?:with\ )?(?:code|status)\W{0,4}[1-9]|\]\ error\ [1-9]
    |\b[1-9]\d*\ (?:tests?\ )?(?:failed|failing|failures?|errors?)\b|^\W\ fail\ [1-9]
    |\bcommand\ not\ found|\bpermission\ denied|\bno\ tests\ (?:ran|found)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_ENDS = 600


class Outcome(NamedTuple):
    call: ToolCall
    result: Turn

    @property
    def failed(self) -> bool:
        """Few clients mark a failure, so the usual signs of one at either end count too."""
        first, last = self.result.text[:_ENDS], self.result.text[-_ENDS:]
        signs = _OPENS_IN_FAILURE.match(first) or any(map(_REPORTS_FAILURE.search, (first, last)))
        return self.result.failed or bool(signs)


Step = list[Outcome]


def steps_in(turns: Sequence[Turn], written: WrittenCallReader | None) -> Iterator[Step | Turn]:
    """Each step, and between them each message of the user's own.

    An agent that parses its calls from text, which `written` finds, gives results as the user.
    Some providers number calls from zero in every reply, so ids are matched within a step.
    """
    waiting: dict[str, list[ToolCall]] = {}
    in_text: Sequence[ToolCall] = ()
    step: Step = []
    for turn in turns:
        if turn.role == "tool":
            if calls := waiting.get(turn.call_id):
                step.append(Outcome(calls.pop(0), turn))
        elif turn.role != "system":
            if step:
                yield step
                step = []
            if turn.role == "assistant":
                in_text = written(turn.text) if written and not turn.calls else ()
                for call in turn.calls:
                    waiting.setdefault(call.id, []).append(call)
            else:
                yield [Outcome(call, turn) for call in in_text] or turn
                waiting, in_text = {}, ()
    if step:
        yield step
