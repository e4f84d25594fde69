"""Knows currencies by their codes, signs and English names, and finds them beside a number."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

Codes = frozenset[str]
"""The ISO codes that a sign or a name may stand for: one for €, and many for $."""

# These codes are also words or common abbreviations: "TOP 10", "ALL 12 staff", "PHP 8".
_ALSO_WORDS = frozenset(
    "ALL AMD BAM BOB COP CRC CUP CVE GEL MAD MOP PEN PHP RON RUB SAR SDG SOS TOP TRY".split()
)
# These end the name of a currency too: "Korean won", "Brazilian real".
_EVERYDAY_NOUNS = frozenset("won real mark right sol sole gold silver lat unit".split())
SIGN = "[$£¥֏؋৳฿៛₠-⃀﷼￥]"
"""Unicode's currency signs, as a pattern."""

_MARK = rf"[^\W\d_]{{0,4}}{SIGN}|[^\W\d_]{{1,4}}"
_BEFORE = re.compile(rf"(?<![^\W\d_])(?P<mark>{_MARK}|S/|B/)(?P<stop>\.)?(?P<gap>\s?)\Z")
_AFTER = re.compile(rf"[ \xa0\u202f]?(?P<mark>{_MARK})(?![\w-])")
_NOUN = re.compile(r"[ \xa0-](\w+)")
_PLACE_AND_NOUN = re.compile(r"[ \xa0]((?:[A-Z][\w.]+ ){1,2}\w+)")
_GROUPED = re.compile(r"\d\D\d{3}")
_CENTS = re.compile(r"[.,]\d\d$")
_LONGEST_MARK = 7


class Mark(NamedTuple):
    """A currency as it stands in a text."""

    start: int
    end: int
    codes: Codes


def codes_of(mark: str) -> Codes:
    """Of a code or a sign: USD, €, A$, RM, zł. Empty for anything else."""
    if known := _marks().get(mark):
        return known
    if len(mark) > 1 and not mark[-1].isalpha():
        # A country's letters before a shared sign: US$, AU$, S$.
        return frozenset(code for code in codes_of(mark[-1]) if code.startswith(mark[:-1]))
    return frozenset()


def is_code(word: str) -> bool:
    """Whether it is a currency's code wherever it stands, as EUR is and TRY is not."""
    return len(word) == 3 and word.isupper() and word not in _ALSO_WORDS and word in _marks()


def codes_named(name: str) -> Codes:
    """Of a name such as "rupees" or "Swiss francs". Empty for anything else."""
    return _names().get(name.casefold().replace(".", ""), frozenset())


def currency_before(text: str, start: int, numeral: str) -> Mark | None:
    """The code or sign that leads up to the numeral at `start`."""
    found = _BEFORE.search(text, max(0, start - _LONGEST_MARK), start)
    if found is None:
        return None
    mark = found["mark"]
    if not mark[-1].isalpha() and mark[-1] != "/":
        if found["stop"]:
            return None
        if codes := codes_of(mark):
            return Mark(found.start(), found.end("mark"), codes)
        return Mark(found.end("mark") - 1, found.end("mark"), codes_of(mark[-1]))
    codes = codes_of(mark)
    ends_a_code = text[found.start() - 1 : found.start()].isdigit()
    if not codes or ends_a_code or not _is_meant(mark, numeral):
        return None
    if found["stop"] and mark.isupper():
        return None  # The full stop ends a sentence, where that of "Rs." does not.
    return Mark(found.start(), found.end() - len(found["gap"]), codes)


def currency_after(text: str, end: int, numeral: str) -> Mark | None:
    """The code, sign or name that follows the number that ends there."""
    for pattern in (_PLACE_AND_NOUN, _NOUN):
        name = pattern.match(text, end)
        if name and (codes := codes_named(name[1])):
            return Mark(name.start(1), name.end(), codes)
    return sign_after(text, end, numeral)


def sign_after(text: str, end: int, numeral: str) -> Mark | None:
    """The code or sign that follows the number that ends there."""
    found = _AFTER.match(text, end)
    if found is None:
        return None
    mark = found["mark"]
    codes = codes_of(mark)
    if not codes or re.match(r" ?\d", text[found.end() : found.end() + 2]):
        return None  # In "3 $5 tickets" the sign is the next number's.
    if len(mark) > 1 and mark.endswith("$"):
        return None  # A unit, and the end of a formula: $T = 300 K$.
    if mark.isalpha() and mark.isascii():
        # Short signs in capitals lead their number. After it they are units: 5 KM, 10 MT.
        may_follow = mark.islower() or (len(mark) >= 3 and mark.isupper())
        if not may_follow or (mark in _ALSO_WORDS and not _is_meant(mark, numeral)):
            return None
    return Mark(found.start("mark"), found.end(), codes)


def _is_meant(mark: str, numeral: str) -> bool:
    """Letters that could mean something else need a number that looks like a price."""
    if len(mark) == 1:
        return bool(_GROUPED.search(numeral))
    if mark in _ALSO_WORDS:
        return bool(_GROUPED.search(numeral) or _CENTS.search(numeral)) or len(numeral) == 3
    return len(mark) >= 3 or len(numeral) >= 2 or not mark.isupper()


@cache
def _marks() -> dict[str, Codes]:
    from babel import Locale
    from currency_symbols import CurrencySymbols

    english = Locale("en")
    found: dict[str, set[str]] = defaultdict(set)
    for code in map(str, english.currencies):
        sign = CurrencySymbols.get_symbol(code)
        if sign:  # The others, such as the Austrian schilling's ATS, are long out of use.
            found[code].add(code)
            found[sign.strip(".")].add(code)
    # Where an English reader takes a sign for one currency, as with £ and A$, so do we.
    for code, sign in english.currency_symbols.items():
        if sign not in "$¥":
            found[sign] = {code}
    found["Rs"] = found["₨"] = found["₨"] | {"INR"}
    found["RMB"] = found["CNY"]
    found["￥"] = found["¥"]
    found["C$"].add("CAD")
    return {mark: frozenset(codes) for mark, codes in found.items()}


@cache
def _names() -> dict[str, Codes]:
    from babel.numbers import get_currency_name

    found: dict[str, set[str]] = defaultdict(set)
    for code in set[str]().union(*_marks().values()):
        for count in (1, 2):
            name = get_currency_name(code, count, "en").casefold()
            noun = name.split()[-1]
            found[name].add(code)
            if noun.isalpha() and noun.removesuffix("s") not in _EVERYDAY_NOUNS:
                found[noun].add(code)
    return {name: frozenset(codes) for name, codes in found.items()}
