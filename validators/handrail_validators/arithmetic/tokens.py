"""Turns a sentence, plain or LaTeX, into figures, operators and words."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from handrail_validators.arithmetic.vocabulary import (
    CURRENCY_CODES,
    DIRECTIONS,
    MEASURES,
    OPERATIONS,
    PARTS,
    UNIT_LETTERS,
)
from handrail_validators.text.numerals import NUMERAL, SCALE_LETTERS, SCALES


class Kind(Enum):
    FIGURE = auto()
    OPERATOR = auto()
    OPEN = auto()
    CLOSE = auto()
    FUNCTION = auto()
    EQUALS = auto()
    WORD = auto()
    PAUSE = auto()
    """Punctuation that no expression runs across."""
    UNKNOWN = auto()
    """A symbol that may be maths we cannot read. An expression that touches one is left alone."""


# Python 3.11 is five times slower to look up an enum's member than a global.
FIGURE, OPERATOR, OPEN, CLOSE, FUNCTION, EQUALS, WORD, PAUSE, UNKNOWN = Kind


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str
    """Operators are spelt + - * / ^, and the two equals signs = and ≈."""
    start: int
    end: int
    scale: int = 0
    """A figure's power of ten: 6 for million."""
    parts: int = 1
    """100 for a percentage, 10,000 for basis points."""
    unit: str = ""


_SPELLINGS = {
    spelling: (kind, text)
    for kind, text, spellings in [
        (OPERATOR, "+", "+ ＋"),
        (OPERATOR, "-", "- − –"),
        (OPERATOR, "*", r"* × · ⋅ ∗ \* \times \cdot \ast"),
        (OPERATOR, "/", r"/ ÷ ∕ \div"),
        (OPERATOR, "^", "^"),
        (OPEN, "(", r"( [ \left( \left["),
        (OPEN, "{", "{"),
        (CLOSE, ")", ") ]"),
        (CLOSE, "}", "}"),
        (FUNCTION, "frac", r"\frac \dfrac \tfrac"),
        (FUNCTION, "sqrt", r"√ \sqrt sqrt"),
        (FUNCTION, "cbrt", r"∛ \sqrt[3]"),
        (EQUALS, "=", "= ＝"),
        (EQUALS, "≈", r"≈ ≃ ≅ ~= \approx \simeq"),
        (WORD, "Ω", r"\Omega"),
        (WORD, "degree", r"° °C °F ^\circ ^{\circ}"),
        (WORD, "percent", r"% \% ％"),
        (
            PAUSE,
            ",",
            r', ; : . ? " “ ” — # \( \) \[ \] $$ \\ 。 ， ： => \implies \Rightarrow',
        ),
    ]
    for spelling in spellings.split()
}
_LEXEME = re.compile(
    rf"""(?=\S)(?:(?P<figure>{NUMERAL})
    |(?P<spelt>(?<=[\w%)]\ )(?:plus|minus|times|(?:divided|multiplied)\ by)(?=\ [$€£(]?\d))
    |(?P<verb>(?<=[\w%)]\ )(?:(?:comes|works|adds)(?:\ out|\ up)?|amounts|is\ equal)\ to\b)
    |(?P<currency>[A-Z]{{1,2}}\$(?=\ ?\d)|Rs\.)
    |(?P<word>[^\W\d_²³¹⁰-⁹¼-¾⅓-⅞]+(?:['’-][^\W\d_]{{2,}}|['’]s)*)
    |(?P<power>(?<=[\d)])(?:\*\*(?=[\d(])|\ \*\*\ ))
    |(?P<wrapper>\\(?:text\w*|math(?:rm|bf)|mbox|boxed)\s*\{{)
    |\\left[(\[]|°[CF]?|\^(?:\\circ|\{{\\circ\}})
    |(?P<silent>\*\*|\\?\$(?!\$)|[€£¥₹&]|\\(?:left|right|[bB]igg?|q?quad)\b|\\[ ,;:!])
    |(?P<pause>\\(?:begin|end)\{{[\w*]+\}})
    |(?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)
    |(?P<unknown>(?<=\d):(?=\d)|[<>!=]=|->)
    |(?P<vulgar>[¼-¾⅓-⅞])
    |\\sqrt\[3\]|\\[a-zA-Z]+|\\.|\$\$|=>|~=|\S)""",
    re.VERBOSE,
)
_BULLET = re.compile(r"[\s>]*(?:[-*+•]\s+|\d{1,3}[.)]\s+)?")
_ITALIC = re.compile(r"(?<![\w*)])([*_])(?=[\w$€£(])([^*_=]{1,200}=[^*_]{1,80})(?<=\S)\1(?![\w*(])")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789", "⁻")
_SPELT = {"pl": "+", "mi": "-", "ti": "*", "mu": "*", "di": "/"}
_TIMES = frozenset(["on", "of", "x", "X"])
_LONGEST_UNIT = 4


