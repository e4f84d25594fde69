"""The text guard that corrects wrong results, carries corrections on, and traces figures."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from handrail_validators.arithmetic.carrying import Carrier
from handrail_validators.arithmetic.equation import Equation
from handrail_validators.arithmetic.rounding import Origins
from handrail_validators.arithmetic.slips import find_slip, is_right_as_written
from handrail_validators.arithmetic.sourcing import Sources
from handrail_validators.arithmetic.statements import Statement, Statements
from handrail_validators.arithmetic.style import correction, with_signs
from handrail_validators.arithmetic.token import EQUALS, FIGURE, Token
from handrail_validators.arithmetic.tokenizer import tokenize
from handrail_validators.arithmetic.voice import is_asserted
from handrail_validators.findings import Finding
from handrail_validators.guards import Context
from handrail_validators.text.numerals import MAX_DIGITS
from handrail_validators.text.segment import Segment

_MOST_BLANKS = 8
_MESSAGES = {
    "wrong_result": "A stated result is wrong: the calculation gives {}.",
    "carried_forward": "A wrong figure was used again: it should be {}.",
}
_IN_LATEX = re.compile(r"(?:\\[(\[a-z]|\$\$)(?:(?!\\[)\]])[^\n])*$")


class ArithmeticGuard:
    """Offers `correct`, which replaces a figure, and `annotate`, which shows the change."""

    def __init__(self, context: Context, sourced: bool = False) -> None:
        self._statements, self._origins = Statements(), Origins(context)
        self._carrier = Carrier(self._origins)
        self._sources = Sources(context) if sourced else None
        self._last: Segment | None = None
        """Once a note is due: the latest segment, which it would follow."""
        self._doubtful: tuple[Segment, Statement] | None = None
        """One that may have a slip. It waits for the next sentence, which may refute it."""
        self._blanks: list[Segment] = []

    @property
    def held_from(self) -> int | None:
        if self._last:
            return self._last.start
        return self._doubtful[0].start if self._doubtful else None

    def feed(self, segment: Segment) -> Iterable[Finding]:
        is_wanted = self._doubtful or self._carrier.in_doubt or self._sources
        if is_wanted or not self._statements.pass_over(segment):
            return self._read(segment)
        return ()

    def flush(self) -> Iterator[Finding]:
        yield from self._settle("")
        if self._sources:
            yield from self._sources.findings()
        if last := self._last:
            end, note = len(last.text.rstrip()), self._carrier.note
            # The edit takes in the last character, unless that digit may be part of another edit.
            start = end if last.text[end - 1].isdigit() else end - 1
            edit = [last.edit(start, end, f"{last.text[start:end]}\n\n{note}")]
            remedies = {"correct": edit, "annotate": edit}
            yield Finding("later_figures", "Other figures may be affected.", remedies)

    def _read(self, segment: Segment) -> Iterator[Finding]:
        if self._doubtful and segment.text.isspace() and len(self._blanks) < _MOST_BLANKS:
            self._blanks.append(segment)
            return
        if self._doubtful:
            yield from self._settle(segment.prose)
        carrier = self._carrier
        every_figure = bool(self._sources) or (
            carrier.has_corrected and carrier.may_recur_in(segment.text)
        )
        statement = self._statements.read(segment, every_figure=every_figure)
        self._origins.note(statement.sentence)
        if not (statement.equations or every_figure or carrier.has_corrected):
            carrier.has_read(statement.sentence)
            return
        if self._sources:
            self._sources.begin(statement.sentence)
        if not statement.equations:
            carrier.look_for_descendants(statement.sentence)
        elif not all(map(is_right_as_written, statement.equations)):
            self._doubtful = segment, statement
            return
        if every_figure:
            yield from self._go_through(segment, statement, "")
        else:
            carrier.has_read(statement.sentence)
        self._passed(segment)

    def _settle(self, next_sentence: str) -> Iterator[Finding]:
        if self._doubtful:
            (segment, statement), self._doubtful = self._doubtful, None
            yield from self._go_through(segment, statement, next_sentence)
            self._passed(segment)
        while self._blanks:
            self._statements.read(self._blanks.pop(0), every_figure=False)

    def _passed(self, segment: Segment) -> None:
        in_json = segment.offsets is not None  # There, the note stays in the string in doubt.
        if self._carrier.in_doubt and not segment.text.isspace() and not (in_json and self._last):
            self._last = segment

    def _go_through(
        self, segment: Segment, statement: Statement, following: str
    ) -> Iterator[Finding]:
        """From left to right, so that each correction is in place for what follows it."""
        sentence, carrier, read = statement.sentence, self._carrier, 0
        results = {id(equation.figures[-1]): equation for equation in reversed(statement.equations)}
        stated = {id(token) for equation in statement.equations for token in equation.result}
        checked = {id(token) for equation in statement.equations for token in equation.expression}
        carried: set[int] = set()
        places = {id(token): position for position, token in enumerate(statement.tokens)}
        due: defaultdict[int, list[Equation]] = defaultdict(list)
        for equation in results.values():  # Each is checked at its last figure in the sentence.
            due[max(places.get(id(figure), -1) for figure in equation.figures)].append(equation)
        for position, token in enumerate(statement.tokens):
            if token.kind is FIGURE and id(token) not in stated:
                if right := carrier.replacement(token, sentence):
                    if id(token) not in checked and _feeds_a_sum(statement.tokens[position:]):
                        carrier.in_doubt = True
                    yield _finding("carried_forward", segment, (token.start, token.end, right))
                    token.text = right
                    carried.add(id(token))
                elif self._sources:
                    self._sources.check(token, sentence)
            for equation in due.get(position, ()):
                carrier.has_read(sentence[read : equation.result[0].start])
                read = max(read, equation.result[-1].end)
                equation.exact = not carried.isdisjoint(map(id, equation.expression))
                yield from self._check(segment, sentence, equation, following)
        carrier.has_read(sentence[read:])

    def _check(
        self, segment: Segment, sentence: str, equation: Equation, following: str
    ) -> Iterator[Finding]:
        result, slip = equation.figures[-1], find_slip(equation, self._origins)
        change = None
        if slip and abs(slip.value) < 10**MAX_DIGITS:
            change = correction(sentence, equation, slip)
        if slip and change and is_asserted(sentence, equation, change[2], following):
            yield _finding("wrong_result", segment, change)
            written = [t for t in tokenize(change[2], opens_line=False) if t.kind is FIGURE]
            simple = len(equation.result) == len(written) == 1 and slip.value >= 0
            wrong = replace(result)
            result.text = written[-1].text if simple else "?"
            self._carrier.corrected(wrong, result, sentence, slip.separator, usable=simple)
        else:
            self._carrier.confirmed(result)
            self._carrier.has_read(sentence[slice(*with_signs(sentence, result.start, result.end))])
        if self._sources:
            self._sources.worked_out(result, equation.operands)
            self._sources.check(result, sentence)


def _finding(code: str, segment: Segment, change: tuple[int, int, str]) -> Finding:
    (start, end, right), text = change, segment.text
    first, last = with_signs(text, start, end)
    shown = text[first:start] + right + text[end:last]
    remark = f" [corrected from {text[first:last]}]"
    if _IN_LATEX.search(text[:start][-200:]):
        remark = rf"\text{{{remark}}}"
    annotated = f"{right}{text[end:last]}{remark}"
    remedies = {
        "correct": [segment.edit(start, end, right)],
        "annotate": [segment.edit(start, last, annotated)],
    }
    return Finding(code, _MESSAGES[code].format(shown), remedies, text.strip())


def _feeds_a_sum(later: list[Token]) -> bool:
    """Whether a result follows, of a step that we cannot recompute, such as a chain's middle."""
    kinds = [token.kind for token in later]
    return EQUALS in kinds and FIGURE in kinds[kinds.index(EQUALS) :]
