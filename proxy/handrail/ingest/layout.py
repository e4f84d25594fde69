"""Makes Markdown of lines that have no markup, finding headings as a reader would."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from handrail_validators.documents.outline import LABELS

_NUMBERED = re.compile(
    rf"(?:(?i:{LABELS})\s+(?P<labelled>\d+[A-Z]?(?:\.\d+)*|[A-Z]|[IVXL]+)\b[.:]?"
    r"|(?P<number>(?:\d{1,3}[A-Z]?|[A-Z](?=\.))(?:\.\d{1,3}[A-Z]?)*)\.?(?=\s))\s*[-–—]?\s*(?P<name>.*)"
)
_ITEM = re.compile(
    r"[-*•·▪]\s|\(?\w{1,3}\)\s|\d{1,3}(?:\.\d{1,3})*\.\s|\d{1,3}(?:\.\d{1,3})+\s+[A-Z]"
)
_LONGEST_HEADING = 12


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    prominent: bool = False
    """It is set larger or bolder than the body."""


def to_markdown(lines: Iterable[Line]) -> str:
    """An empty line ends a paragraph, and a page marker passes through."""
    return "\n\n".join(_blocks([*lines, Line("")]))


def _blocks(lines: list[Line]) -> Iterator[str]:
    paragraph: list[str] = []
    for line, following in zip(lines, [*lines[1:], Line("")], strict=True):
        text = " ".join(line.text.split())
        underlined = bool(re.fullmatch(r"\s*(?:-{3,}|={3,})\s*", following.text))
        apart = not paragraph or paragraph[-1].endswith((".", ":", "!", "?", ")"))
        depth = _heading_depth(text, line.prominent or underlined, not following.text.strip())
        depth *= apart or line.prominent
        rule = not re.search(r"\w", text)
        if paragraph and (
            rule or depth or text.startswith("<!--") or (apart and _ITEM.match(text))
        ):
            yield re.sub(r"^[•·▪]", "-", " ".join(paragraph))
            paragraph = []
        if depth or text.startswith("<!--"):
            yield f"{'#' * depth} {text}".lstrip()
        elif not rule:
            paragraph.append(text.removeprefix("#"))


def _heading_depth(text: str, prominent: bool, stands_alone: bool) -> int:
    words = text.split()
    if not any(map(str.isalpha, text)) or len(words) > _LONGEST_HEADING or text.startswith("<!--"):
        return 0
    if numbered := _NUMBERED.fullmatch(text):
        name = numbered["name"]
        sentence = name.endswith((",", ";", ":")) or (
            name.endswith(".") and not _is_title_case(name)
        )
        if prominent or (
            not (sentence or name[:1].islower()) and (stands_alone or _is_title_case(name))
        ):
            return min(6, 2 + (numbered["labelled"] or numbered["number"]).count("."))
        return 0
    titled = stands_alone and not text.endswith((".", ",", ";", ":")) and _is_title_case(text)
    return 2 * (prominent or (titled and not _ITEM.match(text)))


def _is_title_case(text: str) -> bool:
    return not any(word[0].islower() and len(word) > 4 for word in text.split())
