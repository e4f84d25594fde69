"""Times a function, and holds the result to a target."""

import statistics
import sys
from collections.abc import Callable, Iterable
from time import perf_counter

missed: list[str] = []


def milliseconds(run: Callable[[], object]) -> float:
    started = perf_counter()
    run()
    return (perf_counter() - started) * 1000


def percentile(times: Iterable[float], rank: int) -> float:
    return statistics.quantiles(times, n=100, method="inclusive")[rank - 1]


def report(
    name: str, value: float, unit: str, at_most: float | None = None, at_least: float | None = None
) -> None:
    bound = f"at most {at_most:g}" if at_most is not None else at_least and f"at least {at_least:g}"
    print(f"{name}: {value:,.2f} {unit}{f' (target: {bound})' if bound else ''}", flush=True)
    if (at_most is not None and value > at_most) or (at_least and value < at_least):
        missed.append(name.strip())


def finish() -> None:
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
