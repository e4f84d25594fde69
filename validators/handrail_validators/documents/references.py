"""Writes the label that retrieval puts above a passage, and reads it when it is cited back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_LONGEST_HEADING = 80
_WOULD_BREAK_A_LABEL = re.compile(r'[\[\]|`"“”<>*\\\ufffc]')
_LIKE_A_PAGE = re.compile(r",(?= p\. \d+$)")
_REFERENCE = re.compile(
    r"\[(?P<id>\w[\w.+-]{0,99})@(?P<version>\w[\w.+-]{0,99})"
    r"(?: §(?P<label>[^\[\]\n]{1,400}?))?(?:, p\. (?P<page>\d{1,6}))?\]"
)


@dataclass(frozen=True, slots=True)
class Address:
    """Where a passage is. As a string: [expense-policy@2.0 §3.1, p. 4]."""

    id: str
    version: str
    label: str | None = None
    page: int | None = None

    def __str__(self) -> str:
        label = f" §{self.label}" if self.label else ""
        page = f", p. {self.page}" if self.page else ""
        return f"[{self.id}@{self.version}{label}{page}]"


def addresses(text: str) -> Iterator[tuple[Address, int, int]]:
    """Each with its start and end."""
    for found in _REFERENCE.finditer(text):
        page = int(found["page"]) if found["page"] else None
        yield Address(found["id"], found["version"], found["label"], page), *found.span()


def heading_as_label(heading: str) -> str:
    """Short, and with nothing that would end the label or change how the text around it reads."""
    label = " ".join(_WOULD_BREAK_A_LABEL.sub(" ", heading).split())
    if len(label) > _LONGEST_HEADING:
        label = label[:_LONGEST_HEADING].rsplit(" ", 1)[0] + "…"
    if label.count("(") != label.count(")"):
        label = " ".join(re.sub("[()]", " ", label).split())
    return _LIKE_A_PAGE.sub("", label)
