"""Takes footnotes out of the text that they stand under."""

import re
from collections import defaultdict
from collections.abc import Iterator

from handrail.ingest.pdf.blocks import Column, Note, Table
from handrail.ingest.pdf.lines import Line
from handrail.ingest.pdf.page import Box, Page, Style, Word

MARK = re.compile(r"\d{1,3}[a-z]?|[a-z]|[*†‡§#]{1,3}")
_MARKS = re.compile(rf"[(\[]?(?:{MARK.pattern})(?:,(?:{MARK.pattern}))*[,)\]]?")
_LENGTH = re.compile(r"(?<![A-Za-z])(?:[kcm]?m|ft)$")
_OPENING = re.compile(r"(\d{1,3})[.)]?|([*†‡]{1,3})")


class Notes:
    """The notes of the pages read so far, and the words that refer to them."""

    def __init__(self, body: Style) -> None:
        self.found: list[Note] = []
        self.references: set[Word] = set()
        self._body = body
        self._waiting: dict[str, list[Word]] = {}
        """Superscripts that no note has answered yet. An endnote may."""

    def take(self, page: Page, columns: list[Column]) -> None:
        """The last note of one column may run on to the next."""
        raised: dict[str, list[Word]] = defaultdict(list)
        for line in (line for column in columns for line in _lines(column)):
            for mark, word in _marks(line):
                raised[mark].append(word)
        for mark, words in raised.items():
            # An endnote's own number is the only one on its page, and answers an earlier one.
            earlier = self._waiting.get(mark, [])[:1] if len(words) == 1 else []
            self._waiting[mark] = words + earlier
        marks = set(raised)
        for column in columns:
            open_note = bool(self.found) and self.found[-1].page >= page.number - 1
            start = _start(column, page, self._body, marks, open_note)
            column.items, foot = column.items[:start], column.items[start:]
            for line in (item for item in foot if isinstance(item, Line)):
                if note := _open(line, page, marks):
                    self.found.append(note)
                    self.references.update(self._waiting.pop(note.mark, []))
                    marks.discard(note.mark)
                else:
                    self.found[-1].lines.append(line)


def _lines(column: Column) -> Iterator[Line]:
    for item in column.items:
        if isinstance(item, Table):
            yield from (line for row in item.rows for cell in row for line in cell.lines)
        else:
            yield item


def _marks(line: Line) -> Iterator[tuple[str, Word]]:
    for last, word in zip([None, *line.words], line.words, strict=False):
        power = last and word.text in "23" and _LENGTH.search(last.text)
        if line.raises(word) and not power and _MARKS.fullmatch(word.text):
            for mark in MARK.findall(word.text):
                yield mark, word


def _open(line: Line, page: Page, marks: set[str]) -> Note | None:
    """The note that the line starts, if it starts with a mark that the page uses."""
    first, *rest = line.words
    if line.raises(first) and MARK.fullmatch(first.text):
        return Note(page.number, first.text, [Line(rest)])
    found = _OPENING.fullmatch(first.text)
    if found and (found[1] or found[2]) in marks:
        return Note(page.number, found[1] or found[2], [Line(rest)] if rest else [])
    return None


def _start(column: Column, page: Page, body: Style, marks: set[str], open_note: bool) -> int:
    """Where the notes start: in the small print at the foot, at a mark or under a short rule."""
    items = column.items
    foot: list[tuple[int, Line]] = []
    for at in reversed(range(len(items))):
        line = items[at]
        if not isinstance(line, Line):
            break
        separated = at > 0 and _is_separated(items[at - 1].box, line, page)
        foot.append((at, line))
        if separated:
            opens = any(_open(each, page, marks) for _, each in foot)
            small = all(_is_small(each, body) for _, each in foot)
            goes_on = small and open_note and (opens or line.text[0].islower())
            if goes_on or _open(line, page, marks):
                return at
    start = len(items)
    for at, line in foot:
        if not _is_small(line, body):
            break
        if _open(line, page, marks) or (line.tag.role == "Note" and open_note):
            start = at
    return start


def _is_small(line: Line, body: Style) -> bool:
    return line.style.size < 0.94 * body.size or line.tag.role == "Note"


def _is_separated(above: Box, line: Line, page: Page) -> bool:
    """Whether the short rule that typesetters put over footnotes is just above the line."""
    return any(
        above.bottom + 2 < rule.y < line.box.top + 2
        and line.box.top - rule.y < 2 * line.style.size
        and 30 < rule.width < 0.45 * page.box.width
        and -30 < rule.left - line.box.left < 5
        for rule in page.rules
    )
