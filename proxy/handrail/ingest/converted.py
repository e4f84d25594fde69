"""What the reader of any file format returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Converted:
    text: str
    """Markdown, in the form that `handrail_validators.documents.outline` reads."""
    warnings: tuple[str, ...] = ()
    """What looks doubtful about the reading, for the person who imports the file."""
