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
    return statistics.quantiles(times, n=100)[rank - 1]


def report(name: str, value: float, unit: str, at_most: float | None = None) -> None:
    target = f" (target: at most {at_most:g})" if at_most else ""
    print(f"{name}: {value:,.2f} {unit}{target}", flush=True)
    if at_most and value > at_most:
        missed.append(name)


def finish() -> None:
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
