"""The screen's table: what each pair of bytes costs in each encoding, as training counted it.

All of a pair's costs share one integer, 16 bits each, so one addition scores every encoding.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, islice, pairwise
from operator import add

from . import store

_PAIRS = 1 << 16
# More could overflow 16 bits.
_MOST_PAIRS = 1000


class _PairCosts(dict[tuple[int, int], int]):
    def __init__(self) -> None:
        self.encodings: list[str] = store.read_json("screen.json")["encodings"]
        self.lanes = struct.Struct(f"<{len(self.encodings)}H")
        self.table = store.archive().read("pairs.bin")

    def __missing__(self, pair: tuple[int, int]) -> int:
        self[pair] = packed = int.from_bytes(self.lanes.pack(*costs_of(bytes(pair))), "little")
        return packed


_pair_costs = cache(_PairCosts)


def encodings() -> list[str]:
    return _pair_costs().encodings


def costs_by_encoding(snippets: Iterable[bytes]) -> tuple[int, ...]:
    """What the snippets roughly cost in each of `encodings()`, in UNITS."""
    costs = _pair_costs()
    pairs = islice(chain.from_iterable(map(pairwise, snippets)), _MOST_PAIRS)
    total = sum(map(costs.__getitem__, pairs))
    return costs.lanes.unpack(total.to_bytes(costs.lanes.size, "little"))


def costs_of(data: bytes) -> Sequence[int]:
    """The same for two or three bytes. It remembers nothing, as strings have many more pairs."""
    table = _pair_costs().table
    costs = table[data[0] << 8 | data[1] :: _PAIRS]
    return [*map(add, costs, costs_of(data[1:3]))] if data[2:] else costs
