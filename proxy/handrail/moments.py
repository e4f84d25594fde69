"""Reads a point in time as people give it."""

import re
from datetime import UTC, datetime, timedelta

from handrail.errors import HandrailError

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def read_moment(text: str | None) -> datetime | None:
    """In UTC, without a zone. `7d` is that long ago."""
    if not (text := (text or "").strip()):
        return None
    try:
        if ago := re.fullmatch(r"(\d{1,5})([mhdw])", text):
            moment = datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        else:
            moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        examples = "2026-03-01, 2026-03-01T14:00 or 7d"
        raise HandrailError(f"`{text[:40]}` should be a time such as {examples}.") from None
