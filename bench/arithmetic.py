"""The arithmetic guard on an ordinary answer, and on what it must decline."""

from collections.abc import Callable
from functools import partial

from _timing import finish, milliseconds, percentile, report

from handrail_validators import ArithmeticGuard, Context, Finding, check_text
from handrail_validators.arithmetic.calculator import Calculator

Form = Callable[[int, int, int], str]
"""From two operands, and how far off the result is to be."""

PROSE = (
    "The team reviewed this part of the book with care, and found nothing that would change the "
    "outlook for the quarter. "
)

PLAIN: list[Form] = [
    lambda a, b, off: f"${a:,} × {b} = ${a * b + off:,}",
    lambda a, b, off: f"{a:,} + {b} − 17 = {a + b - 17 + off:,}",
    lambda a, b, off: f"{b}% of ${a:,} = ${a * b / 100 + off:,.2f}",
    lambda a, b, off: f"{a:,} / {b} = {a / b + off:.2f}",
    lambda a, b, off: f"({a} + 5) units × ${b} = ${(a + 5) * b + off:,}",
    lambda a, b, off: rf"\({a} \times {b} = {a * b + off}\)",
    lambda a, b, off: f"known, as {b}% of {a * 100:,} is {a * b + off:,}",
]
RARER: list[Form] = [
    lambda a, b, off: rf"\(\frac{{{a * b}}}{{{b}}} = {a + off}\)",
    lambda a, b, off: f"{b}^2 + {a} = {b * b + a + off}",
]
ANSWERS = {
    "all right": (PLAIN, 0, 1),
    "one wrong": (PLAIN, 1, 1),
    "all with fractions or powers": (RARER, 0, None),
}


def answer(forms: list[Form], wrong: int, seed: int) -> str:
    """300 words with ten equations, whose figures differ each time."""
    sums = (
        forms[(n + seed) % len(forms)](1000 + seed * 13 + n * 7, 20 + n, 93 * (n < wrong))
        for n in range(10)
    )
    return "".join(f"{PROSE}Here the cost is {equation}. " for equation in sums)


def check(text: str) -> list[Finding]:
    return check_text(text, ArithmeticGuard(Context()))


for name, (forms, wrong, target) in ANSWERS.items():
    assert len(check(answer(forms, 10, 0))) == 10, "an equation that is not read costs nothing"
    times = [milliseconds(partial(check, answer(forms, wrong, seed))) for seed in range(2000)]
    report(f"300 words with ten equations, {name}", percentile(times, 50), "ms", target)
for name, text in [("9**9**9**9", "9**9**9**9"), ("A million digits", "9" * 10**6)]:
    report(f"{name}, stated", milliseconds(partial(check, f"{text} + 1 = 2")), "ms", 100)
    asked = partial(Calculator(), {"expression": text})
    report(f"{name}, in the calculator", milliseconds(asked), "ms", 100)
finish()
