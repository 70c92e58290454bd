"""The one cheap question of both cores: which readings of these bytes are worth ranking?

`pairs.py` answers it for a page. A string's bytes depend on the encoding that it was read as, so
here the same table is asked for every misreading at once.

A misreading's *gain* is what the string's pairs of characters cost as they are, less what their
bytes cost in the encoding that they would have been written in. Only the runs of characters that
stand out are looked at: all beyond ASCII, but for the everyday small letters of other scripts.

The screen only spares work. `tests/test_screen.py` ranks without it, and lists what that changes.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import filterfalse
from operator import add

from . import priors, store
from .encodings import UTF8, WESTERN, byte_numbers, to_bytes, to_text
from .pairs import cost_in
from .store import LANE_BITS, UNITS

# In place of the encoding that text was written in: it is garbled in a way that none explains.
NOISE = "noise"
# A longer string could overflow 16 bits.
MOST_CHARACTERS = 250

_ZERO = 1 << LANE_BITS - 1  # in a lane that may be negative
_CONTROL = re.compile("[\x80-\x9f]")
_WIDE_PAIR = re.compile("[\u3000-\uff60]{2}")  # two bytes each in the legacy encodings
_WIDE_BLOCKS = ((0x3000, 0xA000), (0xAC00, 0xD7A4), (0xE000, 0xFFFE))
_TWO_HIGH_BYTES = re.compile(rb"[\x80-\xff]{2}")
_LEAD_AND_TAIL = re.compile(rb"[\xc2-\xf4][\x80-\xbf]")
_IN_PLACE_OF_A_TAIL = (b" ", b"?", b"_")  # of a no-break space, or of a byte that was lost
_LONGEST_REMEMBERED = 4
_MOST_PAIRS, _MOST_RUNS = 40_000, 16_000  # remembered, at about 500 bytes each


class TextScreen:
    """All gains share one integer, so that one addition serves every misreading.

    Each has two 16-bit lanes: its gain, and further up the part of it from pairs that would change.
    """

    def __init__(self, bars: Mapping[tuple[str, str], float]) -> None:
        """*bars* has each pair of written and read as, and the gain that is worth a ranking."""
        self._size, self._upper = 2 * len(bars), len(bars) * LANE_BITS
        self._ones = store.ones(2 * len(bars))
        self._zeros = _ZERO * self._ones
        self._bars = _pack([*bars.values(), *[priors.LEAST_CHANGE] * len(bars)])
        self._below_bars = self._zeros - self._bars
        # Valid UTF-8 says as much beside right text as alone, so nothing counts against it.
        is_legacy = [written not in (UTF8, NOISE) for written, _ in bars]
        odd = (
            priors.ODD_LEGACY_RUN * bar if legacy else priors.ODD_RUN
            for bar, legacy in zip(bars.values(), is_legacy, strict=True)
        )
        self._below_odd = self._zeros - _pack([*odd, *[priors.LEAST_CHANGE] * len(bars)])
        self._foreign = [priors.FOREIGN_PAIR * legacy for legacy in is_legacy]
        self._worst_run = _pack(priors.WORST_RUN * legacy for legacy in is_legacy)
        by_chance = _pack(priors.CHANCE_RUN * _is_common_by_chance(*pair) for pair in bars)
        self._above_worst = self._zeros - self._worst_run - by_chance
        self._rows: dict[str, list[tuple[int, tuple[str, str]]]] = defaultdict(list)
        for lane, row in enumerate(bars):
            self._rows[row[1]].append((lane, row))
        self._spellings = lru_cache(maxsize=4096)(self._spell)
        self._pair_gain = _Memo(self._weigh_pair, _MOST_PAIRS).__getitem__
        self._run_gain = (known := _Memo(self._weigh_run, _MOST_RUNS, self._shows_any)).__getitem__
        self.runs = _run_pattern(self._rows).findall  # of a string with a space at each end
        # Are all of them known to show no misreading? For most strings that is all there is to ask.
        self.are_plain, self._is_plain = known.plain.issuperset, known.plain.__contains__

    def odd(self, runs: Iterable[str]) -> Iterator[str]:
        """Those that may show a misreading. A long one is not remembered, so it is not asked."""
        for run in filterfalse(self._is_plain, runs):
            if len(run) > _LONGEST_REMEMBERED or self._shows_any(self._run_gain(run)):
                yield run

    def is_alarmed(self, runs: Iterable[str]) -> bool:
        """Is any misreading worth a ranking?"""
        passed = sum(map(self._run_gain, runs), self._below_bars) & self._zeros
        return bool(passed & passed >> self._upper)

    def gains(self, runs: Iterable[str]) -> int:
        return sum(map(self._run_gain, runs), self._zeros)

    def alarmed(self, gains: int) -> bytes:
        """For each lane, is its misreading worth a ranking?"""
        passed = gains - self._bars & self._zeros
        return (passed & passed >> self._upper).to_bytes(self._size, "little")[1::2]

    def positive(self, gains: int) -> bytes:
        """For each lane, has it any gain?"""
        return (gains - self._ones & self._zeros).to_bytes(2 * self._size, "little")[1::2]

    def gain(self, gains: int, lane: int) -> float:
        return ((gains >> lane * LANE_BITS & 2 * _ZERO - 1) - _ZERO) / UNITS

    def change(self, run: str, lane: int) -> float:
        """The part of a run's gain that comes from pairs that would change."""
        return self.gain(self._run_gain(run) + self._zeros >> self._upper, lane)

    def _weigh_run(self, run: str) -> int:
        pairs: Iterable[str] = map(add, run, run[1:])
        if _WIDE_PAIR.search(run):  # too many to remember, so the second stands for both
            pairs = [p[1] if min(p) >= "\u3000" and max(p) <= "\uff60" else p for p in pairs]
        above = sum(map(self._pair_gain, pairs), self._above_worst)
        # max(0, above) in every lane at once: a lane keeps its top bit unless it is negative.
        kept = above & self._zeros
        return (above & kept - (kept >> LANE_BITS - 1)) + self._worst_run

    def _shows_any(self, gains: int) -> bool:
        positive = gains + self._below_odd & self._zeros
        return bool(positive & positive >> self._upper)

    def _spell(self, char: str) -> dict[str, bytes]:
        return {name: data for name in self._rows if (data := to_bytes(char, name))}

    def _weigh_pair(self, pair: str) -> int:
        firsts, spelt = self._spellings(pair[0]), self._spellings(pair[-1])
        if len(pair) == 2:
            spelt = {name: firsts[name][-1:] + spelt[name] for name in spelt if name in firsts}
        own = {name: cost_in(name, data) for name, data in spelt.items() if data[1:]}
        if _CONTROL.search(pair):
            own = dict.fromkeys(own, priors.CONTROL_PAIR)
        # A pair that is usual in some other code page's languages is not so odd here either.
        least = min((cost for name, cost in own.items() if byte_numbers(name)), default=None)
        gains, changes = self._foreign.copy(), [0.0] * len(self._foreign)
        for read_as, cost in own.items():
            data = spelt[read_as]
            for lane, row in self._rows[read_as]:
                gains[lane], changes[lane] = _gains(pair, data, row, cost, least)
        return _pack(gains + changes)


