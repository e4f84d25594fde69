"""Writes the number of an item or a note in one of the forms that lists use."""

from handrail_validators.text.number_words import NUMBER_WORDS, roman

_LARGEST_IN_LETTERS = 3999
_WORDS = {number: word for word, number in NUMBER_WORDS.items()}
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth""".split()
_NOTE_SIGNS = "*†‡§"


def numeral(number: int, form: str) -> str:
    """Forms have Word's names. One that is not known here is written in digits."""
    if form in ("none", "bullet"):
        return ""
    if not 0 < number <= _LARGEST_IN_LETTERS:
        return str(number)
    match form:
        case "upperLetter" | "lowerLetter":
            text = _repeating(number, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        case "upperRoman" | "lowerRoman":
            text = roman(number)
        case "chicago":
            text = _repeating(number, _NOTE_SIGNS)
        case "decimalZero":
            text = f"{number:02}"
        case "ordinal":
            text = f"{number}{_ordinal_ending(number)}"
        case "cardinalText" if number < 100:
            text = _in_words(number).capitalize()
        case "ordinalText" if number < 100:
            text = _ordinal_in_words(number).capitalize()
        case _:
            text = str(number)
    return text.lower() if form.startswith("lower") else text


def _repeating(number: int, signs: str) -> str:
    """After Z come AA and BB."""
    rounds, place = divmod(number - 1, len(signs))
    return signs[place] * (rounds + 1)


def _ordinal_ending(number: int) -> str:
    if number % 100 in (11, 12, 13):
        return "th"
    return {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def _in_words(number: int) -> str:
    return _WORDS.get(number) or f"{_WORDS[number - number % 10]}-{_WORDS[number % 10]}"


def _ordinal_in_words(number: int) -> str:
    if number < len(_ORDINALS):
        return _ORDINALS[number]
    if number in _WORDS:
        return f"{_WORDS[number].replace('ty', 'tie')}th"
    return f"{_WORDS[number - number % 10]}-{_ORDINALS[number % 10]}"