def tokenize(sentence: str, *, opens_line: bool = True) -> list[Token]:
    """Currency signs, emphasis and LaTeX spacing leave no token."""
    bullet = _BULLET.match(sentence) if opens_line else None
    if "*" in sentence or "_" in sentence:
        sentence = _ITALIC.sub(r" \2 ", sentence)
    if opens_line and is_table_row(sentence):
        sentence = sentence.replace("|", ";")
    lexemes = _lex(sentence, bullet.end() if bullet else 0)
    tokens: list[Token] = []
    at = 0
    while at < len(lexemes):
        token = lexemes[at]
        at += 1
        if token.kind is WORD:
            if token.text in _TIMES and _is_times(token, tokens, lexemes[at : at + 1]):
                token.kind, token.text = OPERATOR, "*"
        elif at == len(lexemes) or (lexemes[at].kind is not WORD and lexemes[at].text not in "(/"):
            pass
        elif token.kind is FIGURE:
            at = _take_unit(token, lexemes, _take_suffixes(token, lexemes, at))
        elif token.text == ")" and lexemes[at].text.islower() and _ends_a_sum(tokens):
            at = _take_unit(tokens[-1], lexemes, at)  # (3 + 4) units × $5
        tokens.append(token)
    return tokens


def is_table_row(line: str) -> bool:
    """Outer bars are optional. Those of an absolute value touch what they enclose."""
    return " | " in line or (line.lstrip().startswith("|") and line.rstrip().endswith("|"))


def symbols(formula: str, figures: Sequence[Token]) -> list[Token]:
    """Tokens for a formula such as (b-a)/a, whose letters stand for `figures`."""
    return [
        figures[ord(text) - ord("a")]
        if text.isalpha()
        else Token(*_SPELLINGS[text], -1, -2)
        if text in _SPELLINGS
        else Token(FIGURE, text, -1, -2)
        for text in re.findall(r"\d+|.", formula)
    ]


def _lex(sentence: str, start: int) -> list[Token]:
    tokens: list[Token] = []
    silent_braces: list[bool] = []
    for found in _LEXEME.finditer(sentence, start):
        text, group, span = found[0], found.lastgroup, found.span()
        if group == "figure":
            tokens.append(Token(FIGURE, text, span[0], span[1]))
        elif group == "word" and text != "sqrt":
            if text not in CURRENCY_CODES:
                tokens.append(Token(WORD, text, span[0], span[1]))
        elif text in _SPELLINGS and group != "unknown":
            if text == "{":
                silent_braces.append(False)
            elif text == "}" and silent_braces and silent_braces.pop():
                continue
            tokens.append(Token(*_SPELLINGS[text], *span))
        elif group == "spelt":
            tokens.append(Token(OPERATOR, _SPELT[text[:2]], *span))
        elif group == "verb":
            tokens.append(Token(WORD, "equals", *span))
        elif group == "wrapper":
            silent_braces.append(True)
        elif group in ("power", "raised"):
            tokens.append(Token(OPERATOR, "^", *span))
            if text[0] == "⁻":
                tokens.append(Token(OPERATOR, "-", *span))
            if group == "raised":
                tokens.append(Token(FIGURE, text.translate(_SUPERSCRIPTS), *span))
        elif group == "vulgar":
            top, bottom = unicodedata.normalize("NFKD", text).split("⁄")
            mixed = tokens and tokens[-1].kind is FIGURE
            parts = symbols(f"{top}/{bottom}" if mixed else f"({top}/{bottom})", ())
            tokens += [Token(part.kind, part.text, *span) for part in parts]
        elif group not in ("silent", "currency"):
            tokens.append(Token(PAUSE if group == "pause" else UNKNOWN, text, *span))
    return tokens