def _gains(
    pair: str, data: bytes, misreading: tuple[str, str], own: float, least: float | None
) -> tuple[float, float]:
    """A pair's gain under one misreading, and how much of that comes of its changing."""
    written, read_as = misreading
    if least is None:
        as_it_is = own
    elif written == NOISE:
        return (max(0, least - priors.NOISE_A_PAIR),) * 2
    elif written == UTF8 and read_as != WESTERN:  # the same in every page, so that they compare
        as_it_is = least + priors.ELSEWHERE / 2
    else:
        as_it_is = min(own, least + priors.ELSEWHERE)
    gain = as_it_is - cost_in(written, data)
    if misreading == (UTF8, WESTERN) and data[1:] in _IN_PLACE_OF_A_TAIL:
        restored = as_it_is - cost_in(UTF8, data[:1] + b"\xa0")
        if restored > max(0, gain):
            return restored, restored
    if gain <= 0:
        return gain, 0
    stays = not _TWO_HIGH_BYTES.search(data) if written == UTF8 else to_text(data, written) == pair
    if stays:
        return min(gain, priors.UNCHANGED_PAIR), 0
    return gain, gain if written != UTF8 or _LEAD_AND_TAIL.search(data) else 0


def _is_common_by_chance(written: str, read_as: str) -> bool:
    is_other_page = read_as != WESTERN and bool(byte_numbers(read_as))
    return written == NOISE or (written == UTF8 and is_other_page)


def _pack(nats: Iterable[float]) -> int:
    return sum(round(UNITS * value) << lane * LANE_BITS for lane, value in enumerate(nats) if value)


class _Memo(dict[str, int]):
    """Remembers keys of a few characters, so it is no cache of words or strings."""

    def __init__(
        self, compute: Callable[[str], int], size: int, is_odd: Callable[[int], bool] = bool
    ) -> None:
        self._compute, self._size, self._is_odd = compute, size, is_odd
        self.plain: set[str] = set()  # the keys whose values are not odd

    def __missing__(self, key: str) -> int:
        value = self._compute(key) if key else 0
        if len(key) <= _LONGEST_REMEMBERED and not _WIDE_PAIR.search(key):
            if len(self) >= self._size:
                self.clear()
                self.plain.clear()
            self[key] = value
            if not self._is_odd(value):
                self.plain.add(key)
        return value


def _run_pattern(encodings: Iterable[str]) -> re.Pattern[str]:
    """Finds the start of each run that stands out, with a character on either side."""
    stands_out = bytearray(0x10000)
    for first, end in _WIDE_BLOCKS:
        stands_out[first:end] = b"\1" * (end - first)
    for code in set().union(*map(byte_numbers, encodings)):
        stands_out[code] = code > 0x7F or chr(code).isalpha()
    for char in store.read_json("screen.json")["quiet"]:
        stands_out[ord(char)] = False
    # Compiling takes time for each character of a class, so the shorter one is spelt out.
    others = "".join(_spell_range(*run.span()) for run in re.finditer(b"\0+", stands_out))
    quiet, loud = f"[{others}\U00010000-\U0010ffff]", f"[^{others}\U00010000-\U0010ffffa-zA-Z]"
    return re.compile(
        f"""
        [^\x00-\x7f] (?:
            # Quiet letters that touch no ASCII letter are passed over, and give ''.
            (?<=[^a-zA-Z]{quiet}) {quiet}* (?![a-zA-Z])
            # Anything else is a run. Step back, to take in the character before it.
          | (?<=(?=(..{loud}{{0,{priors.SCREENED_RUN}}}.))..) {loud}*
        )
        """,
        re.VERBOSE | re.DOTALL,
    )


def _spell_range(first: int, end: int) -> str:
    ends = dict.fromkeys((chr(first), chr(end - 1)))
    return "-".join(map(re.escape, ends))
