"""The `calculate` tool. Text is parsed to a tree, and only the nodes named here are evaluated."""

import ast
import re
from collections.abc import Mapping

from handrail_validators.arithmetic.exact import HALF, Exact, Unreadable, apply, power
from handrail_validators.arithmetic.functions import FUNCTIONS, CannotCalculate, solve
from handrail_validators.conversation import Conversation, Tool, free_name
from handrail_validators.text.numerals import MAX_DIGITS

_LONGEST = 4000
_MOST_STEPS = 20_000
_DECIMALS = 10
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_NUMBER = re.compile(r"(?<![\w.])(\d+\.?\d*|\.\d+)(?:[eE]([-+]?\d{1,3}))?\s*(%?)")
_GROUPED = re.compile(r"(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)")
_SPELLINGS = str.maketrans(
    {"^": "**", "×": "*", "÷": "/", "−": "-", "$": "", "€": "", "£": "", "'": "", '"': ""}
)


class Calculator:
    def __init__(self, formulas: Mapping[str, str] | None = None) -> None:
        """A formula's key is its signature: `exposure(notional, ccf)`. Raises CannotCalculate."""
        self._signatures = list(formulas or ())
        self._formulas: dict[str, tuple[list[str], ast.expr]] = {}
        for signature, body in (formulas or {}).items():
            if not re.fullmatch(r"[A-Za-z_]\w*\( *[A-Za-z_]\w*(?:, *[A-Za-z_]\w*)* *\)", signature):
                raise CannotCalculate(f"`{signature}` should look like `exposure(notional, ccf)`")
            name, *parameters = re.findall(r"\w+", signature)
            tree, known = _parse(body), {*parameters, *FUNCTIONS, *self._formulas}
            for node in ast.walk(tree):
                if isinstance(node, ast.Name) and node.id not in known:
                    raise CannotCalculate(
                        f"`{node.id}` in `{name}` is not a parameter or a function"
                    )
            self._formulas[name] = parameters, tree

    def tool(self, conversation: Conversation) -> Tool:
        name = free_name("calculate", conversation)
        own = f" Use these formulas where they apply: {'; '.join(self._signatures)}." * bool(
            self._signatures
        )
        description = (
            "Does exact arithmetic. Use it for every calculation instead of working it out. "
            "It takes + - * / ^, 5%, round(x, places), floor, ceil, abs, sqrt, min, max, sum, "
            "mean, median, compound(principal, rate, years, times_per_year), "
            "npv(rate, flow_at_time_0, ...), irr(flow_at_time_0, ...), "
            f"or an equation in one unknown such as 3*x + 2 = 11.{own}"
        )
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
            return self._answer(_parse(expression))
        except CannotCalculate as error:
            return f"Error: {error}."
        except (Unreadable, RecursionError, ZeroDivisionError):
            return "Error: it divides by zero, has no real value, or is too large."

    def _answer(self, tree: ast.expr) -> str:
        run = _Run(self._formulas)
        match tree:
            case ast.Compare(left, [ast.Eq()], [right]):
                names = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name)} - {
                    *FUNCTIONS,
                    *self._formulas,
                }
                if len(names) != 1:
                    raise CannotCalculate("an equation needs exactly one unknown")
                name, difference = names.pop(), ast.BinOp(left, ast.Sub(), right)
                roots = solve(lambda x: run.value(difference, {name: x}))
                return " or ".join(f"{name} = {_written(root)}" for root in roots)
        return _written(run.value(tree, {}))


class _Run:
    def __init__(self, formulas: Mapping[str, tuple[list[str], ast.expr]]) -> None:
        self._formulas, self._steps = formulas, 0

    def value(self, node: ast.expr, names: Mapping[str, Exact]) -> Exact:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise Unreadable
        match node:
            case ast.Constant(value=str(number)):
                return _number(number)
            case ast.Name(id=name) if name in names:
                return names[name]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return self.value(operand, names) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.BinOp(left, ast.Pow(), right):
                return power(self.value(left, names), self.value(right, names))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return apply(
                    _OPERATORS[type(operator)], self.value(left, names), self.value(right, names)
                )
            case ast.Call(func=ast.Name(id=name)) if name in self._formulas or name in FUNCTIONS:
                return self._call(name, node, names)
        raise CannotCalculate(f"`{ast.unparse(node)[:60]}` is not something that can be calculated")

    def _call(self, name: str, call: ast.Call, names: Mapping[str, Exact]) -> Exact:
        listed = (
            item for arg in call.args for item in (arg.elts if isinstance(arg, ast.List) else [arg])
        )
        values = [self.value(item, names) for item in listed]
        named = {str(keyword.arg): self.value(keyword.value, names) for keyword in call.keywords}
        if name in self._formulas:
            parameters, body = self._formulas[name]
            given = dict(zip(parameters, values, strict=False)) | named
            if given.keys() != {*parameters} or len(values) + len(named) != len(parameters):
                raise CannotCalculate(f"{name} takes {', '.join(parameters)}")
            return self.value(body, given)
        try:
            return FUNCTIONS[name](*values, **named)
        except CannotCalculate:
            raise
        except (TypeError, ValueError, IndexError, OverflowError):
            raise CannotCalculate(f"{name} was given the wrong arguments") from None


def _parse(text: str) -> ast.expr:
    """Numbers are turned into strings first, so that none is ever a float."""
    if len(text) > _LONGEST:
        raise CannotCalculate(f"it is over {_LONGEST:,} characters")
    text = _GROUPED.sub(_ungrouped, text)
    text = re.sub(r"(?<![\w.])(\d+\.?\d*)(?=[a-df-z]\b|\()", r"\1*", text.translate(_SPELLINGS))
    text = re.sub(r"%\s*of\b", "% *", text)
    text = _NUMBER.sub(lambda n: repr(f"{n[1]}e{int(n[2] or 0) - 2 * len(n[3])}") + " ", text)
    sides = re.split(r"==?(?![^()]*\))", " ".join(text.split()).rstrip("=? "))
    try:
        return ast.parse("==".join(sides), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise CannotCalculate("it is not a well-formed expression") from None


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


def _number(text: str) -> Exact:
    digits, _, exponent = text.partition("e")
    if "e" in exponent:  # Python joins strings that stand side by side.
        raise CannotCalculate("two numbers have no operator between them, and % means percent")
    whole, _, fraction = digits.partition(".")
    if len(digits) > MAX_DIGITS:
        raise Unreadable
    return Exact(int(whole + fraction)) * Exact(10) ** (int(exponent) - len(fraction))


def _written(value: Exact) -> str:
    if abs(value) >= 10**MAX_DIGITS:
        raise Unreadable
    places = _DECIMALS
    while value and abs(value) * 10**places < 10**5 and places < MAX_DIGITS:
        places += _DECIMALS
    scaled = abs(value) * 10**places
    digits = str(int(scaled + HALF)).rjust(places + 1, "0")
    text = f"{'-' * bool(value < 0)}{digits[:-places]}.{digits[-places:]}".rstrip("0").rstrip(".")
    return text if scaled.denominator == 1 else f"{text} (rounded)"
