"""Reads and writes numerals in the notations that people use."""

import re
from fractions import Fraction
from typing import NamedTuple

MAX_DIGITS = 1000

_TIGHT_SEPARATOR = r"[.,'’\u00a0\u2009\u202f]|\{,\}|\{\.\}|,\\!|\\,"
NUMERAL = rf"(?:\d++(?:(?:{_TIGHT_SEPARATOR}|[ ](?=\d{{3}}(?![\d/])))\d++)*+|(?<![\w.])\.\d++)"
"""Matches greedily, even what no notation can read (2.4.1), so that no part is read alone."""

SCALES = {
    **dict.fromkeys(["thousand", "thousands", "tsd"], 3),
    **dict.fromkeys(["lakh", "lakhs", "lac", "lacs"], 5),
    **dict.fromkeys(["million", "millions", "millionen", "mio", "mn", "mln"], 6),
    **dict.fromkeys(["crore", "crores", "cr"], 7),
    **dict.fromkeys(["billion", "billions", "milliarden", "mrd", "bn"], 9),
    **dict.fromkeys(["trillion", "trillions", "tn"], 12),
}
"""Powers of ten by lower-case word."""

SCALE_LETTERS = {"k": 3, "K": 3, "m": 6, "M": 6, "MM": 6, "B": 9, "T": 12}
"""These count only when they touch the numeral."""

_SCALE = re.compile(r"(?P<gap>[ \xa0-]?)(?P<word>[A-Za-z]{1,10})(?![^\W_²³¹⁰-⁹])")
_USUAL = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?")
_SEPARATORS = re.compile(r"(\D+)")


class Numeral(NamedTuple):
    """A numeral's digits, and the style to write another in."""

    digits: int
    """Without the decimal mark: 1,250.75 has the digits 125075 and two decimals."""
    decimals: int = 0
    point: str = "."
    separator: str = ""
    lakhs: bool = False

    @property
    def value(self) -> Fraction:
        return Fraction(self.digits, 10**self.decimals)

    def write(self, digits: int, decimals: int) -> str:
        """Write another non-negative number in this numeral's style."""
        text = str(digits).rjust(decimals + 1, "0")
        whole, fraction = text[: len(text) - decimals], text[len(text) - decimals :]
        groups, size = [], 3
        while self.separator and len(whole) > size:
            groups.append(whole[-size:])
            whole, size = whole[:-size], 2 if self.lakhs else 3
        whole = self.separator.join([whole, *reversed(groups)])
        return f"{whole}{self.point}{fraction}" if decimals else whole


def read_numeral(text: str, point: str = ".") -> Numeral | None:
    """Read `text` with `point` as its decimal mark, or return None if it cannot be read so."""
    if len(text) > MAX_DIGITS or not text[-1:].isdecimal():
        return None
    if text.isdecimal():
        return Numeral(int(text), 0, point)
    if point == "." and _USUAL.fullmatch(text):
        whole, _, fraction = text.partition(".")
        digits = int(whole.replace(",", "") + fraction)
        return Numeral(digits, len(fraction), point, "," if "," in whole else "")
    parts = _SEPARATORS.split(text)
    groups, separators = parts[::2], parts[1::2]
    fraction = ""
    if separators[-1].strip("{}") == point:
        point, fraction = separators.pop(), groups.pop()
    separator, lakhs = "", False
    if separators:
        separator, sizes = separators[0], [len(group) for group in groups]
        lakhs = sizes[0] <= 2 and set(sizes[1:-1]) == {2}
        if (
            len(set(separators)) > 1
            or separator.strip("{}") == point.strip("{}")
            or groups[0].startswith("0")
            or not (1 <= sizes[0] <= 3 and sizes[-1] == 3 and (lakhs or set(sizes[1:]) == {3}))
        ):
            return None
    return Numeral(int("".join(groups) + fraction), len(fraction), point, separator, lakhs)


def likeliest_numeral(text: str) -> Numeral | None:
    """With a decimal point if it can be read so, and otherwise with a decimal comma."""
    return read_numeral(text) or read_numeral(text, ",")


def scale_named(word: str, *, priced: bool) -> int:
    """The power of ten of a word or a letter, or 0. Beside a price, a letter's case is free."""
    return SCALES.get(word.lower()) or SCALE_LETTERS.get(word.upper() if priced else word, 0)


def scale_after(text: str, end: int, *, priced: bool) -> tuple[int, int]:
    """The power of ten that follows the numeral that ends there, and where they end together."""
    found = _SCALE.match(text, end)
    if found is None:
        return 0, end
    word = found["word"]
    if priced:  # After a price, a letter is no unit: $8 m, $2b.
        is_no_scale = found["gap"] == "-"
    else:  # 100m is a length, and 14B a label.
        is_a_label = word == "B" and text[end - 2 : end - 1] != "."
        is_no_scale = bool(found["gap"]) or word in ("m", "T") or is_a_label
    if is_no_scale and word.lower() not in SCALES:
        return 0, end
    power = scale_named(word, priced=priced)
    return (power, found.end()) if power else (0, end)
