"""The arithmetic guard on an ordinary answer, and on what it must decline."""

from functools import partial

from _timing import finish, milliseconds, percentile, report

from handrail_validators import ArithmeticGuard, Context, check_text
from handrail_validators.arithmetic.calculator import Calculator

PROSE = (
    "The team reviewed this part of the book with care, and found nothing that would change the "
    "outlook for the quarter. "
)


FORMS = {
    "plain": lambda a, b: f"${a:,} × {b} = ${a * b:,}" if b % 2 else f"{a:,} + {b} = {a + b:,}",
    "percentage": lambda a, b: f"{b}% of ${a * 100:,} = ${a * b:,}",
    "wrong": lambda a, b: f"${a:,} × {b} = ${a * b + 90:,}",
}


def answer(form: str, seed: int) -> str:
    """300 words with ten equations, whose figures differ each time."""
    sums = (FORMS[form](1000 + seed * 13 + n * 7, 20 + n) for n in range(10))
    return "".join(f"{PROSE}Here the cost is {equation}. " for equation in sums)


def check(text: str) -> None:
    check_text(text, ArithmeticGuard(Context()))


for form in FORMS:
    times = [milliseconds(partial(check, answer(form, seed))) for seed in range(500)]
    report(f"300 words with ten {form} equations, median", percentile(times, 50), "ms", 1)
for name, text in [("9**9**9**9", "9**9**9**9"), ("A million digits", "9" * 10**6)]:
    report(f"{name}, stated", milliseconds(partial(check, f"{text} + 1 = 2")), "ms", 100)
    asked = partial(Calculator(), {"expression": text})
    report(f"{name}, in the calculator", milliseconds(asked), "ms", 100)
finish()
