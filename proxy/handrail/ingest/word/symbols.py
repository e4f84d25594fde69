"""The characters that symbol fonts draw in the place of ordinary ones."""

_PRIVATE_AREA = range(0xF000, 0xF100)
"""Where Word keeps them, as a rule."""


def _from(first: int, characters: str) -> dict[int, str]:
    return dict(enumerate(characters, first))


_SYMBOL = (
    _from(0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_")
    | _from(0x61, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼")
    | _from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…")
    | _from(0xD2, "®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑")
)
_WINGDINGS = (
    _from(0x6C, "●❍■□◻❑❒⬧⧫◆❖")
    | _from(0x9F, "•▪○")
    | _from(0xA7, "▪☐")
    | _from(0xDF, "←→↑↓")
    | _from(0xE7, "←→↑↓")
    | _from(0xFB, "✗✓☒☑")
    | {0x20: " ", 0x78: "☒", 0xD8: "➢"}
)
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings 2": _from(0x4F, "✗✓☒☑☒☒") | {0x20: " ", 0xA3: "☐"},
    "wingdings 3": {0x20: " "},
    "webdings": {0x20: " ", 0x61: "✓", 0x72: "✗"},
}


def as_drawn(text: str, font: str) -> str:
    """A symbol that is not known here becomes U+FFFD, and not the letter that it is kept as."""
    drawn = _FONTS.get(font.lower())
    if drawn is None:
        return text
    return "".join(_drawn(ord(character), drawn) for character in text)


def symbol(code: str, font: str) -> str:
    try:
        character = chr(int(code, 16))
        character.encode()
    except (ValueError, OverflowError):
        return "\ufffd"
    if font.lower() not in _FONTS and ord(character) in _PRIVATE_AREA:
        return "\ufffd"
    return as_drawn(character, font)


def _drawn(code: int, drawn: dict[int, str]) -> str:
    if code < 0x100 or code in _PRIVATE_AREA:
        return drawn.get(code % 0x100, "\ufffd")
    return chr(code)
