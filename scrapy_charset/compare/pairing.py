"""Finding which output of one run is which of another, whatever their order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

_T = TypeVar("_T")
# Replays keep their order, so the partner is nearly always the first. This keeps the time linear.
_MOST_CANDIDATES = 50


def pair(
    olds: Sequence[_T],
    news: Sequence[_T],
    keys: Sequence[Callable[[_T], Hashable]],
    distance: Callable[[_T, _T], int],
) -> dict[int, int]:
    """From indexes of *olds* to indexes of *news*. The *keys* go from strict to loose.

    >>> pair(["a", "b1", "c"], ["b2", "a"], [str, lambda text: text[0]], lambda old, new: 0)
    {0: 1, 1: 0}
    """
    partners: dict[int, int] = {}
    for key in keys:
        taken = set(partners.values())
        if len(taken) == min(len(olds), len(news)):
            break
        buckets: defaultdict[Hashable, tuple[dict[int, _T], dict[int, _T]]]
        buckets = defaultdict(lambda: ({}, {}))
        for side, outputs, paired in ((0, olds, partners), (1, news, taken)):
            for index, output in enumerate(outputs):
                if index not in paired:
                    buckets[key(output)][side][index] = output
        for alike in buckets.values():
            partners.update(_pair_closest(*alike, distance))
    return partners


def _pair_closest(
    olds: dict[int, _T], news: dict[int, _T], distance: Callable[[_T, _T], int]
) -> Iterator[tuple[int, int]]:
    """The closest go first, so that an output without a partner does not take another's."""
    options = []
    for index, old in list(olds.items()) if len(olds) * len(news) > 1 else ():
        for other, new in islice(news.items(), _MOST_CANDIDATES):
            options.append((distance(old, new), index, other))
            if not options[-1][0]:
                del olds[index], news[other]
                yield index, other
                break
    for _, index, other in sorted(options):
        if index in olds and other in news:
            del olds[index], news[other]
            yield index, other
    yield from zip(olds, news, strict=False)
