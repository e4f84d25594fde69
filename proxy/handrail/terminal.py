"""Text on its way to a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def without_controls(text: str) -> str:
    """For a document's text, whose line breaks, tabs and unusual spaces are part of it."""
    return _CONTROL.sub("?", text)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
