"""Finding which output of one run is which of another, whatever their order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

_T = TypeVar("_T")
# Replays keep their order, so among many outputs only the neighbours are tried.
_COMPARISONS = 2500


def pair(
    olds: Sequence[_T],
    news: Sequence[_T],
    keys: Sequence[Callable[[_T], Hashable]],
    distance: Callable[[_T, _T], int],
) -> dict[int, int]:
    """From indexes of *olds* to indexes of *news*. The *keys* go from strict to loose.

    >>> pair(["a", "b1", "c"], ["b2", "a"], [str, lambda text: text[0]], lambda old, new: 0)
    {0: 1, 1: 0}
    >>> pair([10, 20, 30], [21, 31], [bool], lambda old, new: abs(old - new))
    {1: 0, 2: 1}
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
    places, options, drift = list(news), [], 0
    reach = min(2 * len(news), max(1, _COMPARISONS // (2 * len(olds) or 1)))
    offsets = sorted(range(-reach, reach + 1), key=abs)
    for place, index in enumerate(list(olds)) if len(olds) * len(news) > 1 else ():
        for offset in offsets:
            at = place + drift + offset
            if not 0 <= at < len(places) or (other := places[at]) not in news:
                continue
            if apart := distance(olds[index], news[other]):
                options.append((apart, abs(offset), index, other))
            else:
                del olds[index], news[other]
                yield index, other
                drift += offset
                break
    for _, _, index, other in sorted(options):
        if index in olds and other in news:
            del olds[index], news[other]
            yield index, other
    yield from zip(olds, news, strict=False)
