"""Carries a correction forward to later uses of the wrong figure."""

import re

from handrail_validators.arithmetic.exact import Exact
from handrail_validators.arithmetic.figures import figures_in, is_label, step_of, value_of
from handrail_validators.arithmetic.readings import Slip
from handrail_validators.arithmetic.style import write_decimal
from handrail_validators.arithmetic.tokens import Token
from handrail_validators.guards import Context
from handrail_validators.text.numerals import likeliest_numeral

_CONCLUDES = re.compile(r"(?i)=|answer|total|\bso\b|therefore|thus|boxed|[$€£%]")
_NO_DIGITS = re.compile(r"\D+")
_SMALL = 12


class Carrier:
    def __init__(self, context: Context) -> None:
        self.in_doubt = False
        """Whether a later figure may be affected, and was left as it is."""
        self._context = context
        self._separator = ""
        self._earlier: list[str] = []
        self._digits: set[str] = set()
        self._origins: set[Exact] = set()
        self._right: dict[tuple[Exact, bool], Exact | None] = {}

    def may_recur_in(self, text: str) -> bool:
        """However a wrong figure is grouped or scaled, its significant digits stay."""
        digits = _NO_DIGITS.sub("", text) if self._digits else ""
        return any(wrong in digits for wrong in self._digits)

    def has_read(self, text: str) -> None:
        """Figures are only looked at once there is a slip, which most answers never have."""
        self._earlier.append(text)

    def corrected(self, wrong: Token, right: Token, separator: str, *, usable: bool) -> None:
        """A correction that changes a sign, or is a fraction, is not `usable` elsewhere."""
        old, self._separator = value_of(wrong), separator
        if old is None:
            return
        if not self._right:
            self._earlier.append(self._context.evidence)
        self._origins.update(value for text in self._earlier for value, _ in figures_in(text))
        self._earlier.clear()
        self._digits.add(_NO_DIGITS.sub("", wrong.text).strip("0"))
        new = value_of(right) if usable else None
        for unit in {1, 10**wrong.scale}:  # A later step may leave out the "billion".
            key, mended = (old / unit, wrong.parts > 1), new and new / unit
            elsewhere = not self._origins.isdisjoint([old, old / unit])
            ambiguous = elsewhere or self._right.get(key, mended) != mended
            self._right[key] = None if ambiguous else mended

    def confirmed(self, result: Token) -> None:
        """A right result that equals a wrong figure gives that figure another origin."""
        if self._right and (value := value_of(result)) and (value, result.parts > 1) in self._right:
            self._right[value, result.parts > 1] = None

    def replacement(self, figure: Token, sentence: str) -> str | None:
        if not self._right:
            return None
        numeral, value = likeliest_numeral(figure.text), value_of(figure)
        if not (numeral and value) or (value, figure.parts > 1) not in self._right:
            return None
        if is_label(figure, sentence):
            return None
        right = self._right[value, figure.parts > 1]
        common = value <= _SMALL and value.denominator == 1 and not _CONCLUDES.search(sentence)
        if right is None or common:
            self.in_doubt = True
            return None
        digits = right / step_of(figure, numeral) / 10**numeral.decimals
        slip = Slip(digits, numeral, self._separator)
        money = sentence.endswith(("$", "€", "£"), 0, figure.start) and not figure.scale
        return write_decimal(slip.value, slip, money=money)
