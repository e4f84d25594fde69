"""A document's id, title, version and date: from front matter, a manifest or flags."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime

import yaml
from dateutil import parser

from handrail.codec import Json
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
_SHORT_NUMBERS = re.compile(r"\s*(?!\d{4}\b)(\d\d)([-/. ]?)(\d\d?)\2(\d\d?)\b")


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
    if short := _SHORT_NUMBERS.match(text):  # 25/03/14 is also the 14th of March 2025.
        year, month, day = map(int, short.group(1, 3, 4))
        with suppress(ValueError):
            readings.add(date(2000 + year, month, day))
    if len(readings) > 1:
        raise HandrailError(f"`{text}` could be more than one day. Write it as 2025-01-31.")
    return readings.pop()


def corrections(title: str | None, effective: str | None, collections: str | None) -> Json:
    changes: Json = {"title": title} if title else {}
    changes |= {"effective": read_date(effective)} if effective else {}
    changes |= {} if collections is None else {"collections": collections_in(collections)}
    if not changes:
        raise HandrailError("Give a title, an effective date or collections to change.")
    return changes


def collections_in(text: str) -> tuple[str, ...]:
    return tuple(sorted({name.strip() for name in re.split("[,;]", text)} - {""}))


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
    return {field_name(k): v.strip() for k, v in given.items() if isinstance(v, str)}, text[
        front.end() :
    ]


def missing(name: str, given: Iterable[str]) -> HandrailError:
    near = [key for key in given if key != name and f"mean `{name}`" in suggestion(key, FIELDS)]
    hint = (
        f"Is `{near[0]}` meant to be that?"
        if near
        else f"Give it in front matter, a manifest or --{name}."
    )
    return HandrailError(f"it has no `{name}`. {hint}")


def field_name(name: object) -> str:
    """`effective` for "Effective date"."""
    key = re.sub(r"[\W_]", "", str(name)).casefold()
    return _OTHER_NAMES.get(key, key)
