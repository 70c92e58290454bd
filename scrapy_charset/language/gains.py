"""What one pair of characters gains under each misreading. `screen.py` adds these up."""

from __future__ import annotations

import re
import struct
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from . import pairs, priors, store
from .encodings import CONTROL, UTF8, WESTERN, byte_numbers, to_bytes, to_text
from .store import LANE_BITS, UNITS

# In place of the encoding that text was written in: it is garbled in a way that none explains.
NOISE = "noise"

_TWO_HIGH_BYTES = re.compile(rb"[\x80-\xff]{2}")
_LEAD_AND_TAIL = re.compile(rb"[\xc2-\xf4][\x80-\xbf]")
_IN_PLACE_OF_A_TAIL = (b" ", b"?", b"_")  # of a no-break space, or of a byte that was lost


class PairGains:
    """Counts in UNITS, as the table of pairs does."""

    def __init__(self, misreadings: Sequence[tuple[str, str]]) -> None:
        self._column = {name: column for column, name in enumerate(pairs.encodings())}
        self._lanes: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for lane, (written, read_as) in enumerate(misreadings):
            self._lanes[read_as].append((lane, written))
        self._code_pages = frozenset(filter(byte_numbers, self._lanes))
        self._spellings = lru_cache(maxsize=4096)(self._spell)
        self._signed = struct.Struct(f"<{2 * len(misreadings)}h")
        self._signs = store.ones(2 * len(misreadings)) << LANE_BITS - 1
        self._control, self._noise, self._elsewhere, self._unchanged, foreign = (
            round(UNITS * nats)
            for nats in (
                priors.CONTROL_PAIR,
                priors.NOISE_A_PAIR,
                priors.ELSEWHERE,
                priors.UNCHANGED_PAIR,
                priors.FOREIGN_PAIR,
            )
        )
        self._foreign = [foreign * (written not in (UTF8, NOISE)) for written, _ in misreadings]

    def weigh(self, pair: str) -> int:
        """A lane for each gain, and then one for the part of each that comes of a change."""
        firsts, spelt = self._spellings(pair[0]), self._spellings(pair[-1])
        if len(pair) == 2:
            spelt = {name: firsts[name][-1:] + spelt[name] for name in spelt if name in firsts}
        costs = {data: pairs.costs_of(data) for data in set(spelt.values()) if data[1:]}
        own = {name: costs[data][self._column[name]] for name, data in spelt.items() if data[1:]}
        if CONTROL.search(pair):
            own = dict.fromkeys(own, self._control)
        # A pair that is usual in some other code page's languages is not so odd here either.
        least = min(map(own.__getitem__, self._code_pages.intersection(own)), default=None)
        gains, changes = self._foreign.copy(), [0] * len(self._foreign)
        for read_as, cost in own.items():
            data = spelt[read_as]
            as_it_is = as_beside_utf8 = cost
            if least is not None:
                as_it_is = min(cost, least + self._elsewhere)
                # The same in every other page, so that they compare.
                as_beside_utf8 = as_it_is if read_as == WESTERN else least + self._elsewhere // 2
            for lane, written in self._lanes[read_as]:
                if written == NOISE:
                    gains[lane] = changes[lane] = max(0, (least or 0) - self._noise)
                elif written == UTF8:
                    gain = as_beside_utf8 - costs[data][self._column[UTF8]]
                    gains[lane], changes[lane] = self._as_utf8(data, read_as, as_it_is, gain)
                elif (gain := as_it_is - costs[data][self._column[written]]) <= 0:
                    gains[lane] = gain
                elif to_text(data, written) == pair:
                    gains[lane] = min(gain, self._unchanged)
                else:
                    gains[lane] = changes[lane] = gain
        packed = int.from_bytes(self._signed.pack(*gains, *changes), "little")
        return (packed ^ self._signs) - self._signs  # a negative lane borrows from the next

    def _as_utf8(self, data: bytes, read_as: str, as_it_is: int, gain: int) -> tuple[int, int]:
        if read_as == WESTERN and data[1:] in _IN_PLACE_OF_A_TAIL:
            restored = as_it_is - pairs.costs_of(data[:1] + b"\xa0")[self._column[UTF8]]
            if restored > max(0, gain):
                return restored, restored
        if gain <= 0 or not _TWO_HIGH_BYTES.search(data):
            return min(gain, self._unchanged), 0
        return gain, gain if _LEAD_AND_TAIL.search(data) else 0

    def _spell(self, char: str) -> dict[str, bytes]:
        return {name: data for name in self._lanes if (data := to_bytes(char, name))}
