"""What every guard's part of a policy may say."""

from typing import Literal

from handrail.settings import Settings

Mode = Literal["enforce", "observe"]
OnError = Literal["block", "pass"]


class GuardSettings(Settings):
    mode: Mode | None = None
    """Overrides the tenant's `mode` for this guard."""
    on_error: OnError | None = None
    """Overrides the tenant's `on_error` for this guard."""
