"""Tells whether an amount or a percentage comes from anywhere."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from fractions import Fraction

from handrail_validators.arithmetic.figures import figures_in, step_of
from handrail_validators.arithmetic.style import with_signs
from handrail_validators.arithmetic.tokens import Token
from handrail_validators.arithmetic.vocabulary import CALCULATOR_NAMES, CURRENCY
from handrail_validators.conversation import Conversation
from handrail_validators.documents.library import Scope
from handrail_validators.findings import Finding
from handrail_validators.guards import Context
from handrail_validators.text.numerals import likeliest_numeral

_SECTION_NUMBER = re.compile(r"(?m)^#+ +[\d.]+")
_WRONG_SCALES = [Fraction(1000) ** power for power in (1, -1, 2, -2)]
_CONSTANTS = frozenset(map(Fraction, [*range(13), 24, 30, 52, 60, 100, 360, 365, 1000, 10**6, 0.5]))


class Known:
    """Figures by value, each with how its source wrote it."""

    def __init__(self, figures: Iterable[tuple[Fraction, str]]) -> None:
        self._written = dict(figures)
        self._values = sorted(self._written)

    def add(self, value: Fraction, written: str) -> None:
        self._written[value] = written
        self._values.insert(bisect_left(self._values, value), value)

    def near(self, value: Fraction, slack: Fraction) -> str | None:
        at = bisect_left(self._values, value - slack)
        found = at < len(self._values) and self._values[at] <= value + slack
        return self._written[self._values[at]] if found else None


def _in_documents(scope: Scope) -> Known:
    texts = (_SECTION_NUMBER.sub("", document.text) for document in scope.in_force.values())
    return Known(figure for text in texts for figure in figures_in(text))


class Sources:
    def __init__(self, context: Context) -> None:
        conversation = context.conversation
        sums = {
            c.id: c for turn in conversation.turns for c in turn.calls if c.name in CALCULATOR_NAMES
        }
        others = [
            turn for turn in conversation.turns if turn.call_id not in sums or turn.role != "tool"
        ]
        given = Context(Conversation(others), context.scope) if sums else context
        self._own = Known(figures_in(given.evidence))
        self._all = [self._own, context.scope.derived(_in_documents)]
        for turn in conversation.turns:
            if turn.role == "tool" and turn.call_id in sums:
                self._calculated(sums[turn.call_id].source, turn.text)

    def check(self, figure: Token, sentence: str) -> Iterator[Finding]:
        before, after = sentence[: figure.start][-4:], sentence[figure.end :].lstrip()[:4]
        priced = CURRENCY.search(before) or CURRENCY.match(after.replace("$", ""))
        if not (priced or figure.scale or figure.parts > 1) or self.has(figure):
            return
        value, slack = _value_and_slack(figure)
        quote = sentence[slice(*with_signs(sentence, figure.start, figure.end))]
        for factor in _WRONG_SCALES if figure.parts == 1 else ():
            source = self._find(value * factor, min(slack, value / 100) * factor)
            if source and min(value, value * factor) >= 1000:
                message = f"A figure has the wrong scale: its source says {source}."
                yield Finding("scale_error", message, quote=quote)
                return
        yield Finding(
            "unsourced_figure",
            "A figure comes from no message, tool, document or sum.",
            quote=quote,
        )

    def has(self, figure: Token) -> bool:
        value, slack = _value_and_slack(figure)
        if value in _CONSTANTS and (figure.parts == 1 or value in (0, 1)):
            return True
        # A source may leave the percent sign, or "in millions", to a heading.
        bare = value * figure.parts / 10**figure.scale
        written = self._find(bare, Fraction(0)) if bare != value else None
        growth = 1 < value < 2 and self._find(value - 1, Fraction(0))  # The 1.05 of 5%.
        return bool(self._find(value, slack) or growth or (written and written[-1].isdigit()))

    def worked_out(self, result: Token, operands: Iterable[Token]) -> None:
        """A result is sourced only if its operands are."""
        if all(map(self.has, operands)):
            self._own.add(_value_and_slack(result)[0], result.text)

    def _calculated(self, expression: str, result: str) -> None:
        exactly = Fraction(0)
        if all(
            value in _CONSTANTS or self._find(value, exactly) or self._find(value - 1, exactly)
            for value, _ in figures_in(expression)
        ):
            for value, written in figures_in(result):
                self._own.add(value, written)

    def _find(self, value: Fraction, slack: Fraction) -> str | None:
        return next(filter(None, (known.near(value, slack) for known in self._all)), None)


def _value_and_slack(figure: Token) -> tuple[Fraction, Fraction]:
    """$4.2M may stand for anything that rounds to it, and $4,200,000 for what is within 5%."""
    numeral = likeliest_numeral(figure.text)
    if numeral is None:
        return Fraction(0), Fraction(0)
    step, digits = step_of(figure, numeral), str(numeral.digits)
    zeros = 0 if numeral.decimals else len(digits) - len(digits.rstrip("0"))
    value = numeral.digits * step
    return value, max(step / 2, min(step * 10**zeros / 2, value / 20))
