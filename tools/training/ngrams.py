"""Witten-Bell trigram models, pruned, as rows that add up to a cost."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from math import log

Counts = dict[str, float]


def count(words: Mapping[str, float]) -> Counts:
    counts: Counts = defaultdict(float)
    for word, weight in words.items():
        padded = f" {word} "
        for end in range(2, len(padded) + 1):
            for start in range(max(0, end - 3), end):
                counts[padded[start:end]] += weight
    return dict(counts)


class Trigrams:
    def __init__(self, counts: Counts, floor: Callable[[str], float], doubt: float = 1) -> None:
        """*doubt* above 1 leaves more room for what the training text never showed."""
        self.counts, self._floor = counts, floor
        self._totals: Counts = defaultdict(float)
        self._escapes: Counts = defaultdict(float)
        for gram, weight in counts.items():
            self._totals[gram[:-1]] += weight
            self._escapes[gram[:-1]] += doubt * min(1, weight)

    def probability(self, gram: str) -> float:
        shorter = self.probability(gram[1:]) if gram[1:] else self._floor(gram)
        total, escape = self._totals.get(gram[:-1]), self._escapes.get(gram[:-1], 0)
        return (
            (self.counts.get(gram, 0) + escape * shorter) / (total + escape) if total else shorter
        )

    def worth(self) -> Iterator[tuple[str, float]]:
        """What each longer n-gram saves per symbol of text, over the next shorter one."""
        for gram, weight in self.counts.items():
            if gram[1:]:
                gain = log(self.probability(gram) / self.probability(gram[1:]))
                yield gram, weight / self._totals[""] * abs(gain)

    def rows(self, symbols: list[str], kept: Container[str]) -> Counts:
        """A word's cost is the sum of the rows of all its unigrams, bigrams and trigrams.

        A row is what its n-gram adds to the shorter one's cost, plus the price of backing off from
        it as a context.
        """
        rows: Counts = defaultdict(float, {s: -log(self.probability(s)) for s in symbols})
        exact = {symbol: self.probability(symbol) for symbol in symbols}
        backoff: Counts = {}
        for length in (2, 3):
            followers = defaultdict(list)
            for gram in self.counts:
                if len(gram) == length and gram in kept:
                    followers[gram[:-1]].append(gram)
            for context, grams in followers.items():
                exact.update({gram: self.probability(gram) for gram in grams})
                shorter = [exact.get(g[1:]) or backoff.get(g[1], 1) * exact[g[-1]] for g in grams]
                left = 1 - sum(exact[gram] for gram in grams)
                backoff[context] = max(left, 1e-9) / max(1 - sum(shorter), left, 1e-9)
                rows[context] -= log(backoff[context])
                for gram, probability in zip(grams, shorter, strict=True):
                    rows[gram] += log(backoff[context] * probability / exact[gram])
        return rows
