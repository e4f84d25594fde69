"""Decides which paragraphs are headings, and how deep, from what the file says of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from handrail.ingest.markdown.blocks import Paragraph
from handrail.ingest.markdown.headings import could_be_heading, reads_as_prose
from handrail.ingest.word.fields import kind_of
from handrail.ingest.word.package import whole
from handrail.ingest.word.styles import Style

_BODY_TEXT = 9
"""The outline level of what is no heading. Headings have 0 to 8."""
_BUILT_IN = re.compile(r"heading ?([1-9])")
_NAMED_AS_HEADING = re.compile(r"head(?:ing|line)?(?![a-z])")
_STYLE_SWITCH = re.compile(r'\\t\s+"([^"]*)"')
_LISTS_FIGURES = re.compile(r"\\[ac]\b")


@dataclass(frozen=True, slots=True)
class Styled:
    paragraph: Paragraph
    style: Style
    own_level: str | None
    """The outline level that is set on the paragraph itself."""
    in_table: bool


def mark_headings(paragraphs: Sequence[Styled], field_codes: Iterable[str]) -> None:
    levels = _levels(paragraphs, _listed_styles(field_codes))
    clause_styles = _clause_styles(paragraphs, levels)
    cover = len(list(takewhile(lambda level: level == _BODY_TEXT, levels)))
    titles = [one.paragraph for one in paragraphs[: cover + 1] if _is_title(one)]
    above = top = 1 if titles else 0
    for one, level in zip(paragraphs, levels, strict=True):
        if (one.style.name, level) in clause_styles or reads_as_prose(one.paragraph.text):
            continue
        if level < _BODY_TEXT:
            above = one.paragraph.depth = top + level + 1
        elif _is_title(one):  # Further on, it heads a section.
            above = one.paragraph.depth = top + 1
        elif _is_named_as_heading(one):
            one.paragraph.depth = above + 1
    for title in titles:
        title.depth = 1


def _listed_styles(field_codes: Iterable[str]) -> dict[str, int]:
    """The levels that tables of contents give to styles: `TOC \\t "Clause,1,Subclause,2"`."""
    listed = {}
    for code in field_codes:
        switch = _STYLE_SWITCH.search(code)
        if switch and kind_of(code) == "TOC" and not _LISTS_FIGURES.search(code):
            entries = [entry.strip() for entry in re.split("[,;]", switch[1].lower())]
            for name, level in zip(entries[::2], entries[1::2], strict=False):
                listed[name] = max(whole(level, 1) - 1, 0)
    listed.pop("caption", None)
    return listed


def _levels(paragraphs: Sequence[Styled], listed: dict[str, int]) -> list[int]:
    """A listed style's paragraphs that have no level take the one that its others have."""
    declared = list(map(_declared_level, paragraphs))
    seen: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for one, level in zip(paragraphs, declared, strict=True):
        if level < _BODY_TEXT:
            seen[one.style.name][level] += 1
    usual = {name: seen[name].most_common(1)[0][0] for name in listed if name in seen}
    by_style = listed | usual
    return [
        level if level < _BODY_TEXT else by_style.get(one.style.name, _BODY_TEXT)
        for one, level in zip(paragraphs, declared, strict=True)
    ]


def _declared_level(one: Styled) -> int:
    if built_in := _BUILT_IN.fullmatch(one.style.name):
        return int(built_in[1]) - 1
    return whole(one.own_level or one.style.paragraph.get("outlineLvl"), _BODY_TEXT)


def _clause_styles(paragraphs: Sequence[Styled], levels: list[int]) -> set[tuple[str, int]]:
    """Where most of a style's paragraphs are prose, its short ones are clauses too."""
    prose_lead: Counter[tuple[str, int]] = Counter()
    for one, level in zip(paragraphs, levels, strict=True):
        prose_lead[one.style.name, level] += 1 if reads_as_prose(one.paragraph.text) else -1
    return {style for style, lead in prose_lead.items() if lead > 0}


def _is_title(one: Styled) -> bool:
    return one.style.name == "title" and not reads_as_prose(one.paragraph.text)


def _is_named_as_heading(one: Styled) -> bool:
    """Its style has no level, but a name such as "Clause Heading"."""
    if one.in_table or "table" in one.style.name:
        return False
    return bool(_NAMED_AS_HEADING.search(one.style.name)) and could_be_heading(one.paragraph)
