"""The bound on the work for one long string, beyond its sample."""

from __future__ import annotations

from operator import add

from . import priors


class Spent(Exception):
    """The string is too varied to mend in time. Real text repeats its words, and noise does not."""


class Allowance:
    """Counts work in words that are read again. All the layers of a repair share one."""

    __slots__ = ("_left", "_pairs")

    def __init__(self, text: str) -> None:
        self._left = max(len(text), priors.LEAST_LENGTH) // priors.CHARACTERS_A_WORD
        self._pairs: set[str] = set()

    def spend(self, words: int) -> None:
        self._left -= words
        if self._left < 0:
            raise Spent

    def count_pairs(self, word: str) -> None:
        """The screen is slow only the first time that it sees a pair of characters."""
        self._pairs.update(map(add, word, word[1:]))
        if len(self._pairs) > priors.MOST_PAIRS:
            raise Spent
