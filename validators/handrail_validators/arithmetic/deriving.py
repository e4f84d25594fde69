"""Tells whether a figure is one step of arithmetic away from those around it."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from handrail_validators.arithmetic.exact import Exact


class Quantity(NamedTuple):
    value: Exact
    kind: str
    """An amount, a share or a count."""


AMOUNT, SHARE, COUNT = "amount", "share", "count"


def follows(target: Quantity, slack: Exact, given: Sequence[Quantity]) -> bool:
    """Only steps that make sense for their kinds count, or chance would explain any figure."""
    return any(abs(result - target.value) <= slack for result in _results(target.kind, given))


def _results(kind: str, given: Sequence[Quantity]) -> Iterator[Exact]:
    alike = [quantity.value for quantity in given if quantity.kind == kind]
    for start in range(len(alike) - 2):  # The total of a list.
        total = alike[start] + alike[start + 1]
        for value in alike[start + 2 :]:
            total += value
            yield total
    for a, b in permutations({quantity for quantity in given if quantity.value}, 2):
        if a.kind == b.kind == kind:
            yield from (a.value + b.value, a.value - b.value)
        if kind == SHARE and a.kind == b.kind != SHARE:
            yield from (a.value / b.value, abs(a.value - b.value) / b.value)
        elif kind == AMOUNT and a.kind != SHARE and b.kind == SHARE:
            part = a.value * b.value
            yield from (part, a.value + part, a.value - part)
        elif kind == a.kind == AMOUNT and b.kind == COUNT:
            yield from (a.value * b.value, a.value / b.value)
