"""Reduces text to comparable words."""

import re
from collections.abc import Callable
from itertools import filterfalse

import Stemmer

_WORD = re.compile(r"[^\W_]+")
_ADDRESS_PART = re.compile(r"[a-z]+|\d+|[^\W_]")
_FOLDED = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256)).lower()
_LONGEST_STEMMED, _MOST_STEMS = 40, 50_000
_STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but
    by can could d did do does each for from had has have he her here him his how i if
    in into is it its just ll m may me might more most must my no nor not of on once
    only or other our out over own re s same shall she should so some such t than that
    the their them then there these they this those through to too under until up us ve
    very was we were what when where whether which while who whom why will with would
    yes you your""".split()
)


def words(text: str) -> list[str]:
    """Lower-case words, without punctuation or markup."""
    if text.isascii():  # Several times as fast.
        return text.encode().translate(_FOLDED).decode().split()
    return _WORD.findall(text.casefold())


def address_parts(text: str) -> list[str]:
    """Finer than words, since a footnote's number or Chinese text may touch a web address."""
    return _ADDRESS_PART.findall(text.casefold())


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return list(map(stem, filterfalse(_STOP_WORDS.__contains__, words(text))))


def plain(text: str) -> str:
    """Words between single spaces, so that `plain(a) in plain(b)` matches whole words."""
    return f" {' '.join(words(text))} "


class _Stems(dict[str, str]):
    """It remembers the words that it is asked for, up to a limit."""

    def __missing__(self, word: str) -> str:
        if len(word) >= _LONGEST_STEMMED:
            return word
        if len(self) >= _MOST_STEMS:
            self.clear()
        # A stemmer cannot be shared between threads, and is cheap to make.
        self[word] = found = str(Stemmer.Stemmer("english", 0).stemWord(word))
        return found


stem: Callable[[str], str] = _Stems().__getitem__
