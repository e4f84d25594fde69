"""The arithmetic guard on an ordinary answer, and on what it must decline."""

from collections.abc import Callable
from functools import partial

from _timing import finish, milliseconds, percentile, report

from handrail_validators import ArithmeticGuard, Context, check_text
from handrail_validators.arithmetic.calculator import Calculator

Form = Callable[[int, int], str]

PROSE = (
    "The team reviewed this part of the book with care, and found nothing that would change the "
    "outlook for the quarter. "
)


PLAIN: list[Form] = [
    lambda a, b: f"${a:,} × {b} = ${a * b:,}",
    lambda a, b: f"{a:,} + {b} − 17 = {a + b - 17:,}",
    lambda a, b: f"{b}% of ${a:,} = ${a * b / 100:,.2f}",
    lambda a, b: f"{a:,} / {b} = {a / b:.2f}",
]
ANSWERS: dict[str, list[Form]] = {
    "plain and right": PLAIN,
    "with brackets and units": [lambda a, b: f"({a} + 5) units × ${b} = ${(a + 5) * b:,}"],
    "one of them wrong": [lambda a, b: f"${a:,} × {b} = ${a * b + 90:,}", *PLAIN * 3],
}


def answer(forms: list[Form], seed: int) -> str:
    """300 words with ten equations, whose figures differ each time."""
    sums = (forms[n % len(forms)](1000 + seed * 13 + n * 7, 20 + n) for n in range(10))
    return "".join(f"{PROSE}Here the cost is {equation}. " for equation in sums)


def check(text: str) -> None:
    check_text(text, ArithmeticGuard(Context()))


for name, forms in ANSWERS.items():
    times = [milliseconds(partial(check, answer(forms, seed))) for seed in range(500)]
    report(f"300 words with ten equations, {name}", percentile(times, 50), "ms", 1)
for name, text in [("9**9**9**9", "9**9**9**9"), ("A million digits", "9" * 10**6)]:
    report(f"{name}, stated", milliseconds(partial(check, f"{text} + 1 = 2")), "ms", 100)
    asked = partial(Calculator(), {"expression": text})
    report(f"{name}, in the calculator", milliseconds(asked), "ms", 100)
finish()
