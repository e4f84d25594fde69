"""The repairs to JSON that cannot change its meaning: a code fence, and trailing commas."""

import re

_FENCED = re.compile(r"(`{3,}+)[ \t]*+(?:json[c5]?|JSON)?[ \t]*+\r?\n(.*)\n[ \t]*+\1", re.DOTALL)
_STRING_OR_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|[\[{]\s*+,|,(?=\s*+[\]}])', re.DOTALL)


def unfenced(text: str) -> str:
    found = _FENCED.fullmatch(text.strip())
    return found[2].strip() if found else text


def repaired(text: str) -> str:
    return _STRING_OR_COMMA.sub(lambda found: "" if found[0] == "," else found[0], unfenced(text))
