"""The words that change how figures next to them are read."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CURRENCY_CODES = _words("USD EUR GBP CHF JPY INR CAD AUD CNY SEK NOK DKK NZD SGD HKD Rs US")
CURRENCY = re.compile(rf"[$€£¥₹]|\b(?:{'|'.join(sorted(CURRENCY_CODES - {'US'}))})\b")
CURRENCY_WORDS = _words("dollar euro pound rupee yen franc")

UNIT_LETTERS = _words("m g s h L J N W V A K Ω")
"""Units where a space parts them from the figure. Touching it, they are variables or scales."""

MEASURES = _words(
    """second sec minute min hour hr day week month quarter year yr decade century ms
    mm cm km meter metre kilometer kilometre centimeter centimetre inch inche foot feet ft yard
    mile acre mg kg gram kilogram lb pound oz ounce ton tonne ml liter litre gallon quart pint
    cup cent penny pennie pence nickel dime dollar euro bit byte kb mb gb tb kib mib gib tib
    watt kw kwh mw mwh kj joule degree radian pair mph kph gw gwh khz mhz ghz mp megapixel
    kilobyte megabyte gigabyte terabyte kilowatt megawatt"""
) | {letter.lower() for letter in UNIT_LETTERS}
"""Singular units that can be converted, so that 4 × 512 MB = 2 GB is right."""

OPERATIONS = _words(
    """plus minus times divided multiplied over less twice double triple half halves third thirds
    fourths fifths tenths hundred dozen dozens squared cubed square cube root sqrt power factorial
    choose mod modulo log ln lg exp sin cos tan cot arctan pi abs floor ceil max negative
    reciprocal inverse average mean remainder rem"""
)
"""Words that do arithmetic of their own, which the parser does not follow."""

DIRECTIONS = _words("increase rise gain growth jump up decrease decline drop fall reduction down")

PARTS = {"percent": 100, "pct": 100, "percentage": 100, "pp": 100, "bp": 10_000, "bps": 10_000}
"""Words that divide the figure before them."""

OTHER_ALGEBRA = re.compile(
    r"\b(?:binary|hex(?:adecimal)?|octal|base[- ]?\d+|p?mod(?:ulo|ular)?|xor|bitwise|boolean"
    r"|clock|concatenat\w+|(?:integer|floor) division)\b|(?<![a-z])Z_|\\mathbb|\\equiv",
    re.IGNORECASE,
)

LABELS = _words(
    """step section part page table figure option item year day week month article clause rule form
    annex appendix room seat gate suite unit flat phase stage case scenario question example"""
)
"""The figure after such a word is a name."""
