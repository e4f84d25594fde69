"""A conversation as the steps that an agent took: each turn's calls, with their results."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from handrail_validators.conversation import ToolCall, Turn

NOT_RUN = "Not run: Handrail refused"
"""How the result of a call begins, if the call was sent back to the model."""
NO_SUCH = r"(?:No such file|(?:does not|doesn't) exist)"
"""How a result says that a path is absent."""

WrittenCallReader = Callable[[str], Sequence[ToolCall]]

_OPENS_IN_FAILURE = re.compile(
    r"""[\s{"'<]*(?:tool_use_)?
        (?:[\w.]*(?:error|exception)\b
            (?!"?:\s*(?:null|false|""|0\b)|\ (?:handling|codes|messages|rates?|logs?|count)\b)
        |failed\b(?!"?:\s*(?:false|0\b))|not\ run:|(?:success|ok)":\s*false
        |status":\s*(?:"(?:error|fail)|[45]\d\d\b))
    |[^\n]{0,40}\btimed\ out\b""",
    re.VERBOSE | re.IGNORECASE,
)
_STOPPED = (
    r"(?:withheld|denied|rejected|refused|declined|blocked|cancell?ed|aborted|interrupted|skipped"
    r"|failed|(?:not|n't) (?:been )?(?:run|executed|approved?|allow(?:ed)?|permitted|want to))\b"
)
# It must be the call that was stopped, or the user who stopped it: "Order cancelled" is a success.
_WAS_STOPPED = re.compile(
    rf"[^\n]{{0,40}}\b(?:(?:call|command|execution|tool(?: use)?|operation|access)"
    rf"(?: was| is| has| been)* ?{_STOPPED}|user(?: has| did| does)? ?{_STOPPED}"
    rf"|{_STOPPED} by (?:the )?(?:user|policy|sandbox))",
    re.IGNORECASE,
)
_ONLY_STOPPED = re.compile(rf"\W*({_STOPPED})\W*", re.IGNORECASE)
_COUNTS_FAILURE = re.compile(
    r"""^(?:\[\w+\]\ |---\ )?(?-i:(?:BUILD\ )?FAIL(?:ED|URE)?)[\s:](?![\s\d|,])|(?-i:BUILD\ FAIL)
    |\b(?:exit(?:ed)?|return)[ _]?(?:with\ )?(?:code|status)\W{0,4}[1-9]|\]\ error\ [1-9]
    |\b[1-9]\d*\ (?:tests?\ )?(?:(?:failed|failing)\b(?!\ (?!tests|checks)[a-z]{3,}s\b)
        |failures?\b|errors?\b)
    |^\W\ fail\ [1-9]|"(?:failed|failures)":\ ?[1-9]|\bno\ tests\ (?:ran|found)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_MENTIONS_FAILURE = re.compile(
    r"""^(?:[\w.]*(?:error|exception)|fatal)(?::|\ \W|\ \w*\d)|^npm\ err|^traceback\b
    |\bcommand\ not\ found|\bpermission\ denied|\bno\ module\ named
    |^[\w-]+:\ cannot\ |\boperation\ not\ permitted""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_PASSED = re.compile(r"\b[1-9]\d* (?:passed|passing)\b|^OK\b", re.MULTILINE)
_COLOUR = re.compile(r"(?:\x1b|\\u001b)\[[\d;]*m")
_ENDS = 600


class Outcome(NamedTuple):
    call: ToolCall
    result: Turn

    @property
    def failed(self) -> bool:
        """Few clients mark a failure, so the usual signs of one at either end count too."""
        text = self.result.text
        first, last = (_COLOUR.sub("", end) for end in (text[:_ENDS], text[-_ENDS:]))
        if self.result.failed or any(map(_COUNTS_FAILURE.search, (first, last))):
            return True
        if passed := _PASSED.search(last):  # Tests that pass often log errors on the way.
            return bool(_MENTIONS_FAILURE.search(last[passed.end() :]))
        if bare := _ONLY_STOPPED.fullmatch(first):  # "Cancelled" is what `cancel_order` should say.
            return bare[1][:4].lower() not in self.call.name.lower()
        opens = _OPENS_IN_FAILURE.match(first) or _WAS_STOPPED.match(first)
        return bool(opens or any(map(_MENTIONS_FAILURE.search, (first, last))))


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
                yield [Outcome(call, turn) for call in in_text] if in_text else turn
                waiting, in_text = {}, ()
    if step:
        yield step


def outcomes_in(turns: Sequence[Turn]) -> Iterator[Outcome]:
    """Each call that has its result, whichever step it is of."""
    for step in steps_in(turns, None):
        if isinstance(step, list):
            yield from step
