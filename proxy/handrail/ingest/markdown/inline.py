"""Writes stretches of formatted text as Markdown that says no more and no less than they do."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby

from handrail.ingest.markdown.blocks import Note, Paragraph
from handrail_validators.documents.markup import SUPERSCRIPTS

_SUPERSCRIPT_LETTERS = str.maketrans("abcdefghijklmnoprstuvwxyz", "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_AS_SHOWN = str.maketrans(
    dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
    # Browsers show these control codes as €, dashes and quotation marks.
    | {chr(code): html.unescape(f"&#{code};") for code in range(0x80, 0xA0)}
)

_INLINE_MARKUP = re.compile(
    r"[\\*`]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # Inside a word, an underscore is only that.
    r"|\[(?=\^)|\](?=[(:])"  # A note, a link, or the definition of either.
    r"|~(?=~)|\{(?=[#:])"
)
_RULE = re.compile(r"[-=_*~+|: ]{3,}")
_TAG = re.compile(r"<(?=[A-Za-z/!?])")
_ENTITY = re.compile(r"&#?\w{1,32};?")
_ITEM_LABELS = re.compile(r"(?:(?:-|\d{1,9}[.)]) )+")
_BLOCK_MARKUP = re.compile(r"#|>|\+( |$)|[-=|: ]+$")


class Kind(Enum):
    PLAIN = auto()
    RAISED = auto()
    LOWERED = auto()
    CODE = auto()


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    kind: Kind = Kind.PLAIN
    bold: bool = False
    size: float = 0


def paragraph_of(parts: Sequence[Span | Note]) -> Paragraph:
    """A note stands where its mark is."""
    lines = "".join(_pieces(parts)).split("\n")
    text = "\n".join(" ".join(line.split()) for line in lines).strip()
    spans = [part for part in parts if isinstance(part, Span) and part.text.strip()]
    # A heading's number is often typed without the heading's looks.
    worded = [span for span in spans if any(map(str.isalpha, span.text))] or spans
    return Paragraph(
        text,
        bold=bool(worded) and all(span.bold for span in worded),
        size=min((span.size for span in worded), default=0),
        notes=[part for part in parts if isinstance(part, Note)],
    )


def escape(text: str) -> str:
    text = _ENTITY.sub(_escape_entity, text.translate(_AS_SHOWN))
    return _TAG.sub("&lt;", _INLINE_MARKUP.sub(r"\\\g<0>", text))


def escape_opening(line: str) -> str:
    """Keeps a line from opening a heading, a quotation, a rule or a table."""
    items = _ITEM_LABELS.match(line)
    at = items.end() if items else 0
    return f"{line[:at]}\\{line[at:]}" if _BLOCK_MARKUP.match(line, at) else line


def is_rule(line: str) -> bool:
    """It was typed to draw a line."""
    return bool(_RULE.fullmatch(line.strip()))


def backticks_for(code: str, least: int) -> str:
    """More of them than the code has in a row."""
    longest = max(map(len, re.findall("`+", code)), default=0)
    return "`" * max(least, longest + 1)


def _pieces(parts: Sequence[Span | Note]) -> Iterator[str]:
    """Editors cut text anywhere, so spans of one kind are joined before they are read."""
    previous = ""
    for kind, group in groupby(parts, lambda part: getattr(part, "kind", None)):
        if kind is None:
            piece = "".join(f"[^{note.name}]" for note in group if isinstance(note, Note))
        else:
            text = "".join(span.text for span in group)
            piece = _written(text, kind, after_digit=previous[-1:].isdecimal())
        if piece.startswith("(") and previous.endswith("]"):
            piece = f" {piece}"  # Or the two would make a link.
        yield piece
        previous = piece or previous


def _written(text: str, kind: Kind, *, after_digit: bool) -> str:
    if kind is Kind.CODE and text.strip():
        fence = backticks_for(text, 1)
        return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"
    if kind is Kind.RAISED:
        return escape(_raised(text, after_digit=after_digit))
    if kind is Kind.LOWERED and after_digit:
        return escape(text.translate(_SUBSCRIPTS))
    return escape(text)


def _raised(text: str, *, after_digit: bool) -> str:
    """Nothing raised may join a figure: neither the 1 of $500¹ nor the b of $5ᵇ."""
    if re.search(r"[^\W\d]{3}", text):
        return f" {text}" if after_digit else text  # Words, which only happen to be raised.
    if after_digit and len(text.strip()) == 1:
        text = text.translate(_SUPERSCRIPT_LETTERS)
    return text.translate(SUPERSCRIPTS)


def _escape_entity(found: re.Match[str]) -> str:
    is_entity = html.unescape(found[0]) != found[0]
    return f"&amp;{found[0][1:]}" if is_entity else found[0]
