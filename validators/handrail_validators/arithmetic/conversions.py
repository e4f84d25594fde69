"""The changes of unit that an equation may make without showing them."""

from collections.abc import Sequence
from functools import lru_cache

from handrail_validators.arithmetic.exact import Exact
from handrail_validators.arithmetic.token import Token
from handrail_validators.text.units import UNITS, Unit

_SILENT_FACTORS = frozenset([7, 12, 16, 24, 30, 52, 60, 100, 365, 1000, 3600, 5280, 10**4, 10**6])
# How many days, weeks or months of work or of the calendar go into a longer period.
_PERIODS = (4, Exact(13, 3), 5, 7, 12, 20, 21, 22, 24, 26, 30, 31, 52, 250, 260, 365)


def changes_unit(operands: Sequence[Token], result: Token) -> bool:
    """Whether units are left over that only a conversion would turn into the result's.

    The hours of "$2/hour × 730 hours" cancel, and so leave nothing to convert.
    """
    measures = {figure.measure for figure in operands if figure.measure}
    rates = {unit for figure in operands for unit in figure.per}
    left, stated = measures ^ rates, _units_of(result)
    is_repeated = len(measures) == 1 and sum(bool(figure.measure) for figure in operands) > 1
    if is_repeated and left - measures == stated:
        return False  # The factor is shown: 90 minutes ÷ 60 minutes/hour.
    if result.currency and any(unit.dimension == "money" for unit in left):
        return True  # From cents.
    if not left:
        return False
    dimensions = [unit.dimension for unit in left | stated]
    is_derived = result.measure is not None and result.measure not in measures | rates
    return is_derived or len(set(dimensions)) < len(dimensions)


def silent_factors(operands: Sequence[Token], result: Token) -> list[Exact | int]:
    """Those that a unit on one side alone allows: 3 × 20 = 1 hour."""
    factors: list[Exact | int] = []
    counted = {figure.unit for figure in operands}
    if any(figure.per_item and figure.per_item not in counted for figure in operands):
        factors += [Exact(1, 1000), Exact(1, 10**6)]  # 1,500 tokens × $3/MTok
    if not counted.isdisjoint(["mil", "mill"]):
        factors += [Exact(1, 1000), 10**6]  # A tax rate's thousandths, or short for million.
    if not any(figure.measure or figure.per for figure in (*operands, result)):
        return factors
    given = set[Unit]().union(*map(_units_of, operands))
    cancelled = {f.measure for f in operands} & {unit for f in operands for unit in f.per}
    for unit in (given - cancelled) ^ (_units_of(result) - cancelled):
        for factor in _factors_of(unit):
            factors += [factor, Exact(1, factor)]
    if cancelled and any(unit.dimension == "time" for unit in result.per):
        factors += _PERIODS  # $25/hour × 8 hours = $1,000/week
    return factors


def _units_of(figure: Token) -> set[Unit]:
    return {figure.measure, *figure.per} if figure.measure else set(figure.per)


@lru_cache(maxsize=256)
def _factors_of(unit: Unit) -> set[int]:
    if unit.dimension in ("", "money"):
        return {12, 16, 100, 1000, 10**6} if unit.name != "pair" else {2}
    if unit.dimension == "bytes":
        return {1000, 1024, 10**6}
    if unit.name in ("foot", "yard"):
        return {3, 12, 36, 5280}
    worths = {other.worth for other in UNITS.values() if other.dimension == unit.dimension}
    ratios = {round(max(worth / unit.worth, unit.worth / worth)) for worth in worths}
    return ratios & _SILENT_FACTORS
