"""Splits a document's text into sentences. An answer, which streams, is split by markdown.py."""

import re

ABBREVIATIONS = frozenset(
    """al app approx art arts ca cf ch cl co corp dept dr eq etc fig govt inc incl jr ltd mio mr
    mrd mrs ms no nos nr para paras pp prof pt pub pvt reg rev rs sec sect secs sr st ver viz vol
    vs""".split()
)
_MAY_END_A_SENTENCE = frozenset(["etc", "no", "app", "art", "sec", "ms", "inc", "ltd"])

_STOP = re.compile(r"""[.!?]["'”’)\]*_]{0,4}(?:\[\^\w{1,9}\]|[⁰¹²³⁴-⁹]{1,3})? +(?=\S)|[。！？]""")
_OPENS_A_SENTENCE = re.compile(r"""["'“‘(\[*_]{0,4}(?P<first>\w|[$€£₹])""")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_ONLY_A_NUMBER = re.compile(r"[\s*_(]*(?:\d{1,4}[A-Za-z]?|[A-Za-z]|[ivxIVX]{1,5})(?:\.\d+)*")
_LETTERED = re.compile(r"(?i)\b(?:appendix|annex|schedule|exhibit|part|section|plan|form) \w\Z")
_LOOK_BACK = 24


def sentences(text: str) -> list[str]:
    """A line break always ends one. "Rs. 500", "e.g. The" and "23. The" do not."""
    found = []
    for line in text.split("\n"):
        start = 0
        for stop in _STOP.finditer(line):
            if _ends_sentence(line, start, stop):
                found.append(line[start : stop.end()].strip())
                start = stop.end()
        found.append(line[start:].strip())
    return [sentence for sentence in found if sentence]


def _ends_sentence(line: str, start: int, stop: re.Match[str]) -> bool:
    if not stop[0].endswith(" "):
        return True  # Chinese and Japanese put no space after a stop.
    following = _OPENS_A_SENTENCE.match(line, stop.end())
    if following is None or following["first"].islower():
        return False
    if not stop[0].startswith(". "):
        return True
    if stop.start() - start < _LOOK_BACK and _ONLY_A_NUMBER.fullmatch(line, start, stop.start()):
        return False
    before = line[max(start, stop.start() - _LOOK_BACK) : stop.start()]
    return not _is_abbreviated(before, following["first"])


def _is_abbreviated(before: str, following: str) -> bool:
    last = _LAST_WORD.search(before)
    word = last[0].casefold() if last else ""
    if word in _MAY_END_A_SENTENCE:
        return not following.isupper()
    is_initial = word[-1:].isalpha() and (len(word) == 1 or word[-2] == ".")
    return word in ABBREVIATIONS or (is_initial and not _LETTERED.search(before))
