"""Tells whether an amount or a percentage comes from anywhere."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations

from handrail_validators.arithmetic.exact import HALF, Exact
from handrail_validators.arithmetic.figures import (
    figures_in,
    figures_meant_in,
    is_label,
    scale_shared_by,
    step_of,
    units_named_in,
)
from handrail_validators.arithmetic.style import with_signs
from handrail_validators.arithmetic.tokens import Token
from handrail_validators.arithmetic.vocabulary import CURRENCY, CURRENCY_WORDS
from handrail_validators.conversation import Conversation, only_computes
from handrail_validators.documents.library import Scope
from handrail_validators.findings import Finding
from handrail_validators.guards import Context
from handrail_validators.text.numerals import likeliest_numeral

_SECTION_NUMBER = re.compile(r"(?m)^#+ +[\d.]+")
_WRONG_SCALES = [Exact(1000) ** power for power in (1, -1, 2, -2)]
_PER = re.compile(r"(?:\b(?:per|every|each)|[/÷]) ?[$€£]?$")
_MOST_OPERANDS = 8
_CONSTANTS = frozenset(
    [HALF, *map(Exact, [*range(13), 24, 30, 52, 60, 100, 360, 365, 1000, 10**6])]
)


class Known:
    """Figures by value, each with how its source wrote it."""

    def __init__(self, figures: Iterable[tuple[Exact, str]]) -> None:
        self._written = dict(figures)
        self._values = sorted(self._written)

    def add(self, value: Exact, written: str) -> None:
        self._written[value] = written
        self._values.insert(bisect_left(self._values, value), value)

    def near(self, value: Exact, slack: Exact) -> str | None:
        at = bisect_left(self._values, value - slack)
        found = at < len(self._values) and self._values[at] <= value + slack
        return self._written[self._values[at]] if found else None


def figures_in_force(scope: Scope) -> Known:
    texts = (_SECTION_NUMBER.sub("", document.text) for document in scope.in_force.values())
    return Known(figure for text in texts for figure in figures_meant_in(text))


class Sources:
    def __init__(self, context: Context) -> None:
        conversation = context.conversation
        sums = {c.id: c for turn in conversation.turns for c in turn.calls if only_computes(c)}
        others = [
            turn for turn in conversation.turns if turn.call_id not in sums or turn.role != "tool"
        ]
        given = Context(Conversation(others), context.scope) if sums else context
        self._own = Known(figures_meant_in(given.evidence))
        self._all = [self._own, context.scope.derived(figures_in_force)]
        self._operands: list[Exact] = []
        """The latest sourced figures of this sentence."""
        self._columns: list[int] = []
        """In a table: the power of ten that each column's heading names."""
        self._untraced: list[tuple[Token, Finding]] = []
        for turn in conversation.turns:
            if turn.role == "tool" and turn.call_id in sums:
                self._calculated(sums[turn.call_id].source, turn.text)

    def begin(self, sentence: str) -> None:
        self._operands = []
        if not sentence.lstrip().startswith("|"):
            self._columns = []
        elif not self._columns:
            units = (units_named_in(cell) for cell in sentence.split("|"))
            self._columns = [len(str(int(max(named, default=1)))) - 1 for named in units]

    def check(self, figure: Token, sentence: str) -> None:
        quote = sentence[slice(*with_signs(sentence, figure.start, figure.end))]
        before, after = sentence[: figure.start][-4:], sentence[figure.end :].lstrip()[:4]
        priced = CURRENCY.search(before) or CURRENCY.match(after.replace("$", ""))
        if not figure.scale and figure.parts == 1 and (scale := self._scale_of(figure, sentence)):
            if self._find(*_value_and_slack(figure)) and not self._columns:
                return  # As in "from $900 to $1.2 million".
            figure = replace(figure, scale=scale)
        value, slack = _value_and_slack(figure)
        traced = priced or figure.unit in CURRENCY_WORDS or figure.scale or figure.parts > 1
        # The 100 of a sum needs no source, but a fine of $100 does. $1 and $2 may be awk's.
        amount = value > 2 and (priced or figure.scale)
        amount = amount and not _PER.search(sentence, max(0, figure.start - 8), figure.start)
        known = self._is_given(figure) if amount else self.has(figure)
        if known or (traced and self._follows(value, figure)):
            self._operands = [*self._operands[1 - _MOST_OPERANDS :], value]
            return
        if figure.scale and not priced and is_label(figure, sentence):
            return
        large = value >= 10**6 and not figure.text.isdecimal()
        for factor in _WRONG_SCALES if figure.parts == 1 and (traced or large) else ():
            source = self._find(value * factor, min(slack, value / 50) * factor)
            if source and min(value, value * factor) >= 1000:
                message = f"A figure has the wrong scale: its source says {source}."
                self._untraced.append((figure, Finding("scale_error", message, quote=quote)))
                return
        if traced:
            message = "A figure comes from no message, tool, document or sum."
            self._untraced.append((figure, Finding("unsourced_figure", message, quote=quote)))

    def findings(self) -> Iterator[Finding]:
        """At the end, since an answer may give its result before the working."""
        return (finding for figure, finding in self._untraced if not self._is_given(figure))

    def has(self, figure: Token) -> bool:
        value = _value_and_slack(figure)[0]
        constant = value in _CONSTANTS and (figure.parts == 1 or value in (0, 1))
        return constant or self._is_given(figure)

    def _is_given(self, figure: Token) -> bool:
        value, slack = _value_and_slack(figure)
        # A message may leave the percent sign, or "in millions", to be understood.
        bare = value * figure.parts / 10**figure.scale
        rounding = slack * figure.parts if figure.parts > 1 and "." in figure.text else Exact(0)
        written = self._own.near(bare, rounding) if bare != value else None
        growth = 1 < value < 2 and self._find(value - 1, Exact(0))  # The 1.05 of 5%.
        return bool(self._find(value, slack) or growth or (written and written[-1].isdigit()))

    def worked_out(self, result: Token, operands: Iterable[Token]) -> None:
        """A result is sourced only if its operands are."""
        scales = [self._scale_left_out(operand) for operand in operands]
        if None not in scales:
            value = _value_and_slack(result)[0]
            for scale in {0, *filter(None, scales)} if result.parts == 1 else [0]:
                self._own.add(value * 10**scale, result.text)

    def _scale_left_out(self, operand: Token) -> int | None:
        """Working often has 4.2 for $4.2 million. None if it has no source at all."""
        value = _value_and_slack(operand)[0]
        for scale in (3, 6, 9) if not operand.scale and operand.parts == 1 else ():
            if (written := self._find(value * 10**scale, Exact(0))) and written[-1].isalpha():
                return scale
        return 0 if self.has(operand) else None

    def _scale_of(self, figure: Token, sentence: str) -> int:
        column = sentence.count("|", 0, figure.start) if self._columns else 0
        return sum(self._columns[column : column + 1]) or scale_shared_by(figure, sentence)

    def _follows(self, value: Exact, figure: Token) -> bool:
        """Whether it is what the figures before it come to, in a sum that is told in words."""
        numeral, given = likeliest_numeral(figure.text), self._operands
        if not (numeral and given[1:]):
            return False
        results = [sum(given, Exact(0))]
        for a, b in permutations(filter(None, given), 2):
            results += [a + b, a - b, a * b, a / b]
        if all(abs(result - value) * 2 > step_of(figure, numeral) for result in results):
            return False
        self._own.add(value, figure.text)
        return True

    def _calculated(self, expression: str, result: str) -> None:
        exactly = Exact(0)
        if all(
            value in _CONSTANTS or self._find(value, exactly) or self._find(value - 1, exactly)
            for value, _ in figures_in(expression)
        ):
            for value, written in figures_in(result):
                self._own.add(value, written)

    def _find(self, value: Exact, slack: Exact) -> str | None:
        return next(filter(None, (known.near(value, slack) for known in self._all)), None)


def _value_and_slack(figure: Token) -> tuple[Exact, Exact]:
    """$4.2M may stand for anything that rounds to it, and $4,200,000 for what is within 5%."""
    numeral = likeliest_numeral(figure.text)
    if numeral is None:
        return Exact(0), Exact(0)
    step, digits = step_of(figure, numeral), str(numeral.digits)
    zeros = 0 if numeral.decimals else len(digits) - len(digits.rstrip("0"))
    value = numeral.digits * step
    return value, max(step / 2, min(step * 10**zeros / 2, value / 20))
