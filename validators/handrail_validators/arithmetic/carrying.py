"""Carries a correction forward to later uses of the wrong figure."""

import re
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from handrail_validators.arithmetic.exact import Exact
from handrail_validators.arithmetic.rounding import Origins
from handrail_validators.arithmetic.slips import Slip
from handrail_validators.arithmetic.style import write_decimal
from handrail_validators.arithmetic.token import Token
from handrail_validators.arithmetic.values import is_label, step_of, value_of, values_in
from handrail_validators.arithmetic.vocabulary import measure_named
from handrail_validators.text.currencies import codes_named
from handrail_validators.text.identifiers import is_a_year
from handrail_validators.text.numerals import likeliest_numeral

NOTE = "Note: a figure above was corrected, and later figures may be affected."
NOTE_ON_OPENING = "Note: a figure above was corrected, and the opening figure may be affected."

_CONCLUDES = re.compile(r"(?i)=|answer|total|boxed|\b(?:so|therefore|thus|you|your|that)\b")
_HEADLINE = re.compile(r"(?i)[^=]*(?:\banswer|\btotal|\*\*)[^=]*")
_DATED = re.compile(r"(?i)\b(?:in|since|until|as of|during|fy) ?$")
_NO_DIGITS = re.compile(r"\D++")
_NOUN = re.compile(r"\**[ -]([a-z]{2,})")
_TOPIC = re.compile(r"[a-z]{4,}")
_SMALL = 12
_MOST_FOLLOWED = 8
_FACTORS = (2, 3, 4, 12)


class _Slipped(NamedTuple):
    right: Exact | None
    """None if the figure has another origin too."""
    kind: str
    topic: frozenset[str]


