"""Reads a Markdown file with front matter into a document."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from pathlib import Path

import yaml
from dateutil import parser

from handrail.errors import HandrailError, suggestion
from handrail.files import read_text
from handrail_validators.documents.document import Document

SUFFIXES = (".md", ".markdown")

_FIELDS = ("id", "title", "version", "effective")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
# The parser fills in what is missing from its default, so two defaults expose a partial date.
_DEFAULTS = [datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC)]
_NAME = re.compile(r"\w[\w.+-]{0,99}")


def document_files(paths: Iterable[Path]) -> Iterator[Path]:
    """Files as they are named, and the Markdown files below folders."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        for found in sorted(path.rglob("*")):
            hidden = any(part.startswith(".") for part in found.relative_to(path).parts)
            if found.suffix.lower() in SUFFIXES and found.is_file() and not hidden:
                yield found


def read_document(path: Path, size_limit: int) -> Document:
    if path.is_file() and path.stat().st_size > size_limit:
        raise HandrailError(f"{path}: it is over `limits.document_size`, {size_limit:,} bytes.")
    text = read_text(path)
    try:
        return _parse(text)
    except HandrailError as error:
        raise HandrailError(f"{path}: {error}") from None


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


def _parse(text: str) -> Document:
    front = _FRONT_MATTER.match(text)
    if not front:
        raise HandrailError(
            f"it has no front matter. Start it with `---`, then {', '.join(_FIELDS)}."
        )
    try:
        loaded = yaml.load(front[1], yaml.BaseLoader)  # Every value stays text: 3.10 is not 3.1.
    except yaml.YAMLError as error:
        reason = getattr(error, "problem", None) or "it cannot be read"
        raise HandrailError(f"its front matter is not valid YAML: {reason}.") from None
    given = {str(k).lower(): v for k, v in loaded.items()} if isinstance(loaded, dict) else {}
    fields = {name: value.strip() for name, value in given.items() if isinstance(value, str)}
    for name in _FIELDS:
        if not fields.get(name):
            near = [key for key in given if f"`{name}`" in suggestion(key, _FIELDS)]
            hint = f" Is `{near[0]}` meant to be that?" if near and near[0] != name else ""
            raise HandrailError(f"its front matter has no `{name}`.{hint}")
    for name in ("id", "version"):
        if not _NAME.fullmatch(fields[name]):
            raise HandrailError(
                f"`{name}: {fields[name]}` cannot be cited. Use letters, digits, dots and dashes."
            )
    body = text[front.end() :].strip("\n")
    if not body.strip():
        raise HandrailError("it has no text below its front matter.")
    effective = read_date(fields["effective"])
    return Document(fields["id"], fields["title"], fields["version"], effective, body)
