"""Reads labels: a word such as "section" or "stage", and the numbers that it makes into names."""

import re
from enum import Enum, auto
from typing import NamedTuple


class Family(Enum):
    """What a label names. People swap words within a family: "clause 4" for section 4."""

    PART = auto()
    ANNEX = auto()
    DISPLAY = auto()
    """A table, a figure or the like."""
    PAGE = auto()
    NOTE = auto()
    THING = auto()
    """Not a place in a document, or not only: Stage 2, room 14, version 3."""


# Each entry is a kind, then its other spellings. A plural in -s and a full stop need no entry.
_SPELLINGS = {
    Family.PART: """section sec sect s §, subsection sub-section, paragraph para par ¶,
        subparagraph sub-paragraph sub-para, clause cl, subclause sub-clause, article art,
        chapter ch chap, part, subpart, rule, regulation reg, provision, exclusion, recital,
        margin mn rz""",
    Family.ANNEX: """appendix appendices appendixes app, annex annexes annexure, schedule sch,
        exhibit, attachment""",
    Family.DISPLAY: "table, figure fig, box boxes, chart, diagram",
    Family.PAGE: "page p pp pg",
    Family.NOTE: "footnote fn, endnote",
    Family.THING: """step, stage, phase, level, tier, grade, band, zone, class, category, type,
        option, item, point, note, row, column, line, question, example, case, scenario, form,
        principle, standard, control, requirement, condition, title, volume vol, version ver,
        revision rev, number no nr, year, quarter, month, week, day, room, seat, gate, suite,
        unit, flat""",
}
_KINDS = {
    spelling: (entry.split()[0], family)
    for family, entries in _SPELLINGS.items()
    for entry in entries.split(",")
    for spelling in entry.split()
}
_EVERYDAY_KINDS = frozenset(["part", "rule", "page", "figure", "box", "margin", "schedule"])
_DETERMINERS = frozenset(
    "a an the this that each every per any one which same next last first your our their".split()
)
_SPELT = "one two three four five six seven eight nine ten eleven twelve".split()

_ITEM = r"\((?:\d{1,2}|[A-Za-z]{1,2}|[ivxIVX]{1,5})\)"
_FIRST_STEP = r"\d{1,4}[A-Za-z]{0,2}|[IVXL]{1,6}[A-Z]?|[A-Z](?:-?\d{1,3})?|[a-z](?=\.\d)"
_NEXT_STEP = rf"\.(?:\d{{1,4}}[A-Za-z]?|[A-Za-z]|[IVX]{{1,5}}|[ivx]{{1,5}})\b|\.?{_ITEM}"
_SPACED_ITEM = r" \((?:[a-z]|[ivx]{1,5})\)"
NUMBER = rf"(?:{_FIRST_STEP})(?:{_NEXT_STEP}|{_SPACED_ITEM})*+(?:(?<=\))|(?![\w'’]))"
"""The number of a part, as a pattern: 7.41, 11A, 46(a)(ii), IV.C, A-1."""

_NUMBER = re.compile(rf"{NUMBER}|(?:{_ITEM})+|(?i:{'|'.join(_SPELT)})\b(?!-)")
_COMPOUND = re.compile(r"\d{1,4}(?:[-/–]\d{1,4})+\b")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_AMOUNT_GOES_ON = re.compile(r" ?%|[,.:]\d|-[a-z]{3}")
_WORD_BEFORE_NUMBER = re.compile(
    rf"(?:(?P<sign>[§¶])[§¶]?|(?<![\w'’./-])(?P<word>[^\W\d_]++(?:-[a-z]+)?)(?P<stop>\.)?)"
    r"(?: (?i:nos?\.?|numbers?)(?= ?\d))?[ \xa0\u202f]?#?"
    rf"(?=[\d(]|[A-Z]+\b|[A-Z]\d|[a-z]\.\d|(?i:{'|'.join(_SPELT)})\b)"
)
_JOINT = re.compile(r"(?P<range> ?[-–—] ?| to | through )|,? (?:and|or|&|and/or) |, ?")
_LIST_ENDS = re.compile(r"[*_]*(?:\s*(?:[.,;:!?)\]|]|$)| (?:of|in|and|or)\b)")
_STEP = re.compile(r"[^\W_]+")
_MOST_NUMBERS = 20


class Number(NamedTuple):
    text: str
    """In full: the "(b)" of "46(a) and (b)" is 46(b), and the "Two" of "Stage Two" is 2."""
    start: int
    end: int


class Label(NamedTuple):
    start: int
    end: int
    kind: str
    """Singular, in full and in lower case: "paragraph" for "Paras." and for "¶"."""
    family: Family
    numbers: tuple[Number, ...]
    ranged: bool = False
    """Its numbers include the ends of a range."""

    def moved(self, by: int) -> "Label":
        numbers = tuple(Number(text, start + by, end + by) for text, start, end in self.numbers)
        return Label(self.start + by, self.end + by, self.kind, self.family, numbers, self.ranged)


def labels(text: str, at: int = 0) -> list[Label]:
    """In order: "paragraphs 7.3 and 7.4", "§5.5.1", "pp. 20–21", "Table A-1", "Stage 2"."""
    found: list[Label] = []
    while opening := _WORD_BEFORE_NUMBER.search(text, at):
        label = _read_label(text, opening)
        if label:
            found.append(label)
        at = label.end if label else opening.start() + 1
    return found


