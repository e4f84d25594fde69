"""What can become of an exchange, from the least grave to the most."""

from typing import Literal, get_args

Verdict = Literal["pass", "flagged", "edited", "uncertain", "held", "blocked"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
