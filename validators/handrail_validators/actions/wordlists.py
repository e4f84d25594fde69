"""Tables of words are written as strings, which are easier to scan than lists."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


def by_word(table: Mapping[str, T]) -> dict[str, T]:
    """`{"rm unlink": x}` gives `{"rm": x, "unlink": x}`."""
    return {word: value for words, value in table.items() for word in words.split()}
