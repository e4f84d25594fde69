"""Removes what is printed around the text: watermarks, running headers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from handrail.ingest.pdf.lines import Line, fragments, lines_of, words_of
from handrail.ingest.pdf.page import Box, Page, Style, Word

_MOST_LINES = 6
_BAND = 0.16
"""The share of a page's height, at each end, where a header or footer may be."""
_OUTSKIRTS = 0.06
"""The share that is too near the edge for the body."""
_PAGE_NUMBER = re.compile(r"page (?:\| )?\d+(?: ?(?:of|/) ?\d+)?", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"[-–(\[ ]*(?:\d{1,4}(?: ?(?:of|/) ?\d+)?|[ivx]{1,5})[-–)\] ]*")

_Key = tuple[object, ...]


def remove_watermarks(pages: list[Page], body: Style) -> None:
    pages_with: Counter[str] = Counter()
    for page in pages:
        pages_with.update({word.text for word in page.words if word.slanted or word.faint})
    repeated = {text for text, count in pages_with.items() if count > max(1, len(pages) / 2)}
    for page in pages:
        page.remove(w for w in page.words if _is_watermark(w, page, body, w.text in repeated))


def _is_watermark(word: Word, page: Page, body: Style, repeated: bool) -> bool:
    if word.tag.role == "Pagination" and _from_edge(word.baseline, page) > 2 * _BAND:
        return word.slanted or word.faint or word.style.size > 1.5 * body.size
    if word.slanted:  # The labels of a chart may be slanted too.
        return repeated or word.faint or word.style.size > 1.5 * body.size
    return word.faint and word.style.size > (2 if repeated else 4) * body.size


def remove_running_lines(pages: list[Page], body: Style) -> None:
    """A line goes if it recurs in one place near the edge, and stands apart from the text."""
    _remove_declared(pages)
    lines = [lines_of(page.words) for page in pages]
    found_on: dict[_Key, set[int]] = defaultdict(set)
    for page, own in zip(pages, lines, strict=True):
        for line in own[:_MOST_LINES] + own[-_MOST_LINES:]:
            for key in _keys(line, page, body):
                found_on[key].add(page.number)
    enough = 2 if len(pages) <= 4 else 3
    recurring = {key for key, numbers in found_on.items() if _is_regular(numbers, enough)}
    everywhere = {key for key in recurring if len(found_on[key]) >= max(5, 0.8 * len(pages))}
    for page, own in zip(pages, lines, strict=True):
        for inwards in (own, own[::-1]):
            page.remove(words_of(_running(inwards, page, body, recurring)))
            if _is_crowded_header(inwards, page, body, everywhere):
                page.remove(inwards[0].words)


def _is_crowded_header(inwards: list[Line], page: Page, body: Style, everywhere: set[_Key]) -> bool:
    """A line in small type on nearly every page need not stand apart from the text."""
    if len(inwards) < 2 or _same_table(inwards[0], inwards[1], page):
        return False
    line = inwards[0]
    return line.style.size < body.size and not everywhere.isdisjoint(_keys(line, page, body))


def _is_regular(numbers: set[int], enough: int) -> bool:
    """A header is on every page of a stretch, or every other. Chance repeats are scattered."""
    near = [n for n in numbers if not numbers.isdisjoint((n - 2, n - 1, n + 1, n + 2))]
    return len(near) >= max(enough, len(numbers) / 2)


def _remove_declared(pages: list[Page]) -> None:
    """A header that does not recur, such as a letterhead with a date, says something new."""
    declared = [
        (page, line, re.sub(r"\d+|\b[ivx]+\b", "#", line.text))
        for page in pages
        for line in fragments(word for word in page.words if word.tag.role == "Pagination")
    ]
    found_on: dict[str, set[int]] = defaultdict(set)
    for page, _, shape in declared:
        found_on[shape].add(page.number)
    for page, line, shape in declared:
        if len(found_on[shape]) > 1 or _PAGE_NUMBER.fullmatch(line.text):
            page.remove(line.words)


def _from_edge(y: float, page: Page) -> float:
    return min(y - page.box.top, page.box.bottom - y) / page.box.height


def _keys(line: Line, page: Page, body: Style) -> Iterator[_Key]:
    """What the line would share with its like on other pages."""
    distance = _from_edge(line.baseline, page) * page.box.height
    if distance > _BAND * page.box.height or line.raises(line.words[0]):  # Footnotes recur too.
        return
    sentence = line.text.endswith(".") and line.style.size >= body.size
    if sentence and distance > 1.4 * _OUTSKIRTS * page.box.height:
        return  # Pages that are made from one template repeat their sentences.
    shapes: list[_Key] = [(line.text,)]
    # "Schedule 2" at the top of page 2 is a heading, though it counts with the pages.
    prominent = line.style.size > body.size + 1 or (line.bold and len(line.pieces) == 1)
    if not prominent or _PAGE_NUMBER.search(line.text):
        for number in re.finditer(r"\d{1,4}", line.text[:300]):
            rest = line.text[: number.start()], line.text[number.end() :]
            shapes.append((*rest, int(number[0]) - page.number))
    for piece in (line.pieces[0], line.pieces[-1]):
        if piece.text.isdecimal() and len(piece.text) < 5 and line.style.size <= body.size + 1:
            shapes.append((int(piece.text) - page.number,))
    for shape in shapes:
        for place in (distance // 4, distance // 4 + 1):  # Two, so that near places share one.
            yield line.baseline < page.box.y, place, line.style.size, *shape


def _running(inwards: list[Line], page: Page, body: Style, recurring: set[_Key]) -> list[Line]:
    """The header or the footer, given the page's lines from that end."""
    gaps = [abs(a.baseline - b.baseline) for a, b in pairwise(inwards)]
    wide = min(1.4 * median(gaps), 2.6 * body.size) if gaps else 0
    count = 0
    for at, line in enumerate(inwards[:_MOST_LINES]):
        if at == 0 and _PAGE_NUMBER.fullmatch(line.text):
            count = 1
            continue
        edge = _from_edge(line.baseline, page)
        number = edge < _BAND and bool(_BARE_NUMBER.fullmatch(line.text))
        recurs = not recurring.isdisjoint(_keys(line, page, body))
        if at == len(gaps):
            return inwards if number else inwards[:count]
        if not (recurs or (number and at == 0 and gaps[at] > wide)):
            break
        if _same_table(line, inwards[at + 1], page):
            continue
        small = line.style.size < 0.85 * body.size
        if gaps[at] > wide or edge < _OUTSKIRTS or number or small:
            count = at + 1
    return inwards[:count]


def _same_table(line: Line, inner: Line, page: Page) -> bool:
    """Column headings recur at the top of each page, as a header does."""
    top, bottom = sorted((line.box.y, inner.box.y))
    inner_rules = [rule for rule in page.rules if line.box.left < rule.x < line.box.right]
    if _spanned(inner_rules, top, bottom):
        return True
    if len(line.pieces) < 2 or len(line.pieces) != len(inner.pieces):
        return False
    pairs = zip(line.pieces, inner.pieces, strict=True)
    return bottom - top < 3 * line.style.size and all(a.box.shares_width(b.box) for a, b in pairs)


def _spanned(rules: list[Box], top: float, bottom: float) -> bool:
    """Whether upright rules run without a break from one height to the other."""
    for rule in sorted(rules, key=lambda rule: rule.top):
        if rule.top <= top + 2:
            top = max(top, rule.bottom)
    return top >= bottom
