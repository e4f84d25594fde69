"""All that a figure of one answer may rest on: its sources, and the sums made from them."""

import re
from collections.abc import Iterable
from dataclasses import replace

from handrail_validators.arithmetic.exact import HALF, Exact
from handrail_validators.arithmetic.known import Known, figures_in_force, figures_in_messages
from handrail_validators.arithmetic.token import Token
from handrail_validators.arithmetic.values import step_of, value_of, values_in
from handrail_validators.conversation import Conversation, only_computes
from handrail_validators.guards import Context
from handrail_validators.lazy import cached_property
from handrail_validators.steps import outcomes_in
from handrail_validators.text.numerals import likeliest_numeral

_CONSTANTS = frozenset(
    [HALF, *map(Exact, [*range(13), 24, 30, 52, 60, 100, 360, 365, 730, 1000, 10**6])]
)
_EXACTLY = Exact(0)
_YEAR = re.compile(r"\d(?<!\d\d)\d{3}(?!\d)")  # Opening with a digit, it passes over words faster.


class Evidence:
    def __init__(self, context: Context) -> None:
        turns = context.conversation.turns
        sums = [outcome for outcome in outcomes_in(turns) if only_computes(outcome.call)]
        computed = {id(outcome.result) for outcome in sums}
        others = [turn._replace(text="") if id(turn) in computed else turn for turn in turns]
        self._given = replace(context, conversation=Conversation(others)) if sums else context
        self._own = Known()
        self._scope = context.scope
        self._years: set[str] = set()
        self.note_years(context.conversation.question)
        for call, result in sums:
            self._calculated(call.source, result.text)

    def find(self, value: Exact, slack: Exact) -> str | None:
        """How a source wrote it."""
        return self._in_exchange(value, slack) or self._in_documents(value, slack)

    def _has(self, value: Exact, slack: Exact) -> bool:
        """The messages may be long, so they are read only for a figure that nothing else has."""
        is_at_hand = self._own.near(value, slack) or self._in_documents(value, slack)
        return bool(is_at_hand or self._in_messages.near(value, slack))

    @cached_property
    def _in_messages(self) -> Known:
        return figures_in_messages(self._given)

    def _in_exchange(self, value: Exact, slack: Exact) -> str | None:
        return self._own.near(value, slack, self._in_messages)

    def _in_documents(self, value: Exact, slack: Exact) -> str | None:
        now, in_year = self._scope.derived(figures_in_force)
        for known in (now, *(in_year[year] for year in in_year if year in self._years)):
            if written := known.near(value, slack):
                return written
        return None

    def note_years(self, text: str) -> None:
        """An answer about 2022 may draw on the versions of that year."""
        self._years.update(_YEAR.findall(text))

    def gives(self, figure: Token) -> bool:
        value, slack = value_and_slack(figure)
        if self._has(value, slack):
            return True
        if 1 < value < 2 and self._has(value - 1, _EXACTLY):  # The 1.05 of 5%.
            return True
        # A message may leave the percent sign, or "in millions", to be understood.
        bare = value * figure.parts / 10**figure.scale
        rounding = slack * figure.parts if figure.parts > 1 and "." in figure.text else _EXACTLY
        written = self._in_exchange(bare, rounding) if bare != value else None
        if written is None and figure.parts > 1 and len(figure.text.partition(".")[2]) > 1:
            written = self.find(bare, _EXACTLY)  # A table's 15.99 is not there by chance.
        return written is not None and written[-1].isdigit()

    def allows(self, figure: Token) -> bool:
        """Whether it is given, or is a constant such as 12 or 100%."""
        value = value_of(figure)
        is_a_constant = value in _CONSTANTS and (figure.parts == 1 or value in (0, 1))
        return is_a_constant or self.gives(figure)

    def add(self, figure: Token, scale: int = 0) -> None:
        self._own.add(value_of(figure) * 10**scale, figure.text)

    def worked_out(self, result: Token, operands: Iterable[Token]) -> None:
        """A result is sourced only if its operands are."""
        scales = [self._scale_left_out(operand) for operand in operands]
        if None in scales:
            return
        self.add(result)
        if result.parts == 1:
            for scale in filter(None, scales):
                self.add(result, scale)

    def _scale_left_out(self, operand: Token) -> int | None:
        """Working often has 4.2 for $4.2 million. None if it has no source at all."""
        if not operand.scale and operand.parts == 1:
            for scale in (3, 6, 9):
                written = self.find(value_of(operand) * 10**scale, _EXACTLY)
                if written and written[-1].isalpha():
                    return scale
        return 0 if self.allows(operand) else None

    def _calculated(self, expression: str, result: str) -> None:
        if all(
            value in _CONSTANTS or self._has(value, _EXACTLY) or self._has(value - 1, _EXACTLY)
            for value, _ in values_in(expression)
        ):
            for value, written in values_in(result):
                self._own.add(value, written)


def value_and_slack(figure: Token) -> tuple[Exact, Exact]:
    """$4.2M may stand for anything that rounds to it, and $4,200,000 for what is within 5%."""
    numeral = likeliest_numeral(figure.text)
    if numeral is None:
        return _EXACTLY, _EXACTLY
    step, digits = step_of(figure, numeral), str(numeral.digits)
    zeros = 0 if numeral.decimals else len(digits) - len(digits.rstrip("0"))
    value = numeral.digits * step
    return value, max(step / 2, min(step * 10**zeros / 2, value / 20))