def label_at(text: str, at: int = 0) -> Label | None:
    """The label that starts exactly there."""
    opening = _WORD_BEFORE_NUMBER.match(text, at)
    return _read_label(text, opening) if opening else None


def family_of(word: str) -> Family | None:
    """Of a word that can open a label, such as "Sections"."""
    kind = _kind_of(word)
    return kind[1] if kind else None


def spellings(*families: Family) -> frozenset[str]:
    """The lower-case words that can open such labels, for a quick look before `labels`."""
    words = [word for word, (_, family) in _KINDS.items() if family in families]
    return frozenset([*words, *(f"{word}s" for word in words)])


def steps(number: str) -> tuple[str, ...]:
    """A number without its punctuation, so that B(5), b.5 and B-5 compare equal."""
    return tuple(_STEP.findall(number.casefold()))


def _kind_of(word: str) -> tuple[str, Family] | None:
    word = word.casefold()
    return _KINDS.get(word) or _KINDS.get(word.removesuffix("s"))


def _read_label(text: str, opening: re.Match[str]) -> Label | None:
    word = opening["sign"] or opening["word"]
    known = _kind_of(word)
    if known is None or not _opens_label(text, opening, *known):
        return None
    kind, family = known
    is_plural = word.casefold() not in _KINDS or word.casefold().endswith(("es", "pp"))
    is_plural = is_plural or opening[0].startswith(("§§", "¶¶")) or " nos" in opening[0]
    first = _number_at(text, opening.end())
    if not is_plural and (family is Family.DISPLAY or kind == "regulation"):
        # Table 3-1 and Regulation 2022/907 are one thing each.
        compound = _COMPOUND.match(text, opening.end())
        first = Number(compound[0], *compound.span()) if compound else first
    if first is None or not _is_a_name(text, word, first):
        return None
    numbers, ranged = _read_list(text, first, is_plural)
    return Label(opening.start(), numbers[-1].end, kind, family, numbers, ranged)


def _opens_label(text: str, opening: re.Match[str], kind: str, family: Family) -> bool:
    word = opening["word"]
    if word is None:
        return True
    is_short = word.casefold().removesuffix("s") != kind and len(word) <= 5
    if opening["stop"] and not is_short:
        return False  # The full stop ends a sentence.
    if not opening["stop"] and word.casefold() in ("no", "nos", "par", "app", "apps", "art"):
        return word[0].isupper() and word.casefold() != "no"
    if word in ("S", "SS"):
        return False
    if opening.end() == opening.end("word"):
        return word == "p"  # "p4" is a page, but "P1" is a priority and "rule(s)" a plural.
    if word.islower() and (family is Family.THING or kind in _EVERYDAY_KINDS):
        # In "in this case 30 days" and "a flat 20 dollars", the word is an ordinary noun.
        before = text[max(0, opening.start() - 8) : opening.start()].casefold().split()
        return not (before and before[-1] in _DETERMINERS)
    return True


def _is_a_name(text: str, word: str, number: Number) -> bool:
    """Tells "Part I" from "the part I meant", and "Stage Two" from "rules two teams"."""
    written = text[number.start : number.end]
    if written == "I" or written.casefold() in _SPELT:
        return word[0].isupper() or word in "§¶" or bool(_LIST_ENDS.match(text, number.end))
    return True


def _number_at(text: str, at: int) -> Number | None:
    found = _NUMBER.match(text, at)
    if found is None or _ORDINAL.fullmatch(found[0]) or _is_an_amount(text, found.end()):
        return None
    if found[0].casefold() in _SPELT:
        return Number(str(_SPELT.index(found[0].casefold()) + 1), *found.span())
    return Number(found[0].replace(" ", ""), *found.span())


def _is_an_amount(text: str, end: int) -> bool:
    """Whether the number that ends there is the start of 5%, 1,500, 9:30 or 30-day."""
    if text[end : end + 1] == ",":
        return re.match(r",\d{3}\b|,\d\d,\d", text[end : end + 6]) is not None
    return _AMOUNT_GOES_ON.match(text, end) is not None


def _read_list(text: str, first: Number, is_plural: bool) -> tuple[tuple[Number, ...], bool]:
    numbers, ranged = [first], False
    while joint := _JOINT.match(text, numbers[-1].end):
        if len(numbers) == _MOST_NUMBERS:
            break
        number = _number_at(text, joint.end())
        if number is None or not _continues(text, numbers[-1], number, joint[0], is_plural):
            break
        if number.text.startswith("("):
            parent = numbers[-1].text.rpartition("(")[0]
            number = Number(parent + number.text, number.start, number.end)
        numbers.append(number)
        ranged = ranged or bool(joint["range"])
    return tuple(numbers), ranged


def _continues(text: str, last: Number, number: Number, joint: str, is_plural: bool) -> bool:
    """The 4 of "sections 3 and 4" does, and the 30 of "section 3, 30 days" does not."""
    if number.text.startswith("("):
        return last.text.endswith(")")
    if last.text[0].isdigit() != text[number.start].isdigit():
        return False
    if joint in ("-", "–"):
        return True
    if re.fullmatch(r"(?:19|20)\d\d", number.text) and len(last.text) < 4:
        return False  # A year.
    ends_here = bool(_LIST_ENDS.match(text, number.end))
    is_compound = len(steps(number.text)) > 1 and len(steps(last.text)) > 1
    if joint.strip() in (",", "-", "–", "—"):
        return ends_here and (is_plural or is_compound)
    return is_plural or is_compound or ends_here
