"""Finds card numbers, IBANs and national ids: by their form, and then by their check digits."""

import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from stdnum import iban, luhn
from stdnum.br import cpf
from stdnum.ca import sin
from stdnum.es import dni, nie
from stdnum.in_ import aadhaar
from stdnum.us import ssn

from handrail_validators.secrets.stand_ins import is_test_number

_CARD = re.compile(
    r"4(?:\d{15}|\d{18})|(?:5[1-5]|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|6[0245]\d{14,17}"
)
_ANOTHER_NUMBER = re.compile(
    r"(?i)(?:order|tracking|invoice|serial|part|sku|imei|isbn|ticket|ref(?:erence)?|phone"
    r"|transaction|timestamp|shipment|parcel|(?:trace|span|user|message|request|_)[ _]?id|\bid)"
    r"(?:\W{1,3}(?:number|no|id|code|is|was)){0,2}\W{0,5}$"
    r"|(?:(?:\b|_)(?:at|ts|[mun]s)|(?-i:[a-z]At)|time|date|epoch|ticks|seconds|nanos|micros)"
    r"[\\\"']{0,2} ?[:=]\W{0,4}$"
)
# In "the card for this order is", the number is still the card's.
_OWN_NAME = re.compile(
    r"(?i)(?:card|pan|ssn|national|tax)[ _]?id\W*$"
    r"|\b(?:card|visa|mastercard|amex|ssn)\b[^.\n]*? (?:for|on|of|with|in|to)"
    r"(?: (?!number|no\b|id\b|code)[a-z]+){1,4}[ :*`]*$"
)
_CONTEXT = 120
_GAP = r" \u00a0\u2009\u202f\u2011\u2013-"
_SEPARATOR = re.compile(rf"[\s.{_GAP}]")
# Digits that a hyphen joins to more hexadecimal ones are a part of an id, such as a UUID.
_STARTS_ALONE = r"(?<![\w$€£#/+])(?<!\d[.-])(?<![\da-fA-F]{4}-)"
_ENDS_ALONE = r"(?!\w|[.-]\d|-[\da-fA-F]{4})"
_GROUPS_OF_A_UUID = re.compile(r"\d{8}-\d{4}-\d{4}|\d{4}-\d{12}")
_TIMESTAMP = re.compile(r"2\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])(?:[01]\d|2[0-3])(?:[0-5]\d){2}")
_ENOUGH_DIGITS = re.compile(rf"\d[\d.{_GAP}]{{5}}|\d\d ?[A-Z]{{4}}")
_DIGITS = re.compile(rf"\d(?:[.{_GAP}]?\d){{5,}}+(?:(?<=[\d.{_GAP}]{{9}})|(?=[ -]?[A-Z]))")
"""Nine or more, or fewer before a check letter."""
_BEFORE_DIGITS, _AFTER_DIGITS = 3, 8
"""Every form is one such run of digits. Its letters, and what it looks ahead at, lie this near."""


class _Form(NamedTuple):
    code: str
    pattern: re.Pattern[str]
    is_valid: Callable[[str], object]
    named: re.Pattern[str] | None
    """A form that any number could have counts only after its name."""


def _form(code: str, pattern: str, is_valid: Callable[[str], object], named: str = "") -> _Form:
    whole = f"{_STARTS_ALONE}(?:{pattern}){_ENDS_ALONE}".replace("␣", f"[{_GAP}]")
    return _Form(code, re.compile(whole), is_valid, re.compile(f"(?i){named}") if named else None)


def _is_card(number: str) -> bool:
    return bool(_CARD.fullmatch(number) and luhn.is_valid(number) and not _TIMESTAMP.match(number))


_FORMS = [
    _form("card_number", r"\d{14,19}|\d{4}(?:␣?\d{4}){3}|\d{4}␣?\d{6}␣?\d{4,5}", _is_card),
    _form("card_number", r"\d{4}(?:␣\d{4}){3}␣\d{3}", _is_card),
    _form("national_id", r"\d{3}-\d\d-\d{4}", ssn.is_valid),
    _form("national_id", r"\d{3} ?\d\d ?\d{4}", ssn.is_valid, r"\bssn|social.security"),
    _form("national_id", r"\d{3}␣?\d{3}␣?\d{3}", sin.is_valid, r"\bsin\b|social.insurance|\bnas\b"),
    _form("national_id", r"\d{3}\.\d{3}\.\d{3}-\d\d", cpf.is_valid),
    _form("national_id", r"\d{11}", cpf.is_valid, r"\bcpf"),
    _form("national_id", r"\d{4}␣?\d{4}␣?\d{4}", aadhaar.is_valid, r"aadha?ar|\buid(?:ai)?\b"),
    _form("national_id", r"\d\d\.?\d{3}\.?\d{3}-?[A-Z]", dni.is_valid),
    _form("national_id", r"[XYZ]-?\d{7}-?[A-Z]", nie.is_valid),
    _form(  # A British National Insurance number has no check digit.
        "national_id",
        r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z](?: ?\d\d){3} ?[A-D]",
        lambda number: number[:2] not in ("BG", "GB", "KN", "NK", "NT", "TN", "ZZ"),
    ),
]
_IBAN = re.compile(r"[A-Z](?<!\w.)[A-Z]\d\d(?:[ \u00a0]?[A-Z\d]){11,30}")


def numbers(text: str) -> Iterator[tuple[int, int, str]]:
    if not _ENOUGH_DIGITS.search(text):
        return
    accounts = list(_ibans(text))
    yield from ((start, end, "iban") for start, end in accounts if _is_real(text[start:end]))
    taken = {at for start, end in accounts for at in range(start, end)}
    for run, form in product(_DIGITS.finditer(text), _FORMS):
        near = run.start() - _BEFORE_DIGITS, run.end() + _AFTER_DIGITS
        for found in form.pattern.finditer(text, *near):
            start, before = found.start(), max(0, found.start() - _CONTEXT)
            if form.named and not form.named.search(text, before, start):
                continue
            if start in taken or _GROUPS_OF_A_UUID.fullmatch(found[0]):
                continue
            if not (form.is_valid(_compact(found[0])) and _is_real(found[0])):
                continue
            lead = text[max(0, start - 60) : start]
            if _OWN_NAME.search(lead) or not _ANOTHER_NUMBER.search(lead):
                yield *found.span(), form.code


def _ibans(text: str) -> Iterator[tuple[int, int]]:
    """What follows an IBAN, such as EUR or BIC, may look like more of it."""
    at = 0
    while found := _IBAN.search(text, at):
        at = found.start() + 4
        for end in range(found.end(), found.start() + 14, -1):
            ends_a_word = text[end - 1].isalnum() and not text[end : end + 1].isalnum()
            if ends_a_word and iban.is_valid(text[found.start() : end], check_country=False):
                yield found.start(), end
                at = end
                break


def _compact(number: str) -> str:
    return _SEPARATOR.sub("", number)


def _is_real(number: str) -> bool:
    return not is_test_number(_compact(number))
