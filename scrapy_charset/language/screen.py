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
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import filterfalse
from operator import itemgetter

from . import priors, store
from .encodings import UTF8, WESTERN, WIDE_CHARACTER, byte_numbers
from .gains import NOISE, PairGains
from .store import LANE_BITS, UNITS

# A longer string could overflow 16 bits.
MOST_CHARACTERS = 250

_ZERO = 1 << LANE_BITS - 1  # in a lane that may be negative
_has_wide_pair = re.compile(WIDE_CHARACTER * 2).search
_WIDE_BLOCKS = ((0x3000, 0xA000), (0xAC00, 0xD7A4), (0xE000, 0xFFFE))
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
            priors.ODD_LEGACY_RUN * bar if legacy else priors.LEAST_CHANGE
            for bar, legacy in zip(bars.values(), is_legacy, strict=True)
        )
        self._below_odd = self._zeros - _pack([*odd, *[priors.LEAST_CHANGE] * len(bars)])
        self._worst_run = _pack(priors.WORST_RUN * legacy for legacy in is_legacy)
        by_chance = _pack(priors.CHANCE_RUN * is_common_by_chance(*pair) for pair in bars)
        self._above_worst = self._zeros - self._worst_run - by_chance
        self._pair_gain = _Memo(PairGains(list(bars)).weigh, _MOST_PAIRS).__getitem__
        self._run_gain = (known := _Memo(self._weigh_run, _MOST_RUNS, self._shows_any)).__getitem__
        # Those of a string with a space at each end.
        self.runs = _run_pattern({read_as for _, read_as in bars}).findall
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
        pairs: Iterable[str] = _pairs_of(len(run))(run)
        if _has_wide_pair(run):  # too many to remember, so the second stands for both
            pairs = [pair[1] if _has_wide_pair(pair) else pair for pair in pairs]
        above = sum(map(self._pair_gain, pairs), self._above_worst)
        # max(0, above) in every lane at once: a lane keeps its top bit unless it is negative.
        kept = above & self._zeros
        return (above & kept - (kept >> LANE_BITS - 1)) + self._worst_run

    def _shows_any(self, gains: int) -> bool:
        positive = gains + self._below_odd & self._zeros
        return bool(positive & positive >> self._upper)


@cache
def _pairs_of(length: int) -> Callable[[str], Iterable[str]]:
    """Cuts a run into its pairs, in one call. A run has two or more."""
    return itemgetter(*(slice(at, at + 2) for at in range(length - 1)))


def is_common_by_chance(written: str, read_as: str) -> bool:
    """Does right text often show faint signs of this misreading?"""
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
        if len(key) <= _LONGEST_REMEMBERED and not _has_wide_pair(key):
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
