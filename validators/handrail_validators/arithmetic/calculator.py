"""The `calculate` tool, which adds names and calls to the expressions that the guard reads."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest

from handrail_validators.arithmetic.exact import HALF, CannotCalculate, Exact, Malformed, Unreadable
from handrail_validators.arithmetic.functions import FUNCTIONS, Call, call
from handrail_validators.arithmetic.parser import Parser
from handrail_validators.arithmetic.solving import solve
from handrail_validators.arithmetic.token import CLOSE, FIGURE, OPEN, OPERATOR, WORD, Token
from handrail_validators.conversation import Conversation, Tool, free_name
from handrail_validators.text.numerals import MAX_DIGITS, Numeral, read_numeral

_LONGEST = 4000
_MOST_TOKENS = 20_000
_DECIMALS = 10
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)(?:[eE]([-+]?\d{1,3}))?(\s*%)?")
_LEXEME = re.compile(rf"(?P<number>{_NUMBER.pattern})|(?P<name>[^\W\d²³][^\W²³]*)|\S")
_GROUPED = re.compile(r"(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)")
_UNWRITTEN_TIMES = re.compile(r"(?<![\w.])(\d+\.?\d*)(?=[a-df-z]\b)")  # 3x
_EQUALS = re.compile(r"==?(?![^()]*\))")  # Inside a call, the sign names an argument.
_KINDS = {"number": FIGURE, "name": WORD, "(": OPEN, ")": CLOSE}
_SPELLINGS = str.maketrans("×÷−", "*/-", "$€£'\"")

Formulas = dict[str, tuple[list[str], list[Token]]]
"""Each one's parameters and body, by its name."""


class Calculator:
    def __init__(self, formulas: Mapping[str, str] | None = None) -> None:
        """A formula's key is its signature: `exposure(notional, ccf)`. Raises CannotCalculate."""
        self._signatures = list(formulas or ())
        self._formulas: Formulas = {}
        for signature, body in (formulas or {}).items():
            if not re.fullmatch(r"[A-Za-z_]\w*\( *[A-Za-z_]\w*(?:, *[A-Za-z_]\w*)* *\)", signature):
                raise CannotCalculate(f"`{signature}` should look like `exposure(notional, ccf)`")
            name, *parameters = re.findall(r"\w+", signature)
            tokens = _tokens(body)
            stray = min(self._unknowns(tokens) - {*parameters}, default="")
            if stray:
                raise CannotCalculate(f"`{stray}` in `{name}` is not a parameter or a function")
            if not self._is_well_formed(tokens, parameters):
                raise CannotCalculate(f"`{name}` is not a well-formed expression")
            self._formulas[name] = parameters, tokens

    def tool(self, conversation: Conversation) -> Tool:
        name = free_name("calculate", conversation)
        description = (
            "Does exact arithmetic. Use it for every calculation instead of working it out. "
            "It takes + - * / ^, 5%, round(x, places), floor, ceil, abs, sqrt, min, max, sum, "
            "mean, median, compound(principal, rate, years, times_per_year), "
            "npv(rate, flow_at_time_0, ...), irr(flow_at_time_0, ...), "
            "or an equation in one unknown such as 3*x + 2 = 11."
        )
        if self._signatures:
            description += f" Use these formulas where they apply: {'; '.join(self._signatures)}."
        expression = {
            "type": "string",
            "description": "Such as round(1250 * 1.07^3, 2). No digit grouping.",
        }
        schema = {
            "type": "object",
            "properties": {"expression": expression},
            "required": ["expression"],
        }
        return Tool(name, description, schema)

    def __call__(self, arguments: Mapping[str, object]) -> str:
        """A mistake is an answer too, so that the model can mend it."""
        expression = arguments.get("expression")
        try:
            if not isinstance(expression, str):
                raise CannotCalculate("give `expression` as text")
            if len(expression) > _LONGEST:
                raise CannotCalculate(f"it is over {_LONGEST:,} characters")
            return self._answer(expression)
        except CannotCalculate as error:
            return f"Error: {error}."
        except Malformed:
            return "Error: it is not a well-formed expression."
        except (Unreadable, RecursionError, ZeroDivisionError):
            return "Error: it divides by zero, has no real value, or is too large."

    def _answer(self, expression: str) -> str:
        sides = [_tokens(side) for side in _EQUALS.split(expression.strip().rstrip("=? "))]
        run = _Run(self._formulas)
        if len(sides) == 1:
            return _written(_CallParser(sides[0], {}, run, call).value())
        unknowns = self._unknowns([token for side in sides for token in side])
        if len(sides) > 2 or len(unknowns) != 1:
            raise CannotCalculate("an equation needs two sides and exactly one unknown")
        (name,) = unknowns

        def difference(unknown: Exact, built_in: Call) -> Exact:
            left, right = (_CallParser(s, {name: unknown}, run, built_in).value() for s in sides)
            return left - right

        return " or ".join(f"{name} = {_written(root)}" for root in solve(difference))

    def _is_well_formed(self, body: list[Token], parameters: list[str]) -> bool:
        """The parser has no separate check of syntax, so this is a trial on unlike values."""
        trial = {name: Exact(7, 11 + at) for at, name in enumerate(parameters)}
        try:
            _CallParser(body, trial, _Run(self._formulas), lambda *_: Exact(13, 17)).value()
        except (Unreadable, CannotCalculate) as error:
            return not isinstance(error, Malformed)
        return True

    def _unknowns(self, tokens: list[Token]) -> set[str]:
        """The names that are not a function's or an argument's."""
        pairs = zip_longest(tokens, [token.text for token in tokens[1:]])
        names = {token.text for token, after in pairs if token.kind is WORD and after != "="}
        return names - {*FUNCTIONS, *self._formulas}


