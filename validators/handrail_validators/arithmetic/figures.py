"""The values of figures, for telling whether two texts give the same one."""

import re
from collections.abc import Iterator

from handrail_validators.arithmetic.exact import Exact
from handrail_validators.arithmetic.tokens import Token
from handrail_validators.arithmetic.vocabulary import LABELS
from handrail_validators.text.number_words import spelt_numbers
from handrail_validators.text.numerals import (
    NUMERAL,
    SCALE_LETTERS,
    SCALES,
    Numeral,
    likeliest_numeral,
    read_numeral,
)

_FIGURE = re.compile(
    rf"(?P<numeral>{NUMERAL})(?:(?P<letter>MM|[kKmMBT])\b|\s?(?P<word>(?i:{'|'.join(SCALES)}))\b"
    r"|\s?(?P<percent>\\?%|per ?cent)|\s?(?P<points>bps?\b|basis points?))?"
)
_RANGE = re.compile(
    rf"(\d[\d.,]{{0,15}}) ?(?:[-–]|to|and) ?[$€£]?[\d.,]{{1,16}}"
    rf"([kKmMB]\b| ?(?:{'|'.join(SCALES)})\b)"
)
_LABELLED = re.compile(rf"(?i)(?:§|\b(?:{'|'.join(sorted(LABELS))}|q|no\.?)) ?$")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATED = re.compile(rf"{_LABELLED.pattern}|\b(?:in|since|until|as of|during|fy) ?$")
_MOMENT = re.compile(r"\b\d{4}-\d\d-\d\d(?:T[\d:.]+)?|\b\d\d?:\d\d(?::\d\d)?\b")
_SHARES = {"half": Exact(1, 2), "a quarter": Exact(1, 4), "a fifth": Exact(1, 5)}
_HEADINGS = [
    (re.compile(pattern), Exact(10) ** power)
    for power, pattern in [
        (3, r"(?:\bin|[$€£]|usd|eur|gbp) ?(?:thousands|['’]?000s?\b|k\b)"),
        (6, r"(?:\bin|[$€£]|usd|eur|gbp) ?(?:millions|mn?\b|mm\b)|_millions?\b"),
        (9, r"(?:\bin|[$€£]|usd|eur|gbp) ?(?:billions|bn\b)|_billions?\b"),
        (-2, r"\(%\)|\| ?% ?\||(?:\bin |_)(?:percent|pct)\b"),
        (-2, r"(?:\bin |_)(?:cents|pence)\b|minor.units|\Wcurrency\W:"),  # As Stripe's API has it.
    ]
]


def is_label(figure: Token, sentence: str) -> bool:
    """Whether it names something, as in "step 2", "section 14B" and "since 2024"."""
    label = _DATED if _YEAR.fullmatch(figure.text) else _LABELLED
    return bool(label.search(sentence, max(0, figure.start - 10), figure.start))


def step_of(figure: Token, numeral: Numeral) -> Exact:
    """The worth of its last digit."""
    return Exact(10**figure.scale, 10**numeral.decimals * figure.parts)


def value_of(figure: Token) -> Exact | None:
    numeral = likeliest_numeral(figure.text)
    return numeral.digits * step_of(figure, numeral) if numeral else None


def figures_in(text: str) -> Iterator[tuple[Exact, str]]:
    """Each value, and how it was written. In a list such as 10,20,30 each part counts."""
    for found in _FIGURE.finditer(text):
        scale = SCALE_LETTERS.get(found["letter"], 0) + SCALES.get(
            (found["word"] or "").casefold(), 0
        )
        unit = Exact(10**scale, 100 if found["percent"] else 10_000 if found["points"] else 1)
        whole = likeliest_numeral(found["numeral"])
        parts = [] if whole and whole.separator != " " else re.split("[, ]", found["numeral"])
        for numeral in filter(None, [whole, *map(read_numeral, parts)]):
            yield unit * Exact(numeral.digits, 10**numeral.decimals), found[0]


def units_named_in(text: str) -> list[Exact]:
    """By a heading such as "in millions"."""
    lowered = text.lower()
    return [unit for heading, unit in _HEADINGS if heading.search(lowered)]


def scale_shared_by(figure: Token, sentence: str) -> int:
    """The 3.5 of "between 3.5 and 4.2 million" is in millions too."""
    found = _RANGE.match(sentence, figure.start)
    return (SCALE_LETTERS.get(found[2]) or SCALES[found[2].strip()]) if found else 0


def figures_meant_in(source: str) -> Iterator[tuple[Exact, str]]:
    """Also those in words, and those whose scale stands in a heading or at the end of a range."""
    lowered, units = source.lower(), units_named_in(source)
    yield from ((share, words) for words, share in _SHARES.items() if words in lowered)
    for value, written in figures_in(_MOMENT.sub(" ", source)):
        yield value, written
        if written[-1].isdigit():
            yield from ((value * unit, written) for unit in units)
    for start, scale in _RANGE.findall(source):
        yield from figures_in(start + scale)
    for number, words in set(spelt_numbers(source)):
        yield Exact(number.numerator, number.denominator), words
        if f"{words} percent" in lowered or f"{words} per cent" in lowered:
            yield Exact(number.numerator, number.denominator * 100), f"{words} percent"