class Carrier:
    def __init__(self, given: Origins) -> None:
        self.in_doubt = False
        """Whether a later figure may be affected, and was left as it is."""
        self.note = NOTE
        self._given = given
        self._separator = ""
        self._earlier: list[str] = []
        self._digits: set[str] = set()
        self._origins: set[Exact] = set()
        self._slips: dict[tuple[Exact, bool], _Slipped] = {}
        """By the wrong value, and whether it is a percentage."""

    @property
    def has_corrected(self) -> bool:
        return bool(self._slips)

    def may_recur_in(self, text: str) -> bool:
        """However a wrong figure is grouped or scaled, its significant digits stay."""
        digits = _NO_DIGITS.sub("", text)
        return any(wrong in digits for wrong in self._digits)

    def has_read(self, text: str) -> None:
        """Figures are only looked at once there is a slip, which most answers never have."""
        self._earlier.append(text)

    def corrected(
        self, wrong: Token, right: Token, sentence: str, separator: str, *, usable: bool
    ) -> None:
        """A correction that changes a sign, or is a fraction, is not `usable` elsewhere."""
        old, self._separator = value_of(wrong), separator
        if not self.has_corrected:
            self._origins.update(self._given.quoted)
            if old not in self._origins and old > _SMALL and self._opens_with(old):
                self.in_doubt, self.note = True, NOTE_ON_OPENING
        self._origins.update(value for text in self._earlier for value, _ in values_in(text))
        self._earlier.clear()
        self._digits.add(_NO_DIGITS.sub("", wrong.text).strip("0"))
        new = value_of(right) if usable else None
        kind, topic = _kind_of(wrong, sentence), frozenset(_TOPIC.findall(sentence.lower()))
        spellings = {(1, wrong.parts > 1), (10**wrong.scale, wrong.parts > 1)}
        if any(value == old for value, _ in islice(values_in(sentence[wrong.end :]), 1)):
            spellings |= {(1, True), (1, False)}  # It is restated: "0.096, or 9.6%".
        for unit, is_a_share in spellings:  # A later step may leave out the "billion".
            key, mended = (old / unit, is_a_share), new / unit if new else new
            elsewhere = not self._origins.isdisjoint([old, old / unit])
            ambiguous = elsewhere or (key in self._slips and self._slips[key].right != mended)
            self._slips[key] = _Slipped(None if ambiguous else mended, kind, topic)

    def confirmed(self, result: Token) -> None:
        """A right result that equals a wrong figure gives that figure another origin."""
        key = (value_of(result), result.parts > 1)
        if key in self._slips:
            self._slips[key] = self._slips[key]._replace(right=None)

    def replacement(self, figure: Token, sentence: str) -> str | None:
        if not self._slips or not sentence.startswith(figure.text, figure.start):
            return None
        numeral, value = likeliest_numeral(figure.text), value_of(figure)
        slipped = self._slips.get((value, figure.parts > 1))
        if not (numeral and value and slipped):
            return None
        kind = _kind_of(figure, sentence)
        unlike = kind and slipped.kind and kind != slipped.kind
        if _is_a_name(figure, sentence) or (unlike and measure_named(kind)):
            return None
        # A round figure often turns up by chance, so its sentence must lead back to the sum.
        common = value <= _SMALL or len(str(numeral.digits).strip("0")) == 1
        related = _CONCLUDES.search(sentence) or slipped.topic & {*_TOPIC.findall(sentence.lower())}
        if slipped.right is None or (common and value.denominator == 1 and not related):
            self.in_doubt = True
            return None
        digits = slipped.right / step_of(figure, numeral) / 10**numeral.decimals
        slip = Slip(digits, numeral, self._separator)
        return write_decimal(slip.value, slip, money=kind == "money" and not figure.scale)

    def look_for_descendants(self, sentence: str) -> None:
        """A sentence with no sum may still give what a wrong figure comes to, or round it."""
        if not self._slips or self.in_doubt or "=" in sentence or _NO_DIGITS.fullmatch(sentence):
            return
        values = [value for value, _ in islice(values_in(sentence), _MOST_FOLLOWED)]
        news = {value for value in values if value > _SMALL and value not in self._origins}
        news.difference_update(wrong for wrong, _ in self._slips)
        for (wrong, _), slipped in islice(reversed(self._slips.items()), _MOST_FOLLOWED):
            if news and slipped.right and wrong > _SMALL:
                with suppress(OverflowError):
                    others = [_cents(value) for value in values if value != wrong]
                    descended = _near(_cents(wrong), others).intersection(map(_cents, news))
                    if descended and descended - _near(_cents(slipped.right), others):
                        self.in_doubt = True

    def _opens_with(self, value: Exact) -> bool:
        """Whether the answer gave this as its result, before the working."""
        opening = self._earlier[0] if self._earlier[1:] else ""
        stated = (figure for figure, _ in values_in(opening))
        return opening[-1:].isspace() and bool(_HEADLINE.fullmatch(opening)) and value in stated


def _is_a_name(figure: Token, sentence: str) -> bool:
    dated = _DATED.search(sentence, max(0, figure.start - 10), figure.start)
    return bool(dated and is_a_year(figure.text)) or is_label(figure, sentence)


def _kind_of(figure: Token, sentence: str) -> str:
    """What it counts, if the sentence says."""
    noun = _NOUN.match(sentence, figure.end)
    word = noun[1].removesuffix("s") if noun else ""
    if figure.currency or codes_named(word):
        return "money"
    return word if noun and (measure_named(word) or word != noun[1]) and len(word) > 1 else ""


def _cents(value: Exact) -> float:
    """Floats will do here, since no figure is written from them."""
    return round(value.numerator / value.denominator, 2)


def _near(start: float, others: list[float]) -> set[float]:
    """What one more step, or rounding, makes of it."""
    size = len(str(int(start)))
    steps = (10 ** max(0, size - digits) for digits in (2, 3, size))
    near: set[float] = {int(start / step + 0.5) * step for step in steps}
    for other in filter(None, (*others, *_FACTORS)):
        near.update((start + other, start - other, start * other, start / other))
    return {round(value, 2) for value in near}
