"""Folds what follows a figure into it: its scale, currency, unit and the units of a rate."""

from handrail_validators.arithmetic.token import CLOSE, EQUALS, FIGURE, OPERATOR, WORD, Token
from handrail_validators.arithmetic.vocabulary import (
    DIRECTIONS,
    OPERATIONS,
    PARTS,
    UNIT_LETTERS,
    VERBS,
    measure_named,
)
from handrail_validators.text.currencies import sign_after
from handrail_validators.text.numerals import SCALE_LETTERS, SCALES
from handrail_validators.text.phrases import ADVERBS

_LOOKAHEAD = 9
_NOT_UNITS = frozenset([*OPERATIONS, *SCALES, *PARTS, *VERBS])
_PER = frozenset(["/", "per", "a", "an", "each", "every"])
_GOES_ON = frozenset(["x", "X", "@"])


def take_suffixes(figure: Token, sentence: str, lexemes: list[Token], at: int) -> int:
    """Take from `lexemes[at:]` what belongs to the figure, and say where the rest starts."""
    following = lexemes[at] if at < len(lexemes) else None
    if following and following.kind is WORD:
        at = _take_scale(figure, lexemes, at)
    elif following and following.text not in "(/":
        gap = sentence[figure.end : following.start]
        if not gap.strip():  # An operator or the like, with no currency sign before it.
            return at
    return take_unit(figure, lexemes, _take_currency(figure, sentence, lexemes, at))


def _take_scale(figure: Token, lexemes: list[Token], at: int) -> int:
    words = [lexeme.text.lower() for lexeme in lexemes[at : at + 2]]
    touches = lexemes[at].start == figure.end
    if touches and lexemes[at].text in SCALE_LETTERS and words[1:] != ["^"]:
        figure.scale = SCALE_LETTERS[lexemes[at].text]
    elif words[0] in SCALES:
        figure.scale = SCALES[words[0]]
        abbreviated = words[0] in ("mio", "mrd", "tsd") and words[1:] == [","]
        return at + 2 if abbreviated else at + 1  # The full stop of "Mio." was read as a pause.
    elif " ".join(words) in ("basis points", "basis point", "per cent"):
        figure.parts = PARTS[" ".join(words).removesuffix("s")]
        return at + 2
    elif words[0] in PARTS:
        figure.parts = PARTS[words[0]]
    else:
        return at
    return at + 1


def _take_currency(figure: Token, sentence: str, lexemes: list[Token], at: int) -> int:
    """Take the zł of "120 zł", or the /- that closes an amount in India."""
    end = lexemes[at - 1].end
    if figure.currency and sentence.startswith("/-", end):
        return at + 2
    mark = sign_after(sentence, end, figure.text)
    if mark is None or sentence.startswith("$", end):  # That dollar sign closes a formula.
        return at
    figure.currency = figure.currency or mark
    while at < len(lexemes) and lexemes[at].start < mark.end:
        at += 1
    return at


def take_unit(figure: Token, lexemes: list[Token], at: int) -> int:
    """Note the figure's unit, and pass over it where the expression goes on after it."""
    ahead = lexemes[at : at + _LOOKAHEAD]
    if not ahead or (ahead[0].kind is not WORD and ahead[0].text not in "(/"):
        return at
    first = ahead[0]
    lettered = first.text in UNIT_LETTERS and first.start > figure.end
    if lettered or (first.kind is WORD and (len(first.text) > 1 or first.text in "万亿億千")):
        figure.unit = first.text.lower() if lettered else first.text.lower().removesuffix("s")
        figure.measure = measure_named(first.text)
        if first.text in ("square", "cubic") and len(ahead) > 1:
            figure.measure = measure_named(ahead[1].text)
        if first.start == figure.end and not figure.measure:
            return at  # 2ab, 3rd
    if figure.unit and _restates(ahead):
        return at + 1
    labelled = first.text == "(" and first.start > figure.end
    length = 1 if labelled or lettered else 0
    while length < len(ahead) and _is_unit_word(ahead, length):
        length += 1
    _note_rates(figure, ahead[:length])
    if labelled:
        if length == 1 or length == len(ahead) or ahead[length].text != ")":
            return at
        length += 1
    if length < len(ahead) and _goes_on(figure, ahead[length]):
        return at + length
    return at + _length_of_rate(figure, ahead[:length])


def _goes_on(figure: Token, following: Token) -> bool:
    if following.kind is CLOSE:
        return figure.unit not in DIRECTIONS  # (a 20% increase)
    if following.text == "^":
        return False
    return following.kind in (OPERATOR, EQUALS) or following.text in _GOES_ON


def _note_rates(figure: Token, words: list[Token]) -> None:
    names: list[str] = []
    for position, word in enumerate(words):
        if position and words[position - 1].text in _PER:
            names += word.text.split("-")  # per GB-month
        elif word.text in ADVERBS:
            names.append(ADVERBS[word.text])
    if names:
        figure.per = tuple(unit for unit in map(measure_named, names) if unit)
        figure.per_item = next((name.lower() for name in names if not measure_named(name)), "")


def _length_of_rate(figure: Token, words: list[Token]) -> int:
    """How many words make the "/month" of $91/month, whose slash divides nothing."""
    length = 0
    while length + 1 < len(words) and words[length].text == "/":
        slash, name = words[length : length + 2]
        is_a_variable = not (name.text.islower() or measure_named(name.text))
        if is_a_variable or (slash.end < name.start and not figure.per):
            break
        length += 2
    return length


def _restates(ahead: list[Token]) -> bool:
    """The unit of "640 acres is 400 acres"."""
    return (
        len(ahead) > 3
        and ahead[1].text in ("is", "equals")
        and ahead[2].kind is FIGURE
        and ahead[3].text == ahead[0].text
    )


def _is_unit_word(ahead: list[Token], at: int) -> bool:
    token = ahead[at]
    if token.text == "/":  # $18/unit
        return at + 1 < len(ahead) and ahead[at + 1].text != "/" and _is_unit_word(ahead, at + 1)
    if token.kind is not WORD:
        return False
    if len(token.text) == 1:
        return token.text == "a" or (token.text in "hsL" and at > 0 and ahead[at - 1].text == "/")
    is_an_area = token.text == "square" and at + 1 < len(ahead) and ahead[at + 1].text != "root"
    return is_an_area or token.text.lower() not in _NOT_UNITS
