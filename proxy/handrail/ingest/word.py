"""DOCX to Markdown, with the numbers that Word shows but does not store."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import docx
from docx.table import Table

from handrail.errors import HandrailError
from handrail.ingest.layout import Line, to_markdown
from handrail_validators.text.number_words import roman

_MOST_EXPANSION = 512 * 2**20


def docx_to_markdown(data: bytes) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_EXPANSION:
                raise HandrailError("it expands to over 512 MiB.")
        document = docx.Document(io.BytesIO(data))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise HandrailError("it is encrypted, damaged, or not a DOCX file.") from None
    numbering = _Numbering(document)
    return "\n\n".join(
        _table(block) if isinstance(block, Table) else _paragraph(block, numbering)
        for block in document.iter_inner_content()
    )


def _paragraph(paragraph: Any, numbering: "_Numbering") -> str:
    # Tracked insertions count, which `paragraph.text` would leave out.
    own = "".join(run.text for run in paragraph._p.xpath(".//w:r[not(ancestor::w:del)]"))
    text = " ".join(f"{numbering.next(paragraph)} {own}".split())
    names = [style.name or "" for style in _styles(paragraph)]
    depths = (
        1 if n == "Title" else 1 + int(n[-1]) for n in names if re.fullmatch(r"Title|Heading \d", n)
    )
    if own.strip() and (depth := next(depths, 0)):
        return f"{'#' * min(depth, 6)} {text}"
    runs = [run for run in paragraph.runs if run.text.strip()]
    return to_markdown([Line(text, True)]) if runs and all(run.bold for run in runs) else text


def _table(table: Table) -> str:
    rows = [[" ".join(c.text.replace("|", "/").split()) for c in row.cells] for row in table.rows]
    width = max(map(len, rows), default=0)
    lines = [*rows[:1], ["---"] * width, *rows[1:]]
    return "\n".join(f"| {' | '.join([*cells, *[''] * (width - len(cells))])} |" for cells in lines)


def _styles(paragraph: Any) -> Iterator[Any]:
    style = paragraph.style
    for _ in range(8):
        if style is not None:
            yield style
            style = style.base_style


class _Numbering:
    def __init__(self, document: Any) -> None:
        related = [
            r.target_part for r in document.part.rels.values() if r.reltype.endswith("/numbering")
        ]
        self._root = related[0].element if related else None
        self._counts: defaultdict[str, list[int]] = defaultdict(lambda: [0] * 9)

    def next(self, paragraph: Any) -> str:
        holders = [paragraph._p, *(style.element for style in _styles(paragraph))]
        ids, levels = (
            [
                value
                for holder in holders
                for value in holder.xpath(f"./w:pPr/w:numPr/w:{name}/@w:val")
            ]
            for name in ("numId", "ilvl")
        )
        if self._root is None or not ids or not ids[0].isdecimal():
            return ""
        lists = self._root.xpath(f"./w:num[@w:numId={ids[0]}]/w:abstractNumId/@w:val")
        if not lists or not lists[0].isdecimal():
            return ""
        level, counts = min(8, int(levels[0]) if levels else 0), self._counts[lists[0]]
        counts[level:] = [counts[level] + 1, *[0] * (8 - level)]

        def setting(at: int, name: str, default: str) -> str:
            path = (
                f"./w:abstractNum[@w:abstractNumId={lists[0]}]/w:lvl[@w:ilvl={at}]/w:{name}/@w:val"
            )
            return str(next(iter(self._root.xpath(path)), default))  # type: ignore[union-attr]

        def shown(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            number = max(1, counts[at]) + int(setting(at, "start", "1")) - 1
            return _spell(number, setting(at, "numFmt", "decimal"))

        if setting(level, "numFmt", "") == "bullet":
            return "-"
        return re.sub(r"%([1-9])", shown, setting(level, "lvlText", ""))


def _spell(number: int, form: str) -> str:
    text = str(number)
    if form.endswith("Letter"):
        text = chr(ord("A") + (number - 1) % 26)
    elif form.endswith("Roman"):
        text = roman(number)
    return text.lower() if form.startswith("lower") else text