@dataclass(slots=True)
class _Run:
    formulas: Formulas
    tokens_read: int = 0
    """Formulas that call one another can multiply the work, so it is counted."""


class _CallParser(Parser):
    def __init__(
        self, tokens: list[Token], names: Mapping[str, Exact], run: _Run, built_in: Call
    ) -> None:
        super().__init__(tokens, _number)
        self._names, self._run, self._built_in = names, run, built_in
        run.tokens_read += len(tokens)
        if run.tokens_read > _MOST_TOKENS:
            raise Unreadable

    def _atom(self) -> Exact:
        token = self._tokens[self._at]
        if token.kind is not WORD:
            return super()._atom()
        name = self._take(token.text)
        if name in self._names:
            return self._names[name]
        if not ((name in FUNCTIONS or name in self._run.formulas) and self._take("(")):
            raise CannotCalculate(f"`{name[:60]}` is not something that can be calculated")
        values, named = self._arguments()
        if name not in self._run.formulas:
            return self._built_in(name, values, named)
        parameters, body = self._run.formulas[name]
        given = dict(zip(parameters, values, strict=False)) | named
        if given.keys() != {*parameters} or len(values) + len(named) != len(parameters):
            raise CannotCalculate(f"{name} takes {', '.join(parameters)}")
        return _CallParser(body, given, self._run, self._built_in).value()

    def _arguments(self) -> tuple[list[Exact], dict[str, Exact]]:
        """The items of a [list] count as arguments."""
        values, named = [], {}
        while not self._take(")"):
            self._take("[")
            first, second = self._tokens[self._at : self._at + 2]
            if first.kind is WORD and second.text == "=" and first.text not in named:
                self._at += 2
                named[first.text] = self._expression()
            else:
                values.append(self._expression())
            self._take("]")
            if not self._take(",") and self._tokens[self._at].text != ")":
                raise Malformed
        return values, named


def _tokens(text: str) -> list[Token]:
    """Unlike prose, a calculation has no word or sign that may be passed over."""
    text = _GROUPED.sub(_ungrouped, text).translate(_SPELLINGS).replace("**", "^")
    text = re.sub(r"%\s*of\b", "% *", _UNWRITTEN_TIMES.sub(r"\1*", text))
    tokens: list[Token] = []
    for found in _LEXEME.finditer(text):
        kind = _KINDS.get(found.lastgroup or found[0], OPERATOR)
        if kind is FIGURE and tokens and tokens[-1].kind is FIGURE:
            raise CannotCalculate("two numbers have no operator between them, and % means percent")
        tokens.append(Token(kind, found[0], *found.span()))
    return tokens


def _ungrouped(found: re.Match[str]) -> str:
    """Inside a call a comma parts arguments, unless it clearly groups digits."""
    text, number = found.string, found[0]
    before = text[: found.start()]
    in_call = re.search(r"[A-Za-z]\w*\(", before) and before.count("(") > before.count(")")
    spaced = ", " in text
    if not in_call or (spaced and (before.endswith(("$", "€", "£")) or number[-3] == "0")):
        return number.replace(",", "")
    if spaced or ",0" in number:
        raise CannotCalculate("write numbers without commas, and put a space after each argument")
    return number


def _number(figure: Token) -> Exact:
    ((digits, exponent, percent),) = _NUMBER.findall(figure.text)
    numeral = read_numeral(digits.rstrip("."))
    if numeral is None:
        raise Unreadable
    power = int(exponent or 0) - numeral.decimals
    return Exact(numeral.digits, 100 if percent else 1) * Exact(10) ** power


def _written(value: Exact) -> str:
    if abs(value) >= 10**MAX_DIGITS:
        raise Unreadable
    places = _DECIMALS
    while value and abs(value) * 10**places < 10**5 and places < MAX_DIGITS:
        places += _DECIMALS
    scaled = abs(value) * 10**places
    text = Numeral(0).write(int(scaled + HALF), places).rstrip("0").rstrip(".")
    if value < 0:
        text = f"-{text}"
    return text if scaled.denominator == 1 else f"{text} (rounded)"
