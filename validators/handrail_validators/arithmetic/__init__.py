"""Rechecks the arithmetic that an answer shows."""

from handrail_validators.arithmetic.guard import ArithmeticGuard

__all__ = ["ArithmeticGuard"]
