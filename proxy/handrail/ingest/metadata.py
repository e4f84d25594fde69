"""A document's id, title, version and date: from front matter, a manifest or flags."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime

import yaml
from dateutil import parser

from handrail.errors import HandrailError, suggestion

FIELDS = ("id", "title", "version", "effective", "collections")
Metadata = dict[str, str]

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
# The parser fills in what is missing from its default, so two defaults expose a partial date.
_DEFAULTS = [datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC)]
_OTHER_NAMES = {
    "collection": "collections",
    "path": "file",
    "filename": "file",
    "effectivedate": "effective",
}
_FORMULA = tuple("=+-@")


def read_date(text: str) -> date:
    """Any complete spelling of a date that has only one reading."""
    orders = [False] if re.match(r"\s*\d{4}", text) else [False, True]
    try:
        readings = {
            parser.parse(text, default=default, dayfirst=day_first, ignoretz=True).date()
            for default in _DEFAULTS
            for day_first in orders
        }
    except (ValueError, OverflowError):
        raise HandrailError(f"`{text}` is not a date. Write it as 2025-01-31.") from None
    if len(readings) > 1:
        raise HandrailError(f"`{text}` could be more than one day. Write it as 2025-01-31.")
    return readings.pop()


def split_front_matter(text: str) -> tuple[Metadata, str]:
    front = _FRONT_MATTER.match(text)
    if not front:
        return {}, text
    try:
        loaded = yaml.load(front[1], yaml.BaseLoader)  # Every value stays text: 3.10 is not 3.1.
    except yaml.YAMLError as error:
        reason = getattr(error, "problem", None) or "it cannot be read"
        raise HandrailError(f"its front matter is not valid YAML: {reason}.") from None
    if not isinstance(loaded, dict):
        return {}, text
    given = {key: ",".join(map(str, v)) if isinstance(v, list) else v for key, v in loaded.items()}
    return {_field(k): v.strip() for k, v in given.items() if isinstance(v, str)}, text[
        front.end() :
    ]


def read_manifest(text: str) -> dict[str, Metadata]:
    """By file, in lower case. Rows above the header, and empty ones, are passed over."""
    for delimiter in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise HandrailError(f"it is not valid CSV: {error}.") from None
        for at, row in enumerate(rows):
            if "file" in (header := list(map(_field, row))) and not {*header}.isdisjoint(FIELDS):
                return _entries(header, rows[at + 1 :], first_line=at + 2)
    raise HandrailError(f"it has no header row. The columns are file, {', '.join(FIELDS)}.")


def write_manifest(entries: Mapping[str, Metadata]) -> str:
    sheet = io.StringIO()
    rows = ([name, *(entry.get(field, "") for field in FIELDS)] for name, entry in entries.items())
    safe = ([f"'{cell}" if cell.startswith(_FORMULA) else cell for cell in row] for row in rows)
    csv.writer(sheet, lineterminator="\n").writerows([["file", *FIELDS], *safe])
    return sheet.getvalue()


def missing(name: str, given: Iterable[str]) -> HandrailError:
    near = [key for key in given if key != name and f"mean `{name}`" in suggestion(key, FIELDS)]
    hint = (
        f"Is `{near[0]}` meant to be that?"
        if near
        else f"Give it in front matter, a manifest or --{name}."
    )
    return HandrailError(f"it has no `{name}`. {hint}")


def _entries(header: list[str], rows: list[list[str]], first_line: int) -> dict[str, Metadata]:
    entries: dict[str, Metadata] = {}
    for line, row in enumerate(rows, first_line):
        cells = [re.sub(r"^'(?=[=+@\d-])", "", " ".join(cell.split())) for cell in row]
        if any(cells[len(header) :]):
            raise HandrailError(
                f"line {line} has more cells than the header. Quote cells with commas."
            )
        entry = {key: cell for key, cell in zip(header, cells, strict=False) if cell}
        name = entry.pop("file", "").replace("\\", "/").removeprefix("./").casefold()
        if name and name != "file" and entries.setdefault(name, entry) != entry:
            raise HandrailError(f"line {line} lists {name} a second time.")
    return entries


def _field(name: object) -> str:
    key = re.sub(r"[\W_]", "", str(name)).casefold()
    return _OTHER_NAMES.get(key, key)