def _take_suffixes(figure: Token, lexemes: list[Token], at: int) -> int:
    """Fold a scale word or a percent sign into the figure before it."""
    words = [lexeme.text.lower() for lexeme in lexemes[at : at + 2]]
    if not words or lexemes[at].kind is not WORD:
        return at
    if lexemes[at].start == figure.end and lexemes[at].text in SCALE_LETTERS:
        figure.scale = SCALE_LETTERS[lexemes[at].text]
    elif words[0] in SCALES:
        figure.scale = SCALES[words[0]]
        abbreviated = words[0] in ("mio", "mrd", "tsd") and words[1:] == [","]
        return at + 1 + abbreviated  # The full stop of "Mio." is a pause.
    elif words in (["basis", "points"], ["basis", "point"], ["per", "cent"]):
        figure.parts = 100 if words[0] == "per" else 10_000
        return at + 2
    elif words[0] in PARTS:
        figure.parts = PARTS[words[0]]
    else:
        return at
    return at + 1


def _take_unit(figure: Token, lexemes: list[Token], at: int) -> int:
    """Note the figure's unit, and pass over it where the expression goes on after it."""
    ahead = lexemes[at : at + _LONGEST_UNIT + 3]
    lettered = bool(ahead) and ahead[0].text in UNIT_LETTERS and ahead[0].start > figure.end
    if lettered:
        figure.unit = ahead[0].text.lower()
    elif (
        ahead and ahead[0].kind is WORD and (len(ahead[0].text) > 1 or ahead[0].text in "万亿億千")
    ):
        figure.unit = ahead[0].text.lower().removesuffix("s")
        if ahead[0].start == figure.end and figure.unit not in MEASURES:
            return at  # 2ab, 3rd
    labelled = bool(ahead) and ahead[0].text == "(" and ahead[0].start > figure.end
    length = int(labelled or lettered)
    if figure.unit and _restates(ahead):
        return at + 1
    while length < len(ahead) and _is_unit_word(ahead, length):
        length += 1
    if labelled:
        if length == 1 or length == len(ahead) or ahead[length].text != ")":
            return at
        length += 1
    if length == len(ahead):
        return at
    following = ahead[length]
    closes = following.kind is CLOSE and figure.unit not in DIRECTIONS  # (a 20% increase)
    goes_on = following.kind in (OPERATOR, EQUALS) or closes or following.text in ("x", "X")
    return at + length if goes_on and following.text != "^" else at


def _restates(ahead: list[Token]) -> bool:
    """The unit of "640 acres is 400 acres"."""
    return (
        len(ahead) > 3
        and ahead[1].text in ("is", "equals")
        and ahead[2].kind is FIGURE
        and ahead[3].text == ahead[0].text
    )


def _ends_a_sum(tokens: list[Token]) -> bool:
    return [token.kind for token in tokens[-3:]] == [FIGURE, OPERATOR, FIGURE]


def _is_unit_word(ahead: list[Token], at: int) -> bool:
    token = ahead[at]
    if token.text == "/":  # $18/unit
        return at + 1 < len(ahead) and ahead[at + 1].text != "/" and _is_unit_word(ahead, at + 1)
    word = token.text.lower()
    plain = word not in OPERATIONS and word not in SCALES and word not in PARTS
    per_time = word in ("h", "s") and at > 0 and ahead[at - 1].text == "/"  # km/h
    return token.kind is WORD and plain and (len(word) > 1 or word == "a" or per_time)


def _is_times(word: Token, before: list[Token], after: list[Token]) -> bool:
    """3 x 4 and 15% of 200 multiply; 3x + 4 and 3 of 200 do not."""
    if not (before and after and after[0].kind in (FIGURE, OPEN, FUNCTION)):
        return False
    if word.text == "on" and before[-1].parts > 100:  # 35 basis points on $20 million
        return True
    if word.text == "of":
        return before[-1].parts > 1 or (len(before) > 2 and before[-2].text == "/")
    return word.text in ("x", "X") and before[-1].kind in (FIGURE, CLOSE)
